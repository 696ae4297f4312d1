"""Finding the table among titles, totals and notes. This is complete: do not grow it."""
