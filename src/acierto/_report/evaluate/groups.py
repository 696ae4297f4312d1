"""An evaluation by class, the weakest first, and the columns that the table of slices shares."""

from collections.abc import Mapping, Sequence

from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.model.base import Model
from acierto._analysis.records import Estimates
from acierto._measures.wording import once_each
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.document import Column, Table
from acierto._report.evaluate.verdict import weakest_classes
from acierto._report.labels import short_names
from acierto._report.ranges import Range
from acierto._types import Array, Ints

_MOST_CLASSES_LISTED = 12
_WEAKEST_LISTED = 8


def class_ranges(assessment: Assessment, most: int, language: Language) -> list[Range]:
    """The weakest first."""
    name = next((name for name in ("f1", "roc_auc") if name in assessment.classes), None)
    if name is None:
        return []
    labels, estimates = assessment.model.labels, assessment.classes[name]
    order = weakest_classes(assessment)[:most].tolist()
    shown = short_names([labels[at] for at in order], language)
    return [Range(label, name, estimates[at]) for label, at in zip(shown, order, strict=True)]


def class_table(assessment: Assessment, language: Language, *, is_whole: bool = False) -> Table:
    labels, estimates = assessment.model.labels, assessment.classes
    is_long = len(labels) > _MOST_CLASSES_LISTED and not is_whole
    order = weakest_classes(assessment)[: _WEAKEST_LISTED if is_long else None]
    names = [
        name for name in once_each(estimates) if name != "average_precision" or len(estimates) < 3
    ]
    leading = "f1" if "f1" in names else names[0]
    model, names_column = assessment.model, [cells.label(language, labels[at]) for at in order]
    topic = class_topic(model)
    columns = {
        "class": (language.say(f"{topic}.class"), names_column),
        "rows": rows_column(model.support[order], language, topic),
    }
    if model.has_unknown_rows:
        del columns["rows"]
    for name in names:
        heading, figures = figure_column(name, estimates[name], order, language)
        figures = [
            cells.with_fraction(cell, name, model.counts, model, language, at)
            for cell, at in zip(figures, order, strict=True)
        ]
        columns[name] = heading, figures
        if name == leading:
            columns["interval"] = interval_column(model, name, estimates[name], order, language)
    key = f"{topic}.classes.weakest" if is_long else f"{topic}.classes.all"
    title = language.say(key, shown=len(order), classes=len(labels))
    return table_of(columns, class_ranges(assessment, len(order), language), title)


def class_topic(model: Model) -> str:
    """The messages that name its classes, and what they count."""
    return "entities" if model.kind == "entities" else "report"


def rows_column(masses: Array, language: Language, topic: str = "report") -> Column:
    return language.say(f"{topic}.rows"), [cells.count(mass, language) for mass in masses]


def figure_column(metric: str, estimates: Estimates, order: Ints, language: Language) -> Column:
    heading = words.metric_name(metric, language)
    return heading, [cells.figure(metric, estimates.value[at], language) for at in order]


def interval_column(
    model: Model, metric: str, estimates: Estimates, order: Ints, language: Language
) -> Column:
    heading = words.interval_heading(model.sampling, language)
    return heading, [cells.interval(metric, estimates[at], language) for at in order]


def table_of(columns: Mapping[str, Column], ranges: Sequence[Range], title: str) -> Table:
    drawn = list(columns).index(ranges[0].metric)
    return Table.of_columns(columns.values(), title, ranges=ranges, range_column=drawn)
