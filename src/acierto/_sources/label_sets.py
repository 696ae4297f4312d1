"""Rows that hold sets of labels into a tally."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from acierto._errors import refusal
from acierto._labels.identity import in_order, plain, plain_levels, positions
from acierto._labels.naming import score_classes
from acierto._labels.spelling import Spellings, respell
from acierto._messages import Option
from acierto._sources import reading
from acierto._sources.label_lists import are_indicators, check_separator, labels_in
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.adding import add
from acierto._tally.axes import coded, plainly_coded
from acierto._tally.counted import Counted
from acierto._tally.counting import BadNumberError
from acierto._tally.multilabel import LabelSets, count_sets
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import GROUP_ROLES, LABEL_ROLES, PRICE_ROLES, Columns, Outputs, Role
from acierto._tally.scores import entries_of
from acierto._tally.vocabulary import check_all_declared, with_declared
from acierto._types import Array, Label, Mask

_SETS = (tuple, frozenset)


def holds_sets(rows: Rows) -> bool:
    truth = rows.key(Role.TRUTH)
    return isinstance(truth, Coded) and any(isinstance(level, _SETS) for level in truth.levels[:50])


def read_sets(
    table: Table, columns: Columns, options: ReadingOptions, batches: Iterable[Rows]
) -> Counted:
    """From cells that are sets already, or text with a separator between the labels."""
    names = columns.names_of(*LABEL_ROLES)
    _check_options(columns, options)
    held = [replace(rows, keys=tuple(map(plainly_coded, rows.keys))) for rows in batches]
    batches_of_each = zip(*(rows.keys_of(*LABEL_ROLES) for rows in held), strict=True)
    sides = [_members(table, *side, options) for side in zip(names, batches_of_each, strict=True)]
    if isinstance(options.multilabel, str):
        check_separator([cell for side in sides for cell in side], options.multilabel)
    spellings = _spellings(table, sides, options)
    parts, dropped = [], 0
    for rows in held:
        keys = [coded(key) for key in rows.keys_of(*LABEL_ROLES)]
        if (absent := np.any(list(map(_gaps, keys, sides)), axis=0)).any():
            dropped += int(absent.sum() if rows.count is None else rows.count[absent].sum())
        sets = [
            _sets(key.take(~absent), side, spellings) for key, side in zip(keys, sides, strict=True)
        ]
        groups = tuple(coded(key).take(~absent) for key in rows.keys_of(*GROUP_ROLES))
        rest = replace(rows, keys=groups, roles=rows.roles_among(*GROUP_ROLES))
        parts.append((sets, rest.map_numbers(itemgetter(~absent))))
    seen = in_order(set(spellings.label_of.values()))
    counted = add([count_label_sets(table, columns, options, *part, seen) for part in parts])
    provenance = reading.provenance_of(table, dropped, counted.provenance.weightless)
    return replace(counted, provenance=replace(provenance, merged=spellings.merged))


def count_label_sets(
    table: Table,
    columns: Columns,
    options: ReadingOptions,
    sets: Sequence[LabelSets],
    rest: Rows,
    seen: Sequence[Label],
) -> Counted:
    """`sets` are the truth and each column of predictions; `seen` are all their labels."""
    _check_options(columns, options)
    if rest.scores is None and options.settings.threshold is not None:
        raise refusal("errors.threshold_needs_score")
    truth, given = sets[0], dict(zip(columns.predicted, sets[1:], strict=True))
    layout = replace(reading.layout_of(table, columns, options), multilabel=True)
    only = Outputs("", columns.predicted, columns.score, score_labels=options.score_labels)
    scores = None if rest.scores is None else rest.scores.reshape(truth.length, -1)
    predicted: list[LabelSets] = []
    grids: list[Array] = []
    for model in columns.models or [only]:
        if scores is not None and model.score:
            own = _scored_labels(table, model, options, seen)
            scored = layout.score_labels if grids and layout.score_labels else tuple(own)
            layout = replace(layout, score_labels=scored)
            places = np.take(layout.score_places(model), positions(scored, own))
            grids.append(scores[:, places] if columns.models else scores)
            if not model.predicted or options.settings.threshold is not None:
                cuts = [layout.cut(options.threshold, place) for place in places]
                if options.policy:
                    cuts = options.policy.label_cuts(scored, layout.score_type())
                predicted.append(LabelSets.from_indicators(grids[-1] >= cuts, scored))
                continue
        predicted.append(given[model.predicted[0]])
    if grids:
        members = positions(plain_levels(truth.members.levels), scored)[truth.members.codes]
        truth = replace(truth, members=Coded(members, list(scored), declared=True))
        rest = replace(rest, scores=np.stack(grids, axis=-1) if grids[1:] else grids[0])
    rest, weightless = reading.without_weightless(rest)
    try:
        cells, label_cells = count_sets(truth, predicted, rest)
    except BadNumberError as fault:
        if fault.role is Role.SCORE and scores is not None:
            fault.column = int(np.isnan(scores).any(axis=0).argmax())
        raise reading.bad_number(table, columns, fault) from None
    cells, label_cells = (
        reading.checked_clusters(table, columns, options, one) for one in (cells, label_cells)
    )
    if weightless:  # such rows bring no label of their own
        label_cells = label_cells.occupied()
    provenance = reading.provenance_of(table, 0, weightless)
    return Counted(layout, cells, label_cells, reading.settings_for(table, options), provenance)


def _check_options(columns: Columns, options: ReadingOptions) -> None:
    if options.estimates_truth:
        raise refusal("few_labels.multilabel")
    if options.max_bins is not None or options.missing == "wrong":
        raise refusal("errors.multilabel_options")
    if options.missing_value:
        raise refusal("reading.not_for_sets", option=Option("missing_value"))
    if priced := columns.names_of(*PRICE_ROLES):
        raise refusal("reading.prices_need_exact_scores", column=priced[0])


def _scored_labels(
    table: Table, model: Outputs, options: ReadingOptions, seen: Sequence[Label]
) -> list[Label]:
    """The label of each score column."""
    loosely, declared = table.typed_by_people, options.settings.labels
    labels = with_declared(seen, declared, loosely) if declared else list(seen)
    if model.score_labels is None:
        scored = [labels[place] for place in score_classes(model.score_names, labels)]
    elif model.score_labels:
        scored = with_declared(labels, model.score_labels, loosely)
    elif len(labels) == len(model.score):
        scored = labels
    else:
        raise refusal("errors.score_width", width=len(model.score), labels=labels)
    check_all_declared(seen, labels)
    if absent := [label for label in labels if label not in scored]:
        raise refusal("errors.class_has_no_score", labels=absent)
    return scored


def _members(
    table: Table, name: str, keys: Sequence[Coded | Array], options: ReadingOptions
) -> dict[Label, list[Label] | None]:
    """The labels in each distinct cell of a column; None where the cell is missing."""
    levels = {level for key in keys for level in coded(key).levels}
    missing = reading.missing_levels(table, levels, options)
    # An empty cell is the empty set, but a list has its own way to be empty.
    if table.typed_by_people and not any(isinstance(level, _SETS) for level in levels):
        missing = {level for level in missing if level and level.strip()}
    if missing and options.missing != "drop":
        raise reading.missing_labels(table, name, missing, "few_labels.missing_set")
    members = {level: _split(level, name, options) for level in levels - missing}
    if are_indicators([labels for cell, labels in members.items() if type(cell) is not frozenset]):
        raise refusal("errors.indicators_in_cells", column=name)
    return dict.fromkeys(missing) | members


def _split(cell: Label, column: str, options: ReadingOptions) -> list[Label]:
    if isinstance(cell, str) and isinstance(options.multilabel, str):
        return labels_in(cell, options.multilabel)
    if not isinstance(cell, _SETS):
        return [] if cell is None or cell == "" else [cell]
    labels = [plain(label) for label in cell]
    if None in labels or any(isinstance(label, _SETS) for label in labels):
        raise refusal("errors.bad_set_member", column=column, value=str(list(cell)))
    return labels


def _spellings(
    table: Table, sides: Sequence[dict[Label, list[Label] | None]], options: ReadingOptions
) -> Spellings:
    used = [{label: 1 for labels in side.values() for label in labels or ()} for side in sides]
    if table.typed_by_people:
        return respell(used, exact=options.settings.exact_labels)
    return Spellings({label: label for side in used for label in side})


def _gaps(key: Coded, members: dict[Label, list[Label] | None]) -> Mask:
    return np.array([members[level] is None for level in key.levels], bool)[key.codes]


def _sets(key: Coded, members: dict[Label, list[Label] | None], spelt: Spellings) -> LabelSets:
    """Each distinct cell is split once, and its labels are then repeated for its rows."""
    lists = [[spelt.label_of[label] for label in members[level] or ()] for level in key.levels]
    distinct = LabelSets.from_sets(lists)
    sizes = np.bincount(distinct.rows, minlength=distinct.length)
    starts, sizes = (np.cumsum(sizes) - sizes)[key.codes], sizes[key.codes]
    entries = entries_of(starts, sizes)
    rows = np.repeat(np.arange(len(key.codes)), sizes)
    codes = distinct.members.codes[entries]
    return LabelSets(len(sizes), rows, replace(distinct.members, codes=codes))
