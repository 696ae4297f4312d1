"""The margins that a gate can be meant to have."""

import math
from collections.abc import Sequence

from acierto._errors import refusal
from acierto._measures.metric import Metric


def check_margin(margin: float | None, gated: Sequence[Metric]) -> None:
    if margin is None:
        return
    if not gated:
        raise refusal("compare.errors.margin_alone")
    if len({metric.measure.is_money for metric in gated}) > 1:
        raise refusal("compare.errors.margin_of_two_units")
    for metric in gated:
        least, most = metric.measure.range
        if math.isfinite(most - least) and margin >= most:
            raise refusal("compare.errors.margin_too_large", margin=margin, name=metric.name)
