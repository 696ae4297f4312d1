"""Labels short enough for an axis or a legend."""

from collections.abc import Sequence

from acierto._messages import Language
from acierto._report import words
from acierto._types import Label


def short_names(labels: Sequence[Label], language: Language) -> list[str]:
    """Labels that come out alike once shortened are numbered."""
    names = [words.cell(label, language) for label in labels]
    return [
        f"{name} ({names[: at + 1].count(name)})" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]
