"""An evaluation by slice: the figures, the gaps to the other rows, and the rules for each."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter

import numpy as np

from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.evaluate.slice_gates import SliceGate
from acierto._analysis.evaluate.slices import Slices
from acierto._analysis.model.base import Model
from acierto._analysis.records import Estimate, Finding
from acierto._measures.catalogue import traits_of
from acierto._measures.operating_point import rule_of
from acierto._measures.titles import title
from acierto._measures.wording import once_each
from acierto._messages import Language, Message, message
from acierto._report import cells, words
from acierto._report.cells import Cell
from acierto._report.document import Column, Detailed, Folded, Line, Link, Section, Table
from acierto._report.evaluate.groups import figure_column, interval_column, rows_column, table_of
from acierto._report.evaluate.metrics import key_metrics
from acierto._report.ranges import Range
from acierto._types import Ints

_IN_TEXT, _ON_PAGE = 12, 30
_MARKS = {"!": "weak", "~": "traded", "?": "small"}


def slice_sections(assessment: Assessment, language: Language) -> list[Section]:
    if (slices := assessment.slices) is None:
        return []
    figures = partial(_slice_table, assessment, slices, language=language)
    wide = partial(_wide_table, assessment, slices, language=language)
    gaps = partial(_gap_table, assessment, slices, language=language)
    count = len(slices.rows)
    sections: list[Section] = [
        Detailed(
            figures(_IN_TEXT),
            partial(figures, _ON_PAGE),
            partial(wide, count),
            wide=partial(wide, _ON_PAGE),
        )
    ]
    if slices.gaps:
        brief = gaps(_IN_TEXT, with_intervals=len(slices.gaps) == 1)
        sections.append(Folded(Detailed(brief, partial(gaps, _ON_PAGE), partial(gaps, count))))
    return sections


def slice_title(slices: Slices, language: Language) -> str:
    metric = title(slices.leading.metric)
    return language.say("slices.title", names=slices.groups.names, metric=metric)


def slice_ranges(
    assessment: Assessment, slices: Slices, most: int, language: Language
) -> list[Range]:
    """The weakest first."""
    name, is_worse = slices.leading.metric, slices.leading.is_worse
    return [
        Range(
            _name(slices, at, language).text,
            name,
            slices.metrics[name][at],
            {language.say("charts.all_rows"): assessment.metrics[name].value},
            "bad" if is_worse[at] else "unsure" if slices.is_small[at] else "",
        )
        for at in slices.weakest_first(most)
    ]


def _slice_table(assessment: Assessment, slices: Slices, most: int, language: Language) -> Table:
    """Each metric that a slice fails is shown, and the one that leads has its interval."""
    order, leading, tests = slices.weakest_first(most), slices.leading.metric, slices.weaknesses
    has_trades = any(one.is_traded[order].any() for one in tests)
    failing = [one.metric for one in tests if has_trades or one.is_weak[order].any()]
    usual = "precision" if assessment.model.kind == "binary" else "f1_macro"
    names = once_each((leading, tests[0].metric, *failing, usual, "accuracy", *assessment.asked))
    columns = _sizes(slices, order, language)
    columns |= _marked_figures(slices, names, [leading], order, language)
    ranges = slice_ranges(assessment, slices, most, language)
    table = table_of(columns, ranges, slice_title(slices, language))
    caption, anchors = _notes(assessment, slices, columns, language), list(map(_anchor, order))
    return replace(table, caption=caption, is_grouped=True, anchors=anchors)


def _wide_table(assessment: Assessment, slices: Slices, most: int, language: Language) -> Table:
    """As a paper prints it: the slices in their own order, and every figure with its interval."""
    order = np.sort(slices.weakest_first(most))
    failing = [one.metric for one in slices.weaknesses if one.is_weak.any()]
    names = once_each([*key_metrics(assessment), *failing])
    columns = _sizes(slices, order, language)
    if not slices.is_small[order].any():
        del columns["small"]
    if slices.clusters is not None:
        counts = [cells.count(count, language) for count in slices.clusters[order]]
        columns["clusters"] = (language.say("slices.cluster_count"), counts)
    columns |= _marked_figures(slices, names, names, order, language)
    title = language.say("slices.wide_title", names=slices.groups.names)
    caption = _notes(assessment, slices, columns, language)
    return Table.of_columns(columns.values(), title, caption=caption, is_grouped=True)


def _sizes(slices: Slices, order: Ints, language: Language) -> dict[str, Column]:
    return {
        "slice": _names(slices, order, language),
        "small": ("", [Cell("?" if slices.is_small[at] else "") for at in order]),
        "rows": rows_column(slices.rows[order], language),
    }


def _notes(
    assessment: Assessment, slices: Slices, columns: Mapping[str, Column], language: Language
) -> str:
    used = {cell.text for heading, column in columns.values() if not heading for cell in column}
    meanings = (f"slices.{meaning}" for mark, meaning in _MARKS.items() if mark in used)
    notes = [language.say(key, unit=_unit(assessment)) for key in meanings]
    if any(rule_of(traits_of(name).measure) for name in assessment.asked):
        notes.append(language.say("slices.own_thresholds"))
    if left_out := len(slices.rows) - len(columns["slice"][1]):
        notes.append(language.say("slices.more", count=left_out))
    return " ".join(notes)


def _marked_figures(
    slices: Slices,
    names: Sequence[str],
    with_intervals: Sequence[str],
    order: Ints,
    language: Language,
) -> Iterator[tuple[str, Column]]:
    """A mark stands beside each figure that fails."""
    model, tests = slices.model, {one.metric: one for one in slices.weaknesses}
    for name in filter(slices.metrics.__contains__, names):
        estimates = slices.metrics[name]
        heading, figures = figure_column(name, estimates, order, language)
        yield name, (heading, _with_fractions(model, name, figures, order, language))
        if (test := tests.get(name)) and test.is_weak[order].any():
            marks = ("~" if test.is_traded[at] else "!" if test.is_weak[at] else "" for at in order)
            yield f"{name} mark", ("", list(map(Cell, marks)))
        if name in with_intervals:
            level, limits = interval_column(model, name, estimates, order, language)
            yield (
                f"{name} interval",
                (f"{heading}, {level}" if with_intervals[1:] else level, limits),
            )
        if traits_of(name).measure.is_hit_rate:
            baselines = [cells.figure(name, slices.baseline[at], language) for at in order]
            yield "baseline", (language.say("slices.baseline"), baselines)


def _with_fractions(
    model: Model, metric: str, figures: list[Cell], order: Ints, language: Language
) -> list[Cell]:
    if model.confusion is None:
        return figures
    counts = model.estimator(by_group=True).confusion.counts
    return [
        cells.with_fraction(cell, metric, counts.map(itemgetter(at)), model, language)
        for cell, at in zip(figures, order, strict=True)
    ]


def _gap_table(
    assessment: Assessment,
    slices: Slices,
    most: int,
    language: Language,
    *,
    with_intervals: bool = True,
) -> Table:
    """Without room for every interval, a mark tells which of them leave out zero."""
    order = slices.weakest_first(most)
    columns = [_names(slices, order, language)]
    for name, estimates in slices.gaps.items():
        gaps = [estimates[at] for at in order]
        heading = words.metric_name(name, language)
        columns.append((heading, [_gap(name, gap, language) for gap in gaps]))
        if with_intervals:
            limits = [_limits(name, gap, language) for gap in gaps]
            columns.append((language.say("slices.gaps.interval"), limits))
    is_any_clear = any(_is_clear(one[at]) for one in slices.gaps.values() for at in order)
    level = words.level(assessment.model.sampling, language)
    note = language.say("slices.gaps.clear" if is_any_clear else "slices.gaps.none", level=level)
    heading = language.say("slices.gaps.title")
    return Table.of_columns(columns, heading, caption=note, is_grouped=True)


def _is_clear(gap: Estimate) -> bool:
    return gap.low > 0 or gap.high < 0


def _gap(metric: str, gap: Estimate, language: Language) -> Cell:
    cell = cells.figure(metric, gap.value, language)
    mark, sign = "* " if _is_clear(gap) else "", "+" if round(gap.value, 3) > 0 else ""
    return replace(cell, text=mark + sign + cell.text)


def _limits(metric: str, gap: Estimate, language: Language) -> Cell:
    """Always with three decimals, since which side of zero a limit is on is what matters."""
    cell = cells.interval(metric, gap, language)
    low, high = map(language.number, (gap.low, gap.high))
    return (
        replace(cell, text=language.say("report.range", low=low, high=high)) if cell.value else cell
    )


def with_link(line: Line, finding: Finding, slices: Slices | None, language: Language) -> Line:
    """A warning about a slice leads to that slice's row."""
    if slices is None or finding.code != "weak_slice":
        return line
    place = slices.groups.values.index(tuple(finding.values["by"].values()))
    return replace(line, link=Link(language.say("slices.see"), _anchor(place)))


def gate_lines(assessment: Assessment, language: Language) -> Iterator[Line]:
    if (slices := assessment.slices) is None:
        return
    if assessment.requirements:
        key = "slices.gate.whole" if assessment.slice_gates else "slices.gate.whole_only"
        yield Line(language.say(key), "note")
    for gate in assessment.slice_gates:
        yield Line(
            _verdict(gate, assessment, slices, language), "passed" if gate.passed else "failed"
        )
        for sentence in _unjudged(gate, assessment, slices, language):
            yield Line(sentence, "warning")


def _unjudged(
    gate: SliceGate, assessment: Assessment, slices: Slices, language: Language
) -> Iterator[str]:
    """Which slices were not judged: for their size, for having no value, or for having no rows."""
    by_reason: dict[str | None, list[str]] = {}
    for at in gate.unjudged:
        reason = gate.estimates.reasons.get(at) if math.isnan(gate.values[at]) else None
        by_reason.setdefault(reason, []).append(_name(slices, at, language).whole)
    say = partial(language.say, rule=gate.rule.text, unit=_unit(assessment))
    for reason, names in by_reason.items():
        key = "slices.gate.undefined" if reason else "slices.gate.unjudged"
        yield say(key, slices=names, reason=message(f"findings.reasons.{reason}"))
    if dropped := [cells.label(language, *values).whole for values in assessment.dropped_slices]:
        yield say("slices.gate.dropped", slices=dropped)


def _verdict(gate: SliceGate, assessment: Assessment, slices: Slices, language: Language) -> str:
    def named(place: int) -> Message:
        name, value = _name(slices, place, language).whole, float(gate.values[place])
        if math.isnan(value):
            return message("slices.gate.slice_undefined", name=name)
        shown = words.beside_bound(gate.rule, value, language)
        return message("slices.gate.slice", name=name, value=shown)

    rule, count = gate.rule.text, len(slices.rows)
    if gate.worst is None:
        return language.say("slices.gate.none_judged", rule=rule, unit=_unit(assessment))
    if gate.passed:
        is_partial = len(gate.unjudged) or assessment.model.counted.provenance.left_out
        key = "slices.gate.passed" if is_partial else "slices.gate.passed_in_all"
        judged = count - len(gate.unjudged)
        return language.say(key, rule=rule, judged=judged, worst=named(gate.worst))
    failed = list(map(named, gate.failed))
    return language.say(
        "slices.gate.failed", rule=rule, count=len(failed), slices=count, failed=failed
    )


def _unit(assessment: Assessment) -> Message:
    """What a small slice has too few of."""
    column = assessment.model.counted.layout.cluster
    return message("slices.clusters", column=column) if column else message("slices.rows")


def _name(slices: Slices, place: int, language: Language) -> Cell:
    return cells.label(language, *slices.groups.values[place])


def _names(slices: Slices, order: Ints, language: Language) -> Column:
    heading = cells.label(language, *slices.groups.names).text
    return heading, [_name(slices, at, language) for at in order]


def _anchor(place: int) -> str:
    return f"slice-{place}"
