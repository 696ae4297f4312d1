"""Prediction files, read as people really save them."""

from acierto._sources.files.choose_format import open_files
from acierto._sources.files.matrix.amounts import read_amounts
from acierto._sources.files.matrix.reader import read_matrix

__all__ = ["open_files", "read_amounts", "read_matrix"]
