"""What can be explained, and the names that it goes by in every language."""

from acierto._measures.catalogue import catalogue, find, topic_of
from acierto._measures.labels import Prices
from acierto._measures.titles import title
from acierto._messages import LANGUAGES, Language, sentences
from acierto._tally.spelling import fold

MATRIX = "confusion_matrix"


def terms() -> list[str]:
    return [MATRIX, *(metric.name for metric in catalogue())]


def term_named(name: str) -> str:
    """The metric or the matrix that a name points to, in any language."""
    wanted = fold(name).replace("_", " ").replace("-", " ")
    for term in terms():
        names = [term.replace("_", " "), *names_of(term).values(), *_synonyms(term)]
        if wanted in (fold(one).replace("-", " ") for one in names):
            return term
    return find(name, Prices()).name


def names_of(term: str) -> dict[str, str]:
    """By the code of each language."""
    if term == MATRIX:
        return {code: Language(code).say(f"metrics.{term}.name") for code in LANGUAGES}
    return {code: Language(code).show(title(term)) for code in LANGUAGES}


def _synonyms(term: str) -> list[str]:
    topic = term if term == MATRIX else topic_of(find(term, Prices()))
    listed = (sentences(code, "metrics").get(f"{topic}.also", "") for code in LANGUAGES)
    return [name for names in listed for name in names.split(", ") if name]
