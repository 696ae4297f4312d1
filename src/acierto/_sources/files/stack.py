"""Several files as one table, matched by their columns' names."""

from collections.abc import Mapping, Sequence
from itertools import islice

from acierto._errors import refusal
from acierto._sources import vectors
from acierto._sources.columns.column_names import fold
from acierto._sources.files import numbers
from acierto._sources.files.part import TEXT, Field, Part, as_label
from acierto._sources.table import SAMPLE_ROWS
from acierto._tally.precision import ScoreType
from acierto._tally.schema import Role

_OPTIONAL = ("stored", "unit")  # no figure depends on these, so a file may lack them


class Stack:
    def __init__(self, parts: Sequence[Part], name: str, paths: Sequence[str]) -> None:
        self.parts = parts
        self.paths = paths  # as the user gave them
        self.sides = [self]
        self.name = name
        self.columns: list[str] = []
        self._elements: dict[str, tuple[int, int]] = {}  # the place in its vector, and the width
        self._positions = {part: self._match(part) for part in parts}

    def _match(self, part: Part) -> dict[str, int]:
        """Where the part holds each column, adding those that no earlier part had."""
        unmatched = {fold(name): name for name in self.columns if name not in part.columns}
        known = set(self.columns)
        positions = {}
        for position, name in enumerate(part.columns):
            if name not in known:
                name = unmatched.pop(fold(name), name)
            if name not in known:
                self.columns.append(name)
            positions[name] = position
        return positions

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)

    def owner(self, column: str) -> tuple["Stack", str]:
        return self, column

    def holders(self, column: str) -> list[tuple[Part, int]]:
        return [(part, at[column]) for part, at in self._positions.items() if column in at]

    def spread(self, column: str) -> tuple[str, ...]:
        holders = self.holders(column)
        width = vectors.width_of(
            list(islice((row[at] for p, at in holders for row in p.head), 100))
        )
        names = vectors.element_names(column, width)
        for place, name in enumerate(names):
            self._elements[name] = place, width
            for part, at in holders:
                self._positions[part][name] = at
        return names

    def score_type(self, column: str) -> ScoreType:
        types = {part.score_type(index) for part, index in self.holders(column)}
        return types.pop() if len(types) == 1 else "float64"

    def declared_order(self, column: str) -> Sequence[str] | None:
        """The fullest order that a part declares, unless another contradicts it."""
        orders = [part.declared_order(index) or () for part, index in self.holders(column)]
        fullest = max(orders, key=len)
        rank = {label: n for n, label in enumerate(fullest)}
        ranks = [[rank.get(label, -1) for label in order] for order in orders]
        agree = all(-1 not in each and each == sorted(each) for each in ranks)
        return fullest if fullest and agree else None

    def kind(self, column: str) -> str:
        """The type that the parts agree on, or else text."""
        kinds = {part.kinds[index] for part, index in self.holders(column)}
        if len(kinds) == 1:
            return kinds.pop()
        return f"{TEXT}[]" if all(kind.endswith("[]") for kind in kinds) else TEXT

    def sample(self) -> Mapping[str, Sequence[object]]:
        rows = ((row, at) for part, at in self._positions.items() for row in part.head)
        first = list(islice(rows, SAMPLE_ROWS))
        return {
            name: [as_label(row[at[name]]) if name in at else None for row, at in first]
            for name in self.columns
        }

    def select(self, fields: Sequence[Field]) -> str:
        """SQL for these fields of every row in order, as f0, f1, ..."""
        return " UNION ALL ".join(self.select_from(part, fields) for part in self.parts)

    def select_from(self, part: Part, fields: Sequence[Field]) -> str:
        at = self._positions[part]
        read = (f"{self._read(part, field)} AS f{n}" for n, field in enumerate(fields))
        checked = (
            f"{numbers.checked(f'f{n}', field.read_as)} AS f{n}"
            if isinstance(field.read_as, Role)
            else f"f{n}"
            for n, field in enumerate(fields)
        )
        inner = ", ".join(read)
        used = (field.column for field in fields if field.read_as != "unit")
        relation = part.relation({at[column] for column in used if column in at})
        return f"SELECT {', '.join(checked)} FROM (SELECT {inner} FROM {relation})"

    def _read(self, part: Part, field: Field) -> str:
        position = self._positions[part].get(field.column)
        if position is None:
            if field.read_as in _OPTIONAL:
                return "NULL"
            raise refusal(
                "files.lacks_column", source=part.name, name=field.column, columns=part.columns
            )
        if field.read_as not in _OPTIONAL:
            part.check_readable(position)
        if isinstance(field.read_as, Role):
            number = self._number(part, position, field.column, field.read_as)
            stored_as = part.score_type(position)
            # One type stands for all parts, so among wider scores a float32 0.7 must become 0.7.
            widens = field.read_as is Role.SCORE and stored_as != self.score_type(field.column)
            return numbers.as_printed(number, stored_as) if widens else number
        if field.read_as == "quantity":
            return f"coalesce({part.number(position, Role.WEIGHT)}, {numbers.NAN})"
        if field.read_as == "id":
            return _as_id(part.text(position))
        kind = self.kind(field.column)
        return part.text(position) if kind == TEXT else f"c{position}::{kind}"

    def _number(self, part: Part, position: int, column: str, role: Role) -> str:
        if column not in self._elements:
            return part.number(position, role)
        is_text = not part.kinds[position].endswith("[]")
        cell = part.text(position) if is_text else f"c{position}"
        return numbers.element(cell, *self._elements[column], is_text=is_text)


def _as_id(text: str) -> str:
    """SQL for an id. 7 and 7.0 are one, as after a round trip through pandas."""
    tidied = rf"nullif(regexp_replace(trim({text}), '^(\d+)\.0$', '\1'), '')"
    # Nearly every id is ASCII with no space or point, and is spared the slow pattern.
    is_ascii = f"strlen({text}) = length({text}) AND {text} <> ''"
    is_tidy = f"{is_ascii} AND NOT contains({text}, ' ') AND NOT contains({text}, '.')"
    return f"CASE WHEN {is_tidy} THEN {text} ELSE {tidied} END"
