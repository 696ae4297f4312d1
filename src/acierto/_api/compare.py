"""Is the new model better?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from acierto._analysis.compare.contest import Contest, Difference, contest
from acierto._analysis.compare.rivals import rivals_of
from acierto._api.inputs import opened, progress
from acierto._api.options import prices_of, rules_of, sampling_of, several, speaking
from acierto._api.result import Result
from acierto._api.tally import take_tally
from acierto._errors import refusal
from acierto._measures.catalogue import find
from acierto._messages import Language
from acierto._output import PathLike
from acierto._sources.location import Location, open_table
from acierto._sources.table import Request
from acierto._sources.tables import read
from acierto._tally.counted import Counted
from acierto._types import Label

if TYPE_CHECKING:
    from acierto._report.document import Document


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """Each model against the first. Index it by a model's name, and then by a metric's.

    >>> import acierto
    >>> models = {"old": [0, 0, 0, 1] * 10, "new": [0, 0, 1, 1] * 10}
    >>> recall = acierto.compare([0, 0, 1, 1] * 10, models)["new"]["recall"]
    >>> recall.reference, recall.value, recall.difference, recall.verdict
    (0.5, 1.0, 0.5, 'better')
    """

    _contest: Contest
    _lang: str | None

    def __getitem__(self, model: str) -> Mapping[str, Difference]:
        models = self._contest.models
        if str(model) not in models:
            with speaking(self._lang):
                raise refusal(
                    "compare.errors.unknown_model",
                    name=model,
                    reference=self._contest.reference,
                    models=list(models),
                )
        return MappingProxyType(dict(models[str(model)]))

    def __iter__(self) -> Iterator[str]:
        return iter(self._contest.models)

    @property
    def passed(self) -> bool:
        """Whether every model was tested on each metric in `fail_if_worse`, and none is worse."""
        return all(gate.passed for gate in self._contest.gates)

    @property
    def _record(self) -> Contest:
        return self._contest

    @property
    def _inputs(self) -> Sequence[str]:
        return self._contest.counted.provenance.paths

    def _document(self, language: Language) -> "Document":
        from acierto._report.compare.comparison import comparison_document

        return comparison_document(self._contest, language)

    def _data(self, language: Language) -> dict[str, Any]:
        from acierto._report.compare.comparison_data import comparison_data

        return comparison_data(self._contest, language)


def compare(
    truth: Any = None,
    predicted: Any = None,
    *,
    score: Any = None,
    data: Any = None,
    weight: Any = None,
    count: Any = None,
    positive: Label = None,
    labels: Sequence[Label] | None = None,
    missing: str = "error",
    exact_labels: bool = False,
    score_is_confidence: bool = False,
    truth_file: PathLike | None = None,
    id: str | int | None = None,
    sheet: str | None = None,
    database: str | None = None,
    table: str | None = None,
    query: str | None = None,
    spark: str | None = None,
    metric: str | Sequence[str] | None = None,
    threshold: float | None = None,
    gain: float | None = None,
    cost: float | None = None,
    miss_cost: float | None = None,
    fail_if_worse: str | Sequence[str] | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    lang: str | None = None,
) -> Comparison:
    """Test each model against the first, on the same rows. Rows are given as to `evaluate`.

    Args:
        predicted, score: one of the two, with an entry for each model: a dict of arrays by name,
            or with `data`, a list of columns. Scores are the positive class's, of two classes.
        metric: metrics to compare beside the usual ones.
        threshold: where to cut every model's scores; 0.5 if all of them are probabilities.
        gain, cost, miss_cost: prices as in `decide`; with any of them, profit is compared too.
        fail_if_worse: metrics on which a drop beyond chance makes `passed` false.

    >>> import acierto
    >>> models = {"old": [0, 0, 1, 1] * 10, "new": [0, 0, 0, 1] * 10}
    >>> acierto.compare([0, 0, 1, 1] * 10, models, fail_if_worse="recall").passed
    False
    """
    options = dict(locals())
    with speaking(lang):
        sampling, prices = sampling_of(confidence, seed), prices_of(gain, cost, miss_cost)
        asked = [find(str(name), prices) for name in several(metric)]
        gated = [find(str(name), prices) for name in several(fail_if_worse)]
        if predicted is not None and score is not None:
            raise refusal("compare.errors.mixed")
        if score_is_confidence:
            raise refusal("meaning.in_compare")
        rivals = rivals_of(_counted(options), sampling)
        return Comparison(contest(rivals, asked, gated, prices), lang)


def _counted(options: dict[str, Any]) -> Counted:
    tallied = take_tally(options)
    where = Location(**{field.name: options[field.name] for field in fields(Location)})
    models = options["score"] if options["predicted"] is None else options["predicted"]
    if models is None and where.is_given and not _holds_tally(where):
        return _detected(options, where)
    _check_distinct(models, are_columns=where.is_given)
    with opened(options, "compare", tallied) as source:
        return source.counted


def _holds_tally(where: Location) -> bool:
    from acierto._tally.storage import is_tally

    return not where.spark and any(map(is_tally, where.paths or ()))


def _check_distinct(models: Any, *, are_columns: bool) -> None:
    """Models are kept by name, so a name that repeats would lose one of them."""
    if not isinstance(models, list | tuple) or not models:
        return
    if are_columns:
        names, key = [name for name in models if isinstance(name, str | int)], "same_column"
    elif getattr(models[0], "shape", ()):
        names, key = [one.name for one in models if getattr(one, "name", None)], "same_name"
    else:
        return
    if repeated := [name for name in names if names.count(name) > 1]:
        raise refusal(f"compare.errors.{key}", name=repeated[0])


def _detected(options: Mapping[str, Any], where: Location) -> Counted:
    from acierto._api.lone_score import check_rival_scores
    from acierto._sources.columns.column_values import Sample
    from acierto._sources.columns.detect import find_models, resolve

    rules = rules_of(options)
    request = Request(options["truth"], weight=options["weight"], count=options["count"])
    with open_table(where, progress.get()) as table:
        request = find_models(table, request)
        if options["fail_if_worse"]:
            found = request.predicted + request.score
            raise refusal("compare.errors.which_reference", columns=found)
        sample = Sample(table.sample)
        columns = resolve(table, request, sample)
        check_rival_scores(table, columns, sample, rules)
        return read(table, columns, rules)
