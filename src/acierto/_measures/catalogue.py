"""Finding a metric by its name."""

import re
from functools import lru_cache
from typing import cast, get_args

from acierto._errors import InputError, refusal
from acierto._labels.spelling import fold
from acierto._measures import costs, recalibration  # noqa: F401  (they enter their measures)
from acierto._measures.labels import Prices, f_score, profit, recall
from acierto._measures.measure import MEASURES, Family, Measure
from acierto._measures.metric import Average, Metric
from acierto._measures.operating_point import BestAt, best_at, can_be_traded
from acierto._measures.scores import top_accuracy
from acierto._messages import LANGUAGES, sentences

_AVERAGED = re.compile(rf"(.+)_({'|'.join(get_args(Average))})")
_F_SCORE = re.compile(r"f([0-9]{1,6}(?:\.[0-9]{1,6})?)")
_TOP_ACCURACY = re.compile(r"top([1-9][0-9]{0,6})_accuracy")
_AT_LEVEL = re.compile(r"(.+?)_at_(.+)_([0-9]{0,6}\.?[0-9]{1,12})")
_BY_OTHER_NAME = {name: one for one in MEASURES.values() for name in one.other_names}
_LONGEST_ABBREVIATION = 3


def catalogue() -> list[Metric]:
    """One of each kind of metric, grouped by family."""
    names = [
        *MEASURES,
        "f1",
        "f2",
        "balanced_accuracy",
        "top2_accuracy",
        "sensitivity_at_specificity_0.95",
    ]
    return sorted(map(traits_of, [*names, "profit"]), key=_place)


@lru_cache(maxsize=512)
def find(name: str, prices: Prices | None = None) -> Metric:
    key = str(name).strip().lower()
    if key == "balanced_accuracy":
        return Metric(key, recall, "macro", true_classes_only=True)
    if key == "profit":
        if prices is None:
            raise refusal("errors.profit_needs_prices")
        return Metric(key, profit(prices))
    if found := _measure(key):
        return Metric(key, found)
    averaged = _AVERAGED.fullmatch(key)
    if averaged and (found := _measure(averaged[1])):
        if found.family not in (Family.CLASS, Family.CURVE):
            raise refusal("errors.metric_not_averaged", name=name, plain=found.name)
        if found.of_positive_only:
            raise refusal("studies.errors.positive_only", name=found.name)
        return Metric(key, found, cast(Average, averaged[2]))
    raise _unknown(str(name))


def traits_of(name: str) -> Metric:
    """The metric, for its names and traits. Profit needs no prices for those."""
    return find(name, Prices())


def is_money(name: str) -> bool:
    return traits_of(name).measure.is_money


def overall(metric: Metric, positive_index: int | None) -> Metric:
    """With no positive class, a metric of one class stands for its mean over the classes."""
    return (
        find(f"{metric.name}_macro") if metric.of_one_class and positive_index is None else metric
    )


def topic_of(metric: Metric) -> str:
    """The metric's entry in the message files."""
    return metric.name if metric.true_classes_only else metric.measure.topic or metric.measure.name


def is_called(metric: Metric, name: str) -> bool:
    """Whether people know the metric by this name, though it may be none that `find` takes."""
    # Balanced accuracy is a mean of recalls, but is not called sensitivity.
    return goes_by(topic_of(metric), name, () if metric.average else metric.measure.other_names)


def goes_by(topic: str, name: str, other_names: tuple[str, ...] = ()) -> bool:
    """Whether the message files give a topic this name, in any language."""
    keys = [f"{topic}.name", f"{topic}.also", *(f"other_names.{one}" for one in other_names)]
    listed = (sentences(code, "metrics").get(key, "") for code in LANGUAGES for key in keys)
    known = [*other_names, *(one for names in listed for one in names.split(", ") if one)]
    return as_words(name) in map(as_words, known)


def as_words(name: str) -> str:
    return fold(name).replace("_", " ").replace("-", " ")


def _measure(name: str) -> Measure | None:
    if (beta := _F_SCORE.fullmatch(name)) and float(beta[1]) > 0:
        return f_score(float(beta[1]))
    if top := _TOP_ACCURACY.fullmatch(name):
        return top_accuracy(int(top[1]))
    if parts := _AT_LEVEL.fullmatch(name):
        return best_at(_rule(name, find(parts[1]), find(parts[2]), float(parts[3])))
    return MEASURES.get(name) or _BY_OTHER_NAME.get(name)


def _rule(name: str, best: Metric, held: Metric, level: float) -> BestAt:
    are_apart = best.measure.name != held.measure.name
    if not (are_apart and can_be_traded(best) and can_be_traded(held)):
        usable = ", ".join(metric.name for metric in catalogue() if can_be_traded(metric))
        raise refusal("studies.errors.not_traded", name=name, known=usable)
    if level > 1:
        raise refusal("studies.errors.level_over_one", name=name)
    return BestAt(best, held, level)


def _place(metric: Metric) -> tuple[int, bool]:
    family = Family.MARGINS if metric.average else metric.measure.family
    family = Family.MATRIX if metric.measure.is_money else family
    return family.value, metric.name not in ("precision", "recall", "f1", "f2", "accuracy")


def _unknown(name: str) -> InputError:
    known = [*(metric.name for metric in catalogue()), *_BY_OTHER_NAME]
    if meant := _meant_by(name, known):
        return refusal("errors.metric_misspelt", name=name, close=meant)
    return refusal("errors.metric_unknown", name=name, known=", ".join(known))


def _meant_by(name: str, known: list[str]) -> str | None:
    from difflib import get_close_matches

    # Meaning comes before spelling: pr_auc looks like roc_auc, but is average precision.
    for metric in catalogue():
        if is_called(metric, name):
            return metric.name
    if len(name) <= _LONGEST_ABBREVIATION:  # one letter makes another metric: fdr is not fpr
        return None
    averaged = [
        f"{base}_{how}"
        for base in known
        if traits_of(base).of_each_class
        for how in get_args(Average)
    ]
    return next(iter(get_close_matches(name.lower(), known + averaged, n=1)), None)
