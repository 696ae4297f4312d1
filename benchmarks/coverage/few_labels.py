"""Whether the intervals hold when few rows are labelled, and how wide a judge leaves them."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.special import expit
from sklearn import metrics as sklearn_metrics

import acierto
from acierto._analysis.model.models import model_of
from acierto._analysis.records import Sampling
from acierto._measures.catalogue import find
from benchmarks.coverage.record import SIZES, Record
from benchmarks.harness import Figure

ROWS = 10_000
JUDGES = (0.5, 0.85, 0.97)  # how often each is right
LOPSIDED = 6  # how many times likelier the favoured rows are to be labelled
EXACT = {
    "accuracy": sklearn_metrics.accuracy_score,
    "precision": sklearn_metrics.precision_score,
    "recall": sklearn_metrics.recall_score,
    "f1": sklearn_metrics.f1_score,
    "mcc": sklearn_metrics.matthews_corrcoef,
    "prevalence": lambda truth, _, sample_weight: np.average(truth, weights=sample_weight),
    "balanced_accuracy": sklearn_metrics.balanced_accuracy_score,
    "f1_macro": lambda *rows, **weights: sklearn_metrics.f1_score(
        *rows, average="macro", **weights
    ),
}
OF_TWO = ("accuracy", "precision", "recall", "f1", "mcc", "prevalence")
OF_MANY = ("accuracy", "balanced_accuracy", "f1_macro", "mcc")
OF_SCORES = {
    "roc_auc": sklearn_metrics.roc_auc_score,
    "average_precision": sklearn_metrics.average_precision_score,
    "brier": sklearn_metrics.brier_score_loss,
    "log_loss": sklearn_metrics.log_loss,
}


class Population:
    """The chance of each truth with each answer of some models, which err independently."""

    def __init__(self, shares, *skills):
        classes = len(shares)
        self.truth, *self.answers = np.indices([classes] * (len(skills) + 1)).reshape(
            len(skills) + 1, -1
        )
        self.chances = np.array(shares)[self.truth]
        for answer, skill in zip(self.answers, skills, strict=True):
            self.chances *= np.where(answer == self.truth, skill, (1 - skill) / (classes - 1))

    def exact(self, name, model=0):
        return EXACT[name](self.truth, self.answers[model], sample_weight=self.chances)

    def sample(self, generator, labels, odds=1):
        """The truth, the answers and the count of each kind of row; -1 is no label."""
        rows = generator.multinomial(ROWS, self.chances)
        wanted = np.where(self.answers[0] == 1, odds, 1)
        known = generator.binomial(rows, np.minimum(1, labels * wanted / (rows @ wanted)))
        count = np.append(known, rows - known)
        columns = (np.append(self.truth, 0 * rows - 1), *np.tile(self.answers, 2), count)
        return [column[count > 0] for column in columns]


def estimated(truth, *answers, **columns):
    """Only the figures that are asked for are worked out, which a full report would not allow."""
    tally = acierto.tally(truth, *answers, missing="estimate", missing_value=-1, **columns)
    return model_of(tally._counted, Sampling())


def _recorded(record, scenario, model, truths):
    for name, truth in truths.items():
        found = model.estimate(find(name))
        record.add(scenario, name, truth, found.low, found.high)


def _of_answers(work, populations, names, repeats):
    record, generator = Record(), np.random.default_rng(0)
    for at, population in enumerate(populations):
        truths = {name: population.exact(name) for name in names}
        classes = range(population.truth.max() + 1)
        for labels, odds, _ in product(SIZES, (1, LOPSIDED), range(repeats)):
            truth, predicted, judge, count = population.sample(generator, labels, odds)
            model = estimated(truth, predicted, judge=judge, count=count, labels=classes)
            _recorded(record, (at, labels, odds), model, truths)
    yield from record.figures(work, names, 0.88, 0.94)


def two_classes(repeats: int) -> Iterator[Figure]:
    rates = (0.05, 0.5, 0.95)
    populations = [Population([1 - p, p], 0.85, judge) for p, judge in product(rates, JUDGES)]
    yield from _of_answers("Few labels, two classes", populations, OF_TWO, repeats)


def many_classes(repeats: int) -> Iterator[Figure]:
    uneven = 1 / np.arange(1, 9) / (1 / np.arange(1, 9)).sum()
    kinds = (([0.5, 0.3, 0.2], 0.7, 0.9), (uneven, 0.93, 0.97), (uneven, 0.7, 1 / 8))
    populations = [Population(*kind) for kind in kinds]
    yield from _of_answers("Few labels, many classes", populations, OF_MANY, repeats)


def _scored(generator, rows, rate):
    truth = (generator.random(rows) < rate) * 1
    evidence = generator.normal(1.8 * truth - 0.9)
    return truth, expit(1.8 * evidence + np.log(rate / (1 - rate)))


def _of_scores(favoured_from, odds_tried, repeats):
    record, generator = Record(), np.random.default_rng(0)
    for rate in (0.05, 0.4):
        truth, score = _scored(generator, 400_000, rate)
        truths = {name: exact(truth, score) for name, exact in OF_SCORES.items()}
        truths |= {name: EXACT[name](truth, score >= 0.5) for name in ("recall", "accuracy")}
        for labels, odds, _ in product(SIZES, odds_tried, range(repeats)):
            truth, score = _scored(generator, ROWS // 2, rate)
            wanted = np.where(score >= favoured_from, odds, 1)
            is_known = generator.random(len(truth)) < labels * wanted / wanted.sum()
            model = estimated(np.where(is_known, truth, -1), score=score, labels=(0, 1))
            _recorded(record, (rate, labels, odds), model, truths)
    return record, truths


def scores(repeats: int) -> Iterator[Figure]:
    record, names = _of_scores(0.5, (1, LOPSIDED), repeats)
    yield from record.figures("Few labels, scores", names, 0.88, 0.94)


def untold_cut(repeats: int) -> Iterator[Figure]:
    """The favoured rows score 0.3 or more, though the model flags from 0.5 and nobody says so."""
    record, names = _of_scores(0.3, (LOPSIDED,), repeats)
    yield from record.figures("Few labels, favoured from an untold score", names)


def pairs(repeats: int) -> Iterator[Figure]:
    record, generator, names = Record(), np.random.default_rng(0), ("accuracy", "mcc")
    for shares, labels in product(([0.8, 0.2], [0.4, 0.3, 0.2, 0.1]), SIZES):
        population = Population(shares, 0.85, 0.8, 0.9)
        truths = {name: population.exact(name, 1) - population.exact(name) for name in names}
        for _ in range(repeats):
            truth, old, new, judge, count = population.sample(generator, labels)
            models = {"old": old, "new": new}
            try:
                result = acierto.compare(truth, models, judge=judge, count=count, missing_value=-1)
            except acierto.InputError:  # some kind of row got no label
                continue
            for name in names:
                found = result["new"][name]
                record.add((len(shares), labels), name, truths[name], found.low, found.high)
    yield from record.figures("Few labels, differences", names, 0.88, 0.94)


def _width(estimate):
    return estimate.high - estimate.low


def widths(repeats: int) -> Iterator[Figure]:
    from ppi_py import ppi_mean_ci

    generator = np.random.default_rng(0)
    for skill in (0.5, 0.7, 0.85, 0.9, 0.97):
        ratios, held = [], []
        for rate in (0.3, 0.5, 0.7):
            population, ours, theirs = Population([1 - rate, rate], skill), 0, 0
            for _ in range(repeats // 4):
                truth, judge, count = population.sample(generator, 100)
                ours += _width(estimated(truth, judge, count=count).estimate(find("prevalence")))
                truth, judge = np.repeat([truth, judge], count, axis=1) * 1.0
                known = truth >= 0
                low, high = ppi_mean_ci(truth[known], judge[known], judge[~known], alpha=0.05)
                theirs += (high - low).item()
                held.append(low <= rate <= high)
            ratios.append(ours / theirs)
        work = f"A pass rate from 100 labels and a judge that is right {skill:.0%} of the time"
        yield Figure(work, "width over ppi_py's", max(ratios), at_most=1.1)
        yield Figure(work, "ppi_py's coverage", np.mean(held))

    ratios = []
    for rate in (0.05, 0.5, 0.95):
        population, judged, alone = Population([1 - rate, rate], 0.85, 0.5), 0, 0
        for _ in range(repeats // 4):
            truth, predicted, judge, count = population.sample(generator, 150)
            model = estimated(truth, predicted, judge=judge, count=count)
            judged += _width(model.estimate(find("accuracy")))
            known = truth >= 0
            alone += _width(
                acierto.evaluate(truth[known], predicted[known], count=count[known])["accuracy"]
            )
        ratios.append(judged / alone)
    work = "A useless judge and 150 labels"
    yield Figure(work, "width over that with none", max(ratios), at_most=1.1)


def figures(repeats: int) -> Iterator[Figure]:
    for part in (two_classes, many_classes, scores, untold_cut, pairs, widths):
        yield from part(repeats // 2)
