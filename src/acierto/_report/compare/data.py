"""A comparison as JSON."""

from typing import Any

from acierto._analysis.compare.contest import Contest
from acierto._analysis.differences import Gate
from acierto._analysis.uncertainty.runs import Mean
from acierto._messages import Language
from acierto._report.data import findings_data, header, rule_data
from acierto._report.operating_points import points_data, points_of


def comparison_data(contest: Contest, language: Language) -> dict[str, Any]:
    return {
        **header("comparison", contest.sample, reference=contest.reference),
        "threshold": contest.sample.threshold,
        "models": {
            model: {name: vars(difference) for name, difference in differences.items()}
            for model, differences in contest.differences.items()
        },
        "ranking": {
            "metric": contest.ranking.metric,
            "models": [
                {"model": one.model, "value": one.estimate.value, "may_be_best": one.may_be_best}
                | ({"spread": one.estimate.spread} if isinstance(one.estimate, Mean) else {})
                for one in contest.ranking.places
            ],
        },
        "operating_points": {
            name: points_data(points)
            for name, model in contest.models.items()
            if (points := points_of(model, contest.asked))
        },
        "agreement": list(map(vars, contest.agreement)),
        "requirements": [{**gate_data(gate), "model": gate.model} for gate in contest.gates],
        "findings": findings_data(contest.findings, language),
    }


def gate_data(gate: Gate) -> dict[str, Any]:
    one = gate.outcome
    return rule_data(gate.metric, gate.passed, one.difference, one.low, one.high, gate.needed)
