"""Predictions in some files and the truth in another, joined by id or by position."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from acierto._errors import refusal
from acierto._messages import Message
from acierto._sources.columns.column_names import fold, hints_truth, says_id, says_predicted
from acierto._sources.columns.column_values import Profile
from acierto._sources.columns.detect import find_column
from acierto._sources.files.duckdb_session import DuckDBSession
from acierto._sources.files.part import (
    SAMPLE_ROWS,
    Field,
    Part,
    as_label,
    stored_values,
    with_repairs,
)
from acierto._sources.files.stack import Stack

_EXAMPLES = 5


class Join:
    """Pairs the rows one to one, or refuses."""

    def __init__(
        self, left: Stack, truth: Stack, id: str | int | None, engine: DuckDBSession
    ) -> None:
        self._sides = (left, truth)
        self._engine = engine
        self.name = f"{left.name} + {truth.name}"
        self.parts = [*left.parts, *truth.parts]
        for part in self.parts:
            part.screen()  # a total or a blank row would shift or spoil the pairs
        self._ids = (
            None if id is None else [find_column(id, s.columns, s.name) for s in self._sides]
        )
        self._owners = {column: (left, column) for column in left.columns}
        self.truth_columns: dict[str, str] = {}
        for column in truth.columns:
            if self._ids and column == self._ids[1]:
                self.truth_columns[column] = self._ids[0]
                continue
            name = column
            while name in self._owners:
                name = f"{name} ({PurePath(truth.name).name})"
            self._owners[name] = (truth, column)
            self.truth_columns[column] = name
        self.columns = list(self._owners)
        with_repairs(self._check_ids if self._ids else self._check_order, self.parts, self.name)

    def owner(self, column: str) -> tuple[Stack, str]:
        return self._owners[column]

    def kind(self, column: str) -> str:
        stack, own = self.owner(column)
        return stack.kind(own)

    def sample(self) -> Mapping[str, Sequence[object]]:
        query = self.select([Field(column, "stored") for column in self.columns])
        cells = zip(*self._engine.rows(f"{query} LIMIT {SAMPLE_ROWS}", self.name), strict=True)
        return {
            column: list(map(as_label, stored_values(values, self.kind(column))))
            for column, values in zip(self.columns, cells, strict=True)
        }

    def select(self, fields: Sequence[Field]) -> str:
        wanted: list[list[Field]] = [
            [Field(self._ids[n] if self._ids else side.columns[0], "id" if self._ids else "stored")]
            for n, side in enumerate(self._sides)
        ]
        selected = []
        for n, field in enumerate(fields):
            stack, own = self.owner(field.column)
            side = self._sides.index(stack)
            selected.append(f"{'ab'[side]}.f{len(wanted[side])} AS f{n}")
            wanted[side].append(Field(own, field.role))
        left, truth = (side.select(own) for side, own in zip(self._sides, wanted, strict=True))
        start = f"SELECT {', '.join(selected)} FROM"
        if self._ids is None:
            return f"{start} ({left}) a POSITIONAL JOIN ({truth}) b"
        if all(field.role != "stored" for field in fields):
            return f"{start} ({left}) a JOIN ({truth}) b ON a.f0 = b.f0"
        numbered = f"SELECT *, row_number() OVER () AS n FROM ({left})"
        return f"{start} ({numbered}) a JOIN ({truth}) b ON a.f0 = b.f0 ORDER BY a.n"

    def _examples(self, query: str) -> tuple[int, list[str]]:
        """How many ids a query gives, and the first few."""
        found = self._engine.rows(
            f"SELECT f0, count(*) OVER () FROM ({query}) ORDER BY length(f0), f0 LIMIT {_EXAMPLES}",
            self.name,
        )
        return (found[0][1] if found else 0), [value or "" for value, _ in found]

    def _check_ids(self) -> None:
        assert self._ids is not None
        ids = [s.select([Field(c, "id")]) for s, c in zip(self._sides, self._ids, strict=True)]
        for side, column, own in zip(self._sides, self._ids, ids, strict=True):
            [(rows, present)] = self._engine.rows(f"SELECT count(*), count(f0) FROM ({own})")
            if not rows:
                raise refusal("files.no_rows", source=side.name)
            if rows > present:
                raise refusal(
                    "files.empty_ids", source=side.name, name=column, count=rows - present
                )
            count, examples = self._examples(
                f"SELECT f0 FROM ({own}) GROUP BY 1 HAVING count(*) > 1"
            )
            if count:
                raise refusal("files.repeated_ids", source=side.name, count=count, ids=examples)
        for here, there in ((1, 0), (0, 1)):
            count, examples = self._examples(f"({ids[here]}) EXCEPT ({ids[there]})")
            if count:
                source, other = self._sides[here].name, self._sides[there].name
                raise refusal(
                    "files.unmatched_ids", source=source, other=other, count=count, ids=examples
                )

    def _check_order(self) -> None:
        left, truth = self._sides
        rows, truths = (
            sum(self._length(side, part) for part in side.parts) for side in self._sides
        )
        if rows != truths:
            raise refusal(
                "files.lengths", source=left.name, rows=rows, other=truth.name, other_rows=truths
            )
        if not rows:
            raise refusal("files.no_rows", source=left.name)
        self._check_gaps(rows)
        truth_ids = _id_like(truth)
        for column in _id_like(left):
            for other in truth_ids:
                if self._contradict(column, other):
                    raise refusal("files.order", source=left.name, other=truth.name, name=column)

    def _check_gaps(self, rows: int) -> None:
        """Empty rows are left out, which shifts the pairs unless both sides have them alike.

        Where only one side has any, they are spacing: as rows, they would make it the longer.
        """
        left, truth = map(self._gaps, self._sides)
        if not (left and truth):
            return
        for above in sorted({*left, *truth} - {rows}):
            fewer, more = sorted((left.get(above, []), truth.get(above, [])), key=len)
            if len(fewer) < len(more):
                raise refusal("files.unpaired_gap", place=more[len(fewer)])

    def _gaps(self, side: Stack) -> dict[int, list[Message]]:
        """A side's empty rows, by how many rows of data are above them."""
        found: dict[int, list[Message]] = {}
        if any(part.gaps() for part in side.parts):
            start = 0
            for part in side.parts:
                for above, place in part.gaps():
                    found.setdefault(start + above, []).append(place)
                start += self._length(side, part)
        return found

    def _length(self, side: Stack, part: Part) -> int:
        query = side.select_from(part, [Field(side.columns[0], "stored")])
        return int(self._engine.rows(f"SELECT count(*) FROM ({query})", side.name)[0][0])

    def _contradict(self, column: str, other: str) -> bool:
        """Ids of one name must agree row by row; others, only if they are the same ids."""
        left = self._sides[0].select([Field(column, "id")])
        truth = self._sides[1].select([Field(other, "id")])
        differ = f"SELECT a.f0 FROM ({left}) a POSITIONAL JOIN ({truth}) b WHERE a.f0 <> b.f0"
        if not self._engine.rows(f"{differ} LIMIT 1", self.name):
            return False
        if fold(column) == fold(other) and not column.isdecimal():
            return True
        return not self._engine.rows(f"FROM (({left}) EXCEPT ({truth})) LIMIT 1", self.name)


def _id_like(side: Stack) -> list[str]:
    if len(side.columns) == 1:
        return []
    profiles = {column: Profile.of(values) for column, values in side.sample().items()}
    return [
        column
        for column, values in profiles.items()
        if says_id(column)
        or (
            values.unique
            and not (values.fractional or hints_truth(column) or says_predicted(column))
            and (column == side.columns[0] or values.filled > 20)
        )
    ]
