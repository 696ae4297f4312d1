"""Prediction files, read as people really save them."""

from acierto._sources.files.matrix import CountedMatrix, read_matrix
from acierto._sources.files.opening import open_files

__all__ = ["CountedMatrix", "open_files", "read_matrix"]
