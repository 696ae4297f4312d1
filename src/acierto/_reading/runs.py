"""Which columns name the run and the row, and whether a table hides several runs or models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from acierto._errors import refusal
from acierto._messages import Option
from acierto._reading.columns.facts import Facts
from acierto._reading.default_cluster import MOST_CLUSTERS
from acierto._reading.unit_names import unit_columns
from acierto._sources.columns.column_names import is_named_as, says_id, vocabulary, words
from acierto._sources.counting import read
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.counted import Counted
from acierto._tally.counting import combine
from acierto._tally.operations import sum_out
from acierto._tally.runs import MOST_RUNS, Overlap, overlap_of, runs_in
from acierto._tally.schema import COLUMN_ROLES, Columns, Role

_MOST_ID_COLUMNS = 6
_MOST_ROWS_IN_EACH = 0.75  # two models share at least this much of the rows; two phones, a half
_FEWEST_ROWS_ALIKE = 20  # fewer may have the same classes by chance


def with_runs(table: Table, columns: Columns, options: ReadingOptions) -> Columns:
    """With the id of the rows if there are runs, and with a column of seeds that nobody named."""
    if columns.run:
        return replace(columns, id=id_within(table, columns, columns.run, options))
    for name, ids in () if options.no_run else _suspects(table, columns, "run"):
        for column, overlap in _overlaps(table, columns, (name,), ids, options):
            if overlap.runs.share_rows and not overlap.fault:
                return replace(columns, run=(name,), id=column)
        is_unnamed = not _id_columns(table, columns, name)
        if is_unnamed and _have_same_truths(_read_by(table, columns, (name,), None, options)):
            raise refusal("runs.errors.may_be_seeds", source=table.name, column=name)
    return columns


def id_within(
    table: Table, columns: Columns, parts: tuple[str, ...], options: ReadingOptions
) -> str:
    """The column that names each row once in each part. Of several, one that the parts share."""
    if columns.id:
        return columns.id
    names = _id_columns(table, columns, *parts)
    found = dict(_overlaps(table, columns, parts, names, options))
    if not found:
        raise refusal("runs.errors.needs_id", columns=parts)
    # A faulty one is refused later, with the id that shows its fault.
    return max(found, key=lambda name: (not found[name].fault, found[name].runs.share))


def check_one_model(table: Table, columns: Columns, options: ReadingOptions) -> None:
    """Refuse to pool several models' answers for the same rows. A phone has a model too."""
    for name, ids in _suspects(table, columns, "model"):
        for column, overlap in _overlaps(table, columns, (name,), ids, options):
            if overlap.fault and Facts(table).share_a_class(name, columns.truth):
                continue  # the answers of a model or a judge, in a column such as "llm"
            if overlap.runs.count > 1 and overlap.runs.share >= _MOST_ROWS_IN_EACH:
                sizes = {"models": overlap.runs.count, "column": name, "id": column}
                ways_out = {keyword: Option(keyword, name) for keyword in ("by", "model")}
                raise refusal("runs.errors.several_models", source=table.name, **sizes, **ways_out)


def _free(table: Table, columns: Columns) -> list[str]:
    taken = columns.names_of(*COLUMN_ROLES)
    return [name for name in table.columns if name not in taken]


def _id_columns(table: Table, columns: Columns, *others: str) -> list[str]:
    if columns.id:
        return [columns.id]
    free = [name for name in _free(table, columns) if name not in others]
    plain = [n for n in free if says_id(n) and vocabulary("no unit").isdisjoint(words(n))]
    found = dict.fromkeys([*columns.of(Role.CLUSTER), *plain, *unit_columns(free)])
    return list(found)[:_MOST_ID_COLUMNS]


def _suspects(table: Table, columns: Columns, kind: str) -> Iterator[tuple[str, list[str]]]:
    """Each column that is named as a run or a model, and may be one, with the ids that repeat.

    They are counted where the rows are, since fetching every id of a large table is costly.
    """
    for name in (name for name in _free(table, columns) if is_named_as(name, kind)):
        ids = _id_columns(table, columns, name)
        if table.watch_ids([name, *ids]):
            next(table.aggregate(Columns(columns.truth, columns.predicted)), None)
        counts = table.count_ids([name, *ids])
        if 1 < counts[name].ids <= MOST_RUNS:
            yield name, [c for c in ids if counts[c].repeats and counts[c].ids <= MOST_CLUSTERS]


def _overlaps(
    table: Table,
    columns: Columns,
    parts: tuple[str, ...],
    ids: Sequence[str],
    options: ReadingOptions,
) -> Iterator[tuple[str, Overlap]]:
    for name in ids:
        yield name, overlap_of(_read_by(table, columns, parts, name, options))


def _read_by(
    table: Table, columns: Columns, parts: tuple[str, ...], id: str | None, options: ReadingOptions
) -> Counted:
    return read(table, replace(columns, run=parts, id=id, cluster=None), options)


def _have_same_truths(counted: Counted) -> bool:
    """Whether every run has as many rows of each true class, or as many true labels of each."""
    cells = counted.label_cells or counted.cells
    cells = sum_out(replace(cells, scores=None), Role.PREDICTED, Role.BY)
    if counted.label_cells:
        cells = cells.select(cells.key(Role.TRUTH).holds({True}))
    runs, keys = runs_in(counted, cells), cells.keys_of(Role.LABEL, Role.TRUTH)
    truth, examples = combine([key.codes for key in keys], [len(key.levels) for key in keys])
    rows = np.zeros((len(runs.values), len(examples)), np.int64)
    np.add.at(rows, (runs.of_cell, truth), cells.amounts.rows)
    return len(rows) > 1 and rows[0].sum() >= _FEWEST_ROWS_ALIKE and bool((rows == rows[0]).all())
