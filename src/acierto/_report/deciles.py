"""The lift table in words, as a table and as data."""

from typing import Any

from acierto._analysis.deciles import Deciles
from acierto._analysis.evaluate.tables import decile_columns
from acierto._analysis.model.subject import Basis
from acierto._analysis.records import Estimate
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.cells import Cell
from acierto._report.document import Table


def decile_sentence(deciles: Deciles, basis: Basis, language: Language) -> str:
    gain, lift = (deciles.figures[name][0].value for name in ("gain", "lift"))
    return language.say("deciles.top", gain=gain, lift=lift, label=basis.positive_label)


def decile_table(deciles: Deciles, basis: Basis, language: Language) -> Table:
    def with_interval(name: str, estimate: Estimate) -> list[Cell]:
        metric = "lift" if name == "lift" else "precision"  # which only sets the format
        return [
            cells.figure(metric, estimate.value, language),
            cells.interval(metric, estimate, language),
        ]

    header = [language.say(f"deciles.{name}") for name in ("decile", "rows", "positives")]
    rows = [
        [cells.count(amount, language) for amount in (at + 1, size, positives)]
        for at, (size, positives) in enumerate(zip(deciles.rows, deciles.positives, strict=True))
    ]
    for name, estimates in deciles.figures.items():
        header += [language.say(f"deciles.{name}"), words.level(basis.sampling, language)]
        for at, row in enumerate(rows):
            row += with_interval(name, estimates[at])
    caption = language.say("deciles.caption", level=words.level(basis.sampling, language))
    return Table(header, rows, language.say("deciles.title"), caption, left=())


def decile_data(deciles: Deciles | None) -> list[dict[str, Any]]:
    columns = decile_columns(deciles) if deciles else {}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
