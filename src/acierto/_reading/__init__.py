"""From a call to a tally and back to the rows: finding columns, pairing files, writing rows."""
