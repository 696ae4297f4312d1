"""An answer that comes in a list of one, as ["card"], against a truth that is plain."""

import re
from dataclasses import replace

from acierto._labels.identity import plain
from acierto._sources.label_lists import labels_in
from acierto._tally.operations import add_tables
from acierto._tally.precision import ScoreType
from acierto._tally.schema import Role
from acierto._tally.table import CountTable
from acierto._types import Label

_PRINTED = re.compile(r"""\[\s*(['"].*['"]|-?\d+)\s*]""", re.DOTALL)


def only_item(cell: Label) -> Label:
    """What a list of one holds, also if it was printed. Any other cell stays as it is."""
    items = labels_in(cell, ",") if _is_printed_list(cell) else cell
    is_lone = isinstance(items, list | tuple) and len(items) == 1 and items[0] is not None
    return plain(items[0]) if is_lone else cell


def _is_printed_list(cell: Label) -> bool:
    """With quotes or a number inside. [UNK] is a label."""
    return isinstance(cell, str) and _PRINTED.fullmatch(cell.strip()) is not None


def with_answers_unlisted(cells: CountTable, stored_as: ScoreType) -> CountTable:
    keys = cells.keys_of(Role.PREDICTED)
    listed = (isinstance(x, tuple) or _is_printed_list(x) for key in keys for x in key.levels)
    if not any(listed) or any(map(_is_printed_list, cells.key(Role.TRUTH).levels)):
        return cells
    answers = [replace(key, levels=list(map(only_item, key.levels))) for key in keys]
    return add_tables([cells.with_keys(Role.PREDICTED, answers)], stored_as)
