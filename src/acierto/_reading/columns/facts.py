"""What a table's rows show about its columns, whatever order the rows come in.

The first rows cost nothing, and one of them is enough to prove some facts: that a column holds
decimals, or differs from the truth. Whatever they cannot prove is asked of `Table.draw`.
"""

from collections.abc import Callable, Mapping
from copy import copy
from typing import Any

from acierto._sources.columns import column_names as names
from acierto._sources.columns.column_values import Profile, Sample
from acierto._sources.lists_of_one import unlisted_for_detection
from acierto._sources.table import Table
from acierto._tally.schema import COLUMN_ROLES, Columns

Fact = Callable[[Sample], bool]

_MOST_CLASSES_OF_ONE_ROW = 20  # more values than these, with no repeat, are ids


class Facts:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.first = Sample(lambda: unlisted_for_detection(table.sample()))
        self.drawn = Sample(lambda: unlisted_for_detection(table.draw().values))
        # Each column that came from a truth file, with the name that it has there.
        self.truth_file = {name: own for own, name in table.truth_columns.items()}

    def relabelled(self, new_labels: Mapping[Any, object]) -> "Facts":
        facts = copy(self)
        facts.first, facts.drawn = (s.relabelled(new_labels) for s in (self.first, self.drawn))
        return facts

    def some_row(self, fact: Fact) -> bool:
        """A fact that a few rows can prove."""
        return fact(self.first) or fact(self.drawn)

    def every_row(self, fact: Fact) -> bool:
        """A fact that a few rows can refute."""
        return fact(self.first) and fact(self.drawn)

    def kind(self, column: str) -> Profile:
        """For telling text, whole numbers and decimals apart. A sorted score may open with 0s."""
        first = self.first.profile(column)
        is_clear = first.varies or first.fractional or (first.filled and not first.numeric)
        return first if is_clear else self.drawn.profile(column)

    def holds_probabilities(self, column: str) -> bool:
        """A sorted percentage may stay under 1 for many rows."""
        values = self.kind(column)
        is_rising = list(values.numbers) == sorted(values.numbers)
        return values.probabilities and (not is_rising or self.drawn.profile(column).probabilities)

    def share_a_class(self, one: str, other: str) -> bool:
        return self.some_row(lambda s: bool(s.profile(one).labels & s.profile(other).labels))

    def share_most_classes(self, one: str, other: str) -> bool:
        return self.drawn.profile(one).resembles(self.drawn.profile(other))

    def is_id(self, column: str) -> bool:
        def never_repeats(sample: Sample) -> bool:
            values = sample.profile(column)
            return values.unique and not values.fractional

        return names.says_id(column) or self.every_row(never_repeats)

    def may_hold_classes(self, column: str) -> bool:
        """Without drawing, so that a clean table's ids, texts and amounts cost nothing."""
        values = self.first.profile(column)
        is_id = values.unique and values.filled > _MOST_CLASSES_OF_ONE_ROW
        return not (
            names.says_id(column) or names.says_detail(column) or values.fractional or is_id
        )

    def free(self, columns: Columns) -> list[str]:
        """The columns that have no role yet."""
        taken = set(columns.names_of(*COLUMN_ROLES))
        return [column for column in self.table.columns if column not in taken]

    def lookalikes(self, candidates: list[str], known: list[str]) -> list[str]:
        """Columns with the classes of a known one. Any feature may hold 0 and 1, unless alone."""
        alike = [
            column
            for column in filter(self.may_hold_classes, candidates)
            if any(self.share_most_classes(column, other) for other in known)
        ]
        others = (c for c in candidates if c not in alike and not self.kind(c).fractional)
        if len(alike) == 1 and all(map(self.is_id, others)):
            return alike
        return [column for column in alike if not self.drawn.profile(column).generic]


def narrowed(candidates: list[str], *facts: Callable[[str], bool]) -> list[str]:
    """Each fact in turn eliminates the candidates that lack it, until only one is left."""
    for fact in facts:
        if len(candidates) > 1:
            candidates = list(filter(fact, candidates)) or candidates
    return candidates
