"""The four counts, and any metric of them, along a ranking's thresholds."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from acierto._analysis.model.confusion import ClusterParts, Confusion, merged_to_fit
from acierto._analysis.uncertainty.delong import squared
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._errors import refusal
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts, Matrix
from acierto._measures.labels import lift, recall
from acierto._measures.measure import Family
from acierto._measures.metric import Metric
from acierto._tally.ranking import Ranking
from acierto._types import Array, Floats, Mask


def counts_from(ranking: Ranking, tp: Floats, fp: Floats) -> Counts:
    return Counts(tp, fp, ranking.positives.total - tp, ranking.negatives.total - fp)


def counts_at(ranking: Ranking, thresholds: Floats) -> Counts:
    """NaN, which sorts above every score, stands for flagging nobody."""
    tp, fp = (run.mass_from(thresholds) for run in ranking)
    return counts_from(ranking, tp, fp)


def confusion_at(ranking: Ranking, thresholds: Floats) -> Confusion:
    squares = counts_at(squared(ranking), thresholds) if ranking.is_weighted else None
    parts = _parts_at(ranking, thresholds) if ranking.has_parts else None
    return Confusion.of_counts(counts_at(ranking, thresholds), squares, parts)


def _parts_at(ranking: Ranking, thresholds: Floats) -> ClusterParts:
    """The work is thresholds by clusters, so callers pass few thresholds."""
    if not ranking.is_clustered:
        ranking = Ranking(*(replace(run, clusters=run.strata) for run in ranking))
    rows, order = ScoredRows.of(ranking), thresholds.argsort()
    assert rows.clusters is not None
    cluster = np.cumsum(np.bincount(rows.clusters) > 0)[rows.clusters] - 1
    cluster = merged_to_fit(cluster, 2 * len(thresholds))
    reached = thresholds[order].searchsorted(rows.scores, "right")
    shape = (2, len(thresholds) + 1, int(cluster.max()) + 1)
    places = np.ravel_multi_index((rows.is_positive, reached, cluster), shape)
    below = np.bincount(places, rows.mass, math.prod(shape)).reshape(shape).cumsum(axis=1)
    (tn, fn), (fp, tp) = (
        side[:, order.argsort()] for side in (below[:, :-1], below[:, -1:] - below[:, :-1])
    )
    return ClusterParts.of_counts(Counts(tp, fp, fn, tn))


def rescaled(counts: Counts, growth: Floats, positive_index: int) -> Counts:
    """The positive class's counts, were each of the two classes that many times as large."""
    own, other = growth[positive_index], growth[1 - positive_index]
    return Counts(counts.tp * own, counts.fp * other, counts.fn * own, counts.tn * other)


def value_of(metric: Metric, counts: Counts, positive_index: int = 1) -> Floats:
    """A label metric from the positive class's counts. Only `cost` minds which class that is."""
    if metric.of_one_class:
        return metric.measure(counts)
    if metric.measure.family is Family.MATRIX:
        square = np.array([[counts.tn, counts.fp], [counts.fn, counts.tp]])
        square = square if positive_index else square[::-1, ::-1]
        return metric.measure(Matrix.from_square(np.moveaxis(square, (0, 1), (-2, -1))))
    return metric(counts.both_classes())


def is_unbounded(metric: Metric, counts: Counts) -> Mask:
    """Where a ratio such as lr_positive has no value because it divides hits by no errors."""
    measure = metric.measure
    if measure.better == "lower" or measure.range != (0, np.inf):
        return np.zeros(np.shape(counts.tp), bool)
    classes = counts.map(lambda c: c[..., None]) if metric.of_one_class else counts.both_classes()
    if metric.average == "micro":
        classes = classes.map(lambda c: c.sum(axis=-1, keepdims=True))
    return np.asarray((np.isnan(measure(classes)) & (classes.tp > 0)).any(axis=-1))


def check_varies(metric: Metric) -> None:
    if metric.measure.family.needs_scores or metric.average == "samples":
        raise refusal("errors.metric_ignores_threshold", name=metric.name)


def threshold_table(ranking: Ranking, metrics: Sequence[Metric]) -> dict[str, Array]:
    """One row for each distinct score, from the highest."""
    for metric in metrics:
        check_varies(metric)
    metrics = [*map(find, ("precision", "recall", "f1", "fpr")), *metrics]
    thresholds, tp, fp = (values[1:] for values in ranking.steps())
    counts = counts_from(ranking, tp, fp)
    shown = counts if ranking.is_weighted else counts.map(lambda c: c.astype(np.int64))
    return {
        "threshold": thresholds,
        **shown._asdict(),
        **{metric.name: value_of(metric, counts) for metric in metrics},
        "lift": lift(counts),
        "gain": recall(counts),
    }
