"""What Narwhals leaves to each library: a forgiving cast, and fetching a result in batches."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from acierto._errors import refusal
from acierto._sources.engines.failures import noticing_abort
from acierto._sources.engines.plan import BATCH_GROUPS, Batch, joined, transposed
from acierto._sources.memory.arrays import number_column
from acierto._types import Label

Picks = Mapping[str, int]  # a new name, and the position of the column that takes it

_POLARS_PIECE_ROWS = 1 << 20
# Grouping integers along with None makes floats of them, which joins large ones.
_DASK_MISSING = "\uffffmissing"
_SPARK_TEXT_TYPE = "__CHAR_VARCHAR_TYPE_STRING"


class Frame(ABC):
    def __init__(self, native: Any) -> None:
        self.native = native
        self.columns = [str(name) for name in self._names()]

    def _names(self) -> Iterable[object]:
        return list(self.native.columns)

    @abstractmethod
    def pick(self, labels: Picks, numbers: Picks) -> Any:
        """Labels that group only when identical, and numbers as doubles: null if they are none."""

    @abstractmethod
    def batches(self, native: Any) -> Iterator[Batch]:
        """Run a query."""

    def few_batches(self, native: Any) -> Iterator[Batch]:
        """Run a query whose result is known to be small."""
        return self.batches(native)

    def head(self, native: Any, rows: int) -> Batch:
        return joined(self.few_batches(native.limit(rows)))

    def pieces(self, native: Any) -> Iterable[Any]:
        """Parts to group one at a time, for an engine that holds all its groups in memory."""
        return [native]

    def declared_order(self, place: int) -> Sequence[Label] | None:
        return None

    def is_vector(self, place: int) -> bool:
        """Whether a column holds lists, of a kind that `with_elements` takes apart."""
        return False

    def with_elements(self, place: int, names: Sequence[str]) -> Any:
        """Add a column for each element, null if a list has another length.

        With lists of one, the element takes the place of its list.
        """
        raise NotImplementedError


class PolarsFrame(Frame):
    def _names(self) -> Iterable[object]:
        self._polars = importlib.import_module("polars")
        self._schema = self.native.collect_schema()
        return list(self._schema.names())

    def pick(self, labels: Picks, numbers: Picks) -> Any:
        polars = self._polars
        return self.native.select(
            *(polars.nth(at).alias(name) for name, at in labels.items()),
            *(self._number(at).alias(name) for name, at in numbers.items()),
        )

    def batches(self, native: Any) -> Iterator[Batch]:
        for part in native.collect(engine="streaming").iter_slices(BATCH_GROUPS):
            yield [
                column.to_list() if column.dtype.is_nested() else column
                for column in part.get_columns()
            ]

    def pieces(self, native: Any) -> Iterable[Any]:
        if not hasattr(native, "collect_batches"):
            raise refusal("engines.old_polars", version=self._polars.__version__)
        return (part.lazy() for part in native.collect_batches(chunk_size=_POLARS_PIECE_ROWS))

    def declared_order(self, place: int) -> Sequence[Label] | None:
        kind = self._schema.dtypes()[place]
        return list(kind.categories) if kind == self._polars.Enum else None

    def is_vector(self, place: int) -> bool:
        kind = self._schema.dtypes()[place]
        return kind in (self._polars.List, self._polars.Array) and kind.inner.is_float()

    def with_elements(self, place: int, names: Sequence[str]) -> Any:
        polars, inner = self._polars, self._schema.dtypes()[place].inner
        items = polars.nth(place).cast(polars.List(inner)).list
        whole = polars.when(items.len() == len(names))
        return self.native.with_columns(
            whole.then(items.get(at, null_on_oob=True)).alias(name) for at, name in enumerate(names)
        )

    def _number(self, place: int) -> Any:
        polars, column = self._polars, self._polars.nth(place)
        if self._schema.dtypes()[place] in (polars.String, polars.Categorical, polars.Enum):
            column = column.cast(polars.String).str.strip_chars()
        return column.cast(polars.Float64, strict=False)


class DuckDBFrame(Frame):
    def pick(self, labels: Picks, numbers: Picks) -> Any:
        # A column's own collation could put "Yes" and "yes" in one group.
        exact = [' COLLATE "binary"' if kind.id == "varchar" else "" for kind in self.native.types]
        picked = [f"#{at + 1}{exact[at]} AS {name}" for name, at in labels.items()]
        picked += [f"TRY_CAST(#{at + 1} AS DOUBLE) AS {name}" for name, at in numbers.items()]
        return self.native.project(", ".join(picked))

    def batches(self, native: Any) -> Iterator[Batch]:
        narrow = [kind.id == "float" for kind in native.types]
        with noticing_abort(lambda: self.native.limit(0).fetchall()):
            yield from _in_batches(native.iter_rows(), narrow)

    def declared_order(self, place: int) -> Sequence[Label] | None:
        return duckdb_enum(self.native.types[place])


class IbisFrame(Frame):
    def pick(self, labels: Picks, numbers: Picks) -> Any:
        columns = [self.native[name] for name in self.native.columns]
        return self.native.select(
            **{name: columns[at] for name, at in labels.items()},
            **{name: self._number(columns[at]) for name, at in numbers.items()},
        )

    def batches(self, native: Any) -> Iterator[Batch]:
        narrow = [kind.is_float32() for kind in native.schema().types]
        if native.get_backend().name == "duckdb":  # Ibis 12 cannot stream from DuckDB 2
            with noticing_abort(lambda: native.get_backend().raw_sql("SELECT 1").fetchall()):
                parts = native.to_pyarrow().combine_chunks().to_batches(BATCH_GROUPS)
        else:
            parts = native.to_pyarrow_batches(chunk_size=BATCH_GROUPS)
        for part in parts:
            yield with_float32([column.to_pylist() for column in part.columns], narrow)

    @staticmethod
    def _number(column: Any) -> Any:
        # A backend with no forgiving cast fails here, where its plain one might turn text into 0.
        if column.type().is_string():
            return column.try_cast("float64")
        return (column.cast("int32") if column.type().is_boolean() else column).cast("float64")


class DaskFrame(Frame):
    def pick(self, labels: Picks, numbers: Picks) -> Any:
        empty = _picked_partition(self.native._meta, labels, numbers)
        return self.native.map_partitions(_picked_partition, labels, numbers, meta=empty)

    def batches(self, native: Any) -> Iterator[Batch]:
        groups = native.compute()
        for start in range(0, len(groups), BATCH_GROUPS):
            part = groups.iloc[start : start + BATCH_GROUPS]
            yield [_with_missing(column) for _, column in part.items()]

    def head(self, native: Any, rows: int) -> Batch:
        parts = []
        for piece in self.pieces(native):
            first = piece.head(rows)
            parts.append([_with_missing(column) for _, column in first.items()])
            if not (rows := rows - len(first)):
                break
        return joined(parts)

    def pieces(self, native: Any) -> Iterable[Any]:
        return map(native.get_partition, range(native.npartitions))

    def declared_order(self, place: int) -> Sequence[Label] | None:
        column = self.native[self.native.columns[place]]
        is_listed = column.dtype.name == "category" and column.cat.known
        return list(column.cat.categories) if is_listed else None


class SparkFrame(Frame):
    def pick(self, labels: Picks, numbers: Picks) -> Any:
        renamed = self.native.toDF(*(f"column_{at}" for at in range(len(self.columns))))
        kinds = [kind for _, kind in renamed.dtypes]
        # A column's own collation could put "Yes" and "yes" in one group.
        exact = [" COLLATE UTF8_BINARY" if kind.startswith("string ") else "" for kind in kinds]
        # A char(n) column reads as a string padded with spaces; only its metadata tells.
        declared = (field.metadata.get(_SPARK_TEXT_TYPE, "") for field in self.native.schema)
        stored = [
            f"rtrim(column_{at})" if kind.startswith("char(") else f"column_{at}"
            for at, kind in enumerate(declared)
        ]
        return renamed.selectExpr(
            *(f"{stored[at]}{exact[at]} AS {name}" for name, at in labels.items()),
            *(f"TRY_CAST(column_{at} AS DOUBLE) AS {name}" for name, at in numbers.items()),
        )

    def batches(self, native: Any) -> Iterator[Batch]:
        return _in_batches(native.toLocalIterator(), self._narrow(native))

    def few_batches(self, native: Any) -> Iterator[Batch]:
        # One job, where the iterator runs one for each partition.
        return _in_batches(iter(native.collect()), self._narrow(native))

    def is_vector(self, place: int) -> bool:
        return self.native.dtypes[place][1] in ("vector", "array<double>", "array<float>")

    def with_elements(self, place: int, names: Sequence[str]) -> Any:
        functions = importlib.import_module("pyspark.sql.functions")
        renamed = self.native.toDF(*(f"column_{at}" for at in range(len(self.columns))))
        items = renamed[place]
        if self.native.dtypes[place][1] == "vector":
            items = importlib.import_module("pyspark.ml.functions").vector_to_array(items)
        is_whole = functions.size(items) == len(names)
        elements = (functions.when(is_whole, items[at]) for at in range(len(names)))
        if len(names) == 1:
            return renamed.withColumn(f"column_{place}", *elements).toDF(*self.columns)
        return renamed.select("*", *elements).toDF(*self.columns, *names)

    @staticmethod
    def _narrow(native: Any) -> list[bool]:
        return [kind == "float" for _, kind in native.dtypes]


_FRAMES: dict[tuple[str, str], type[Frame]] = {
    ("polars", "LazyFrame"): PolarsFrame,
    ("duckdb", "DuckDBPyRelation"): DuckDBFrame,
    ("ibis", "Table"): IbisFrame,
    ("dask", "DataFrame"): DaskFrame,
    ("pyspark", "DataFrame"): SparkFrame,
}


def lineage(value: object) -> list[tuple[str, str]]:
    """The package and name of each class of a value, found without importing any."""
    return [
        (kind.__module__.split(".")[0].lstrip("_"), kind.__name__) for kind in type(value).__mro__
    ]


def frame_kind(data: object) -> type[Frame] | None:
    return next((_FRAMES[kind] for kind in lineage(data) if kind in _FRAMES), None)


def duckdb_enum(kind: Any) -> list[Label] | None:
    return list(dict(kind.children)["values"]) if kind.id == "enum" else None


def _in_batches(groups: Iterator[Sequence[object]], narrow: Sequence[bool]) -> Iterator[Batch]:
    while rows := list(islice(groups, BATCH_GROUPS)):
        yield with_float32(transposed(rows), narrow)


def with_float32(columns: Batch, narrow: Sequence[bool]) -> Batch:
    """Drivers widen float32, which would turn the label 0.1 into 0.10000000149."""
    return [
        np.array(column, np.float32) if is_narrow else column
        for column, is_narrow in zip(columns, narrow, strict=True)
    ]


def _picked_partition(part: Any, labels: Picks, numbers: Picks) -> Any:
    picked = {name: _groupable(part.iloc[:, at]) for name, at in labels.items()}
    picked |= {name: number_column(part.iloc[:, at]) for name, at in numbers.items()}
    return type(part)(picked, index=range(len(part)))


def _groupable(column: Any) -> Any:
    """pandas cannot group lists, and would make a group of every combination of categories."""
    column = column.reset_index(drop=True)
    if column.dtype.name not in ("object", "category") and "list" not in column.dtype.name:
        return column
    cells = [tuple(c) if isinstance(c, list | set | np.ndarray) else c for c in column.tolist()]
    return type(column)(cells, dtype=object).where(column.notna(), _DASK_MISSING)


def _with_missing(column: Any) -> Any:
    if column.dtype.name not in ("object", "str"):
        return column
    return [None if isinstance(cell, str) and cell == _DASK_MISSING else cell for cell in column]
