"""The draw from columns that are in memory."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from acierto._sources import drawing
from acierto._sources.memory import arrays
from acierto._tally.axes import plainly_coded
from acierto._tally.row_hashes import label_keys, number_keys, row_hashes
from acierto._tally.rows import Coded
from acierto._types import Array, Ints


def draw_from(data: Mapping[str, Any]) -> drawing.Draw:
    columns = {name: _comparable(data[name]) for name in sorted(data)}
    keys = list(map(_keys, columns.values()))
    hashes = row_hashes(keys)
    _, distinct, times = np.unique(hashes, return_index=True, return_counts=True)
    chosen = np.arange(min(len(distinct), drawing.DRAWN_ROWS))
    few_valued = [k for k in keys if len(np.unique(k[distinct[chosen]])) <= drawing.MOST_CLASSES]
    for key in few_valued[: drawing.MOST_CLASS_COLUMNS]:
        chosen = np.union1d(chosen, _first_of_each_class(key[distinct]))
    rows = distinct[chosen][drawing.repeated(times[chosen])]
    values = {name: arrays.label_list(columns[name].take(rows)) for name in data}
    return drawing.Draw(values, len(hashes))


def _comparable(values: Any) -> Coded | Array:
    column = arrays.label_column(values)
    is_plain = not isinstance(column, Coded) and column.dtype.kind in "biuf"
    return column if is_plain else plainly_coded(column)


def _keys(column: Coded | Array) -> Array:
    if isinstance(column, Coded):
        return label_keys(column.levels).take(column.codes)
    return number_keys(column)


def _first_of_each_class(whole: Array) -> Ints:
    # A class that the first rows hold enough of need not be sought in the rest.
    values, counts = np.unique(whole[: drawing.DRAWN_ROWS], return_counts=True)
    is_sought = ~np.isin(whole, values[counts >= drawing.ROWS_OF_EACH_CLASS])
    is_sought[: drawing.DRAWN_ROWS] = True
    sought = np.flatnonzero(is_sought)
    key = whole[sought]
    firsts = np.sort(np.unique(key, return_index=True)[1])[: drawing.MOST_CLASSES]
    places = (np.flatnonzero(key == key[first])[: drawing.ROWS_OF_EACH_CLASS] for first in firsts)
    return sought.take(np.concatenate([firsts, *places]))
