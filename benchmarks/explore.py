"""Searching 20 columns for weak spots, against a pandas groupby for each pair. Synthetic rows."""

import tempfile
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import duckdb
import pandas as pd

import acierto
from benchmarks.harness import Figure, Race
from benchmarks.scale import evaluate_file

_CATEGORIES = [f"c{at}" for at in range(14)]
_NUMBERS = [f"x{at}" for at in range(6)]
_PLANTED = {"c2": "v1", "c3": "v2"}


def figures(rows: int = 1_000_000) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="acierto-bench-") as folder:
        short, long = (
            file_with_weak_spot(Path(folder) / f"{n}.parquet", n) for n in (rows, 10 * rows)
        )
        frame = pd.read_parquet(short)
        yield Race(
            f"Weak spots among 20 columns of {rows:,} rows",
            lambda: _ours(frame),
            "a pandas groupby for each pair",
            lambda: _with_pandas(frame),
            at_least=5,
            agree=lambda ours, theirs: ours == theirs == _PLANTED,
        ).run()
        small, big = (evaluate_file(path, "--explore", repeats=1) for path in (short, long))
    work = f"Weak spots in a Parquet file of {10 * rows:,} rows"
    yield Figure(work, "seconds", big.seconds)
    yield Figure(work, "peak MB", big.megabytes)
    growth = big.megabytes / small.megabytes
    yield Figure(work, f"times the peak for {rows:,} rows", growth, at_most=1.7)


def _ours(frame: pd.DataFrame) -> dict[str, object]:
    spots = acierto.evaluate(data=frame, explore=True).to_dict()["weak_spots"]
    return {condition["column"]: condition["value"] for condition in spots[0]["where"]}


def _with_pandas(frame: pd.DataFrame) -> dict[str, object]:
    """The cell whose errors stand out most, with numbers cut into deciles."""
    binned = frame.assign(
        wrong=frame.truth != frame.predicted,
        **{name: pd.qcut(frame[name], 10, labels=False) for name in _NUMBERS},
    )
    overall, cells = binned.wrong.mean(), {}
    for pair in combinations(_CATEGORIES + _NUMBERS, 2):
        groups = binned.groupby(list(pair)).wrong.agg(["mean", "size"])
        excess = (groups["mean"] - overall) * groups["size"] ** 0.5
        cells[excess.max()] = dict(zip(pair, excess.idxmax(), strict=True))
    return cells[max(cells)]


def file_with_weak_spot(path: Path, rows: int) -> Path:
    # Hashes of two arguments that share the first are related, so each draw hashes one text.
    columns = [f"'v' || hash(i || '{c}') % {3 + at} AS {c}" for at, c in enumerate(_CATEGORIES)]
    columns += [f"hash(i || '{name}') % 100000 / 100 AS {name}" for name in _NUMBERS]
    inside = " AND ".join(f"{name} = '{value}'" for name, value in _PLANTED.items())
    query = f"""
        SELECT {", ".join(columns)}, (hash(i) % 2)::INTEGER AS truth,
               if(hash(i || 'wrong') % 100 < if({inside}, 25, 10), 1 - truth, truth) AS predicted
        FROM range({rows}) AS numbers(i)
    """
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.sql(query).write_parquet(str(path))
    return path
