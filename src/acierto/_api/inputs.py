"""From the arguments of a call to a tally, whichever way the rows were given."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, TypeVar

from acierto._api.options import rules_of, several
from acierto._errors import refusal
from acierto._labels.identity import plain
from acierto._messages import Option
from acierto._sources.location import Location, Progress, open_table, refuse_unused
from acierto._sources.memory.separate_arrays import Given, read_arrays
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Columns, Request, Table
from acierto._sources.tables import read
from acierto._tally.adding import add
from acierto._tally.binning import coarsen
from acierto._tally.counted import Counted
from acierto._types import Label

Record = TypeVar("Record", Given, Location)
Purpose = Literal["evaluate", "decide", "compare"]

progress: ContextVar[Progress | None] = ContextVar("progress", default=None)

_ROLES = tuple(field.name for field in fields(Given))
_PLACES = tuple(field.name for field in fields(Location))


@dataclass(frozen=True)
class Source:
    """A tally, and the table that it came from while that is still open."""

    counted: Counted
    table: Table | None = None
    columns: Columns | None = None


@contextmanager
def opened(
    options: Mapping[str, Any], purpose: Purpose, counted: Counted | None = None
) -> Iterator[Source]:
    """`options` are a public function's arguments; `counted` is a tally that was among them."""
    given, where = _record(Given, options), _record(Location, options)
    rules = rules_of(options)
    # A confidence needs its prediction before it can be cut anywhere.
    has_threshold = rules.settings.threshold is not None
    if given.predicted is not None and has_threshold and not rules.settings.score_is_confidence:
        raise refusal("errors.threshold_with_predictions")
    if counted is not None:
        refuse_unused(where, _PLACES, "errors.option_with_tally")
        yield Source(_as_asked(counted, given, rules))
        return
    saved, where = _saved_tallies(where)
    if saved and not where.is_given:
        refuse_unused(where, _PLACES, "errors.option_with_tally")
        yield Source(_as_asked(add(saved), given, rules))
    elif where.is_given:
        with open_table(where, progress.get(), sets=bool(rules.multilabel)) as table:
            source = _read_table(table, given, rules, purpose)
            if saved:
                source = Source(add([*(_overridden(one, rules) for one in saved), source.counted]))
            yield source
    elif given.truth is None:
        raise refusal("errors.no_input")
    else:
        refuse_unused(where, ("sheet", "truth_file", "id", "spark"), "errors.needs_file")
        refuse_unused(where, ("table", "query"), "errors.needs_database")
        yield Source(*read_arrays(given, rules, rivals=purpose == "compare"))


def _record(kind: type[Record], options: Mapping[str, Any]) -> Record:
    return kind(**{name: options.get(name) for name in (_ROLES if kind is Given else _PLACES)})


def _saved_tallies(where: Location) -> tuple[list[Counted], Location]:
    if not (paths := where.paths) or where.spark:
        return [], where
    from acierto._tally.storage import is_tally, load

    saved = [path for path in paths if is_tally(path)]
    others = [path for path in paths if path not in saved]
    return [load(path) for path in saved], replace(where, data=others or None)


def _as_asked(counted: Counted, given: Given, rules: ReadingOptions) -> Counted:
    """A tally under this call's options. Those about reading rows come too late."""
    if isinstance(given.by, str | list) and several(given.by) == counted.layout.by:
        given = replace(given, by=None)
    refuse_unused(given, _ROLES, "errors.option_with_tally")
    if rules.missing != "error" or rules.multilabel:
        late = Option("multilabel" if rules.multilabel else "missing")
        raise refusal("errors.option_with_tally", option=late)
    if rules.max_bins is not None:
        if counted.layout.multilabel or len(counted.layout.score) != 1:
            raise refusal("errors.bins_need_one_score")
        threshold = replace(rules, settings=_overridden(counted, rules).settings).threshold
        cells = coarsen(counted.cells, rules.max_bins, threshold, counted.layout.score_type())
        counted = replace(counted, cells=cells)
    return _overridden(counted, rules)


def _overridden(counted: Counted, rules: ReadingOptions) -> Counted:
    asked, stored = rules.settings, counted.settings
    if counted.layout.multilabel and asked.threshold not in (None, stored.threshold):
        raise refusal("errors.threshold_after_multilabel")
    chosen = {name: getattr(asked, name) for name in ("labels", "positive", "threshold")}
    settings = replace(stored, **{name: v for name, v in chosen.items() if v is not None})
    exact = stored.exact_labels or asked.exact_labels
    stated = stored.score_is_confidence or asked.score_is_confidence
    settings = replace(settings, exact_labels=exact, score_is_confidence=stated)
    return replace(counted, settings=settings)


def _read_table(table: Table, given: Given, rules: ReadingOptions, purpose: Purpose) -> Source:
    score_labels, score = _score_columns(given.score, table.columns, purpose)
    request = Request(
        truth=_column("truth", given.truth),
        predicted=_columns("predicted", given.predicted),
        score=_columns("score", score),
        weight=_column("weight", given.weight),
        count=_column("count", given.count),
        by=_columns("by", given.by),
        multilabel=bool(rules.multilabel),
    )
    if len(request.predicted) > 1 and purpose != "compare":
        raise refusal("errors.several_predictions", columns=request.predicted)
    rules = replace(rules, score_labels=score_labels)
    columns = _resolved(table, request, rules, purpose)
    return Source(read(table, columns, rules), table, columns)


def _resolved(table: Table, request: Request, rules: ReadingOptions, purpose: Purpose) -> Columns:
    from acierto._api import lone_score
    from acierto._sources.columns.column_values import Sample
    from acierto._sources.columns.detect import resolve, with_detected_score

    sample, stated = Sample(table.sample), rules.settings.score_is_confidence
    cuts_score = purpose == "decide" or rules.settings.threshold is not None
    needs_score = (cuts_score or stated) and purpose != "compare"
    columns = resolve(table, replace(request, needs_score=needs_score), sample)
    if stated and needs_score and not columns.score:
        columns = with_detected_score(table, columns, sample)
    if columns.predicted or request.multilabel or rules.score_labels:
        return columns
    if purpose == "compare":
        lone_score.check_rival_scores(table, columns, sample, rules)
    elif len(columns.score) == 1:
        if stated:
            return lone_score.with_stated_prediction(table, columns, sample)
        return lone_score.with_revealing_prediction(table, columns, sample, rules)
    return columns


def _score_columns(
    score: Any, columns: Sequence[str], purpose: Purpose
) -> tuple[tuple[Label, ...] | None, Any]:
    """The classes and the columns of a dict, or of CLASS=COLUMN pairs."""
    if purpose == "compare":
        return None, score
    if isinstance(score, Mapping):
        return tuple(map(plain, score)), list(score.values())
    names = _columns("score", score)
    pairs = [n.split("=", 1) for n in names if isinstance(n, str) and "=" in n and n not in columns]
    if not pairs:
        return None, names
    if len(pairs) < len(names):
        raise refusal("errors.score_pairs_mixed")
    return tuple(label for label, _ in pairs), [column for _, column in pairs]


def _columns(role: str, names: Any) -> tuple[str | int, ...]:
    listed = tuple(names) if isinstance(names, list | tuple) else () if names is None else (names,)
    for name in listed:
        if not isinstance(name, str | int) or isinstance(name, bool):
            raise refusal("errors.values_with_data", role=role)
    return listed


def _column(role: str, name: Any) -> str | int | None:
    if isinstance(name, list | tuple):
        raise refusal("errors.values_with_data", role=role)
    return next(iter(_columns(role, name)), None)
