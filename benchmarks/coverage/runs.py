"""How often equal recipes are told apart, over seeds and over folds, and how often others are.

All rows are synthetic. The models of the folds are really trained.
"""

from collections.abc import Iterator
from itertools import product
from statistics import NormalDist

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.tree import DecisionTreeClassifier

from acierto._analysis.compare.entrants import rivals_of
from acierto._analysis.compare.pairwise import PairwiseTests
from acierto._analysis.records import Sampling
from acierto._measures.catalogue import find
from acierto._sources.memory.separate_arrays import read_arrays
from acierto._sources.reading import ReadingOptions
from acierto._tally.runs import with_runs_settled
from acierto._tally.schema import Roles
from benchmarks.harness import Figure

_ACCURACY = find("accuracy")
_ROWS, _SKILL, _LEAD = 1000, 0.8, 0.05
_SHARED_LUCK = 0.7  # the share of a row's difficulty that every run meets
_TRAINING_ROWS, _FOLDS, _FEATURES = 200, 5, 3


def figures(repeats: int = 1000) -> Iterator[Figure]:
    yield from seeds(repeats)
    yield from folds(repeats)


def seeds(repeats: int) -> Iterator[Figure]:
    generator, alarms, held = np.random.default_rng(0), [], []
    for runs, spread in product((3, 5, 10), (0.01, 0.03)):
        trials = [_of_seeds(generator, runs, spread, 0) for _ in range(repeats)]
        alarms.append(np.mean([p < 0.05 for p, _ in trials]))
        held.append(np.mean([one.low <= _SKILL <= one.high for _, one in trials]))
    yield Figure("Equal recipes, 3 to 10 seeds", "worst false alarms", max(alarms), at_most=0.07)
    yield Figure("Mean over 3 to 10 seeds", "worst coverage", min(held), at_least=0.88)
    yield Figure("Mean over 3 to 10 seeds", "mean coverage", np.mean(held), at_least=0.94)
    for runs in (3, 5, 10):
        found = [_of_seeds(generator, runs, 0.02, _LEAD)[0] < 0.05 for _ in range(repeats // 4)]
        yield Figure(f"A lead of {_LEAD}, {runs} seeds", "power", np.mean(found))


def folds(repeats: int) -> Iterator[Figure]:
    generator = np.random.default_rng(0)
    learners = {"trees": DecisionTreeClassifier(random_state=0), "linear": RidgeClassifier()}
    for (kind, learner), times in product(learners.items(), (1, 3)):
        work = f"{kind}, {_FOLDS} folds × {times}"
        alarms = [_of_folds(generator, learner, times, 1) < 0.05 for _ in range(repeats // 2)]
        yield Figure(f"Equal {work}", "false alarms", np.mean(alarms), at_most=0.09)
        found = [_of_folds(generator, learner, times, 2) < 0.05 for _ in range(repeats // 10)]
        yield Figure(f"Unequal {work}", "power", np.mean(found))


def _of_seeds(generator, runs, spread, lead):
    """Each seed has its own accuracy. Some rows are hard for all the runs of both recipes."""
    truth, common = generator.integers(2, size=_ROWS), generator.normal(size=_ROWS)
    predicted = {}
    for name, skill in (("old", _SKILL), ("new", _SKILL + lead)):
        accuracies = generator.normal(skill, spread, runs).clip(0.01, 0.99)
        cuts = np.array(list(map(NormalDist().inv_cdf, accuracies)))[:, None]
        own = generator.normal(size=(runs, _ROWS))
        is_right = _SHARED_LUCK**0.5 * common + (1 - _SHARED_LUCK) ** 0.5 * own < cuts
        predicted[name] = np.where(is_right, truth, 1 - truth).ravel()
    run, id = np.divmod(np.arange(runs * _ROWS), _ROWS)
    return _tested(truth[id], predicted, run, id)


def _of_folds(generator, learner, times, strength):
    """Each model sees its own features. At a strength of 1, the two sets tell as much."""
    truth = generator.integers(2, size=_TRAINING_ROWS)
    noise = generator.normal(size=(2, _TRAINING_ROWS, _FEATURES))
    views = noise + np.array([0.6, 0.6 * strength])[:, None, None] * truth[:, None]
    orders = [generator.permutation(_TRAINING_ROWS) for _ in range(times)]
    tests = np.reshape(orders, (times * _FOLDS, -1))
    predicted = {
        name: np.concatenate([_held_out(learner, view, truth, test) for test in tests])
        for name, view in zip(("old", "new"), views, strict=True)
    }
    run, id = np.repeat(np.arange(len(tests)), tests.shape[1]), tests.ravel()
    return _tested(truth[id], predicted, run, id)[0]


def _held_out(learner, features, truth, test):
    learner.fit(np.delete(features, test, 0), np.delete(truth, test))
    return learner.predict(features[test])


def _tested(truth, predicted, run, id):
    """The p-value of the difference in accuracy, and the first model's estimate."""
    roles = Roles(truth, predicted, None, None, run=run, id=id)
    counted = read_arrays(roles, ReadingOptions(), rivals=True)[0]
    tests = PairwiseTests(rivals_of(with_runs_settled(counted, keeps_runs=True), Sampling()))
    return tests.test(_ACCURACY, "old", "new").p_value, tests.estimate(_ACCURACY, "old")
