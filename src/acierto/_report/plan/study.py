"""The size of a study, as a document."""

from collections.abc import Iterator

from acierto._analysis.plan.study import Need, Study
from acierto._analysis.uncertainty.sample_size import Size
from acierto._measures.titles import title
from acierto._messages import Language, Message, message
from acierto._report import cells, words
from acierto._report.document import Document, Table
from acierto._report.plan.next_step import call


def study_document(study: Study, language: Language) -> Document:
    conclusion = list(_conclusion(study, language))
    next_call = _next_call(study, language) if study.size else ""
    return Document(
        kind="plan",
        sample=study.sample,
        language=language,
        conclusion=conclusion,
        page_conclusion=lambda: [*conclusion, *filter(None, [next_call])],
        next_call=next_call,
        requirements=(),
        sections=[_table(study, language)],
        findings=words.finding_lines(study.findings, language),
        footer=words.footer(study.sample, language),
        methods=[need.seen.method for need in study.needs],
    )


def goal_name(need: Need, language: Language) -> str:
    goal = need.goal
    return goal.rule.text if goal.rule else f"{goal.metric.name} ±{language.show(goal.within)}"


def _conclusion(study: Study, language: Language) -> Iterator[str]:
    say, sample = language.say, study.sample
    if study.size is None:
        yield from (_why_no_size(need, language) for need in study.needs if need.size is None)
        yield say("plan.study.rethink")
        return
    rules = [need.goal.rule.text for need in study.needs if need.goal.rule]
    reaches = [need.goal for need in study.needs if not need.goal.rule]
    aims = []
    if study.power:
        aims.append(
            message("plan.study.pass", rules=rules, power=words.share(study.power, language))
        )
    if reaches:
        metrics = [title(goal.metric.name) for goal in reaches]
        aims.append(message("plan.study.know", metrics=metrics, within=reaches[0].within))
    yield say("plan.study.answer", size=_size(study.size, study), aims=aims)
    drawn = say("plan.study.as_pilot")
    if sample.prevalence is not None:
        drawn = say("plan.study.at_prevalence", prevalence=words.share(sample.prevalence, language))
    if study.positives is not None:
        drawn += " " + say(
            "plan.study.positives", rows=study.positives, label=sample.positive_label
        )
    yield drawn
    yield say("plan.study.premise.rules" if rules else "plan.study.premise.within")
    if perfect := [
        need.goal.rule.text for need in study.needs if need.goal.rule and _is_perfect(need)
    ]:
        yield say("plan.study.perfect", rules=perfect)
    yield say("plan.study.then")


def _next_call(study: Study, language: Language) -> str:
    sample, goals = study.sample, [need.goal for need in study.needs]
    options = {
        "weight": sample.counted.layout.weight,
        "cluster": sample.counted.layout.cluster,
        "positive": sample.counted.settings.positive,
        "threshold": sample.counted.settings.threshold,
        "require": [goal.rule.text for goal in goals if goal.rule],
        "metric": [goal.metric.name for goal in goals if not goal.rule],
        "confidence": None if sample.sampling.confidence == 0.95 else sample.sampling.confidence,
    }
    return call("evaluate", language.say("plan.study.file"), options, language)


def _is_perfect(need: Need) -> bool:
    measure = need.goal.metric.measure
    return measure.is_share and need.seen.value in measure.range


def _size(size: Size, study: Study) -> Message:
    key = "plan.study.clusters" if size.clusters else "plan.study.rows"
    return message(key, **size._asdict(), name=study.sample.counted.layout.cluster)


def _why_no_size(need: Need, language: Language) -> str:
    rule, value = need.goal.rule, need.seen.value
    if rule is None:
        return language.say("plan.study.too_fine", goal=goal_name(need, language))
    key = "plan.study.too_close" if rule.holds(value) else "plan.study.fails"
    return language.say(key, rule=rule.text, value=words.beside_bound(rule, value, language))


def _table(study: Study, language: Language) -> Table:
    units = ["rows", "clusters"] if study.sample.clusters else ["rows"]
    header = [
        "",
        language.say("plan.in_pilot"),
        words.interval_heading(study.sample.sampling, language),
        *(language.say(f"plan.needed.{unit}") for unit in units),
    ]
    rows = [
        [
            cells.Cell(goal_name(need, language)),
            cells.figure(need.goal.metric.name, need.seen.value, language),
            cells.interval(need.goal.metric.name, need.seen, language),
            *(
                cells.count(getattr(need.size, unit), language) if need.size else cells.Cell("-")
                for unit in units
            ),
        ]
        for need in study.needs
    ]
    return Table(header, rows)
