"""Any result as a document, or as the data of its JSON report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from acierto._messages import Language
from acierto._report.data import plain_data

if TYPE_CHECKING:
    from acierto._analysis.compare.contest import Contest
    from acierto._analysis.decide.acceptance import Acceptance
    from acierto._analysis.decide.recommendation import Recommendation
    from acierto._analysis.evaluate.assessment import Assessment
    from acierto._analysis.monitor.watch import Watch
    from acierto._report.document import Document

    Record = Assessment | Recommendation | Acceptance | Contest | Watch

# The functions that build each record's document and data. They go by name, so that one report
# does not wait for the code of all the others to load.
_BUILDERS = {
    "Assessment": ("evaluate.document.evaluation_document", "evaluate.data.evaluation_data"),
    "Recommendation": ("decide.document.decision_document", "decide.data.decision_data"),
    "Acceptance": ("decide.acceptance.acceptance_document", "decide.acceptance.acceptance_data"),
    "Contest": ("compare.document.comparison_document", "compare.data.comparison_data"),
    "Watch": ("monitor.document.monitoring_document", "monitor.data.monitoring_data"),
}


def document_of(record: "Record", language: Language) -> "Document":
    builder, _ = _BUILDERS[type(record).__name__]
    document: Document = _function(builder)(record, language)
    return document


def data_of(record: "Record", language: Language) -> dict[str, Any]:
    _, builder = _BUILDERS[type(record).__name__]
    return dict(plain_data(_function(builder)(record, language)))


def _function(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"acierto._report.{module}"), name)
