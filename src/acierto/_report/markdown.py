"""A document as GitHub's Markdown, in which users' text stays text."""

import re
from collections.abc import Sequence

from acierto._report.document import Document, Line, Table

_SPECIAL = re.compile(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])")
# Entities keep tags, bare addresses and mentions from coming alive.
_LIVE = re.compile(r"[&<>@]|:(?=//)|(?<=www)\.", re.IGNORECASE)
_FORMS = {
    "lead": "**{}**\n",
    "heading": "### {}\n",
    "warning": "- ⚠️ {}",
    "note": "- {}",
    "passed": "- ✅ {}",
    "failed": "- ❌ {}",
}


def as_markdown(document: Document) -> str:
    blocks = (_table(b) if isinstance(b, Table) else _lines(b) for b in document if b)
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    text = _LIVE.sub(lambda found: f"&#{ord(found[0])};", _SPECIAL.sub(r"\\\g<0>", text))
    return text.replace("&#38;", "&amp;").replace("&#60;", "&lt;").replace("&#62;", "&gt;")


def _lines(lines: Sequence[Line]) -> str:
    shown = (_FORMS.get(line.tone, "{}").format(_escaped(line.text)) for line in lines)
    return "\n".join(shown).strip()


def _table(table: Table) -> str:
    def row(cells: Sequence[str]) -> str:
        return f"| {' | '.join(_escaped(cell.strip()) for cell in cells)} |"

    rule = "|".join(":--" if at in table.left else "--:" for at in range(len(table.header)))
    grid = "\n".join([row(table.header), f"|{rule}|", *map(row, table.rows)])
    parts = (table.title and f"### {_escaped(table.title)}", grid, _escaped(table.caption))
    return "\n\n".join(filter(None, parts))
