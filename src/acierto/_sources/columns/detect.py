"""Settle which column plays which role: those that the user named, and the rest by detection."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import replace

from acierto._errors import InputError, refusal
from acierto._labels.naming import says_confidence
from acierto._sources.columns import column_names as names
from acierto._sources.columns.class_scores import one_hot_scores, score_families
from acierto._sources.columns.column_evidence import (
    agreement,
    follows_scores,
    is_cut_of,
    marks_answers,
    may_be_confidence,
)
from acierto._sources.columns.column_rivals import possible_predictions, refuse_predicted_truth
from acierto._sources.columns.column_values import Profile, Sample
from acierto._sources.table import Request, Table
from acierto._tally.schema import COLUMN_ROLES, Columns, Role

_MOST_COLUMNS_WHEN_COUNTED = 5


def resolve(table: Table, request: Request, sample: Sample | None = None) -> Columns:
    truth = None if request.truth is None else _find_truth(request.truth, table)
    columns = named_columns(table, request, truth or "")
    detector = _Detector(table, request, sample or Sample(table.sample))
    if truth is None:
        columns = replace(columns, truth=detector.truth(columns))
        detector.check_truth(columns)
    if not columns.predicted and not columns.score:
        columns = detector.with_outputs(columns)
    if columns.truth in (*columns.predicted, *columns.score):
        raise refusal("columns.same", column=columns.truth)
    if columns.count is None and columns.weight is None:
        columns = replace(columns, count=detector.count(columns))
    return columns


def named_columns(table: Table, request: Request, truth: str) -> Columns:
    """The columns that the user named for every role but the truth. Nothing is detected."""
    columns = Columns(truth)
    for role in COLUMN_ROLES:
        if role is not Role.TRUTH:
            found = (find_column(given, table.columns, table.name) for given in request.of(role))
            columns = columns.with_role(role, tuple(found))
    return columns


def free_columns(table: Table, columns: Columns) -> list[str]:
    """Those that have no role yet."""
    taken = set(columns.names_of(*COLUMN_ROLES))
    return [column for column in table.columns if column not in taken]


def find_column(given: str | int, columns: Sequence[str], source: str) -> str:
    """By exact name, then ignoring case and accents, then by position from 1."""
    text = str(given)
    if text in columns:
        return text
    alike = [column for column in columns if names.fold(column) == names.fold(text)]
    if len(alike) > 1:
        raise refusal("columns.alike", source=source, name=text, columns=alike)
    if alike:
        return alike[0]
    if text.isdecimal() and len(text) < 10 and 1 <= int(text) <= len(columns):
        return columns[int(text) - 1]
    folded = {names.fold(column): column for column in columns}
    if close := difflib.get_close_matches(names.fold(text), folded, n=1):
        guess = folded[close[0]]
        raise refusal("columns.misspelt", source=source, name=text, columns=columns, guess=guess)
    raise refusal("columns.unknown", source=source, name=text, columns=columns)


def find_models(table: Table, request: Request) -> Request:
    """The models to compare: several columns named as predictions, or else several as scores."""
    taken = {str(given) for role in COLUMN_ROLES if not role.repeats for given in request.of(role)}
    profile = Sample(table.sample).profile
    outputs = [
        column
        for column in table.columns
        if (names.says_predicted(column) or names.says_score(column))
        and not (column in taken or names.says_id(column) or names.says_detail(column))
    ]
    scores = tuple(c for c in outputs if profile(c).fractional and profile(c).probabilities)
    labels = tuple(c for c in outputs if not (profile(c).fractional or names.says_score(c)))
    if (len(labels) > 1) == (len(scores) > 1):
        raise refusal("compare.errors.which_models", columns=labels + scores or table.columns)
    if len(labels) > 1:
        return replace(request, predicted=labels)
    return replace(request, score=scores)


def with_detected_score(table: Table, columns: Columns, sample: Sample) -> Columns:
    """The score that goes with a prediction that the user named."""
    return _Detector(table, Request(needs_score=True), sample).with_outputs(columns)


def unread_predictions(table: Table, columns: Columns, sample: Sample) -> list[str]:
    """The columns with no role that may hold the model's predictions."""
    return _Detector(table, Request(), sample).unread_predictions(columns)


def _find_truth(given: str | int, table: Table) -> str:
    own = table.truth_columns
    if not own or (given not in own and given in own.values()):
        return find_column(given, table.columns, table.name)
    return own[find_column(given, list(own), table.name)]


class _Detector:
    """Weighs names and values together, and asks for the values only when they are needed."""

    def __init__(self, table: Table, request: Request, sample: Sample) -> None:
        self._table = table
        self._request = request
        self._truth_file = {name: own for own, name in table.truth_columns.items()}
        self._sample = sample
        self._profile = sample.profile

    def _without_ids(self, candidates: Iterable[str]) -> list[str]:
        return [c for c in candidates if not names.says_id(c) and not self._is_index(c)]

    def _is_index(self, column: str) -> bool:
        values = self._profile(column)
        firsts = (self._table.columns[0], next(iter(self._truth_file), None))
        first = column in firsts and len(self._table.columns) > 2
        return values.unique and not values.fractional and (first or values.filled > 20)

    def truth(self, columns: Columns) -> str:
        free = free_columns(self._table, columns)
        if self._truth_file:
            return self._truth_in_own_file([c for c in free if c in self._truth_file])
        outputs = [c for c in free if names.says_predicted(c) or names.says_score(c)]
        rest = [c for c in free if c not in outputs]
        outputs = [*columns.predicted, *columns.score] or outputs
        subjects = {names.subject(output) for output in outputs} - {()}
        named = [
            c
            for c in rest
            if names.says_truth(c) or (names.subject(c) in subjects and self._is_base(c, outputs))
        ]
        if len(named) == 1:
            return named[0]
        predictions = [self._profile(c) for c in outputs if not self._profile(c).fractional]

        def agrees(column: str) -> bool:
            return any(self._profile(column).labels & other.labels for other in predictions)

        if named:
            named = [c for c in named if not self._profile(c).fractional] or named
            return self._only("truth", [c for c in named if agrees(c)] or named)
        labels = [c for c in self._without_ids(rest) if not self._profile(c).fractional]
        hinted = [c for c in labels if names.hints_truth(c) and (agrees(c) or not predictions)]
        return self._only("truth", hinted or self._truth_by_values(labels, predictions, rest))

    def check_truth(self, columns: Columns) -> None:
        """Refuse a detected truth that may be the model's own prediction."""
        truth, free = columns.truth, free_columns(self._table, columns)
        if self._truth_file or self._request.multilabel or names.rules_out_prediction(truth):
            return
        if columns.predicted or self._named_predictions(free, self._profile(truth)):
            return
        models = [[score] for score in columns.score or self._named_scores(free, ())]
        models += score_families(self._sample, truth, columns.score or free)
        rivals = self._without_ids([*free, *columns.by])
        refuse_predicted_truth(self._sample, self._table.name, truth, rivals, models)

    def unread_predictions(self, columns: Columns) -> list[str]:
        free = [
            c
            for c in (*free_columns(self._table, columns), *columns.by)
            if c not in self._truth_file
        ]
        return possible_predictions(self._sample, columns.truth, self._without_ids(free))

    def _is_base(self, column: str, outputs: Sequence[str]) -> bool:
        """Whether an output is named after it, as churn_pred is. For X_score, X must be binary."""
        return not self._profile(column).fractional and any(
            names.subject(output) == names.subject(column)
            and (names.says_predicted(output) or self._profile(column).binary)
            for output in outputs
        )

    def _truth_by_values(
        self, labels: Sequence[str], predictions: Sequence[Profile], rest: Sequence[str]
    ) -> list[str]:
        if predictions:
            return self._lookalikes(labels, predictions)
        # Nothing but one column of 0 and 1 beside the scores.
        if len(labels) == 1 and len(self._without_ids(rest)) <= 2:
            return [c for c in labels if self._profile(c).binary]
        return []

    def _lookalikes(self, candidates: Sequence[str], known: Sequence[Profile]) -> list[str]:
        """Columns with the same classes. Any feature may hold 0 and 1, so those must be alone."""
        alike = [c for c in candidates if any(map(self._profile(c).resembles, known))]
        if len(candidates) == 1:
            return alike
        return [c for c in alike if not self._profile(c).generic]

    def _truth_in_own_file(self, free: Sequence[str]) -> str:
        own = self._truth_file
        labels = [c for c in free if not names.says_id(own[c])]
        if len(labels) > 1:
            labels = [c for c in labels if not self._is_index(c)] or labels
        named = [c for c in labels if names.says_truth(own[c])]
        shared = [c for c in labels if own[c] != c]  # the predictions have a column of that name
        return self._only("truth", named or shared or labels)

    def with_outputs(self, columns: Columns) -> Columns:
        free = [c for c in free_columns(self._table, columns) if c not in self._truth_file]
        truth = self._profile(columns.truth)
        flags = one_hot_scores(self._sample, columns.truth, free)
        predicted = self._named_predictions([c for c in free if c not in flags], truth)
        scores = self._scores([c for c in free if c not in predicted], columns.truth, predicted)
        scores = scores or flags
        if len(scores) == 1 and self._marks_answers(scores[0], columns):
            free.remove(scores.pop())
        if not predicted and (self._truth_file or not scores):
            predicted = self._unnamed_predictions(
                [c for c in free if c not in scores], columns.truth
            )
            predicted = [c for c in predicted if self._goes_with(c, scores, columns.truth)]
        if not predicted and not scores:
            scores = self._unnamed_score(free)
        if self._request.needs_score:
            if not scores:
                raise self._not_found("score")
        elif predicted or not scores:
            columns = replace(columns, predicted=(self._only("predicted", predicted),))
        return replace(columns, score=tuple(scores))

    def _goes_with(self, column: str, scores: Sequence[str], truth: str) -> bool:
        """Beside scores, a column that is not named as a prediction may be a feature, or a copy."""
        sample, values = self._sample, self._profile(column)
        if not scores:
            return True
        if len(scores) == 1 and may_be_confidence(sample, scores[0], truth, column):
            return True
        if agreement(sample, column, truth) == 1:
            return any(is_cut_of(sample, column, score) for score in scores)
        if column == self._truth_file.get(truth) or names.hints_truth(column):
            return True
        if not self._may_predict(column, self._profile(truth)):
            return False
        if not (values.varies and values.generic):
            return True
        follows = follows_scores(sample, column, scores)
        if follows is None and self._request.hides_names:
            raise refusal("columns.prediction_or_feature", source=self._table.name, column=column)
        return follows is not False

    def _marks_answers(self, score: str, columns: Columns) -> bool:
        answers = self.unread_predictions(replace(columns, score=(score,)))
        return any(marks_answers(self._sample, score, columns.truth, c) for c in answers)

    def _named_predictions(self, free: Sequence[str], truth: Profile) -> list[str]:
        named = [c for c in free if names.says_predicted(c) and not names.says_score(c)]
        named = [c for c in named if self._holds_labels(c, truth) and not names.says_detail(c)]
        if len(named) > 1:  # the class's name beside its number, say
            return [c for c in named if self._may_predict(c, truth)] or named
        return named

    def _unnamed_score(self, free: Sequence[str]) -> list[str]:
        others = self._without_ids(free)
        if len(others) != 1 or self._request.multilabel:
            return []
        values = self._profile(others[0])
        return others if values.fractional and (values.probabilities or self._truth_file) else []

    def _may_predict(self, column: str, truth: Profile) -> bool:
        values = self._profile(column)
        is_id = "id" in names.words(column) and values.unique
        return not is_id and bool(values.labels & truth.labels)

    def _holds_labels(self, column: str, truth: Profile) -> bool:
        values = self._profile(column)
        return self._request.multilabel or truth.fractional or not values.fractional

    def _unnamed_predictions(self, free: Sequence[str], truth_column: str) -> list[str]:
        truth, own_name = self._profile(truth_column), self._truth_file.get(truth_column)
        labels = [c for c in self._without_ids(free) if self._holds_labels(c, truth)]
        if not self._truth_file:
            return self._lookalikes([c for c in labels if not names.says_truth(c)], [truth])
        # A competition entry names its predictions as the answers are named.
        alike = [c for c in labels if c == own_name or names.says_truth(c)]
        alike = [c for c in alike if self._may_predict(c, truth)]
        # Any other column that both files have is a feature.
        unshared = [c for c in labels if c not in self._truth_file.values()] or labels
        return alike or (unshared if len(unshared) == 1 else self._lookalikes(unshared, [truth]))

    def _scores(self, free: Sequence[str], truth: str, predicted: Sequence[str]) -> list[str]:
        if self._request.multilabel:
            return []
        families = score_families(self._sample, truth, free)
        if len(families) > 1:
            raise self._several("score", [column for family in families for column in family])
        if families:
            return families[0]
        found = self._named_scores(free, predicted)
        return [self._only("score", found)] if found else []

    def _named_scores(self, free: Sequence[str], predicted: Sequence[str]) -> list[str]:
        named = [
            c
            for c in free
            if (names.says_score(c) or (names.says_predicted(c) and self._profile(c).fractional))
            and self._profile(c).numeric
            and not (names.says_id(c) or names.says_detail(c) or self._rates_the_run(c, predicted))
        ]
        # A name such as credit_score may be a feature's: it needs probabilities, or no rival.
        likely = [c for c in named if not names.subject(c) or self._profile(c).probabilities]
        return likely or ([] if predicted else named)

    def _rates_the_run(self, column: str, predicted: Sequence[str]) -> bool:
        """A column such as f1_score, which holds one value while the predictions vary."""
        if not names.subject(column) or says_confidence(column) or self._profile(column).varies:
            return False
        return any(self._profile(answers).varies for answers in predicted)

    def count(self, columns: Columns) -> str | None:
        """A column such as `n` in a table that lists each combination of labels once."""
        free = free_columns(self._table, columns)
        named = [c for c in free if names.says_count(c)]
        narrow = len(self._table.columns) <= _MOST_COLUMNS_WHEN_COUNTED
        if len(named) != 1 or columns.score or not narrow:
            return None
        groups = [*columns.keys, *self._without_ids(c for c in free if c != named[0])]
        rows = list(zip(*(map(str, self._sample.values[column]) for column in groups), strict=True))
        values = self._profile(named[0])
        numbering = any(values.numbers == tuple(range(n, len(rows) + n)) for n in (0, 1))
        measured = any(self._profile(c).fractional for c in groups)
        once_each = len(set(rows)) == len(rows)
        return named[0] if once_each and values.numeric and not (numbering or measured) else None

    def _only(self, role: str, candidates: Sequence[str]) -> str:
        if not candidates:
            raise self._not_found(role)
        if len(candidates) > 1:
            raise self._several(role, candidates)
        return candidates[0]

    def _several(self, role: str, candidates: Sequence[str]) -> InputError:
        return refusal(f"columns.several_{role}", source=self._table.name, columns=candidates)

    def _not_found(self, role: str) -> InputError:
        columns = self._table.columns
        if not any(map(len, self._sample.values.values())):
            return refusal("columns.no_rows", source=self._table.name)
        if list(columns) == [str(position + 1) for position in range(len(columns))]:
            return refusal("columns.no_header", source=self._table.name, count=len(columns))
        return refusal(f"columns.no_{role}", source=self._table.name, columns=columns)
