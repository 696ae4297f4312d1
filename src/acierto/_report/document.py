"""A report as translated blocks of plain text. Renderers lay them out and compute nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["lead", "plain", "heading", "warning", "note", "passed", "failed", "footer"]


@dataclass(frozen=True)
class Line:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class TableBlock:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    caption: str = ""
    left: Sequence[int] = (0,)  # the columns of words; those of numbers align right


Block = Sequence[Line] | TableBlock
Document = Sequence[Block]
