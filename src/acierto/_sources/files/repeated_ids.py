"""Whether the rows of files share ids, as seen in the scan that counts them."""

import math
from collections.abc import Sequence

from acierto._labels.spelling import MISSING_WORDS
from acierto._sources.files.duckdb_session import DuckDBSession, literal
from acierto._sources.files.join import Pairing
from acierto._sources.files.part import Field
from acierto._sources.files.stack import Stack
from acierto._sources.repeats import IdCount, sampled_share

_BYTES_PER_ROW = 20  # a guess, which only sets the size of the sample
_DEVIATIONS = 4  # a sample of unique ids falls this far short once in 30,000 files
_NO_ID = f"({', '.join(map(literal, sorted(MISSING_WORDS)))})"


class IdWatch:
    """Adds a sample of the ids to the scan. A large file is read again only if they repeat."""

    def __init__(
        self, source: Stack | Pairing, names: Sequence[str], engine: DuckDBSession
    ) -> None:
        self._source, self._engine = source, engine
        self.fields = [Field(name, "unit") for name in names]
        size = max(side.size for side in source.sides) if self.fields else 0
        self._share = sampled_share(size // _BYTES_PER_ROW)

    def terms(self, first: int, *, grouped: bool) -> list[str]:
        """What the scan selects, if `fields` are its columns from f{first} on."""
        # By a hash of the id, so that an id's rows stay together and their order has no say.
        kept = "true" if self._share == 1 else f"hash({{0}}) < {int(self._share * 2**64)}::UBIGINT"
        term = f"CASE WHEN {kept} THEN {{0}}::VARCHAR END"
        if grouped:
            term = f"list({{0}}::VARCHAR) FILTER ({kept})"
        terms = [f"{term.format(f'f{first + n}')} AS id{n}" for n in range(len(self.fields))]
        return [*terms, "count(*) AS scanned"] if grouped and terms else terms

    def counts(self, table: str, *, grouped: bool) -> dict[str, IdCount]:
        """`table` holds the scan's `terms`."""
        found = {}
        for n, field in enumerate(self.fields):
            count = self._count(f"unnest(id{n})" if grouped else f"id{n}", table)
            if self._share < 1 and (
                count.rows > count.ids or self._is_short(count, table, grouped)
            ):
                count = self._count("f0::VARCHAR", f"({self._source.select([field])})")
            found[field.column] = count
        return found

    def _is_short(self, sample: IdCount, table: str, grouped: bool) -> bool:
        """Whether rows are lacking, as when the sample missed a few ids that have many each."""
        total = "sum(scanned)" if grouped else "count(*)"
        [(rows,)] = self._engine.rows(f"SELECT coalesce({total}, 0) FROM {table}")
        expected = rows * self._share
        return bool(sample.rows < max(1, expected - _DEVIATIONS * math.sqrt(expected)))

    def _count(self, ids: str, source: str) -> IdCount:
        [counts] = self._engine.rows(
            f"SELECT count(*), count(DISTINCT id) FROM (SELECT {ids} AS id FROM {source})"
            f" WHERE trim(id) NOT IN {_NO_ID}",
            self._source.name,
        )
        return IdCount(*counts)
