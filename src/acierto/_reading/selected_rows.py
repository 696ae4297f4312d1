"""Applying a chosen threshold to new rows, and writing out those to act on."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from acierto._analysis import findings
from acierto._analysis.decide.acceptance import Acceptance
from acierto._analysis.decide.new_rows import NewRows, about_shift, check_same_range
from acierto._analysis.decide.recommendation import Recommendation, SelectedRows
from acierto._analysis.decide.row_prices import chances
from acierto._analysis.model.scores import score_range
from acierto._analysis.model.single_label import SingleLabel
from acierto._errors import refusal
from acierto._labels.naming import find_label
from acierto._labels.renaming import renamed
from acierto._labels.spelling import fold
from acierto._output import PathLike
from acierto._policy.prices import with_fixed
from acierto._sources.export.csv_rows import write_rows
from acierto._sources.lists_of_one import only_item
from acierto._sources.location import Location
from acierto._sources.memory.arrays import label_list
from acierto._sources.opening import open_table
from acierto._sources.reading import ReadingOptions, bad_number, missing_labels, provenance_of
from acierto._sources.table import Table
from acierto._sources.vectors import vector_of
from acierto._tally.counting import BadNumberError
from acierto._tally.precision import as_printed
from acierto._tally.schema import PRICE_ROLES, Columns, Role, Valid
from acierto._tally.streams import Stream, Wanted
from acierto._types import Ints, Label

AnyPlan = Recommendation | Acceptance


def write_selected(
    plan: AnyPlan, data: Any, target: PathLike, encoding: str | None
) -> tuple[AnyPlan, tuple[str, ...]]:
    """The plan with what it selected, and every file that has now been read or written."""
    subject, paths = plan.subject, plan.subject.counted.provenance.paths
    if not plan.feasible:
        return replace(plan, selection=SelectedRows(str(target))), paths
    with open_table(Location(data), ReadingOptions(encoding=encoding)) as table:
        columns = _columns_as_before(plan, table)
        named = columns.named("key", "number", "amount")
        listing = table.listing(
            [Wanted(name, role) for role, name in named if role is not Role.TRUTH]
        )
        cut = _cut(plan, table, columns)
        new, clusters = _judged_rows(plan, table, columns, listing.stream)
        if subject.scores and not subject.scores.are_probabilities:
            scores = new.scores[~np.isnan(new.scores)]
            check_same_range(subject.scores.main_ranking, scores, table.name)
        found = findings.about_files(provenance_of(table, 0))
        found += about_shift(plan, new, clusters, subject.counted.layout.weight in table.columns)
        chosen = _highest_first(
            new, cut, plan.goal.budget if isinstance(plan, Recommendation) else None
        )
        paths += table.paths
        write_rows(target, listing.columns, listing.rows_at(chosen), paths, table.with_cell_types)
    written, reached = int(new.sizes[chosen].sum()), int(new.sizes[new.ranks >= cut].sum())
    below = float(new.ranks[new.ranks < cut].max(initial=-math.inf))
    selection = SelectedRows(str(target), written, reached, int(new.sizes.sum()), below)
    told = findings.most_serious_first([*plan.findings, *found])
    return replace(plan, selection=selection, findings=told), (*paths, str(target))


def _highest_first(new: NewRows, cut: float, budget: float | None) -> Ints:
    """The places of the rows to write. A budget leaves out the whole of a tie that it splits."""
    above = np.flatnonzero(new.ranks >= cut)
    order = above[np.argsort(-new.ranks[above], kind="stable")]
    if budget is not None and len(beyond := order[np.cumsum(new.sizes[order]) > budget]):
        order = order[new.ranks[order] > new.ranks[beyond[0]]]
    return order


def _ranks_by_profit(plan: AnyPlan) -> bool:
    return isinstance(plan, Recommendation) and plan.ranked_by == "expected_profit"


def _columns_as_before(plan: AnyPlan, table: Table) -> Columns:
    """The new table's columns for what the rows are ranked by. It needs no truth."""
    old, rule = plan.subject.counted.layout, plan.subject.rule
    accepts = isinstance(plan, Acceptance)
    scores = old.score if accepts else (old.score[rule.positive_column],)
    predicted = old.predicted if accepts or rule.confidence_scale else ()
    columns = Columns(
        truth="",
        score=tuple(_same_column(table, name, len(old.score)) for name in scores),
        predicted=tuple(_same_column(table, name) for name in predicted),
        count=old.count if old.count in table.columns else None,
        cluster=old.cluster if old.cluster in table.columns else None,
    )
    for role in PRICE_ROLES if _ranks_by_profit(plan) else ():
        columns = columns.with_role(role, tuple(_same_column(table, n) for n in old.of(role)))
    return columns


def _cut(plan: AnyPlan, table: Table, columns: Columns) -> float:
    """The least rank to select. A score of 0.7 must reach 0.7, as float32 or as float64."""
    rule, threshold = plan.subject.rule, plan.chosen.threshold
    if threshold is None:
        return math.nan
    if _ranks_by_profit(plan):
        return threshold
    if isinstance(plan, Acceptance) and rule.class_columns is None:
        rule = replace(rule, confidence_scale=None if rule.confidence_scale else 1)
    printed = float(as_printed(np.array([threshold]), rule.stored_as)[0])
    return rule.cut(min(threshold, printed), table.score_type(columns.score[0]))


def _judged_rows(
    plan: AnyPlan, table: Table, columns: Columns, stream: Stream
) -> tuple[NewRows, Ints | None]:
    """All the rows, and a number for the cluster of each if they have one."""
    parts = [NewRows(np.empty(0), np.empty(0), np.empty(0, np.int64))]
    codes: dict[Label, int] = {}
    clusters: list[int] = []
    for batch in stream.batches():
        parts.append(_judged(plan, table, columns, batch))
        if columns.cluster:
            labels = label_list(batch[Wanted(columns.cluster, Role.CLUSTER)])
            clusters += (codes.setdefault(label, len(codes)) for label in labels)
    new = NewRows(*map(np.concatenate, zip(*parts, strict=True)))
    return new, np.array(clusters) if clusters else None


def _judged(plan: AnyPlan, table: Table, columns: Columns, batch: Mapping[Wanted, Any]) -> NewRows:
    subject, named = plan.subject, columns.named("number", "amount")
    numbers = {role: batch[Wanted(name, role)] for role, name in named}
    stored = np.column_stack([batch[Wanted(name, Role.SCORE)] for name in columns.score])
    given = None
    if columns.predicted:
        answers = label_list(batch[Wanted(columns.predicted[0], Role.PREDICTED)])
        given = _classes(plan, table, columns.predicted[0], answers)
    # An answer that is no class often comes with no confidence, and is not accepted anyway.
    answered = np.ones(len(stored), bool) if given is None else given >= 0
    for role, name in named:
        values = batch[Wanted(name, role)]
        if role.valid.rejects(values[answered] if role is Role.SCORE else values).any():
            at = columns.of(role).index(name)
            raise bad_number(table, columns, BadNumberError(role, at))
    scale = _scale_of_old_scores(subject)
    if len(outside := np.argwhere(scale.rejects(stored) & answered[:, None])):
        row, at = outside[0]
        found = {"source": table.name, "column": columns.score[at], "value": float(stored[row, at])}
        raise refusal("errors.apply_other_scale", least=scale.least, most=scale.most, **found)
    sizes = numbers.get(Role.COUNT, np.ones(len(stored))).astype(np.int64)
    if isinstance(plan, Acceptance):
        confidence = subject.rule.confidence(stored, given)
        return NewRows(confidence, confidence, sizes)
    scores = replace(subject.rule, positive_column=0).positive_score(stored, given)
    if not (plan.prices and _ranks_by_profit(plan)):
        return NewRows(scores, scores, sizes)
    own = {role.value: numbers[role] for role in PRICE_ROLES if role in numbers}
    prices = with_fixed(own, plan.prices, len(scores))
    return NewRows(scores, prices.expected_profit(chances(scores, plan.odds_factor)), sizes)


def _classes(plan: AnyPlan, table: Table, column: str, labels: list[Label]) -> Ints:
    """Each row's predicted class, or -1 where --accept meets an answer that is none."""
    subject, levels = plan.subject, list(dict.fromkeys(labels))
    settings = subject.counted.settings
    names = renamed([list(map(only_item, levels))], settings.rename, exact=settings.exact_labels)[0]
    places = {}
    for level, name in zip(levels, names, strict=True):
        is_empty = name is None or name == ""
        place = None if is_empty else find_label(name, subject.labels, loosely=True)
        if place is None and isinstance(plan, Recommendation):
            if is_empty:
                raise missing_labels(table, column, {name}, "errors.apply_lacks_prediction")
            spot = {"place": table.find_labels(column, [level]).place, "column": column}
            raise refusal("errors.apply_other_answer", value=name, labels=subject.labels, **spot)
        places[level] = -1 if place is None else place
    return np.array([places[label] for label in labels])


def _same_column(table: Table, name: str, width: int = 0) -> str:
    """`width` is how many scores each old row had, if the name is that of one of them."""
    vector = vector_of(name)
    if vector != name and vector in table.columns and (elements := table.spread(vector)):
        if len(elements) != width:
            sizes = {"count": len(elements), "width": width}
            raise refusal("errors.apply_other_width", source=table.name, column=vector, **sizes)
        return name
    found = [name] if name in table.columns else [c for c in table.columns if fold(c) == fold(name)]
    if len(found) != 1:
        raise refusal(
            "errors.apply_lacks_column", source=table.name, column=name, columns=table.columns
        )
    return found[0]


def _scale_of_old_scores(subject: SingleLabel) -> Valid:
    scale, stored = subject.rule.confidence_scale, subject.settled.scores
    if scale and stored and subject.task == "binary":
        # Only a model that is not cut at a half gives a confidence below it.
        return Valid(scale / 2 if score_range(stored)[0] >= scale / 2 else 0, scale)
    return Valid(0, 1) if subject.scores and subject.scores.are_probabilities else Valid()
