"""The report on a list of new rows."""
