"""A tally's slices as periods: grouped by day, week or month, and in the order of time."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from acierto._analysis.monitor.calendar import (
    Moment,
    Reading,
    is_day,
    read_as,
    readings_of,
    spelt_like,
)
from acierto._errors import refusal
from acierto._labels.identity import positions
from acierto._labels.spelling import fold, is_missing_word
from acierto._tally.counted import Counted, Settings
from acierto._tally.every_row import with_unlabelled
from acierto._tally.operations import add_tables
from acierto._tally.rows import Coded
from acierto._tally.schema import Role
from acierto._tally.slice_groups import groups_of
from acierto._tally.table import CountTable, used_levels
from acierto._types import Label

EVERY = ("day", "week", "month")
MOST_PERIODS = 400


class _Place(NamedTuple):
    order: tuple[Any, ...]
    name: Label


def in_periods(
    counted: Counted, every: str | None, given: Sequence[Label], date_format: str | None
) -> tuple[Counted, list[Label]]:
    """The tally by period, which its one slice column holds, and the periods with no row left.

    `given` is that column's values before any row was left out. They all count in telling the
    order of the months, and whether the day comes first.
    """
    if len(counted.layout.by) != 1:
        raise refusal("monitor.errors.one_period", columns=counted.layout.by)
    if counted.layout.estimates_truth:
        given = [*given, *used_levels(counted.cells.key(Role.BY))]
    (column,), key = counted.layout.by, counted.cells.key(Role.BY)
    levels = list(used_levels(key))
    if absent := [level for level in levels if _is_absent(level)]:
        is_absent = positions(key.levels, absent)[key.codes] >= 0
        rows = int(counted.cells.amounts.rows[is_absent].sum())
        raise refusal("monitor.errors.no_period", column=column, rows=rows)
    written = list(dict.fromkeys([*levels, *(level for level in given if not _is_absent(level))]))
    placed = _periods(written, column, every, date_format, is_ordered=key.declared)
    periods = placed[: len(levels)]
    if counted.layout.estimates_truth and (awaited := _without_labels(counted, levels, periods)):
        # A period that awaits all its outcomes cannot borrow them from the others.
        return in_periods(_without(counted, awaited), every, given, date_format)
    names = _by_time(periods)
    lost = _by_time(period for period in placed if period.order not in names)
    if len(names) > MOST_PERIODS:
        raise refusal("monitor.errors.many_periods", periods=len(names), limit=MOST_PERIODS)
    place = positions([period.order for period in periods], list(names))

    def regrouped(table: CountTable) -> CountTable:
        own = table.key(Role.BY)
        codes = place[positions(own.levels, levels)][own.codes]
        table = table.with_keys(Role.BY, [Coded(codes, list(names.values()), declared=True)])
        return add_tables([table], counted.layout.score_type())

    by_label = counted.label_cells and regrouped(counted.label_cells)
    by_period = replace(counted, cells=regrouped(counted.cells), label_cells=by_label)
    if unlabelled := counted.provenance.unlabelled:
        # Such rows may be of a period that awaits all its outcomes, or of none.
        every_name, own = names | lost, unlabelled.key(Role.BY)
        of_level = positions([*(period.order for period in placed), None], [*every_name, None])
        codes = of_level[positions(own.levels, written)][own.codes]
        key = Coded(codes, [*every_name.values(), None], declared=True)
        by_period = with_unlabelled(by_period, unlabelled.with_keys(Role.BY, [key]))
    return by_period, _spelt_as([*names.values()], [*lost.values()], counted.settings)


def _without_labels(
    counted: Counted, levels: Sequence[Label], periods: Sequence[_Place]
) -> set[Label]:
    """The levels whose period has no labelled row, unless no period has any."""
    cells = counted.cells
    has_truth = ~cells.key(Role.TRUTH).holds({None})
    period_of = {level: period.order for level, period in zip(levels, periods, strict=True)}
    labelled = {period_of[level] for level in used_levels(cells.key(Role.BY).take(has_truth))}
    return {level for level in levels if labelled and period_of[level] not in labelled}


def _without(counted: Counted, levels: set[Label]) -> Counted:
    cells = counted.cells
    is_left_out = cells.key(Role.BY).holds(levels)
    dropped = counted.provenance.dropped + int(cells.amounts.rows[is_left_out].sum())
    provenance = replace(counted.provenance, dropped=dropped)
    return replace(counted, cells=cells.select(~is_left_out), provenance=provenance)


def _spelt_as(others: Sequence[Label], names: Sequence[Label], settings: Settings) -> list[Label]:
    """Names as the report would spell them among the others: a file's "2" is the number 2."""
    levels = [*names, *others]
    groups = groups_of((), [Coded(np.arange(len(levels)), levels)], settings)
    return [groups.values[at][0] for at in groups.of_cell[: len(names)]]


def _by_time(periods: Iterable[_Place]) -> dict[tuple[Any, ...], Label]:
    return {period.order: period.name for period in sorted(periods, key=lambda one: one.order)}


def _is_absent(level: Label) -> bool:
    return level is None or is_missing_word(level, ())


def _periods(
    levels: Sequence[Label],
    column: str,
    every: str | None,
    date_format: str | None,
    *,
    is_ordered: bool,
) -> list[_Place]:
    if date_format is not None:
        return _dated(read_as(levels, date_format, column), column, every)
    groups = readings_of(levels)
    readings = [reading for group in groups for reading in group.values()]
    has_years = all(groups) and all(one.year for each in readings for one in each.values())
    if is_ordered and every is None and not has_years:
        return [_Place((place,), level) for place, level in enumerate(levels)]
    if all(groups):
        moments: Reading = {}
        for group in groups:
            moments |= _only_reading(group, column, every)
        return _dated({level: moments[level] for level in levels}, column, every)
    if every is None and not any(is_day(x) for x in levels if not str(x).isdecimal()):
        return _numbered(levels, column)
    for level in levels:
        if not all(readings_of([level])):
            key = "not_dates" if every else "stray_date"
            raise refusal(f"monitor.errors.{key}", column=column, value=level)
    raise refusal("monitor.errors.mixed_dates", column=column)


def _only_reading(readings: dict[str, Reading], column: str, every: str | None) -> Reading:
    """Formats that put every date in the same period are one reading."""
    first, *others = readings.values()
    parts = 2 if every == "month" else 3
    for label, moment in first.items():
        if any(other[label][:parts] != moment[:parts] for other in others):
            formats = [spelt_like(label, each) for each in readings]
            raise refusal(
                "monitor.errors.ambiguous_dates", column=column, value=label, formats=formats
            )
    return first


def _dated(moments: Reading, column: str, every: str | None) -> list[_Place]:
    if len({not moment.year for moment in moments.values()}) > 1:
        raise refusal("monitor.errors.mixed_dates", column=column)
    months = {moment.month for moment in moments.values()}
    # Months with no year that run on from one another, as November to February do, cross a year.
    starts = [month for month in months if (month - 2) % 12 + 1 not in months]
    first = starts[0] if len(starts) == 1 else 1

    def period(moment: Moment, level: Label) -> _Place:
        year, month, day = moment
        if day and every and not year:
            raise refusal("monitor.errors.no_year", column=column, value=level)
        if not day and every in ("day", "week"):
            raise refusal("monitor.errors.not_dates", column=column, value=level)
        if not year:
            return _Place((0, (month - first) % 12, day), level)
        if every == "month" or not day:
            return _Place((year, month), f"{year:04}-{month:02}")
        if every == "week":
            week = date(*moment).isocalendar()
            return _Place(week[:2], f"{week.year:04}-W{week.week:02}")
        return _Place(moment, date(*moment).isoformat())

    return [period(moment, level) for level, moment in moments.items()]


def _numbered(levels: Sequence[Label], column: str) -> list[_Place]:
    """Numbers, or one wording around them, as in "week 9" or "Q4 26". The longest is the year."""

    def order(level: Label) -> tuple[float, ...]:
        if isinstance(level, Real) or re.fullmatch(r"-?\d+(\.\d+)?", fold(level)):
            return (float(level),)
        return tuple(map(float, sorted(re.findall(r"\d+", level), key=len, reverse=True)))

    wordings = {re.sub(r"^-|\d+(\.\d+)?", "", fold(level)) for level in levels}
    lengths = ([len(n) for n in re.findall(r"\d+(?:\.\d+)?", fold(level))] for level in levels)
    hides_year = any(each.count(max(each)) > 1 for each in lengths if each)
    if len(levels) > 1 and (len(wordings) > 1 or hides_year):
        raise refusal("monitor.errors.no_order", column=column, values=levels)
    return [_Place(order(x if isinstance(x, Real) else str(x)), x) for x in levels]
