"""Changes class by class. Unlike other figures, a class's recall does not move with the mix."""

from typing import NamedTuple

import numpy as np

from acierto._analysis.differences import Difference
from acierto._analysis.model.confusion import Confusion
from acierto._analysis.monitor.sides import Sides
from acierto._analysis.monitor.unpaired import change_in
from acierto._analysis.records import Estimate, Sampling
from acierto._analysis.uncertainty.label_estimator import LabelEstimator
from acierto._measures.catalogue import find
from acierto._types import Label, Mask


class ClassChange(NamedTuple):
    label: Label
    change: Difference


def balanced_change(then: Confusion, now: Confusion, period: int, sampling: Sampling) -> Difference:
    """The change in mean recall over the classes that are true on both sides.

    Over all classes, it would move whenever an easy or a hard one came or went.
    """
    shared = (then.counts.support[0] > 0) & (now.counts.support[period] > 0)
    before = _mean_recall(then, 0, shared, sampling)
    after = _mean_recall(now, period, shared, sampling)
    return change_in(find("balanced_accuracy"), before, after, sampling)


def changes_by_class(sides: Sides, name: str) -> list[ClassChange]:
    """Those that are beyond chance, allowing for the number of classes. The largest comes first."""
    metric, labels = find(name), sides.then.labels
    if not sides.have_predictions:
        return []
    careful = sides.for_tests(len(labels))
    then, now = careful.then.by_class(metric), careful.now.by_class(metric)
    found = (
        ClassChange(label, change_in(metric, then[at], now[at], careful.now.sampling))
        for at, label in enumerate(labels)
    )
    return sorted(
        (one for one in found if one.change.verdict != "undecided"),
        key=lambda one: -abs(one.change.difference),
    )


def _mean_recall(confusion: Confusion, group: int, classes: Mask, sampling: Sampling) -> Estimate:
    if not (count := int(classes.sum())):
        return Estimate(np.nan, reason="no_rows")
    cells, groups, cluster = confusion, confusion.group, None
    if (parts := confusion.parts) and parts.cells:
        cells = parts.cells
        groups, cluster = parts.group[cells.group], parts.cluster[cells.group]
    kept = (groups == group) & classes[cells.truth]
    # Any other prediction is a miss, and no class of its own.
    place = np.append(np.where(classes, np.cumsum(classes) - 1, count), count)
    keys = (0 * groups[kept], place[cells.truth[kept]], place[cells.predicted[kept]])
    own = Confusion.summing(
        keys, cells.amounts[kept], 1, count, None if cluster is None else cluster[kept]
    )
    return LabelEstimator(own, 0, sampling).estimate(find("balanced_accuracy"))[0]
