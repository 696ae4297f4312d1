"""The lift table in words, as a table and as data."""

from typing import Any

import numpy as np

from acierto._analysis.deciles import FIGURES, Deciles
from acierto._analysis.evaluate.tables import decile_columns
from acierto._analysis.model.subject import Sample
from acierto._analysis.records import Estimate
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.data import as_rows
from acierto._report.document import Table


def decile_sentence(deciles: Deciles, sample: Sample, language: Language) -> str:
    gain, lift = (deciles.figures[name][0].value for name in ("gain", "lift"))
    return language.say("deciles.top", gain=gain, lift=lift, label=sample.positive_label)


def decile_table(deciles: Deciles, sample: Sample, language: Language) -> Table:
    """The rate's interval is left to the data: the lift's tells the same, and the table is wide."""
    level = words.level(sample.sampling, language)
    sizes = {
        "decile": np.arange(len(deciles.rows)) + 1,
        "rows": deciles.rows,
        "positives": deciles.positives,
    }
    columns = [
        (language.say(f"deciles.{name}"), [cells.count(size, language) for size in values])
        for name, values in sizes.items()
    ]
    for name, estimates in deciles.figures.items():
        metric = FIGURES[name]
        values = [cells.figure(metric, value, language) for value in estimates.value]
        columns.append((language.say(f"deciles.{name}"), values))
        if name != "rate":
            each = (estimates[at] for at in range(len(values)))
            certain = Estimate(1.0)  # the last gain, which needs no interval
            shown = [one if one.low < one.high else certain for one in each]
            columns.append((level, [cells.interval(metric, one, language) for one in shown]))
    title, caption = language.say("deciles.title"), language.say("deciles.caption", level=level)
    return Table.of_columns(columns, title, caption=caption)


def decile_data(deciles: Deciles | None) -> list[dict[str, Any]]:
    return as_rows(decile_columns(deciles)) if deciles else []
