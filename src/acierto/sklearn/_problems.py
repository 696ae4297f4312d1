"""Warnings and errors that code written for scikit-learn's types still catches."""

import inspect
import sys
import warnings
from functools import cache
from typing import Any


class UndefinedMetricWarning(UserWarning):
    """A metric has no value for this input, so a stand-in was returned.

    Once scikit-learn is imported, filters on its warning of the same name catch this one too.

    >>> import warnings
    >>> from acierto.sklearn import precision_score
    >>> with warnings.catch_warnings(action="ignore", category=UndefinedMetricWarning):
    ...     precision_score([0, 1], [0, 0])
    0.0
    """


class InvalidParameterError(ValueError, TypeError):
    """An argument has the wrong type or is out of range."""


_COUNTERPARTS: dict[type, str] = {
    UndefinedMetricWarning: "sklearn.exceptions",
    InvalidParameterError: "sklearn.utils._param_validation",
}


def invalid(name: str, wanted: str, given: object) -> Exception:
    """The error for an argument that is not what `wanted` describes."""
    shown = repr(given)
    shown = shown if len(shown) <= 60 else f"a {type(given).__name__}"
    return unfit(f"{name} must be {wanted}, not {shown}.")


def unfit(message: str) -> Exception:
    """Both a ValueError and a TypeError, for input where scikit-learn raises either."""
    return _instance(InvalidParameterError, message)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the line that called into this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, _catchable(category), stacklevel=level)


def warn_undefined(message: str) -> None:
    warn(message, UndefinedMetricWarning)


def _instance(ours: type[Exception], *arguments: object) -> Exception:
    problem: Exception = _catchable(ours)(*arguments)
    return problem


def _catchable(ours: type) -> Any:
    """Our class or, if scikit-learn is loaded, one that is also its class of the same name."""
    theirs = getattr(sys.modules.get(_COUNTERPARTS.get(ours, "")), ours.__name__, None)
    return ours if theirs is None else _joined(ours, theirs)


@cache
def _joined(ours: type, theirs: type) -> type:
    def reduce(self: Exception) -> tuple[object, ...]:  # so that workers can send one back
        return _instance, (ours, *self.args)

    return type(ours.__name__, (ours, theirs), {"__module__": __name__, "__reduce__": reduce})
