"""The threshold slider. Each stop is worded here; the script works out only the profit."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from acierto._analysis.decide.search import Goal
from acierto._analysis.model.base import Model
from acierto._analysis.model.curves import Curve, slider_stops
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.thresholds import counts_at, value_of
from acierto._measures.catalogue import find, is_money
from acierto._measures.counts import Counts
from acierto._measures.labels import Prices
from acierto._messages import Language
from acierto._report import words
from acierto._report.charts.catalogue import Slider
from acierto._report.charts.curve_charts import PROJECTIONS, Lines, profit_chart
from acierto._report.matrix import MatrixView, counts_matrix
from acierto._report.page.figures import Drawing, drawing
from acierto._report.page.hull import corner_thresholds
from acierto._report.ranges import meaning
from acierto._report.thresholds import shortest, written
from acierto._tally.ranking import Ranking
from acierto._types import Array, Floats

_METRICS = ("precision", "recall", "f1", "accuracy")
_MOST_CORNERS = 250


@dataclass(frozen=True)
class Panel:
    """A slider, worked out for the page."""

    kind: str  # "" for thresholds; "_rows" if each row has its own prices, and rows are counted
    start: int
    matrix: MatrixView  # at the start
    metrics: Sequence[tuple[str, str]]  # headings and meanings
    prices: Mapping[str, str]  # as the reader would type them
    profit: Drawing  # with the line and its scale left for the script to draw
    remarks: Sequence[str]
    data: Mapping[str, Any]


def panel_of(slider: Slider, figures: Mapping[str, Drawing], language: Language) -> Panel | None:
    """None unless both classes have scores, and the counts at a cut are known."""
    model, lines, has_threshold = slider.model, slider.lines, slider.has_threshold
    has_scores = lines.rankings and not model.is_binned_confidence
    if not (has_scores and isinstance(model, SingleLabel) and model.scores):
        return None
    goal, budget = slider.goal, slider.goal.budget if slider.goal else None
    ledger = goal.ledger if goal else None
    ranking = ledger.ranking if ledger else model.scores.main_ranking
    shorten: Callable[[float], float] = float if ledger else partial(shortest, model=model)

    def is_allowed(cuts: Floats) -> Array:
        return goal.allows_at(ranking, cuts) if goal else np.ones(len(cuts), bool)

    threshold = slider.by_value if ledger else lines.threshold
    if threshold is not None and threshold != model.threshold:  # one that was not typed
        threshold = shorten(threshold)
    corners, is_exact = _corners(ranking, budget, is_allowed)
    stops = slider_stops(ranking, [threshold, *slider.stops], corners, shorten)
    cuts = stops.thresholds
    if not ledger:  # a stop shows its threshold as typed, and counts as `--threshold` would with it
        cuts = np.array([model.rule.cut(one) for one in cuts.tolist()])
        stops = stops._replace(counts=counts_at(ranking, cuts))
    start = stops.place_of(threshold) if has_threshold else _like_predictions(stops, lines)
    names = [name for name in dict.fromkeys([*_METRICS, *slider.metrics]) if not is_money(name)]
    frame, breaches = (
        _profit_frame(lines.rankings, budget, language),
        _breaches(goal, ranking, cuts, language),
    )
    places = {kind: figures[kind].places(stops.counts) for kind in PROJECTIONS}
    data = {
        "stops": [
            _stop(model, stops, at, names, language, by_rows=bool(ledger))
            | {"barred": breaches[at]}
            for at in range(len(stops.thresholds))
        ],
        "counts": {name: getattr(stops.counts, name).tolist() for name in ("tp", "flagged", "fn")},
        "profits": value_of(ledger.profit, stops.counts).tolist() if ledger else None,
        # Whether the verdict follows new prices.
        "decides": bool(goal and not ledger and not all(breaches)),
        "places": places,
        "budget": budget,
        "plot": frame.plot,
        "scenario": _scenario(language, is_exact=is_exact and not model.has_binned_scores),
        "decimalMark": language.decimal_mark,
    }
    remarks = words.weighting(model.counted, language)
    if model.prevalence is not None:
        people = words.round_population(model.prevalence)
        share = words.share(model.prevalence, language)
        rows = words.amount(round(float(stops.counts.total[0]), 6), language)
        remarks.append(
            language.say("page.slider.remixed", people=people, prevalence=share, rows=rows)
        )
    if model.counts is not None and not has_threshold:
        remarks.append(language.say("page.slider.given_predictions"))
    return Panel(
        "_rows" if ledger else "",
        start,
        counts_matrix(model, _as_shown(model, stops.counts.of(start)), language),
        [(words.metric_name(name, language), meaning(name, language)) for name in names],
        {
            name: _typed(price, language)
            for name, price in vars(slider.prices).items()
            if not ledger
        },
        frame,
        remarks,
        data,
    )


def _corners(
    ranking: Ranking, budget: float | None, is_allowed: Callable[[Floats], Array]
) -> tuple[Floats, bool]:
    """Thresholds to stop at, and whether the most profitable allowed one is always among them."""
    most = math.inf if budget is None else budget
    corners = corner_thresholds(ranking, lambda cuts: counts_at(ranking, cuts).flagged <= most)
    is_exact = len(corners) <= _MOST_CORNERS and bool(is_allowed(corners).all())
    # Under clusters, judging a rule at every threshold would take thresholds times clusters.
    if not is_exact and not ranking.has_parts:
        corners = corner_thresholds(ranking, is_allowed)
        is_exact = len(corners) <= _MOST_CORNERS
    return corners[:: len(corners) // (_MOST_CORNERS + 1) + 1], is_exact


def _breaches(goal: Goal | None, ranking: Ranking, cuts: Floats, language: Language) -> list[str]:
    """For each cut, which limits it breaks, in words; empty if it breaks none."""
    if goal is None:
        return [""] * len(cuts)
    budget = language.say("page.slider.budget", budget=words.amount(goal.budget or 0, language))
    allowed = {budget: goal.affordable(counts_at(ranking, cuts))}
    for at, (rule, _) in enumerate(goal.rules):
        named = language.say("page.slider.rule", rule=rule.text)
        allowed[named] = goal.with_only_rule(at).allows_at(ranking, cuts)
    broken = ([name for name, holds in allowed.items() if not holds[at]] for at in range(len(cuts)))
    return [language.say("page.slider.barred", limits=names) if names else "" for names in broken]


def _like_predictions(stops: Curve, lines: Lines) -> int:
    """The stop that flags as many as the predictions do, or else as many as are positive."""
    flagged = [counts.flagged for counts in lines.points.values()]
    return stops.place_flagging(float(flagged[0] if flagged else stops.counts.support[0]))


def _as_shown(model: Model, counts: Counts) -> Counts:
    return counts if model.prevalence is None else words.in_population(counts, model.prevalence)


def _stop(
    model: Model,
    stops: Curve,
    at: int,
    metrics: Sequence[str],
    language: Language,
    *,
    by_rows: bool,
) -> dict[str, Any]:
    counts = stops.counts.of(at)
    shown = _as_shown(model, counts)
    cells = counts_matrix(model, shown, language).cells
    flagged = words.amount(float(shown.flagged), language)
    threshold = (
        written(stops.thresholds[at], language) if at else language.say("page.slider.nobody")
    )
    return {
        "threshold": flagged if by_rows else threshold,
        "flagged": flagged,
        "found": words.amount(float(shown.tp), language),
        "flags": language.say(
            "page.slider.flags" if model.prevalence is None else "page.slider.flags_of_every",
            flagged=flagged,
            rows=words.amount(float(shown.total), language),
        ),
        "cells": [(cell.count, cell.share, cell.opacity) for row in cells for cell in row],
        "metrics": [language.number(float(value_of(find(name), counts))) for name in metrics],
    }


def _profit_frame(
    rankings: Mapping[str, Ranking], budget: float | None, language: Language
) -> Drawing:
    """The titles and the legend. The script draws the rest, at the reader's prices."""
    lines = Lines(rankings, {language.say("page.scenario.mark"): Counts(*np.zeros(4))})
    chart = profit_chart(Prices(), budget, lines, language)

    def draw(ax: Axes) -> None:
        chart.draw(ax)
        ax.yaxis.set_visible(False)
        ax.set_xticks([])
        ax.xaxis.labelpad = 18  # room for the script's ticks
        for line in ax.lines:
            line.set_visible(False)

    return drawing(replace(chart, draw=draw), "live")


def _scenario(language: Language, *, is_exact: bool) -> dict[str, str]:
    """Sentences whose fields are left for the script to fill."""
    names = (
        "gain",
        "cost",
        "miss_cost",
        "plan",
        "threshold",
        "flags",
        "found",
        "profit",
    )
    say = partial(language.say, **{name: f"{{{name}}}" for name in names})
    told = {
        key: say(f"page.scenario.{key}")
        for key in (
            "prices",
            "nobody",
            "barred",
            "limited",
            "tried",
            "outdated",
            "earlier_marks",
            "headline",
            "headline_nobody",
        )
    }
    return told | {"best": say("page.scenario.best" if is_exact else "page.scenario.near")}


def _typed(price: float, language: Language) -> str:
    digits = np.format_float_positional(float(price), trim="-")
    return digits.replace(".", language.decimal_mark) if price else ""
