"""What the reader should be told about a model and about how its rows were read."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from acierto._analysis.evaluate.baselines import Baselines
from acierto._analysis.model.calibration import error_by_chance, reliability
from acierto._analysis.model.multilabel import Multilabel
from acierto._analysis.model.scores import OneScore, score_range
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.subject import FEW_CLUSTERS, Subject
from acierto._analysis.model.thresholds import counts_at
from acierto._analysis.records import Estimate, Finding
from acierto._analysis.stray_labels import about_strays
from acierto._labels.renaming import looks_like_placeholder
from acierto._labels.spelling import similar
from acierto._measures.counts import Counts
from acierto._measures.measure import Family
from acierto._measures.metric import Metric
from acierto._tally.amounts import inner
from acierto._tally.counted import DEFAULT_THRESHOLD, Provenance
from acierto._types import Ints, Label, Mask

_MISLEADING_GAP = 0.10
_FEW_EXAMPLES = 10
_MISCALIBRATED = 0.05
_NEARLY_NONE = 0.10  # rows given an answer, as a share of those that deserve it
_ROUNDING = 1e-12
_LABELS_KEPT = 100  # in a finding's values; `classes` has the full count

# Most serious first: what may make the figures wrong, then what they say, then their limits.
_ORDER = (
    *("no_threshold_fits", "labels_shifted", "never_true", "score_reversed", "score_disagrees"),
    *("labels_similar", "invalid_predictions", "amount_reveals_truth"),
    *("rows_repeat", "threshold_misses", "no_skill", "rule_may_not_hold"),
    *("no_better_than_trivial", "below_baseline", "accuracy_misleads", "class_never_predicted"),
    *("weak_slice", "weak_spot", "scores_shifted", "prevalence_changed", "outcomes_unknown"),
    *("miscalibrated", "scores_are_labels", "scores_not_normalised"),
    *("threshold_needed", "positive_assumed", "order_assumed", "rows_dropped"),
    *("missing_as_wrong", "few_clusters", "few_examples", "undefined_metric"),
)


def most_serious_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    def place(finding: Finding) -> tuple[bool, int]:
        rank = _ORDER.index(finding.code) if finding.code in _ORDER else len(_ORDER)
        return finding.severity != "warning", rank

    return tuple(sorted(findings, key=place))


def warning(code: str, /, **values: Any) -> Finding:
    return Finding(code, "warning", values)


def note(code: str, /, **values: Any) -> Finding:
    return Finding(code, "note", values)


def about_skipping(provenance: Provenance) -> list[Finding]:
    return [note("rows_skipped", kind=kind, rows=rows) for kind, rows in provenance.skipped.items()]


def about_input(subject: Subject, estimates: Mapping[str, Estimate]) -> Iterator[Finding]:
    """What every command says of a model's rows, labels and scores."""
    yield from _about_reading(subject)
    if isinstance(subject, SingleLabel):
        yield from _about_single_labels(subject)
    for values in zip(*subject.groups.values, strict=True) if subject.groups else ():
        yield from _lookalikes(list(dict.fromkeys(values)))
    yield from _few_examples(subject)
    if (area := ranking_area(estimates)) and area.high < 0.5:
        yield warning("score_reversed", roc_auc=area.value)
    elif isinstance(subject, SingleLabel) and subject.disagreement is not None:
        column = subject.counted.layout.score[subject.rule.positive_column]
        yield warning("score_disagrees", column=column, backwards=subject.disagreement)
    if isinstance(subject.scores, OneScore):
        yield from _about_one_score(subject.scores)


def _few_examples(subject: Subject) -> Iterator[Finding]:
    """Ten rows of one patient are one example."""
    examples, unit = subject.true_rows, {"kind": "rows"}
    if (column := subject.counted.layout.cluster) is not None:
        examples, unit = _true_clusters(subject), {"kind": "clusters", "column": column}
    if (few := examples < _FEW_EXAMPLES).any():
        yield warning("few_examples", **_classes(subject, few), fewest=int(examples.min()), **unit)


def _true_clusters(subject: Subject) -> Ints:
    """For each class, the clusters in which it is true of some row."""
    classes = len(subject.labels)
    if isinstance(subject, SingleLabel):
        found = subject.clusters_in(subject.settled.truth, classes)
        return subject.true_rows if found is None else found
    if parts := subject.counts and subject.per_class_confusion().parts:
        return np.bincount(parts.group[parts.counts.support[:, 1] > 0], minlength=classes)
    return subject.true_rows


def _few_clusters(subject: Subject) -> Iterator[Finding]:
    if subject.clusters is None or (equal := subject.equal_clusters) is None:
        return
    values = {"clusters": subject.clusters, "column": subject.counted.layout.cluster}
    if subject.clusters < FEW_CLUSTERS:
        yield warning("few_clusters", kind="few", **values)
    elif round(equal) < FEW_CLUSTERS:
        yield warning("few_clusters", kind="uneven", effective=round(equal), **values)


def _about_reading(subject: Subject) -> Iterator[Finding]:
    provenance = subject.counted.provenance
    invalid = subject.settled.dropped_as_invalid if isinstance(subject, SingleLabel) else 0
    if missing := provenance.dropped - invalid:
        share = missing / (provenance.dropped + subject.counted.rows)
        yield warning("rows_dropped", rows=missing, share=share)
    if provenance.assumed_encoding:
        yield note("encoding_assumed", encoding=provenance.assumed_encoding)
    if provenance.repeated:
        column, values = provenance.repeated
        yield warning("rows_repeat", column=column, values=values, rows=subject.counted.rows)
    yield from _few_clusters(subject.as_given)
    for kind, columns in provenance.unused.items():
        tell = warning if kind == "predictions" else note
        yield tell("columns_unused", kind=kind, columns=list(columns))
    yield from about_skipping(provenance)
    yield from _merged(provenance.merged)
    yield from _lookalikes(subject.labels)


def _about_single_labels(subject: SingleLabel) -> Iterator[Finding]:
    settled, scores = subject.settled, subject.scores
    yield from _merged(settled.merged)
    if settled.shifted:
        yield warning("labels_shifted", **settled.shifted)
    yield from about_strays(settled)
    if settled.missing_as_wrong:
        kind = "two_classes" if subject.task == "binary" else "many_classes"
        yield warning("missing_as_wrong", kind=kind, rows=settled.missing_as_wrong)
    if subject.positive_assumed:
        yield warning("positive_assumed", positive=subject.positive_label)
    if subject.rule.confidence_scale:
        kind = "many_classes" if subject.only_calibration else "converted"
        yield note("score_is_confidence", kind=kind, column=subject.counted.layout.score[0])
    if scores and settled.score_classes is not None and not scores.are_probabilities:
        yield warning("scores_not_normalised")


def about_model(
    subject: Subject, metrics: Sequence[Metric], estimates: Mapping[str, Estimate]
) -> list[Finding]:
    """Its input, and why some metrics are absent or undefined, or rest on an assumption."""
    found = list(about_input(subject, estimates))
    cells = subject.counted.label_cells or subject.counted.cells
    if subject.counts is None and cells.scores:
        least, most = score_range(cells.scores)
        found.append(warning("threshold_needed", least=least, most=most))
    # Distances between classes mean nothing in an order that only the alphabet gave.
    names = [metric.name for metric in metrics if metric.measure.family is Family.MATRIX]
    has_order = names and len(subject.labels) > 2
    if has_order and isinstance(subject, SingleLabel) and subject.settled.order_assumed:
        labels = list(subject.labels[:_LABELS_KEPT])
        found.append(warning("order_assumed", metrics=names, labels=labels))
    return [*found, *_about_undefined(subject, metrics, estimates)]


def about_labels(
    subject: Subject, estimates: Mapping[str, Estimate], baselines: Baselines
) -> Iterator[Finding]:
    counts = subject.counts
    if counts is None:
        return
    accuracy = estimates["accuracy"].value
    if (never := (counts.flagged == 0) & (counts.support > 0)).any():
        named = _classes(subject, never)
        marks = [label for label in named["labels"] if looks_like_placeholder(label)]
        if marks:
            yield warning("class_never_predicted", kind="placeholder", label=marks[0], **named)
        if len(marks) < named["classes"]:
            yield warning("class_never_predicted", kind="plain", **named)
    if subject.task == "multilabel":
        loss, baseline = estimates["hamming_loss"].value, baselines["nothing"]["hamming_loss"]
        if baseline <= loss + _ROUNDING:
            yield warning("below_baseline", kind="multilabel", hamming_loss=loss, baseline=baseline)
        return
    balanced, majority = estimates["balanced_accuracy"].value, baselines["majority"]["accuracy"]
    if accuracy - balanced >= _MISLEADING_GAP - _ROUNDING:
        yield warning("accuracy_misleads", accuracy=accuracy, balanced_accuracy=balanced)
    if majority >= accuracy - _ROUNDING:
        commonest = subject.labels[int(subject.support.argmax())]
        values = {"accuracy": accuracy, "baseline": majority, "label": commonest}
        yield warning("below_baseline", kind="commonest", **values)
    mcc = estimates["mcc"]
    limits = {"mcc": mcc.value, "low": mcc.low, "high": mcc.high}
    has_gaps = isinstance(subject, SingleLabel) and subject.settled.unanswered
    if mcc.high < 0:
        yield warning("no_skill", kind="worse_with_gaps" if has_gaps else "worse", **limits)
    elif ranks_with_skill(estimates):
        return  # the fault is in how the scores became answers, not in the model
    elif mcc.low <= 0:
        yield warning("no_skill", kind="unproven", **limits)
    elif mcc.reason == "one_predicted_class":
        yield warning("no_skill", kind="constant_with_gaps" if has_gaps else "constant")


def ranking_area(estimates: Mapping[str, Estimate]) -> Estimate | None:
    return estimates.get("roc_auc") or estimates.get("roc_auc_macro")


def ranks_with_skill(estimates: Mapping[str, Estimate]) -> bool:
    area = ranking_area(estimates)
    return area is not None and area.low > 0.5


def about_default_threshold(
    subject: Subject, estimates: Mapping[str, Estimate]
) -> Iterator[Finding]:
    """The scores rank well, but a cut at 0.5 (ours or the model's) flags nearly none or all."""
    scores, counts = subject.scores, subject.counts
    is_default = subject.counted.settings.threshold is None
    area = ranking_area(estimates)
    if not (is_default and counts and scores and area and ranks_with_skill(estimates)):
        return
    if isinstance(scores, OneScore) and scores.are_probabilities and not _are_labels(scores):
        given = counts.of(scores.positive_index)
        cut = counts_at(scores.main_ranking, np.array([DEFAULT_THRESHOLD])).of(0)
    elif subject.task == "multilabel" and subject.threshold is not None:
        given = cut = counts.map(np.sum)
    else:
        return
    if (side := _one_sided(cut)) and side == _one_sided(given):
        yield warning(
            "threshold_misses",
            kind="multilabel" if subject.task == "multilabel" else side,
            roc_auc=area.value,
            share=round(float(cut.flagged / cut.total), 12),  # sums of weights leave rounding
        )


def _one_sided(counts: Counts) -> str | None:
    """Whether nearly no rows are flagged, or nearly all, for how many are positive."""
    if counts.flagged <= _NEARLY_NONE * counts.support:
        return "too_few"
    return "too_many" if counts.fn + counts.tn <= _NEARLY_NONE * (counts.fp + counts.tn) else None


def _about_undefined(
    subject: Subject, metrics: Sequence[Metric], estimates: Mapping[str, Estimate]
) -> Iterator[Finding]:
    by_reason: dict[str | None, list[str]] = {}
    for name, estimate in estimates.items():
        if math.isnan(estimate.value):
            by_reason.setdefault(estimate.reason, []).append(name)
    for reason, names in by_reason.items():
        yield note("undefined_metric", kind="value", metrics=names, reason=reason)
    averaged = [
        m for m in metrics if m.average in ("macro", "weighted") and not m.true_classes_only
    ]
    of_counts = {m.plain_name: m.measure for m in averaged if m.measure.family is Family.CLASS}
    if (counts := subject.counts) and of_counts:
        occurs = counts.support + counts.fp > 0
        for name, measure in of_counts.items():
            if (gap := np.isnan(measure(counts)) & occurs).any():
                yield note(
                    "undefined_metric", kind="as_zero", metrics=[name], **_classes(subject, gap)
                )
        if not occurs.all():
            yield note("undefined_metric", kind="left_out", **_classes(subject, ~occurs))
    if subject.scores and any(m.measure.family is Family.CURVE for m in averaged):
        has_curve = np.array([ranking.has_both_classes for ranking in subject.scores.rankings])
        if not has_curve.all():
            yield note("undefined_metric", kind="no_curve", **_classes(subject, ~has_curve))
    if isinstance(subject, Multilabel):
        for metric in (metric for metric in metrics if metric.average == "samples"):
            is_undefined = np.isnan(metric.measure(subject.by_row))
            if rows := subject.counted.cells.amounts.rows[is_undefined].sum():
                yield note("undefined_metric", kind="rows", metrics=[metric.name], rows=int(rows))


def about_calibration(subject: Subject, estimates: Mapping[str, Estimate]) -> Iterator[Finding]:
    if not (subject.scores and subject.scores.are_probabilities):
        return
    if isinstance(subject, SingleLabel) and subject.disagreement is not None:
        return  # recalibrating would not mend a score from other rows
    ranking = subject.scores.main_ranking
    table, error = reliability(ranking), estimates["calibration_error"].value
    if error > _MISCALIBRATED and error > error_by_chance(ranking, table, subject.sampling):
        mass, worst = table.mass.sum(), np.abs(table.observed - table.expected).argmax()
        yield warning(
            "miscalibrated",
            kind="confidence" if subject.task == "multiclass" else "score",
            calibration_error=error,
            mean_score=float(table.expected.sum() / mass),
            observed=float(table.observed.sum() / mass),
            bin_score=float(table.expected[worst] / table.mass[worst]),
            bin_observed=float(table.observed[worst] / table.mass[worst]),
        )


def _about_one_score(scores: OneScore) -> Iterator[Finding]:
    ranking, grid = scores.main_ranking, scores.table.grid
    if _are_labels(scores):
        yield warning("scores_are_labels")
    if grid and grid.dropped_bits:
        # A pair that shares a bin counts as half right, so it is off by a half at most.
        tied = float(ranking.sum_steps(lambda s: inner(np.diff(s.tp), np.diff(s.fp))))
        pairs = ranking.positives.total * ranking.negatives.total
        yield note(
            "scores_binned", max_bins=grid.max_bins, auc_error=tied / pairs / 2 if pairs else 0.0
        )


def _are_labels(scores: OneScore) -> bool:
    runs = (run.values for run in scores.main_ranking)
    between = any(run.searchsorted(0, "right") < run.searchsorted(1) for run in runs)
    return scores.are_probabilities and not between and not scores.table.is_binned


def _lookalikes(labels: Sequence[Label]) -> Iterator[Finding]:
    if groups := similar(labels):
        yield warning("labels_similar", labels=groups[0], groups=len(groups))


def _merged(groups: Sequence[Sequence[str]]) -> Iterator[Finding]:
    if groups:
        yield note("labels_merged", spellings=list(groups[0]), groups=len(groups))


def _classes(subject: Subject, chosen: Mask) -> dict[str, Any]:
    places = np.flatnonzero(chosen)
    return {"labels": [subject.labels[at] for at in places[:_LABELS_KEPT]], "classes": len(places)}
