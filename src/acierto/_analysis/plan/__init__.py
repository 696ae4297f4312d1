"""Which rows to label, and how many a study needs."""
