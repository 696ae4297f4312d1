"""How one column of a sample came from others: as a copy, a cut, a confidence or a mark."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from acierto._sources.columns.column_values import Sample
from acierto._types import Array, Floats, Mask

_ROUNDING = 0.011  # of two scores that are each kept to two decimals
_ROUNDING_OF_SUM = 0.03
_CLEAR_LEAD = 2.0  # standard errors
_MOSTLY = 0.9  # a grader may accept an answer that is spelt otherwise


def is_copy(sample: Sample, column: str, other: str) -> bool:
    (one, another), _ = _complete_rows(sample, [column, other])
    return bool((one == another).all())


def agreement(sample: Sample, column: str, other: str) -> float:
    """Cohen's kappa between two columns of labels; 0 if either holds only one."""
    (one, another), _ = _complete_rows(sample, [column, other])
    if min(len(set(one)), len(set(another))) < 2:
        return 0.0
    chance = sum(np.mean(one == label) * np.mean(another == label) for label in np.unique(one))
    return float((np.mean(one == another) - chance) / (1 - chance))


def margin(sample: Sample, column: str, score: str) -> float:
    """The room between two classes' scores, as a share of the range; negative if they overlap."""
    (classes,), scores = _complete_rows(sample, [column], score)
    labels = np.unique(classes)
    if len(labels) != 2 or not np.ptp(scores):
        return -math.inf
    one, other = (scores[classes == label] for label in labels)
    return float(max(one.min() - other.max(), other.min() - one.max()) / np.ptp(scores))


def is_cut_of(sample: Sample, column: str, score: str) -> bool:
    """Whether a threshold on the score parts the column's two classes."""
    return margin(sample, column, score) >= 0


def is_cut_at(sample: Sample, column: str, score: str, threshold: float) -> bool:
    """Whether this threshold gives the column, but for scores that were rounded onto it."""
    (classes,), scores = _complete_rows(sample, [column], score)
    sides = (set(classes[scores > threshold]), set(classes[scores < threshold]))
    return max(map(len, sides)) < 2 and sides[0].isdisjoint(sides[1])


def is_best_of(sample: Sample, column: str, scores: Sequence[str]) -> bool:
    """Whether each row's class is settled by which of its scores is the highest."""
    grid = _grid(sample, scores)
    clear = (grid == grid.max(axis=0)).sum(axis=0) == 1
    rows = zip(grid.argmax(axis=0).tolist(), sample.labels(column), clear, strict=True)
    pairs = {(best, label) for best, label, is_clear in rows if is_clear and label}
    return len(pairs) == len({best for best, _ in pairs}) == len({label for _, label in pairs})


def sum_to_one(sample: Sample, columns: Sequence[str]) -> bool:
    return bool(columns) and not (abs(_grid(sample, columns).sum(0) - 1) >= _ROUNDING_OF_SUM).any()


def correlation(sample: Sample, one: str, other: str) -> float:
    numbers = _grid(sample, [one, other])
    numbers = numbers[:, np.isfinite(numbers).all(axis=0)]
    is_defined = numbers.shape[1] > 2 and np.ptp(numbers, axis=1).all()
    return abs(float(np.corrcoef(numbers[0], numbers[1])[0, 1])) if is_defined else 0.0


def ranking(sample: Sample, column: str, score: str) -> float:
    """The ROC AUC of the score, either way up, for the column's class that it tells best."""
    (classes,), scores = _complete_rows(sample, [column], score)
    best = 0.5
    for own in (classes == label for label in np.unique(classes)):
        if pairs := own.sum() * (~own).sum():
            others = np.sort(scores[~own])
            below = others.searchsorted(scores[own]) + others.searchsorted(scores[own], "right")
            best = max(best, share := float(below.sum() / 2 / pairs), 1 - share)
    return best


def may_be_confidence(sample: Sample, score: str, truth: str, predicted: str) -> bool:
    """Whether the scores are high enough to be confidence in this prediction.

    A model cut at t is at least t sure of one class and 1 - t of the other, so the least
    confidence in each adds up to 1 or more. Among more classes it can be low.
    """
    (classes,), scores = _complete_rows(sample, [predicted], score)
    if not len(scores) or scores.min() < 0 or scores.max() > 100:
        return False
    shares = scores / 100 if scores.max() > 1 else scores
    least = [shares[classes == label].min() for label in np.unique(classes)]
    if len(least) == 2:
        return bool(sum(least) >= 1 - _ROUNDING)
    return len(sample.profile(truth).labels) > 2 or bool(min(least) >= 0.5)


def surer_when_right(sample: Sample, score: str, truth: str, predicted: str) -> bool | None:
    """Whether right answers score higher in each predicted class; None if the rows do not say.

    Confidence does. The positive class's score does the opposite among the unflagged rows.
    """
    (actual, answers), scores = _complete_rows(sample, [truth, predicted], score)
    leads = [_lead(scores[answers == c], actual[answers == c] == c) for c in np.unique(answers)]
    least = min(leads, default=0.0)
    return least > 0 if len(leads) == 2 and abs(least) > _CLEAR_LEAD else None


def ranks_positives_first(sample: Sample, score: str, column: str) -> bool:
    """Whether the positive class clearly outscores the other; either may be it, unless one is 1."""
    (classes,), scores = _complete_rows(sample, [column], score)
    lead = _lead(scores, classes == "1") if "1" in classes else _lead(scores, classes == classes[0])
    return (lead if "1" in classes else abs(lead)) >= _CLEAR_LEAD


def marks_answers(sample: Sample, score: str, truth: str, predicted: str) -> bool:
    """Whether a score of 0 or 1 says which predictions are right, and is not their copy."""
    (actual, answers), scores = _complete_rows(sample, [truth, predicted], score)
    if not len(scores):
        return False
    marked = scores > 0
    share = float(np.mean(marked == (actual == answers)))
    repeats = max(float(np.mean(marked == (answers == label))) for label in np.unique(answers))
    return share == 1 or share >= _MOSTLY > repeats


def respelt(sample: Sample, column: str, like: str) -> Sample:
    """The sample with one column's classes spelt as another's: fraud and legit as 1 and 0."""
    (own, other), _ = _complete_rows(sample, [column, like])
    own_rows, other_rows = Counter(own), Counter(other)
    beyond_chance = {
        pair: rows - own_rows[pair[0]] * other_rows[pair[1]] / len(own)
        for pair, rows in sorted(Counter(zip(own, other, strict=True)).items())
    }
    pairs: dict[str, str] = {}
    for label, partner in sorted(beyond_chance, key=beyond_chance.__getitem__, reverse=True):
        if label not in pairs and partner not in pairs.values():
            pairs[label] = partner
    labels = [str(pairs.get(label, label)) for label in sample.labels(column)]
    return Sample(lambda: {**sample.values, column: labels})


def _lead(scores: Floats, chosen: Mask) -> float:
    """By how many standard errors the chosen rows outscore the others."""
    if len(np.unique(chosen)) < 2 or not np.ptp(scores):
        return 0.0
    return float(np.corrcoef(scores, chosen)[0, 1] * math.sqrt(len(scores) - 1))


def _grid(sample: Sample, columns: Sequence[str]) -> Floats:
    return np.array(list(map(sample.numbers, columns)))


def _complete_rows(
    sample: Sample, labels: Sequence[str], score: str | None = None
) -> tuple[list[Array], Floats]:
    """Columns of labels and a score, on the rows that have them all."""
    columns = list(map(sample.labels, labels))
    scores = np.zeros(len(columns[0])) if score is None else sample.numbers(score)
    kept = np.isfinite(scores) & np.all([column != "" for column in columns], axis=0)
    return [column[kept] for column in columns], scores[kept]
