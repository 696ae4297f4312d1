"""Why a label metric has no value."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from acierto._measures.counts import Counts
from acierto._measures.measure import Measure
from acierto._measures.metric import Metric
from acierto._types import Floats

# Each reason, and the counts that are zero when it holds.
_REASONS = {
    "no_positives": ("tp", "fn"),
    "no_negatives": ("tn", "fp"),
    "nothing_flagged": ("tp", "fp"),
    "everything_flagged": ("tn", "fn"),
    "no_false_positives": ("fp",),
    "no_true_negatives": ("tn",),
}


def reasons(
    metric: Metric, counts: Counts, positive_index: int, value: Floats
) -> Mapping[int, str]:
    """For each group whose value is undefined; `counts` are groups by classes."""
    places = np.isnan(value).nonzero()[0]
    if not len(places):
        return {}
    if metric.of_one_class or metric.average == "micro":
        own = (
            counts.of(positive_index)
            if metric.of_one_class
            else counts.map(lambda c: c.sum(axis=-1))
        )
        patterns = zip(*((count[places] > 0).tolist() for count in own), strict=True)
        found = [_class_reason(metric.measure, pattern) for pattern in patterns]
    else:
        true_classes = np.count_nonzero(counts.support[places], axis=-1).clip(max=2)
        found = [("no_rows", "one_true_class", "one_predicted_class")[n] for n in true_classes]
    return dict(zip(places.tolist(), found, strict=True))


@lru_cache(maxsize=1024)
def _class_reason(measure: Measure, occupied: tuple[bool, ...]) -> str:
    """Which empty counts made this measure 0/0, so that the report can name them.

    `occupied` says which of tp, fp, fn and tn hold rows. Several reasons may be true at once, so
    blame the first where adding one row, to any of its counts, would give the measure a value.
    """
    counts = Counts(*np.array(occupied, np.float64))
    true = [r for r, names in _REASONS.items() if not any(getattr(counts, n) for n in names)]
    for reason in true:
        with_a_row = (counts._replace(**{name: np.asarray(1.0)}) for name in _REASONS[reason])
        if not any(np.isnan(measure(one)) for one in with_a_row):
            return reason
    return true[0]
