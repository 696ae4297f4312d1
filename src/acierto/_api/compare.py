"""Is the new model better?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from acierto._analysis.compare.contest import Contest, contest
from acierto._analysis.compare.entrants import rivals_of
from acierto._analysis.differences import Difference
from acierto._analysis.model.costs import with_actions
from acierto._analysis.tidy import columns_of
from acierto._api.result import Result
from acierto._errors import refusal
from acierto._messages import Language
from acierto._reading.costs import costs_of, paths_of
from acierto._reading.encoding import codec_for
from acierto._reading.inputs import count_input, input_of
from acierto._reading.margins import margins_of
from acierto._reading.options import (
    check_distinct_models,
    metrics_of,
    prices_of,
    reading_options,
    sampling_of,
    settings_of,
    speaking,
)
from acierto._reading.purpose import Purpose
from acierto._sources.location import Location
from acierto._tally.schema import Roles
from acierto._types import Label

if TYPE_CHECKING:
    from acierto._report.charts.catalogue import Charts
    from acierto._report.document import Document


class Comparison(Result[Contest]):
    """Each model against the first. Index it by a model's name, and then by a metric's.

    >>> import acierto
    >>> models = {"old": [0, 0, 0, 1] * 10, "new": [0, 0, 1, 1] * 10}
    >>> recall = acierto.compare([0, 0, 1, 1] * 10, models)["new"]["recall"]
    >>> recall.reference, recall.value, recall.difference, recall.verdict
    (0.5, 1.0, 0.5, 'better')
    """

    def __getitem__(self, model: str) -> Mapping[str, Difference]:
        models = self._record.differences
        if str(model) not in models:
            with speaking(self._lang):
                raise refusal(
                    "compare.errors.unknown_model",
                    name=model,
                    reference=self._record.reference,
                    models=list(models),
                )
        return MappingProxyType(dict(models[str(model)]))

    def __iter__(self) -> Iterator[str]:
        return iter(self._record.differences)

    @property
    def passed(self) -> bool:
        """Whether every model was tested on each metric in `fail_if_worse`, and passed its gate."""
        return all(gate.passed for gate in self._record.gates)

    @property
    def best(self) -> list[str]:
        """The models that may be the best, the leader first. One alone is a clear winner."""
        return self._record.ranking.contenders

    def table(self) -> dict[str, Any]:
        """Named columns, with a row for each metric of each model against the reference."""
        return columns_of(
            [
                {"model": model, "metric": name, **vars(difference)}
                for model, differences in self._record.differences.items()
                for name, difference in differences.items()
            ]
        )

    def _document(self, language: Language) -> "Document":
        from acierto._report.compare.document import comparison_document

        return comparison_document(self._record, language)

    def _data(self, language: Language) -> dict[str, Any]:
        from acierto._report.compare.data import comparison_data

        return comparison_data(self._record, language)

    def _charts(self, language: Language) -> "Charts":
        from acierto._report.compare.charts import comparison_charts

        return comparison_charts(self._record, language)


def compare(
    truth: Any = None,
    predicted: Any = None,
    *,
    score: Any = None,
    score_is_confidence: bool = False,
    data: Any = None,
    weight: Any = None,
    count: Any = None,
    cluster: Any = None,
    run: Any = None,
    model: str | int | None = None,
    judge: Any = None,
    strata: Any = None,
    positive: Label = None,
    labels: Sequence[Label] | None = None,
    missing: str = "error",
    missing_value: Label | Sequence[Label] = None,
    rename: Mapping[Label, Label] | None = None,
    invalid: str | None = None,
    exact_labels: bool = False,
    multilabel: str | bool | None = None,
    scheme: str | None = None,
    truth_file: Any = None,
    id: Any = None,
    sheet: str | None = None,
    encoding: str | None = None,
    database: str | None = None,
    table: str | None = None,
    query: str | None = None,
    spark: str | None = None,
    metric: str | Sequence[str] | None = None,
    threshold: float | None = None,
    gain: float | None = None,
    cost: float | None = None,
    miss_cost: float | None = None,
    costs: Any = None,
    fail_if_worse: str | Sequence[str] | None = None,
    margin: float | Mapping[str, float] | None = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    full: bool = False,
    lang: str | None = None,
) -> Comparison:
    """Test each model against the first, on the same rows. Rows are given as to `evaluate`.

    Args:
        predicted, score: an entry for each model: a dict of arrays by name, or with `data`, a
            list of columns. A model may be in both. The reference is the first prediction, if any.
        model: the column that names each row's model, if they are stacked in one table. The first
            is the reference, and `id` pairs their rows.
        data: also a list of files, or a dict of frames, with one model in each, paired by `id`.
        metric: metrics to compare beside the usual ones.
        threshold: where to cut every model's scores; 0.5 if all of them are probabilities.
        gain, cost, miss_cost: prices as in `decide`; with any of them, profit is compared too.
        costs: a table as in `evaluate`; with it, the mean `cost` is compared too.
        fail_if_worse: metrics on which a drop beyond chance makes `passed` false.
        margin: with it, `passed` is false unless a drop larger than this is ruled out.
            A dict gives one for each metric.

    >>> import acierto
    >>> models = {"old": [0, 0, 1, 1] * 10, "new": [0, 0, 0, 1] * 10}
    >>> acierto.compare([0, 0, 1, 1] * 10, models, fail_if_worse="recall").passed
    False
    """
    with speaking(lang):
        sampling = sampling_of(confidence, seed, prevalence)
        prices = prices_of(gain, cost, miss_cost)
        asked, gated = metrics_of(metric, prices), metrics_of(fail_if_worse, prices)
        margins = margins_of(margin, gated)
        roles = Roles(
            truth,
            predicted,
            score,
            by=None,
            weight=weight,
            count=count,
            cluster=cluster,
            run=run,
            judge=judge,
            strata=strata,
        )
        location = Location(data, sheet, truth_file, id, database, table, query, spark)
        settings = settings_of(
            labels, positive, exact_labels, score_is_confidence, rename, invalid, threshold
        )
        codec = codec_for(encoding, location, *paths_of(costs))
        cost_table = costs_of(costs, codec)
        options = reading_options(
            settings, missing, missing_value, multilabel=multilabel, encoding=codec, scheme=scheme
        )
        given = replace(input_of(roles, location, options), model=model)
        for models in (predicted, score):
            check_distinct_models(models, are_columns=location.is_given)
        purpose = Purpose(
            compares_models=True,
            allows_for_runs=True,
            needs_reference=bool(gated),
            gates_predictions=not all(one.measure.family.needs_scores for one in gated),
        )
        counted = with_actions(count_input(given, purpose), cost_table, sampling)
        outcome = contest(rivals_of(counted, sampling), asked, gated, prices, margins, cost_table)
    return Comparison(outcome, (*counted.provenance.paths, *paths_of(costs)), lang, full)
