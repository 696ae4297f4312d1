"""Tells you whether a classifier is any good, how sure that is, and what to do with it."""

from acierto._errors import InputError

__all__ = ["InputError"]
