import math

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

import acierto
from acierto._analysis.uncertainty.delong import delong_variance
from acierto._analysis.uncertainty.leave_one_out import Summed

CLIENTS = acierto.Tally.from_counts(tp=5, fp=10, fn=15, tn=70)


@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.999])
def test_proportions_and_f1_follow_wilson(confidence):
    result = acierto.evaluate(CLIENTS, confidence=confidence)
    for name, hits, rows in (("recall", 5, 20), ("precision", 5, 15), ("accuracy", 75, 100)):
        expected = proportion_confint(hits, rows, 1 - confidence, "wilson")
        assert (result[name].low, result[name].high) == pytest.approx(expected)
    jaccard = np.array(proportion_confint(5, 30, 1 - confidence, "wilson"))
    assert (result["f1"].low, result["f1"].high) == pytest.approx(2 * jaccard / (1 + jaccard))


def test_the_tilted_dirichlet_matches_independent_draws():
    def limit(tilt, share):
        tn, fp, fn, tp = stats.dirichlet(np.add([70, 10, 15, 5], tilt)).rvs(100_000, 1).T
        return np.quantile((tp / (tp + fn) + tn / (tn + fp)) / 2, share)

    found = acierto.evaluate(CLIENTS)["balanced_accuracy"]
    expected = limit([0, 0.5, 0.5, 0], 0.025), limit([0.5, 0, 0, 0.5], 0.975)
    assert (found.low, found.high) == pytest.approx(expected, abs=0.01)


def test_draws_follow_the_seed():
    first, again, other = (acierto.evaluate(CLIENTS, seed=seed)["mcc"] for seed in (0, 0, 1))
    assert first == again != other


def test_the_jackknife_matches_leaving_out_each_row(monkeypatch):
    generator = np.random.default_rng(0)
    truth = np.arange(96) % 12
    predicted = np.where(generator.random(96) < 0.6, truth, generator.permutation(truth))
    result, seen = acierto.evaluate(truth, predicted), []

    def recording(*arguments, original=Summed.bias_and_variance):
        seen.append(original(*arguments))
        return seen[-1]

    monkeypatch.setattr(Summed, "bias_and_variance", recording)
    value = result["jaccard_macro"].value
    without = [
        sk.jaccard_score(np.delete(truth, at), np.delete(predicted, at), average="macro")
        for at in range(96)
    ]
    changes = np.array(without) - value
    assert np.ravel(seen) == pytest.approx([changes.sum(), np.square(changes).sum()])


def test_plenty_of_rows_get_the_textbook_error():
    result = acierto.evaluate(acierto.Tally.from_counts(tp=3000, fp=900, fn=1000, tn=8100))
    error = math.sqrt(0.75 * 0.25 / 4000 + 0.9 * 0.1 / 9000) / 2
    found = result["balanced_accuracy"]
    assert (0.825 - found.low, found.high - 0.825) == pytest.approx([1.96 * error] * 2, rel=1e-3)


def test_joining_classes_with_equal_counts_changes_no_interval():
    generator = np.random.default_rng(0)
    truth = generator.integers(0, 3000, 30_000)
    predicted = np.where(generator.random(30_000) < 0.7, truth, generator.permutation(truth))
    joined = acierto.evaluate(truth, predicted)
    apart = acierto.evaluate(truth, predicted, weight=np.ones(30_000))  # weights are never joined
    for name in ("mcc", "f1_macro", "precision_weighted"):
        limits = joined[name].low, joined[name].high
        assert limits == pytest.approx((apart[name].low, apart[name].high), abs=1e-5)


def test_a_perfect_model_of_many_classes_is_not_certain():
    truth = np.arange(1000) % 20
    assert 0.97 < acierto.evaluate(truth, truth)["f1_macro"].low < 0.997


def test_delong_variance_matches_every_pair():
    generator = np.random.default_rng(0)
    truth = generator.random(200) < 0.3
    score = (truth + generator.normal(size=200)).round(1)
    wins = (np.sign(score[truth, None] - score[~truth]) + 1) / 2
    expected = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    ranking = acierto.evaluate(truth, score=score)._record.model.scores.main_ranking
    assert delong_variance(ranking, wins.mean()) == pytest.approx(expected)


def test_equal_weights_add_no_evidence():
    generator = np.random.default_rng(0)
    truth = generator.random(80) < 0.4
    score = 0.3 * truth + 0.7 * generator.random(80)
    plain, heavy = (
        acierto.evaluate(truth, score=score, weight=w) for w in (None, np.full(80, 1024))
    )
    for name, estimate in plain.metrics.items():
        assert (heavy[name].low, heavy[name].high) == pytest.approx(
            (estimate.low, estimate.high), nan_ok=True
        ), name


def test_profit_has_the_interval_of_a_sum_of_rows():
    count, earnings = np.array([30_000, 5000, 1600, 3000]), np.array([0, -5, 0, 55])
    profit = acierto.decide([0, 0, 1, 1], score=[0.1, 0.9, 0.1, 0.9], count=count, gain=60, cost=5)[
        "profit"
    ]
    half = 1.96 * math.sqrt(count @ earnings**2 - (count @ earnings) ** 2 / count.sum())
    assert (profit.low, profit.high) == pytest.approx((140_000 - half, 140_000 + half), rel=1e-3)


def test_multilabel_averages_over_labels_give_a_reason_in_place_of_an_interval():
    result = acierto.evaluate([{"a", "b"}, {"b"}], [{"a"}, {"b"}])
    assert (math.isnan(result["f1_macro"].low), result["f1_macro"].reason) == (
        True,
        "no_valid_interval",
    )
    assert result["f1_micro"].low < 0.8 < result["f1_micro"].high


def test_an_average_over_a_long_tail_of_classes_has_no_interval():
    truth = np.random.default_rng(0).zipf(1.3, 2000) % 1000
    result = acierto.evaluate(truth, np.where(np.arange(2000) % 5, truth, 1))
    assert (math.isnan(result["f1_macro"].low), result["f1_macro"].reason) == (True, "thin_classes")
    assert result["accuracy"].low < 0.85 < result["accuracy"].high


def test_three_perfect_rows_of_labels_are_not_certain():
    assert acierto.evaluate([{"a", "b"}] * 3, [{"a", "b"}] * 3)["precision_micro"].low < 0.8


@pytest.mark.filterwarnings("error")
def test_a_slice_with_one_cluster_and_no_flags_has_a_reason_and_no_warning():
    truth, predicted = [0, 1] * 20, [0, 1, 1, 0] * 9 + [0] * 4
    by, cluster = ["a"] * 36 + ["b"] * 4, np.arange(40) // 4
    lone = acierto.evaluate(truth, predicted, by=by, cluster=cluster).to_dict()["slices"][1]
    assert lone["metrics"]["accuracy"]["reason"] == "few_clusters"


def patients(ill, healthy, copies=1):
    generator = np.random.default_rng(0)
    truth = np.arange(ill + healthy) < ill
    score = 1 / (1 + np.exp(-generator.normal(size=len(truth)) - 2 * truth + 1))
    patient = np.repeat(np.arange(len(truth)), copies)
    return truth[patient], score[patient], patient


def test_copies_of_three_patients_give_no_test_of_scores_and_no_calibration_interval():
    truth, score, patient = patients(3, 97, copies=10)
    slope = acierto.evaluate(truth, score=score, cluster=patient, metric="calibration_slope")
    assert slope["calibration_slope"].reason == "few_clusters"
    found = acierto.compare(truth, score={"old": score, "new": score**2}, cluster=patient)["new"]
    assert {found[name].reason for name in ("roc_auc", "log_loss", "brier")} == {"few_clusters"}


def test_the_calibration_intercept_has_no_interval_far_from_the_samples_prevalence():
    truth, score, _ = patients(80, 80)
    name = "calibration_intercept"
    near, far = (
        acierto.evaluate(truth, score=score, metric=name, prevalence=p) for p in (0.2, 0.01)
    )
    assert (near[name].reason, far[name].reason) == (None, "no_valid_interval")


def test_copies_do_not_narrow_a_slices_intervals_at_a_prevalence():
    def lows(copies):
        truth, score, patient = patients(60, 60, copies)
        result = acierto.evaluate(
            truth, score=score, cluster=patient, by=patient % 2, prevalence=0.2
        )
        metrics = result.to_dict()["slices"][0]["metrics"]
        return [metrics[name]["low"] for name in ("npv", "precision", "average_precision")]

    assert lows(10)[:2] == pytest.approx(lows(1)[:2], abs=0.03)
    assert lows(10)[2] is lows(1)[2] is None  # thirty negatives are too few, however often copied


def test_copies_do_not_give_a_long_tail_an_interval():
    rows = np.repeat(np.arange(300), 10)
    truth = np.r_[np.zeros(200, int), np.arange(1, 101)][rows]
    result = acierto.evaluate(truth, truth * (truth % 2), cluster=rows)
    assert result["f1_macro"].reason == "thin_classes"
