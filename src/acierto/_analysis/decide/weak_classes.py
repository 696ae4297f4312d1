"""Classes that a promise about all the accepted answers does not protect."""

from collections.abc import Iterator, Sequence

import numpy as np

from acierto._analysis import findings
from acierto._analysis.model.base import Model
from acierto._analysis.model.confusion import Confusion
from acierto._analysis.records import Finding
from acierto._analysis.rules import Rule
from acierto._measures.catalogue import find

_FAR = 2  # times the errors that the promise allows
_SIDES = ("precision", "recall")  # the answers that name a class, and the rows that are of it


def about_weak_classes(
    model: Model, accepted: Confusion, rules: Sequence[Rule]
) -> Iterator[Finding]:
    """On each side, the worst of the classes that fall far short, and beyond chance."""
    bounds = [
        rule.bound if rule.at_least else 1 - rule.bound
        for rule in rules
        if rule.metric.measure.counts_hits
        and rule.at_least == (rule.metric.measure.better == "higher")
    ]
    if not bounds:
        return
    promised = max(bounds)
    sampling = model.sampling.for_one_sided(len(_SIDES) * accepted.classes)
    estimator = sampling.labels(accepted.one_against_rest(), 1)
    for side in _SIDES:
        right = estimator.estimate(find(side))
        is_short = (right.high < promised) & (1 - right.value >= _FAR * (1 - promised))
        if len(short := np.flatnonzero(is_short)):
            short = short[right.value[short].argsort(kind="stable")]
            labels = [model.labels[at] for at in short.tolist()]
            yield findings.finding(
                "class_falls_short",
                kind=side,
                label=labels[0],
                value=float(right.value[short[0]]),
                promised=promised,
                classes=len(labels),
                rule=f"{side}[{labels[0]}]>={promised:.12g}",
            )
