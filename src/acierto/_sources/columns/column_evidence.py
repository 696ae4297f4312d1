"""What the first rows show of how one column came from others: a cut, a confidence, a mark."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from acierto._sources.columns.column_values import Sample, is_missing, rough_label, rough_number
from acierto._tally.ranking import Ranking, Run
from acierto._types import Array, Floats, Mask

_ROUNDING = 0.011  # of two scores that are each kept to two decimals
_RELATED = 0.3  # a kappa that an unrelated feature seldom reaches
_CLEAR = 2.0  # standard errors
_FEWEST_FOR_MARGIN = 30
_NARROW_MARGIN = 0.05  # as a share of the scores' range
# How well a score must tell the classes of a column apart, as a ROC AUC.
_AS_A_PREDICTION, _AS_A_FEATURE = 0.85, 0.7
_MOSTLY = 0.9  # a grader may accept an answer that is spelt otherwise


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
    return least > 0 if len(leads) == 2 and abs(least) > _CLEAR else None


def seems_predicted(sample: Sample, column: str, rival: str, scores: Sequence[str]) -> bool:
    """Whether the scores seem to have produced `column`, which would leave `rival` as the truth."""
    values = sample.profile(rival)
    shares_spelling = values.resembles(sample.profile(column))
    names_classes = shares_spelling and not values.generic
    sample = sample if shares_spelling else respelt(sample, rival, like=column)
    (own, other), _ = _complete_rows(sample, [column, rival])
    if (own == other).all():
        return False  # either gives the same figures
    related = names_classes or _kappa(own, other) >= _RELATED
    if len(scores) > 1:
        return related and _follows_best_score(sample, column, scores)
    if not sample.profile(column).varies:
        return _seems_sorted_by_prediction(sample, column, rival, scores[0])
    if (margin := _margin(sample, column, scores[0])) >= 0:
        # A perfect model leaves room between the classes. A threshold falls among the scores.
        return related or (margin < _NARROW_MARGIN and len(own) >= _FEWEST_FOR_MARGIN)
    return _seems_confidence_in(sample, column, rival, scores[0], related)


def follows_scores(sample: Sample, column: str, scores: Sequence[str]) -> bool | None:
    """Whether a column goes with these scores as a prediction does; None if that is unclear."""
    order = max(_share_in_order(sample, column, score) for score in scores)
    return True if order >= _AS_A_PREDICTION else False if order < _AS_A_FEATURE else None


def class_pairs(sample: Sample, column: str, like: str) -> dict[str, str]:
    """Each class of one column, with the class of another that it most often shares a row with."""
    (own, other), _ = _complete_rows(sample, [column, like])
    own_rows, other_rows = Counter(own), Counter(other)
    beyond_chance = {
        pair: rows - own_rows[pair[0]] * other_rows[pair[1]] / len(own)
        for pair, rows in Counter(zip(own, other, strict=True)).items()
    }
    pairs: dict[str, str] = {}
    for label, partner in sorted(beyond_chance, key=beyond_chance.__getitem__, reverse=True):
        if label not in pairs and partner not in pairs.values():
            pairs[label] = partner
    return pairs


def respelt(sample: Sample, column: str, like: str) -> Sample:
    """The sample with one column's classes spelt as another's: fraud and legit as 1 and 0."""
    pairs = class_pairs(sample, column, like)
    labels = [pairs.get(rough_label(value), value) for value in sample.values[column]]
    return Sample(lambda: {**sample.values, column: labels})


def is_cut_of(sample: Sample, column: str, score: str) -> bool:
    """Whether a threshold on the score parts the column's two classes."""
    return _margin(sample, column, score) >= 0


def is_cut_at(sample: Sample, column: str, score: str, threshold: float) -> bool:
    """Whether this threshold gives the column, but for scores that were rounded onto it."""
    (classes,), scores = _complete_rows(sample, [column], score)
    sides = (set(classes[scores > threshold]), set(classes[scores < threshold]))
    return max(map(len, sides)) < 2 and sides[0].isdisjoint(sides[1])


def marks_answers(sample: Sample, score: str, truth: str, predicted: str) -> bool:
    """Whether a score is only 1 where the prediction is right and 0 where it is wrong."""
    if not set(sample.profile(score).numbers) <= {0, 1, 100}:
        return False
    (actual, answers), scores = _complete_rows(sample, [truth, predicted], score)
    if not len(scores):
        return False
    marked = scores > 0
    agreement = float(np.mean(marked == (actual == answers)))
    # A score of 0 or 1 may also be the prediction over again.
    repeats = max(float(np.mean(marked == (answers == label))) for label in np.unique(answers))
    return agreement == 1 or agreement >= _MOSTLY > repeats


def agreement(sample: Sample, column: str, other: str) -> float:
    """Cohen's kappa between two columns of labels; 0 if either holds only one."""
    (one, another), _ = _complete_rows(sample, [column, other])
    return _kappa(one, another) if min(len(set(one)), len(set(another))) > 1 else 0.0


def _seems_sorted_by_prediction(sample: Sample, column: str, rival: str, score: str) -> bool:
    """Rows of one true class have scores on both sides of a half; of one predicted class, not."""
    (own, other), scores = _complete_rows(sample, [column, rival], score)
    one_sided = (scores >= 0.5).all() or (scores <= 0.5).all()
    return bool(one_sided and abs(_lead(scores, own == other)) > _CLEAR)


def _seems_confidence_in(
    sample: Sample, column: str, rival: str, score: str, related: bool
) -> bool:
    if not (sample.profile(score).fractional and may_be_confidence(sample, score, rival, column)):
        return False
    (own,), scores = _complete_rows(sample, [column], score)
    classes = np.unique(own)
    if len(classes) != 2:
        return related
    if surer_when_right(sample, score, rival, column):
        return True
    # What is left is an ordinary score that happens to be high, if it ranks the positives first.
    positive = "1" if "1" in classes else None
    lead = _lead(scores, own == (positive or classes[0]))
    return (lead if positive else abs(lead)) < _CLEAR


def _margin(sample: Sample, column: str, score: str) -> float:
    """The room between two classes' scores, as a share of the range; negative if they overlap."""
    (classes,), scores = _complete_rows(sample, [column], score)
    labels = np.unique(classes)
    if len(labels) != 2 or not np.ptp(scores):
        return -math.inf
    one, other = (scores[classes == label] for label in labels)
    return float(max(one.min() - other.max(), other.min() - one.max()) / np.ptp(scores))


def _follows_best_score(sample: Sample, column: str, scores: Sequence[str]) -> bool:
    """Whether each row's class is settled by which of its scores is the highest."""
    grid = np.array([[rough_number(value) for value in sample.values[c]] for c in scores])
    clear = (grid == grid.max(axis=0)).sum(axis=0) == 1
    rows = zip(grid.argmax(axis=0).tolist(), sample.values[column], clear, strict=True)
    pairs = {(best, rough_label(v)) for best, v, is_clear in rows if is_clear and not is_missing(v)}
    return len(pairs) == len({best for best, _ in pairs}) == len({label for _, label in pairs}) > 1


def _share_in_order(sample: Sample, column: str, score: str) -> float:
    """The ROC AUC of the score, either way up, for the column's class that it tells best."""
    (classes,), scores = _complete_rows(sample, [column], score)
    best = 0.5
    for own in (classes == label for label in np.unique(classes)):
        if pairs := own.sum() * (~own).sum():
            steps = Ranking(Run(np.sort(scores[own])), Run(np.sort(scores[~own]))).steps()
            best = max(best, share := float(steps.pairs_in_order() / pairs), 1 - share)
    return best


def _kappa(one: Array, other: Array) -> float:
    chance = sum(np.mean(one == label) * np.mean(other == label) for label in np.unique(one))
    return float((np.mean(one == other) - chance) / (1 - chance))


def _lead(scores: Floats, chosen: Mask) -> float:
    """By how many standard errors the chosen rows outscore the others."""
    if len(np.unique(chosen)) < 2 or not np.ptp(scores):
        return 0.0
    return float(np.corrcoef(scores, chosen)[0, 1] * math.sqrt(len(scores) - 1))


def _complete_rows(
    sample: Sample, labels: Sequence[str], score: str | None = None
) -> tuple[list[Array], Floats]:
    """Columns of labels and a score, on the rows that have them all."""
    columns = [
        np.array(["" if is_missing(v) else rough_label(v) for v in sample.values[name]], object)
        for name in labels
    ]
    scores = np.zeros(len(columns[0]))
    if score is not None:
        scores = np.array([rough_number(value) for value in sample.values[score]])
    kept = np.isfinite(scores) & np.all([column != "" for column in columns], axis=0)
    return [column[kept] for column in columns], scores[kept]
