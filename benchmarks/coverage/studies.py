"""Clustered rows, a stated prevalence and case-control weights: coverage and width."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.multilabel import of_row_sums, row_terms
from acierto._analysis.model.scores import ClassScores
from acierto._analysis.records import Limits, Sampling
from acierto._analysis.uncertainty import design as independent
from acierto._analysis.uncertainty.clustered import Clustered
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.intervals.row_sums import RowSums
from acierto._analysis.uncertainty.leave_one_out import Summed
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts
from acierto._tally.ranking import Ranking, Run
from acierto._tally.scores import ScoreTable
from benchmarks.coverage.record import Record
from benchmarks.coverage.study_samples import Design, draw
from benchmarks.harness import Figure

CLUSTERED = [
    Design(*one) for one in product((20, 60, 200), (3, 20), (0.05, 0.7), (False, True), (0.7, 1.7))
]
INDEPENDENT = [
    Design(rows, 1, 0, True, skill) for rows, skill in product((60, 200, 2000), (0.7, 1.7))
]
_POPULATION = 1_000_000  # rows


class TwoClassScores(NamedTuple):
    """As much of a model's scores as the estimator reads."""

    main_ranking: Ranking
    are_probabilities: bool = True

    @property
    def scored_rows(self):
        return ScoredRows.of(self.main_ranking)

    def ranking(self, _):
        return self.main_ranking

    def exact_sum(self, _):
        return None


def design_of(sample, sampling):
    kind = independent.Design if sample.cluster is None else Clustered
    return kind(prevalence=sampling.prevalence)


def of_labels(sample, metrics, sampling, model=0):
    keys = (0 * sample.truth, sample.truth, sample.predicted[model])
    confusion = Confusion.summing(keys, sample.amounts, 1, sample.classes, sample.cluster)
    estimator = design_of(sample, sampling).labels(confusion, 1)
    return [_triple(estimator.estimate(metric)[0]) for metric in metrics]


def of_scores(sample, metrics, sampling, model=0):
    def run(side):
        rows = np.flatnonzero(sample.truth == side)
        rows = rows[values[rows].argsort()]
        clusters = None if sample.cluster is None else sample.cluster[rows]
        return Run(values[rows], sample.amounts[rows], clusters)

    values = sample.scores[model]
    scores = TwoClassScores(Ranking(run(1), run(0)))
    return [_triple(design_of(sample, sampling).scores(metric, scores, 1)) for metric in metrics]


def of_class_scores(sample, metrics, sampling):
    """Each row is a cell of its own."""
    rows = np.arange(len(sample.truth) + 1)
    table = ScoreTable(rows, sample.class_scores, cluster_of_cell=sample.cluster)
    scores = ClassScores(table, sample.truth, np.arange(sample.classes), rows[:-1], True)
    return [_triple(design_of(sample, sampling).scores(metric, scores, 0)) for metric in metrics]


def of_label_sets(sample, metrics, sampling):
    """Each row has its class as its label, and is given that of each model."""
    classes, rows = np.eye(sample.classes, dtype=bool), len(sample.truth)
    truth, given = classes[sample.truth], classes[sample.predicted].any(axis=0)
    outcomes = (truth & given, ~truth & given, truth & ~given, ~truth & ~given)
    by_row = Counts(*(outcome.sum(axis=1) * 1.0 for outcome in outcomes))
    extremes = Counts(
        *np.array([[0.0, 1], [1, 0], [1, 0], [sample.classes - 2, sample.classes - 1]])
    )
    cluster = np.arange(rows) % 100 if sample.cluster is None else sample.cluster

    def found(metric):
        terms, added = (np.array(row_terms(metric, counts)) for counts in (by_row, extremes))
        of = partial(of_row_sums, metric)
        figure = Summed(of, terms.sum(axis=1, keepdims=True), terms, 0 * cluster)
        sums = RowSums(metric.measure, figure, sample.amounts, cluster, added)
        point = Limits(figure.value, figure.value, "")  # so that the clusters alone must cover
        low, high, _ = sums.widened_for_clusters(point, sampling.z)
        return figure.value[0], low[0], high[0]

    return list(map(found, metrics))


def of_paired_labels(sample, metrics, sampling):
    keys = (sample.truth, *sample.predicted)
    joint = Joint.summing(keys, sample.amounts, sample.classes, sample.cluster)
    values = [[metric(joint.confusion(at).counts, 1)[0] for metric in metrics] for at in (0, 1)]
    paired = design_of(sample, sampling).paired_labels(joint, 1 if sample.classes == 2 else None)
    return _differences(paired, metrics, values)


def of_paired_scores(sample, metrics, sampling):
    alone = sample._replace(cluster=None)
    values = [[one[0] for one in of_scores(alone, metrics, sampling, at)] for at in (0, 1)]
    rows = (ScoredRows(s, sample.truth == 1, sample.amounts, sample.cluster) for s in sample.scores)
    return _differences(design_of(sample, sampling).paired_scores(*rows), metrics, values)


def _differences(paired, metrics, values):
    def found(metric, difference):
        evidence = "undefined" if np.isnan(difference) else paired.evidence(metric, difference)
        return difference, *([np.nan] * 2 if isinstance(evidence, str) else evidence.limits(0.05))

    return list(map(found, metrics, np.diff(values, axis=0)[0]))


def _triple(estimate):
    return estimate.value, estimate.low, estimate.high


class Study(NamedTuple):
    estimate: Callable
    names: str
    designs: list[Design]
    classes: int = 2
    prevalence: float | None = None
    is_weighted: bool = False
    fixed_classes: bool = False
    worst: float = 0.88
    widest: float | None = None  # at 200 clusters, over the ideal width

    def simulate(self, designs, repeats, population=_POPULATION):
        """The record of what held, and each metric's widths over the ideal at 200 clusters."""
        generator, names = np.random.default_rng(0), self.names.split()
        stated = self.prevalence if self.fixed_classes else None
        metrics, sampling = list(map(find, names)), Sampling(prevalence=stated)
        options = {key: getattr(self, key) for key in ("classes", "prevalence", "is_weighted")}

        def found(design):
            return self.estimate(draw(design, generator, **options), metrics, sampling)

        record, widths = Record(), defaultdict(list)
        skills = sorted({design.skill for design in designs})
        truths = {skill: found(Design(population, 1, 0, True, skill)) for skill in skills}
        for design in designs:
            by_metric = np.array([found(design) for _ in range(repeats)]).transpose(1, 2, 0)
            for name, (value, low, high), truth in zip(
                names, by_metric, truths[design.skill], strict=True
            ):
                record.add(design, name, truth[0], low, high)
                if design.clusters == 200:
                    widths[name].append(np.nanmean(high - low) / (3.92 * np.nanstd(value)))
        return record, widths


_PROPORTIONS = "precision recall specificity accuracy f1"
_OTHERS = "f2 mcc balanced_accuracy"
_OF_MANY = "accuracy f1_macro recall_macro mcc"
_AREAS, _LOSSES = "roc_auc average_precision", "log_loss brier"
_MIXED = "precision npv accuracy f1 mcc"
_PAIRED = "accuracy recall precision f1 mcc"
_RARE = {"prevalence": 0.01, "fixed_classes": True}
_clustered = partial(Study, designs=CLUSTERED, widest=1.25)

STUDIES = {
    "Clusters: proportions and F1": _clustered(of_labels, _PROPORTIONS, worst=0.85),
    "Clusters: F2, MCC, balanced accuracy": _clustered(of_labels, _OTHERS),
    "Clusters: weighted labels": _clustered(
        of_labels, "recall f1 mcc", is_weighted=True, worst=0.85
    ),
    "Clusters: 4 classes": _clustered(of_labels, f"{_OF_MANY} kappa_quadratic", classes=4),
    "Clusters: multilabel": _clustered(
        of_label_sets, "hamming_loss f1_micro f1_samples", classes=4
    ),
    "Clusters: areas": _clustered(of_scores, _AREAS),
    "Clusters: losses": _clustered(of_scores, _LOSSES),
    "Clusters: scores per class": _clustered(
        of_class_scores, f"{_LOSSES} top2_accuracy roc_auc_macro", classes=4, widest=None
    ),
    "Clusters: paired labels": _clustered(of_paired_labels, _PAIRED, worst=0.89),
    "Clusters: paired, 4 classes": _clustered(of_paired_labels, _OF_MANY, classes=4),
    "Clusters: paired scores": _clustered(of_paired_scores, f"{_AREAS} {_LOSSES}"),
    "Prevalence: labels": Study(of_labels, _MIXED, INDEPENDENT, **_RARE),
    "Prevalence: weighted labels": Study(of_labels, _MIXED, INDEPENDENT, is_weighted=True, **_RARE),
    "Prevalence: scores": Study(of_scores, f"{_AREAS} {_LOSSES}", INDEPENDENT, **_RARE),
    "Prevalence: paired labels": Study(of_paired_labels, _PAIRED, INDEPENDENT, **_RARE),
    "Prevalence: paired scores": Study(
        of_paired_scores, f"{_AREAS} {_LOSSES}", INDEPENDENT, **_RARE
    ),
    "Prevalence and clusters: labels": Study(of_labels, _MIXED, CLUSTERED, **_RARE),
    "Prevalence and clusters: scores": Study(of_scores, f"{_AREAS} {_LOSSES}", CLUSTERED, **_RARE),
    "Prevalence and clusters: paired labels": Study(of_paired_labels, _PAIRED, CLUSTERED, **_RARE),
    "Prevalence and clusters: paired scores": Study(
        of_paired_scores, f"{_AREAS} {_LOSSES}", CLUSTERED, **_RARE
    ),
    "Case-control weights: average precision": Study(
        of_scores, "average_precision", INDEPENDENT, prevalence=0.01, is_weighted=True
    ),
}


def figures(repeats: int = 1000) -> Iterator[Figure]:
    for work, study in STUDIES.items():
        record, widths = study.simulate(study.designs, repeats // 2)
        yield from record.figures(work, study.names.split(), study.worst, 0.94)
        width = np.mean(list(widths.values()))
        yield Figure(work, "mean width over the ideal", width, at_most=study.widest)
