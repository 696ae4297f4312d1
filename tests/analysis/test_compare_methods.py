"""Each paired method against a library, or against its definition worked out row by row."""

import math
from statistics import NormalDist

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar as reference_mcnemar
from statsmodels.stats.multitest import multipletests

import acierto
from acierto._analysis.uncertainty.paired.binomial import at_least, least_chance
from acierto._analysis.uncertainty.paired.evidence import holm, normal
from acierto._analysis.uncertainty.paired.mcnemar import mcnemar

Z = NormalDist().inv_cdf(0.975)


def noisy(generator, truth, classes, accuracy):
    guesses = generator.integers(0, classes, len(truth))
    return np.where(generator.random(len(truth)) < accuracy, truth, guesses)


def scored(rows, decimals=12):
    generator = np.random.default_rng(rows)
    truth = generator.random(rows) < 0.4
    shared = generator.normal(size=rows)
    logits = (shared + generator.normal(size=rows) + gap * (truth - 0.5) for gap in (1.5, 2))
    return truth, *((1 / (1 + np.exp(-logit))).round(decimals) for logit in logits)


def standard_error(difference):
    return (difference.high - difference.low) / 2 / Z


@pytest.mark.parametrize(
    ("wins", "losses"), [(0, 1), (5, 0), (6, 0), (3, 3), (4, 12), (361, 342), (900, 1500)]
)
def test_mcnemar_is_statsmodels_exact_test(wins, losses):
    expected = reference_mcnemar([[0, wins], [losses, 0]], exact=True).pvalue
    assert mcnemar(wins, losses, 5000).p_value == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("trials", [150_000, 250_000, 10**7, 4 * 10**9, 10**13])
@pytest.mark.parametrize("chance", [0.5, 0.3, 1e-3])
@pytest.mark.parametrize("deviates", [0.05, 0.5, 2, 9])
def test_the_binomial_tail_is_accurate_for_any_number_of_trials(trials, chance, deviates):
    hits = math.ceil(trials * chance + deviates * math.sqrt(trials * chance * (1 - chance)))
    expected = stats.binom.sf(hits - 1, trials, chance)
    assert at_least(hits, trials, chance) == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize(("hits", "trials"), [(1, 9), (9, 9), (40, 70), (3 * 10**9, 5 * 10**9)])
def test_the_exact_limit_is_clopper_and_pearsons(hits, trials):
    expected = stats.beta.ppf(0.025, hits, trials - hits + 1)
    assert least_chance(hits, trials, 0.025) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("alpha", [0.01, 0.05, 0.2])
def test_mcnemars_interval_leaves_out_zero_just_when_the_test_rejects(alpha):
    for wins, losses in np.ndindex(16, 16):
        test = mcnemar(wins, losses, 30)
        low, high = test.limits(alpha)
        assert -1 <= low <= (wins - losses) / 30 <= high <= 1
        assert (low > 0 or high < 0) == (test.p_value < alpha)


@pytest.mark.parametrize("chances", [(0.3, 0.001), (0.1, 0.1), (0.02, 0.06), (0.6, 0.3)])
def test_mcnemars_interval_covers_the_true_difference(chances):
    rows, covered = 25, 0.0
    distribution = stats.multinomial(rows, [*chances, 1 - sum(chances)])
    for wins in range(rows + 1):
        for losses in range(rows + 1 - wins):
            low, high = mcnemar(wins, losses, rows).limits(0.05)
            if low <= chances[0] - chances[1] <= high:
                covered += distribution.pmf([wins, losses, rows - wins - losses])
    assert covered >= 0.94


def test_holm_is_statsmodels_and_its_intervals_follow():
    tests = [normal("z", z, 1.0) for z in (2.45, -2.4, 0.3, 3.1, -2.1, 0.0, 50.0)]
    rejected, expected, *_ = multipletests([test.p_value for test in tests], method="holm")
    adjusted = holm(tests)
    assert [test.p_value for test in adjusted] == pytest.approx(expected)
    assert [math.prod(test.limits(0.05)) > 0 for test in adjusted] == rejected.tolist()


@pytest.mark.parametrize("freedom", [4, 9, 28])
def test_small_samples_get_students_tails(freedom):
    limit = normal("t", 0.0, 1.0, freedom).limits(0.05)[1]
    assert limit == pytest.approx(stats.t.ppf(0.975, freedom), rel=0.01)
    assert normal("t", limit, 1.0, freedom).p_value == pytest.approx(0.05)


@pytest.mark.parametrize("decimals", [12, 1])
def test_delong_is_the_brute_force_test_with_and_without_ties(decimals):
    truth, old, new = scored(300, decimals)
    wins = [np.sign(score[truth, None] - score[~truth]) / 2 + 0.5 for score in (old, new)]
    apart = wins[1] - wins[0]
    error = math.sqrt(sum(apart.mean(axis).var(ddof=1) / apart.shape[1 - axis] for axis in (0, 1)))
    area = acierto.compare(truth, score={"old": old, "new": new})["new"]["roc_auc"]
    assert area.difference == pytest.approx(apart.mean())
    assert standard_error(area) == pytest.approx(error)
    assert area.p_value == pytest.approx(2 * stats.norm.sf(abs(apart.mean()) / error))


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("average_precision", metrics.average_precision_score),
        ("log_loss", metrics.log_loss),
        ("brier", metrics.brier_score_loss),
    ],
)
def test_score_metrics_have_the_error_of_leaving_rows_out(name, formula):
    truth, old, new = scored(200)

    def difference(kept):
        return formula(truth[kept], new[kept]) - formula(truth[kept], old[kept])

    left_out = [difference(np.arange(200) != row) for row in range(200)]
    found = acierto.compare(truth, score={"old": old, "new": new})["new"][name]
    assert found.difference == pytest.approx(difference(slice(None)))
    assert 0.98 < standard_error(found) / math.sqrt(199 * np.var(left_out)) < 1.12


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("f1_macro", lambda *pair: metrics.f1_score(*pair, average="macro")),
        ("mcc", metrics.matthews_corrcoef),
        ("kappa_quadratic", lambda *pair: metrics.cohen_kappa_score(*pair, weights="quadratic")),
    ],
)
def test_many_classes_have_the_error_of_leaving_rows_out(name, formula):
    generator = np.random.default_rng(1)
    truth = generator.integers(0, 4, 600)
    rows = np.array([truth, noisy(generator, truth, 4, 0.5), noisy(generator, truth, 4, 0.7)])
    _, examples, counts = np.unique(rows, axis=1, return_index=True, return_counts=True)
    without = (np.delete(rows, row, axis=1) for row in examples)
    left_out = [formula(y, new) - formula(y, old) for y, old, new in without]
    found = acierto.compare(truth, {"old": rows[1], "new": rows[2]}, metric=name)["new"][name]
    assert found.difference == pytest.approx(formula(truth, rows[2]) - formula(truth, rows[1]))
    expected = math.sqrt(599 * np.repeat(left_out, counts).var())
    assert standard_error(found) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("classes", [2, 5])
def test_weighted_accuracy_has_the_error_of_a_weighted_mean(classes):
    generator = np.random.default_rng(2)
    truth, weight = generator.integers(0, classes, 4000), generator.lognormal(0, 1, 4000)
    old, new = (noisy(generator, truth, classes, 0.6) for _ in range(2))
    gains = 1.0 * (new == truth) - (old == truth)
    mean = np.average(gains, weights=weight)
    found = acierto.compare(truth, {"old": old, "new": new}, weight=weight)["new"]["accuracy"]
    assert found.difference == pytest.approx(mean)
    expected = np.linalg.norm(weight * (gains - mean)) / weight.sum()
    assert standard_error(found) == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("classes", [2, 3])
def test_intervals_narrow_with_the_root_of_the_count_up_to_trillions(classes):
    generator = np.random.default_rng(3)
    truth = generator.integers(0, classes, 500)
    models = {name: noisy(generator, truth, classes, 0.6) for name in ("old", "new")}
    few, many = (
        acierto.compare(truth, models, count=np.full(500, count))["new"] for count in (100, 10**12)
    )
    for name in few:
        assert standard_error(many[name]) * 1e5 == pytest.approx(standard_error(few[name]), 0.03)
