"""Seeded synthetic rows for the benchmarks."""

from pathlib import Path

import duckdb
import numpy as np

_ANIMALS = "['cat', 'dog', 'bird']"


def labels(rows: int, classes: int = 2) -> tuple[np.ndarray, np.ndarray]:
    """A truth, and predictions of which a fifth are guesses."""
    random = np.random.default_rng(0)
    truth = random.integers(0, classes, rows)
    return truth, np.where(random.random(rows) < 0.2, random.integers(0, classes, rows), truth)


def scores(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """A truth, and calibrated scores that are all distinct."""
    random = np.random.default_rng(0)
    score = random.random(rows)
    return (random.random(rows) < score).astype(np.int64), score


def words(rows: int, classes: int = 10) -> tuple[np.ndarray, np.ndarray]:
    """As `labels`, in arrays of Python text."""
    names = np.array([f"class {place}" for place in range(classes)], object)
    truth, predicted = labels(rows, classes)
    return names[truth], names[predicted]


def file(path: Path, rows: int, columns: str, names: str = _ANIMALS) -> Path:
    """Three classes, about 87% of them predicted right, and a score for the first."""
    query = f"""
        WITH drawn AS (
            SELECT (hash(i) % 3)::INTEGER AS truth, (hash(i, 'guess') % 15)::INTEGER AS guess,
                   hash(i, 'score') / 2 ** 64 AS uniform
            FROM range({rows}) AS numbers(i)
        ), named AS (
            SELECT {names}[1 + truth] AS y, {names}[1 + if(guess < 3, guess, truth)] AS pred,
                   if(truth = 0, sqrt(uniform), 1 - sqrt(uniform)) AS p
            FROM drawn
        )
        SELECT {columns} FROM named
    """
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        relation = connection.sql(query)
        (relation.write_csv if path.suffix == ".csv" else relation.write_parquet)(str(path))
    return path
