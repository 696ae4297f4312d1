"""Any result as a document, or as the data of its JSON report."""

from typing import Any

from acierto._analysis.compare.contest import Contest
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.evaluate.assessment import Assessment
from acierto._messages import Language
from acierto._report.compare.data import comparison_data
from acierto._report.compare.document import comparison_document
from acierto._report.decide.data import decision_data
from acierto._report.decide.document import decision_document
from acierto._report.document import Document
from acierto._report.evaluate.data import evaluation_data
from acierto._report.evaluate.document import evaluation_document

Record = Assessment | Recommendation | Contest


def document_of(record: Record, language: Language) -> Document:
    if isinstance(record, Assessment):
        return evaluation_document(record, language)
    if isinstance(record, Recommendation):
        return decision_document(record, language)
    return comparison_document(record, language)


def data_of(record: Record, language: Language) -> dict[str, Any]:
    if isinstance(record, Assessment):
        return evaluation_data(record, language)
    if isinstance(record, Recommendation):
        return decision_data(record, language)
    return comparison_data(record, language)
