"""A monitoring as a document."""

from dataclasses import replace

from acierto._analysis.monitor.monitoring import MonitoringRecord
from acierto._measures.catalogue import traits_of
from acierto._messages import Language
from acierto._report import cells, cover, words
from acierto._report.cells import Cell
from acierto._report.compare.differences import changes_section, with_only
from acierto._report.document import Detailed, Document, Folded, Section, Table
from acierto._report.monitor import verdict

_MOST_LISTED = 24  # periods; the latest
_MOST_COLUMNS = 5
_MARKS = {"worse": "!", "moved": "~"}


def monitoring_document(record: MonitoringRecord, language: Language) -> Document:
    sides, conclusion = record.sides, verdict.conclusion(record, language)
    reference = words.footer(cover.without_folders(sides.then), language)[0]
    remarks = [language.say("monitor.reference_read", read=reference)]
    if record.periods:
        remarks.append(language.say("monitor.together"))
    if sides.on_all_rows:
        remarks.append(language.say("monitor.either_way"))
    return Document(
        kind="monitoring",
        sample=sides.now,
        language=language,
        conclusion=conclusion,
        page_conclusion=lambda: conclusion,
        requirements=verdict.gate_lines(record, language),
        sections=[_periods(record, language), _changes(record, language)],
        findings=words.finding_lines(record.findings, language),
        footer=words.footer(sides.now, language),
        remarks=remarks,
        methods=[one.method for one in record.changes.values()],
    )


def _changes(record: MonitoringRecord, language: Language) -> Section:
    if not record.changes:
        return None
    keys = ("then", "all", "table_of_periods") if record.periods else ("then", "now", "table")
    then, now, title = (language.say(f"monitor.{word}") for word in keys)
    sampling, followed = record.sides.now.sampling, record.followed
    section = changes_section(record.changes, (then, now), title, sampling, language)
    if record.periods:
        return Folded(section)
    telling = {*followed.asked, *followed.of_validity, *followed.deciding}
    shown = [n in telling or one.verdict != "undecided" for n, one in record.changes.items()]
    return with_only(section, shown) if any(shown) else section


def _periods(record: MonitoringRecord, language: Language) -> Detailed | None:
    if not record.periods:
        return None
    followed = record.followed
    telling = [name for name in followed.deciding if not traits_of(name).true_classes_only]
    of_flagged = ["precision"] if any(one.among for one in record.standings) else []
    usual = (*of_flagged, "prevalence", "flag_rate", "accuracy")
    described = [name for name in usual if name in record.changes]
    names = list(
        dict.fromkeys(
            [*followed.asked, *followed.of_validity, *(telling or followed.deciding), *described]
        )
    )[:_MOST_COLUMNS]
    reference = [
        Cell(language.say("monitor.periods.reference")),
        Cell(""),
        cells.count(record.sides.then.counted.rows, language),
        *(cells.figure(name, record.changes[name].reference, language) for name in names),
    ]
    rows = [
        [
            cells.label(language, one.name),
            Cell(_MARKS.get(standing.status, _MARKS["moved"] if one.signals.shift else "")),
            cells.count(one.rows, language),
            *(cells.figure(name, one.changes[name].value, language) for name in names),
        ]
        for one, standing in zip(record.periods, record.standings, strict=True)
    ]
    (column,) = record.sides.now.counted.layout.by
    headings = [words.metric_name(name, language) for name in names]
    marks = language.say("monitor.periods.marks") if any(row[1].text for row in rows) else ""
    table = Table(
        [words.short_label(column, language), "", language.say("report.rows"), *headings],
        [reference, *rows],
        language.say("monitor.periods.title", column=column),
        marks,
        is_grouped=True,
    )
    if len(rows) <= _MOST_LISTED:
        return Detailed(table, lambda: table)
    more = language.say("monitor.periods.more", count=len(rows) - _MOST_LISTED)
    brief = replace(
        table, rows=[reference, *rows[-_MOST_LISTED:]], caption=f"{marks} {more}".strip()
    )
    return Detailed(brief, lambda: table)
