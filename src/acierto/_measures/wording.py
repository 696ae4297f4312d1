"""Whoever asks for a metric by another name, such as sensitivity, gets a report in those words."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from acierto._measures.catalogue import find, topic_of, traits_of
from acierto._measures.metric import Metric
from acierto._measures.operating_point import rule_of
from acierto._messages import Language


def in_words_of(asked: Iterable[str], language: Language) -> Language:
    synonyms = (
        (f"metrics.{topic_of(one)}.name", f"metrics.other_names.{one.plain_name}")
        for one in _named_in(map(traits_of, asked))
        if one.plain_name in one.measure.other_names
    )
    return replace(language, synonyms=tuple(synonyms))


def companions(asked: Iterable[Metric]) -> list[tuple[Metric, Metric]]:
    """Each metric whose name brings another, and that other."""
    return [
        (one, find(one.name.replace(name, other, 1)))
        for one in _named_in(asked)
        for name, other in one.measure.companions
        if name == one.plain_name
    ]


def once_each(names: Iterable[str], asked: Iterable[str] = ()) -> list[str]:
    """Each metric under the first of its names here, followed by any companion that was asked."""
    after = {_unnamed(one): other for one, other in companions(map(traits_of, asked))}
    listed = list(names)
    first_names: dict[Metric, str] = {}
    for name in listed:
        first_names.setdefault(metric := _unnamed(traits_of(name)), name)
        if (other := after.get(metric)) and other.name in listed:
            first_names.setdefault(_unnamed(other), other.name)
    return list(first_names.values())


def are_one_metric(name: str, other: str) -> bool:
    return _unnamed(traits_of(name)) == _unnamed(traits_of(other))


def _unnamed(metric: Metric) -> Metric:
    return replace(metric, name="")


def _named_in(metrics: Iterable[Metric]) -> Iterator[Metric]:
    for metric in metrics:
        yield from (rule.best, rule.held) if (rule := rule_of(metric.measure)) else (metric,)
