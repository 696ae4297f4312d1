"""Which rows should we label, and how many?"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from acierto._analysis.plan.sheet import Sheet
from acierto._analysis.plan.strata import SMALLEST_BUDGET
from acierto._analysis.plan.study import Goal, Study, goal_of, size_study
from acierto._analysis.rules import parse_rule
from acierto._api.result import Result
from acierto._errors import refusal
from acierto._messages import Language
from acierto._output import PathLike, check_rows_target
from acierto._reading.counts import with_counts
from acierto._reading.encoding import codec_for
from acierto._reading.inputs import count_input, input_of
from acierto._reading.options import (
    metrics_of,
    number,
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

_USUAL_POWER = 0.8


class Plan(Result[Sheet | Study]):
    """The rows that were chosen for labelling, or the size that a study needs.

    >>> import acierto
    >>> pilot = {"tp": 85, "fn": 15, "fp": 5, "tn": 95}
    >>> acierto.plan(counts=pilot, metric="recall", within=0.05).rows_needed
    400
    """

    @property
    def rows_needed(self) -> int | None:
        """The rows of the whole study. None for a sheet, or if no size would do."""
        size = self._record.size if isinstance(self._record, Study) else None
        return size.rows if size else None

    @property
    def clusters_needed(self) -> int | None:
        """The same in clusters like the pilot's, if it has any."""
        size = self._record.size if isinstance(self._record, Study) else None
        return size.clusters if size else None

    @property
    def selected(self) -> int | None:
        """How many rows were written to the sheet. None for a study."""
        return self._record.selected if isinstance(self._record, Sheet) else None

    @property
    def passed(self) -> bool:
        """False if the pilot gives no reason to think that a study of any size would succeed."""
        return isinstance(self._record, Sheet) or self._record.size is not None

    def _document(self, language: Language) -> "Document":
        from acierto._report.plan.sheet import sheet_document
        from acierto._report.plan.study import study_document

        if isinstance(self._record, Sheet):
            return sheet_document(self._record, language)
        return study_document(self._record, language)

    def _data(self, language: Language) -> dict[str, Any]:
        from acierto._report.plan.data import plan_data

        return plan_data(self._record, language)

    def _charts(self, language: Language) -> "Charts":
        from acierto._report.plan.charts import plan_charts

        return plan_charts(self._record, language)


def plan(
    truth: Any = None,
    predicted: Any = None,
    *,
    score: Any = None,
    data: Any = None,
    judge: Any = None,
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
    encoding: str | None = None,
    database: str | None = None,
    table: str | None = None,
    query: str | None = None,
    counts: Mapping[str, int] | None = None,
    matrix: Any = None,
    transpose: bool = False,
    threshold: float | None = None,
    budget: int | None = None,
    selected: PathLike | None = None,
    metric: str | Sequence[str] | None = None,
    within: float | None = None,
    require: str | Sequence[str] | None = None,
    power: float | None = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    lang: str | None = None,
    full: bool = False,
) -> Plan:
    """Choose which rows to label, or size a study from a pilot. Rows are given as to `evaluate`.

    Args:
        budget, selected: how many rows can be labelled, and a .csv or .xlsx file to write them to.
            The rows need no truth. Several predictions or scores are models to be compared.
        judge: a cheap, imperfect truth for every row, which helps to choose them.
        metric: the one that the labels are for, by default F1; or those to know `within` a reach.
        within: half the width of the interval that the study should give.
        require: rules such as "recall.low>=0.8" that the study should pass.
        power: the chance that it passes them, if the pilot's values are true; 0.8 by default.
        prevalence: the share of positives among the rows that the study will draw.

    >>> import acierto
    >>> scores = [n / 1000 for n in range(1000)]
    >>> acierto.plan(score=scores, budget=100, selected="sheet.csv").selected
    100
    >>> pilot = {"tp": 85, "fn": 15, "fp": 5, "tn": 95}
    >>> acierto.plan(counts=pilot, require="recall.low>=0.8").rows_needed
    950
    """
    with speaking(lang):
        sampling, metrics = sampling_of(confidence, seed, prevalence), metrics_of(metric)
        roles = Roles(truth, predicted, score, None, weight, count, cluster)
        location = Location(data, sheet, truth_file, id, database, table, query)
        settings = settings_of(
            labels, positive, exact_labels, score_is_confidence, rename, invalid, threshold
        )
        codec = codec_for(encoding, location, matrix)
        options = reading_options(settings, missing, missing_value, encoding=codec)
        given = input_of(roles, location, options)
        if budget is None and selected is None:
            refuse_given("plan.errors.only_for_sheet", judge=judge)
            goals = _goals(require, metrics, within, power)
            chance = _USUAL_POWER if power is None else number("power", power, "share")
            pilot = with_counts(given, counts, matrix, transpose)
            counted = count_input(pilot, Purpose(allows_for_runs=True))
            study = size_study(counted, sampling, goals, chance)
            return Plan(study, counted.provenance.paths, lang, full)
        if budget is None or selected is None:
            raise refusal("plan.errors.budget_needs_selected")
        of_goals = {"require": require, "within": within, "power": power, "prevalence": prevalence}
        of_pilot = {"counts": counts, "matrix": matrix, "transpose": transpose or None}
        of_rows = {"weight": weight, "count": count, "cluster": cluster}
        refuse_given(
            "plan.errors.only_for_study",
            **of_goals | of_pilot | of_rows | {"truth": truth, "truth_file": truth_file, "id": id},
        )
        if (size := int(number("budget", budget, "whole"))) < SMALLEST_BUDGET:
            raise refusal("plan.errors.small_budget", least=SMALLEST_BUDGET)
        if len(metrics) > 1:
            raise refusal("plan.errors.one_metric")
        check_rows_target(selected)
        from acierto._reading.sheet.writing import write_sheet

        written = write_sheet(given, judge, next(iter(metrics), None), size, selected, sampling)
    return Plan(written, (*written.sample.counted.provenance.paths, written.path), lang, full)


def _goals(require: Any, metrics: Sequence[Any], within: Any, power: float | None) -> list[Goal]:
    goals = [goal_of(parse_rule(rule)) for rule in several(require)]
    if bool(metrics) != (within is not None):
        raise refusal("plan.errors.within_needs_metric")
    if not (goals or metrics):
        raise refusal("plan.errors.no_goal")
    if power is not None and not (goals and number("power", power, "share") >= 0.5):
        raise refusal("plan.errors.low_power" if goals else "plan.errors.power_needs_rule")
    return goals + [Goal(one, within=number("within", within, "share")) for one in metrics]
