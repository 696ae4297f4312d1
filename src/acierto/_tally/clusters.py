"""Which cluster each cell of a tally is in."""

from collections.abc import Sequence

import numpy as np

from acierto._labels.identity import positions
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
    cells = counted.cells
    with_rows = used_levels(cells.key(Role.CLUSTER).take(cells.amounts.rows > 0))
    id_of = _ids_of_spellings(with_rows)
    ids: list[Label] = list(dict.fromkeys(map(id_of.get, with_rows, with_rows)))
    ids = sorted(ids) if set(map(type, ids)) == {int} else sorted(ids, key=str)
    key = (table or cells).key(Role.CLUSTER)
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
