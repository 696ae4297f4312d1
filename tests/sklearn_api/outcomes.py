"""Running a call through both libraries, and comparing everything that a caller can see."""

import warnings
from typing import NamedTuple

import numpy as np


class Outcome(NamedTuple):
    value: object
    error: Exception | None
    warnings: set[str]


def outcome_of(function, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value, error = function(*arguments, **options), None
        except Exception as raised:
            value, error = None, raised
    return Outcome(value, error, {warning.category.__name__ for warning in caught})


def assert_same_outcome(ours, theirs, tolerance=1e-10):
    if theirs.error is not None:
        assert isinstance(ours.error, type(theirs.error)), (ours, theirs)
        return
    if ours.error is not None:
        raise ours.error
    assert_same_value(ours.value, theirs.value, tolerance)
    # scikit-learn lets NumPy's warnings escape; they count where nothing else marks a NaN.
    is_marked = theirs.warnings != {"RuntimeWarning"} or _is_finite(theirs.value)
    escaped = {"RuntimeWarning"} if is_marked and "RuntimeWarning" in theirs.warnings else set()
    assert ours.warnings - escaped == theirs.warnings - escaped


def assert_same_value(ours, theirs, tolerance):
    assert type(ours) is type(theirs)
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs)
        assert_same_value(tuple(ours.values()), tuple(theirs.values()), tolerance)
    elif isinstance(theirs, tuple):
        for own, other in zip(ours, theirs, strict=True):
            assert_same_value(own, other, tolerance)
    elif np.asarray(theirs).dtype.kind == "f":
        np.testing.assert_allclose(ours, theirs, tolerance, tolerance, strict=True)
    elif np.asarray(theirs).dtype.kind == "O" and theirs is not None:
        assert_same_value(ours.astype(float), theirs.astype(float), tolerance)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)


def _is_finite(value):
    return all(map(_is_finite, value)) if isinstance(value, tuple) else np.isfinite(value).all()
