"""Tallies as files. docs/tally-format.md describes the format, which every version must read."""

import hashlib
import json
import math
import re
import struct
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np

from acierto._errors import refusal
from acierto._output import PathLike, atomic
from acierto._tally.amounts import Amounts
from acierto._tally.binning import MOST_DROPPED_BITS, bin_floors
from acierto._tally.counted import Counted, Layout, Provenance, Settings
from acierto._tally.counting import MOST_ROWS
from acierto._tally.identity import plain
from acierto._tally.losses import SUMS
from acierto._tally.plausibility import check_amounts
from acierto._tally.rows import Coded
from acierto._tally.scores import Grid, ScoreTable
from acierto._tally.table import CountTable, used_levels
from acierto._types import Array, Label

VERSION = 1
_MAGIC = b"\x89TALLY\r\n"
_PREFIX = struct.Struct("<8sQQ")  # magic, version, length of the header
_CHECKSUM_BYTES = 32
_INTEGERS, _FLOATS = np.dtype("<i8"), np.dtype("<f8")

# Labels that JSON has no exact form for: tag -> (type, to JSON, from JSON). A datetime is a date.
_TAGGED: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Label]]] = {
    "integer": (int, hex, lambda text: int(text, 16)),
    "float": (float, float.__repr__, float),
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "uuid": (UUID, str, UUID),
    "tuple": (tuple, lambda items: _labels_out(items), lambda items: _labels_in(items)),
    "set": (
        frozenset,
        lambda items: sorted(map(_label_out, items), key=json.dumps),
        lambda items: frozenset(_labels_in(items)),
    ),
}


def save(counted: Counted, path: PathLike) -> None:
    check_amounts(counted)
    arrays: list[Array] = []
    header = json.dumps(_header(counted, arrays), separators=(",", ":"), allow_nan=False).encode()
    header += b" " * (-len(header) % 8)
    checksum = hashlib.sha256()
    with atomic(path, counted.provenance.paths) as draft, open(draft, "wb") as file:
        front = memoryview(_PREFIX.pack(_MAGIC, VERSION, len(header)) + header)
        for part in (front, *(array.data for array in arrays)):
            checksum.update(part)
            file.write(part)
        file.write(checksum.digest())


def load(path: PathLike) -> Counted:
    content = _content(path)
    _, version, length = _PREFIX.unpack_from(content)
    if version > VERSION:
        raise refusal("storage.newer", path=str(path), version=version, known=VERSION)
    try:
        _require(version == VERSION)
        header, body = content[_PREFIX.size :][:length], content[_PREFIX.size + length :]
        counted = _counted(json.loads(bytes(header)), body)
        _check(counted)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        raise refusal("storage.inconsistent", path=str(path)) from None
    return counted


def is_tally(path: PathLike) -> bool:
    if Path(path).suffix.lower() == ".tally":
        return True
    try:
        if not Path(path).is_file():
            return False  # looking into a pipe would use up its first bytes
        with open(path, "rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC
    except (OSError, ValueError):
        return False


def _content(path: PathLike) -> memoryview:
    """All that the checksum vouches for."""
    try:
        whole = memoryview(Path(path).read_bytes())
    except OSError as error:
        raise refusal("storage.unreadable", path=str(path), cause=error.strerror) from None
    if not _MAGIC.startswith(whole[: len(_MAGIC)]):
        raise refusal("storage.not_a_tally", path=str(path))
    content, checksum = whole[:-_CHECKSUM_BYTES], whole[-_CHECKSUM_BYTES:]
    if len(content) < _PREFIX.size or hashlib.sha256(content).digest() != checksum:
        raise refusal("storage.damaged", path=str(path))
    return content


def _header(counted: Counted, arrays: list[Array]) -> dict[str, object]:
    layout, settings, origin = counted.layout, counted.settings, counted.provenance
    return {
        "columns": {
            "truth": layout.truth,
            "predicted": layout.predicted,
            "score": layout.score,
            "by": layout.by,
            "weight": layout.weight,
            "count": layout.count,
        },
        "score_labels": _optional(_labels_out, layout.score_labels),
        "multilabel": bool(layout.multilabel),
        "labels": _optional(_labels_out, settings.labels),
        "positive": _label_out(settings.positive),
        "threshold": _optional(_number_out, settings.threshold),
        "from_file": bool(settings.from_file),
        "exact_labels": bool(settings.exact_labels),
        "sources": [re.split(r"[/\\]", name.rstrip("/\\"))[-1] for name in origin.sources],
        "dropped": int(origin.dropped),
        "skipped": {kind: int(rows) for kind, rows in sorted(origin.skipped.items())},
        "merged": origin.merged,
        "truth_in": origin.truth_in,
        "cells": _table_out(counted.cells, arrays),
        "label_cells": counted.label_cells and _table_out(counted.label_cells, arrays),
    }


def _counted(header: Any, body: memoryview) -> Counted:
    columns = header["columns"]
    layout = Layout(
        _typed(columns["truth"], str),
        _names(columns["predicted"]),
        _names(columns["score"]),
        _names(columns["by"]),
        _typed(columns["weight"], str, type(None)),
        _typed(columns["count"], str, type(None)),
        _optional(_labels_in, header["score_labels"]),
        _typed(header["multilabel"], bool),
    )
    settings = Settings(
        _optional(_labels_in, header["labels"]),
        _label_in(header["positive"]),
        _optional(_number_in, header["threshold"]),
        _typed(header["from_file"], bool),
        _typed(header["exact_labels"], bool),
    )
    _require(header["truth_in"] in (None, "rows", "columns"))
    _require(set(header["skipped"]) <= {"title", "total", "header"})
    provenance = Provenance(
        _names(header["sources"]),
        _whole(header["dropped"]),
        {kind: _whole(rows) for kind, rows in header["skipped"].items()},
        tuple(map(_names, header["merged"])),
        header["truth_in"],
    )
    label_cells = _optional(lambda table: _table_in(table, body), header["label_cells"])
    return Counted(layout, _table_in(header["cells"], body), label_cells, settings, provenance)


def _table_out(table: CountTable, arrays: list[Array]) -> dict[str, object]:
    def put(values: Array | None, kind: np.dtype[Any] = _FLOATS) -> object:
        if values is None:
            return None
        place = {"start": sum(array.nbytes for array in arrays), "shape": values.shape}
        arrays.append(np.ascontiguousarray(values, kind).ravel())
        return place

    def amounts(held: Amounts) -> object:
        rows = put(held.rows, _INTEGERS)
        return {"rows": rows, "weight": put(held.weight), "squares": put(held.squares)}

    def key(held: Coded) -> object:
        levels, codes = _labels_out(held.levels), put(held.codes, _INTEGERS)
        return {"levels": levels, "declared": bool(held.declared), "codes": codes}

    def grid(held: Grid) -> object:
        sizes = {"max_bins": int(held.max_bins), "dropped_bits": held.dropped_bits}
        return sizes | {"threshold": _number_out(held.threshold), "sums": put(held.sums)}

    def scores(held: ScoreTable) -> object:
        return {
            "offsets": put(held.offsets, _INTEGERS),
            "values": put(held.values),
            "amounts": _optional(amounts, held.amounts),
            "grid": _optional(grid, held.grid),
        }

    return {
        "keys": [key(held) for held in table.keys],
        "amounts": amounts(table.amounts),
        "scores": table.scores and scores(table.scores.compacted()),
    }


def _table_in(table: Any, body: memoryview) -> CountTable:
    def get(place: Any, kind: np.dtype[Any] = _FLOATS) -> Array:
        shape = [_whole(length) for length in place["shape"]]
        stored = np.frombuffer(body, kind, math.prod(shape), _whole(place["start"]))
        return stored.reshape(shape).astype(kind.newbyteorder("="))

    def amounts(held: Any) -> Amounts:
        weight, squares = _optional(get, held["weight"]), _optional(get, held["squares"])
        return Amounts(get(held["rows"], _INTEGERS), weight, squares)

    def key(held: Any) -> Coded:
        levels, codes = list(_labels_in(held["levels"])), get(held["codes"], _INTEGERS)
        return Coded(codes, levels, _typed(held["declared"], bool))

    def grid(held: Any) -> Grid:
        max_bins, bits = _whole(held["max_bins"]), _whole(held["dropped_bits"])
        return Grid(max_bins, _number_in(held["threshold"]), bits, get(held["sums"]))

    def scores(held: Any) -> ScoreTable:
        entries, binned = _optional(amounts, held["amounts"]), _optional(grid, held["grid"])
        return ScoreTable(get(held["offsets"], _INTEGERS), get(held["values"]), entries, binned)

    keys = tuple(map(key, table["keys"]))
    return CountTable(keys, amounts(table["amounts"]), _optional(scores, table["scores"]))


def _label_out(label: Label) -> Any:
    label = plain(label) if isinstance(label, np.generic) else label
    if label is None or isinstance(label, str) or (isinstance(label, int) and abs(label) < 2**53):
        return label
    for tag, (kind, write, read) in _TAGGED.items():
        if isinstance(label, kind) and read(written := write(label)) == label:
            return {tag: written}
    raise refusal("storage.label_type", label=label, kind=type(label).__name__)


def _label_in(written: Any) -> Label:
    if not isinstance(written, dict):
        return _typed(written, str, int, bool, type(None))
    ((tag, value),) = written.items()
    label = _TAGGED[tag][2](value)
    _require(label == label)  # NaN is no label
    return label


def _labels_out(labels: Sequence[Label]) -> list[Any]:
    return [_label_out(label) for label in labels]


def _labels_in(written: Any) -> tuple[Label, ...]:
    return tuple(map(_label_in, _typed(written, list)))


def _number_out(number: float) -> Any:
    return _label_out(float(number))


def _number_in(written: Any) -> Any:
    return _typed(_label_in(written), float)


def _names(written: Any) -> tuple[str, ...]:
    return tuple(_typed(name, str) for name in _typed(written, list))


def _whole(written: Any) -> Any:
    _require(written >= 0)
    return _typed(written, int)


def _typed(written: Any, *kinds: type) -> Any:
    _require(type(written) in kinds)
    return written


def _optional(convert: Callable[[Any], Any], value: Any) -> Any:
    return None if value is None else convert(value)


def _require(holds: object) -> None:
    if not holds:
        raise ValueError


def _check(counted: Counted) -> None:
    """A checksum shows that the file is as it was written, not that its writer was right."""
    layout, cells, by_label = counted.layout, counted.cells, counted.label_cells
    _require(layout.multilabel == (by_label is not None))
    _require(layout.predicted or layout.score)
    if by_label is None:
        _check_table(cells, 1 + len(layout.predicted) + len(layout.by), len(layout.score))
        _require(None not in used_levels(cells.keys[0]))
        _require(not layout.score_labels or len(layout.score_labels) == len(layout.score))
    else:
        _check_table(cells, 3 + len(layout.by), 0)
        _check_table(by_label, 3 + len(layout.by), min(1, len(layout.score)))
        _check_label_counts(cells, by_label)
    _require(cells.amounts.mass.any())


def _check_table(table: CountTable, keys: int, scores: int) -> None:
    size = len(table.amounts.rows)
    _check_amounts(table.amounts, size)
    _require(len(table.keys) == keys and (table.scores is not None) == (scores > 0))
    for key in table.keys:
        named = [level for level in key.levels if level is not None]
        _require(len(set(named)) == len(named) and key.codes.shape == (size,))
        _require(((key.codes >= 0) & (key.codes < len(key.levels))).all())
    if table.scores:
        _check_scores(table.scores, table.amounts, scores)


def _check_amounts(amounts: Amounts, size: int) -> None:
    _require((amounts.weight is None) == (amounts.squares is None))
    for values in (amounts.rows, amounts.mass, amounts.squared_mass):
        _require(values.shape == (size,) and ((values >= 0) & (values < np.inf)).all())
    _require(amounts.rows.sum(dtype=np.float64) < MOST_ROWS)


def _check_scores(scores: ScoreTable, cells: Amounts, width: int) -> None:
    values, offsets, size = scores.values, scores.offsets, len(cells.rows)
    _require(values.shape[1:] == ((width,) if width > 1 else ()) and not np.isnan(values).any())
    _require(offsets.shape == (size + 1,) and (offsets[1:] >= offsets[:-1]).all())
    _require(offsets[0] == 0 and offsets[-1] == len(values))
    _check_amounts(scores.entry_amounts, len(values))
    totals = scores.entry_amounts.summed(scores.spread(np.arange(size)), size)
    _require(np.array_equal(totals.rows, cells.rows))
    _require(np.allclose(totals.mass, cells.mass, rtol=1e-6, atol=0))
    if width == 1:
        _require(np.isin(np.flatnonzero(values[1:] < values[:-1]) + 1, offsets).all())
    if grid := scores.grid:
        _require(width == 1 and grid.sums.shape == (size, len(SUMS)))
        _require(grid.max_bins > 0 and grid.dropped_bits <= MOST_DROPPED_BITS)
        _require(np.array_equal(bin_floors(values, grid.dropped_bits, grid.threshold), values))


def _check_label_counts(by_row: CountTable, by_label: CountTable) -> None:
    """Both tables of a multilabel tally must add up to the same tp, fp and fn."""
    _require(all(set(key.levels) <= {False, True} for key in by_label.keys[1:3]))
    held, flagged = (np.array(key.levels, bool)[key.codes] for key in by_label.keys[1:3])
    outcomes = (held & flagged, ~held & flagged, held & ~flagged)
    for key, outcome in zip(by_row.keys, outcomes, strict=False):
        per_row = np.array([_whole(level) for level in key.levels], np.int64)[key.codes]
        _require(per_row @ by_row.amounts.rows == by_label.amounts.rows[outcome].sum())
