"""A line of a report, and the tone in which it is said."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Tone = Literal["lead", "plain", "heading", "warning", "note", "passed", "failed", "footer", "code"]


class Link(NamedTuple):
    text: str
    anchor: str  # of a table's row on the same page


@dataclass(frozen=True)
class Line:
    text: str
    tone: Tone = "plain"
    link: Link | None = None
    gist: str = ""  # a note's first sentence, or a warning without its advice on flags

    @property
    def shortened(self) -> "Line":
        return Line(self.gist or self.text, self.tone, self.link)
