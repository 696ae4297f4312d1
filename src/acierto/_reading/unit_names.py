"""The names of columns that say which unit a row was sampled from, such as its patient."""

from collections.abc import Iterable

from acierto._sources.columns.column_names import fold, vocabulary, words

PEOPLE, PEOPLE_IF_NUMBERED = vocabulary("person"), vocabulary("person or feature")
GROUPS, ORIGINAL_ROWS = vocabulary("group"), vocabulary("original row")
IDS, NUMBERS, NO_UNITS = vocabulary("id"), vocabulary("number"), vocabulary("no unit")


def unit_columns(names: Iterable[str]) -> list[str]:
    """The columns that are named after a unit, with those of people first."""
    return sorted(filter(_names_unit, names), key=lambda name: not names_person(name))


def names_person(name: str) -> bool:
    found = _words(name)
    rest = found - IDS - NUMBERS
    return bool(rest) and rest <= (PEOPLE if rest == found else PEOPLE | PEOPLE_IF_NUMBERED)


def spans_batches(name: str) -> bool:
    """Whether a value means the same unit in every batch. A plain `id` may restart in each."""
    return names_person(name) or fold(name) in ORIGINAL_ROWS


def _names_unit(name: str) -> bool:
    found = _words(name)
    if found & IDS:
        return not found & NO_UNITS
    rest = found - NUMBERS
    return spans_batches(name) or (bool(rest) and rest <= PEOPLE_IF_NUMBERED | GROUPS)


def _words(name: str) -> set[str]:
    """A name's words, with userid taken as two."""
    found = set(words(name))
    joined = {noun for noun in PEOPLE | PEOPLE_IF_NUMBERED | GROUPS if f"{noun}id" in found}
    return found - {f"{noun}id" for noun in joined} | joined | ({"id"} if joined else set())
