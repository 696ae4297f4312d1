"""Intervals for clustered rows and for fixed class sizes."""

import numpy as np
import pytest
from scipy import optimize, stats

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.thresholds import confusion_at
from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.clustered import Clustered
from acierto._analysis.uncertainty.intervals.clustered_labels import ClusterJackknife
from acierto._analysis.uncertainty.labels import LabelEstimator
from acierto._measures.catalogue import find
from acierto._measures.labels import Prices, profit
from acierto._measures.metric import Metric
from acierto._tally.amounts import Amounts
from acierto._tally.ranking import Ranking
from acierto._tally.scores import sorted_run
from benchmarks.coverage.studies import STUDIES, of_labels, of_scores
from benchmarks.coverage.study_samples import Design, draw

CORRELATED = Design(clusters=40, size=20, correlation=0.7, is_pure=False, skill=0.7)


def confusion_of(sample, group=None):
    group = 0 * sample.truth if group is None else group
    keys = (group, sample.truth, sample.predicted[0])
    return Confusion.summing(keys, sample.amounts, group.max() + 1, sample.classes, sample.cluster)


@pytest.mark.parametrize("name", STUDIES)
def test_a_quick_simulation_covers(name):
    study = STUDIES[name]
    design = CORRELATED if study.designs[0].size > 1 else Design(200, 1, 0, True, 0.7)
    record, _ = study.simulate([design], 40, population=100_000)
    held = np.concatenate(list(record.held.values()))
    assert len(held) >= 30 * len(study.names.split())
    assert held.mean() >= 0.8  # 40 samples tell only gross failure from luck


def test_that_simulation_refutes_limits_that_ignore_the_clusters():
    def ignoring(sample, metrics, sampling):
        return of_labels(sample._replace(cluster=None), metrics, sampling)

    study = STUDIES["Clusters: proportions and F1"]._replace(estimate=ignoring)
    record, _ = study.simulate([CORRELATED], 40, population=100_000)
    assert np.concatenate(list(record.held.values())).mean() < 0.75


@pytest.mark.parametrize(
    ("name", "classes"),
    [("mcc", 2), ("f2", 2), ("kappa_linear", 2), ("f1_macro", 4), ("kappa_quadratic", 4)],
)
def test_changes_are_those_of_really_leaving_each_cluster_out(name, classes):
    sample = draw(CORRELATED, np.random.default_rng(1), classes=classes, is_weighted=True)
    metric, confusion = find(name), confusion_of(sample)

    def value(kept):
        keys = (0 * sample.truth[kept], sample.truth[kept], sample.predicted[0, kept])
        rest = Confusion.summing(keys, sample.amounts[kept], 1, classes)
        return LabelEstimator(rest, 1, Sampling()).estimate(metric).value[0]

    expected = [value(sample.cluster != at) - value(sample.cluster >= 0) for at in range(40)]
    found = ClusterJackknife(confusion, 1, Sampling()).changes(metric)
    assert found == pytest.approx(expected, abs=1e-12)


def test_profit_has_the_error_of_a_sum_over_equal_clusters():
    sample = draw(Design(400, 8, 0.7, False, 0.7), np.random.default_rng(1))
    earned = sample.predicted[0] * (5 * sample.truth - 1)
    error = np.bincount(sample.cluster, earned).std(ddof=1) * 400**0.5
    metric = Metric("profit", profit(Prices(5, 1, 0)))
    found = Clustered().labels(confusion_of(sample), 1).estimate(metric)[0]
    assert found.value == earned.sum()
    assert found.high - found.low == pytest.approx(2 * 1.966 * error, rel=0.05)


@pytest.mark.parametrize(
    ("estimate", "name"),
    [(of_labels, "accuracy"), (of_labels, "mcc"), (of_scores, "roc_auc"), (of_scores, "brier")],
)
def test_copies_of_rows_add_no_evidence(estimate, name):
    once = draw(Design(300, 1, 0, True, 0.7), np.random.default_rng(2))
    rows = np.repeat(np.arange(300), 10)
    copied = once._replace(
        cluster=rows,
        truth=once.truth[rows],
        margins=once.margins[:, rows],
        wrong=once.wrong[rows],
        amounts=once.amounts[rows],
    )
    plain, clustered = (estimate(one, [find(name)], Sampling())[0] for one in (once, copied))
    assert clustered == pytest.approx(plain, abs=0.012)


@pytest.mark.parametrize("name", ["accuracy", "mcc", "f1_macro", "kappa_linear"])
@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_one_cluster_gives_a_value_and_a_reason(name, prevalence):
    sample = draw(CORRELATED, np.random.default_rng(3))
    confusion = confusion_of(sample._replace(cluster=0 * sample.cluster))
    found = Clustered(prevalence=prevalence).labels(confusion, 1).estimate(find(name))[0]
    assert found.value > 0
    assert np.isnan([found.low, found.high]).all()
    assert found.reason == "few_clusters"


@pytest.mark.parametrize("name", ["recall", "f1", "mcc"])
def test_thresholds_slices_and_pooling_keep_the_clusters(name):
    sample = draw(CORRELATED, np.random.default_rng(4))
    sides = (sample.truth == 1, sample.truth == 0)
    runs = (sorted_run(sample.scores[0, at], None, 3 * sample.cluster[at]) for at in sides)
    at_thresholds = confusion_at(Ranking(*runs), np.array([0.9, 0.5, 0.2]))
    pooled = confusion_of(sample, np.arange(len(sample.truth)) % 3).pooled()
    expected = of_labels(sample, [find(name)], Sampling())[0]
    for confusion, place in ((at_thresholds, 1), (pooled, 0)):
        found = Clustered().labels(confusion, 1).estimate(find(name))[place]
        assert (found.value, found.low, found.high) == pytest.approx(expected)


def test_equal_slices_of_clusters_are_seldom_told_apart():
    generator, sampling, apart = np.random.default_rng(5), Clustered(), []
    for _ in range(150):
        sample = draw(CORRELATED._replace(clusters=100), generator)
        estimator = sampling.labels(confusion_of(sample, sample.cluster % 4), 1)
        shares, rows = estimator.against_rest(find("accuracy"))
        variance = shares[1] * (1 - shares[1]) * (1 / rows).sum(axis=0)
        apart.extend(np.square(shares[0] - shares[1]) > sampling.z**2 * variance)
    assert 0.005 < np.mean(apart) < 0.07


def test_precision_at_a_prevalence_has_koopmans_limits():
    (tn, fp, fn, tp), prevalence = (76, 6, 11, 57), 0.01

    def score(risk_ratio):
        """Koopman (1984): the chi-square at the likeliest rates with this ratio, less its bound."""

        def loss(rate):
            return -stats.binom.logpmf([tp, fp], [68, 82], [rate, rate / risk_ratio]).sum()

        rate = optimize.minimize_scalar(loss, bounds=(0.01, 0.999), method="bounded").x
        rates, sizes = np.array([rate, rate / risk_ratio]), np.array([68, 82])
        return (np.square([tp, fp] - sizes * rates) / (sizes * rates * (1 - rates))).sum() - 3.8415

    ratios = np.array([optimize.brentq(score, *ends) for ends in ((2, 11), (12, 100))])
    odds = ratios * prevalence / (1 - prevalence)
    rows, weight = np.array([tn, fp, fn, tp]), np.repeat([0.99 / 82, 0.01 / 68], 2) * 150
    keys = (np.zeros(4, int), np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]))
    confusion = Confusion.summing(keys, Amounts(rows, rows * weight, rows * weight**2), 1, 2)
    estimator = LabelEstimator(confusion, 1, Sampling(prevalence=prevalence))
    found = estimator.estimate(find("precision"))[0]
    assert (found.low, found.high) == pytest.approx(odds / (1 + odds), rel=0.002)
