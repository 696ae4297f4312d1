"""Prediction files, read as people really save them."""

from acierto._sources.files.opening import open_files

__all__ = ["open_files"]
