"""Adding tallies up, and refusing those that do not count the same thing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from acierto._errors import refusal
from acierto._labels.identity import distinct
from acierto._labels.naming import class_scored_by, known_pair, says_confidence
from acierto._messages import Option, message
from acierto._tally.axes import coded
from acierto._tally.clusters import with_unknown_clusters
from acierto._tally.counted import Counted, Layout, Provenance, Settings
from acierto._tally.entities import with_empty_sets_as_entities
from acierto._tally.labelling import SHEET_STRATUM
from acierto._tally.operations import add_tables
from acierto._tally.precision import ScoreType, as_printed
from acierto._tally.schema import PRICE_ROLES, Role
from acierto._tally.scores import ScoreTable
from acierto._tally.table import CountTable
from acierto._tally.vocabulary import vocabulary, with_new_names
from acierto._types import Label

Setting = TypeVar("Setting")

_SMALL = 64  # entries; merging fewer than this costs only its overhead
_MOST_SMALL_PARTS = 64


def add(parts: Sequence[Counted]) -> Counted:
    if len(parts) == 1:
        return parts[0]
    parts = list(map(with_new_names, with_empty_sets_as_entities(parts)))
    settings, unlabelled = joint_settings(parts), _joint_unlabelled(parts)
    parts = _with_same_clusters(parts)
    label_cells = [part.label_cells for part in parts if part.label_cells]
    parts = [_scores_ordered_as(parts[0].layout, part) for part in parts]
    if len({part.layout.score_types for part in parts}) > 1:
        parts = [_in_float64(part) for part in parts]
    return replace(
        parts[0],
        layout=replace(
            parts[0].layout, estimates_truth=any(part.layout.estimates_truth for part in parts)
        ),
        cells=add_tables([part.cells for part in parts], parts[0].layout.score_type()),
        label_cells=add_tables(label_cells) if label_cells else None,
        settings=settings,
        provenance=replace(
            _joint_provenance([one.provenance for one in parts]), unlabelled=unlabelled
        ),
    )


def _joint_unlabelled(parts: Sequence[Counted]) -> CountTable | None:
    """The rows that were left out for having no truth, added as tallies of their own."""
    if not any(part.provenance.unlabelled for part in parts):
        return None
    tables = [
        part.provenance.unlabelled or part.cells.select(part.cells.amounts.rows < 0)
        for part in parts
    ]
    if not all(table.scores for table in tables):
        tables = [replace(table, scores=None) for table in tables]
    pairs = zip(parts, tables, strict=True)
    return add([Counted(part.layout, table, settings=part.settings) for part, table in pairs]).cells


def joint_settings(parts: Sequence[Counted]) -> Settings:
    """The settings of the sum. Refuses tallies that do not count the same thing."""
    parts = with_empty_sets_as_entities(parts)
    layouts = list(dict.fromkeys(part.layout for part in parts))
    for layout in layouts[1:]:
        _check_alike(layouts[0], layout)
    _check_same_clusters(layouts)
    if layouts[0].multilabel and not layouts[0].score and len(set(map(_by_position, parts))) > 1:
        raise refusal("errors.cannot_add.indicators")
    settings = [part.settings for part in parts]
    if len(layouts) == 1 and settings.count(settings[-1]) == len(settings):
        return settings[-1]
    joint = Settings(
        _agreed("labels", [one.labels for one in settings]),
        _agreed("positive", [one.positive for one in settings]),
        _agreed("threshold", [one.threshold for one in settings]),
        any(one.from_file for one in settings),
        any(one.exact_labels for one in settings),
        any(one.score_is_confidence for one in settings),
        rename=settings[-1].rename,  # each part is renamed on its own, before they are added
        invalid=_agreed("invalid", [one.invalid for one in settings]),
        unanswered=_agreed("missing", [one.unanswered for one in settings]),
    )
    if len(layouts) > 1 and len(layouts[0].score) == 1 and not layouts[0].multilabel:
        truths = coded(distinct([part.cells.key(Role.TRUTH).levels for part in parts]))
        found = vocabulary([truths], np.ones(len(truths.codes), np.int64), joint)
        _check_same_meaning(layouts, found.labels, joint)
    return joint


def _check_alike(first: Layout, second: Layout) -> None:
    for (aspect, one), other in zip(_shape(first).items(), _shape(second).values(), strict=True):
        if one != other:
            raise refusal(f"errors.cannot_add.{aspect}", first=one, second=other)
    for role in (Role.JUDGE, Role.STRATA):
        if len(first.of(role)) != len(second.of(role)):
            raise refusal("few_labels.cannot_add", option=Option(role))
    if len(first.run) != len(second.run):
        raise refusal("runs.errors.cannot_add")
    if first.is_sheet != second.is_sheet:
        raise refusal("few_labels.cannot_add", option=Option("strata", SHEET_STRATUM))
    if first.names_of(*PRICE_ROLES) != second.names_of(*PRICE_ROLES):
        raise refusal("reading.cannot_add_prices")
    one, other = _scored(first), _scored(second)
    if set(one) != set(other):
        unnamed = [message("errors.cannot_add.unnamed")]
        raise refusal(
            "errors.cannot_add.score_classes", first=one or unnamed, second=other or unnamed
        )


def _check_same_clusters(layouts: Sequence[Layout]) -> None:
    """A batch whose ids did not repeat has no cluster, and adds to one with an assumed cluster."""
    named = [one.cluster for one in layouts if one.cluster and not one.cluster_assumed]
    if named and any(one.cluster is None for one in layouts):
        raise refusal("reading.cannot_add_clusters")
    columns = list(dict.fromkeys(one.cluster for one in layouts if one.cluster))
    if len(set(map(str.casefold, columns))) > 1 and any(one.cluster_assumed for one in layouts):
        raise refusal("reading.cannot_add_units", columns=columns)


def _with_same_clusters(parts: Sequence[Counted]) -> list[Counted]:
    """The sum's cluster is an assumed one if any part's is."""
    column = next((part.layout.cluster for part in parts if part.layout.cluster_assumed), None)
    if column is None:
        return list(parts)
    parts = [part if part.layout.cluster else with_unknown_clusters(part, column) for part in parts]
    return [replace(part, layout=replace(part.layout, cluster_assumed=True)) for part in parts]


def _by_position(part: Counted) -> bool:
    """Whether a multilabel tally's labels are the unnamed columns of an indicator matrix."""
    assert part.label_cells is not None
    key = part.label_cells.key(Role.LABEL)
    return key.declared and list(key.levels) == list(range(len(key.levels)))


def _check_same_meaning(layouts: Sequence[Layout], labels: list[Label], settings: Settings) -> None:
    """A lone score's name says what it is for, and the sum keeps only one of the names."""
    positive = settings.positive
    if positive is None and (pair := known_pair(labels)):
        positive = pair[1]
    meanings = {}
    for name in (layout.score[0] for layout in layouts if not layout.score_labels):
        place = class_scored_by(name, labels)
        is_confidence = settings.score_is_confidence or says_confidence(name)
        meanings[str(positive if place is None else labels[place]), is_confidence] = name
    if len(meanings) > 1:
        raise refusal("errors.cannot_add.score_meaning", columns=list(meanings.values()))


def _scored(layout: Layout) -> tuple[Label, ...]:
    """What tells the scores apart: their classes, or else the names of several columns."""
    return layout.score_labels or (layout.score if len(layout.score) > 1 else ())


def _scores_ordered_as(layout: Layout, part: Counted) -> Counted:
    wanted, held, scores = _scored(layout), _scored(part.layout), part.cells.scores
    if wanted == held or scores is None:
        return part
    order = [held.index(name) for name in wanted]
    types = tuple(map(part.layout.score_type, order)) if part.layout.score_types else ()
    return _with_scores(part, replace(scores, values=scores.values[:, order]), types)


def _in_float64(part: Counted) -> Counted:
    """A sum has one type for each score, so where they differ a float32 0.7 becomes 0.7."""
    scores, types = part.cells.scores, part.layout.score_types
    if scores and types and not scores.is_binned:
        columns = scores.values.reshape(-1, len(types)).T
        printed = np.column_stack(list(map(as_printed, columns, types)))
        scores = replace(scores, values=printed.reshape(scores.values.shape))
    return _with_scores(part, scores, ())


def _with_scores(part: Counted, scores: ScoreTable | None, types: tuple[ScoreType, ...]) -> Counted:
    layout, cells = replace(part.layout, score_types=types), replace(part.cells, scores=scores)
    return replace(part, layout=layout, cells=cells)


def _shape(layout: Layout) -> dict[str, object]:
    return {
        "entities": layout.entities,
        "scheme": layout.scheme,
        "task": layout.multilabel,
        "predictions": len(layout.predicted),
        "scores": len(layout.score),
        "slices": layout.by or (message("errors.cannot_add.none"),),
        "weights": layout.weight is not None,
    }


def _agreed(option: str, values: Sequence[Setting | None]) -> Setting | None:
    given = list(dict.fromkeys(value for value in values if value is not None))
    if len(given) > 1:
        raise refusal(f"errors.cannot_add.{option}", first=given[0], second=given[1])
    return given[0] if given else None


def _joint_provenance(parts: Sequence[Provenance]) -> Provenance:
    return Provenance(
        tuple(dict.fromkeys(source for part in parts for source in part.sources)),
        sum(part.dropped for part in parts),
        dict(sum((Counter(part.skipped) for part in parts), Counter[str]())),
        tuple(dict.fromkeys(spellings for part in parts for spellings in part.merged)),
        paths=tuple(dict.fromkeys(path for part in parts for path in part.paths)),
        unused={kind: names for part in parts for kind, names in part.unused.items()},
        repeated=next(filter(None, (part.repeated for part in parts)), None),
        files=tuple(file for part in parts for file in part.files),
        weightless=sum(part.weightless for part in parts),
        assumed_encoding=next(filter(None, (part.assumed_encoding for part in parts)), None),
    )


def partly_merged(parts: list[Counted]) -> list[Counted]:
    """Merge the latest parts once they rival the one before, so each entry is merged rarely."""
    if len(parts) < _MOST_SMALL_PARTS and parts[-1].size < _SMALL * _MOST_SMALL_PARTS:
        return parts
    first, size = len(parts) - 1, parts[-1].size
    while first and parts[first - 1].size <= 2 * size + _SMALL:
        first -= 1
        size += parts[first].size
    return [*parts[:first], add(parts[first:])]
