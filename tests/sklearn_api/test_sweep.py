"""metric_at_thresholds."""

from functools import partial, wraps

import numpy as np
import pytest
import sklearn.metrics as theirs

import acierto.sklearn as ours
from acierto.sklearn import _sweep, _tabulate
from tests.sklearn_api.outcomes import assert_same_outcome, outcome_of
from tests.sklearn_api.random_calls import Caller

SWEPT = [
    name for name in ours.__all__ if getattr(ours, name).__module__ in _sweep._SWEEPING_MODULES
]
TRUTH, SCORES = [0, 1, 1, 0, 1], [0.1, 0.8, 0.4, 0.4, 0.3]


@pytest.mark.parametrize("name", [*SWEPT, "roc_auc_score"])
def test_random_sweeps_agree(name, monkeypatch):
    monkeypatch.setattr(_sweep, "_CELLS_AT_ONCE", 6)  # several blocks, even for five thresholds
    answered = 0
    for seed in range(16):
        caller = Caller(getattr(theirs, name), seed)
        caller.rows, caller.is_grid = 12, False
        caller.alphabet = np.array(caller.pick([[0, 1]] * 8 + [[1], [0], [-1, 1], [0, 1, 2]]))
        truth, scores = caller.target(sparse=False), caller.random.integers(0, 5, 12) / 4
        options = caller.options()
        if name == "jaccard_score":  # scikit-learn refuses NaN here, except inside a sweep
            options.pop("zero_division", None)
        given = {"sample_weight": options.pop("sample_weight", None), "metric_params": options}
        found, expected = (
            outcome_of(module.metric_at_thresholds, truth, scores, getattr(module, name), **given)
            for module in (ours, theirs)
        )
        assert_same_outcome(found, expected, 1e-6)
        answered += expected.error is None
    assert answered > 4


@pytest.mark.parametrize("metric", [ours.f1_score, partial(ours.fbeta_score, beta=2)])
def test_our_metrics_are_not_counted_again_at_each_threshold(metric, monkeypatch):
    counted, count_targets = [], _tabulate.count_targets
    monkeypatch.setattr(
        _tabulate, "count_targets", lambda *given: counted.append(1) or count_targets(*given)
    )
    values, _ = ours.metric_at_thresholds(np.arange(500) % 2, np.arange(500), metric)
    assert (len(values), len(counted)) == (500, 1)


def test_any_other_function_gets_what_scikit_learn_gives_it():
    def seen(truth, predicted, sample_weight, factor):
        assert predicted.dtype == np.int32
        return [truth, predicted, factor * sample_weight]

    options = {"sample_weight": [1, 2, 3, 4, 0], "metric_params": {"factor": 2}}
    found, expected = (
        outcome_of(module.metric_at_thresholds, TRUTH, SCORES, seen, **options)
        for module in (ours, theirs)
    )
    assert expected.error is None
    assert_same_outcome(found, expected)


def test_a_wrapper_of_our_metric_is_given_rows():
    @wraps(ours.recall_score)
    def flagged(truth, predicted):
        return predicted.sum()

    assert ours.metric_at_thresholds(TRUTH, SCORES, flagged)[0].tolist() == [1, 3, 4, 5]
