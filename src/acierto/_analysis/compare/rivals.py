"""A tally of several models, seen as each model alone and as each one beside the first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from acierto._analysis.model.scores import sum_to_one
from acierto._analysis.model.single_label import SingleLabel, single_label
from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._analysis.uncertainty.paired.labels import PairedLabels
from acierto._analysis.uncertainty.paired.scores import PairedScores, ScoredRows
from acierto._errors import refusal
from acierto._labels.naming import class_named, is_plainly_about
from acierto._tally.counted import Counted
from acierto._tally.plausibility import shift_between
from acierto._tally.scores import ScoreTable
from acierto._tally.task import Settled, settle
from acierto._types import Label

_OPPOSED = -0.8  # a correlation that two honest rivals do not have


@dataclass(frozen=True)
class Rivals:
    settled: Settled
    models: Mapping[str, SingleLabel]  # by name; the first is the reference
    sampling: Sampling

    def pair(self, place: int) -> tuple[SingleLabel, SingleLabel]:
        models = list(self.models.values())
        return models[0], models[place]

    def have_predictions(self, place: int) -> bool:
        """Whether both that model and the reference make predictions."""
        return all(model.confusion for model in self.pair(place))

    @property
    def threshold(self) -> float | None:
        is_used = any(map(self.have_predictions, range(1, len(self.models))))
        return next(iter(self.models.values())).threshold if is_used else None

    def labels(self, place: int) -> PairedLabels:
        settled, table, positive_index = (
            self.settled,
            self.settled.scores,
            self.settled.positive_index,
        )
        threshold, layout = self.threshold, settled.counted.layout
        if table is None or positive_index is None or threshold is None:
            keys = (settled.truth, settled.predicted[0], settled.predicted[place])
            amounts = settled.amounts
        else:
            flagged = (table.values[:, at] >= layout.cut(threshold, at) for at in (0, place))
            first, second = (
                np.where(is_flagged, positive_index, 1 - positive_index) for is_flagged in flagged
            )
            keys, amounts = (table.spread(settled.truth), first, second), table.entry_amounts
        joint = Joint.summing(keys, amounts, len(settled.labels))
        return PairedLabels(joint, positive_index, self.sampling)

    def scores(self, place: int) -> PairedScores:
        return PairedScores(self._reference_rows, self._scored_rows(place))

    @cached_property
    def _reference_rows(self) -> ScoredRows:
        return self._scored_rows(0)

    def _scored_rows(self, place: int) -> ScoredRows:
        settled, table = self.settled, self.settled.scores
        assert table is not None
        amounts, is_positive = (
            table.entry_amounts,
            table.spread(settled.truth == settled.positive_index),
        )
        kept = amounts.mass > 0
        return ScoredRows(table.values[kept, place], is_positive[kept], amounts[kept])


def rivals_of(counted: Counted, sampling: Sampling) -> Rivals:
    layout = counted.layout
    names = layout.predicted or layout.score
    if layout.multilabel:
        raise refusal("compare.errors.multilabel")
    if layout.predicted and layout.score:
        raise refusal("compare.errors.mixed")
    if len(names) < 2:
        raise refusal("compare.errors.one_model", name=names[0])
    if repeated := [name for name in names if names.count(name) > 1]:
        raise refusal("compare.errors.same_column", name=repeated[0])
    if layout.score_labels is not None:
        raise refusal("compare.errors.scores_of_classes", columns=names)
    settled = settle(counted, scores_are_models=True)
    if settled.scores is not None:
        _check_scores(settled, settled.scores)
        settled = _with_scored_class(settled)
    models = {name: single_label(_alone(settled, at), sampling) for at, name in enumerate(names)}
    return Rivals(settled, models, sampling)


def _check_scores(settled: Settled, table: ScoreTable) -> None:
    names, labels = settled.counted.layout.score, settled.labels
    if len(labels) > 2:
        raise refusal("compare.errors.scores_need_two", labels=labels)
    for first, second in combinations(range(len(names)), 2):
        pair = replace(table, values=table.values[:, [first, second]])
        columns = [names[first], names[second]]
        if _are_of_classes(pair, columns, labels):
            raise refusal("compare.errors.scores_of_classes", columns=columns)


def _are_of_classes(pair: ScoreTable, columns: Sequence[str], labels: Sequence[Label]) -> bool:
    """Whether two columns are one model's scores for the two classes."""
    named = {class_named(column, labels): column for column in columns}
    names_both = named.keys() == {0, 1}
    # Models get numbers too, so names such as score_0 and score_1 prove nothing alone.
    if names_both and all(
        isinstance(label, str) and is_plainly_about(named[at], label)
        for at, label in enumerate(labels)
    ):
        return True
    if len(pair.values) < 2 or not (names_both or sum_to_one(pair)):
        return False
    with np.errstate(all="ignore"):  # a constant score has no correlation
        return bool(np.min(np.corrcoef(pair.values.T)) < _OPPOSED)


def _with_scored_class(settled: Settled) -> Settled:
    """The positive class is known too when every model's column names the same one."""
    counted = settled.counted
    layouts = (replace(counted.layout, score=(name,)) for name in counted.layout.score)
    each = (settle(replace(counted, layout=layout)) for layout in layouts)
    (positive_index, assumed), *others = {
        (one.positive_index, one.positive_assumed) for one in each
    }
    return (
        settled
        if others
        else replace(settled, positive_index=positive_index, positive_assumed=assumed)
    )


def _alone(settled: Settled, place: int) -> Settled:
    counted, table = settled.counted, settled.scores
    if table is None:
        predicted = settled.predicted[place]
        used = (
            {settled.labels[at] for at in np.unique(classes) if at < len(settled.labels)}
            for classes in (settled.truth, predicted)
        )
        return replace(
            settled,
            predicted=(predicted,),
            shifted=shift_between(*used),
            is_unanswered=(settled.is_unanswered[place],),
        )
    own = slice(place, place + 1)
    layout = counted.layout
    layout = replace(layout, score=layout.score[own], score_types=layout.score_types[own])
    cells = replace(counted.cells, scores=table.column(place))
    return replace(settled, counted=replace(counted, layout=layout, cells=cells))
