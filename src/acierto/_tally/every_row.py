"""All the rows that were read, with a truth or not, for the figures that need none."""

from dataclasses import replace

import numpy as np

from acierto._tally.clusters import with_rows_apart
from acierto._tally.counted import Counted
from acierto._tally.operations import add_tables, sum_out
from acierto._tally.rows import Coded
from acierto._tally.schema import Role
from acierto._tally.table import CountTable


def with_unlabelled(counted: Counted, cells: CountTable | None) -> Counted:
    return replace(counted, provenance=replace(counted.provenance, unlabelled=cells))


def without_truth(counted: Counted, *, with_scores: bool) -> Counted:
    """The tally as if no row had a truth, and so none had been left out for lacking one."""
    layout, settings, left_out = counted.layout, counted.settings, counted.provenance.unlabelled

    def blinded(table: CountTable) -> CountTable:
        table = sum_out(table, *set(table.roles) - set(counted.cells.roles))
        unknown = Coded(np.zeros(len(table.amounts.rows), np.int64), [None])
        table = table.with_keys(Role.TRUTH, [unknown])
        return table if with_scores else replace(table, scores=None)

    tables = [blinded(table) for table in (counted.cells, left_out) if table]
    if not with_scores:
        layout = replace(layout, score=(), score_labels=None, score_types=(), models=())
        settings = replace(settings, threshold=None, score_is_confidence=False)
    whole = Counted(
        replace(layout, has_truth=False),
        add_tables(tables, layout.score_type()),
        settings=replace(
            settings, invalid=(settings.invalid or "wrong") if layout.predicted else None
        ),
        provenance=replace(counted.provenance, unlabelled=None),
    )
    return with_rows_apart(whole) if layout.cluster else whole
