"""Other columns that hold the truth's classes: a prediction not yet read, or the real truth."""

from collections.abc import Sequence

from acierto._errors import refusal
from acierto._sources.columns import column_names as names
from acierto._sources.columns.column_evidence import (
    agreement,
    follows_scores,
    is_cut_at,
    is_cut_of,
    seems_predicted,
    surer_when_right,
)
from acierto._sources.columns.column_values import Profile, Sample
from acierto._tally.counted import DEFAULT_THRESHOLD
from acierto._tally.schema import Columns


def refuse_predicted_truth(
    sample: Sample,
    source: str,
    truth: str,
    candidates: Sequence[str],
    models: Sequence[Sequence[str]],
) -> None:
    """Refuse a truth that one model's scores seem to have produced, if it has a rival."""
    candidates = [c for c in candidates if not names.says_detail(c)]
    alike = _with_same_classes(sample, truth, candidates)
    alike += with_other_spelling(sample, truth, candidates)
    for scores in models:
        others = [c for c in alike if c not in scores]
        if rivals := [c for c in others if seems_predicted(sample, truth, c, scores)]:
            found = {"column": truth, "scores": scores, "rivals": rivals}
            raise refusal("columns.truth_may_be_prediction", source=source, **found)


def named_predictions(sample: Sample, classes: Profile, candidates: Sequence[str]) -> list[str]:
    """Columns that are named as predictions and hold some of these classes."""
    return [
        c
        for c in candidates
        if names.says_predicted(c) and not (names.says_score(c) or names.says_detail(c))
        if not sample.profile(c).fractional and sample.profile(c).labels & classes.labels
    ]


def possible_predictions(sample: Sample, truth: str, candidates: Sequence[str]) -> list[str]:
    """Columns with the truth's classes: those named as predictions, or as labels, or else any."""
    if named := named_predictions(sample, sample.profile(truth), candidates):
        return named
    labels = [c for c in candidates if not (names.says_score(c) or names.says_detail(c))]
    alike = _with_same_classes(sample, truth, labels)
    alike = [c for c in alike if not names.rules_out_prediction(c)]
    return [c for c in alike if names.hints_truth(c)] or alike


def unused_scores(
    sample: Sample | None, columns: Columns, candidates: Sequence[str]
) -> tuple[str, ...]:
    """Columns that look like the prediction's score: by name, or in a sample by their values."""
    predicted = columns.predicted[0]

    def is_named(column: str) -> bool:
        return names.says_score(column) and names.subject(column) in ((), names.subject(predicted))

    def goes_with_prediction(sample: Sample, column: str) -> bool:
        values = sample.profile(column)
        return (values.fractional and values.probabilities) and (
            is_cut_of(sample, predicted, column)
            or bool(surer_when_right(sample, column, columns.truth, predicted))
        )

    if sample is None:
        return tuple(filter(is_named, candidates))
    return tuple(column for column in candidates if goes_with_prediction(sample, column))


def otherwise_cut(sample: Sample, columns: Columns, candidates: Sequence[str]) -> tuple[str, ...]:
    """The predictions that none of these scores gives at the default threshold."""
    scores = columns.score
    if not all(score in sample.values and sample.profile(score).probabilities for score in scores):
        return ()
    return tuple(
        column
        for column in possible_predictions(sample, columns.truth, candidates)
        if names.says_predicted(column)
        or (follows_scores(sample, column, scores) and agreement(sample, column, columns.truth) < 1)
        if not any(is_cut_at(sample, column, score, DEFAULT_THRESHOLD) for score in scores)
    )


def with_other_spelling(sample: Sample, truth: str, candidates: Sequence[str]) -> list[str]:
    """The columns with as many classes as the truth, under other names."""
    classes = sample.profile(truth)
    return [
        column
        for column in candidates
        if len((values := sample.profile(column)).labels) == len(classes.labels) > 1
        and not (values.resembles(classes) or values.fractional or values.unique)
    ]


def _with_same_classes(sample: Sample, truth: str, candidates: Sequence[str]) -> list[str]:
    classes = sample.profile(truth)
    return [
        column
        for column in candidates
        if sample.profile(column).resembles(classes) and not sample.profile(column).fractional
    ]
