"""A list of new rows as JSON."""

from typing import Any

from acierto._analysis.apply.application import Application
from acierto._messages import Language
from acierto._report.apply.verdict import ranked_by
from acierto._report.data import findings_data, header


def application_data(applied: Application, language: Language) -> dict[str, Any]:
    whole, order = applied.whole, ranked_by(applied)
    return {
        **header("application", applied.sample, objective=applied.objective),
        "ranked_by": order,
        "threshold": order and applied.least_rank,
        "selected": whole.selected,
        "budget": whole.budget,
        "beyond_budget": whole.beyond_budget,
        "expected": applied.expected,
        "groups": [group._asdict() for group in applied.groups],
        "actions": [{"action": action, "rows": rows} for action, rows in applied.actions],
        "findings": findings_data(applied.findings, language),
    }
