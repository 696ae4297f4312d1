"""Changes class by class. Unlike other figures, a class's recall does not move with the mix."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from acierto._analysis.differences import Difference
from acierto._analysis.model.base import Model
from acierto._analysis.model.confusion import Confusion
from acierto._analysis.monitor.unpaired import change_in
from acierto._analysis.records import Estimate, Estimates
from acierto._analysis.uncertainty.intervals.wilson import newcombe
from acierto._measures.catalogue import find
from acierto._measures.metric import Metric
from acierto._types import Label, Mask

_ONE_CLASS = Estimate(np.nan, reason="one_true_class")


class ClassChange(NamedTuple):
    label: Label
    change: Difference


class ByClass:
    """The reference's figures are worked out once, however many periods are set against them."""

    def __init__(self, then: Model, now: Model) -> None:
        self._then, self._now = then, now
        self._for_each_class = now.sampling.for_tests(len(then.labels))
        self._of_reference = cache(lambda name: self._estimator(then, None)(find(name)))
        self._of_period = lru_cache(1)(lambda period: self._estimator(now, period))
        self._mean_of_reference = cache(lambda shared: _mean_recall(then, None, np.array(shared)))

    def __reduce__(self) -> tuple[type["ByClass"], tuple[Model, Model]]:
        """Results pickle, and caches do not."""
        return ByClass, (self._then, self._now)

    def balanced_change(self, period: int | None, before: Estimate, after: Estimate) -> Difference:
        """The change in mean recall over the classes that are true on both sides.

        Over all classes, it would move whenever an easy or a hard one came or went. A two-class
        task needs both, since one class's recall says nothing of the balance between them.
        """
        then, now = _true_classes(self._then, None), _true_classes(self._now, period)
        if self._now.kind != "binary":
            before = self._mean_of_reference(tuple((then & now).tolist()))
            after = _mean_recall(self._now, period, then & now)
        else:
            before, after = (
                (before if then.all() else _ONE_CLASS),
                (after if now.all() else _ONE_CLASS),
            )
        return change_in(find("balanced_accuracy"), before, after, self._now.sampling)

    def changes(self, name: str, period: int | None = None) -> list[ClassChange]:
        """Those beyond chance, allowing for the number of classes. The largest comes first."""
        if not (self._then.counts and self._now.counts):
            return []
        metric, labels, sampling = find(name), self._then.labels, self._for_each_class
        then, now = self._of_reference(name), self._of_period(period)(metric)
        gaps, (below, above) = now.value - then.value, newcombe(now, then)
        found = (
            ClassChange(labels[at], change_in(metric, then[at], now[at], sampling))
            for at in np.flatnonzero((gaps > below) | (-gaps > above)).tolist()
        )
        return sorted(found, key=lambda one: -abs(one.change.difference))

    def recalls(self, label: Label, periods: range) -> list[Estimate]:
        """One class's, in the reference and then in each of these periods."""
        found = (self._of_period(at)(find("recall")) for at in periods)
        place = list(self._then.labels).index(label)
        return [one[place] for one in (self._of_reference("recall"), *found)]

    def differ(self, period: int | None) -> bool:
        return bool((_true_classes(self._then, None) != _true_classes(self._now, period)).any())

    def _estimator(self, side: Model, period: int | None) -> Callable[[Metric], Estimates]:
        design = side.sampling.for_tests(len(self._then.labels))
        return replace(side, sampling=design).class_estimates(period)


def _true_classes(side: Model, period: int | None) -> Mask:
    confusion = side.estimator(by_group=period is not None).confusion
    return np.asarray(confusion.counts.support[period or 0] > 0)


def _mean_recall(side: Model, period: int | None, classes: Mask) -> Estimate:
    if not (count := int(classes.sum())):
        return Estimate(np.nan, reason="no_rows")
    confusion = side.estimator(by_group=period is not None).confusion
    truth, predicted, amounts, cluster = confusion.entries(period)
    kept = classes[truth]
    # Any other prediction is a miss, and no class of its own.
    place = np.append(np.where(classes, np.cumsum(classes) - 1, count), count)
    keys = (0 * truth[kept], place[truth[kept]], place[predicted[kept]])
    own = Confusion.summing(
        keys, amounts[kept], 1, count, None if cluster is None else cluster[kept]
    )
    return side.sampling.labels(own, 0).estimate(find("balanced_accuracy"))[0]
