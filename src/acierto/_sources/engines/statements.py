"""The user's table name or query, as something to select from."""

import re

from acierto._errors import refusal

_NAME_PART = r'"(?:[^"]|"")+"|[^."]+'
_TOKEN = re.compile(
    r"""
      (?P<comment> --[^\n]* | /\*.*?\*/ )
    | (?P<name> "(?:[^"]|"")*" )
    | \b[Ee]'(?:[^'\\]|\\.|'')*' | '[^']*' | `[^`]*` | \$(?P<tag>\w*)\$.*?\$(?P=tag)\$
    | \S
    """,
    re.VERBOSE | re.DOTALL,
)


def quoted(name: str, mark: str) -> str:
    return mark + name.replace(mark, mark * 2) + mark


def source_of(table: str | None, query: str | None, mark: str) -> str:
    """A query is nested, which leaves no room for one that writes."""
    if table is not None:
        return _qualified(table, mark)
    return f"(\n{_one_statement(query or '')}\n)"


def with_strict_names(query: str) -> str:
    """SQLite takes a "name" that it does not know as text, and a `name` as an error."""
    return _TOKEN.sub(
        lambda token: quoted(_unquoted(token[0]), "`") if token["name"] else token[0], query
    )


def _qualified(table: str, mark: str) -> str:
    parts = re.findall(_NAME_PART, table)
    if not parts or ".".join(parts) != table:
        return quoted(table, mark)
    return ".".join(quoted(_unquoted(part), mark) for part in parts)


def _unquoted(name: str) -> str:
    return name[1:-1].replace('""', '"') if name.startswith('"') else name


def _one_statement(query: str) -> str:
    tokens = [token for token in _TOKEN.finditer(query) if not token["comment"]]
    while tokens and tokens[-1][0] == ";":
        tokens.pop()
    if not tokens or any(token[0] == ";" for token in tokens):
        raise refusal("engines.one_statement")
    return query[: tokens[-1].end()]
