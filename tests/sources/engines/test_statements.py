"""A query is split into statements as its own database would split it."""

import pytest

from acierto import InputError
from acierto._sources.engines.statements import source_of, with_strict_names


@pytest.mark.parametrize(
    ("dialect", "query"),
    [
        ("sqlite", "SELECT [a;b], `c;d` FROM [it's]"),
        ("sqlite", r"SELECT a FROM t WHERE a LIKE 'x' ESCAPE '\' OR a = ';'"),
        ("postgres", r"SELECT E'\';', $x$;$x$, a[1] /* ; */ FROM t"),
        ("duckdb", "SELECT ['a;'], {'b': ';'} FROM \"ñ;\""),
        ("mysql", r"SELECT 'it\'s;' FROM `a;b`"),
    ],
)
def test_a_semicolon_ends_a_statement_only_outside_quotes(dialect, query):
    assert source_of(None, f"{query}; -- done", '"', dialect) == f"(\n{query}\n)"
    with pytest.raises(InputError):
        source_of(None, f"{query}; SELECT 2", '"', dialect)


def test_only_names_in_double_quotes_are_made_strict():
    query = 'SELECT "a""b", \'"c"\', [d"e],\r\n "f`\ng" -- "h"'
    assert with_strict_names(query) == 'SELECT `a"b`, \'"c"\', [d"e],\r\n `f``\ng` -- "h"'
