"""Is it still good?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from acierto._analysis.differences import Difference
from acierto._analysis.model.models import model_of
from acierto._analysis.monitor.monitoring import MonitoringRecord, judge_changes
from acierto._analysis.monitor.periods import EVERY, in_periods
from acierto._analysis.monitor.sides import sides_of
from acierto._analysis.tidy import columns_of
from acierto._api.result import Result
from acierto._errors import refusal
from acierto._messages import Language, Option
from acierto._reading.encoding import codec_for
from acierto._reading.inputs import input_of
from acierto._reading.margins import margins_of
from acierto._reading.monitor_inputs import (
    read_new_rows,
    read_reference,
    sides_under,
    two_inputs,
    without_slices,
)
from acierto._reading.options import (
    metrics_of,
    one_of,
    reading_options,
    sampling_of,
    settings_of,
    speaking,
)
from acierto._reading.policy_terms import Terms
from acierto._sources.location import Location
from acierto._tally.schema import Role, Roles
from acierto._types import Label

if TYPE_CHECKING:
    from acierto._report.charts.catalogue import Charts
    from acierto._report.document import Document


class Monitoring(Result[MonitoringRecord]):
    """New rows against a reference. Index it by a metric's name for that metric's change.

    >>> import acierto
    >>> then = acierto.Tally.from_counts(tp=90, fp=10, fn=10, tn=90)
    >>> now = acierto.Tally.from_counts(tp=60, fp=10, fn=40, tn=90)
    >>> recall = acierto.monitor(now, reference=then)["recall"]
    >>> recall.reference, recall.value, recall.verdict
    (0.9, 0.6, 'worse')
    """

    def __getitem__(self, name: str) -> Difference:
        changes = self._record.changes
        if name not in changes:
            with speaking(self._lang):
                raise refusal("monitor.errors.not_followed", name=name, metrics=list(changes))
        return changes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._record.changes)

    @property
    def status(self) -> str:
        """One of "steady", "worse", "better", "recovered" or "moved", as of the latest period."""
        return self._record.outlook.status

    @property
    def passed(self) -> bool:
        """Whether the new rows, and each of their periods, pass the gates in `fail_if_worse`."""
        return self._record.passed

    def table(self) -> dict[str, Any]:
        """Named columns, with a row for each metric: of all the new rows, then of each period."""
        return columns_of(
            [
                {"period": period.name, "rows": period.rows, "metric": name, **vars(change)}
                for period in (self._record.whole, *self._record.periods)
                for name, change in period.changes.items()
            ]
        )

    def _document(self, language: Language) -> "Document":
        from acierto._report.monitor.document import monitoring_document

        return monitoring_document(self._record, language)

    def _data(self, language: Language) -> dict[str, Any]:
        from acierto._report.monitor.data import monitoring_data

        return monitoring_data(self._record, language)

    def _charts(self, language: Language) -> "Charts":
        from acierto._report.monitor.charts import monitoring_charts

        return monitoring_charts(self._record, language)


def monitor(
    truth: Any = None,
    predicted: Any = None,
    *,
    score: Any = None,
    data: Any = None,
    reference: Any = None,
    weight: Any = None,
    count: Any = None,
    cluster: Any = None,
    judge: Any = None,
    strata: Any = None,
    period: Any = None,
    every: str | None = None,
    date_format: str | None = None,
    positive: Label = None,
    labels: Sequence[Label] | None = None,
    missing: str = "error",
    missing_value: Label | Sequence[Label] = None,
    rename: Mapping[Label, Label] | None = None,
    invalid: str | None = None,
    exact_labels: bool = False,
    score_is_confidence: bool = False,
    multilabel: str | bool | None = None,
    scheme: str | None = None,
    truth_file: Any = None,
    id: str | int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    database: str | None = None,
    table: str | None = None,
    query: str | None = None,
    spark: str | None = None,
    metric: str | Sequence[str] | None = None,
    threshold: float | None = None,
    policy: Any = None,
    fail_if_worse: str | Sequence[str] | None = None,
    margin: float | Mapping[str, float] | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    full: bool = False,
    lang: str | None = None,
) -> Monitoring:
    """Set new rows against those of a reference. The new rows are given as to `evaluate`.

    If their table has no truth yet, the result says only what moved.

    Args:
        reference: the earlier rows: a path, a frame or a Tally; beside a database, a table's name
            or a query. Names of columns apply to both sides.
        period, every: a column by which to judge each period; "day", "week" or "month" groups it.
        date_format: how that column's dates are written, as for `strptime`: "%d/%m/%y".
        policy: a decision under which to judge both sides. Profit is compared for each row.
        metric: metrics to follow beside the usual ones.
        fail_if_worse: metrics on which a drop beyond chance makes `passed` false.
        margin: pass only if a drop beyond this is ruled out. A dict gives one for each metric.

    >>> import acierto
    >>> then = {"truth": [0, 1] * 50, "predicted": [0, 1] * 50}
    >>> now = {"truth": [0, 1] * 50, "predicted": [0, 0, 0, 1] * 25}
    >>> acierto.monitor(data=now, reference=then, fail_if_worse="recall").passed
    False
    """
    with speaking(lang):
        sampling = sampling_of(confidence, seed)
        terms = Terms.of(policy, {})
        asked, gated = (metrics_of(names, terms.prices) for names in (metric, fail_if_worse))
        one_of("every", every, (None, *EVERY))
        if every is not None and period is None:
            raise refusal("monitor.errors.every_needs_period")
        if date_format is not None and period is None:
            raise refusal("monitor.errors.format_needs_period")
        margins = margins_of(margin, gated)
        roles = Roles(
            truth, predicted, score, period, weight, count, cluster, judge=judge, strata=strata
        )
        location = Location(data, sheet, truth_file, id, database, table, query, spark)
        settings = settings_of(
            labels, positive, exact_labels, score_is_confidence, rename, invalid, threshold
        )
        codec = codec_for(encoding, location, reference)
        options = reading_options(
            settings, missing, missing_value, multilabel=multilabel, encoding=codec, scheme=scheme
        )
        options = replace(options, is_one_side=True)
        earlier, later = two_inputs(
            terms.for_reading(input_of(roles, location, options)), reference
        )
        counted = read_reference(earlier)
        then = model_of(counted, sampling)
        then.check_truth_is_known()
        now, periods = read_new_rows(later, then)
        if threshold is not None and not (now.layout.score or then.counted.layout.score):
            raise refusal("errors.threshold_needs_score")
        if missing == "wrong" and not any(
            side.layout.predicted or side.provenance.dropped for side in (counted, now)
        ):
            raise refusal("errors.wrong_needs_predictions")
        for role in (Role.JUDGE, Role.STRATA):
            if roles.of(role) and not (now.layout.of(role) or counted.layout.of(role)):
                raise refusal(
                    "few_labels.judge_nowhere", column=getattr(roles, role), option=Option(role)
                )
        is_named = cluster is not None and cluster is not False
        if is_named and not (now.layout.cluster and then.counted.layout.cluster):
            raise refusal("monitor.errors.one_side_clustered")
        now, lost = (
            (without_slices(now), [])
            if period is None
            else in_periods(now, every, periods, date_format)
        )
        if terms.policy:
            sides = sides_under(terms, counted, now, sampling)
            asked = [*terms.money, *asked] if sides.has_outcomes else asked
        else:
            sides = sides_of(counted, then, now)
        sides.now.check_truth_is_known()
        outcome = judge_changes(sides, asked, gated, margins, lost)
    paths = (*now.provenance.paths, *then.counted.provenance.paths, *terms.paths)
    return Monitoring(outcome, paths, lang, full)
