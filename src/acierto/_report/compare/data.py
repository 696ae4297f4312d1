"""A comparison as JSON."""

from typing import Any

from acierto._analysis.compare.contest import Contest
from acierto._analysis.differences import Gate
from acierto._messages import Language
from acierto._report.compare.ranking import ranking_data
from acierto._report.data import findings_data, header


def comparison_data(contest: Contest, language: Language) -> dict[str, Any]:
    return {
        **header("comparison", contest.basis, reference=contest.reference),
        "threshold": contest.basis.threshold,
        "models": {
            model: {name: vars(difference) for name, difference in differences.items()}
            for model, differences in contest.models.items()
        },
        "ranking": ranking_data(contest.ranking),
        "requirements": [{**gate_data(gate), "model": gate.model} for gate in contest.gates],
        "findings": findings_data(contest.findings, language),
    }


def gate_data(gate: Gate) -> dict[str, Any]:
    return {
        "rule": gate.metric,
        "passed": gate.passed,
        "value": gate.outcome.difference,
        "low": gate.outcome.low,
        "high": gate.outcome.high,
        "rows_needed": gate.rows_needed,
    }
