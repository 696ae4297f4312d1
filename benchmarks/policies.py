"""A saved policy: one row at a time in a service, and ten million in a file."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import FixedThresholdClassifier

import acierto
from benchmarks import samples
from benchmarks.harness import Figure, Race

ROWS = 10_000_000
GAIN, COST = 60, 40


class Scored(ClassifierMixin, BaseEstimator):
    """A model whose only feature is its score, so that only the threshold is timed."""

    def fit(self, scores, truth):
        self.classes_ = np.unique(truth)
        return self

    def predict_proba(self, scores):
        return np.hstack([1 - scores, scores])


def figures() -> Iterator[Figure]:
    truth, score = samples.scores(20_000)
    decision = acierto.decide(truth, score=score, gain=GAIN, cost=COST)
    peer = FixedThresholdClassifier(Scored(), threshold=decision.threshold)
    yield Race(
        "`Policy.predict`, one row",
        partial(decision.policy.predict, np.array([0.9])),
        "`FixedThresholdClassifier`",
        partial(peer.fit(score[:, None], truth).predict, np.array([[0.9]])),
        10,
        np.array_equal,
    ).run()
    with TemporaryDirectory() as folder:
        yield _list_of_a_file(decision, Path(folder))


def _list_of_a_file(decision: acierto.Decision, folder: Path, rows: int = ROWS) -> Figure:
    """Each side is a new process, and writes the same columns for the same rows."""
    policy, new = folder / "policy.json", folder / "new.parquet"
    decision.save(policy)
    duckdb.sql(
        "SELECT i AS id, ['north', 'south', 'east'][1 + (hash(i) % 3)::INTEGER] AS branch,"
        f" round(hash(i, 'score') / 2 ** 64, 7) AS score FROM range({rows}) AS numbers(i)"
    ).write_parquet(str(new))
    ours, theirs = folder / "ours.csv", folder / "theirs.csv"
    query = f"""
        COPY (
            SELECT *, row_number() OVER (ORDER BY score DESC) AS rank, score AS probability,
                   round({GAIN} * score - {COST}, 10) AS expected_profit
            FROM '{new}' WHERE score >= {decision.threshold!r} ORDER BY rank
        ) TO '{theirs}'
    """

    def run(*arguments):
        return partial(
            subprocess.run, [sys.executable, *arguments], check=True, capture_output=True
        )

    return Race(
        f"`apply`, {rows // 10**6}M rows of Parquet to CSV",
        run("-m", "acierto", "apply", policy, new, "--selected", ours),
        "DuckDB's filter, sort and copy",
        run("-c", "import duckdb, sys; duckdb.sql(sys.argv[1])", query),
        1 / 2,
        lambda *_: ours.read_bytes().count(b"\n") == theirs.read_bytes().count(b"\n"),
    ).run()
