"""CoNLL's columns: a token on each line, its tags last, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice

from acierto._errors import refusal
from acierto._labels.tags import OUTSIDE, are_tags, prefix_and_type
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


def _sentences(lines: Iterable[str]) -> Iterator[tuple[int, list[Line]]]:
    """Each with its document's number, and without comments, such as `# id 7`, that open it."""
    numbered, document = enumerate(map(_fields, lines), 1), 0
    for is_gap, group in groupby(numbered, lambda line: not line[1] or line[1][0] in _BOUNDARIES):
        sentence = list(group)
        if is_gap:
            document += any(fields[:1] == [_BOUNDARIES[0]] for _, fields in sentence)
            continue
        while sentence and sentence[0][1][0] == "#" and not prefix_and_type(sentence[0][1][-1]):
            del sentence[0]
        if sentence:
            yield document, sentence


def tag_columns(source: Input) -> int:
    """How many of the last columns are tags of entities: 1 or 2, or 0 if it is not CoNLL's."""
    with local_copy.open_text(source) as file:
        lines = file.read(_CHARACTERS_SEEN).removesuffix("\n").split("\n")[:_LINES_SEEN]
    has_gaps = any(not line.strip() or line.startswith(_BOUNDARIES) for line in lines)
    if not has_gaps and any("\t" in line for line in lines):
        return 0  # a table, with a token in each row
    rows = [fields for _, sentence in _sentences(lines) for _, fields in sentence]
    if (pairs := _last_tags(rows, 2)) and (are_tags(tags := {*chain(*pairs)}) or OUTSIDE in tags):
        # CoNLL-2003 has a token, its part of speech, its chunk and its entity, and no prediction.
        first, last = ({tag[2:] for tag in column} - {""} for column in zip(*pairs, strict=True))
        return 1 if rows[0][3:] and first and last and first.isdisjoint(last) else 2
    tags = {tag for (tag,) in _last_tags(rows, 1)}
    return int(has_gaps and OUTSIDE in tags and are_tags(tags))


def _last_tags(rows: Sequence[list[str]], size: int) -> list[list[str]]:
    """Nothing unless the first line ends with so many tags, as no header does, and most do."""
    ends = [fields[-size:] for fields in rows]
    tagged = [end for end in ends if len(end) == size and all(map(prefix_and_type, end))]
    return tagged if 2 * len(tagged) > len(ends) and tagged[0] is ends[0] else []


class ConllPart(Part):
    """A row for each sentence."""

    def __init__(
        self, source: Input, engine: DuckDBSession, scheme: str | None, tags: int, after: int
    ) -> None:
        """Documents are numbered on from `after`, the last of an earlier file, or else -1."""
        super().__init__(source, engine)
        self._after = self.last_document = after
        self._tags = ["truth", "predicted"] if tags == 2 else ["label"]
        self.columns, self.kinds = ["tokens", *self._tags, "document"], [JSON] * (tags + 2)
        self._scheme, self._decoded = scheme, True
        self.head = list(islice(self._rows(), SAMPLE_ROWS))
        self._relation = store(self._rows(), len(self.columns), self.name, engine)

    def _rows(self) -> Iterator[list[object]]:
        width, known, size, start = 0, set(), len(self._tags), None
        for own, sentence in _sentences(local_copy.lines(self.source, self.engine)):
            start = max(0, self._after + (own == 0)) if start is None else start
            self.last_document = document = start + own
            for number, fields in sentence:
                if len(fields) != (width := width or len(fields)):
                    place = line_of(self.name, number)
                    raise refusal(
                        "entities.errors.fields", place=place, own=len(fields), usual=width
                    )
                for column, tag in zip(self._tags, fields[-size:], strict=True):
                    if tag not in known and not prefix_and_type(tag, self._scheme):
                        fault = bad_tag(tag, column, self._scheme)
                        place = line_of(self.name, number)
                        raise refusal("entities.errors.at", place=place, fault=fault)
                    known.add(tag)
            columns = list(zip(*(fields for _, fields in sentence), strict=True))
            yield [list(columns[0]) if width > size else [], *map(list, columns[-size:]), document]

    def place(self, row: int) -> Message:
        sentences = _sentences(local_copy.lines(self.source, self.engine))
        return line_of(self.name, next(islice(sentences, row, None))[1][0][0])
