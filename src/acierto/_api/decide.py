"""Whom should we flag, and what will it earn?"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from acierto._analysis.decide import acceptance
from acierto._analysis.decide.acceptance import Acceptance
from acierto._analysis.decide.actions import ActionChoice, choose_actions
from acierto._analysis.decide.label_thresholds import LabelChoice, choose_thresholds
from acierto._analysis.decide.policies import AnyPlan, policy_of
from acierto._analysis.decide.recommendation import recommend
from acierto._analysis.deciles import deciles_for
from acierto._analysis.evaluate.tables import decile_table
from acierto._analysis.model.models import model_of
from acierto._analysis.model.multilabel import Multilabel
from acierto._analysis.model.thresholds import threshold_table
from acierto._analysis.records import Estimate
from acierto._analysis.rules import parse_rule
from acierto._api.result import Result
from acierto._errors import refusal
from acierto._measures.catalogue import find
from acierto._measures.labels import Prices
from acierto._messages import Language, Option
from acierto._output import PathLike, check_rows_target
from acierto._policy.policy import Policy
from acierto._reading.costs import costs_of, paths_of
from acierto._reading.encoding import codec_for
from acierto._reading.inputs import count_input, input_of
from acierto._reading.options import (
    is_per_row,
    metrics_of,
    number,
    one_of,
    prices_of,
    reading_options,
    refuse_given,
    sampling_of,
    settings_of,
    several,
    speaking,
)
from acierto._reading.purpose import Purpose
from acierto._sources.location import Location
from acierto._tally.schema import Roles
from acierto._types import Label

if TYPE_CHECKING:
    from acierto._report.charts.catalogue import Charts
    from acierto._report.document import Document


class Decision(Result[AnyPlan]):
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
        """Flag the rows whose score is at least this. None flags nobody.

        With prices per row it may be an expected profit, and with `accept` it is a confidence:
        `to_dict()["ranked_by"]` says which. It is None too for `thresholds`, and for actions.
        """
        plan = self._record
        return None if isinstance(plan, ActionChoice | LabelChoice) else plan.chosen.threshold

    @property
    def thresholds(self) -> dict[Label, float | None] | None:
        """Each label's threshold, where rows have sets of labels. None never gives the label."""
        return self._record.by_label if isinstance(self._record, LabelChoice) else None

    @property
    def flagged(self) -> float:
        """How many of the rows given it flags; their weight, if they have one.

        It is NaN for `thresholds`, and for actions.
        """
        plan = self._record
        if isinstance(plan, ActionChoice | LabelChoice):
            return math.nan
        flagged = float(
            plan.chosen.mass if isinstance(plan, Acceptance) else plan.chosen.counts.flagged
        )
        return int(flagged) if flagged.is_integer() else flagged

    @property
    def expected(self) -> Estimate:
        """The objective on as many new rows, with a range that allows for their own luck."""
        return self._record.expected

    @cached_property
    def policy(self) -> Policy | None:
        """The decision as it is used on later rows. None if no threshold meets the rules."""
        record = policy_of(self._record)
        return None if record is None else Policy(record, tuple(self._inputs))

    @property
    def passed(self) -> bool:
        """Whether any threshold meets the rules in `subject_to` or `accept`."""
        return self._record.feasible

    def table(
        self, kind: str = "thresholds", *, metric: str | Sequence[str] | None = None
    ) -> dict[str, Any]:
        """The counts and metrics at each distinct score, as columns for pandas or Polars.

        `kind` may also be "deciles", for the lift table.

        >>> import acierto
        >>> decision = acierto.decide([0, 1, 0, 1], score=[0.2, 0.3, 0.6, 0.9], gain=10, cost=1)
        >>> decision.table()["profit"].tolist()
        [9.0, 8.0, 17.0, 16.0]
        """
        plan = self._record
        with speaking(self._lang):
            one_of("kind", kind, ("thresholds", "deciles"))
            if isinstance(plan, ActionChoice | LabelChoice):
                raise refusal("costs.errors.no_table", kind=kind)
            if kind == "deciles":
                return dict(decile_table(plan.model, metrics_of(metric)))
            if isinstance(plan, Acceptance):
                if metric is not None:
                    raise refusal("accept.errors.with_other", option=Option("metric"))
                return plan.table()
            metrics = metrics_of([plan.goal.objective.name, *several(metric)], plan.prices)
            return threshold_table(plan.ranking, [plan.goal.priced(one) for one in metrics])

    def _document(self, language: Language) -> "Document":
        from acierto._report.decide.document import (
            acceptance_document,
            action_document,
            decision_document,
            label_document,
        )

        if isinstance(self._record, ActionChoice):
            return action_document(self._record, language)
        if isinstance(self._record, LabelChoice):
            return label_document(self._record, language)
        if isinstance(self._record, Acceptance):
            return acceptance_document(self._record, language)
        return decision_document(self._record, language)

    def _data(self, language: Language) -> dict[str, Any]:
        from acierto._report.decide.data import (
            acceptance_data,
            action_data,
            decision_data,
            label_data,
        )

        if isinstance(self._record, ActionChoice):
            return action_data(self._record, language)
        if isinstance(self._record, LabelChoice):
            return label_data(self._record, language)
        if isinstance(self._record, Acceptance):
            return acceptance_data(self._record, language)
        return decision_data(self._record, language)

    def _charts(self, language: Language) -> "Charts":
        from acierto._report.decide.charts import (
            acceptance_charts,
            action_charts,
            decision_charts,
            label_charts,
        )

        if isinstance(self._record, ActionChoice):
            return action_charts(self._record, language)
        if isinstance(self._record, LabelChoice):
            return label_charts(self._record, language)
        if isinstance(self._record, Acceptance):
            return acceptance_charts(self._record, language)
        return decision_charts(self._record, language)


def decide(
    truth: Any = None,
    predicted: Any = None,
    *,
    score: Any = None,
    data: Any = None,
    weight: Any = None,
    count: Any = None,
    cluster: Any = None,
    judge: Any = None,
    strata: Any = None,
    positive: Label = None,
    labels: Sequence[Label] | None = None,
    missing: str = "error",
    missing_value: Label | Sequence[Label] = None,
    rename: Mapping[Label, Label] | None = None,
    invalid: str | None = None,
    exact_labels: bool = False,
    score_is_confidence: bool = False,
    multilabel: str | bool | None = None,
    truth_file: PathLike | None = None,
    id: str | int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    max_bins: int | None = None,
    database: str | None = None,
    table: str | None = None,
    query: str | None = None,
    spark: str | None = None,
    maximize: str | None = None,
    gain: Any = None,
    cost: Any = None,
    miss_cost: Any = None,
    costs: Any = None,
    calibrate: bool | None = None,
    budget: int | None = None,
    subject_to: str | Sequence[str] | None = None,
    accept: str | Sequence[str] | None = None,
    deciles: bool = False,
    apply: Any = None,
    selected: PathLike | None = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    full: bool = False,
    lang: str | None = None,
) -> Decision:
    """Choose the threshold that serves a goal best. Rows are given as to `evaluate`.

    With `costs` or many classes it chooses an action for each row, and with sets of labels a
    threshold for each label.

    Args:
        predicted: needed only where the score is confidence in the predicted class.
        maximize: the metric to make best: profit if a price is given, otherwise F1. One that is
            better when lower, such as fpr, is minimised.
        gain, cost, miss_cost: what a true positive earns, a flagged row costs, and a miss costs.
            Each is a number, or else a column or an array with an amount for each row.
        costs: a file, frame or dict with a row for each true class and a column for each action.
        calibrate: True recalibrates the scores, and False never does. By default they are
            recalibrated where they meet prices or costs and are off beyond chance.
        budget: the most rows that may be flagged.
        subject_to: rules such as "recall>=0.9" that must hold on new rows, so the interval must
            meet them. "recall.value>=0.9" asks only that these rows do.
        accept: a rule such as "accuracy>=0.95". In place of flagging positives, accept the surest
            predictions that can be promised to meet it, and leave the rest to people.
        deciles: add the lift table.
        apply, selected: a file or frame of new rows, and a .csv or .xlsx file for those to act on.

    >>> import acierto
    >>> decision = acierto.decide([0, 1, 0, 1], score=[0.2, 0.3, 0.6, 0.9], gain=10, cost=1)
    >>> decision.threshold, decision["profit"].value
    (0.3, 17.0)
    """
    with speaking(lang):
        sampling = sampling_of(confidence, seed, prevalence)
        amounts = {"gain": gain, "cost": cost, "miss_cost": miss_cost}
        of_one_cut = {**amounts, "budget": budget, "subject_to": subject_to}
        of_one_cut["deciles"] = deciles or None
        of_chances = {"costs": costs, "calibrate": calibrate}
        if calibrate is not None and not isinstance(calibrate, bool):
            raise refusal("decide.errors.calibrate", value=calibrate)
        if promises := [parse_rule(rule, Prices()) for rule in several(accept)]:
            others = {"maximize": maximize, "prevalence": prevalence}
            refuse_given("accept.errors.with_other", **of_one_cut, **of_chances, **others)
        by_row = {name: amount for name, amount in amounts.items() if is_per_row(amount)}
        prices = prices_of(**amounts | dict.fromkeys(by_row, 0))
        objective = find(str(maximize or ("profit" if prices else "f1")), prices)
        limit = None if budget is None else number("budget", budget, "whole")
        rules = [parse_rule(rule, prices) for rule in several(subject_to)]
        if (apply is None) != (selected is None):
            raise refusal("errors.apply_needs_selected")
        if selected is not None:
            check_rows_target(selected, paths_of(costs))
        roles = Roles(
            truth,
            predicted,
            score,
            by=None,
            weight=weight,
            count=count,
            cluster=cluster,
            judge=judge,
            strata=strata,
            **by_row,
        )
        location = Location(data, sheet, truth_file, id, database, table, query, spark)
        settings = settings_of(labels, positive, exact_labels, score_is_confidence, rename, invalid)
        codec = codec_for(encoding, location, apply, *paths_of(costs))
        cost_table = costs_of(costs, codec)
        options = reading_options(
            settings, missing, missing_value, max_bins, multilabel, encoding=codec
        )
        given = input_of(roles, location, options)
        counted = count_input(given, Purpose(needs_score=True, judges_answers=bool(promises)))
        # A saved tally's working threshold has no say in the choice.
        counted = replace(counted, settings=replace(counted.settings, threshold=None))
        model = model_of(counted, sampling)
        model.check_truth_is_known()
        plan: AnyPlan
        if promises:
            plan = acceptance.accept(model, promises)
        elif isinstance(model, Multilabel):
            refuse_given("label_thresholds.errors.with_other", **of_one_cut, **of_chances)
            plan = choose_thresholds(model, objective)
        elif cost_table or (model.kind != "binary" and not prices and maximize in (None, "cost")):
            other_goal = None if objective.name == "cost" else maximize
            refuse_given("costs.errors.with_other", **of_one_cut, maximize=other_goal)
            plan = choose_actions(model, cost_table, calibrate)
        elif calibrate is False and not prices:
            raise refusal("decide.errors.nothing_to_calibrate")
        else:
            plan = recommend(model, objective, prices, limit, rules, calibrate)
            plan = replace(plan, deciles=deciles_for(model) if deciles else None)
        paths = counted.provenance.paths
        if selected is not None:
            from acierto._reading.applied_decision import with_selection

            plan, paths = with_selection(plan, apply, selected, options)
    return Decision(plan, (*paths, *paths_of(costs)), lang, full)
