"""The `margin` of a call: one drop for every gate, or one for each metric."""

from collections.abc import Mapping, Sequence
from typing import Any

from acierto._analysis.compare.margin import GateMargins
from acierto._errors import refusal
from acierto._measures.catalogue import traits_of
from acierto._measures.metric import Metric
from acierto._measures.wording import once_each
from acierto._reading.options import number, several


def margins_of(margin: Any, gated: Sequence[Metric]) -> GateMargins:
    """From a number, a dict by metric, or a list of both as the command line gives it."""
    given = [margin] if isinstance(margin, Mapping) or hasattr(margin, "dtype") else several(margin)
    plain = {number("margin", one, "amount") for one in given if not isinstance(one, Mapping)}
    named = {
        (traits_of(name).name, number("margin", drop, "amount"))
        for one in given
        if isinstance(one, Mapping)
        for name, drop in one.items()
    }
    if len(plain) > 1 or len(once_each(name for name, _ in named)) < len(named):
        raise refusal("compare.errors.margin_twice")
    margins = GateMargins(dict(named), next(iter(plain), None))
    margins.check(gated)
    return margins
