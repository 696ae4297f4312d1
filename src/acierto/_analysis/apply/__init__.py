"""Applying a policy to new rows: which to list, what to expect, and whether they have shifted."""
