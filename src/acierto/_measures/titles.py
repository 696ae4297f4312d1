"""What a metric is called in the reader's language."""

from acierto._measures.catalogue import topic_of, traits_of
from acierto._measures.operating_point import rule_of
from acierto._messages import Message, message


def described(name: str, aspect: str) -> Message:
    """One of a metric's entries: name, question, formula or misleads."""
    metric = traits_of(name)
    if aspect == "name" and metric.plain_name in metric.measure.other_names:
        return message(f"metrics.other_names.{metric.plain_name}")
    rule = rule_of(metric.measure)
    sides = {"best": title(rule.best.name), "held": title(rule.held.name)} if rule else {}
    key = f"metrics.{topic_of(metric)}.{aspect}"
    return message(key, parameter=metric.measure.parameter, **sides)


def title(name: str) -> Message:
    """The name as it reads within a sentence, with its average."""
    metric = traits_of(name)
    if metric.average is None or metric.true_classes_only:
        return described(name, "name")
    return message(f"metrics.averages.{metric.average}", name=described(name, "name"))
