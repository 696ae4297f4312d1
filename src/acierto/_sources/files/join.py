"""Files side by side, such as predictions and their truth, joined by id or by position."""

from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import PurePath
from typing import Self

from acierto._errors import refusal
from acierto._messages import Message
from acierto._sources.columns.column_names import (
    find_column,
    fold,
    hints_truth,
    is_named_as,
    says_id,
    says_predicted,
)
from acierto._sources.columns.column_values import Profile
from acierto._sources.files.duckdb_session import DuckDBSession
from acierto._sources.files.json_file import JsonPart
from acierto._sources.files.part import Field, Part, stored_labels, with_repairs
from acierto._sources.files.stack import Stack
from acierto._sources.table import SAMPLE_ROWS
from acierto._sources.vectors import element_names
from acierto._tally.labelling import SHEET_STRATUM
from acierto._tally.schema import Role

_EXAMPLES = 5
_MOST_MATCHED = 62  # sides, each of which takes one bit of an integer


class Pairing:
    """Pairs the rows of several stacks one to one, or refuses. Subclasses choose the columns."""

    def __init__(
        self,
        sides: Sequence[Stack],
        id: str | int | None,
        engine: DuckDBSession,
        *,
        truth_file: Stack | None,
        missing: str = "error",
        checked: bool = False,
        within: Sequence[str | int] | None = None,
    ) -> None:
        """`missing` says whether rows whose id the truth file lacks stay, or are left out.

        With `within`, ids may repeat once for each value of those columns or of a column of seeds.
        """
        self.sides, self._id, self._engine = sides, id, engine
        if truth_file and SHEET_STRATUM in truth_file.columns:
            missing = "drop"  # the sheet's weights stand for the other rows
        self._truth_file, self._missing = truth_file, missing
        self.name = " + ".join(side.name for side in sides)
        self.parts = [part for side in sides for part in side.parts]
        self.columns: list[str] = []
        self.unlabelled = 0
        self._owners: dict[str, tuple[Stack, str]] = {}
        for part in self.parts:
            part.screen()  # a total or a blank row would shift or spoil the pairs
        self._ids = _id_columns(sides, id)
        self._within, self._runs = within, dict[Stack, list[str]]()
        self._known_alike: Sequence[tuple[Stack, str | None]] = ()
        if not checked:
            with_repairs(self._check, self.parts, self.name)

    def _enter(self, side: Stack, column: str, name: str) -> str:
        while name in self._owners:
            name = f"{name} ({PurePath(side.name).name})"
        self._owners[name] = (side, column)
        self.columns.append(name)
        return name

    def _check(self) -> None:
        if not self._ids:
            for other in self.sides[1:]:
                self._check_order(self.sides[0], other)
        elif not self._match_exactly(likely := self._likely_alike()):
            self._check_ids()
        else:
            self._known_alike = likely

    def _likely_alike(self) -> Sequence[tuple[Stack, str | None]]:
        """For each side, a column that is worth matching in the same pass as the ids."""
        return [(side, None) for side in self.sides]

    def _match_exactly(self, columns: Sequence[tuple[Stack, str | None]]) -> bool:
        """Whether these sides have the same ids, once each, and the same text in these columns.

        One pass settles the usual case. Finding what differs takes several for each side.
        """
        if not self._ids or len(columns) > _MOST_MATCHED:
            return False
        each = []
        for n, (side, column) in enumerate(columns):
            fields = [Field(self._ids[self.sides.index(side)], "id")]
            fields += [] if column is None else [Field(column)]
            rows = side.select(fields)
            each.append(f"SELECT COLUMNS(*)::VARCHAR, {1 << n}::BIGINT AS side FROM ({rows})")
        query = (
            f"SELECT bool_and(f0 IS NOT NULL AND times = {len(each)}"
            f" AND sides = {(1 << len(each)) - 1})"
            " FROM (SELECT * EXCLUDE (side), count(*) AS times, bit_or(side) AS sides"
            f" FROM ({' UNION ALL '.join(each)}) GROUP BY ALL)"
        )
        return bool(self._engine.rows(query, self.name)[0][0])

    def with_unlabelled(self) -> Self:
        whole = copy(self)
        whole._missing, whole.unlabelled = "estimate", 0
        return whole

    def owner(self, column: str) -> tuple[Stack, str]:
        return self._owners[column]

    def spread(self, column: str) -> tuple[str, ...]:
        stack, own = self.owner(column)
        elements = stack.spread(own)
        names = element_names(column, len(elements))
        self._owners |= {name: (stack, one) for name, one in zip(names, elements, strict=True)}
        return names

    def kind(self, column: str) -> str:
        stack, own = self.owner(column)
        return stack.kind(own)

    def sample(self) -> Mapping[str, Sequence[object]]:
        query = self.select([Field(column, "stored") for column in self.columns])
        cells = zip(*self._engine.rows(f"{query} LIMIT {SAMPLE_ROWS}", self.name), strict=True)
        return {
            column: stored_labels(values, self.kind(column))
            for column, values in zip(self.columns, cells, strict=True)
        }

    def select(self, fields: Sequence[Field]) -> str:
        owners = (self.owner(field.column) for field in fields)
        return self._select(
            [(s, Field(own, f.read_as)) for (s, own), f in zip(owners, fields, strict=True)]
        )

    def _select(self, fields: Sequence[tuple[Stack, Field]]) -> str:
        wanted = [
            [Field(self._ids[n], "id") if self._ids else Field(side.columns[0], "stored")]
            for n, side in enumerate(self.sides)
        ]
        for side, own in zip(self.sides, wanted, strict=True):
            own += [Field(column, "id") for column in self._runs.get(side, ())]
        keys, selected = list(map(len, wanted)), []
        for n, (stack, field) in enumerate(fields):
            at = self.sides.index(stack)
            selected.append(f"s{at}.f{len(wanted[at])} AS f{n}")
            wanted[at].append(field)
        queries = [side.select(own) for side, own in zip(self.sides, wanted, strict=True)]
        # DuckDB's positional join now and then takes the files of one side out of their order.
        by_number = not self._ids and any(len(side.parts) > 1 for side in self.sides)
        first, *others = map(_numbered, queries) if by_number else queries
        join = "JOIN ({0}) s{1} ON s0.f0 = s{1}.f0" if self._ids else "POSITIONAL JOIN ({0}) s{1}"
        if by_number:
            join = "JOIN ({0}) s{1} ON s0.n = s{1}.n"
        each = [
            join.format(other, n) + "".join(f" AND s0.f{k} = s{n}.f{k}" for k in range(1, keys[n]))
            for n, other in enumerate(others, 1)
        ]
        if self._ids and self._truth_file and self._missing == "estimate":
            each[-1] = f"LEFT {each[-1]}"
        joins = " ".join(each)
        if (self._ids or by_number) and any(field.read_as == "stored" for _, field in fields):
            first = _numbered(queries[0])
            joins += " ORDER BY s0.n"
        return f"SELECT {', '.join(selected)} FROM ({first}) s0 {joins}"

    def count_unlabelled(self, count: str) -> int:
        """How many rows those left out stand for. One whose count is not known stands for one."""
        side, own = self.owner(count)
        if self._truth_file in (None, side):
            return self.unlabelled
        rows = side.select([Field(self._ids[self.sides.index(side)], "id"), Field(own, Role.COUNT)])
        known = self.sides[-1].select([Field(self._ids[-1], "id")])
        query = f"SELECT sum(if(isnan(f1), 1, f1)) FROM ({rows}) ANTI JOIN ({known}) USING (f0)"
        return int(self._engine.rows(query, self.name)[0][0])

    def _examples(self, query: str) -> tuple[int, list[str]]:
        """How many ids a query gives, and the first few."""
        found = self._engine.rows(
            f"SELECT f0, count(*) OVER () FROM ({query}) ORDER BY length(f0), f0 LIMIT {_EXAMPLES}",
            self.name,
        )
        return (found[0][1] if found else 0), [value or "" for value, _ in found]

    def _repeats(self, ids: str) -> tuple[int, list[str]]:
        return self._examples(f"SELECT f0 FROM ({ids}) GROUP BY 1 HAVING count(*) > 1")

    def _ids_with_runs(self, side: Stack, id: str) -> str:
        fields = [Field(column, "id") for column in (id, *self._runs.get(side, ()))]
        cells = ", ".join(f"f{n}" for n in range(len(fields)))
        return f"SELECT concat_ws(' / ', {cells}) AS f0 FROM ({side.select(fields)})"

    def _check_ids(self) -> None:
        ids = [s.select([Field(c, "id")]) for s, c in zip(self.sides, self._ids, strict=True)]
        for side, column, own in zip(self.sides, self._ids, ids, strict=True):
            [(rows, present)] = self._engine.rows(f"SELECT count(*), count(f0) FROM ({own})")
            if not rows:
                raise refusal("files.no_rows", source=side.name)
            if rows > present:
                raise refusal(
                    "files.empty_ids", source=side.name, name=column, count=rows - present
                )
            if side is self.sides[0] and self._within is not None and self._repeats(own)[0]:
                self._runs = _run_columns(self.sides, self._truth_file, self._within)
            count, examples = self._repeats(self._ids_with_runs(side, column))
            if count:
                raise refusal("files.repeated_ids", source=side.name, count=count, ids=examples)
        pairs = (pair for n in range(1, len(ids)) for pair in ((n, 0), (0, n)))
        for here, there in pairs:
            one, other = ids[here], ids[there]
            if self.sides[here] in self._runs and self.sides[there] in self._runs:
                one, other = (
                    self._ids_with_runs(self.sides[n], self._ids[n]) for n in (here, there)
                )
            count, examples = self._examples(f"FROM ({one}) ANTI JOIN ({other}) USING (f0)")
            may_drop = self.sides[there] is self._truth_file
            if may_drop and self._missing != "error":
                self.unlabelled = 0 if self._missing == "estimate" else count
            elif count:
                raise refusal(
                    "files.unlabelled_ids" if may_drop else "files.unmatched_ids",
                    source=self.sides[here].name,
                    other=self.sides[there].name,
                    count=count,
                    ids=examples,
                )

    def _check_order(self, left: Stack, truth: Stack) -> None:
        rows, truths = (
            sum(self._length(side, part) for part in side.parts) for side in (left, truth)
        )
        if rows != truths:
            raise refusal(
                "files.lengths", source=left.name, rows=rows, other=truth.name, other_rows=truths
            )
        if not rows:
            raise refusal("files.no_rows", source=left.name)
        self._check_gaps((left, truth), rows)
        left_ids, truth_ids = _id_like(left), _id_like(truth)
        for side, beside, ids in ((left, truth, truth_ids), (truth, left, left_ids)):
            if not ids and any(
                isinstance(one, JsonPart) and one.is_reordered for one in side.parts
            ):
                raise refusal("reading.keys_reordered", source=side.name, other=beside.name)
        for column in left_ids:
            for other in truth_ids:
                if self._contradict((left, truth), column, other):
                    name = other if column == _item_column(left) else column
                    raise refusal("files.order", source=left.name, other=truth.name, name=name)

    def _check_gaps(self, sides: tuple[Stack, Stack], rows: int) -> None:
        """Empty rows are left out, which shifts the pairs unless both sides have them alike.

        Where only one side has any, they are spacing: as rows, they would make it the longer.
        """
        left, truth = map(self._gaps, sides)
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

    def _contradict(self, sides: tuple[Stack, Stack], column: str, other: str) -> bool:
        """Whether two columns of ids differ on some row, though they share a name or their ids."""
        left = sides[0].select([Field(column, "id")])
        truth = sides[1].select([Field(other, "id")])
        differ = (
            f"FROM ({_numbered(left)}) a JOIN ({_numbered(truth)}) b USING (n) WHERE a.f0 <> b.f0"
        )
        if not self._engine.rows(f"{differ} LIMIT 1", self.name):
            return False
        keyed = [s for s, c in zip(sides, (column, other), strict=True) if c == _item_column(s)]
        if not all(map(_is_numbered, keyed)):
            return bool(self._engine.rows(f"FROM (({left}) INTERSECT ({truth})) LIMIT 1"))
        if fold(column) == fold(other) and not (column.isdecimal() or keyed):
            return True
        return not self._engine.rows(f"FROM (({left}) EXCEPT ({truth})) LIMIT 1", self.name)


class Join(Pairing):
    """Predictions, and the file that holds their truth."""

    def __init__(
        self,
        left: Stack,
        truth: Stack,
        id: str | int | None,
        engine: DuckDBSession,
        missing: str,
        checked: bool = False,
        within: Sequence[str | int] | None = None,
    ) -> None:
        super().__init__(
            [left, truth],
            id,
            engine,
            truth_file=truth,
            missing=missing,
            checked=checked,
            within=within,
        )
        for column in left.columns:
            self._enter(left, column, column)
        self.truth_columns = {
            column: self._ids[0]
            if [column] == self._ids[1:]
            else self._enter(truth, column, column)
            for column in truth.columns
        }


def _item_column(side: Stack) -> str | None:
    """The column that holds the keys of JSON keyed by item."""
    names = {part.item_column if isinstance(part, JsonPart) else None for part in side.parts}
    return names.pop() if len(names) == 1 else None


def _is_numbered(side: Stack) -> bool:
    return all(isinstance(part, JsonPart) and part.is_numbered for part in side.parts)


def _id_columns(sides: Sequence[Stack], id: str | int | None) -> list[str]:
    """Each side's column of ids, or none at all if the rows are paired by position."""
    items = [_item_column(side) for side in sides]
    if id is not None:
        # Keys have no name of their own, so they answer to that of another side's column.
        is_named = any(id in side.columns for side in sides)
        return [
            item
            if item and is_named and id not in s.columns
            else find_column(id, s.columns, s.name)
            for s, item in zip(sides, items, strict=True)
        ]
    # An index may have been reset, so a column of ids that all sides have is the better witness.
    others = [{*filter(says_id, s.columns)} - {item} for s, item in zip(sides, items, strict=True)]
    if None in items or all(map(_is_numbered, sides)) or set.intersection(*others):
        return []
    return list(filter(None, items))


def _run_columns(
    sides: Sequence[Stack], truth_file: Stack | None, named: Sequence[str | int]
) -> dict[Stack, list[str]]:
    """The columns that tell apart the rows of one id, in each file of predictions."""
    seeds = [column for column in sides[0].columns if is_named_as(column, "run")]
    return {
        side: list(dict.fromkeys(find_column(c, side.columns, side.name) for c in (*named, *seeds)))
        for side in sides
        if side is not truth_file
    }


def _numbered(query: str) -> str:
    return f"SELECT *, row_number() OVER () AS n FROM ({query})"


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
