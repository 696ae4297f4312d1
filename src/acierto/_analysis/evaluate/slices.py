"""The same metrics for each slice, and which slices do worse than chance explains."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from acierto._analysis.evaluate.baselines import always_commonest
from acierto._analysis.model.multilabel import Multilabel
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.subject import Subject
from acierto._analysis.records import Estimates, Finding, Sampling
from acierto._analysis.uncertainty.intervals.wilson import effective_rows
from acierto._analysis.uncertainty.label_estimator import LabelEstimator
from acierto._measures.catalogue import find
from acierto._measures.counts import ratio
from acierto._measures.labels import recall
from acierto._measures.measure import Share
from acierto._measures.metric import Metric
from acierto._tally.amounts import sum_by
from acierto._tally.slice_groups import Groups
from acierto._types import Floats, Ints, Mask

_FEWEST_ROWS = 30
_FEWEST_OF_A_CLASS = 10


@dataclass(frozen=True)
class Weakness:
    """One metric, tested in each slice against all the other rows."""

    metric: str
    value: Floats
    rest: Floats
    is_weak: Mask

    @property
    def worst(self) -> int | None:
        """The slice that a finding names."""
        lowest = int(np.where(self.is_weak, self.value, np.inf).argmin())
        return lowest if self.is_weak.any() else None


@dataclass(frozen=True)
class Slices:
    groups: Groups
    rows: Ints
    metrics: Mapping[str, Estimates]
    baseline: Floats  # the accuracy of each slice's commonest class, or of predicting no label
    weaknesses: Sequence[Weakness]
    is_weak: Mask
    is_small: Mask

    @property
    def weakest_first(self) -> Ints:
        """Those that findings name, the other weak ones, the rest, and those too small to judge."""
        main = self.weaknesses[0]
        named = [one.worst for one in self.weaknesses if one.worst is not None]
        is_named = np.isin(np.arange(len(self.rows)), named)
        value = np.nan_to_num(main.value, nan=np.inf)
        return np.lexsort((value, ~main.is_weak, ~self.is_weak, ~is_named, self.is_small))

    def findings(self) -> list[Finding]:
        found = []
        for weakness in self.weaknesses:
            if (worst := weakness.worst) is None:
                continue
            values = {
                "by": dict(zip(self.groups.names, self.groups.values[worst], strict=True)),
                "metric": weakness.metric,
                "value": float(weakness.value[worst]),
                "rest": float(weakness.rest[worst]),
                "rows": int(self.rows[worst]),
                "weak_slices": int(weakness.is_weak.sum()),
                "slices": len(self.rows),
            }
            if "accuracy" in self.metrics and find(weakness.metric).measure is recall:
                # Where positives are rare, a good accuracy can hide that they are missed.
                accuracy = self.metrics["accuracy"].value
                if accuracy[worst] > np.average(np.nan_to_num(accuracy), weights=self.rows):
                    values |= {"kind": "hidden", "accuracy": float(accuracy[worst])}
            found.append(Finding("weak_slice", "warning", {"kind": "plain"} | values))
        return found


def slices_of(subject: Subject, groups: Groups, metrics: Sequence[Metric]) -> Slices:
    count, amounts = len(groups.values), subject.counted.cells.amounts
    rows = sum_by(groups.of_cell, amounts.rows, count)
    estimates = {metric.name: subject.by_group(metric) for metric in metrics}
    is_small = rows < _FEWEST_ROWS
    if isinstance(subject, SingleLabel):
        classes = len(subject.labels)
        by_class = amounts.summed(groups.of_cell * classes + subject.settled.truth, count * classes)
        baseline = find("accuracy")(always_commonest(by_class.mass.reshape(count, classes)))
        if subject.positive_index is not None:
            is_small |= by_class.rows[subject.positive_index :: 2] < _FEWEST_OF_A_CLASS
    else:
        assert isinstance(subject, Multilabel)
        empty = amounts.mass * (subject.by_row.support == 0)
        baseline = ratio(*(sum_by(groups.of_cell, mass, count) for mass in (empty, amounts.mass)))
    weaknesses = _weaknesses(subject, count)
    is_weak = np.any([weakness.is_weak for weakness in weaknesses], axis=0)
    return Slices(groups, rows, estimates, baseline, weaknesses, is_weak, is_small & ~is_weak)


def _weaknesses(subject: Subject, count: int) -> list[Weakness]:
    # Recall and specificity do not move with a slice's share of positives, as accuracy does.
    names = ["recall", "specificity"] if subject.task == "binary" else ["accuracy"]
    tail = (1 - subject.sampling.confidence) / (count * len(names))  # Bonferroni, one-sided
    strict = Sampling(1 - 2 * tail, subject.sampling.seed)
    if subject.counts is None:
        return [_ranking_weakness(subject, strict)]
    return [_share_weakness(subject.estimator(by_group=True), name, strict.z) for name in names]


def _share_weakness(estimator: LabelEstimator, name: str, z: float) -> Weakness:
    """A likelihood-ratio test. Half a hit is moved to the slice, as a continuity correction."""
    confusion = estimator.confusion
    own, squares = (estimator.share(find(name), c) for c in (confusion.counts, confusion.squares))
    assert own is not None
    assert squares is not None
    rest, rest_squares = (Share(*(part.sum() - part for part in s)) for s in (own, squares))
    rows = np.array(
        [effective_rows(*pair, np.inf) for pair in ((own, squares), (rest, rest_squares))]
    )
    shares = np.array([ratio(*own), ratio(*rest)])
    hits = shares * rows + [[0.5], [-0.5]]
    pooled = ratio(hits.sum(axis=0), rows.sum(axis=0))
    deviance = 2 * (_log_ratio(hits, rows * pooled) + _log_ratio(rows - hits, rows * (1 - pooled)))
    is_weak = (hits[0] < rows[0] * pooled) & (deviance > z * z)
    return Weakness(name, shares[0], shares[1], is_weak)


def _log_ratio(observed: Floats, expected: Floats) -> Floats:
    usable = (observed > 0) & (expected > 0)
    terms: Floats = observed * np.log(np.where(usable, ratio(observed, expected), 1))
    return np.asarray(terms.sum(axis=0))


def _ranking_weakness(subject: Subject, strict: Sampling) -> Weakness:
    """With no threshold, a slice is weak if its whole interval is below the others' mean AUC."""
    metric = find("roc_auc" if subject.task == "binary" else "roc_auc_macro")
    areas = subject.scores_by_group(metric, strict)
    sizes = np.array([part.main_ranking.size for part in subject.group_scores])
    sizes[np.isnan(areas.value)] = 0
    value, low = (np.nan_to_num(part) * sizes for part in (areas.value, areas.low))
    rest, rest_low = (ratio(part.sum() - part, sizes.sum() - sizes) for part in (value, low))
    # The mean of several slices is surer than each of them, by the root of their number.
    margin = (rest - rest_low) / max(1, int(np.count_nonzero(sizes)) - 1) ** 0.5
    is_weak = rest - areas.value > np.hypot(areas.high - areas.value, margin)
    return Weakness(metric.name, areas.value, rest, is_weak)
