"""A sheet of rows to label, as a document."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from acierto._analysis.plan.guesses import ASSUMED_ERROR, ASSUMED_JUDGE_ERROR
from acierto._analysis.plan.sheet import Sheet, Stratum
from acierto._measures.titles import title
from acierto._messages import Language, message
from acierto._report import cells, words
from acierto._report.cover import base_name
from acierto._report.document import Detailed, Document, Table
from acierto._report.plan.next_step import call

_MOST_LINES = 8
_CLEAR_GAIN = 0.9  # of the width that random labels would give


class Kind(NamedTuple):
    """The strata whose rows got the same answers."""

    name: str
    rows: int
    sampled: int


def sheet_document(sheet: Sheet, language: Language) -> Document:
    name = base_name(sheet.path)
    return Document(
        kind="plan",
        sample=sheet.sample,
        language=language,
        conclusion=list(_conclusion(sheet, sheet.path, language)),
        next_call=_next_call(sheet, sheet.path, language),
        page_conclusion=lambda: [
            *_conclusion(sheet, name, language),
            _next_call(sheet, name, language),
        ],
        requirements=(),
        sections=[
            Detailed(
                _table(kinds_of(sheet, language, _MOST_LINES), language),
                lambda: _table(kinds_of(sheet, language, len(sheet.strata)), language),
            )
        ],
        findings=words.finding_lines(sheet.findings, language),
        footer=words.footer(sheet.sample, language)[:1],
        remarks=[language.say("plan.sheet.keep")],
        methods=(),
    )


def kinds_of(sheet: Sheet, language: Language, most: int) -> list[Kind]:
    """Those with the most labels come first."""

    def name(stratum: Stratum) -> str:
        labels, answer = sheet.sample.labels, stratum.answer
        if answer is None or answer == len(labels):
            said = language.say("plan.kinds.several" if answer is None else "plan.kinds.none")
        else:
            said = words.short_label(labels[answer], language)
        others = "all" if sheet.judge and sheet.models[1:] else "judge" if sheet.judge else "models"
        return language.say(f"plan.kinds.{others}", name=said) if stratum.is_disputed else said

    grouped = ((key, list(own)) for key, own in groupby(sorted(sheet.strata, key=name), name))
    kinds = [
        Kind(key, sum(one.rows for one in own), sum(one.sampled for one in own))
        for key, own in grouped
    ]
    return _at_most(sorted(kinds, key=lambda kind: -kind.sampled), most, language)


def _conclusion(sheet: Sheet, path: str, language: Language) -> Iterator[str]:
    say, sample, (planned, at_random) = language.say, sheet.sample, sheet.forecast
    is_all = sheet.selected == sample.counted.rows
    sizes = {"selected": sheet.selected, "rows": sample.counted.rows}
    yield say("plan.sheet.all" if is_all else "plan.sheet.some", path=path, **sizes)
    key = "plan.sheet.difference" if sheet.models[1:] else "plan.sheet.alone"
    aim = message(key, metric=title(sheet.metric.name))
    assumed = "calibrated" if sheet.has_probabilities else "assumed"
    premise = message(f"plan.sheet.{assumed}", right=1 - ASSUMED_ERROR)
    if sheet.judge:
        premise = message("plan.sheet.judged", premise=premise, right=1 - ASSUMED_JUDGE_ERROR)
    outlook = "expect_less" if planned < _CLEAR_GAIN * at_random else "expect"
    outlook = "expect_none" if math.isnan(planned) else outlook
    yield say(
        f"plan.sheet.{outlook}",
        premise=premise,
        level=words.level(sample.sampling, language),
        aim=aim,
        reach=_reach(planned, language),
        at_random=_reach(at_random, language),
    )
    yield say("plan.sheet.fill", labels=sample.labels)


def _next_call(sheet: Sheet, path: str, language: Language) -> str:
    options = {"metric": sheet.metric.name} if sheet.is_metric_stated or sheet.models[1:] else {}
    return call("compare" if sheet.models[1:] else "evaluate", path, options, language)


def _reach(reach: float, language: Language) -> str:
    return language.number(reach, 2 if reach >= 0.1 else 3 if reach >= 0.001 else 4)


def _at_most(kinds: list[Kind], most: int, language: Language) -> list[Kind]:
    if len(kinds) <= most:
        return kinds
    _, rows, sampled = zip(*kinds[most - 1 :], strict=True)
    rest = Kind(language.say("common.more", count=len(rows)), sum(rows), sum(sampled))
    return [*kinds[: most - 1], rest]


def _table(kinds: list[Kind], language: Language) -> Table:
    header = [language.say(key) for key in ("report.predicted", "report.rows", "plan.to_label")]
    rows = [
        [cells.Cell(name), cells.count(rows, language), cells.count(sampled, language)]
        for name, rows, sampled in kinds
    ]
    return Table(header, rows)
