"""The quick routes for a score per class agree with one full ranking at a time."""

import tracemalloc
from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import acierto
import acierto.sklearn


def scored(rows, classes, decimals):
    generator = np.random.default_rng(0)
    truth = generator.integers(0, classes, rows)
    return truth, (generator.random((rows, classes)) + 0.4 * np.eye(classes)[truth]).round(decimals)


def figures(estimate):
    return estimate.value, estimate.low, estimate.high


@pytest.mark.parametrize("decimals", [1, 9])
def test_each_class_has_the_areas_and_limits_that_it_has_alone(decimals):
    truth, scores = scored(3000, 20, decimals)
    result = acierto.evaluate(truth, score=scores)
    for name in ("roc_auc", "average_precision"):
        alone = [
            figures(acierto.evaluate(truth == at, score=scores[:, at])[name]) for at in range(20)
        ]
        assert figures(result[f"{name}_macro"]) == pytest.approx(np.mean(alone, axis=0))
    pooled = average_precision_score(np.eye(20)[truth], scores, average="micro")
    assert result["average_precision_micro"].value == pytest.approx(pooled)


@pytest.mark.parametrize("decimals", [1, 9])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_all_pairs_at_once_are_the_mean_of_each_pair(decimals, is_weighted):
    truth, scores = scored(120, 4, decimals)
    truth[truth == 3], truth[0] = 2, 3  # a class of one row has no variance of its own
    weight = np.random.default_rng(1).lognormal(0, is_weighted, 120)

    def pair(own, other):
        rows = np.isin(truth, (own, other))
        result = acierto.evaluate(truth[rows] == own, score=scores[rows, own], weight=weight[rows])
        return figures(result["roc_auc"])

    found = acierto.evaluate(truth, score=scores, weight=weight if is_weighted else None)
    expected = np.mean([pair(*two) for two in permutations(range(4), 2)], axis=0)
    assert figures(found["roc_auc_ovo"]) == pytest.approx(expected)


def test_a_grid_of_float32_is_copied_once():
    truth, scores = scored(20_000, 300, 6)
    scores = scores.astype(np.float32)
    acierto.evaluate(truth, score=scores)  # imports take memory too
    tracemalloc.start()
    acierto.evaluate(truth, score=scores)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3.5 * scores.nbytes


def test_a_gap_in_a_grid_is_named_by_its_column_and_row():
    truth, scores = scored(50, 3, 3)
    scores[7, 2] = np.nan
    with pytest.raises(acierto.InputError, match=r"7.*score\[2\]"):
        acierto.evaluate(truth, score=scores.astype(np.float32))


def test_sets_of_labels_take_a_grid_of_float32():
    truth = np.array([{0}, {0, 1}, {1}], object)
    scores = np.array([[0.9, 0.1], [0.7, 0.8], [0.2, 0.3]], np.float32)
    assert acierto.evaluate(truth, score=scores)["recall_micro"].value == 0.75


@pytest.mark.parametrize("rows", [50, 5000])
@pytest.mark.parametrize("decimals", [1, 9])
def test_the_weighted_area_of_few_rows_is_scikit_learn_s(rows, decimals):
    truth, scores = scored(rows, 2, decimals)
    weight = np.random.default_rng(1).integers(0, 4, rows) / 3
    ours, theirs = (
        f(truth, scores[:, 1], sample_weight=weight)
        for f in (acierto.sklearn.roc_auc_score, roc_auc_score)
    )
    assert ours == pytest.approx(theirs, rel=1e-12)
