"""Whether the rows of files share ids, as seen in the scan that counts them."""

from acierto._sources import repeats
from acierto._sources.columns.column_values import MISSING_WORDS
from acierto._sources.files.duckdb_session import DuckDBSession, literal
from acierto._sources.files.join import Pairing
from acierto._sources.files.part import Field
from acierto._sources.files.stack import Stack
from acierto._tally.schema import Columns

_BYTES_PER_ROW = 20  # a guess, which only sets the size of the sample
_NO_ID = f"({', '.join(map(literal, sorted(MISSING_WORDS)))})"


class IdWatch:
    """Adds a sample of the ids to the scan. A large file is read again only if they repeat."""

    def __init__(self, source: Stack | Pairing, columns: Columns, engine: DuckDBSession) -> None:
        self._source, self._engine, self._by = source, engine, columns.by
        self.fields = [Field(name, "unit") for name in repeats.id_columns(source.columns, columns)]
        size = max(side.size for side in source.sides) if self.fields else 0
        self._share = repeats.sampled_share(size // _BYTES_PER_ROW)

    def terms(self, first: int, *, grouped: bool) -> list[str]:
        """What the scan selects, if `fields` are its columns from f{first} on."""
        # By a hash of the row, so that every run takes the same sample.
        row = ", ".join(f"f{n}" for n in range(first + len(self.fields)))
        kept = "true" if self._share == 1 else f"hash({row}) < {int(self._share * 2**64)}::UBIGINT"
        term = "list({0}) FILTER ({1})" if grouped else "CASE WHEN {1} THEN {0} END"
        cells = (term.format(f"f{first + n}::VARCHAR", kept) for n in range(len(self.fields)))
        return [f"{cell} AS id{n}" for n, cell in enumerate(cells)]

    def find(self, table: str, slices: list[str], *, grouped: bool) -> repeats.Repeated | None:
        """`table` holds the scan's `terms`, and its slices in these columns."""
        for n, field in enumerate(self.fields):
            ids = f"unnest(id{n})" if grouped else f"id{n}"
            counts = self._counts(f"SELECT {', '.join([f'{ids} AS id', *slices])} FROM {table}")
            if self._share < 1 and (counts[0] > counts[1] or self._repeats_at_once(field.column)):
                rows = self._source.select([field, *map(Field, self._by)])
                counts = self._counts(f"SELECT f0::VARCHAR AS id, * FROM ({rows})")
            if repeats.is_notable(*counts):
                return field.column, counts[-1]
        return None

    def _repeats_at_once(self, column: str) -> bool:
        """Whether the first rows repeat an id. The sample keeps or drops equal rows together."""
        stack, own = self._source.owner(column)
        part, at = stack.holders(own)[0]
        first = [str(row[at]) for row in part.head if row[at] not in (None, "")]
        return len(set(first)) < len(first)

    def _counts(self, query: str) -> tuple[int, int, int]:
        [(rows, ids_by_slice, ids)] = self._engine.rows(
            "SELECT coalesce(sum(n), 0), count(*), count(DISTINCT id) FROM"
            f" (SELECT *, count(*) AS n FROM ({query}) WHERE lower(trim(id)) NOT IN {_NO_ID}"
            " GROUP BY ALL)",
            self._source.name,
        )
        return rows, ids_by_slice, ids
