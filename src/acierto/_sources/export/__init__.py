"""Rows written back out: the errors, or those to act on."""
