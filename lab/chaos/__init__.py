"""Breaks a running server during uploads, and checks that nothing is lost or done twice."""
