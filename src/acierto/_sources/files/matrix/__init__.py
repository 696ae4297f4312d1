"""Confusion matrices that were counted elsewhere. This is complete: do not grow it."""
