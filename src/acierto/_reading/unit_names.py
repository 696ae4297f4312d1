"""The names of columns that say which unit a row was sampled from, such as its patient."""

from collections.abc import Iterable

from acierto._sources.columns.column_names import fold, words

PEOPLE = frozenset(
    "patient user client customer participant person respondent mrn nhc usubjid subjid "  # noqa: SIM905
    "paciente usuario cliente participante persona encuestado pessoa".split()
)
# On their own these may be features, as a school subject is. With `id` they name people.
PEOPLE_IF_NUMBERED = frozenset(
    "subject student speaker employee sujeto alumno estudiante empleado sujeito aluno".split()  # noqa: SIM905
)
GROUPS = frozenset({"cluster", "conglomerado", "household", "hogar"})
# Cross-validation tools give these names to the original row of each prediction.
ORIGINAL_ROWS = frozenset({"rowindex", "row_index", ".row"})
IDS = frozenset({"id", "uuid", "guid", "identifier", "identificador"})
NUMBERS = frozenset(
    "number no nr num code key numero nro n codigo cod de del do".split()  # noqa: SIM905
)
# The ids of classes, models, runs and attributes, which rows share as a matter of course.
NO_UNITS = frozenset(
    "class label category target truth true gold pred predicted prediction intent type tag "  # noqa: SIM905
    "model run seed experiment trial config fold split resample repeat batch epoch version "
    "country region state province language status segment channel date day week month year "
    "clase classe etiqueta rotulo categoria tipo prediccion modelo semilla pliegue lote "
    "pais estado provincia idioma segmento canal fecha dia semana mes".split()
)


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
