"""Which columns of a table a call reads: those that it names, and the others that it needs."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from acierto._errors import InputError, refusal
from acierto._labels.identity import plain
from acierto._labels.naming import score_classes
from acierto._reading.columns import confidence
from acierto._reading.columns.facts import Facts
from acierto._reading.columns.indicator_table import IndicatorTable
from acierto._reading.columns.label_columns import LabelColumns, find_label_columns
from acierto._reading.columns.resolver import find_models, resolve, with_outputs
from acierto._reading.columns.rival_columns import with_models
from acierto._reading.columns.scores import one_hot_scores
from acierto._reading.columns.unused import otherwise_cut, unused_scores
from acierto._reading.purpose import Purpose
from acierto._sources.entities import hold_entities
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Models, Request, Table
from acierto._tally.labelling import SHEET_STRATUM
from acierto._tally.schema import COLUMN_ROLES, LABEL_ROLES, Columns, Outputs, Role, Roles
from acierto._types import Label


class Chosen(NamedTuple):
    table: Table  # as given, unless it has a column for each label
    columns: Columns
    options: ReadingOptions  # with the class of each score, where that is known
    unused: Mapping[str, tuple[str, ...]]  # what the report should mention, by kind


def choose_columns(
    table: Table, roles: Roles[Any, Any, Any], options: ReadingOptions, purpose: Purpose
) -> Chosen:
    if not purpose.compares_models:
        score_labels, score = scores_by_class(roles.score, table.columns)
        roles, options = replace(roles, score=score), replace(options, score_labels=score_labels)
    request = asked = request_of(roles, options)
    if table.models:  # they were found before a sheet's design was added to the roles
        request = table.models
        if asked.strata == SHEET_STRATUM:
            request = replace(request, strata=asked.strata, weight=asked.weight)
    stored = Facts(table)
    facts = stored.relabelled(options.new_labels)
    if purpose.compares_models:
        if find_label_columns(facts, request):
            return _of_rival_label_columns(facts, request, options)
        columns = _of_several_models(facts, request, options, purpose)
        unused = _unread_predictions(facts, columns, options, purpose)
        return Chosen(table, columns, options, {"predictions": unused} if unused else {})
    if chosen := _of_label_columns(facts, request, options):
        return chosen
    request, options = _with_scores_of_old_labels(stored, request, options, purpose)
    columns = _of_one_model(facts, request, options, purpose)
    cells = [facts.first.values[name] for name in columns.names_of(*LABEL_ROLES)]
    if columns.predicted and not request.score and hold_entities(cells, options):
        return Chosen(table, replace(columns, score=()), options, {})  # no score judges entities
    columns, options = with_vectors_spread(table, columns, options)
    if columns.score or options.multilabel:
        return Chosen(table, columns, options, {})
    unused = unused_scores(facts, columns, by_name=bool(request.predicted))
    return Chosen(table, columns, options, {"scores": unused} if unused else {})


def models_of(roles: Roles[Any, Any, Any], options: ReadingOptions, purpose: Purpose) -> Models:
    def outputs(table: Table, request: Request) -> Columns:
        return _of_one_model(Facts(table).relabelled(options.new_labels), request, options, purpose)

    def by_label(table: Table, request: Request) -> Sequence[Mapping[str, str]] | None:
        is_in_cells = isinstance(options.multilabel, str)
        found = None if is_in_cells else find_label_columns(Facts(table), request)
        return (found.truth, found.predicted, found.score) if found else None

    return Models(request_of(roles, options), resolve, outputs, by_label, find_models)


def request_of(roles: Roles[Any, Any, Any], options: ReadingOptions) -> Request:
    has_threshold = options.settings.threshold is not None
    request = Request(multilabel=bool(options.multilabel), needs_score=has_threshold)
    for role in COLUMN_ROLES:
        request = request.with_role(role, _names(role, getattr(roles, role)))
    return request


def _of_label_columns(facts: Facts, request: Request, options: ReadingOptions) -> Chosen | None:
    if isinstance(options.multilabel, str) or options.score_labels:
        return None
    if (found := find_label_columns(facts, request)) is None:
        return None
    return _with_labels_joined(facts, [found], request, options)


def _of_rival_label_columns(facts: Facts, request: Request, options: ReadingOptions) -> Chosen:
    """Each model is a pattern, such as old_*, or else a file."""
    named = Columns("", tuple(map(str, request.predicted)), tuple(map(str, request.score)))
    patterns = facts.table.outputs or named.each_model
    asked = (replace(request, predicted=one.predicted, score=one.score) for one in patterns)
    found = [own for one in asked if (own := find_label_columns(facts, one))]
    if len(found) < 2:
        raise refusal("compare.errors.label_columns")
    if other := next((one for one in found if one.truth != found[0].truth), None):
        raise refusal(
            "compare.errors.other_labels", labels=[*found[0].truth], others=[*other.truth]
        )
    chosen = _with_labels_joined(facts, found, request, options)
    predicted = iter(chosen.columns.predicted)
    models = [
        Outputs(
            model.name.replace("*", "").strip("_-.: "),
            (next(predicted),) if own.predicted else (),
            tuple(own.score.values()),
            score_labels=tuple(own.score) or None,
        )
        for model, own in zip(patterns, found, strict=True)
    ]
    return chosen._replace(columns=chosen.columns.with_models(models))


def _with_labels_joined(
    facts: Facts, models: Sequence[LabelColumns], request: Request, options: ReadingOptions
) -> Chosen:
    if options.settings.rename:
        raise refusal("reading.rename_of_columns")
    found, labels = models[0], tuple(models[0].truth)
    joined = IndicatorTable(facts.table, models, always_sets=bool(options.multilabel))
    truth, *predicted = joined.members
    request = replace(request, truth=truth, predicted=(*predicted,), score=(*found.score.values(),))
    # A label counts even if no row has it.
    settings = replace(options.settings, labels=options.settings.labels or labels)
    options = replace(options, settings=settings, score_labels=labels if found.score else None)
    unused = {"labels": found.left_out} if found.left_out else {}
    return Chosen(joined, resolve(joined, request), options, unused)


def _with_scores_of_old_labels(
    stored: Facts, request: Request, options: ReadingOptions, purpose: Purpose
) -> tuple[Request, ReadingOptions]:
    """When 0 is renamed, the score in prob_0 follows it to its new name."""
    if not options.settings.rename or options.score_labels or len(request.predicted) > 1:
        return request, options
    old, new = zip(*options.settings.rename, strict=True)
    needs_score = request.needs_score or purpose.needs_score
    with suppress(InputError):  # the columns may make sense only under the new names
        found = resolve(stored.table, replace(request, needs_score=needs_score), stored)
        if len(found.score) > 1:
            labels = tuple(new[place] for place in score_classes(found.score, old))
            request = replace(
                request, truth=found.truth, predicted=found.predicted, score=found.score
            )
            options = replace(options, score_labels=labels)
    return request, options


def _of_one_model(
    facts: Facts, request: Request, options: ReadingOptions, purpose: Purpose
) -> Columns:
    if len(request.predicted) > 1:
        raise refusal("errors.several_predictions", columns=request.predicted)
    is_confidence = options.settings.score_is_confidence
    needs_score = purpose.needs_score or is_confidence or request.needs_score
    columns = resolve(facts.table, replace(request, needs_score=needs_score), facts)
    if is_confidence and not columns.score:
        columns = with_outputs(facts, columns, Request(needs_score=True))
    if (purpose.judges_answers or is_confidence) and not columns.predicted:
        columns = confidence.with_any_prediction(facts, columns)
    if columns.predicted or options.multilabel or options.score_labels or len(columns.score) != 1:
        return columns
    if len(facts.table.spread(columns.score[0])) > 1:  # a score for each class is no confidence
        return columns
    if is_confidence:
        source, held = facts.table.name, facts.table.columns
        raise refusal("columns.confidence_needs_prediction", source=source, columns=held)
    columns = confidence.with_revealing_prediction(facts, columns, options)
    if columns.predicted or request.score:
        return columns
    return confidence.with_contradicted_prediction(facts, columns, options)


def _of_several_models(
    facts: Facts, request: Request, options: ReadingOptions, purpose: Purpose
) -> Columns:
    if is_detected := not request.predicted and not request.score:
        request = find_models(facts.table, request, facts)
        if purpose.needs_reference:
            found = request.predicted + request.score
            raise refusal("compare.errors.which_reference", columns=found)
    columns = resolve(facts.table, request, facts)
    if is_detected and (flags := one_hot_scores(facts, columns.truth, columns.predicted)):
        raise refusal("compare.errors.scores_of_classes", columns=flags)
    return with_models(facts, columns, options)


def _unread_predictions(
    facts: Facts, columns: Columns, options: ReadingOptions, purpose: Purpose
) -> tuple[str, ...]:
    """Compared scores are all cut at one threshold, which may not be where the models cut them."""
    if not columns.score or options.settings.threshold is not None:
        return ()
    found = otherwise_cut(facts, columns)
    if found and facts.table.models and purpose.gates_predictions:
        raise refusal("compare.errors.gate_on_other_cut")
    return found


def scores_by_class(score: Any, columns: Sequence[str]) -> tuple[tuple[Label, ...] | None, Any]:
    """The classes and the columns of a dict, or of CLASS=COLUMN pairs."""
    if isinstance(score, Mapping):
        return tuple(map(plain, score)), list(score.values())
    names = _names(Role.SCORE, score)
    pairs = [n.split("=", 1) for n in names if isinstance(n, str) and "=" in n and n not in columns]
    if not pairs:
        return None, names
    if len(pairs) < len(names):
        raise refusal("errors.score_pairs_mixed")
    return tuple(label for label, _ in pairs), [column for _, column in pairs]


def _names(role: Role, given: Any) -> tuple[str | int, ...]:
    """Beside a table, a role takes the names or positions of columns, never their values."""
    if given is None:
        return ()
    names = tuple(given) if role.repeats and isinstance(given, list | tuple) else (given,)
    if any(not isinstance(name, str | int) or isinstance(name, bool) for name in names):
        raise refusal("errors.values_with_data", role=role.value)
    return names


def with_vectors_spread(
    table: Table, columns: Columns, options: ReadingOptions
) -> tuple[Columns, ReadingOptions]:
    """The elements follow the order of the labels, as the columns of a grid of scores do."""
    spread = [table.spread(name) or (name,) for name in columns.score]
    for name, elements in zip(columns.score, spread, strict=True):
        if len(elements) > 1:
            if len(spread) > 1 or options.score_labels:
                raise refusal("files.vector_among_scores", name=name, count=len(elements))
            if options.max_bins is not None:
                raise refusal("files.vector_in_bins", name=name, count=len(elements))
            options = replace(options, score_labels=())
    return replace(columns, score=tuple(name for names in spread for name in names)), options
