"""A monitoring as JSON."""

from typing import Any

from acierto._analysis.monitor.changes import Changes
from acierto._analysis.monitor.watch import Watch
from acierto._messages import Language
from acierto._report.compare.data import gate_data
from acierto._report.data import findings_data, header


def monitoring_data(watch: Watch, language: Language) -> dict[str, Any]:
    now = watch.sides.now
    data: dict[str, Any] = header("monitoring", now) | {
        "reference_rows": watch.sides.then.counted.rows,
        "threshold": now.threshold,
        "changes": _changes(watch.changes),
        "periods": [
            {"period": one.name, "rows": one.rows, "changes": _changes(one.changes)}
            for one in watch.periods
        ],
        "requirements": [
            *(gate_data(gate) | {"period": None} for gate in watch.gates),
            *(gate_data(gate) | {"period": period.name} for period, gate in watch.period_gates),
        ],
        "findings": findings_data(watch.findings, language),
    }
    if periods := data["columns"].pop("by", None):
        (data["columns"]["period"],) = periods
    return data


def _changes(changes: Changes) -> dict[str, Any]:
    return {name: vars(one) for name, one in changes.items()}
