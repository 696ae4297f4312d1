"""The decision to accept the surest answers, as a document and as JSON."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from acierto._analysis.decide.acceptance import Acceptance, Part
from acierto._analysis.evaluate import tables
from acierto._analysis.records import sentence_of
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.cells import Cell
from acierto._report.cover import base_name
from acierto._report.data import counts_data, findings_data, header, requirements_data
from acierto._report.decide.cuts import short_confidence
from acierto._report.document import Detailed, Document, Table
from acierto._report.thresholds import written

if TYPE_CHECKING:
    from acierto._report.charts.catalogue import Charts

_TOLD = "no_threshold_fits"


def acceptance_document(plan: Acceptance, language: Language) -> Document:
    parts = _parts_table(plan, language)
    selection = plan.selection and replace(plan.selection, path=base_name(plan.selection.path))

    def charts() -> "Charts":
        from acierto._report.decide.charts import acceptance_charts

        return acceptance_charts(plan, language)

    return Document(
        kind="decision",
        basis=plan.subject,
        language=language,
        conclusion=list(_conclusion(plan, language)),
        page_conclusion=lambda: list(_conclusion(replace(plan, selection=selection), language)),
        requirements=words.requirement_lines(plan.requirements, language),
        sections=[
            Detailed(parts, lambda: replace(parts, title=language.say("accept.parts.title")))
        ],
        findings=words.finding_lines((f for f in plan.findings if f.code != _TOLD), language),
        footer=words.footer(plan.subject, language),
        methods=[one.accuracy.method for one in (plan.chosen, *plan.parts.values())],
        charts=charts,
    )


def acceptance_data(plan: Acceptance, language: Language) -> dict[str, Any]:
    subject = plan.subject

    def summary(part: Part) -> dict[str, Any]:
        return {
            "threshold": part.threshold,
            "flagged": tables.as_counted(subject, part.mass),
            "counts": part.counts and counts_data(subject, part.counts),
        }

    return {
        **header("decision", subject, objective="accepted"),
        "ranked_by": "confidence",
        "passed": plan.feasible,
        **summary(plan.chosen),
        "metrics": plan.metrics,
        "expected": plan.expected,
        "near_optimal": None,
        "plans": {
            name: {**summary(part), "accuracy": part.accuracy.value}
            for name, part in plan.parts.items()
        },
        "requirements": requirements_data(plan.requirements),
        "selected": plan.selection and plan.selection.written,
        "findings": findings_data(plan.findings, language),
    }


def _conclusion(plan: Acceptance, language: Language) -> Iterator[str]:
    total, rest = plan.parts["everybody"].mass, plan.parts["rest"]

    def told(key: str, part: Part) -> str:
        return language.say(
            key,
            rows=words.amount(float(part.mass), language),
            count=float(part.mass),
            total=words.amount(float(total), language),
            share=float(part.mass / total),
            accuracy=part.accuracy.value,
            threshold=written(short_confidence(plan, part.threshold or 0.0), language),
        )

    if plan.feasible:
        yield told("accept.accepted", plan.chosen)
        yield told("accept.rest", rest) if rest.mass else language.say("accept.no_rest")
        yield from words.weighting(plan.subject.counted, language)
        level = words.level(plan.subject.sampling, language)
        yield language.say("accept.promise", level=level)
        if not math.isnan(plan.expected.low):
            limits = (plan.expected.low, plan.expected.high)
            low, high = (float(limit / total) for limit in limits)
            yield language.say("accept.expected", low=low, high=high)
    else:
        yield from (language.show(sentence_of(f)) for f in plan.findings if f.code == _TOLD)
        yield told("accept.closest", plan.parts["closest"])
    if selection := plan.selection:
        kind = "accept.selected" if plan.feasible else "decide.selected.unwritten"
        yield language.say(kind, **vars(selection))


def _parts_table(plan: Acceptance, language: Language) -> Table:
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
        words.metric_heading("accuracy", language, with_english=False),
        words.interval_heading(plan.subject.sampling, language),
    ]
    return Table(headings, rows, marks_first_row=plan.feasible, style="plans")
