"""Which cluster each cell of a tally is in, and a tally with other clusters or none."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from acierto._labels.identity import positions
from acierto._labels.renaming import typed
from acierto._tally.counted import Counted, Layout
from acierto._tally.operations import add_tables, row_by_row, sum_out
from acierto._tally.rows import Coded
from acierto._tally.schema import Role
from acierto._tally.table import CountTable, used_levels
from acierto._types import Ints, Label


def cluster_numbers(counted: Counted, table: CountTable | None = None) -> Ints | None:
    """Each cell's cluster, numbered from 0; None without clusters. `table` may be `label_cells`.

    The numbers follow the clusters' values, so the order of the rows and batches cannot move them.
    """
    if counted.layout.cluster is None:
        return None
    cells = counted.cells
    held = cells.key(Role.CLUSTER).take(cells.amounts.rows > 0)
    return id_numbers((table or cells).key(Role.CLUSTER), held)


def id_numbers(key: Coded, held: Coded) -> Ints:
    """The place of each entry's id among the sorted ids that `held` has."""
    with_rows = used_levels(held)
    id_of = _ids_of_spellings(with_rows)
    ids: list[Label] = list(dict.fromkeys(map(id_of.get, with_rows, with_rows)))
    ids = sorted(ids) if set(map(type, ids)) == {int} else sorted(ids, key=str)
    # A cluster with no rows is not one more cluster, and its cells add nothing to the first.
    places = positions(list(map(id_of.get, key.levels, key.levels)), ids)
    return np.maximum(places, 0)[key.codes]


def _ids_of_spellings(levels: Sequence[Label]) -> dict[Label, Label]:
    """The id of each level that is not a whole number already.

    Batches may store one id as 7, "7" or "7.0", and splitting it would narrow every interval.
    "007" is another id than "7", as "A" is than "a", but the number 7 may have lost those zeros.
    """
    texts = {level: str(level) for level in levels if not isinstance(level, int)}
    numbers = {str(level): level for level in levels if level not in texts} if texts else {}
    return {
        level: numbers.get(text.lstrip("0") or text[:1], typed(text))
        for level, text in texts.items()
    }


def without_clusters(counted: Counted) -> Counted:
    layout = replace(counted.layout, cluster=None, cluster_assumed=False)
    return _changed(counted, layout, lambda table: sum_out(table, Role.CLUSTER))


def with_unknown_clusters(counted: Counted, column: str) -> Counted:
    """A tally with no clusters, as one in which no row has an id, to be added to one with ids."""

    def with_key(table: CountTable) -> CountTable:
        key = Coded(np.zeros(len(table.amounts.rows), np.int64), [None])
        roles = layout.label_cell_roles if table is counted.label_cells else layout.cell_roles
        at = roles.index(Role.CLUSTER)
        return replace(table, keys=(*table.keys[:at], key, *table.keys[at:]), roles=roles)

    layout = replace(counted.layout, cluster=column)
    return _changed(counted, layout, with_key)


def with_rows_apart(counted: Counted) -> Counted:
    """With each row that has no id as a cluster of its own.

    A multilabel tally no longer knows which labels shared a row, so there they stay one cluster.
    """
    cells = counted.cells
    lacks_id = cells.key(Role.CLUSTER).holds({None})
    if counted.layout.multilabel or not lacks_id.any():
        return counted
    alone = row_by_row(cells.select(lacks_id))
    rows = range(len(alone.amounts.rows))
    alone = alone.with_keys(Role.CLUSTER, [Coded(np.array(rows), [f"\0{row}" for row in rows])])
    return replace(counted, cells=add_tables([cells.select(~lacks_id), alone]))


def _changed(
    counted: Counted, layout: Layout, change: Callable[[CountTable], CountTable]
) -> Counted:
    by_label = counted.label_cells and change(counted.label_cells)
    unlabelled = counted.provenance.unlabelled
    provenance = replace(counted.provenance, unlabelled=unlabelled and change(unlabelled))
    return replace(
        counted,
        layout=layout,
        cells=change(counted.cells),
        label_cells=by_label,
        provenance=provenance,
    )
