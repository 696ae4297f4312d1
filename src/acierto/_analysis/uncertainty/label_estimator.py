"""The former way to a design's label estimator."""

from typing import cast

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty import labels
from acierto._analysis.uncertainty.design import Design


def LabelEstimator(confusion: Confusion, positive: int, how: Sampling) -> labels.LabelEstimator:
    return cast(Design, how).labels(confusion, positive)
