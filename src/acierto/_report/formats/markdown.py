"""A document as GitHub's Markdown, in which users' text stays text."""

import html
import re
from collections.abc import Sequence

from acierto._report.cells import Cell
from acierto._report.document import Blocks, Line, Table

_SPECIAL = re.compile(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])")
# A word without the punctuation around it. Bars and backticks would break a code span.
_WORD = re.compile(r"""[^\s|`"«(](?:[^\s|`]*[^\s|`"»),.;])?""")
# GitHub finds these after it has undone escapes, so only a code span keeps them as text.
_COMES_ALIVE = re.compile(
    r"""
      @\w                                           # a mention, or an e-mail address
    | (\#|\bGH-)\d                                  # an issue
    | (?<![\w.])(?!\d+\b)[0-9a-f]{7,40}\b           # a commit
    | :// | www\.                                   # a web address
    | :[\w+-]+:(?!\d)                               # an emoji, but not a time of day
    """,
    re.VERBOSE | re.IGNORECASE,
)
_FORMS = {
    "lead": "**{}**\n",
    "heading": "### {}\n",
    "warning": "- ⚠️ {}",
    "note": "- {}",
    "passed": "- ✅ {}",
    "failed": "- ❌ {}",
}


def as_markdown(document: Blocks) -> str:
    blocks = (_table(b) if isinstance(b, Table) else _lines(b) for b in document if b)
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    parts, done = [], 0
    for word in _WORD.finditer(text):
        if _COMES_ALIVE.search(word[0]):
            parts += [_without_markup(text[done : word.start()]), f"`{word[0]}`"]
            done = word.end()
    return "".join(parts) + _without_markup(text[done:])


def _without_markup(text: str) -> str:
    return html.escape(_SPECIAL.sub(r"\\\g<0>", text), quote=False)


def _lines(lines: Sequence[Line]) -> str:
    if lines[0].tone == "code":
        return "\n".join(f"    {line.text}" for line in lines)
    shown = (_FORMS.get(line.tone, "{}").format(_escaped(line.text)) for line in lines)
    return "\n".join(shown).strip()


def _table(table: Table) -> str:
    def row(cells: Sequence[str]) -> str:
        return f"| {' | '.join(_escaped(cell.strip()) for cell in cells)} |"

    rule = "|".join(":--" if at in table.left else "--:" for at in range(len(table.header)))
    body = ([_with_fraction(cell) for cell in cells] for cells in table.rows)
    grid = "\n".join([row(table.header), f"|{rule}|", *map(row, body)])
    parts = (table.title and f"### {_escaped(table.title)}", grid, _escaped(table.caption))
    return "\n\n".join(filter(None, parts))


def _with_fraction(cell: Cell) -> str:
    return f"{cell.text} ({cell.fraction})" if cell.fraction else cell.text
