"""Tunes one host in rounds: measure, change the binding limit, measure again, keep or roll back."""
