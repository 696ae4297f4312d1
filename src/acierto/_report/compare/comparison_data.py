"""A comparison as JSON."""

from typing import Any

from acierto._analysis.compare.contest import Contest
from acierto._messages import Language
from acierto._report.data import SCHEMA, columns_data, findings_data, plain_data


def comparison_data(contest: Contest, language: Language) -> dict[str, Any]:
    counted = contest.counted
    data = {
        "schema": SCHEMA,
        "kind": "comparison",
        "reference": contest.reference,
        "rows": counted.rows,
        "dropped": counted.provenance.dropped,
        "labels": list(contest.labels),
        "positive": contest.positive_label,
        "columns": columns_data(counted),
        "confidence": contest.sampling.confidence,
        "threshold": contest.threshold,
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
    return dict(plain_data(data))
