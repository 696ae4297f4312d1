"""A lesson on one metric, or on them all."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from acierto._api.result import Report
from acierto._messages import Language

if TYPE_CHECKING:
    from acierto._report.document import Blocks


@dataclass(frozen=True)
class Lesson(Report):
    key: str | None  # None for the overview

    def _document(self, language: Language) -> "Blocks":
        from acierto._report.lessons import lesson_document, overview_document

        return lesson_document(self.key, language) if self.key else overview_document(language)

    def _data(self, language: Language) -> dict[str, Any]:
        from acierto._report.data import SCHEMA
        from acierto._report.lessons import lesson_data, overview_data

        content = lesson_data(self.key, language) if self.key else overview_data(language)
        return {"schema": SCHEMA, "kind": "explanation", **content}


def explain(name: str | None) -> Lesson:
    from acierto._measures.glossary import term_named

    return Lesson(term_named(name) if name else None)
