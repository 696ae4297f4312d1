"""Each metric then and now, for all the new rows and for each period, and what moved."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis.differences import Difference
from acierto._analysis.monitor import shift
from acierto._analysis.monitor.class_recalls import ClassChange
from acierto._analysis.monitor.sides import Sides, figure_of, figures_by_period
from acierto._analysis.monitor.unpaired import change_in
from acierto._analysis.records import Estimate, Finding
from acierto._measures.metric import Metric
from acierto._types import Label

Changes = Mapping[str, Difference]
Figures = Mapping[str, Estimate]
_WHOLE_AND_PERIODS = 2  # each is a chance of a false alarm, so each gets half of what is allowed
_TESTS_OF_MOVES = 3  # the predictions, the scores and the mix of classes


@dataclass(frozen=True)
class Signals:
    """What some rows show beyond chance, allowing for every test that could set the status."""

    changes: Changes
    fallen: Sequence[ClassChange]  # with many classes, those whose recall fell
    shift: Finding | None
    mix: Finding | None

    def with_verdict(self, verdict: str, names: Iterable[str]) -> list[str]:
        return [n for n in names if n in self.changes and self.changes[n].verdict == verdict]


@dataclass(frozen=True)
class Period:
    """The new rows of one period, or all of them."""

    name: Label  # None for all
    rows: int
    changes: Changes  # with periods, their limits hold for all of them together
    references: Figures  # with the limits behind `changes`
    estimates: Figures
    signals: Signals
    has_other_classes: bool
    readings: Sequence[Changes]  # as given and, if answers were dropped, with those as wrong


def whole_of(sides: Sides, metrics: Sequence[Metric], deciding: int) -> Period:
    """Each metric is tested at its own level, but the signals allow for the `deciding` ones."""
    looks = _WHOLE_AND_PERIODS if sides.now.groups else 1
    tests = deciding + sides.judges_each_class + _TESTS_OF_MOVES
    own, careful = sides.for_tests(looks), sides.for_tests(looks * tests)
    before = {m.name: figure_of(own.judging(m).then, m) for m in metrics}
    after = {m.name: figure_of(own.judging(m).now, m) for m in metrics}
    changes = _changes(own, metrics, before, after, looks)
    alpha = (1 - sides.now.sampling.confidence) / tests
    sure = {
        name: one if one.p_value < alpha else replace(one, verdict="undecided")
        for name, one in changes.items()
    }
    rows, signals = sides.now.counted.rows, _signals(careful, sure)
    return Period(
        None, rows, changes, before, after, signals, sides.have_other_classes(), [changes]
    )


def periods_of(sides: Sides, metrics: Sequence[Metric], tests_in_each: int) -> list[Period]:
    now = sides.now
    if now.groups is None:
        return []
    names = [name for (name,) in now.groups.values]
    tests = _WHOLE_AND_PERIODS * len(names) * max(tests_in_each, _TESTS_OF_MOVES)
    careful = sides.for_tests(tests)
    before = {m.name: figure_of(careful.judging(m).then, m) for m in metrics}
    after = {m.name: _by_period(careful, m) for m in metrics}
    shown = {m.name: _by_period(sides, m) for m in metrics}
    rows = now.slice_rows.tolist()

    def period(at: int) -> Period:
        estimates = {name: each[at] for name, each in after.items()}
        changes = _changes(careful, metrics, before, estimates, tests, at)
        own = {
            name: Estimate(math.nan) if math.isnan(changes[name].value) else each[at]
            for name, each in shown.items()
        }
        signals, differs = _signals(careful, changes, at), careful.have_other_classes(at)
        return Period(names[at], rows[at], changes, before, own, signals, differs, [changes])

    return [period(at) for at in range(len(names))]


def _by_period(sides: Sides, metric: Metric) -> list[Estimate]:
    judging = sides.judging(metric)
    figures = figures_by_period(judging.now, metric)
    return [figures[at] for at in sides.places_in(judging).tolist()]


def filled_in(empty: Period, narrowed: Period) -> Period:
    """A period of selected outcomes among others that are judged in full.

    A figure is shown beside theirs only if it has the same reference.
    """
    tested = narrowed.changes
    untested = {name: replace(one, reason="not_compared") for name, one in empty.changes.items()}
    alike = [
        n
        for n in untested
        if n in tested and math.isclose(untested[n].reference, tested[n].reference)
    ]
    return replace(
        narrowed,
        changes=untested | {name: tested[name] for name in alike},
        references={**empty.references, **narrowed.references},
        estimates={**empty.estimates, **{name: narrowed.estimates[name] for name in alike}},
        signals=replace(narrowed.signals, changes={**untested, **narrowed.signals.changes}),
        readings=[{**untested, **tested}],
    )


def either_way(answered: Period, as_wrong: Period) -> Period:
    """Only the verdicts that also hold with the dropped answers counted as wrong."""
    fallen = {one.label for one in as_wrong.signals.fallen}
    signals = replace(
        answered.signals,
        changes=_agreed(answered.signals.changes, as_wrong.signals.changes),
        fallen=[one for one in answered.signals.fallen if one.label in fallen],
    )
    changes = _agreed(answered.changes, as_wrong.changes)
    readings = [answered.changes, as_wrong.changes]
    return replace(answered, changes=changes, signals=signals, readings=readings)


def _agreed(first: Changes, second: Changes) -> Changes:
    def agreed(one: Difference, other: Difference) -> Difference:
        if not (one.is_tested and other.is_tested):
            return one
        is_same_way = one.difference * other.difference > 0
        return replace(
            one,
            low=min(one.low, other.low),
            high=max(one.high, other.high),
            p_value=max(one.p_value, other.p_value) if is_same_way else 1.0,
            verdict=one.verdict if one.verdict == other.verdict else "undecided",
        )

    return {name: agreed(one, second.get(name, one)) for name, one in first.items()}


def _changes(
    sides: Sides,
    metrics: Sequence[Metric],
    before: Figures,
    after: Figures,
    tests: int,
    period: int | None = None,
) -> Changes:
    """The sides' limits allow for so many tests, and the p-values are made to agree with them."""
    sampling = sides.now.sampling
    found = {m.name: change_in(m, before[m.name], after[m.name], sampling) for m in metrics}
    if (name := "balanced_accuracy") in found:
        found[name] = sides.by_class.balanced_change(period, before[name], after[name])
    return {
        k: replace(v, p_value=float(np.minimum(1, v.p_value * tests))) for k, v in found.items()
    }


def _signals(sides: Sides, changes: Changes, period: int | None = None) -> Signals:
    outputs = sides.outputs or sides
    place = None if period is None else int(sides.places_in(outputs)[period])
    moved = shift.in_outputs(outputs, changes.get("flag_rate"), place)
    mix = shift.in_classes(sides, changes.get("prevalence"), period)
    return Signals(changes, sides.fallen(period), moved, mix)
