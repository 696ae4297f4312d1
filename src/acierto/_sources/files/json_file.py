"""JSON Lines, and JSON documents in the shapes that pandas and web services write."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from acierto._errors import InputError, refusal
from acierto._messages import Message
from acierto._sources.columns.column_names import says_role
from acierto._sources.entity_cells import are_one_sentence
from acierto._sources.files import limits, local_copy
from acierto._sources.files.duckdb_session import DuckDBSession, literal
from acierto._sources.files.local_copy import Input
from acierto._sources.files.part import JSON, Part, header_names
from acierto._sources.files.repair.layout import filled, find_layout
from acierto._sources.table import SAMPLE_ROWS, line_of, row_of

Entry = dict[str, Any]


def read_json(file: str, keys: Sequence[str]) -> str:
    """SQL for JSON Lines with these keys, as columns c0, c1, ..."""
    columns = ", ".join(f"{literal(key)}: 'JSON'" for key in keys)
    aliases = ", ".join(f"c{n}" for n in range(len(keys)))
    return (
        f"(FROM read_json({file}, columns = {{{columns}}}, format = 'newline_delimited',"
        " records = true, compression = 'uncompressed', hive_partitioning = false)"
        f" AS entries({aliases}))"
    )


def store(rows: Iterable[Sequence[object]], width: int, name: str, engine: DuckDBSession) -> str:
    """Write rows of typed cells where DuckDB can read them, and give the SQL that does."""
    return _read_stored(_write(rows, name, engine), width, engine)


def _write(rows: Iterable[Sequence[object]], name: str, engine: DuckDBSession) -> Path:
    target, encode = engine.scratch(), json.JSONEncoder(default=str, ensure_ascii=False).encode
    with local_copy.refusing_faults(name), target.open("w", encoding="utf-8") as file:
        file.writelines(encode(dict(enumerate(row))) + "\n" for row in rows)
    return target


def _read_stored(path: Path, width: int, engine: DuckDBSession) -> str:
    return read_json(engine.file(path), list(map(str, range(width))))


class JsonPart(Part):
    _keys: Sequence[str] = ()
    item_column: str | None = None  # holds the keys of a document that is keyed by item
    is_numbered = False  # whether those keys are 0, 1, 2... in order, and so only positions
    is_reordered = False  # whether they are numbers whose order need not be that of the rows

    def __init__(self, source: Input, engine: DuckDBSession) -> None:
        super().__init__(source, engine)
        self._document = None if self._is_lines() else self._read_document()
        first = [entry for _, entry in islice(self._entries(), SAMPLE_ROWS)]
        self._first = [self._flatten(entry) for entry in first]
        keys = self._plain_keys(first)
        if keys is None:
            self.repair()
        else:
            self._adopt(keys)
            self._relation = read_json(engine.file(source.path), keys)

    def _adopt(self, keys: Sequence[str]) -> None:
        if not keys:
            raise refusal("files.no_rows", source=self.name)
        self._keys = keys
        self.columns = header_names(keys, self.name)
        self.kinds = [JSON] * len(keys)
        self.head = [[entry.get(key) for key in keys] for entry in self._first]

    def _plain_keys(self, first: Sequence[Entry]) -> list[str] | None:
        """The keys of every line, or None if DuckDB cannot read the file as it is."""
        nested = any(isinstance(value, dict) for entry in first for value in entry.values())
        other_form = self._document is not None or self.source.encoding != local_copy.UTF8
        if other_form or nested or self._may_have_long_line():
            return None
        keys = dict.fromkeys(key for entry in first for key in entry)
        if len(first) == SAMPLE_ROWS:
            usual = ", ".join(map(literal, first[0]))  # lines with just these keys add nothing
            query = (
                "SELECT DISTINCT unnest(keys), nests FROM (SELECT json_keys(json) AS keys,"
                " if(json LIKE '%{%{%', 'OBJECT' IN json_type(json, '$.*'), false) AS nests"
                f" FROM read_ndjson_objects({self.engine.file(self.source.path)},"
                " compression = 'uncompressed', hive_partitioning = false))"
                f" WHERE nests OR keys <> [{usual}] ORDER BY 1"
            )
            try:
                found = self.engine.rows(query, self.name)
            except (duckdb.Error, UnicodeError):
                return None
            if any(nests for _, nests in found):
                return None
            keys |= dict(found)
        # DuckDB's names ignore case, and cannot be empty.
        plain = {key.lower() for key in keys if key.isprintable()} - {""}
        return list(keys) if len(plain) == len(keys) else None

    def _may_have_long_line(self) -> bool:
        """DuckDB lets such lines pass. One covers a whole step, so few bytes need be read."""
        step = limits.LINE_BYTES // 2
        with local_copy.refusing_faults(self.name), self.source.path.open("rb") as file:
            for start in range(0, self.size, step):
                file.seek(start)
                if len(file.readline(step)) == step:
                    return True
        return False

    def _parse(self, text: str, line: int = 1) -> Any:
        try:
            return json.loads(text, object_pairs_hook=self._without_repeats)
        except InputError:
            raise
        except ValueError as error:
            line += getattr(error, "lineno", 1) - 1  # an integer of thousands of digits has none
            raise refusal("files.bad_json", place=line_of(self.name, line)) from None
        except RecursionError:
            raise self._too_deep() from None

    def _without_repeats(self, pairs: list[tuple[str, Any]]) -> Entry:
        entry = dict(pairs)
        if len(entry) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise refusal("files.repeated_key", source=self.name, name=key)
        return entry

    def _too_deep(self) -> InputError:
        return refusal("files.deep_json", source=self.name, limit=limits.JSON_DEPTH)

    def _is_lines(self) -> bool:
        """Whether the first line is a whole object, and not the only one."""
        first = local_copy.first_entries(self.source, _entry_text, 2)
        try:
            return len(first) == 2 and isinstance(json.loads(first[0]), dict)
        except (ValueError, RecursionError):
            return False

    def _read_document(self) -> list[Entry]:
        with local_copy.open_text(self.source) as file:
            if self.source.path.stat().st_size > limits.JSON_DOCUMENT_BYTES:
                limit = limits.JSON_DOCUMENT_BYTES // 10**6
                raise refusal("files.large_json", source=self.name, limit=limit)
            text, self.skipped["title"] = local_copy.JSON_COMMENT.subn("", file.read())
        return self._table_in(self._parse(text), depth=1)

    def _table_in(self, value: Any, depth: int, name: str = "label") -> list[Entry]:
        if depth > limits.JSON_DEPTH:
            raise self._too_deep()
        if isinstance(value, list):
            return self._from_rows(value)
        if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
            rows = self._from_rows(value["data"], list(map(str, value["columns"])))
            index = value.get("index")
            has_index = isinstance(index, list) and len(index) == len(rows)
            return self._keyed(index, rows) if has_index else rows
        lists = {key: item for key, item in value.items() if isinstance(item, list)}
        is_line = depth == 1 and re.search(r"\.(jsonl|ndjson)\b", self.name.lower())
        if is_line and are_one_sentence(list(lists.values())):
            return [value]
        tables = [key for key, item in lists.items() if item and isinstance(item[0], dict)]
        if len(tables) > 1:
            raise refusal("files.json_tables", source=self.name, names=tables)
        if tables:
            return self._from_rows(lists[tables[0]])
        objects = {key: item for key, item in value.items() if isinstance(item, dict)}
        is_short = len(value) > max(map(len, lists.values()), default=1)
        if not objects and is_short and _roles_among(value) < 2:
            return self._keyed([*value], [{name: cell} for cell in value.values()])
        if len(lists) > 1 or len(lists) == len(value):
            return self._from_columns(lists)
        if len(objects) == 1:
            [(name, inner)] = objects.items()
            return self._table_in(inner, depth + 1, name)
        return self._from_nested(objects) if objects else [value]

    def _from_nested(self, objects: dict[str, Entry]) -> list[Entry]:
        """Objects within an object: by column and then row, as pandas writes, or the other way."""
        inner = list(dict.fromkeys(key for item in objects.values() for key in item))
        if (_roles_among(objects), len(inner)) < (_roles_among(inner), len(objects)):
            return self._keyed([*objects], [*objects.values()], is_first=True)
        rows = [{name: column.get(row) for name, column in objects.items()} for row in inner]
        return self._keyed(inner, rows)

    def _keyed(self, items: Any, rows: list[Entry], *, is_first: bool = False) -> list[Entry]:
        """The rows, with each one's key in a column of its own."""
        self.is_numbered = all(str(item) == str(n) for n, item in enumerate(items))
        self.is_reordered = _are_reordered(list(map(str, items)))
        taken = {key.lower() for row in rows for key in row}
        name = "index" if self.is_numbered or "id" in taken else "id"
        while name in taken:
            name = f"_{name}"
        self.item_column = name
        pairs = zip(items, rows, strict=True)
        return [{name: item} | row if is_first else row | {name: item} for item, row in pairs]

    def _from_rows(self, rows: list[Any], names: Sequence[str] = ()) -> list[Entry]:
        if not names and rows and isinstance(rows[0], list) and _is_header(rows[0], rows[1:]):
            return self._from_rows(rows[1:], header_names(list(map(str, rows[0])), self.name))
        entries = []
        for number, row in enumerate(rows, 1):
            if isinstance(row, dict) != isinstance(rows[0], dict):
                raise refusal("files.json_row", place=row_of(self.name, number))
            if not isinstance(row, dict):
                cells = row if isinstance(row, list) else [row]
                names = names or [str(n + 1) for n in range(len(cells))]
                if len(cells) != len(set(names)):
                    raise refusal("files.json_row", place=row_of(self.name, number))
                row = dict(zip(names, cells, strict=False))
            entries.append(row)
        return entries

    def _from_columns(self, columns: dict[str, list[Any]]) -> list[Entry]:
        lengths = [len(column) for column in columns.values()]
        if len(set(lengths)) > 1:
            raise refusal("files.json_lengths", source=self.name, names=[*columns], lengths=lengths)
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _entries(self) -> Iterator[tuple[int, Entry]]:
        if self._document is not None:
            yield from enumerate(self._document, 1)
            return
        comments = 0
        for number, line in enumerate(local_copy.lines(self.source, self.engine), 1):
            if local_copy.JSON_COMMENT.match(line):
                comments += 1
                self.skipped["title"] = max(comments, self.skipped["title"])
            elif text := _entry_text(line):
                entry = self._parse(text, number)
                if not isinstance(entry, dict):
                    raise refusal("files.bad_json", place=line_of(self.name, number))
                yield number, entry

    def _flatten(self, entry: Entry, prefix: str = "", depth: int = 1) -> Entry:
        """An object inside a row gives columns such as result.label."""
        flat: Entry = {}
        for key, value in entry.items():
            if isinstance(value, dict | list):
                self._check_depth(value, depth + 1)
            if isinstance(value, dict):
                flat |= self._flatten(value, f"{prefix}{key}.", depth + 1)
            else:
                flat[prefix + key] = value
        return flat

    def _check_depth(self, value: Any, depth: int) -> None:
        if depth > limits.JSON_DEPTH:
            raise self._too_deep()
        for item in value.values() if isinstance(value, dict) else value:
            if isinstance(item, dict | list):
                self._check_depth(item, depth + 1)

    def repair(self) -> None:
        if self._decoded:
            return
        keys: Entry = dict.fromkeys(self._keys)  # queries may already refer to these by place

        def rows() -> Iterator[list[object]]:
            for _, entry in self._entries():
                flat = self._flatten(entry)
                keys.update(flat)
                if len(keys) > limits.COLUMNS:
                    return  # `_adopt` refuses so many
                yield [flat.get(key) for key in keys]

        stored = _write(rows(), self.name, self.engine)
        self._adopt(list(keys))
        self._relation = _read_stored(stored, len(keys), self.engine)
        self._decoded = True

    def place(self, row: int) -> Message:
        number, _ = next(islice(self._entries(), row, None))
        return (line_of if self._document is None else row_of)(self.name, number)


def _are_reordered(keys: list[str]) -> bool:
    """Whether the keys are positions out of their order, or numbers that were sorted as text."""
    if not all(map(str.isdecimal, keys)):
        return False
    ascending = sorted(keys, key=lambda key: (len(key), key))
    are_positions = ascending == list(map(str, range(len(keys))))
    return keys != ascending and (are_positions or keys == sorted(keys))


def _entry_text(line: str) -> str:
    """A line of JSON Lines, without the comma that it had as an item of a list."""
    if local_copy.JSON_COMMENT.match(line):
        return ""
    return line.strip().lstrip("\ufeff").removesuffix(",")


def _is_header(first: list[Any], below: list[Any]) -> bool:
    rows = [row for row in below[:SAMPLE_ROWS] if isinstance(row, list)]
    return bool(filled(first)) and find_layout([first, *rows]).header == first


def _roles_among(keys: Iterable[str]) -> int:
    return sum(map(says_role, islice(keys, 200)))
