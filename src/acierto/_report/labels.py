"""Labels as they are shown: whole where text can wrap, and short on an axis or in a legend."""

from collections import Counter
from collections.abc import Sequence
from itertools import count, takewhile

from acierto._messages import Language, printable
from acierto._report import words
from acierto._types import Label

_LONGEST_WHOLE = 120


def whole_name(label: Label, language: Language) -> str:
    fits = label is not None and len(printable(label)) <= _LONGEST_WHOLE
    return printable(label) if fits else words.short_label(label, language)


def short_names(labels: Sequence[Label], language: Language) -> list[str]:
    """Labels that would come out alike lose the words that all share, or else are numbered."""
    names = [words.short_label(label, language) for label in labels]
    if len(set(names)) < len(names):
        names = [words.short_label(part, language) for part in _differing_parts(labels)]
    numbers = {name: count(1) for name, times in Counter(names).items() if times > 1}
    return [f"{name} ({next(numbers[name])})" if name in numbers else name for name in names]


def _differing_parts(labels: Sequence[Label]) -> list[str]:
    texts = [printable(label) for label in labels]
    head = _shared_words(texts)
    tail = _shared_words([text[head:][::-1] for text in texts])
    return ["…" * bool(head) + text[head : len(text) - tail] + "…" * bool(tail) for text in texts]


def _shared_words(texts: list[str]) -> int:
    """How many characters all begin with, up to the end of a word."""
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return max((at for at, letters in enumerate(alike, 1) if letters[0] in " _/"), default=0)
