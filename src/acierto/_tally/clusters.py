"""Which cluster each cell of a tally is in."""

from collections.abc import Sequence

import numpy as np

from acierto._labels.identity import has_text, positions
from acierto._labels.renaming import typed
from acierto._tally.counted import Counted
from acierto._tally.schema import Role
from acierto._tally.table import CountTable, used_levels
from acierto._types import Ints, Label


def cluster_numbers(counted: Counted, table: CountTable | None = None) -> Ints | None:
    """Each cell's cluster, numbered from 0; None without clusters. `table` may be `label_cells`.

    The numbers follow the clusters' values, so the order of the rows and batches cannot move them.
    """
    if counted.layout.cluster is None:
        return None
    cells, from_file = counted.cells, counted.settings.from_file
    with_rows = used_levels(cells.key(Role.CLUSTER).take(cells.amounts.rows > 0))
    ids = list(dict.fromkeys(_as_ids(with_rows, from_file)))
    ids = sorted(ids) if set(map(type, ids)) == {int} else sorted(ids, key=str)
    key = (table or cells).key(Role.CLUSTER)
    # A cluster with no rows is not one more cluster, and its cells add nothing to the first.
    return np.maximum(positions(_as_ids(key.levels, from_file), ids), 0)[key.codes]


def _as_ids(levels: Sequence[Label], from_file: bool) -> list[Label]:
    """One file may spell an id 7 and the next 7.0, but 007 is another id, and so is A beside a."""
    if not (from_file and has_text(levels)):
        return list(levels)
    return [typed(level) if isinstance(level, str) else level for level in levels]
