"""A model, or new rows, against a reference, metric by metric. Monitor shows these too."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

from acierto._analysis.differences import Difference, Gate
from acierto._analysis.records import Estimate, Sampling
from acierto._measures.catalogue import is_money
from acierto._measures.titles import title
from acierto._messages import Language, message
from acierto._report import cells, words
from acierto._report.cells import Cell
from acierto._report.document import Change, ChangeTable, Detailed, Line, Table
from acierto._report.labels import whole_name
from acierto._report.ranges import Range

MOST_DECIMALS = 12
_SMALLEST_P = 0.001
_TONES = {"better": "", "higher": "", "lower": "", "worse": "bad", "undecided": "unsure"}


def changes_section(
    differences: Mapping[str, Difference],
    names: tuple[str, str],
    heading: str,
    sampling: Sampling,
    language: Language,
) -> Detailed:
    """`names` are those of the reference and of what is set against it."""
    reference, model = names
    table = Table(
        [
            "",
            *(words.short_label(name, language) for name in names),
            language.say("page.difference").lower(),
            words.interval_heading(sampling, language),
            "p",
            "",
        ],
        [_row(name, one, 1 - sampling.confidence, language) for name, one in differences.items()],
        heading,
        _untested(differences, language),
        left=(0, 6),
        ranges=difference_ranges(differences, language),
    )
    changes = ChangeTable(
        heading, (whole_name(reference, language), whole_name(model, language)), table
    )
    return Detailed(table, lambda: changes)


def with_only(section: Detailed, is_telling: Sequence[bool]) -> Detailed:
    """The section, of which a terminal shows only these rows by default."""
    assert section.brief is not None
    rows = list(compress(section.brief.rows, is_telling))
    is_whole = all(is_telling) or not rows
    return section if is_whole else replace(section, short=replace(section.brief, rows=rows))


def difference_ranges(differences: Mapping[str, Difference], language: Language) -> list[Range]:
    return [
        Range(
            words.metric_heading(name, language),
            name,
            Estimate(one.difference, one.low, one.high),
            {language.say("charts.differences.none"): 0.0},
            _TONES[one.verdict],
            change(name, one, language),
        )
        for name, one in differences.items()
    ]


def _row(name: str, one: Difference, alpha: float, language: Language) -> Change:
    kind, limits = cells.kind_of(name), (one.low, one.high) if one.is_tested else None
    return Change(
        Cell(words.metric_heading(name, language)),
        cells.figure(name, one.reference, language),
        cells.figure(name, one.value, language),
        Cell(change(name, one, language), one.difference, kind),
        Cell(interval(name, one, language), limits, kind),
        Cell(_p_value(one.p_value, alpha, language), one.p_value, "figure"),
        Cell(language.say(f"compare.verdicts.{one.verdict}") if one.is_tested else "-"),
    )


def _untested(differences: Mapping[str, Difference], language: Language) -> str:
    reasons = {
        name: one.reason
        for name, one in differences.items()
        if one.reason and not math.isnan(one.difference)  # a finding explains an undefined value
    }
    return " ".join(words.for_each_reason("compare.untested", reasons, language))


def change(name: str, one: Difference, language: Language) -> str:
    return _signed(one.difference, _decimals(name, one), language)


def size(amount: float, name: str, one: Difference, language: Language) -> str:
    """An amount with no sign, to as many decimals as the difference."""
    return language.number(abs(amount), _decimals(name, one))


def interval(name: str, one: Difference, language: Language) -> str:
    if not one.is_tested:
        return "-"
    low, high = (_signed(limit, _decimals(name, one), language) for limit in (one.low, one.high))
    return language.say("report.range", low=low, high=high)


def _p_value(value: float, alpha: float, language: Language) -> str:
    """Never rounded onto the significance level, nor past it."""
    if value < _SMALLEST_P <= alpha:
        return "<" + language.number(_SMALLEST_P)
    alpha = round(alpha, MOST_DECIMALS)
    fitting = (n for n in range(3, MOST_DECIMALS) if (round(value, n) < alpha) == (value < alpha))
    return language.number(value, next(fitting, MOST_DECIMALS))


def _decimals(name: str, one: Difference) -> int:
    """Enough to tell the limits from 0 and from each other."""
    limits = [abs(limit) for limit in (one.low, one.high) if abs(limit) > 0]
    usual = 3 if not is_money(name) else 0 if max(limits, default=0) >= 100 else 2
    pairs = [(0.0, limit) for limit in limits] + [(one.low, one.high)] * (one.high > one.low)
    fitting = (
        n for n in range(usual, MOST_DECIMALS) if all(round(a, n) != round(b, n) for a, b in pairs)
    )
    return next(fitting, MOST_DECIMALS)


def _signed(value: float, decimals: int, language: Language) -> str:
    return ("+" if round(value, decimals) > 0 else "") + language.number(value, decimals)


def gate_line(gate: Gate, language: Language) -> Line:
    outcome = gate.outcome
    sentence = language.say(
        f"compare.gate.{_kind(gate)}",
        model=gate.model,
        metric=title(gate.metric),
        change=change(gate.metric, outcome, language),
        interval=interval(gate.metric, outcome, language),
        drop=size(gate.largest_drop, gate.metric, outcome, language),
        margin=gate.margin,
        reason=message(f"findings.reasons.{outcome.reason}"),
    )
    if gate.on_all_rows:
        sentence += " " + language.say("compare.gate.on_all_rows")
    if gate.needed:
        sentence += " " + words.size_needed(gate.needed, language)
    return Line(sentence, "passed" if gate.passed else "failed")


def _kind(gate: Gate) -> str:
    outcome = gate.outcome
    if not outcome.is_tested:
        return "untested"
    if gate.margin is None or outcome.verdict == "better":
        return outcome.verdict
    if gate.passed:
        return "within_margin"
    smallest_drop = gate.largest_drop - (outcome.high - outcome.low)
    return "beyond_margin" if smallest_drop > gate.margin else "margin_in_doubt"
