"""The threshold behind a figure such as the sensitivity at a specificity of 0.95."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from acierto._analysis.model.base import Model
from acierto._measures.catalogue import traits_of
from acierto._measures.operating_point import OperatingPoint, rule_of
from acierto._measures.titles import title
from acierto._messages import Language
from acierto._report import words
from acierto._report.thresholds import shortest, written


def points_of(model: Model, metrics: Iterable[str]) -> dict[str, OperatingPoint]:
    """With more than two classes, or with runs, each has its own threshold, and none is given."""
    scores, points = None if model.has_unknown_rows or model.runs else model.scores, {}
    for metric in map(traits_of, metrics):
        rule = rule_of(metric.measure) if metric.of_one_class else None
        if rule and scores and scores.main_ranking.has_both_classes:
            point = rule.point(scores.main_ranking)
            is_cut = math.isfinite(point.threshold)
            threshold = shortest(point.threshold, model) if is_cut else point.threshold
            points[metric.name] = point._replace(threshold=threshold)
    return points


def points_data(points: Mapping[str, OperatingPoint]) -> dict[str, Any]:
    return {name: {"threshold": one.threshold, "level": one.held} for name, one in points.items()}


def point_sentences(points: Mapping[str, OperatingPoint], language: Language) -> Iterator[str]:
    for name, point in points.items():
        rule = rule_of(traits_of(name).measure)
        assert rule is not None
        kind = (
            "never" if math.isnan(point.held) else "nobody" if math.isnan(point.threshold) else "at"
        )
        yield language.say(
            f"studies.point.{kind}",
            metric=title(name),
            value=words.figure(name, point.value, language),
            threshold=written(point.threshold, language),
            held=title(rule.held.name),
            reached=words.figure(name, point.held, language),
        )
