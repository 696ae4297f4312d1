"""Gates with a margin: which margins can be meant, and how many rows would settle one."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from acierto._analysis.differences import Gate
from acierto._analysis.uncertainty.paired.labels import PairedLabels
from acierto._analysis.uncertainty.sample_size import Size
from acierto._errors import refusal
from acierto._measures.metric import Metric
from acierto._measures.wording import are_one_metric

_MANY_COPIES = 1_000_000  # at which the allowance for unseen rows is as good as gone


@dataclass(frozen=True)
class GateMargins:
    """The drop that each gate accepts."""

    by_metric: Mapping[str, float]
    others: float | None = None

    def of(self, metric: str) -> float | None:
        own = (drop for name, drop in self.by_metric.items() if are_one_metric(name, metric))
        return next(own, self.others)

    def check(self, gated: Sequence[Metric]) -> None:
        for name in self.by_metric:
            if not any(are_one_metric(name, metric.name) for metric in gated):
                raise refusal("compare.errors.margin_of_no_gate", name=name)
        rest = [one for one in gated if GateMargins(self.by_metric).of(one.name) is None]
        if self.others is not None and not rest:
            raise refusal("compare.errors.margin_alone")
        if self.others is not None and len({metric.measure.is_money for metric in rest}) > 1:
            raise refusal("compare.errors.margin_of_two_units")
        for metric in gated:
            (least, most), margin = metric.measure.range, self.of(metric.name)
            if margin is not None and math.isfinite(most - least) and margin >= most:
                raise refusal("compare.errors.margin_too_large", margin=margin, name=metric.name)


def tried_on_copies(gate: Gate, paired: PairedLabels, metric: Metric, alpha: float) -> Gate:
    """The gate, with the fewest copies of its rows that pass it, if those are fewer than it says.

    Where two models seldom disagree, the interval is mostly an allowance for unseen rows. That
    shrinks faster than the root of the rows, which `Pilot.needed` assumes.
    """
    needed, pilot, margin, joint = gate.needed, gate.pilot, gate.margin, paired.joint
    if not (needed and pilot and margin) or needed.clusters or metric.measure.is_money:
        return gate

    def reach(copies: int) -> float:
        more = replace(joint, amounts=joint.amounts.map(lambda amount: amount * copies))
        evidence = replace(paired, joint=more).evidence(metric, gate.outcome.difference)
        assert not isinstance(evidence, str)  # more rows take no test away
        low, high = evidence.limits(alpha)
        copied = replace(gate, outcome=replace(gate.outcome, low=low, high=high))
        return copied.largest_drop - gate.drop

    luck = pilot.allowance * reach(_MANY_COPIES) * math.sqrt(_MANY_COPIES)
    rows = pilot.size.rows
    fewer = range(2, needed.rows // rows)
    at = bisect_left(fewer, True, key=lambda n: gate.drop + reach(n) + luck / n**0.5 <= margin)
    return replace(gate, passes_at=Size(fewer[at] * rows)) if at < len(fewer) else gate
