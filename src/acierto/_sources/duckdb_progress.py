"""Keeping DuckDB's own progress bar off the user's screen."""

from contextlib import suppress

import duckdb


def hide_progress_bar(connection: duckdb.DuckDBPyConnection, *, is_measured: bool = False) -> None:
    """With `is_measured`, DuckDB still works out the progress, for us to read."""
    # In a notebook without ipywidgets, DuckDB draws no bar and refuses these settings.
    with suppress(duckdb.InvalidInputException):
        connection.execute(
            f"SET enable_progress_bar_print = false; SET enable_progress_bar = {is_measured}"
        )
