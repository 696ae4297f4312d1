"""What `explain` teaches: each metric's question, formula, names, pitfalls and worked example."""

import re
from dataclasses import replace
from typing import Any

from acierto._analysis.evaluate import teaching_example
from acierto._analysis.evaluate.tables import matrix_of
from acierto._measures.catalogue import find, topic_of
from acierto._measures.glossary import MATRIX, names_of, terms
from acierto._measures.metric import Metric
from acierto._measures.titles import described, title
from acierto._messages import Language
from acierto._report import words
from acierto._report.binary_table import binary_table
from acierto._report.document import Block, Blocks, Line


def lesson_data(key: str, language: Language) -> dict[str, Any]:
    def entry(aspect: str) -> str:
        if key == MATRIX:
            return language.say(f"metrics.{key}.{aspect}")
        return language.show(described(key, aspect))

    aspects = {aspect: entry(aspect) for aspect in ("question", "formula", "misleads")}
    return {"metric": key, "names": names_of(key), **aspects, "example": _worked(key, language)}


def lesson_document(key: str, language: Language) -> Blocks:
    lesson = lesson_data(key, language)
    metric = None if key == MATRIX else find(key, teaching_example.PRICES)
    name = lesson["names"][language.code]
    facts = [language.say("explain.formula", formula=lesson["formula"])]
    if metric:
        facts += _traits(metric, language)
    facts.append(language.say("explain.names", **lesson["names"]))
    blocks: list[Block] = [
        [Line(name[0].upper() + name[1:], "heading"), Line(lesson["question"], "lead")],
        [Line(fact, "note") for fact in facts],
        [Line(language.say("explain.misleads"), "heading"), Line(lesson["misleads"])],
        *_example(language),
        [Line(lesson["example"])],
    ]
    if metric and topic_of(metric) in ("f1", "fbeta"):
        blocks += [_balance(metric, language), _why_f2(language)]
    return blocks


def overview_document(language: Language) -> Blocks:
    values = {
        name: teaching_example.value_for_clients(name)
        for name in ("accuracy", "precision", "recall", "f1")
    }
    baseline = teaching_example.majority_accuracy()
    questions = [
        Line(f"{key}: {lesson_data(key, language)['question']}", "note") for key in terms()
    ]
    return [
        *_example(language),
        [Line(language.say("explain.overview", baseline=baseline, **values))],
        _why_f2(language),
        [Line(language.say("explain.metrics"), "heading"), *questions],
        [Line(language.say("explain.averages")), Line(language.say("explain.more"), "footer")],
    ]


def overview_data(language: Language) -> dict[str, Any]:
    return {"metrics": [lesson_data(key, language) for key in terms()]}


def _traits(metric: Metric, language: Language) -> list[str]:
    least, most = (language.number(end, 0) for end in metric.measure.range)
    traits = [language.say(f"explain.{metric.measure.better}", least=least, most=most)]
    if metric.average and not metric.true_classes_only:
        traits.append(language.say(f"explain.average.{metric.average}"))
    return traits


def _example(language: Language) -> list[Block]:
    matrix = matrix_of(teaching_example.hundred_clients())
    assert matrix is not None
    table = binary_table(
        matrix, [language.say("explain.no"), language.say("explain.yes")], 1, language
    )
    story = [
        Line(language.say("explain.example_title"), "heading"),
        Line(language.say("explain.story")),
    ]
    return [story, replace(table, caption=language.say("explain.legend"))]


def _worked(key: str, language: Language) -> str:
    counts = teaching_example.outcomes()
    if key == MATRIX:
        return language.say("explain.worked_matrix", **counts)
    metric = find(key, teaching_example.PRICES)
    if metric.average == "samples" or metric.measure.needs_class_scores:
        return language.say("explain.worked_elsewhere")
    value = words.figure(key, teaching_example.value_for_clients(key), language)
    if metric.measure.family.needs_scores:
        scores = [language.number(score, 1) for score in teaching_example.SCORES]
        given = {
            "scores": scores,
            "buyers": teaching_example.BUYERS,
            "others": teaching_example.OTHERS,
        }
        return language.say("explain.worked_scores", metric=title(key), value=value, **given)
    steps = _substituted(metric, counts, language)
    prices = (
        language.say("explain.prices", **vars(teaching_example.PRICES))
        if metric.measure.is_money
        else ""
    )
    return language.say("explain.worked", metric=title(key), steps=steps + value) + prices


def _substituted(metric: Metric, counts: dict[str, int], language: Language) -> str:
    """The formula with the counts in place of their names, where it is written in them."""
    formula = language.show(described(metric.name, "formula"))
    numbers = {language.say(f"report.outcome.{name}"): str(count) for name, count in counts.items()}
    filled = re.sub(r"\b[A-Z]{2}\b", lambda found: numbers.get(found[0], found[0]), formula)
    is_arithmetic = not re.search(r"[^\W\d²]", filled)
    is_spelt_out = metric.average is None or metric.true_classes_only
    return f"{filled} = " if is_arithmetic and is_spelt_out else ""


def _balance(metric: Metric, language: Language) -> list[Line]:
    """How an F-score weighs precision against recall."""
    if (beta := metric.measure.parameter or 1) != 1:
        return [Line(language.say("explain.squared", beta=float(beta), square=float(beta**2)))]
    values = {name: teaching_example.value_for_clients(name) for name in ("precision", "recall")}
    return [] if metric.average else [Line(language.say("explain.harmonic", **values))]


def _why_f2(language: Language) -> list[Line]:
    heading = language.say("explain.why_f2_title")
    return [
        Line(heading, "heading"),
        Line(language.say("explain.why_f2", **teaching_example.warning_f_scores())),
    ]
