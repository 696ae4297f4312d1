"""The threshold slider. Each stop is worded here; the script works out only the profit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from acierto._analysis.model.curves import Curve, slider_stops
from acierto._analysis.model.scores import OneScore
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.subject import Subject
from acierto._analysis.model.thresholds import confusion_at, counts_at, value_of
from acierto._measures.catalogue import find, is_money
from acierto._measures.labels import Prices
from acierto._messages import Language
from acierto._report import words
from acierto._report.charts.catalogue import Slider
from acierto._report.charts.curve_charts import PROJECTIONS, Lines, profit_chart
from acierto._report.matrix import Matrix, counts_matrix
from acierto._report.page.figures import Drawing, drawing
from acierto._report.ranges import meaning

_METRICS = ("precision", "recall", "f1", "accuracy")


@dataclass(frozen=True)
class Panel:
    """A slider, worked out for the page."""

    start: int
    matrix: Matrix  # at the start
    metrics: Sequence[tuple[str, str]]  # headings and meanings
    prices: Mapping[str, str]  # as the reader would type them
    profit: Drawing  # with the line and its scale left for the script to draw
    remarks: Sequence[str]
    data: Mapping[str, Any]


def panel_of(slider: Slider, figures: Mapping[str, Drawing], language: Language) -> Panel | None:
    """None unless both classes have scores, and the counts at a cut are known."""
    subject, lines, has_threshold = slider.subject, slider.lines, slider.has_threshold
    if not (lines.rankings and isinstance(subject.scores, OneScore)):
        return None
    if not isinstance(subject, SingleLabel) or subject.is_binned_confidence:
        return None
    ranking, grid = subject.scores.main_ranking, subject.scores.table.grid
    is_binned = bool(grid and grid.dropped_bits)
    stops = slider_stops(ranking, [lines.threshold, *slider.stops], is_binned=is_binned)
    # A stop shows its threshold as typed, and counts as `--threshold` would with it.
    cuts = np.array([subject.rule.cut(one) for one in stops.thresholds.tolist()])
    stops = stops._replace(counts=counts_at(ranking, cuts))
    start = stops.place_of(lines.threshold) if has_threshold else _like_predictions(stops, lines)
    names = [name for name in dict.fromkeys([*_METRICS, *slider.metrics]) if not is_money(name)]
    frame = _profit_frame(
        lines if has_threshold else Lines(lines.rankings), slider.budget, language
    )
    is_allowed = (
        slider.allows(stops.counts, confusion_at(ranking, cuts)).tolist()
        if slider.allows
        else [True] * len(cuts)
    )
    places = {kind: figures[kind].places(stops.counts) for kind in PROJECTIONS}
    data = {
        "stops": [
            _stop(subject, stops, at, names, language, is_allowed=is_allowed[at])
            for at in range(len(stops.thresholds))
        ],
        "counts": {name: getattr(stops.counts, name).tolist() for name in ("tp", "flagged", "fn")},
        "places": places,
        "across": [point and point[0] for point in frame.places(stops.counts)],
        "plot": frame.plot,
        "marksStart": has_threshold,
        "decimalMark": _decimal_mark(language),
    }
    remarks = words.weighting(subject.counted, language)
    if subject.counts is not None and not has_threshold:
        remarks.append(language.say("page.slider.given_predictions"))
    return Panel(
        start,
        counts_matrix(subject, stops.counts.of(start), language),
        [
            (words.metric_heading(name, language, with_english=False), meaning(name, language))
            for name in names
        ],
        {name: _typed(price, language) for name, price in vars(slider.prices).items()},
        frame,
        remarks,
        data,
    )


def _like_predictions(stops: Curve, lines: Lines) -> int:
    """The stop that flags as many as the predictions do, or else as many as are positive."""
    flagged = [counts.flagged for counts in lines.points.values()]
    return stops.place_flagging(float(flagged[0] if flagged else stops.counts.support[0]))


def _stop(
    subject: Subject,
    stops: Curve,
    at: int,
    metrics: Sequence[str],
    language: Language,
    *,
    is_allowed: bool,
) -> dict[str, Any]:
    counts = stops.counts.of(at)
    cells = counts_matrix(subject, counts, language).cells
    threshold = stops.thresholds[at]
    return {
        "threshold": words.threshold_text(threshold) if at else language.say("page.slider.nobody"),
        "flags": language.say(
            "page.slider.flags",
            flagged=words.amount(float(counts.flagged), language),
            rows=words.amount(float(counts.total), language),
        ),
        "cells": [(cell.count, cell.share, cell.opacity) for row in cells for cell in row],
        "metrics": [language.number(float(value_of(find(name), counts))) for name in metrics],
        "allowed": is_allowed,
    }


def _profit_frame(lines: Lines, budget: float | None, language: Language) -> Drawing:
    chart = profit_chart(Prices(), budget, lines, language)

    def draw(ax: Axes) -> None:
        chart.draw(ax)
        ax.yaxis.set_visible(False)
        for line in ax.lines:  # the budget alone is not placed by the prices
            line.set_visible(line.get_transform() != ax.transData)

    return drawing(replace(chart, draw=draw), "live")


def _typed(price: float, language: Language) -> str:
    digits = np.format_float_positional(float(price), trim="-")
    return digits.replace(".", _decimal_mark(language)) if price else ""


def _decimal_mark(language: Language) -> str:
    return language.number(0, 1)[1]
