"""Listing each entity that the model got wrong, beside the other columns of its row."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from acierto._analysis.explore.judged_rows import needed_columns
from acierto._sources.entities import sentences_in
from acierto._sources.entity_cells import items_of
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.counted import Counted
from acierto._tally.entities import Spans, match, with_same_types
from acierto._tally.schema import LABEL_ROLES, Columns

Entity = tuple[Any, int, int] | None  # its type, start and end
Mistake = tuple[int, str, Entity, Entity]  # the row, the kind, the truth and the prediction

_TEXT_NAMES = ("tokens", "words", "palabras", "text", "texto", "sentence", "frase", "document")
_PARTS = ("type", "start", "end", "text")
_HEADER = ["error", *(f"{side}_{part}" for side in LABEL_ROLES for part in _PARTS)]


def entity_errors(
    table: Table, columns: Columns, counted: Counted
) -> tuple[list[str], Iterator[Sequence[object]]]:
    """The header, and a line for each mistake."""
    wanted = needed_columns(
        Columns(columns.truth, columns.predicted, weight=columns.weight, count=columns.count)
    )
    listing, mistakes, first, are_tags = table.listing(wanted), list[Mistake](), 0, True
    options = ReadingOptions(counted.settings, "drop", scheme=counted.layout.scheme)
    for batch in listing.stream.batches():
        found = sentences_in(table, columns, options, [batch[w] for w in wanted if w.is_coded])
        weightless = {
            at for w in wanted if not w.is_coded for at in np.flatnonzero(batch[w] == 0).tolist()
        }
        places, are_tags = np.flatnonzero(found.is_kept).tolist(), found.are_tags
        own = sorted(_mistakes(*with_same_types(found.sides)), key=_place)
        mistakes += [(first + places[m[0]], *m[1:]) for m in own if places[m[0]] not in weightless]
        first += len(found.is_kept)
    names = list(listing.columns)
    texts = [at for text in _TEXT_NAMES for at, name in enumerate(names) if name.lower() == text]
    kept = [at for at, name in enumerate(names) if name not in columns.names_of(*LABEL_ROLES)]

    def described(entity: Entity, row: Sequence[object]) -> tuple[object, ...]:
        """Tags count tokens. Spans count characters, unless the row has only tokens."""
        if entity is None:
            return (None,) * len(_PARTS)
        cells, part = [items_of(row[at]) for at in texts], slice(*entity[1:])
        words = [" ".join(map(str, c[part])) for c in cells if isinstance(c, list | tuple)]
        letters = [] if are_tags else [c[part] for c in cells if isinstance(c, str)]
        return (*entity, next(iter(letters + words), None))

    rows = listing.rows_at(np.array([one[0] for one in mistakes], np.int64))
    lines = (
        (kind, *described(truth, row), *described(predicted, row), *(row[at] for at in kept))
        for (_, kind, truth, predicted), row in zip(mistakes, rows, strict=True)
    )
    others = [f"{names[at]} (input)" if names[at] in _HEADER else names[at] for at in kept]
    return [*_HEADER, *others], lines


def _mistakes(truth: Spans, predicted: Spans) -> Iterator[Mistake]:
    def entity(side: Spans, at: int) -> Entity:
        return side.type.levels[side.type.codes[at]], int(side.start[at]), int(side.end[at])

    matches = match(truth, predicted)
    for kind in ("wrong_type", "wrong_boundary"):
        for one, other in zip(*getattr(matches, kind), strict=True):
            yield int(truth.row[one]), kind, entity(truth, one), entity(predicted, other)
    paired = np.concatenate(matches, axis=1)
    for at in np.setdiff1d(np.arange(len(truth.row)), paired[0]):
        yield int(truth.row[at]), "missed", entity(truth, at), None
    for at in np.setdiff1d(np.arange(len(predicted.row)), paired[1]):
        yield int(predicted.row[at]), "spurious", None, entity(predicted, at)


def _place(mistake: Mistake) -> tuple[int, ...]:
    row, _, truth, predicted = mistake
    return (row, *next(one[1:] for one in (truth, predicted) if one))
