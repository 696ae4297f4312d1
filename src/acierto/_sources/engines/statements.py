"""The user's table name or query, as something to select from."""

import re
from typing import Any

from acierto._errors import refusal

_NAME_PART = r'"(?:[^"]|"")+"|[^."]+'


def quoted(name: str, mark: str) -> str:
    return mark + name.replace(mark, mark * 2) + mark


def source_of(table: str | None, query: str | None, mark: str, dialect: str) -> str:
    """A query is nested, which leaves no room for one that writes."""
    if table is not None:
        return _qualified(table, mark)
    return f"(\n{_one_statement(query or '', dialect)}\n)"


def with_strict_names(query: str) -> str:
    """SQLite takes a "name" that it does not know as text, and a `name` as an error."""
    for token in reversed(_tokens(query, "sqlite")):
        if query[token.start] == '"':
            query = query[: token.start] + quoted(token.text, "`") + query[token.end + 1 :]
    return query


def _qualified(table: str, mark: str) -> str:
    parts = re.findall(_NAME_PART, table)
    if not parts or ".".join(parts) != table:
        return quoted(table, mark)
    return ".".join(quoted(_unquoted(part), mark) for part in parts)


def _unquoted(name: str) -> str:
    return name[1:-1].replace('""', '"') if name.startswith('"') else name


def _one_statement(query: str, dialect: str) -> str:
    tokens = _tokens(query, dialect)
    while tokens and tokens[-1].token_type.name == "SEMICOLON":
        tokens.pop()
    if not tokens or any(token.token_type.name == "SEMICOLON" for token in tokens):
        raise refusal("engines.one_statement")
    return query[: tokens[-1].end + 1]


def _tokens(query: str, dialect: str) -> list[Any]:
    import sqlglot  # slow to import, and a table's name does not need it

    return sqlglot.tokenize(query, dialect)
