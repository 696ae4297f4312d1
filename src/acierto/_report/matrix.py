"""A confusion matrix in words and shades, for the page's table and for the chart alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from acierto._analysis.evaluate.matrix_excerpt import excerpt_of
from acierto._analysis.model.base import Model
from acierto._analysis.model.confusion import Confusion
from acierto._measures.counts import Counts
from acierto._messages import Language
from acierto._report import words
from acierto._report.labels import short_names, whole_name

_FAINTEST, _DEEPEST = 0.08, 0.62  # light text and dark text both stay legible on these tints
_LONGEST_HEADING = 12


@dataclass(frozen=True)
class Square:
    mass: float
    count: str
    share: str  # of its row
    outcome: str  # what it is called, where there are two classes
    is_right: bool
    opacity: float


@dataclass(frozen=True)
class MatrixView:
    layout: ClassVar = "confusion"
    truths: Sequence[str]
    predictions: Sequence[str]
    cells: Sequence[Sequence[Square]]
    classes: int  # of which the truths may be only some
    caption: str
    omissions: str  # the part of the caption that says which classes are left out
    whole_names: Sequence[str]  # of the truths, which may have been shortened

    @property
    def is_keyed(self) -> bool:
        """Whether the names are too long to head the columns, which then go by number."""
        return len(self.predictions) > 4 and max(map(len, self.whole_names)) > _LONGEST_HEADING


def model_matrix(model: Model, language: Language) -> MatrixView | None:
    return (
        _view(model, model.confusion, language)
        if model.confusion and not model.has_unknown_rows
        else None
    )


def counts_matrix(model: Model, counts: Counts, language: Language) -> MatrixView:
    """The matrix of the positive class's counts, in the order of the model's labels."""
    of_second = (counts if model.positive_index else Counts(*counts[::-1])).map(np.atleast_1d)
    return _view(model, Confusion.of_counts(of_second, of_second), language)


def _view(model: Model, confusion: Confusion, language: Language) -> MatrixView:
    excerpt = excerpt_of(confusion)
    labels = [model.labels[at] for at in excerpt.classes]
    truths = short_names(labels, language)
    headings = [*truths, language.say("charts.other_classes"), language.say("charts.no_answer")]
    columns = [at for at in range(len(headings)) if at < len(truths) or excerpt.mass[:, at].any()]
    shares = excerpt.shares

    def cell(row: int, column: int) -> Square:
        mass, share = float(excerpt.mass[row, column]), float(shares[row, column])
        return Square(
            mass,
            words.amount(mass, language),
            "" if math.isnan(share) else language.percent(share),
            _outcome(row, column, model.positive_index, language),
            row == column,
            round(_FAINTEST + (_DEEPEST - _FAINTEST) * share, 3) if mass else 0,
        )

    part, caption = "", "of_actions" if model.is_mere_action.any() else "caption"
    if len(truths) < confusion.classes:
        part = language.say("charts.confusion.part", shown=len(truths), classes=confusion.classes)
    cells = [[cell(row, column) for column in columns] for row in range(len(truths))]
    return MatrixView(
        truths,
        [headings[at] for at in columns],
        cells,
        confusion.classes,
        f"{part} {language.say(f'charts.confusion.{caption}')}".strip(),
        part,
        [whole_name(label, language) for label in labels],
    )


def _outcome(truth: int, predicted: int, positive_index: int | None, language: Language) -> str:
    if positive_index is None or predicted > 1:
        return ""
    name = words.outcome_key(truth, predicted, positive_index)
    return language.say(f"charts.outcome.{name}")
