"""Rows written out for a spreadsheet, in which no cell can run as a formula."""

import csv
import json
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from acierto._output import PathLike, atomic
from acierto._sources.export import xlsx_rows

# DuckDB runs these two patterns too, and its \s knows only ASCII.
_SPACE = "\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
FORMULA = re.compile(f"[{_SPACE}]*[-+=@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")
SIGNED_NUMBER = re.compile(r" *[-+]([0-9][0-9.,]*|[.,][0-9]+)([eE][-+]?[0-9]+)? *%?")


def write_rows(
    target: PathLike,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    inputs: Iterable[PathLike],
    with_cell_types: Callable[[list[Sequence[object]]], list[Sequence[object]]] = list,
    choices: Mapping[str, Sequence[object]] | None = None,
) -> None:
    """Write a UTF-8 CSV, or TSV or xlsx if the name says so. A workbook offers the `choices`."""
    if is_workbook(target):
        rows = list(rows)
        check_fits(target, rows=len(rows), columns=len(columns))
        with atomic(target, inputs) as draft:
            xlsx_rows.write_sheet(draft, columns, with_cell_types(rows), _text, choices or {})
        return
    with (
        atomic(target, inputs) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file, delimiter=delimiter_of(target))
        writer.writerow(map(cell_text, columns))
        writer.writerows(map(cell_text, row) for row in rows)


def check_fits(target: PathLike, *, rows: int, columns: int) -> None:
    if is_workbook(target):
        xlsx_rows.check_fits(os.fspath(target), rows=rows, columns=columns)


def is_workbook(target: PathLike) -> bool:
    return os.fspath(target).lower().endswith(".xlsx")


def delimiter_of(target: PathLike) -> str:
    return "\t" if os.fspath(target).lower().endswith(".tsv") else ","


def cell_text(value: object) -> str:
    if type(value) is str and value[:1].isalnum():  # nearly every cell, and never a formula
        return value
    text = _text(value)
    runs = FORMULA.match(text) and not SIGNED_NUMBER.fullmatch(text)
    return "'" + text if runs and not isinstance(value, float) else text


def _text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
