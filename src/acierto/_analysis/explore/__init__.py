"""Searching a table's other columns for where the model fails."""
