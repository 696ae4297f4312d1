"""What goes wrong inside an engine, as an error that its user can act on."""

import importlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from acierto._errors import InputError, refusal

_LONGEST_CAUSE = 400
_SPARK_CONDITION = re.compile(r"\[[A-Z_.]{8,}\] .*")


@contextmanager
def reported(source: str) -> Iterator[None]:
    """Drivers share no base class, so any exception counts as the engine's."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise refusal("engines.failed", source=source, cause=cause_of(error)) from error


def cause_of(error: Exception) -> str:
    """The line that says what happened, without the engine's plan or stack."""
    text = str(error).strip() or type(error).__name__
    conditions = _SPARK_CONDITION.findall(text)  # the innermost comes last
    line: str = conditions[-1] if conditions else text.splitlines()[0]
    return line[:_LONGEST_CAUSE].rstrip(" .:")


def optional_module(name: str, extra: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise refusal("engines.extra_missing", package=name.split(".")[0], extra=extra) from None
