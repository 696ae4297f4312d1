"""The public face of a policy, for a service that has scores and nothing but NumPy."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from acierto._errors import refusal
from acierto._labels.naming import find_label
from acierto._labels.renaming import renamed
from acierto._messages import Option
from acierto._output import PathLike
from acierto._policy.given_columns import check_aligned, in_policy_order
from acierto._policy.record import PolicyRecord, Scored
from acierto._policy.rules import Accept, CheapestAction, LabelThresholds, PricedRows
from acierto._policy.storage import load_policy, policy_from
from acierto._tally.precision import ScoreType
from acierto._tally.schema import Role, Valid
from acierto._types import Array, Floats, Ints, Label

_NARROW: dict[Any, ScoreType] = {np.float16: "float16", np.float32: "float32"}


@dataclass(frozen=True, repr=False)
class Policy:
    """A decision, kept to be used on later rows.

    >>> import acierto
    >>> acierto.decide([0, 1, 0, 1], score=[0.2, 0.3, 0.6, 0.9]).save("policy.json")
    >>> acierto.Policy.load("policy.json").predict([0.25, 0.3, 0.8]).tolist()
    [0, 1, 1]
    """

    _record: PolicyRecord
    _paths: tuple[str, ...] = ()  # the files that it came from, which no output may replace

    @classmethod
    def load(cls, path: PathLike | Mapping[str, Any]) -> Self:
        """From the JSON file that `decide` saved, or from the dict that it holds."""
        if isinstance(path, Mapping):
            return cls(policy_from(path, "policy"))
        return cls(load_policy(path), (os.fspath(path),))

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in the order that the columns of `scores` must follow."""
        return self._record.labels

    def predict(
        self,
        scores: Any,
        *,
        predicted: Any = None,
        gain: Any = None,
        cost: Any = None,
        miss_cost: Any = None,
    ) -> Any:
        """What to do with each row, or with a single one.

        That is its class, or its cheapest action, or a mask of its labels; under `accept`, whether
        its answer is accepted. A budget stands as its threshold, since rows come one at a time.

        Args:
            scores: the positive class's score, or a column for each of `labels`. Those of a frame
                are taken by name.
            predicted: the model's answers, if the decision read them.
            gain, cost, miss_cost: each row's amount, for the prices that were columns.
        """
        record = self._record
        rows, is_single = self._rows(scores, predicted)
        amounts = {"gain": gain, "cost": cost, "miss_cost": miss_cost}
        if record.price_columns or not (gain is cost is miss_cost is None):
            check_aligned(scores=scores, **amounts)
            rows = rows._replace(amounts=self._amounts(amounts, len(rows.scores)))
        chosen = record.choose(rows)
        actions = chosen if self._actions is None else self._actions.take(chosen)
        return actions[0] if is_single else actions

    def probability(self, scores: Any, *, predicted: Any = None) -> Any:
        """The scores after any recalibration: the positive class's, or a column for each label."""
        if not self._record.has_probabilities:
            raise refusal("policy.errors.no_probabilities")
        rows, is_single = self._rows(scores, predicted)
        found = self._record.probability(rows)
        return found[0] if is_single else found

    def __repr__(self) -> str:
        return f"Policy({self._record.rule})"

    @cached_property
    def _actions(self) -> Array | None:
        record, rule = self._record, self._record.rule
        if isinstance(rule, Accept | LabelThresholds):
            return None
        names = record.labels if record.positive_index else record.labels[::-1]
        names = rule.actions if isinstance(rule, CheapestAction) else names
        is_plain = set(map(type, names)) in ({int}, {bool}, {float}, {str})
        return np.array(names) if is_plain else np.fromiter(names, object)

    def _rows(self, scores: Any, predicted: Any) -> tuple[Scored, bool]:
        """The rows, and whether a single one was given bare."""
        record, width = self._record, len(self._record.columns.score)
        if predicted is not None:
            check_aligned(scores=scores, predicted=predicted)
        first = scores[0] if type(scores) is list and scores else scores
        is_bare = type(first) in (float, int, list, np.ndarray) or isinstance(first, np.generic)
        given = _numbers(scores if is_bare else in_policy_order(scores, record), "scores")
        is_single = given.ndim == (width > 1)
        values = given[None] if is_single else given
        if width == 1 and values.ndim == 1:
            values = values[:, None]
        elif width == 1 and values.shape[1:] == (2,) and not record.scale.confidence_out_of:
            values = values[:, record.positive_index or 0, None]
        if values.shape[1:] != (width,):
            shape = {"shape": str(given.shape), "labels": record.labels, "width": width}
            raise refusal("policy.errors.shape", **shape)
        values = values.astype(np.float64, copy=False)
        answers = self._answers(predicted, len(values))
        _check(values if answers is None else values[answers >= 0], record.scale.valid, "scores")
        return Scored(values, answers, {}, _NARROW.get(given.dtype.type, "float64")), is_single

    def _answers(self, predicted: Any, rows: int) -> Ints | None:
        record = self._record
        if predicted is None:
            if isinstance(record.rule, Accept) and record.scale.confidence_out_of:
                return np.zeros(rows, np.int64)  # every answer is taken to be a class
            if record.columns.predicted is not None:
                raise refusal("policy.errors.needs", option=Option("predicted"))
            return None
        if record.columns.predicted is None:
            raise refusal("policy.errors.takes_no", option=Option("predicted"))
        answers = np.atleast_1d(np.asarray(predicted, object)).tolist()
        if len(answers) != rows:
            raise refusal("policy.errors.length", name="predicted", length=len(answers), rows=rows)
        places = classes_of(record, answers)
        if -1 in places and not isinstance(record.rule, Accept):
            stray = answers[places.argmin()]
            raise refusal("policy.errors.other_answer", value=stray, labels=record.labels)
        return places

    def _amounts(self, given: Mapping[str, Any], rows: int) -> dict[str, Floats]:
        record, amounts = self._record, {}
        for name, value in given.items():
            if value is None:
                if name in record.price_columns and isinstance(record.rule, PricedRows):
                    raise refusal("policy.errors.needs", option=Option(name))
            elif name not in record.price_columns:
                raise refusal("policy.errors.takes_no", option=Option(name))
            else:
                amounts[name] = values = _numbers(value, name).astype(np.float64, copy=False)
                if values.shape not in ((), (rows,)):
                    raise refusal("policy.errors.length", name=name, length=values.size, rows=rows)
                _check(values, Role(name).valid, name)
        return amounts


def classes_of(policy: PolicyRecord, answers: list[Label]) -> Ints:
    """The class of each answer, read as the decision read its own, or -1 where it is none."""
    levels = list(dict.fromkeys(answers))
    names = renamed([levels], policy.rename, exact=policy.exact_labels)[0]
    found = (find_label(name, policy.labels, loosely=not policy.exact_labels) for name in names)
    places = {level: -1 if at is None else at for level, at in zip(levels, found, strict=True)}
    return np.array([places[answer] for answer in answers], np.int64)


def _numbers(given: Any, name: str) -> Array:
    try:
        values = np.asarray(given)
        return values if values.dtype.kind in "fiub" else values.astype(np.float64)
    except (TypeError, ValueError):
        raise refusal("policy.errors.not_numbers", name=name) from None


def _check(values: Floats, valid: Valid, name: str) -> None:
    if values.size == 1 and valid.least <= values.item() <= valid.most:  # a service's usual call
        return
    if (rejected := valid.rejects(values)).any():
        raise refusal("policy.errors.bad_number", name=name, value=float(values[rejected][0]))
