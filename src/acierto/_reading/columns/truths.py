"""The columns that could be the truth."""

from collections.abc import Sequence

from acierto._reading.columns import relations
from acierto._reading.columns.facts import Facts, narrowed
from acierto._reading.columns.predictions import named_predictions, respelt_classes
from acierto._reading.columns.scores import score_readings
from acierto._sources.columns import column_names as names
from acierto._sources.columns.column_values import Sample
from acierto._tally.schema import Columns

_RELATED = 0.3  # a kappa that an unrelated feature seldom reaches
_NARROW_MARGIN, _FEWEST_FOR_MARGIN = 0.05, 30  # a share of the scores' range, and rows


def possible_truths(facts: Facts, columns: Columns) -> list[str]:
    """Those named as the truth; or else whose name hints at it; or else that hold its classes."""
    free, own = facts.free(columns), facts.truth_file
    if own:
        return narrowed(
            [c for c in free if c in own and not names.says_id(own[c])],
            lambda c: names.says_truth(own[c]),
            lambda c: not facts.is_id(c),
            lambda c: own[c] != c,  # the predictions have a column of that name
        )
    rest = [c for c in free if not names.says_output(c)]
    outputs = [*columns.predicted, *columns.score] or list(filter(names.says_output, free))

    def is_whole(column: str) -> bool:
        return not facts.kind(column).fractional

    def is_predicted(column: str) -> bool:
        return any(facts.share_a_class(column, other) for other in filter(is_whole, outputs))

    def names_an_output(column: str) -> bool:
        """As churn does churn_pred. The X of X_score must hold yes and no."""
        about = [other for other in outputs if names.is_about(other, column)]
        return any(map(names.says_predicted, about)) or bool(about and facts.kind(column).binary)

    if named := [c for c in rest if names.says_truth(c) or (names_an_output(c) and is_whole(c))]:
        return narrowed(named, is_whole, is_predicted)
    labels, predictions = list(filter(facts.may_hold_classes, rest)), [*filter(is_whole, outputs)]
    hinted = [c for c in labels if names.hints_truth(c) and (not predictions or is_predicted(c))]
    if hinted := hinted or [
        c for c in labels if any(names.hints_prediction_of(o, c) for o in rest)
    ]:
        return hinted
    if predictions:
        return facts.lookalikes(rest, predictions)
    others = [c for c in rest if not facts.is_id(c)]  # one of these may be the score
    lone = [c for c in others if is_whole(c)]
    return lone if len(lone) == 1 and len(others) <= 2 and facts.kind(lone[0]).binary else []


def rival_truths(facts: Facts, columns: Columns) -> list[str]:
    """The columns that would be the truth, if the one called `Label` or `class` is the model's."""
    truth, free = columns.truth, facts.free(columns)
    if facts.truth_file or names.rules_out_prediction(truth) or columns.predicted:
        return []
    if named_predictions(facts, truth, free):
        return []
    unread = [c for c in (*free, *columns.by) if not names.says_score(c)]
    if not (others := list(filter(facts.may_hold_classes, unread))):
        return []
    models = score_readings(facts, truth, list(columns.score) or free)
    if not (models := models or [[score] for score in columns.score]):
        # With no score to go by, either column of a pair may be the truth.
        rivals = facts.lookalikes(free, [truth]) if names.has_word(truth, "label") else []
        rivals = [c for c in rivals if not names.has_word(c, "model", "predicted or feature")]
        return [c for c in rivals if not relations.is_copy(facts.drawn, c, truth)]
    for scores in models:
        if _is_refuted_at_once(facts.first, truth, scores):
            continue
        alike = [c for c in others if c not in scores and facts.share_most_classes(c, truth)]
        alike += respelt_classes(facts, truth, others)
        if rivals := [c for c in alike if _may_come_from(facts.drawn, truth, scores, c)]:
            return rivals
    return []


def _is_refuted_at_once(first: Sample, column: str, scores: Sequence[str]) -> bool:
    """Whether the first rows are enough to show that the scores did not produce a column."""
    if len(scores) > 1:
        return not relations.is_best_of(first, column, scores)
    return len(first.profile(column).labels) == 2 and not (
        relations.is_cut_of(first, column, scores[0])
        or relations.may_be_confidence(first, scores[0], column, column)
    )


def _may_come_from(sample: Sample, column: str, scores: Sequence[str], rival: str) -> bool:
    """Whether the scores seem to have produced `column`, which would leave `rival` as the truth."""
    own, other, score = sample.profile(column), sample.profile(rival), scores[0]
    if not own.varies:
        return True  # rows of one class rule nothing out
    if not other.resembles(own):
        sample = relations.respelt(sample, rival, like=column)
    if relations.is_copy(sample, column, rival):
        return False  # either gives the same figures
    shares_names = other.resembles(own) and not other.generic
    is_related = shares_names or relations.agreement(sample, column, rival) >= _RELATED
    if len(scores) > 1:
        return is_related and relations.is_best_of(sample, column, scores)
    if (margin := relations.margin(sample, column, score)) >= 0:
        # A perfect model leaves room between the classes. A threshold falls among the scores.
        return is_related or (margin < _NARROW_MARGIN and own.filled >= _FEWEST_FOR_MARGIN)
    is_high = relations.may_be_confidence(sample, score, rival, column)
    if not (is_high and sample.profile(score).fractional):
        return False
    if len(own.labels) > 2:
        return is_related
    is_surer = relations.surer_when_right(sample, score, rival, column)
    return is_surer or not relations.ranks_positives_first(sample, score, column)
