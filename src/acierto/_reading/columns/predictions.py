"""The columns that could be the prediction."""

from collections.abc import Sequence

from acierto._errors import refusal
from acierto._reading.columns import relations
from acierto._reading.columns.facts import Facts, narrowed
from acierto._sources.columns import column_names as names
from acierto._tally.schema import Columns

# How well a score must tell the classes of a column apart, as a ROC AUC.
AS_A_PREDICTION, _AS_A_FEATURE = 0.85, 0.7


def named_predictions(
    facts: Facts, truth: str, candidates: Sequence[str], *, are_sets: bool = False
) -> list[str]:
    """Columns of labels that are named as predictions. Decimals under such a name are scores."""
    # Beside a score, a prediction that opens with one class is not worth a second scan.
    kind = facts.first.profile if any(map(names.says_score, candidates)) else facts.kind
    named = list(filter(names.says_predicted_label, candidates))
    named = named or [c for c in candidates if names.hints_prediction_of(c, truth)]
    return narrowed(
        [c for c in named if are_sets or not kind(c).fractional or kind(truth).fractional],
        lambda c: facts.share_a_class(c, truth),  # the class's name beside its number, say
        lambda c: not ("id" in names.words(c) and facts.is_id(c)),
    )


def guessed_predictions(
    facts: Facts, truth: str, candidates: Sequence[str], *, are_sets: bool = False
) -> list[str]:
    """Where no column is named as the prediction, those that hold the truth's classes."""
    any_values = are_sets or facts.kind(truth).fractional
    labels = [c for c in candidates if any_values or not facts.kind(c).fractional]
    labels = [c for c in labels if not names.says_id(c)]
    if not (own := facts.truth_file):
        labels = [c for c in labels if not (names.says_truth(c) and names.rules_out_prediction(c))]
        return facts.lookalikes(labels, [truth])
    # A competition entry names its predictions as the answers are named.
    alike = [c for c in labels if c == own.get(truth) or names.says_truth(c)]
    alike = [c for c in alike if facts.share_a_class(c, truth) and not copies(facts, c, truth)]
    # Any other column that both files have is a feature.
    labels = narrowed(labels, lambda c: not facts.is_id(c), lambda c: c not in own.values())
    return alike or (labels if len(labels) == 1 else facts.lookalikes(labels, [truth]))


def copies(facts: Facts, column: str, truth: str) -> bool:
    return facts.every_row(lambda sample: relations.is_copy(sample, column, truth))


def goes_with_scores(
    facts: Facts, column: str, columns: Columns, *, must_be_sure: bool = False
) -> bool:
    """Beside scores, a column that is not named as a prediction may be a feature, or a copy."""
    sample, truth, scores = facts.drawn, columns.truth, columns.score
    if len(scores) == 1 and relations.may_be_confidence(sample, scores[0], truth, column):
        return True
    if copies(facts, column, truth):
        return any(relations.is_cut_of(sample, column, score) for score in scores)
    if column == facts.truth_file.get(truth) or names.hints_truth(column):
        return True
    values, is_shared = sample.profile(column), facts.share_a_class(column, truth)
    if not (is_shared and values.varies and values.generic):
        return is_shared
    ranking = max(relations.ranking(sample, column, score) for score in scores)
    if must_be_sure and _AS_A_FEATURE <= ranking < AS_A_PREDICTION:
        raise refusal("columns.prediction_or_feature", source=facts.table.name, column=column)
    return ranking >= _AS_A_FEATURE


def unread_columns(facts: Facts, columns: Columns) -> list[str]:
    """The columns that have no role, or only slice the rows, and could hold predictions."""
    return [
        column
        for column in (*facts.free(columns), *columns.by)
        if column not in facts.truth_file and facts.may_hold_classes(column)
        if not (names.says_score(column) or names.rules_out_prediction(column))
    ]


def unread_predictions(facts: Facts, truth: str, candidates: Sequence[str]) -> list[str]:
    """Those with the truth's classes: named as predictions, or else as labels, or else any."""
    named = [c for c in candidates if names.says_predicted(c) and facts.share_a_class(c, truth)]
    alike = named or [c for c in candidates if facts.share_most_classes(c, truth)]
    return narrowed(alike, names.hints_truth)


def respelt_classes(facts: Facts, truth: str, candidates: Sequence[str]) -> list[str]:
    """The columns with as many classes as the truth, under other names."""
    profile = facts.drawn.profile
    return [
        column
        for column in candidates
        if len(profile(column).labels) == len(profile(truth).labels) > 1
        and not (facts.share_most_classes(column, truth) or facts.is_id(column))
    ]
