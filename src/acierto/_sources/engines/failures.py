"""What goes wrong inside an engine, as an error that its user can act on."""

import importlib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from acierto._errors import InputError, refusal

_LONGEST_CAUSE = 400
_SPARK_CONDITION = re.compile(r"\[[A-Z_.]{8,}\] .*")


class _AbortedTransactionError(Exception):
    """A failure after which the user's open transaction can only be rolled back."""


@contextmanager
def reported(source: str) -> Iterator[None]:
    """Drivers share no base class, so any exception counts as the engine's."""
    try:
        yield
    except InputError:
        raise
    except _AbortedTransactionError as error:
        raise refusal("engines.aborted", source=source, cause=cause_of(error)) from error
    except Exception as error:
        raise refusal("engines.failed", source=source, cause=cause_of(error)) from error


@contextmanager
def noticing_abort(harmless_query: Callable[[], object]) -> Iterator[None]:
    """DuckDB has no savepoints: a query that fails as it runs aborts the open transaction."""
    try:
        yield
    except Exception as error:
        try:
            harmless_query()
        except Exception as answer:
            if "transaction is aborted" in str(answer):
                raise _AbortedTransactionError(cause_of(error)) from error
        raise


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
