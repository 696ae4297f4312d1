"""How often paired intervals hold the true difference, and how often equal models are told apart.

All rows are synthetic. Two models share their luck on some of the rows, as real rivals do.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import NormalDist

import numpy as np

from acierto._analysis.model.confusion import first_group
from acierto._analysis.uncertainty.design import Design
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.paired.evidence import Evidence, gap
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._analysis.uncertainty.paired.labels import PairedLabels
from acierto._analysis.uncertainty.paired.scores import PairedScores
from acierto._measures.catalogue import find
from acierto._measures.counts import ratio
from acierto._measures.measure import Family
from acierto._measures.scores import Forecasts
from acierto._tally.amounts import Amounts
from acierto._tally.ranking import Ranking, Run
from acierto._types import Floats, Mask
from benchmarks.harness import Figure

_ALPHA = 0.05
_MOST_FALSE_ALARMS = 0.06
_SHARED_LUCK = 0.5
_ROWS = (30, 100, 1000)
_PREVALENCES = (0.5, 0.2, 0.02)
_SKILLS = ((0.6, 0.6), (0.85, 0.9), (0.98, 0.995))  # recall and specificity
_OF_TWO = ("accuracy", "precision", "recall", "f1", "balanced_accuracy", "mcc")
_OF_MANY = ("accuracy", "precision_macro", "recall_macro", "f1_macro", "mcc")
_POPULATION = 1_000_000  # rows that stand for the population of scores
_FEWEST_TESTED = 0.5  # a scenario counts for a metric if this share of its samples has a test

Generator = np.random.Generator


def figures(repeats: int = 1000) -> Iterator[Figure]:
    generator = np.random.default_rng(0)
    for kind, simulate in (("two classes", _two), ("10 classes", _ten), ("scores", _scored)):
        yield from _coverage(kind, simulate(generator, repeats, equal=False))
        # The rate is pooled over scenarios, since the worst of them would mostly measure luck.
        alarms = 1 - np.nanmean(simulate(generator, repeats, equal=True), axis=0)
        measure = "false alarms between equal models, worst metric"
        yield Figure(f"Paired test, {kind}", measure, alarms.max(), at_most=_MOST_FALSE_ALARMS)
    yield from _coverage("100 classes", _many(generator, repeats, 100, (1000, 5000), equal=False))


def _coverage(kind: str, held: Floats) -> Iterator[Figure]:
    work = f"Paired difference, {kind}"
    yield Figure(work, "worst coverage", float(np.nanmin(held)), at_least=0.89)
    yield Figure(work, "mean coverage", float(np.nanmean(held)), at_least=0.94)


def _two(generator: Generator, repeats: int, *, equal: bool) -> Floats:
    """Coverage by scenario and metric. The rival finds more positives and fewer negatives."""
    held = []
    for rows, prevalence, (recall, specificity) in product(_ROWS, _PREVALENCES, _SKILLS):
        first = np.array([specificity, recall])
        second = first if equal else 1 - (1 - first) * [1.1, 0.7]
        chances = _chances(np.array([1 - prevalence, prevalence]), first, second)
        held.append(_labels_held(generator, chances, rows, repeats, _OF_TWO))
    return np.array(held)


def _ten(generator: Generator, repeats: int, *, equal: bool) -> Floats:
    return _many(generator, repeats, 10, (100, 300, 1000), equal=equal)


def _many(
    generator: Generator, repeats: int, classes: int, sizes: Sequence[int], *, equal: bool
) -> Floats:
    held = []
    for rows, skew, recall in product(sizes, (0, 1), (0.6, 0.9)):
        shares = np.arange(1.0, classes + 1) ** -skew
        first = np.full(classes, recall)
        chances = _chances(shares / shares.sum(), first, first if equal else 1 - 0.7 * (1 - first))
        held.append(_labels_held(generator, chances, rows, repeats, _OF_MANY))
    return np.array(held)


def _chances(shares: Floats, first: Floats, second: Floats) -> Floats:
    """The chance of each (truth, reference, rival), from the two models' recall of each class."""
    hit = np.eye(len(shares))
    miss = (1 - hit) / (len(shares) - 1)
    both = _SHARED_LUCK * np.minimum(first, second) + (1 - _SHARED_LUCK) * first * second
    outcomes = (
        (both, hit, hit),
        (first - both, hit, miss),
        (second - both, miss, hit),
        (1 - first - second + both, miss, miss),
    )
    parts = [np.einsum("t,ta,tb->tab", shares * chance, *answers) for chance, *answers in outcomes]
    return np.asarray(sum(parts))


def _labels_held(
    generator: Generator, chances: Floats, rows: int, repeats: int, names: Sequence[str]
) -> Floats:
    classes, places = len(chances), np.nonzero(chances)
    mass = chances[places]
    amounts = Amounts(np.ones(len(mass), np.int64), mass, mass)
    population = Joint(places[0], (places[1], places[2]), amounts, classes)
    truths, cumulative = _label_differences(population, names), np.cumsum(mass) / mass.sum()
    held = []
    for seed in range(repeats):
        drawn = cumulative.searchsorted(generator.random(rows)).clip(max=len(mass) - 1)
        truth, first, second = (axis[drawn] for axis in places)
        joint = Joint.summing((truth, first, second), Amounts.ones(rows), classes)
        paired = Design(seed=seed).paired_labels(joint, 1 if classes == 2 else None)
        held.append(_holds(paired, names, _label_differences(joint, names), truths))
    return _shares(np.array(held))


def _label_differences(joint: Joint, names: Sequence[str]) -> list[float]:
    counts = [first_group(joint.confusion(model).counts) for model in (0, 1)]
    return [gap(*(float(find(name)(one)) for one in counts)) for name in names]


def _scored(generator: Generator, repeats: int, *, equal: bool) -> Floats:
    held, names = [], ["roc_auc", "average_precision", "log_loss", "brier"]
    for prevalence, area in product(_PREVALENCES, (0.7, 0.95)):
        separation = 2**0.5 * NormalDist().inv_cdf(area)
        separations = np.array([separation, separation if equal else 1.2 * separation])
        population = _scores(generator, _POPULATION, prevalence, separations)
        truths = [0.0] * len(names) if equal else _score_differences(*population, names)
        for rows in _ROWS:
            samples = (_scores(generator, rows, prevalence, separations) for _ in range(repeats))
            held.append(_shares(np.array([_scores_hold(*one, names, truths) for one in samples])))
    return np.array(held)


def _scores(
    generator: Generator, rows: int, prevalence: float, separations: Floats
) -> tuple[Mask, Floats]:
    """Calibrated probabilities from two models with correlated normal noise."""
    is_positive = generator.random(rows) < prevalence
    shared, own = generator.standard_normal(rows), generator.standard_normal((2, rows))
    noise = _SHARED_LUCK**0.5 * shared + (1 - _SHARED_LUCK) ** 0.5 * own
    apart = separations[:, None]
    odds = np.exp(apart * (noise + apart * (is_positive - 0.5))) * prevalence / (1 - prevalence)
    return is_positive, odds / (1 + odds)


def _scores_hold(
    is_positive: Mask, scores: Floats, names: Sequence[str], truths: Sequence[float]
) -> list[float]:
    if is_positive.all() or not is_positive.any():
        return [np.nan] * len(names)
    amounts = Amounts.ones(len(is_positive))
    paired = Design().paired_scores(*(ScoredRows(one, is_positive, amounts) for one in scores))
    return _holds(paired, names, _score_differences(is_positive, scores, names), truths)


def _score_differences(is_positive: Mask, scores: Floats, names: Sequence[str]) -> list[float]:
    def value(name: str, own: Floats) -> float:
        measure = find(name).measure
        if measure.family is Family.ROWS:
            return float(measure(Forecasts(np.where(is_positive, own, 1 - own))).mean())
        runs = (Run(np.sort(own[side])) for side in (is_positive, ~is_positive))
        return float(measure(Ranking(*runs)))

    return [gap(*(value(name, own) for own in scores)) for name in names]


def _holds(
    paired: PairedLabels | PairedScores,
    names: Sequence[str],
    differences: Sequence[float],
    truths: Sequence[float],
) -> list[float]:
    """For each metric, whether its interval holds the true difference; NaN if it has none."""

    def holds(name: str, difference: float, truth: float) -> float:
        evidence = None if np.isnan(difference) else paired.evidence(find(name), difference)
        if not isinstance(evidence, Evidence):
            return np.nan
        low, high = evidence.limits(_ALPHA)
        return float(low <= truth <= high)

    return list(map(holds, names, differences, truths))


def _shares(held: Floats) -> Floats:
    tested = np.count_nonzero(~np.isnan(held), axis=0)
    counts = tested >= _FEWEST_TESTED * len(held)
    return ratio(np.nansum(held, axis=0), np.where(counts, tested, np.nan))
