"""Any result as a document, or as the data of its JSON report."""

from collections.abc import Callable
from typing import Any

from acierto._analysis.compare.contest import Contest
from acierto._analysis.decide.acceptance import Acceptance
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.monitor.watch import Watch
from acierto._messages import Language
from acierto._report.compare.data import comparison_data
from acierto._report.compare.document import comparison_document
from acierto._report.data import plain_data
from acierto._report.decide.acceptance import acceptance_data, acceptance_document
from acierto._report.decide.data import decision_data
from acierto._report.decide.document import decision_document
from acierto._report.document import Document
from acierto._report.evaluate.data import evaluation_data
from acierto._report.evaluate.document import evaluation_document
from acierto._report.monitor.data import monitoring_data
from acierto._report.monitor.document import monitoring_document

Record = Assessment | Recommendation | Acceptance | Contest | Watch

_BUILDERS: dict[type, tuple[Callable[..., Document], Callable[..., dict[str, Any]]]] = {
    Assessment: (evaluation_document, evaluation_data),
    Recommendation: (decision_document, decision_data),
    Acceptance: (acceptance_document, acceptance_data),
    Contest: (comparison_document, comparison_data),
    Watch: (monitoring_document, monitoring_data),
}


def document_of(record: Record, language: Language) -> Document:
    document, _ = _BUILDERS[type(record)]
    return document(record, language)


def data_of(record: Record, language: Language) -> dict[str, Any]:
    _, data = _BUILDERS[type(record)]
    return dict(plain_data(data(record, language)))
