"""A monitoring as JSON."""

from typing import Any

from acierto._analysis.monitor.changes import Changes
from acierto._analysis.monitor.monitoring import MonitoringRecord
from acierto._messages import Language
from acierto._report.compare.data import gate_data
from acierto._report.data import findings_data, header


def monitoring_data(record: MonitoringRecord, language: Language) -> dict[str, Any]:
    now = record.sides.now
    data: dict[str, Any] = header("monitoring", now) | {
        "status": record.outlook.status,
        "reference_rows": record.sides.then.counted.rows,
        "threshold": now.threshold,
        "changes": _changes(record.changes),
        "periods": [
            {"period": one.name, "rows": one.rows, "changes": _changes(one.changes)}
            for one in record.periods
        ],
        "requirements": [gate_data(gate) | {"period": period} for period, gate in record.gates],
        "findings": findings_data(record.findings, language),
    }
    if periods := data["columns"].pop("by", None):
        (data["columns"]["period"],) = periods
    return data


def _changes(changes: Changes) -> dict[str, Any]:
    return {name: vars(one) for name, one in changes.items()}
