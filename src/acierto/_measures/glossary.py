"""What can be explained, and the names that it goes by in every language."""

from acierto._measures.catalogue import as_words, catalogue, goes_by, is_called, traits_of
from acierto._measures.titles import title
from acierto._messages import LANGUAGES, Language

MATRIX = "confusion_matrix"


def terms() -> list[str]:
    return [MATRIX, *(metric.name for metric in catalogue())]


def term_named(name: str) -> str:
    """The metric or the matrix that a name points to, in any language."""
    for term in terms():
        is_synonym = goes_by(MATRIX, name) if term == MATRIX else is_called(traits_of(term), name)
        if is_synonym or as_words(name) in map(as_words, [term, *names_of(term).values()]):
            return term
    return traits_of(name).name


def names_of(term: str) -> dict[str, str]:
    """By the code of each language."""
    if term == MATRIX:
        return {code: Language(code).say(f"metrics.{term}.name") for code in LANGUAGES}
    return {code: Language(code).show(title(term)) for code in LANGUAGES}
