"""A tally as a policy decides it: its actions are the predictions, on recalibrated scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from acierto._errors import refusal
from acierto._labels.naming import find_label
from acierto._policy.policy import classes_of
from acierto._policy.record import PolicyRecord, Scored
from acierto._policy.rules import (
    Accept,
    CheapestAction,
    Cut,
    LabelThresholds,
    PricedRows,
    Threshold,
)
from acierto._tally.counted import Counted, Decided
from acierto._tally.rows import Coded
from acierto._tally.schema import Role
from acierto._tally.scores import offsets_of, sorted_table
from acierto._tally.table import CountTable, used_levels
from acierto._tally.task import task_of
from acierto._tally.vocabulary import with_new_names
from acierto._types import Floats, Ints, Label

_ACTIONS = "policy"  # the name of the column of predictions


def under_policy(counted: Counted, policy: PolicyRecord) -> Counted:
    _check_fits(counted, policy)
    rule, cells = policy.rule, counted.cells
    if isinstance(rule, LabelThresholds):  # its thresholds were applied as the rows were read
        layout = replace(counted.layout, predicted=(_ACTIONS,))
        settings = replace(counted.settings, threshold=None)
        decided = replace(counted, layout=layout, settings=settings)
        return _noted(decided, Decided())
    has_budget = isinstance(rule, Cut) and rule.floor != rule.threshold
    note = Decided(is_recalibrated=policy.calibration is not None, has_budget=has_budget)
    places = _score_places(counted, policy)
    _check_scale(counted, policy, _rows(counted, cells, policy, places))
    if policy.plain_threshold is not None and policy.calibration is None:
        return _noted(counted, note)
    if counted.cells.scores and counted.cells.scores.is_binned:
        raise refusal("policy.errors.binned")
    # The actions are already under the new names, and must not be renamed again.
    counted, policy = with_new_names(counted), replace(policy, rename=())
    cells = counted.cells
    decide = _accepted if isinstance(rule, Accept) else _with_actions
    unlabelled = counted.provenance.unlabelled
    if unlabelled is not None:
        is_whole = _shape(unlabelled) == _shape(cells)
        unlabelled = decide(counted, unlabelled, policy, places) if is_whole else None
    provenance = replace(counted.provenance, unlabelled=unlabelled)
    decided = replace(counted, cells=decide(counted, cells, policy, places), provenance=provenance)
    if isinstance(rule, Accept):
        if not len(decided.cells.amounts.rows):
            raise refusal("policy.errors.none_accepted", rows=counted.rows)
        return _noted(decided, Decided(left_to_people=counted.rows - decided.rows))
    positive, layout = policy.positive_index, counted.layout
    scored = policy.labels if positive is None else (policy.labels[positive],)
    names = tuple(layout.score[at] for at in places)
    layout = replace(
        layout, predicted=(_ACTIONS,), score=names, score_labels=scored, score_types=()
    )
    settings = replace(counted.settings, threshold=None, score_is_confidence=False)
    if isinstance(rule, CheapestAction) and not set(rule.actions) <= set(policy.labels):
        # An action that is no class has no score, so only the actions are judged.
        layout = replace(layout, score=(), score_labels=None)
        settings = replace(settings, positive=None, labels=None)
        provenance = replace(provenance, unlabelled=unlabelled and replace(unlabelled, scores=None))
        cells = replace(decided.cells, scores=None)
        return _noted(Counted(layout, cells, None, settings, provenance), Decided())
    return _noted(replace(decided, layout=layout, settings=settings), note)


def _noted(counted: Counted, decided: Decided) -> Counted:
    return replace(counted, provenance=replace(counted.provenance, decided=decided))


def _shape(cells: CountTable) -> object:
    return cells.scores and (cells.scores.values.shape[1:], set(cells.scores.prices))


def _check_fits(counted: Counted, policy: PolicyRecord) -> None:
    layout = counted.layout
    if layout.multilabel != isinstance(policy.rule, LabelThresholds):
        raise refusal("policy.errors.other_task")
    lacking = [name for name in policy.price_columns if getattr(layout, name) is None]
    lacking += ["predicted"] * (policy.columns.predicted is not None and not layout.predicted)
    if lacking := ["score"] * (not layout.score) + lacking:
        raise refusal("policy.errors.lacks", name=lacking[0])
    if layout.has_truth and isinstance(policy.rule, Threshold | PricedRows):
        found = [one for one in used_levels(counted.cells.key(Role.TRUTH)) if one is not None]
        if -1 in classes_of(replace(policy, rename=counted.settings.rename), found):
            raise refusal("policy.errors.other_truth", found=found, labels=policy.labels)


def _score_places(counted: Counted, policy: PolicyRecord) -> list[int]:
    """Where each score that the policy reads stands among the tally's."""
    held, wanted, positive = counted.layout.score, policy.columns.score, policy.positive_index
    if set(wanted) <= set(held) and len(held) in (len(wanted), policy.scale.width):
        return list(map(held.index, wanted))
    if len(held) == len(wanted) == 1:
        return [0]
    task = task_of(counted)
    scored = [task.labels[at] for at in task.score_classes or ()]
    classes = (
        [policy.labels[positive]] if len(wanted) == 1 and positive is not None else policy.labels
    )
    places = [find_label(label, scored, loosely=True) for label in classes]
    if None in places or len(scored) != len(policy.labels) or len(places) != len(wanted):
        raise refusal("policy.errors.other_scores", columns=held, labels=policy.labels)
    return [place for place in places if place is not None]


def _rows(counted: Counted, cells: CountTable, policy: PolicyRecord, places: list[int]) -> Scored:
    table, given = cells.scores, None
    assert table is not None
    if policy.columns.predicted is not None:
        answers = cells.key(Role.PREDICTED)
        given = table.spread(classes_of(policy, list(answers.levels))[answers.codes])
    values = table.values[:, None] if table.values.ndim == 1 else table.values[:, places]
    amounts = {role.value: prices for role, prices in table.prices.items()}
    return Scored(values, given, amounts, counted.layout.score_type(places[0]))


def _check_scale(counted: Counted, policy: PolicyRecord, rows: Scored) -> None:
    scale, sources = policy.scale.valid, counted.provenance.sources
    scores = rows.scores if rows.given is None else rows.scores[rows.given >= 0]
    if len(outside := scores[scale.rejects(scores)]):
        found = {"source": ", ".join(sources) or "data", "column": counted.layout.score[0]}
        ends = {"least": scale.least, "most": scale.most}
        raise refusal("errors.apply_other_scale", value=float(outside[0]), **found, **ends)


def _accepted(
    counted: Counted, cells: CountTable, policy: PolicyRecord, places: list[int]
) -> CountTable:
    assert cells.scores is not None
    is_accepted = policy.choose(_rows(counted, cells, policy, places))
    split, choice = _split(cells, is_accepted.astype(np.int64), cells.scores.values)
    return split.select(choice == 1)


def _with_actions(
    counted: Counted, cells: CountTable, policy: PolicyRecord, places: list[int]
) -> CountTable:
    rows, rule = _rows(counted, cells, policy, places), policy.rule
    if rows.given is not None and (rows.given < 0).any():
        raise refusal("policy.errors.no_answer", column=counted.layout.predicted[0])
    names: Sequence[Label] = policy.labels if policy.positive_index else policy.labels[::-1]
    names = rule.actions if isinstance(rule, CheapestAction) else names
    split, choice = _split(cells, policy.choose(rows).astype(np.int64), policy.probability(rows))
    keys = [pair for pair in zip(split.roles, split.keys, strict=True) if pair[0] != Role.PREDICTED]
    keys.insert(1, (Role.PREDICTED, Coded(choice, list(names))))
    roles, columns = zip(*keys, strict=True)
    return replace(split, keys=columns, roles=roles)


def _split(cells: CountTable, choices: Ints, values: Floats) -> tuple[CountTable, Ints]:
    """Each cell parted by its entries' choices, with these scores; and the choice of each part."""
    table, width = cells.scores, int(choices.max(initial=0)) + 1
    assert table is not None
    of_entry = table.spread(np.arange(len(cells.amounts.rows))) * width + choices
    parts, part, sizes = np.unique(of_entry, return_inverse=True, return_counts=True)
    order = part.argsort(kind="stable")
    prices = {role: column[order] for role, column in table.prices.items()}
    amounts = table.amounts and table.amounts[order]
    scores = sorted_table(offsets_of(sizes), values[order], amounts, prices)
    keys = tuple(key.take(parts // width) for key in cells.keys)
    totals = table.entry_amounts.summed(part, len(parts))
    return replace(cells, keys=keys, amounts=totals, scores=scores), parts % width
