"""The decision to accept the surest answers: its conclusion and its table."""

import math
from collections.abc import Iterator

from acierto._analysis.decide.acceptance import Acceptance, Portion
from acierto._analysis.rules import Rule
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.cells import Cell
from acierto._report.decide.cuts import short_confidence
from acierto._report.decide.figures import promised
from acierto._report.decide.verdict import selection_sentences, told_findings
from acierto._report.document import Table
from acierto._report.thresholds import written


def conclusion(plan: Acceptance, language: Language) -> Iterator[str]:
    total, rest = plan.parts["everybody"].mass, plan.parts["rest"]
    unusable = plan.answers.unusable_mass

    def told(key: str, part: Portion) -> str:
        return language.say(
            key,
            rows=words.amount(float(part.mass), language),
            count=float(part.mass),
            total=words.amount(float(total), language),
            share=float(part.mass / total),
            valid=language.say("accept.valid") if unusable else "",
            accuracy=part.accuracy.value,
            threshold=written(short_confidence(plan, part.threshold or 0.0), language),
        )

    if plan.feasible:
        yield told("accept.accepted", plan.chosen)
        level = words.level(plan.model.sampling, language)
        kept = [_promise(one.rule, language) for one in plan.requirements]
        yield language.say("accept.promise", level=level, promises=language.join(kept))
        yield told("accept.rest", rest) if rest.mass else language.say("accept.no_rest")
        if unusable:
            yield language.say("accept.unusable", rows=words.amount(unusable, language))
        yield from words.weighting(plan.model.counted, language)
        if not math.isnan(plan.expected.low):
            limits = (plan.expected.low, plan.expected.high)
            low, high = (float(limit / total) for limit in limits)
            yield language.say("accept.expected", low=low, high=high)
    else:
        yield from told_findings(plan, language)
        yield told("accept.closest", plan.parts["closest"])
    yield from selection_sentences(plan.selection, language)


def _promise(rule: Rule, language: Language) -> str:
    if rule.metric.measure.is_hit_rate and rule.at_least:
        return language.say("accept.will_be_right", share=words.share(rule.bound, language))
    return language.say("accept.will_give", figure=promised(rule, language))


def parts_table(plan: Acceptance, language: Language) -> Table:
    shown = {"chosen": plan.chosen, **plan.parts} if plan.feasible else dict(plan.parts)
    if not (plan.feasible and shown["rest"].mass):
        del shown["rest"]
    total = plan.parts["everybody"].mass
    rows = [
        [
            Cell(language.say(f"accept.parts.{key}")),
            Cell("-")
            if part.threshold is None
            else cells.threshold(short_confidence(plan, part.threshold), language),
            cells.count(float(part.mass), language),
            cells.figure("flag_rate", float(part.mass / total), language),
            cells.figure("accuracy", part.accuracy.value, language),
            cells.interval("accuracy", part.accuracy, language),
        ]
        for key, part in shown.items()
    ]
    headings = [
        "",
        *(language.say(f"accept.parts.{key}") for key in ("confidence", "rows", "share")),
        words.metric_name("accuracy", language),
        words.interval_heading(plan.model.sampling, language),
    ]
    return Table(headings, rows, marks_first_row=plan.feasible, style="plans")
