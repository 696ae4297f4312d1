"""A comparison as JSON."""

from typing import Any

from acierto._analysis.compare.contest import Contest
from acierto._messages import Language
from acierto._report.data import findings_data, header


def comparison_data(contest: Contest, language: Language) -> dict[str, Any]:
    return {
        **header("comparison", contest.basis, reference=contest.reference),
        "threshold": contest.basis.threshold,
        "models": {
            model: {name: vars(difference) for name, difference in differences.items()}
            for model, differences in contest.models.items()
        },
        "requirements": [
            {
                "rule": gate.metric,
                "model": gate.model,
                "passed": gate.passed,
                "value": gate.outcome.difference,
            }
            for gate in contest.gates
        ],
        "findings": findings_data(contest.findings, language),
    }
