"""An answer that comes in a list of one, as ["card"], against a truth that is plain."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from acierto._labels.identity import plain
from acierto._sources.columns.column_names import says_predicted
from acierto._sources.label_lists import labels_in
from acierto._tally.operations import add_tables
from acierto._tally.precision import ScoreType
from acierto._tally.rows import Coded
from acierto._tally.schema import Role
from acierto._tally.table import CountTable
from acierto._types import Label

_PRINTED = re.compile(r"""\[\s*(['"].*['"]|-?\d+)\s*]""", re.DOTALL)
_EMPTY = ((), (None,), "[]", "[None]", "[null]")


def only_item(cell: Label) -> Label:
    """What a list of one holds, also if it was printed. Any other cell stays as it is."""
    items = labels_in(cell, ",") if _is_printed_list(cell) else cell
    is_lone = isinstance(items, list | tuple) and len(items) == 1 and items[0] is not None
    return plain(items[0]) if is_lone else cell


def _is_printed_list(cell: Label) -> bool:
    """With quotes or a number inside. [UNK] is a label."""
    return isinstance(cell, str) and _PRINTED.fullmatch(cell.strip()) is not None


def unlisted_for_detection(sample: Mapping[str, Sequence[Label]]) -> dict[str, Sequence[Label]]:
    """The sample, with the answers in columns named as predictions taken out of their lists."""
    return {
        name: list(map(only_item, cells)) if says_predicted(name) else cells
        for name, cells in sample.items()
    }


def listed_answers(key: Coded, truth: Coded) -> dict[Label, Label]:
    """The answer in each level, if the predictions come in lists. An empty list holds none."""
    if not _are_listed([key], truth):
        return {}
    return {x: None if x in _EMPTY else only_item(x) for x in key.levels}


def _are_listed(keys: Sequence[Coded], truth: Coded) -> bool:
    worded = (key.levels for key in keys if not set(map(type, key.levels)) <= {int, bool})
    listed = (isinstance(x, tuple) or _is_printed_list(x) for levels in worded for x in levels)
    return any(listed) and not any(map(_is_printed_list, truth.levels))


def with_answers_unlisted(cells: CountTable, stored_as: ScoreType) -> CountTable:
    keys = cells.keys_of(Role.PREDICTED)
    if not _are_listed(keys, cells.key(Role.TRUTH)):
        return cells
    answers = [replace(key, levels=list(map(only_item, key.levels))) for key in keys]
    return add_tables([cells.with_keys(Role.PREDICTED, answers)], stored_as)
