"""What a result offers to draw, and the charts that several kinds of result share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from acierto._analysis.model.base import Model
from acierto._analysis.records import Sampling
from acierto._measures.labels import Prices
from acierto._messages import Language
from acierto._report import words
from acierto._report.charts.chart import Chart
from acierto._report.charts.curve_charts import PROJECTIONS, Lines, curve_chart
from acierto._report.charts.matrix_chart import matrix_chart
from acierto._report.charts.range_chart import range_chart
from acierto._report.charts.score_charts import (
    calibration_chart,
    decision_curve_chart,
    scores_chart,
)
from acierto._report.matrix import MatrixView
from acierto._report.ranges import Range

if TYPE_CHECKING:
    from acierto._analysis.decide.search import Goal

# In the page's order.
OF_SCORES = ("precision_recall", "gain", "roc", "scores", "calibration", "decision_curve")


@dataclass(frozen=True)
class Slider:
    """What a page needs to let its reader try other thresholds."""

    model: Model
    lines: Lines
    has_threshold: bool  # whether it starts at lines.threshold, in which None flags nobody
    stops: Sequence[float | None] = ()  # other thresholds at which it must stop
    metrics: Sequence[str] = ()  # besides the usual ones
    prices: Prices = field(default_factory=Prices)
    goal: "Goal | None" = None  # whose budget and rules bar some of the stops
    by_value: float | None = None  # where the goal's ledger is cut, if it has one


@dataclass(frozen=True)
class Charts:
    by_kind: Mapping[str, Chart]  # the main chart first
    on_sheet: Sequence[str]  # kinds, by importance; those that are not there are skipped
    on_page: Sequence[str] = ()  # kinds; a page shows matrices and ranges as tables instead
    slider: Slider | None = None
    title: str = ""  # of those on the page, if they are not about the scores

    def among(self, kinds: Sequence[str]) -> dict[str, Chart]:
        return {kind: self.by_kind[kind] for kind in kinds if kind in self.by_kind}


def confusion(matrix: MatrixView | None, language: Language) -> dict[str, Chart]:
    return {"confusion": matrix_chart(matrix, language)} if matrix else {}


def metrics(ranges: list[Range], sampling: Sampling, language: Language) -> dict[str, Chart]:
    if not ranges:
        return {}
    axis = language.say("charts.value_axis", level=words.level(sampling, language))
    return {"metrics": range_chart(ranges, language.say("charts.metrics.title"), axis, language)}


def curves(lines: Lines, language: Language) -> dict[str, Chart]:
    return {kind: curve_chart(kind, lines, language) for kind in PROJECTIONS if lines.rankings}


def scores(model: Model, threshold: float | None, language: Language) -> dict[str, Chart]:
    if model.scores is None:
        return {}
    ranking, charts = model.scores.main_ranking, {}
    are_probabilities = model.scores.are_probabilities
    if are_probabilities:
        charts["calibration"] = calibration_chart(ranking, model.kind, model.sampling, language)
    if are_probabilities and model.kind == "binary" and ranking.has_both_classes:
        charts["decision_curve"] = decision_curve_chart(ranking, language)
    sides = _sides(model, language)
    charts["scores"] = scores_chart(
        ranking, sides, threshold, language, are_probabilities=are_probabilities
    )
    return charts


def _sides(model: Model, language: Language) -> list[str]:
    """What the legend calls the positives and the negatives."""
    if model.positive_index is None:
        return [language.say(f"charts.sides.{model.kind}.{side}") for side in ("yes", "no")]
    labels = (model.labels[at] for at in (model.positive_index, 1 - model.positive_index))
    return [
        language.say("report.truth_is", label=words.short_label(one, language)) for one in labels
    ]
