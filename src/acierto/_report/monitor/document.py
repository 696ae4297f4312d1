"""A monitoring as a document."""

from dataclasses import replace

from acierto._analysis.monitor.watch import Watch
from acierto._messages import Language
from acierto._report import cells, cover, words
from acierto._report.cells import Cell
from acierto._report.compare.differences import changes_section
from acierto._report.document import Detailed, Document, Table
from acierto._report.monitor import verdict

_MOST_LISTED = 24  # periods; the latest
_MOST_COLUMNS = 5


def monitoring_document(watch: Watch, language: Language) -> Document:
    sides, conclusion = watch.sides, verdict.conclusion(watch, language)
    reference = words.footer(cover.without_folders(sides.then), language)[0]
    remarks = [language.say("monitor.reference_read", read=reference)]
    if watch.periods:
        remarks.append(language.say("monitor.together"))
    return Document(
        record=watch,
        kind="monitoring",
        basis=sides.now,
        language=language,
        conclusion=conclusion,
        page_conclusion=lambda: conclusion,
        requirements=verdict.gate_lines(watch, language),
        sections=[_changes(watch, language)],
        details=[_periods(watch, language)],
        findings=words.finding_lines(watch.findings, language),
        footer=words.footer(sides.now, language),
        remarks=remarks,
        methods=[one.method for one in watch.changes.values()],
    )


def _changes(watch: Watch, language: Language) -> Detailed | None:
    if not watch.changes:
        return None
    then, now, title = (language.say(f"monitor.{word}") for word in ("then", "now", "table"))
    section = changes_section(watch.changes, (then, now), title, watch.sides.now.sampling, language)
    assert section.brief is not None
    header = ["", then, now, language.say("page.difference").lower(), *section.brief.header[4:]]
    return replace(section, brief=replace(section.brief, header=header, title=title))


def _periods(watch: Watch, language: Language) -> Detailed | None:
    if not watch.periods:
        return None
    telling = [name for name in watch.mix_proof if name != "balanced_accuracy"] or watch.mix_proof
    described = [name for name in ("prevalence", "flag_rate", "accuracy") if name in watch.changes]
    names = list(dict.fromkeys([*watch.asked, *telling, *described]))[:_MOST_COLUMNS]
    reference = [
        Cell(language.say("monitor.periods.reference")),
        Cell(""),
        cells.count(watch.sides.then.counted.rows, language),
        *(cells.figure(name, watch.changes[name].reference, language) for name in names),
    ]
    rows = [
        [
            cells.label(language, one.name),
            Cell("!" if verdict.is_worse(watch, one) else "~" if one.has_moved else ""),
            cells.count(one.rows, language),
            *(cells.figure(name, one.changes[name].value, language) for name in names),
        ]
        for one in watch.periods
    ]
    (column,) = watch.sides.now.counted.layout.by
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
