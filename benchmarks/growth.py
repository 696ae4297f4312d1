"""Each step of the job at its usual size, and at ten times that. The data is synthetic."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import acierto
from benchmarks import samples
from benchmarks.entities import sentences
from benchmarks.harness import Figure, best_times, duration

Job = Callable[[], object]
_MOST_GROWTH = 15  # a sort grows a little faster than its rows


def figures() -> Iterator[Figure]:
    with TemporaryDirectory(prefix="acierto-bench-") as folder:
        target = Path(folder) / "rows.csv"
        jobs = {
            "`plan` of 300 labels": (partial(_plan, target), 100_000),
            "A judge and 1,000 labels": (_judge, 100_000),
            "`compare`, 2 recipes of 5 seeds": (_seeds, 10_000),
            "Sensitivity at a specificity": (_operating_point, 10_000),
            "`decide` with amounts, recalibrated": (_amounts, 20_000),
            "`decide` with 10 classes": (_actions, 20_000),
            "`decide` with 20 labels": (_label_thresholds, 5_000),
            "`apply` with a budget": (partial(_apply, target), 100_000),
            "Entities, by token": (_entities, 100_000),
        }
        for work, (job_of, rows) in jobs.items():
            (usual, _), (large, _) = best_times(job_of(rows), job_of(10 * rows))
            measure = f"growth from {rows:,} rows ({duration(usual)}) to ten times as many"
            yield Figure(work, measure, large / usual, at_most=_MOST_GROWTH)


def _plan(target: Path, rows: int) -> Job:
    return partial(acierto.plan, score=samples.scores(rows)[1], budget=300, selected=target)


def _judge(rows: int) -> Job:
    truth, predicted = samples.labels(rows)
    judge = truth ^ (np.random.default_rng(1).random(rows) < 0.1)
    few = np.where(np.arange(rows) < 1000, truth, np.nan)
    return partial(acierto.evaluate, few, predicted, judge=judge)


def _seeds(rows: int) -> Job:
    truth, random = np.tile(samples.labels(rows)[0], 5), np.random.default_rng(1)
    recipes = {name: truth ^ (random.random(5 * rows) < 0.1) for name in ("old", "new")}
    run, row = np.divmod(np.arange(5 * rows), rows)
    return partial(acierto.compare, truth, recipes, run=run, id=row)


def _operating_point(rows: int) -> Job:
    truth, score = samples.scores(rows)
    return partial(acierto.evaluate, truth, score=score, metric="sensitivity_at_specificity_0.95")


def _amounts(rows: int) -> Job:
    truth, score = samples.scores(rows)
    worth = np.random.default_rng(1).lognormal(3, 1, rows)
    return partial(acierto.decide, truth, score=score**2, gain=worth, cost=10)


def _actions(rows: int) -> Job:
    random = np.random.default_rng(1)
    chances = random.dirichlet(np.ones(10), rows)
    truth = (random.random((rows, 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
    return partial(acierto.decide, truth, score=chances)


def _label_thresholds(rows: int) -> Job:
    score, luck = np.random.default_rng(1).random((2, rows, 20))
    return partial(acierto.decide, (luck < score**3) * 1, score=score)


def _apply(target: Path, rows: int) -> Job:
    truth, score = samples.scores(20_000)
    policy = acierto.decide(truth, score=score, gain=60, cost=40).policy
    new = {"id": np.arange(rows), "score": samples.scores(rows)[1]}
    return partial(acierto.apply, policy, new, selected=target, budget=rows // 100)


def _entities(tokens: int) -> Job:
    return partial(acierto.evaluate, *sentences(tokens))
