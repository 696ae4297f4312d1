"""Readers, who give only labels beside a model that gives scores: how far they agree."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from acierto._analysis.model.base import Model
from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.records import Estimate
from acierto._measures.catalogue import find
from acierto._tally.task import Task


@dataclass(frozen=True)
class ReaderAgreement:
    models: tuple[str, str]
    agreement: Estimate  # the share of rows with the same answer, among those that both answered
    kappa: Estimate


def readers_among(models: Mapping[str, Model]) -> dict[str, SingleLabel]:
    if not any(model.ranks_classes for model in models.values()):
        return {}
    return {n: one for n, one in models.items() if isinstance(one, SingleLabel) and not one.scores}


def _answers(reader: SingleLabel) -> Task:
    given = reader.as_given
    assert isinstance(given, SingleLabel)
    return given.task.as_answered


def agreements(models: Mapping[str, Model]) -> Iterator[ReaderAgreement]:
    """Of each pair of readers. The truth plays no part, so neither does a stated prevalence."""
    for (name, one), (other_name, other) in combinations(readers_among(models).items(), 2):
        first, second = map(_answers, (one, other))
        kept = ~(first.is_unanswered[0] | second.is_unanswered[0])
        if not first.amounts.mass[kept].any():
            continue
        keys = (np.zeros(kept.sum(), np.int64), first.predicted[0][kept], second.predicted[0][kept])
        clusters = None if first.clusters is None else first.clusters[kept]
        confusion = Confusion.summing(keys, first.amounts[kept], 1, len(first.labels), clusters)
        estimator = replace(one.sampling, prevalence=None).labels(confusion, 0)
        figures = (estimator.estimate(find(metric))[0] for metric in ("accuracy", "kappa"))
        yield ReaderAgreement((name, other_name), *figures)
