"""Figures and rules in words, each with the name of its metric."""

from acierto._analysis.rules import Rule
from acierto._measures.catalogue import is_money
from acierto._measures.titles import title
from acierto._messages import Language


def named(name: str, value: str, language: Language, label: str | None = None) -> str:
    kind = "money" if is_money(name) else "plain" if label is None else "of_class"
    return language.say(f"decide.figure.{kind}", value=value, metric=title(name), label=label)


def promised(rule: Rule, language: Language) -> str:
    side = "at_least" if rule.at_least else "at_most"
    bound = language.say(f"decide.figure.{side}", bound=rule.bound)
    return named(rule.metric.name, bound, language, rule.label)
