"""Slices, their gates and weak spots as JSON."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.evaluate.slice_gates import SliceGate
from acierto._analysis.evaluate.slices import Slices
from acierto._analysis.records import Estimate
from acierto._report.data import rule_data
from acierto._types import Label

if TYPE_CHECKING:
    from acierto._analysis.explore.exploration import Exploration


def slices_data(assessment: Assessment) -> list[dict[str, Any]]:
    if (slices := assessment.slices) is None:
        return []
    baseline = "nothing" if assessment.model.kind == "multilabel" else "majority"
    return [
        {
            "by": slices.where(at),
            "rows": slices.rows[at],
            "clusters": None if slices.clusters is None else slices.clusters[at],
            "metrics": {name: one[at] for name, one in slices.metrics.items()},
            "gaps": {name: one[at] for name, one in slices.gaps.items()},
            "baselines": {baseline: {"accuracy": slices.baseline[at]}}
            if assessment.baselines
            else {},
            "weak": slices.is_weak[at],
            "only_trades": only_trades,
            "small": slices.is_small[at],
        }
        for at, only_trades in enumerate(slices.only_trades)
    ]


def gates_data(assessment: Assessment) -> list[dict[str, Any]]:
    if (slices := assessment.slices) is None:
        return []
    return [_gate(gate, slices, assessment.dropped_slices) for gate in assessment.slice_gates]


def _gate(gate: SliceGate, slices: Slices, dropped: Sequence[tuple[Label, ...]]) -> dict[str, Any]:
    """A requirement, whose figures are those of the worst slice that was judged."""
    worst = Estimate(float("nan")) if gate.worst is None else gate.estimates[gate.worst]
    value = getattr(worst, gate.rule.part)
    return {
        **rule_data(gate.rule.text, gate.passed, value, worst.low, worst.high),
        "failed_slices": list(map(slices.where, gate.failed)),
        "unjudged_slices": [
            *map(slices.where, gate.unjudged),
            *(dict(zip(slices.groups.names, one, strict=True)) for one in dropped),
        ],
    }


def exploration_data(exploration: "Exploration | None") -> dict[str, Any]:
    if exploration is None:
        return {}
    seen = exploration.sensitivity
    return {
        "weak_spots": [
            {
                "where": spot.where,
                "rows": spot.rows,
                "metric": spot.weak[0].metric,
                "value": spot.weak[0].value,
                "rest": spot.weak[0].rest,
                "extra_errors": spot.extra_errors,
            }
            for spot in exploration.spots
        ],
        "explored": {
            "columns": exploration.searched,
            "skipped": exploration.skipped,
            "pooled": exploration.pooled,
            "tests": exploration.tests,
            "would_find": {metric: one and one._asdict() for metric, one in seen.items()},
        },
    }
