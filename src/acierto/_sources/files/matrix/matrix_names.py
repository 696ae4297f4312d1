"""What the names around a counted matrix say about its axes."""

import re
from collections.abc import Sequence
from typing import Literal

from acierto._sources.columns.column_names import fold, model, says_predicted, says_truth, words
from acierto._sources.columns.column_values import rough_label

Axis = Literal["truth", "predicted"]

_JOINT = r"[\s_:=.(\[-]"
_AFFIXES = (
    re.compile(r"(?P<axis>[^\W\d_]+)[\s_:=.]+(?i:(as|como)[\s_.]+)?(?P<name>.+)"),
    re.compile(rf"(?P<name>.+?){_JOINT}+(?P<axis>[^\W\d_]+)[)\]]?"),
    re.compile(r"(?P<axis>[^\W\d_]+)(?P<name>\d+)"),
)


def axis_of(title: str) -> Axis | None:
    """The axis that a title such as "Predicted class" names."""
    if model(title):
        return None
    if says_predicted(title):
        return "predicted"
    generic = words(title) in (("class",), ("label",), ("clase",), ("etiqueta",), ("true",))
    return "truth" if says_truth(title) and not generic else None


def axes_in(corner: str) -> tuple[Axis | None, Axis | None] | None:
    """The axes of the rows and of the columns, from a corner such as "actual \\ predicted"."""
    titles = re.split(r"[\\/|]| vs\.? ", corner)
    axes = [_axis_of_affix(title) for title in titles] + [None]
    if "→" in titles[0] or "->" in titles[0]:
        axes[:2] = axes[1], axes[0]
    return (axes[0], axes[1]) if any(axes) else None


def _axis_of_affix(text: str) -> Axis | None:
    return "truth" if fold(text) == "true" else axis_of(text)  # alone, True is a class


def strip_axis(names: Sequence[str]) -> tuple[Axis | None, list[str]]:
    """The classes in pred_cat and pred_dog, and the axis that all the names agree on."""
    for pattern in _AFFIXES:
        found = [match for name in names if (match := pattern.fullmatch(name))]
        axes = {_axis_of_affix(match["axis"]) for match in found}
        if len(found) == len(names) and len(axes) == 1 and None not in axes:
            return axes.pop(), [match["name"] for match in found]
    return None, list(names)


def class_in(name: str) -> str:
    """Near enough to tell whether a row and a column stand for the same class."""
    return rough_label(strip_axis([name])[1][0])
