"""Whom should we flag, and what will it earn?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from acierto._analysis.decide.recommendation import Recommendation, recommend
from acierto._analysis.model.models import subject_of
from acierto._analysis.model.thresholds import threshold_table
from acierto._analysis.records import Estimate
from acierto._analysis.rules import parse_rule
from acierto._api.inputs import input_of, opened
from acierto._api.options import (
    metrics_of,
    number,
    one_of,
    prices_of,
    reading_options,
    sampling_of,
    settings_of,
    several,
    speaking,
)
from acierto._api.result import Result
from acierto._api.table_columns import Purpose
from acierto._errors import refusal
from acierto._measures.catalogue import find
from acierto._output import PathLike, check_rows_target
from acierto._sources.location import Location
from acierto._tally.schema import Roles
from acierto._types import Label


class Decision(Result[Recommendation]):
    """The threshold to use, what it does on these rows, and what to expect of it on new ones.

    >>> import acierto
    >>> decision = acierto.decide([0, 1, 0, 1], score=[0.2, 0.3, 0.6, 0.9])
    >>> decision.threshold, decision.flagged, decision["f1"].value
    (0.3, 3, 0.8)
    """

    def __getitem__(self, name: str) -> Estimate:
        with speaking(self._lang):
            return self._record.estimate(str(name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._record.metrics)

    @property
    def metrics(self) -> Mapping[str, Estimate]:
        """The reported metrics at the threshold, on the rows given."""
        return MappingProxyType(dict(self._record.metrics))

    @property
    def threshold(self) -> float | None:
        """Flag the rows whose score is at least this. None flags nobody."""
        return self._record.chosen.threshold

    @property
    def flagged(self) -> float:
        """How many of the rows given it flags; their weight, if they have one."""
        flagged = float(self._record.chosen.counts.flagged)
        return int(flagged) if flagged.is_integer() else flagged

    @property
    def expected(self) -> Estimate:
        """The objective on as many new rows, corrected for having been tuned on these."""
        return self._record.expected

    @property
    def passed(self) -> bool:
        """Whether any threshold meets the rules in `subject_to`."""
        return self._record.feasible

    def table(
        self, kind: str = "thresholds", *, metric: str | Sequence[str] | None = None
    ) -> dict[str, Any]:
        """The counts and metrics at each distinct score, as columns for pandas or Polars.

        >>> import acierto
        >>> decision = acierto.decide([0, 1, 0, 1], score=[0.2, 0.3, 0.6, 0.9], gain=10, cost=1)
        >>> decision.table()["profit"].tolist()
        [9.0, 8.0, 17.0, 16.0]
        """
        plan = self._record
        with speaking(self._lang):
            one_of("kind", kind, ("thresholds",))
            names = [plan.goal.objective.name, *several(metric)]
            return threshold_table(plan.ranking, metrics_of(names, plan.prices))


def decide(
    truth: Any = None,
    predicted: Any = None,
    *,
    score: Any = None,
    data: Any = None,
    weight: Any = None,
    count: Any = None,
    cluster: Any = None,
    positive: Label = None,
    labels: Sequence[Label] | None = None,
    missing: str = "error",
    missing_value: Label | Sequence[Label] = None,
    rename: Mapping[Label, Label] | None = None,
    invalid: str | None = None,
    exact_labels: bool = False,
    score_is_confidence: bool = False,
    truth_file: PathLike | None = None,
    id: str | int | None = None,
    sheet: str | None = None,
    max_bins: int | None = None,
    database: str | None = None,
    table: str | None = None,
    query: str | None = None,
    spark: str | None = None,
    maximize: str | None = None,
    gain: float | None = None,
    cost: float | None = None,
    miss_cost: float | None = None,
    budget: int | None = None,
    subject_to: str | Sequence[str] | None = None,
    apply: Any = None,
    selected: PathLike | None = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    lang: str | None = None,
) -> Decision:
    """Choose the threshold that serves a goal best. Rows are given as to `evaluate`.

    Args:
        predicted: needed only where the score is confidence in the predicted class.
        maximize: the metric to make best: profit if a price is given, otherwise F1. One that is
            better when lower, such as fpr, is minimised.
        gain, cost, miss_cost: what a true positive earns, a flagged row costs, and a miss costs.
        budget: the most rows that may be flagged.
        subject_to: rules such as "recall>=0.9" that the threshold must meet.
        apply, selected: a file or frame of new rows, and a CSV file for those to act on.

    >>> import acierto
    >>> decision = acierto.decide([0, 1, 0, 1], score=[0.2, 0.3, 0.6, 0.9], gain=10, cost=1)
    >>> decision.threshold, decision["profit"].value
    (0.3, 17.0)
    """
    with speaking(lang):
        sampling, prices = (
            sampling_of(confidence, seed, prevalence),
            prices_of(gain, cost, miss_cost),
        )
        objective = find(str(maximize or ("profit" if prices else "f1")), prices)
        limit = None if budget is None else number("budget", budget, "whole")
        rules = [parse_rule(rule, prices) for rule in several(subject_to)]
        if (apply is None) != (selected is None):
            raise refusal("errors.apply_needs_selected")
        if selected is not None:
            check_rows_target(selected)
        roles = Roles(truth, predicted, score, by=None, weight=weight, count=count, cluster=cluster)
        location = Location(data, sheet, truth_file, id, database, table, query, spark)
        settings = settings_of(labels, positive, exact_labels, score_is_confidence)
        options = reading_options(
            settings, missing, max_bins, missing_value=missing_value, rename=rename, invalid=invalid
        )
        given = input_of(roles, location, options)
        with opened(given, Purpose(needs_score=True)) as source:
            counted = source.counted
        # A saved tally's working threshold has no say in the choice.
        counted = replace(counted, settings=replace(counted.settings, threshold=None))
        recommendation = recommend(subject_of(counted, sampling), objective, prices, limit, rules)
        paths = counted.provenance.paths
        if selected is not None:
            from acierto._api.selected_rows import write_selected

            recommendation, paths = write_selected(recommendation, apply, selected)
    return Decision(recommendation, paths, lang)
