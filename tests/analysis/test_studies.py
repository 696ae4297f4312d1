"""Clusters, another prevalence, and how many rows a gate needs."""

import numpy as np
import pytest
from scipy.stats import binom, binomtest

import acierto

# Recall 0.8 and specificity 0.9, in a sample that is half positive.
BALANCED = {"tp": 80, "fn": 20, "fp": 10, "tn": 90}


def codes(result):
    return {finding.code for finding in result.findings}


def test_figures_follow_the_prevalence_and_the_matrix_does_not():
    result = acierto.evaluate(counts=BALANCED, prevalence=0.01, lang="en")
    assert result["precision"].value == pytest.approx(0.008 / (0.008 + 0.099))
    assert result["recall"].value == pytest.approx(0.8)
    assert result.matrix.tolist() == [[90, 10], [20, 80]]
    data = result.to_dict()
    assert (data["counts"], data["prevalence"], data["clusters"]) == (BALANCED, 0.01, None)
    assert data["baselines"]["majority"]["accuracy"] == pytest.approx(0.99)
    told = "Of every 10,000 rows, 100 would be positive. It would find 80 of them, and raise 990"
    assert told in " ".join(result.render().split())


def test_recall_is_as_sure_as_its_own_class_makes_it_at_any_prevalence():
    expected = binomtest(80, 100).proportion_ci(method="wilson")
    recall = acierto.evaluate(counts=BALANCED, prevalence=0.001)["recall"]
    assert (recall.low, recall.high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("truth", "predicted", "said"),
    [
        ([0, 1, 2], [0, 1, 2], "two classes"),
        ([{"a"}, {"a", "b"}], [{"a"}, {"b"}], "two classes"),
        ([0, 0, 0], [0, 1, 0], "No row is"),
        (["cat", "dog", "dog"], ["cat", "dog", "cat"], "positive="),
    ],
)
def test_a_prevalence_with_no_meaning_is_refused(truth, predicted, said):
    with pytest.raises(acierto.InputError, match=said):
        acierto.evaluate(truth, predicted, prevalence=0.1, lang="en")


def inputs(kind, rows=120):
    generator = np.random.default_rng(1)
    if kind == "multilabel":
        truth = generator.random((rows, 4)) < 0.4
        score = 1 / (1 + np.exp(1 - 2 * truth + generator.normal(size=truth.shape)))
        return truth * 1, score, {}
    classes = 2 if kind == "binary" else 3
    truth = generator.integers(0, classes, rows)
    odds = np.exp(1.5 * np.eye(classes)[truth] + generator.normal(size=(rows, classes)))
    score = odds / odds.sum(axis=1, keepdims=True)
    return truth, score[:, 1] if classes == 2 else score, {"labels": list(range(classes))}


def intervals(data, path=""):
    if isinstance(data, dict) and "method" in data:
        yield path, data
    elif isinstance(data, dict | list):
        for key, entry in data.items() if isinstance(data, dict) else enumerate(data):
            yield from intervals(entry, f"{path}/{key}")


@pytest.mark.parametrize("kind", ["binary", "multiclass", "multilabel"])
def test_copies_of_a_row_add_no_evidence_to_any_interval(kind):
    truth, score, options = inputs(kind)
    options["metric"] = ["ks", "lift", "flag_rate", "calibration_slope", "specificity"]
    rows = np.arange(len(truth))
    once = acierto.evaluate(truth, score=score, by=rows % 2, **options)
    copies = np.tile(rows, 25)
    clustered = acierto.evaluate(
        truth[copies], score=score[copies], by=copies % 2, cluster=copies, **options
    )
    assert clustered.to_dict()["clusters"] == len(rows)
    expected, checked = dict(intervals(once.to_dict())), 0
    for path, found in intervals(clustered.to_dict()):
        assert found["value"] == pytest.approx(expected[path]["value"]), path
        if found["low"] is not None and expected[path]["low"] is not None:
            checked += 1
            # Taken as independent, the copies would give a fifth of the width.
            ideal = expected[path]["high"] - expected[path]["low"]
            assert found["high"] - found["low"] > 0.6 * ideal, path
    assert checked > 20


def test_copies_of_calibrated_scores_are_not_called_miscalibrated():
    generator = np.random.default_rng(3)
    score = generator.random(80)
    truth, copies = (generator.random(80) < score) * 1, np.tile(np.arange(80), 30)
    assert "miscalibrated" in codes(acierto.evaluate(truth[copies], score=score[copies]))
    clustered = acierto.evaluate(truth[copies], score=score[copies], cluster=copies)
    assert "miscalibrated" not in codes(clustered)


@pytest.mark.parametrize(("clusters", "warns"), [(19, True), (20, False)])
def test_few_clusters_are_reported(clusters, warns):
    truth, score, _ = inputs("binary")
    result = acierto.evaluate(truth, score=score, cluster=np.arange(len(truth)) % clusters)
    assert ("few_clusters" in codes(result)) == warns


def requirement(rule, hits, misses):
    counts = {"tp": hits, "fn": misses, "fp": 0, "tn": hits + misses}
    return acierto.evaluate(counts=counts, require=rule).to_dict()["requirements"][0]


@pytest.mark.parametrize(
    ("hits", "misses", "bound"), [(18, 2, 0.85), (20, 0, 0.99), (85, 15, 0.8), (6, 4, 0.5)]
)
def test_the_rows_needed_pass_four_times_in_five(hits, misses, bound):
    positives = requirement(f"recall.low>={bound}", hits, misses)["rows_needed"] // 2
    fewest = next(
        found
        for found in range(round(bound * positives), positives + 1)
        if binomtest(found, positives).proportion_ci(method="wilson").low >= bound
    )
    power = binom.sf(fewest - 1, positives, hits / (hits + misses))
    assert power == pytest.approx(0.8 if misses else 1, abs=0.05)


@pytest.mark.parametrize(
    "rule",
    [
        "recall.low>=0.95",
        "recall.low>=0.9",
        "recall.low>=0.89999",
        "recall.low>=0.5",
        "recall>=0.95",
    ],
)
def test_no_rows_are_asked_for_where_more_would_change_nothing(rule):
    found = requirement(rule, 18, 2)
    assert found["rows_needed"] is None
    assert found["low"] == pytest.approx(binomtest(18, 20).proportion_ci(method="wilson").low)


def test_four_counts_can_be_priced():
    counts = {"tp": 5, "fp": 10, "fn": 15, "tn": 70}
    result = acierto.evaluate(counts=counts, gain=60, cost=5, require="profit>=300", lang="en")
    assert (result["profit"].value, result.passed) == (5 * 60 - 15 * 5, False)
    assert "flagging everybody yields 700 and flagging nobody 0" in " ".join(str(result).split())
    with pytest.raises(acierto.InputError, match="positive class of two"):
        acierto.evaluate([0, 1, 2], [0, 1, 1], gain=1, lang="en")
