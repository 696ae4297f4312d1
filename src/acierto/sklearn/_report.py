"""The table of precision, recall and F1 for each class."""

from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple

import numpy as np

from acierto._measures.counts import Counts
from acierto._measures.labels import precision, recall
from acierto._sources.memory.arrays import frame_column, is_frame, library_of
from acierto._tally.rows import Coded
from acierto._types import Array, Label
from acierto.sklearn._averaging import Selection, StandIn, over_labels, read_stand_in, select
from acierto.sklearn._classes import find_classes
from acierto.sklearn._confusion import Confusion
from acierto.sklearn._multilabel import Multilabel
from acierto.sklearn._options import check_array_like, check_flag, check_whole, read_labels
from acierto.sklearn._per_class import F1
from acierto.sklearn._problems import warn
from acierto.sklearn._tabulate import Table, count_targets
from acierto.sklearn._targets import Column, Grid, read_target

_HEADINGS = ("precision", "recall", "f1-score", "support")


class _Line(NamedTuple):
    name: Any
    figures: Sequence[float]
    support: float


def classification_report(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    target_names: Any = None,
    sample_weight: Any = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: str | float = "warn",
) -> Any:
    """Precision, recall, F1 and support of each class, and their averages, as text or a dict.

    >>> print(classification_report(["no", "no", "yes"], ["no", "yes", "yes"]), end="")
                  precision    recall  f1-score   support
    <BLANKLINE>
              no       1.00      0.50      0.67         2
             yes       0.50      1.00      0.67         1
    <BLANKLINE>
        accuracy                           0.67         3
       macro avg       0.75      0.75      0.67         3
    weighted avg       0.83      0.67      0.67         3
    """
    check_whole("digits", digits, 0)
    check_flag("output_dict", output_dict)
    stand_in, wanted = read_stand_in(zero_division), read_labels(labels)
    truth = read_target(y_true, "y_true", sparse=True)
    predicted = read_target(y_pred, "y_pred", sparse=True)
    table = count_targets(truth, predicted, sample_weight)
    if target_names is not None:
        names = _given_names(target_names, table, wanted)
    elif wanted is not None:
        names = [str(label) for label in np.asarray(labels)]
    else:
        names = _label_names(table, _shown_type(y_true, truth), _shown_type(y_pred, predicted))
    counts = table.counts(wanted)
    support: Array = counts.support.astype(table.counts_type)
    if table.weights is not None and not output_dict:
        support = _support_in_row_order(table, truth, counts, wanted)
    figures = np.transpose(_figures(Selection(counts, None), stand_in)).tolist()
    classes = list(map(_Line, names, figures, support.tolist()))
    averages = [
        _Line(name, _figures(selection, stand_in), support.sum().item())
        for name, selection in _averages(table, counts, wanted).items()
    ]
    return _as_dict(classes, averages) if output_dict else _as_text(classes, averages, digits)


def _figures(selection: Selection, stand_in: StandIn) -> list[Any]:
    return [selection.measured(measure, stand_in) for measure in (precision, recall, F1)]


def _averages(table: Table, counts: Counts, wanted: list[Label] | None) -> dict[str, Selection]:
    is_accuracy = isinstance(table, Confusion) and (
        wanted is None or set(wanted) >= set(table.labels)
    )
    averages = {
        "accuracy" if is_accuracy else "micro avg": over_labels(counts, "micro"),
        "macro avg": over_labels(counts, "macro"),
        "weighted avg": over_labels(counts, "weighted"),
    }
    if isinstance(table, Multilabel):
        averages["samples avg"] = select(table, "samples", wanted)
    return averages


def _given_names(target_names: Any, table: Table, wanted: list[Label] | None) -> list[Any]:
    if not isinstance(target_names, Mapping | Set):  # a dict's keys are a common way to give them
        check_array_like("target_names", target_names)
    names, classes = list(target_names), len(table.labels if wanted is None else wanted)
    if len(names) != classes:
        mismatch = f"There are {len(names)} target_names for {classes} labels."
        if wanted is None:
            raise ValueError(f"{mismatch} Pass labels to say which classes they name.")
        warn(mismatch)
    return names


def _shown_type(given: Any, target: Column | Grid) -> np.dtype[Any]:
    """The dtype in which scikit-learn prints a column's labels."""
    if isinstance(target, Grid):
        return np.dtype(np.int64)
    dtype = np.asarray(target.levels).dtype if isinstance(target, Coded) else target.dtype
    if library_of(given) != "pandas" or dtype.kind not in "biu":
        return dtype
    declared = (frame_column(given, 0) if is_frame(given) else given).dtype
    is_plain = isinstance(declared, np.dtype) or (declared.name == "category" and dtype.kind != "b")
    return dtype if is_plain else np.dtype(np.float64)


def _label_names(table: Table, truth_type: np.dtype[Any], other_type: np.dtype[Any]) -> list[str]:
    if isinstance(table, Multilabel) or not {truth_type.kind, other_type.kind} <= set("biuf"):
        return [str(label) for label in table.labels]
    all_are_true = np.bincount(table.truth, table.rows, len(table.labels)).all()
    dtype = truth_type if all_are_true else np.result_type(truth_type, other_type)
    return [str(label) for label in np.array(table.labels, dtype)]


def _support_in_row_order(
    table: Table, truth: Column | Grid, counts: Counts, wanted: list[Label] | None
) -> Array:
    """Weighted support is printed with every digit, so even its rounding has to match."""
    assert table.weights is not None
    if isinstance(table, Multilabel):
        totals: Array = table.support(wanted)
    else:
        assert not isinstance(truth, Grid)
        codes, size = find_classes(truth).codes(table.labels), len(table.labels)
        totals = np.bincount(codes, table.weights.values, size + 1)
        totals = totals[:size] if wanted is None else totals[table.places(wanted)]
    support: Array = counts.tp + (totals - counts.tp)
    return support.astype(table.counts_type)


def _as_dict(classes: list[_Line], averages: list[_Line]) -> dict[Any, Any]:
    report: dict[Any, Any] = {
        line.name: dict(zip(_HEADINGS, [*line.figures, float(line.support)], strict=True))
        for line in [*classes, *averages]
    }
    if averages[0].name == "accuracy":
        report["accuracy"] = averages[0].figures[0]
    return report


def _as_text(classes: list[_Line], averages: list[_Line], digits: int) -> str:
    width = max(digits, *(len(line.name) for line in [*classes, *averages]))

    def row(name: str, cells: Sequence[object]) -> str:
        return f"{name:>{width}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def shown(line: _Line) -> str:
        cells = [f"{value:.{digits}f}" for value in line.figures]
        if line is averages[0] and line.name == "accuracy":
            cells[:2] = "", ""
        return row(line.name, [*cells, line.support])

    blocks = ("".join(map(shown, lines)) for lines in (classes, averages))
    return "\n".join([row("", _HEADINGS), *blocks])
