"""What must hold of every metric in the catalogue."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import acierto
from acierto._measures.catalogue import catalogue
from acierto._measures.titles import described
from acierto._messages import LANGUAGES, Language

OF_LABELS = [
    m for m in catalogue() if not (m.measure.family.needs_scores or m.measure.of_positive_only)
]
WITH_A_DIRECTION = [metric for metric in OF_LABELS if metric.measure.better != "neither"]
CELLS = st.tuples(*[st.sampled_from([0, 0, 1, 2, 7, 900, 10**13])] * 4).filter(any)


def evaluated(tp, fp, fn, tn):
    return acierto.evaluate(acierto.Tally.from_counts(tp=tp, fp=fp, fn=fn, tn=tn))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("precision", 1 / 3),
        ("recall", 1 / 4),
        ("f1", 2 / 7),
        ("f2", 25 / 95),
        ("specificity", 70 / 80),
        ("npv", 70 / 85),
        ("fpr", 10 / 80),
        ("fnr", 15 / 20),
        ("jaccard", 5 / 30),
        ("lr_positive", 2),
        ("lr_negative", 6 / 7),
        ("lift", (1 / 3) / (20 / 100)),
        ("flag_rate", 0.15),
        ("prevalence", 0.2),
        ("accuracy", 0.75),
        ("balanced_accuracy", 0.5625),
        ("mcc", 200 / math.sqrt(15 * 20 * 80 * 85)),
        ("kappa", 0.04 / 0.29),
    ],
)
def test_the_hundred_clients_by_hand(name, value):
    assert evaluated(5, 10, 15, 70)[name].value == pytest.approx(value)


@given(CELLS)
def test_a_value_lies_in_its_interval_and_its_range_or_has_a_reason(cells):
    result = evaluated(*cells)
    for metric in OF_LABELS:
        estimate, (least, most) = result[metric.name], metric.measure.range
        if math.isnan(estimate.value):
            assert estimate.reason, metric.name
        else:
            limits = [least - 1e-12, estimate.low, estimate.value, estimate.high, most + 1e-12]
            assert limits == sorted(limits), metric.name
            assert estimate.low < estimate.high, metric.name


@pytest.mark.parametrize("metric", WITH_A_DIRECTION, ids=lambda metric: metric.name)
def test_the_better_direction_is_that_of_fewer_errors(metric):
    worse, better = (evaluated(40, wrong, wrong, 40)[metric.name].value for wrong in (20, 5))
    assert (better > worse) == (metric.measure.better == "higher")


@pytest.mark.parametrize("metric", catalogue(), ids=lambda metric: metric.name)
def test_each_metric_is_described_in_each_language(metric):
    questions = {Language(code).show(described(metric.name, "question")) for code in LANGUAGES}
    assert len(questions) == len(LANGUAGES)


@pytest.mark.parametrize(
    ("cells", "name", "reason"),
    [
        ((0, 0, 20, 80), "precision", "nothing_flagged"),
        ((0, 5, 0, 80), "recall", "no_positives"),
        ((0, 0, 0, 80), "precision", "nothing_flagged"),
        ((5, 5, 0, 0), "npv", "everything_flagged"),
        ((5, 0, 5, 5), "lr_positive", "no_false_positives"),
        ((0, 0, 20, 80), "mcc", "one_predicted_class"),
        ((0, 5, 0, 80), "mcc", "one_true_class"),
    ],
)
def test_an_undefined_value_says_why(cells, name, reason):
    estimate = evaluated(*cells)[name]
    assert math.isnan(estimate.value)
    assert estimate.reason == reason


def test_mcc_survives_counts_that_overflow_integers():
    assert evaluated(9 * 10**17, 10**17, 10**17, 9 * 10**17)["mcc"].value == pytest.approx(0.8)
    assert evaluated(3, 1, 1, 10**15)["mcc"].value == pytest.approx(0.75)
