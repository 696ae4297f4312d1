"""Four counts or a counted matrix, given in the place of rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from acierto._errors import refusal
from acierto._output import PathLike, split_sheet
from acierto._reading.inputs import Input
from acierto._sources.memory.counted_matrix import from_cells, from_four_counts, from_grid
from acierto._tally.counted import Counted, Provenance, Settings
from acierto._tally.file_note import FileNote
from acierto._tally.schema import LABEL_ROLES, Role
from acierto._types import Label


def with_counts(given: Input, counts: object, matrix: Any, transpose: bool) -> Input:
    """Put four counts or a counted matrix, if there is one, in the place of the rows."""
    location, settings = given.location, given.options.settings
    if transpose and matrix is None:
        raise refusal("errors.transpose_needs_matrix")
    if counts is None and matrix is None:
        return given
    if sum(way is not None for way in (given.counted, location.data, counts, matrix)) > 1:
        raise refusal("errors.several_inputs")
    if counts is not None:
        return replace(given, counted=_four_counts(counts, settings.positive))
    if isinstance(matrix, str) or hasattr(matrix, "__fspath__"):
        counted = _matrix_file(matrix, location.sheet, transpose, given.options.encoding)
        return replace(given, counted=counted, location=replace(location, sheet=None))
    counted = from_grid(matrix, settings.labels)
    if transpose:
        rows, columns = map(counted.cells.keys_of, LABEL_ROLES)
        cells = counted.cells.with_keys(Role.TRUTH, columns).with_keys(Role.PREDICTED, rows)
        counted = replace(counted, cells=cells)
    return replace(given, counted=counted)


def _four_counts(counts: object, positive: Label) -> Counted:
    if not isinstance(counts, Mapping):
        raise refusal("errors.four_counts", given=[counts])
    if positive not in (None, 1, "1"):
        raise refusal("errors.counts_fix_positive")
    return from_four_counts(counts)


def _matrix_file(
    path: PathLike, sheet: str | None, transpose: bool, encoding: str | None
) -> Counted:
    from acierto._sources.files import read_matrix

    book, own = split_sheet(path)
    if own and sheet:
        raise refusal("files.sheet_twice", source=str(path))
    found = read_matrix(book, transpose=transpose, sheet=own or sheet, encoding=encoding)
    return replace(
        from_cells(found.counts, found.truth, found.predicted),
        settings=Settings(from_file=True),
        provenance=Provenance(
            (str(path),),
            truth_in=found.truth_in,
            paths=(str(path),),
            assumed_encoding=found.assumed_encoding,
            files=(FileNote(str(path), found.assumed_encoding),),
        ),
    )
