"""What is lost where the C kernel could not be built."""

from collections.abc import Callable, Iterator
from functools import partial
from unittest.mock import patch

import acierto
from acierto import _kernel
from benchmarks import samples
from benchmarks.harness import Figure, Race


def figures() -> Iterator[Figure]:
    truth, score = samples.scores(10_000_000)
    jobs = {
        "10M int64 rows, 2 classes": partial(acierto.evaluate, *samples.labels(10_000_000)),
        "1M text labels": partial(acierto.evaluate, *samples.words(1_000_000)),
        "10M distinct scores": partial(acierto.evaluate, truth, score=score),
    }
    for work, job in jobs.items():
        yield Race(work, job, "the NumPy kernel", partial(_on_numpy, job), None, _same).run()


def _on_numpy(job: Callable[[], object]) -> object:
    with patch.object(_kernel, "loops", _kernel.fallback):
        return job()


def _same(ours: acierto.Evaluation, other: acierto.Evaluation) -> bool:
    return ours.to_dict() == other.to_dict()
