"""A list of new rows as a document."""

from dataclasses import replace

from acierto._analysis.apply.application import Application
from acierto._messages import Language
from acierto._policy.rules import CheapestAction
from acierto._report import cells, words
from acierto._report.apply.verdict import conclusion
from acierto._report.cover import base_name
from acierto._report.document import Column, Detailed, Document, Table

_MOST_IN_BRIEF = 10


def application_document(applied: Application, language: Language) -> Document:
    for_page = replace(applied, path=base_name(applied.path))
    return Document(
        kind="application",
        sample=applied.sample,
        language=language,
        conclusion=[*conclusion(applied, language), language.say("apply.next")],
        page_conclusion=lambda: list(conclusion(for_page, language)),
        requirements=[],
        sections=[_actions(applied, language), _groups(applied, language)],
        findings=words.finding_lines(applied.findings, language),
        footer=words.footer(applied.sample, language),
        methods=[applied.expected.method],
    )


def _groups(applied: Application, language: Language) -> Detailed | None:
    if not (groups := applied.groups):
        return None
    (by,) = applied.sample.counted.layout.by
    fields = ["rows", "selected"]
    fields += ["budget"] * (groups[0].budget is not None)
    fields += ["beyond_budget"] * bool(applied.whole.beyond_budget)

    def table(most: int | None = None) -> Table:
        shown = groups[:most]
        columns: list[Column] = [(by, [cells.label(language, one.by) for one in shown])]
        for field in fields:
            counts = [cells.count(getattr(one, field), language) for one in shown]
            columns.append((language.say(f"apply.table.{field}"), counts))
        more = len(groups) - len(shown)
        caption = language.say("apply.table.more", count=more) if more else ""
        title = language.say("apply.table.groups")
        return Table.of_columns(columns, title, caption=caption, is_grouped=True)

    whole = table()
    short = table(_MOST_IN_BRIEF) if len(groups) > _MOST_IN_BRIEF else None
    return Detailed(whole, lambda: whole, short=short)


def _actions(applied: Application, language: Language) -> Table | None:
    if not applied.actions:
        return None
    kind = "action" if isinstance(applied.policy.rule, CheapestAction) else "label"
    rows = [[cells.label(language, one), cells.count(n, language)] for one, n in applied.actions]
    return Table([language.say(f"apply.table.{key}") for key in (kind, "rows")], rows)
