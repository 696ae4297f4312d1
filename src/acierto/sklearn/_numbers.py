"""Scores and weights: reading them, and the weighted means that they end in."""

import math
from typing import Any, NamedTuple

import numpy as np

from acierto._sources.memory.arrays import decoded, is_frame, number_column, plain_numbers
from acierto._types import Array, Floats
from acierto.sklearn._options import check_array_like

EXACT_INTEGERS = 1 << 53  # doubles hold every integer up to here
_LARGEST_EXPONENT = 100


class Weights(NamedTuple):
    values: Floats
    given_type: np.dtype[Any]  # some results take their dtype from it

    @property
    def are_whole(self) -> bool:
        return self.given_type.kind in "biu"

    def typed(self, value: Floats) -> Any:
        return value if self.are_whole else value.astype(self.given_type)


def read_numbers(values: Any, name: str) -> Array:
    """A flat or two-dimensional array that keeps its numeric dtype."""
    if (numbers := plain_numbers(values)) is not None:
        return numbers
    check_array_like(name, values)
    array = np.asarray(decoded(values))
    if array.dtype.kind == "O":
        array = number_column(values if is_frame(values) else array)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, but its dtype is {array.dtype}.")
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must have one or two dimensions, but its shape is {array.shape}.")
    return array


def read_scores(values: Any, name: str, length: int) -> Array:
    """One score, or one row of scores, for each row. A single column is made flat."""
    scores = read_numbers(values, name)
    check_length(name, len(scores), length)
    return scores[:, 0] if scores.shape[1:] == (1,) else scores


def flat(values: Array, name: str) -> Array:
    if values.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"{name} must hold one value per row, but its shape is {values.shape}. "
            "For two classes, pass the positive class's column alone."
        )
    return values.reshape(-1)


def check_length(name: str, found: int, length: int) -> None:
    if found != length:
        raise ValueError(f"{name} has {found:,} rows, but the truth has {length:,}.")


def check_finite(values: Array, name: str) -> None:
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        row = np.argwhere(~np.isfinite(values))[0, 0]
        raise ValueError(f"{name} is missing, infinite or not a number in row {row}.")


def unchecked_weights(sample_weight: Any, length: int) -> Weights | None:
    """Weights of the right shape, for callers whose counting pass checks the values."""
    if sample_weight is None:
        return None
    array = read_numbers(sample_weight, "sample_weight")
    if array.ndim != 1:
        raise ValueError(f"sample_weight must be flat, but its shape is {array.shape}.")
    check_length("sample_weight", len(array), length)
    return Weights(array.astype(np.float64, copy=False), array.dtype)


def check_weights(weights: Floats) -> None:
    check_finite(weights, "sample_weight")
    if not weights.any():
        raise ValueError("sample_weight is zero in every row, which leaves nothing to measure.")


def read_weights(sample_weight: Any, length: int) -> Floats | None:
    weights = unchecked_weights(sample_weight, length)
    if weights is None:
        return None
    check_weights(weights.values)
    return weights.values


def near_one(weights: Floats | None) -> Floats | None:
    """Rescaled, exactly, if they are so large or small that their products would lose digits."""
    if weights is None:
        return None
    _, exponent = math.frexp(weights.max())
    return np.ldexp(weights, -exponent) if abs(exponent) > _LARGEST_EXPONENT else weights


def share(part: Any, whole: Any) -> Any:
    """part / whole, where the whole is a sum of weights."""
    if not np.asarray(whole).all():
        raise ZeroDivisionError("sample_weight sums to zero, so there is no mean.")
    return part / whole


def over_rows(values: Array, weights: Floats | None, normalize: bool = True) -> float:
    """The weighted mean of a value for each row, or else its weighted sum."""
    total = values.sum() if weights is None else (values * weights).sum()
    if not normalize:
        return float(total)
    return float(share(total, len(values) if weights is None else weights.sum()))


def figure(value: Any) -> Any:
    """One value as a Python float; a value for each class or threshold stays an array."""
    return value if getattr(value, "ndim", 0) else float(value)
