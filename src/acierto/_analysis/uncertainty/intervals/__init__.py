"""The ways of finding an interval. Each takes counts and returns limits."""
