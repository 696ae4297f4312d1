"""Settling the labels and their order, once, after all batches are merged."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from acierto._errors import refusal
from acierto._labels.identity import distinct, has_text, in_order, plain
from acierto._labels.naming import find_label
from acierto._labels.renaming import renamed
from acierto._labels.spelling import as_number, respell
from acierto._tally.amounts import sum_by
from acierto._tally.counted import Counted, Settings
from acierto._tally.every_row import with_unlabelled
from acierto._tally.operations import add_tables
from acierto._tally.rows import Coded
from acierto._tally.schema import LABEL_ROLES, Role
from acierto._tally.table import used_levels
from acierto._types import Ints, Label


@dataclass(frozen=True)
class Vocabulary:
    keys: Sequence[Coded]  # the given keys, their levels now spelt as labels
    used: Sequence[set[Label]]  # the labels that occur in each
    labels: list[Label]  # all that occur, in order
    merged: tuple[tuple[str, ...], ...]


def vocabulary(keys: Sequence[Coded], rows: Ints, settings: Settings) -> Vocabulary:
    merged: tuple[tuple[str, ...], ...] = ()
    keys = _renamed(keys, settings)
    if settings.from_file:
        spellings = respell(
            [_rows_by_level(key, rows) for key in keys], exact=settings.exact_labels
        )
        merged = spellings.merged
        keys = [
            Coded(key.codes, [spellings.label_of.get(level) for level in key.levels], key.declared)
            for key in keys
        ]
    levels = [used_levels(key) for key in keys]
    labels, used = distinct(levels), [set(some) for some in levels]
    if any(None in some for some in used):
        labels.remove(None)
        used = [some - {None} for some in used]
    return Vocabulary(keys, used, _ordered(labels, keys), merged)


def with_new_names(counted: Counted) -> Counted:
    """The tally with `rename` done for good, so that it cannot reach another tally's labels."""
    cells, settings, stored_as = counted.cells, counted.settings, counted.layout.score_type()
    if not settings.rename:
        return counted
    if unlabelled := counted.provenance.unlabelled:
        given = unlabelled.keys_of(Role.PREDICTED)
        answers = _renamed([*given, *cells.keys_of(*LABEL_ROLES)], settings)[: len(given)]
        unlabelled = add_tables([unlabelled.with_keys(Role.PREDICTED, answers)], stored_as)
        counted = with_unlabelled(counted, unlabelled)
    truth, *predicted = _renamed(cells.keys_of(*LABEL_ROLES), settings)
    cells = cells.with_keys(Role.TRUTH, [truth]).with_keys(Role.PREDICTED, predicted)
    cells = cells.with_keys(Role.JUDGE, _renamed(cells.keys_of(Role.JUDGE), settings))
    cells = add_tables([cells], stored_as)
    return replace(counted, cells=cells, settings=replace(settings, rename=()))


def _renamed(keys: Sequence[Coded], settings: Settings) -> Sequence[Coded]:
    if not (settings.rename and keys):
        return keys
    columns = renamed([key.levels for key in keys], settings.rename, exact=settings.exact_labels)
    return [replace(key, levels=levels) for key, levels in zip(keys, columns, strict=True)]


def with_declared(found: Sequence[Label], declared: Sequence[Label], loosely: bool) -> list[Label]:
    """The declared labels in their order, spelt as the data spell them."""
    exact = {label: label for label in found}
    listed = set(declared)
    unclaimed = [label for label in found if label not in listed]
    numeric = bool(found) and not has_text(found)
    labels = []
    for given in map(plain, declared):
        if given not in exact and isinstance(given, str) and numeric:
            given = given if (number := as_number(given.strip())) is None else number
        if given in exact:
            labels.append(exact[given])
        elif (place := find_label(given, unclaimed, loosely=loosely)) is not None:
            labels.append(unclaimed.pop(place))
        else:
            labels.append(given)
    if len(set(labels)) < len(labels) or None in labels:
        raise refusal("errors.labels_repeat", labels=declared)
    return labels


def check_all_declared(found: Sequence[Label], labels: Sequence[Label]) -> None:
    listed = set(labels)
    if absent := [label for label in found if label not in listed]:
        raise refusal("errors.label_not_declared", absent=absent, labels=labels)


def _rows_by_level(key: Coded, rows: Ints) -> Mapping[Label, int]:
    totals = sum_by(key.codes, rows, len(key.levels))
    used = np.flatnonzero(np.bincount(key.codes, minlength=len(key.levels)))
    found = Counter[Label]()
    for place in used.tolist():  # renamed levels may repeat
        found[key.levels[place]] += int(totals[place])
    return found


def _ordered(labels: list[Label], keys: Sequence[Coded]) -> list[Label]:
    for key in keys:
        if key.declared:
            rank = {level: place for place, level in enumerate(key.levels)}
            if all(label in rank for label in labels):
                return sorted(labels, key=rank.__getitem__)
    return in_order(labels)
