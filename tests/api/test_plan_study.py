"""The size of a study, against the textbook's formulas."""

import numpy as np
import pytest
from scipy.stats import binom, binomtest, norm

import acierto

PILOT = {"tp": 85, "fn": 15, "fp": 5, "tn": 95}


def for_a_share(value, bound, power=0.8):
    """The rows that a one-sample score test of a proportion needs."""
    reach = norm.ppf(0.975) * np.sqrt(bound * (1 - bound))
    return ((reach + norm.ppf(power) * np.sqrt(value * (1 - value))) / (value - bound)) ** 2


def rounded_up(rows):
    return pytest.approx(rows * 1.025, rel=0.03)


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ({"require": "recall.low>=0.8"}, for_a_share(0.85, 0.8) * 2),
        ({"require": "sensitivity>=0.8", "power": 0.9}, for_a_share(0.85, 0.8, 0.9) * 2),
        ({"require": "recall.low>=0.7"}, for_a_share(0.85, 0.7) * 2),
        ({"require": "recall.low>=0.8", "prevalence": 0.1}, for_a_share(0.85, 0.8) * 10),
        ({"require": "fpr.high<=0.1", "prevalence": 0.1}, for_a_share(0.05, 0.1) / 0.9),
        # At that prevalence 13% of the rows are flagged, and 0.085 / 0.13 of those are right.
        (
            {"require": "precision.low>=0.55", "prevalence": 0.1},
            for_a_share(0.085 / 0.13, 0.55) / 0.13,
        ),
    ],
)
def test_a_rule_needs_the_rows_of_the_score_test(options, rows):
    assert acierto.plan(counts=PILOT, **options).rows_needed == rounded_up(rows)


def test_a_gate_asks_for_the_same_rows():
    gate = acierto.evaluate(counts=PILOT, require="f1.low>=0.87").to_dict()["requirements"][0]
    assert acierto.plan(counts=PILOT, require="f1.low>=0.87").rows_needed == gate["rows_needed"]


@pytest.mark.parametrize(("hits", "within"), [(85, 0.05), (99, 0.01), (100, 0.005), (30, 0.03)])
def test_the_interval_of_the_planned_size_has_that_width(hits, within):
    pilot = PILOT | {"tp": hits, "fn": 100 - hits}
    result = acierto.plan(counts=pilot, metric="recall", within=within)
    positives = result.rows_needed // 2
    limits = binomtest(round(positives * hits / 100), positives).proportion_ci(method="wilson")
    assert (limits.high - limits.low) / 2 == pytest.approx(within, rel=0.05)
    assert result.to_dict()["power"] is None


def test_two_rules_share_the_chance_of_failing():
    pilot, rules = {"tp": 85, "fn": 15, "fp": 15, "tn": 85}, ["recall>=0.8", "specificity>=0.8"]
    expected = for_a_share(0.85, 0.8, np.sqrt(0.8)) * 2
    assert acierto.plan(counts=pilot, require=rules).rows_needed == pytest.approx(
        expected, rel=0.07
    )


def test_copies_of_a_row_in_one_cluster_need_as_many_clusters_as_rows():
    truth, predicted = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [255, 45, 15, 285], axis=1)
    options = {"cluster": np.arange(600) // 3, "require": "recall.low>=0.8"}
    result = acierto.plan(truth, predicted, **options)
    assert result.clusters_needed == pytest.approx(for_a_share(0.85, 0.8) * 2, rel=0.15)
    assert result.rows_needed == pytest.approx(3 * result.clusters_needed, rel=0.1)
    rarer = acierto.plan(truth, predicted, **options, prevalence=0.25)
    assert rarer.clusters_needed == pytest.approx(2 * result.clusters_needed, rel=0.1)


@pytest.mark.parametrize("bound", [0.85, 0.9])
def test_no_size_is_given_unless_the_pilot_clears_the_bound(bound):
    result = acierto.plan(counts=PILOT, require=f"recall.low>={bound}")
    assert (result.rows_needed, result.passed) == (None, False)
    assert str(result).startswith("No study")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"require": "recall.value>=0.8"}, r"recall\.low>=0\.8"),
        ({"require": "recall>=0.4", "cluster": [0, 1, 2, 3] * 25}, "4 clusters"),
        ({"require": "roc_auc>=0.4"}, "scores"),
    ],
)
def test_what_cannot_be_sized_is_refused(options, words):
    with pytest.raises(acierto.InputError, match=words):
        acierto.plan([0, 1] * 50, [0, 1, 1, 1] * 25, **options)


def test_a_size_that_rests_on_a_perfect_pilot_says_so():
    assert "perfect" in str(acierto.plan(counts=PILOT | {"fn": 0}, require="recall>=0.97"))
    assert "perfect" not in str(acierto.plan(counts=PILOT, require="recall>=0.8"))


@pytest.mark.parametrize("prevalence", [0.01, 0.1, None])
def test_a_perfect_pilot_allows_for_drawing_few_positives(prevalence):
    counts = {"tp": 80, "fn": 0, "fp": 5, "tn": 115}
    size = acierto.plan(counts=counts, require="recall.low>=0.8", prevalence=prevalence).rows_needed
    # Wilson's lower limit of n hits in n is n / (n + 3.84), which reaches 0.8 at 16.
    assert binom.sf(15, size, prevalence or 0.4) == pytest.approx(0.8, abs=0.05)


def test_a_pilot_of_several_seeds_is_refused():
    rows = {"truth": [0, 1] * 100, "predicted": [0, 1, 1, 1] * 50}
    rows |= {"id": [*range(100)] * 2, "seed": [0] * 100 + [1] * 100}
    with pytest.raises(acierto.InputError, match="holds 2 runs"):
        acierto.plan(data=rows, require="accuracy.low>=0.7")


def test_the_next_call_keeps_the_pilot_s_weights():
    rows = {"truth": [0, 1] * 100, "predicted": [0, 1, 1, 1] * 50, "w": [1, 2] * 100}
    assert "weight='w'" in acierto.plan(data=rows, weight="w", require="f1.low>=0.7").render()
