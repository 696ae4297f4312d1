"""Matching true and predicted entities, and counting them by sentence."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np

from acierto._labels.identity import unite
from acierto._tally.axes import coded
from acierto._tally.counted import Counted
from acierto._tally.counting import combine, count
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import ENTITY_ROLES, OUTCOME_ROLES, Role
from acierto._tally.scores import entries_of
from acierto._tally.table import CountTable
from acierto._types import Ints, Mask

PLACE_BITS = 32  # a place in a sentence fits in these, with the sentence's number above them
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


class Spans(NamedTuple):
    """Entities in the order of their rows and starts, none repeated. An end is exclusive."""

    row: Ints
    start: Ints
    end: Ints
    type: Coded

    def extent(self) -> tuple[Ints, Ints]:
        """Starts and ends on one line for all the rows. An empty span covers its start."""
        first = self.row << PLACE_BITS
        return first + self.start, first + np.maximum(self.end, self.start + 1)


class Pairs(NamedTuple):
    """The places of some true entities, and of the predicted one that goes with each."""

    truth: Ints
    predicted: Ints

    def take(self, chosen: Mask | Ints) -> Self:
        return type(self)(self.truth[chosen], self.predicted[chosen])


class Matches(NamedTuple):
    right: Pairs
    wrong_type: Pairs
    wrong_boundary: Pairs


def with_same_types(sides: Sequence[Spans]) -> list[Spans]:
    types, places = unite([side.type.levels for side in sides])
    return [
        side._replace(type=Coded(at[side.type.codes], types))
        for side, at in zip(sides, places, strict=True)
    ]


def match(truth: Spans, predicted: Spans) -> Matches:
    """Exact matches, then those of one span, then overlaps. No entity is paired twice."""
    pairs = _overlapping(truth, predicted)
    one, other = pairs
    same_span = truth.start[one] == predicted.start[other]
    same_span &= truth.end[one] == predicted.end[other]
    right = pairs.take(same_span & (truth.type.codes[one] == predicted.type.codes[other]))
    free = np.ones(len(truth.row), bool), np.ones(len(predicted.row), bool)
    free[0][right.truth] = free[1][right.predicted] = False

    def one_to_one(allowed: Pairs) -> Pairs:
        """Taking first the entities that end first pairs as many as can be paired."""
        left = allowed.take(free[0][allowed.truth] & free[1][allowed.predicted])
        left = left.take(np.lexsort((predicted.end[left.predicted], truth.end[left.truth])))
        kept = np.bincount(left.truth)[left.truth] == 1
        kept &= np.bincount(left.predicted)[left.predicted] == 1
        for at in np.flatnonzero(~kept).tolist():  # the few that have rivals
            if free[0][left.truth[at]] and free[1][left.predicted[at]]:
                kept[at], free[0][left.truth[at]], free[1][left.predicted[at]] = True, False, False
        free[0][left.truth[kept]] = free[1][left.predicted[kept]] = False
        return left.take(kept)

    return Matches(right, one_to_one(pairs.take(same_span)), one_to_one(pairs))


def _overlapping(truth: Spans, predicted: Spans) -> Pairs:
    (start, end), (other_start, other_end) = truth.extent(), predicted.extent()
    first = np.maximum.accumulate(other_end).searchsorted(start, "right")
    sizes = np.maximum(other_start.searchsorted(end) - first, 0)
    near = Pairs(np.repeat(np.arange(len(start)), sizes), entries_of(first, sizes))
    return near.take(other_end[near.predicted] > start[near.truth])


def count_entities(sides: Sequence[Spans], rows: int, rest: Rows) -> tuple[CountTable, CountTable]:
    """Two tables: the sentences by their outcomes, and the same for each type that one holds.

    `sides` are the truth and then each model, and `rest` has only the group keys.
    """
    truth, *models = sides = with_same_types(sides)
    matches, types = [match(truth, model) for model in models], truth.type.levels
    row = np.concatenate([side.row for side in sides])
    kind = np.concatenate([side.type.codes for side in sides])
    pair, examples = combine((row, kind), (rows, len(types)))
    pairs = np.split(pair, np.cumsum([len(side.row) for side in sides[:-1]]))

    def outcomes(units: Sequence[Ints], size: int) -> tuple[list[Ints], list[Ints]]:
        """Each side's entities in each unit, and then each model's tp, each one's fp, and so on."""
        held, *flagged = totals = [np.bincount(unit, minlength=size) for unit in units]
        hits = [np.bincount(units[0][one.right.truth], minlength=size) for one in matches]
        return totals, [*hits, *map(np.subtract, flagged, hits), *(held - hit for hit in hits)]

    def for_each_model(roles: Sequence[Role]) -> list[Role]:
        return [role for role in roles for _ in models]

    _, of_rows = outcomes([side.row for side in sides], rows)
    confused = [*(one.wrong_type for one in matches), *(one.wrong_boundary for one in matches)]
    of_rows += [np.bincount(truth.row[one.truth], minlength=rows) for one in confused]
    by_row = replace(
        rest, keys=(*of_rows, *rest.keys), roles=(*for_each_model(ENTITY_ROLES), *rest.roles)
    )
    totals, of_types = outcomes(pairs, len(examples))
    groups = (coded(key).take(row[examples]) for key in rest.keys)
    judged = for_each_model((Role.PREDICTED, *OUTCOME_ROLES))
    label = Coded(kind[examples], types)
    pattern = _patterns(row[examples], label, of_types)
    by_type = replace(
        rest.map_numbers(itemgetter(row[examples])),
        keys=(label, *(n > 0 for n in totals), *of_types, pattern, *groups),
        roles=(Role.LABEL, Role.TRUTH, *judged, Role.PATTERN, *rest.roles),
    )
    return count(by_row).occupied(), count(by_type).occupied()


def _patterns(row: Ints, label: Coded, outcomes: Sequence[Ints]) -> Coded:
    """A hash of each row's types and their outcomes, which keeps what types err together."""
    names = [zlib.crc32(ascii(name).encode()) for name in label.levels]
    mixed = np.array(names, np.uint64)[label.codes]
    for outcome in outcomes:
        mixed = (mixed + outcome.astype(np.uint64)) * _MIXER
        mixed ^= mixed >> np.uint64(32)
    of_rows = np.zeros(row.max(initial=-1) + 1, np.uint64)
    np.add.at(of_rows, row, mixed)
    return coded((of_rows[row] >> np.uint64(11)).astype(np.int64))  # JSON's numbers have 53 bits


def with_empty_sets_as_entities(parts: Sequence[Counted]) -> Sequence[Counted]:
    """A batch whose lists are all empty was read as sets. Beside entities, it has no entity."""

    def with_zeros(table: CountTable, roles: tuple[Role, ...]) -> CountTable:
        zeros = Coded(np.zeros(len(table.amounts.rows), np.int64), [0])
        own = {role: iter(table.keys_of(role)) for role in roles}
        return replace(table, keys=tuple(next(own[role], zeros) for role in roles), roles=roles)

    def as_entities(part: Counted) -> Counted:
        if part.label_cells is None or part.label_cells.size:
            return part
        layout = replace(part.layout, entities=True)
        by_type = with_zeros(part.label_cells, layout.label_cell_roles)
        cells = with_zeros(part.cells, layout.cell_roles)
        return replace(part, layout=layout, cells=cells, label_cells=by_type)

    return list(map(as_entities, parts)) if any(p.layout.entities for p in parts) else parts
