"""Synthetic studies: rows in clusters, judged by two models that err together within a cluster."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from acierto._tally.amounts import Amounts

_POSITIVES = 0.3  # their share of the rows that are collected


class Design(NamedTuple):
    clusters: int
    size: int  # rows in a cluster; from 10 up, sizes are log-normal
    correlation: float  # of two rows' luck within a cluster
    is_pure: bool  # a cluster holds one class only
    skill: float  # the normal deviate of the first model's accuracy


class Sample(NamedTuple):
    cluster: np.ndarray | None
    truth: np.ndarray
    margins: np.ndarray  # models by rows; above 0 where the model is right
    wrong: np.ndarray  # the class that a model gives when it errs
    amounts: Amounts
    classes: int

    @property
    def predicted(self):
        return np.where(self.margins > 0, self.truth, self.wrong)

    @property
    def scores(self):
        return 1 / (1 + np.exp(-1.5 * np.where(self.truth, self.margins, -self.margins)))

    @property
    def class_scores(self):
        odds = np.exp(1.5 * self.margins[0, :, None] * np.eye(self.classes)[self.truth])
        odds *= np.exp(np.eye(self.classes)[self.wrong])
        return odds / odds.sum(axis=1, keepdims=True)


def draw(design, generator, *, classes=2, prevalence=None, is_weighted=False):
    sizes = np.full(design.clusters, design.size)
    if design.size >= 10:
        sizes = np.ceil(sizes * generator.lognormal(-0.32, 0.8, len(sizes))).astype(int)
    cluster = np.repeat(np.arange(design.clusters), sizes)

    def luck(correlation):
        shared, own = (generator.normal(size=n) for n in (design.clusters, len(cluster)))
        return correlation**0.5 * shared[cluster] + (1 - correlation) ** 0.5 * own

    shares = [1 - _POSITIVES] if classes == 2 else np.arange(1, classes) / classes
    cuts, truth = [NormalDist().inv_cdf(share) for share in shares], np.zeros(1)
    while truth.min() == truth.max():
        truth = np.searchsorted(cuts, luck(1 if design.is_pure else 0.2))
    first = luck(design.correlation)
    margins = design.skill + np.array([first, 0.2 + 0.7 * first + 0.71 * luck(design.correlation)])
    wrong = (truth + generator.integers(1, classes, len(truth))) % classes
    amounts = Amounts.ones(len(truth))
    if prevalence or is_weighted:
        weight = generator.lognormal(0, 0.7 * is_weighted, len(truth))
        if prevalence:
            weight *= (np.array([1 - prevalence, prevalence]) / np.bincount(truth, weight))[truth]
        amounts = Amounts(amounts.rows, weight, weight**2)
    return Sample(cluster if design.size > 1 else None, truth, margins, wrong, amounts, classes)
