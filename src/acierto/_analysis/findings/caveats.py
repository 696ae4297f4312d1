"""Findings on the figures' limits and on how the rows were read, the most serious first."""

import math

import numpy as np

from acierto._analysis.findings.check import Case, Found, check
from acierto._analysis.findings.performance import are_labels
from acierto._analysis.model.base import FEW_CLUSTERS, Model
from acierto._analysis.model.multilabel import Multilabel
from acierto._analysis.model.scores import OneScore, score_range
from acierto._analysis.model.single_label import SingleLabel
from acierto._measures.measure import Family
from acierto._tally.amounts import inner
from acierto._tally.counted import Provenance
from acierto._types import Ints

_FEW_EXAMPLES = 10


@check("scores")
def scores_are_labels(case: Case) -> Found:
    """The scores are only 0 and 1."""
    if isinstance(case.model.scores, OneScore) and are_labels(case.model.scores):
        yield {}


@check("scores")
def scores_not_normalised(case: Case) -> Found:
    """A row's scores for each class are not probabilities that add up to 1."""
    model, scores = case.single_label, case.model.scores
    if model and model.task.score_classes and scores and not scores.are_probabilities:
        yield {}


@check("metrics")
def threshold_needed(case: Case) -> Found:
    """The scores leave [0, 1], so only their ranking is judged."""
    cells = case.model.counted.label_cells or case.model.counted.cells
    if case.model.counts is None and cells.scores:
        least, most = score_range(cells.scores)
        yield {"least": least, "most": most}


@check()
def positive_assumed(case: Case) -> Found:
    """Nothing named the positive class, so the rarer was taken, or the one that the score is named
    after.
    """
    if case.model.positive_assumed:
        yield {"positive": case.model.positive_label}


@check("metrics")
def order_assumed(case: Case) -> Found:
    """A weighted kappa rests on the alphabetical order of the classes."""
    names = [one.name for one in case.metrics or () if one.measure.needs_order]
    model = case.single_label
    if names and model and len(model.labels) > 2 and model.task.order_assumed:
        yield {"metrics": names, "labels": list(model.labels)}


@check()
def rows_dropped(case: Case) -> Found:
    """Rows with a missing label were left out."""
    counted = case.model.counted
    invalid = case.single_label.task.dropped_as_invalid if case.single_label else 0
    if missing := counted.provenance.dropped - invalid:
        share = missing / (counted.provenance.dropped + counted.rows)
        yield {"kind": "unlabelled", "rows": missing, "share": share}


@check()
def missing_as_wrong(case: Case) -> Found:
    """Missing predictions were counted as errors."""
    if (model := case.single_label) and model.task.missing_as_wrong:
        kind = "two_classes" if model.kind == "binary" else "many_classes"
        yield {"kind": kind, "rows": model.task.missing_as_wrong, **case.whose_rows}


@check()
def few_clusters(case: Case) -> Found:
    """There are under 20 clusters, or their sizes are so unequal that they are worth under 20."""
    model = case.model.as_given
    if model.clusters is None or (equal := model.equal_clusters) is None:
        return
    values = {"clusters": model.clusters, "column": model.counted.layout.cluster}
    if model.clusters < FEW_CLUSTERS:
        yield {"kind": "few", **values}
    elif round(equal) < FEW_CLUSTERS:
        yield {"kind": "uneven", "effective": round(equal), **values}


@check("truth")
def few_examples(case: Case) -> Found:
    """A class has fewer than 10 true rows or, with clusters, is in fewer than 10 of them."""
    examples = case.model.true_rows
    rows = "labelled" if case.model.estimated else "rows"
    unit = {"kind": "entities" if case.model.kind == "entities" else rows}
    if (column := case.model.counted.layout.cluster) is not None:
        examples, unit = _true_clusters(case.model), {"kind": "clusters", "column": column}
    if (few := (examples < _FEW_EXAMPLES) & ~case.model.is_mere_action).any():
        yield {**case.classes(few), "fewest": int(examples[few].min()), **unit}


@check("metrics", severity="note")
def undefined_metric(case: Case) -> Found:
    """A figure is 0/0, or was counted as 0 in an average."""
    model, metrics = case.model, case.metrics or ()
    by_reason: dict[str | None, list[str]] = {}
    for name, estimate in case.estimates.items():
        if math.isnan(estimate.value):
            by_reason.setdefault(estimate.reason, []).append(name)
    for reason, names in by_reason.items():
        yield {"kind": "value", "metrics": names, "reason": reason}
    averaged = [
        m for m in metrics if m.average in ("macro", "weighted") and not m.true_classes_only
    ]
    of_counts = {m.plain_name: m.measure for m in averaged if m.measure.family is Family.CLASS}
    if (counts := model.counts) and of_counts:
        occurs = counts.support + counts.fp > 0
        for name, measure in of_counts.items():
            if (gap := np.isnan(measure(counts)) & occurs).any():
                yield {"kind": "as_zero", "metrics": [name], **case.classes(gap)}
        if not occurs.all():
            yield {"kind": "left_out", **case.classes(~occurs)}
    if model.scores and any(m.measure.family is Family.CURVE for m in averaged):
        has_curve = np.array([ranking.has_both_classes for ranking in model.scores.rankings])
        if not has_curve.all():
            yield {"kind": "no_curve", **case.classes(~has_curve)}
    if isinstance(model, Multilabel):
        for metric in (metric for metric in metrics if metric.average == "samples"):
            is_undefined = np.isnan(metric.measure(model.by_row))
            if rows := model.counted.cells.amounts.rows[is_undefined].sum():
                yield {"kind": "rows", "metrics": [metric.name], "rows": int(rows)}


@check(severity="note")
def encoding_assumed(case: Case) -> Found:
    """Bytes that are not UTF-8 were read as Windows-1252."""
    return assumed_encodings(case.model.counted.provenance)


def assumed_encodings(provenance: Provenance) -> Found:
    if encoding := provenance.assumed_encoding:
        names = [file.name for file in provenance.files if file.assumed_encoding]
        yield {"kind": "files" if names else "saved", "encoding": encoding, "files": names}


@check(severity="note", warning_kinds=("predictions", "new_weights", "reference_weights"))
def columns_unused(case: Case) -> Found:
    """A column looks like a score but was not read; compared scores, cut at 0.5, do not give the
    predictions beside them; or a label has a column, or `monitor` has weights, on only one side.
    """
    for kind, columns in case.model.counted.provenance.unused.items():
        yield {"kind": kind, "columns": list(columns)}


@check(severity="note")
def rows_skipped(case: Case) -> Found:
    """Titles, totals or repeated headers were passed over."""
    return skipped_rows(case.model.counted.provenance)


def skipped_rows(provenance: Provenance) -> Found:
    totals = [{"source": one.name, one.unit: n} for one in provenance.files for n in one.totals]
    for kind, rows in provenance.skipped.items():
        yield {"kind": kind, "rows": rows} | ({"skipped_at": totals} if kind == "total" else {})


@check(severity="note")
def labels_merged(case: Case) -> Found:
    """Several spellings were read as one label."""
    model = case.single_label
    if groups := model.task.merged if model else case.model.counted.provenance.merged:
        yield {"spellings": list(groups[0]), "groups": len(groups)}


@check("scores", severity="note")
def score_is_confidence(case: Case) -> Found:
    """The score is confidence in the predicted class."""
    if (model := case.model).score_is_confidence:
        kind = "many_classes" if model.only_calibration else "converted"
        yield {"kind": kind, "column": model.counted.layout.score[0]}


@check("scores", severity="note")
def scores_binned(case: Case) -> Found:
    """`--max-bins` was reached; `auc_error` bounds the error of ROC AUC."""
    scores = case.model.scores
    if isinstance(scores, OneScore) and (grid := scores.table.grid) and grid.dropped_bits:
        ranking = scores.main_ranking
        # A pair that shares a bin counts as half right, so it is off by a half at most.
        tied = float(ranking.sum_steps(lambda s: inner(np.diff(s.tp), np.diff(s.fp))))
        pairs = ranking.positives.total * ranking.negatives.total
        yield {"max_bins": grid.max_bins, "auc_error": tied / pairs / 2 if pairs else 0.0}


def _true_clusters(model: Model) -> Ints:
    """For each class, the clusters in which it is true of some row."""
    classes = len(model.labels)
    if isinstance(model, SingleLabel):
        found = model.clusters_in(model.task.truth, classes)
        return model.true_rows if found is None else found
    if parts := model.counts and model.per_class_confusion().parts:
        return np.bincount(parts.group[parts.counts.support[:, 1] > 0], minlength=classes)
    return model.true_rows
