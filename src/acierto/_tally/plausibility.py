"""Refusing columns that cannot be the labels of one task."""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from acierto._errors import refusal
from acierto._tally.identity import in_order
from acierto._tally.naming import known_pair
from acierto._tally.spelling import is_fraction
from acierto._types import Label

_FEWEST_ROWS_OF_IDS = 20


def check_truth(name: str, truth: Collection[Label], rows: int) -> None:
    if 2 * len(truth) > rows >= _FEWEST_ROWS_OF_IDS:
        fractions = [label for label in truth if is_fraction(label)]
        if 2 * len(fractions) > rows:
            raise refusal("errors.truth_is_continuous", column=name, examples=fractions[:3])


def check_pair(names: Sequence[str], truth: set[Label], predicted: set[Label], rows: int) -> None:
    strays = predicted - truth
    if not strays and not truth - predicted:
        return
    fractions = [label for label in strays if is_fraction(label)]
    if fractions and (not any(map(is_fraction, truth)) or 2 * len(fractions) > len(predicted)):
        raise refusal("errors.scores_as_labels", column=names[1], examples=in_order(fractions)[:3])
    for name, one, other in ((names[1], predicted, truth), (names[0], truth, predicted)):
        if rows >= _FEWEST_ROWS_OF_IDS and len(one) >= 0.95 * rows and 5 * len(other) <= rows:
            raise refusal("errors.ids_as_labels", column=name, distinct=len(one), rows=rows)
    fractions = [label for label in truth - predicted if type(label) is float]
    if fractions and predicted and not any(map(is_fraction, predicted)):
        raise refusal("errors.truth_is_continuous", column=names[0], examples=sorted(fractions)[:3])
    if predicted and predicted == strays and not known_pair([*truth, *predicted]):
        texts = [any(isinstance(label, str) for label in side) for side in (truth, predicted)]
        raise refusal(
            "errors.no_shared_label" if texts[0] == texts[1] else "errors.text_against_numbers",
            truth=names[0],
            predicted=names[1],
            true_labels=in_order(islice(truth, 50))[:5],
            predicted_labels=in_order(islice(predicted, 50))[:5],
        )


def shift_between(truth: set[Label], predicted: set[Label]) -> Mapping[str, object] | None:
    """Whether the predictions are the truth's numbers moved by one, as R's factor codes are."""
    if truth == predicted or len(truth) < 2 or len(truth) != len(predicted):
        return None
    if all(isinstance(label, int) for label in truth):
        for shift in (1, -1):
            if {label + shift for label in truth} == predicted:
                return {"truth": sorted(truth)[:10], "predicted": sorted(predicted)[:10]}
    return None
