"""The cheapest action for each row, in words, tables and charts."""

import math
from collections.abc import Iterator

from acierto._analysis.decide.actions import ActionChoice, Rival
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.cells import Cell
from acierto._report.decide.verdict import outlook_sentence, selection_sentences
from acierto._report.document import Table
from acierto._report.ranges import Range

_MOST_CLASSES_SHOWN = 6
_MOST_NAMED = 5
_NEGLIGIBLE = 1e-3


def conclusion(plan: ActionChoice, language: Language) -> Iterator[str]:
    own, totals = plan.metrics["cost"].value, plan.taken.sum(axis=0)
    kind = "priced" if plan.has_costs else "errors"
    yield language.say(f"costs.lead.{kind}", cost=words.figure("cost", own, language))
    if plan.recalibration.why:
        yield language.say("costs.recalibrated")
    yield from (_against(plan, name, rival, language) for name, rival in plan.rivals.items())
    if len(totals) <= _MOST_NAMED:
        shares = [
            language.say("costs.share", action=action, share=float(total / totals.sum()))
            for action, total in zip(plan.rule.actions, totals, strict=True)
            if total
        ]
        yield language.say("costs.shares", shares=language.join(shares))
    if plan.model.prevalence is not None:
        yield language.say("decide.plans.mixed")
    yield from words.weighting(plan.model.counted, language)
    yield outlook_sentence("cost", plan.expected, plan.model.sampling, language)
    yield from selection_sentences(plan.selection, language)


def _against(plan: ActionChoice, name: str, rival: Rival, language: Language) -> str:
    saving = rival.saving
    if abs(saving.value) <= _NEGLIGIBLE * abs(rival.cost):
        kind = "same"
    elif saving.value < 0:
        kind = "dearer"
    else:
        kind = "saves" if saving.low > 0 else "untested" if math.isnan(saving.low) else "unclear"
    return language.say(
        f"costs.against.{kind}",
        rival=language.say(f"costs.rival.{name}", action=plan.single_action),
        cost=words.figure("cost", rival.cost, language),
        saving=words.figure("cost", abs(saving.value), language),
    )


def plan_table(plan: ActionChoice, language: Language) -> Table:
    chosen = cells.figure("cost", plan.metrics["cost"].value, language)
    rows = [[Cell(language.say("decide.plans.chosen")), chosen, Cell("-"), Cell("-")]]
    rows += [
        [
            Cell(_rival_name(plan, name, language)),
            cells.figure("cost", rival.cost, language),
            cells.figure("cost", rival.saving.value, language),
            cells.interval("cost", rival.saving, language),
        ]
        for name, rival in plan.rivals.items()
    ]
    header = ["", language.say("costs.table.cost"), language.say("costs.table.extra")]
    header.append(words.interval_heading(plan.model.sampling, language))
    return Table(header, rows, marks_first_row=True)


def action_table(plan: ActionChoice, language: Language) -> Table:
    """Who gets each action. With many classes, only how many rows do."""
    labels, taken = plan.model.labels, plan.taken.round(9)
    shown = range(len(labels) if len(labels) <= _MOST_CLASSES_SHOWN else 0)
    spent = (plan.taken * plan.rule.costs).sum(axis=0) / plan.taken.sum()
    rows = [
        [
            cells.label(language, action),
            cells.count(taken[:, place].sum(), language),
            *(cells.count(taken[label, place], language) for label in shown),
            cells.figure("cost", spent[place], language),
        ]
        for place, action in enumerate(plan.rule.actions)
    ]
    truths = (
        language.say("report.truth_is", label=words.short_label(labels[at], language))
        for at in shown
    )
    action, count, part = (language.say(f"costs.table.{key}") for key in ("action", "rows", "part"))
    return Table([action, count, *truths, part], rows, language.say("costs.table.title"))


def cost_ranges(plan: ActionChoice, language: Language) -> list[Range]:
    rivals = {_rival_name(plan, name, language): one.cost for name, one in plan.rivals.items()}
    return [Range(words.metric_heading("cost", language), "cost", plan.metrics["cost"], rivals)]


def _rival_name(plan: ActionChoice, name: str, language: Language) -> str:
    action = words.short_label(plan.single_action, language)
    return language.say(f"costs.plans.{name}", action=action)
