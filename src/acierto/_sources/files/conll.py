"""CoNLL's columns: a token on each line, its tags last, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from acierto._errors import refusal
from acierto._labels.tags import are_tags, prefix_and_type
from acierto._messages import Message
from acierto._sources.entities import bad_tag
from acierto._sources.files import local_copy
from acierto._sources.files.duckdb_session import DuckDBSession
from acierto._sources.files.json_file import store
from acierto._sources.files.local_copy import Input
from acierto._sources.files.part import JSON, Part
from acierto._sources.table import SAMPLE_ROWS, line_of

Line = tuple[int, list[str]]  # its number and its fields

_FIELD = re.compile(r"[^ \t\n]+")  # a no-break space may be a token
_BOUNDARIES = ("-DOCSTART-", "-X-")
_CHARACTERS_SEEN, _LINES_SEEN = 50_000, 300


def _fields(line: str) -> list[str]:
    """Between tabs, a token may hold spaces."""
    cells = line.strip(" \t\n").split("\t")
    return [cell.strip(" ") for cell in cells] if cells[2:] else _FIELD.findall(line)


def _sentences(lines: Iterable[str]) -> Iterator[list[Line]]:
    """Without the comments, such as `# id 7`, that may open one."""
    numbered = enumerate(map(_fields, lines), 1)
    for is_gap, group in groupby(numbered, lambda line: not line[1] or line[1][0] in _BOUNDARIES):
        sentence = [] if is_gap else list(group)
        while sentence and sentence[0][1][0] == "#" and not prefix_and_type(sentence[0][1][-1]):
            del sentence[0]
        if sentence:
            yield sentence


def is_conll(source: Input) -> bool:
    """Whether it has no header, and ends most lines with two tags."""
    with local_copy.open_text(source) as file:
        lines = file.read(_CHARACTERS_SEEN).removesuffix("\n").split("\n")[:_LINES_SEEN]
    has_gaps = any(not line.strip() or line.startswith(_BOUNDARIES) for line in lines)
    if not has_gaps and any("\t" in line for line in lines):
        return False  # a table, with a token in each row
    pairs = [fields[-2:] for sentence in _sentences(lines) for _, fields in sentence]
    tagged = [pair for pair in pairs if len(pair) == 2 and all(map(prefix_and_type, pair))]
    is_most = 2 * len(tagged) > len(pairs) and tagged[0] is pairs[0]
    tags = {tag for pair in tagged for tag in pair}
    return is_most and (are_tags(tags) or "O" in tags)


class ConllPart(Part):
    """A row for each sentence."""

    def __init__(self, source: Input, engine: DuckDBSession, scheme: str | None) -> None:
        super().__init__(source, engine)
        self.columns, self.kinds = ["tokens", "truth", "predicted"], [JSON] * 3
        self._scheme, self._decoded = scheme, True
        self.head = list(islice(self._rows(), SAMPLE_ROWS))
        self._relation = store(self._rows(), len(self.columns), self.name, engine)

    def _rows(self) -> Iterator[list[list[str]]]:
        width, known = 0, set()
        for sentence in _sentences(local_copy.lines(self.source, self.engine)):
            for number, fields in sentence:
                if len(fields) != (width := width or len(fields)):
                    place = line_of(self.name, number)
                    raise refusal(
                        "entities.errors.fields", place=place, own=len(fields), usual=width
                    )
                for column, tag in zip(self.columns[1:], fields[-2:], strict=True):
                    if tag not in known and not prefix_and_type(tag, self._scheme):
                        place, fault = (
                            line_of(self.name, number),
                            bad_tag(tag, column, self._scheme),
                        )
                        raise refusal("entities.errors.at", place=place, fault=fault)
                    known.add(tag)
            tokens, *tags = ([fields[at] for _, fields in sentence] for at in (0, -2, -1))
            yield [tokens if width > 2 else [], *tags]

    def place(self, row: int) -> Message:
        sentences = _sentences(local_copy.lines(self.source, self.engine))
        return line_of(self.name, next(islice(sentences, row, None))[0][0])
