"""The lift table in words, as a table and as data."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from acierto._analysis.deciles import FIGURES, Deciles
from acierto._analysis.evaluate.tables import decile_columns
from acierto._analysis.model.base import Sample
from acierto._analysis.records import Estimate
from acierto._measures.labels import Prices
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.cells import Cell
from acierto._report.data import as_rows
from acierto._report.document import Detailed, Table
from acierto._types import Floats

_DECIMALS, _MOST_DECIMALS = 3, 8


def decile_sentence(deciles: Deciles, sample: Sample, language: Language) -> str:
    gain, lift = (deciles.figures[name][0].value for name in ("gain", "lift"))
    return language.say("deciles.top", gain=gain, lift=lift, label=sample.positive_label)


def decile_section(
    deciles: Deciles, sample: Sample, prices: Prices | None, language: Language
) -> Detailed:
    """The rate's interval is left to the data: the lift's tells the same, and the table is wide."""
    level = words.level(sample.sampling, language)
    if not sample.counted.layout.weight:
        rows, positives = map(_in_whole_people, (deciles.rows, deciles.positives))
        deciles = replace(deciles, rows=rows, positives=positives)
    sizes = {"rows": deciles.rows, "positives": deciles.positives}
    columns = {
        "decile": [cells.count(place + 1, language) for place in range(len(deciles.rows))],
        "scores": _score_ranges(deciles, language),
        **{name: [cells.count(one, language) for one in values] for name, values in sizes.items()},
    }
    for name, estimates in deciles.figures.items():
        each = [estimates[at] for at in range(len(deciles.rows))]
        columns[name] = [_figure(FIGURES[name], one.value, language) for one in each]
        if name != "rate":
            columns[f"{name}_interval"] = [_limits(FIGURES[name], one, language) for one in each]
    if prices:
        columns["profit"] = [
            cells.figure("profit", one, language) for one in deciles.profits(prices)
        ]

    def table(names: Iterable[str], *captions: str) -> Table:
        return Table.of_columns(
            [(language.say(f"deciles.{name}", level=level), columns[name]) for name in names],
            language.say("deciles.title"),
            caption=" ".join(language.say(f"deciles.{key}", level=level) for key in captions),
        )

    captions = ["caption", *["of_profit"] * bool(prices)]
    whole = table(columns, *captions, "of_intervals")
    short = table((name for name in columns if not name.endswith("_interval")), *captions)
    return Detailed(whole, lambda: whole, short=short)


def _in_whole_people(sizes: Floats) -> Floats:
    """Shares of a tie are fractions. Rounding the running total keeps the sum."""
    return np.asarray(np.diff(np.floor(sizes.cumsum() + 0.5), prepend=0))


def _score_ranges(deciles: Deciles, language: Language) -> list[Cell]:
    """With the decimals that it takes to tell the deciles' ends apart."""
    ends = set(deciles.lowest.tolist())
    fitting = (n for n in range(_MOST_DECIMALS) if len({round(e, n) for e in ends}) == len(ends))
    least = 0 if all(one % 1 == 0 for one in ends) else 2
    decimals = max(least, next(fitting, _MOST_DECIMALS))
    low, high = (
        [language.number(x, decimals) for x in side] for side in (deciles.lowest, deciles.highest)
    )
    return [
        Cell(language.say("report.range", low=a, high=b)) for a, b in zip(low, high, strict=True)
    ]


def _figure(metric: str, value: float, language: Language) -> Cell:
    return replace(cells.figure(metric, value, language), text=language.number(value, _DECIMALS))


def _limits(metric: str, estimate: Estimate, language: Language) -> Cell:
    if not estimate.low < estimate.high:  # the last gain needs no interval
        return cells.interval(metric, Estimate(estimate.value), language)
    low, high = (language.number(limit, _DECIMALS) for limit in (estimate.low, estimate.high))
    text = language.say("report.range", low=low, high=high)
    return replace(cells.interval(metric, estimate, language), text=text)


def decile_data(deciles: Deciles | None) -> list[dict[str, Any]]:
    return as_rows(decile_columns(deciles)) if deciles else []
