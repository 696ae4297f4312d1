"""The four outcomes of two classes, as a table."""

from collections.abc import Sequence

from acierto._messages import Language
from acierto._report import words
from acierto._report.cells import Cell
from acierto._report.document import Table
from acierto._types import Array, Label


def binary_table(
    matrix: Array, labels: Sequence[Label], positive_index: int, language: Language
) -> Table:
    def outcome(truth: int, predicted: int) -> Cell:
        name = language.say(f"report.outcome.{words.outcome_key(truth, predicted, positive_index)}")
        mass = float(matrix[truth, predicted])
        return Cell(f"{words.amount(mass, language)} {name}", mass, "count")

    shown = [words.short_label(label, language) for label in labels]
    header = ["", *(language.say("report.predicted_as", label=label) for label in shown)]
    rows = [
        [Cell(language.say("report.truth_is", label=label)), outcome(truth, 0), outcome(truth, 1)]
        for truth, label in enumerate(shown)
    ]
    return Table(header, rows)
