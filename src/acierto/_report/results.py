"""Any result as a document, as the data of its JSON report, or as charts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from acierto._messages import Language
from acierto._report.data import plain_data

if TYPE_CHECKING:
    from acierto._analysis.compare.contest import Contest
    from acierto._analysis.decide.acceptance import Acceptance
    from acierto._analysis.decide.recommendation import Recommendation
    from acierto._analysis.evaluate.assessment import Assessment
    from acierto._analysis.monitor.monitoring import MonitoringRecord
    from acierto._report.charts.catalogue import Charts
    from acierto._report.document import Document

    Record = Assessment | Recommendation | Acceptance | Contest | MonitoringRecord

# Each record's folder, and the word that starts the names of its builders: evaluate/data.py has
# evaluation_data. They load on demand, so that a report waits for no other's code, nor for
# Matplotlib unless it draws.
_BUILDERS = {
    "Assessment": ("evaluate", "evaluation"),
    "Recommendation": ("decide", "decision"),
    "Acceptance": ("decide", "acceptance"),
    "Contest": ("compare", "comparison"),
    "MonitoringRecord": ("monitor", "monitoring"),
}


def document_of(record: "Record", language: Language) -> "Document":
    return cast("Document", _built("document", record, language))


def data_of(record: "Record", language: Language) -> dict[str, Any]:
    return dict(plain_data(_built("data", record, language)))


def charts_of(document: "Document") -> "Charts":
    return cast("Charts", _built("charts", document.record, document.language))


def _built(part: str, record: "Record", language: Language) -> object:
    folder, word = _BUILDERS[type(record).__name__]
    module = import_module(f"acierto._report.{folder}.{part}")
    return getattr(module, f"{word}_{part}")(record, language)
