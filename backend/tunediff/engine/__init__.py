"""The analysis library. It is pure: no database, network or clock."""
