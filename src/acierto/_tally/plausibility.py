"""Refusing tallies that cannot be judged, and columns that cannot be the labels of one task."""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from acierto._errors import refusal
from acierto._labels.identity import has_text, in_order
from acierto._labels.naming import known_pair
from acierto._labels.spelling import is_fraction
from acierto._tally.counted import Counted
from acierto._types import Label

_FEWEST_ROWS_OF_IDS = 20


def check_amounts(counted: Counted) -> None:
    """A batch may be empty or weigh nothing; their sum may not."""
    amounts, column = counted.cells.amounts, counted.layout.weight
    if not counted.rows:
        raise refusal("errors.all_dropped" if counted.provenance.dropped else "errors.no_rows")
    if amounts.weight is None:
        return
    if not amounts.weight.any():
        raise refusal("errors.weights_all_zero", column=column)
    # Formulas multiply up to four sums of weights, which must stay within float64.
    if not 1e-60 < amounts.weight.sum() < 1e60:
        raise refusal("errors.weights_out_of_range", column=column)


def check_not_scores(name: str, truth: set[Label], predicted: set[Label]) -> None:
    fractions = [label for label in predicted - truth if is_fraction(label)]
    if fractions and (not any(map(is_fraction, truth)) or 2 * len(fractions) > len(predicted)):
        raise refusal("errors.scores_as_labels", column=name, examples=in_order(fractions)[:3])


def check_truth(name: str, truth: Collection[Label], rows: int) -> None:
    if 2 * len(truth) > rows >= _FEWEST_ROWS_OF_IDS:
        fractions = [label for label in truth if is_fraction(label)]
        if 2 * len(fractions) > rows:
            raise refusal("errors.truth_is_continuous", column=name, examples=fractions[:3])


def check_pair(names: Sequence[str], truth: set[Label], predicted: set[Label], rows: int) -> None:
    if truth == predicted:
        return
    check_not_scores(names[1], truth, predicted)
    for name, one, other in ((names[1], predicted, truth), (names[0], truth, predicted)):
        if rows >= _FEWEST_ROWS_OF_IDS and len(one) >= 0.95 * rows and 5 * len(other) <= rows:
            raise refusal("errors.ids_as_labels", column=name, distinct=len(one), rows=rows)
    fractions = [label for label in truth - predicted if type(label) is float]
    if fractions and predicted and not any(map(is_fraction, predicted)):
        raise refusal("errors.truth_is_continuous", column=names[0], examples=sorted(fractions)[:3])
    if predicted and predicted.isdisjoint(truth) and not known_pair([*truth, *predicted]):
        texts = [has_text(truth), has_text(predicted)]
        raise refusal(
            "errors.no_shared_label" if texts[0] == texts[1] else "errors.text_against_numbers",
            truth=names[0],
            predicted=names[1],
            true_labels=in_order(islice(truth, 50))[:5],
            predicted_labels=in_order(islice(predicted, 50))[:5],
        )


def shift_between(truth: set[Label], predicted: set[Label]) -> Mapping[str, object] | None:
    """Whether the columns number the classes from different starts, as R's factor codes do."""
    if truth == predicted or len(truth) < 2 or len(truth) != len(predicted):
        return None
    if not set(map(type, truth)) | set(map(type, predicted)) <= {int, bool}:
        return None
    shift = min(predicted) - min(truth)
    is_moved = abs(shift) == 1 and {label + shift for label in truth} == predicted
    if is_moved or (truth & predicted == {1} and truth ^ predicted == {-1, 0}):
        return {"truth": sorted(truth)[:10], "predicted": sorted(predicted)[:10]}
    return None
