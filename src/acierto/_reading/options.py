"""The arguments of a call, checked and made into typed records before any row is read."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any

from acierto._analysis.records import Sampling
from acierto._errors import InputError, refusal
from acierto._labels.identity import plain, plain_levels
from acierto._labels.tags import SCHEMES
from acierto._measures.catalogue import find
from acierto._measures.labels import Prices
from acierto._measures.metric import Metric
from acierto._messages import LANGUAGES, Option
from acierto._sources.reading import ReadingOptions
from acierto._tally.counted import Settings
from acierto._types import Label

_LARGEST_PRICE = 1e30
_LIKE_A_NUMBER = re.compile(r"[-+−\s\d.,]*")  # such as 1,500, which is refused as ambiguous


@contextmanager
def speaking(lang: str | None) -> Iterator[None]:
    """Errors raised within are worded in `lang`."""
    one_of("lang", lang, (None, *LANGUAGES))
    try:
        yield
    except InputError as error:
        error._lang = lang
        raise


def one_of(keyword: str, value: object, choices: tuple[str | None, ...]) -> None:
    if not isinstance(value, str | None) or value not in choices:
        named = [choice for choice in choices if choice]
        raise refusal("errors.option.choice", option=Option(keyword), value=value, choices=named)


def number(keyword: str, value: Any, kind: str = "number") -> float:
    """`kind` is number, amount (finite, not negative), whole or share (between 0 and 1)."""
    is_number = isinstance(value, Real) or hasattr(value, "dtype")
    try:
        found = float(value) if is_number and not isinstance(value, bool) else math.nan
    except (TypeError, ValueError, OverflowError):
        found = math.nan
    valid = {
        "number": not math.isnan(found),
        "amount": 0 <= found <= _LARGEST_PRICE,
        "whole": 0 <= found < math.inf and found % 1 == 0,
        "share": 0 < found < 1,
    }
    if not valid[kind]:
        raise refusal(f"errors.option.{kind}", option=Option(keyword), value=value)
    return found


def several(value: Any) -> tuple[Any, ...]:
    """An option that may be given once or as a list."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def sampling_of(confidence: float, seed: int, prevalence: float | None = None) -> Sampling:
    return Sampling(
        number("confidence", confidence, "share"),
        int(number("seed", seed, "whole")),
        prevalence=None if prevalence is None else number("prevalence", prevalence, "share"),
    )


def prices_of(gain: float | None, cost: float | None, miss_cost: float | None) -> Prices | None:
    given = {"gain": gain, "cost": cost, "miss_cost": miss_cost}
    if by_row := [name for name, price in given.items() if is_per_row(price)]:
        raise refusal("decide.errors.one_price", option=Option(by_row[0]))
    amounts = {name: number(name, v, "amount") for name, v in given.items() if v is not None}
    return Prices(**amounts) if amounts else None


def metrics_of(names: Any, prices: Prices | None = None) -> list[Metric]:
    return [find(str(name), prices) for name in several(names)]


def settings_of(
    labels: Any,
    positive: Label,
    exact_labels: bool,
    score_is_confidence: bool,
    rename: Any,
    invalid: str | None,
    threshold: float | None = None,
) -> Settings:
    """The options that a tally keeps."""
    one_of("invalid", invalid, (None, "wrong", "drop"))
    return Settings(
        labels=_labels(labels),
        positive=_label(positive),
        threshold=None if threshold is None else number("threshold", threshold),
        exact_labels=bool(exact_labels),
        score_is_confidence=bool(score_is_confidence),
        rename=_renames(rename),
        invalid=invalid,
    )


def reading_options(
    settings: Settings,
    missing: str,
    missing_value: Any,
    max_bins: int | None = None,
    multilabel: str | bool | None = None,
    encoding: str | None = None,
    scheme: str | None = None,
) -> ReadingOptions:
    one_of("scheme", scheme, tuple(SCHEMES))
    one_of("missing", missing, ("error", "estimate", "drop", "wrong"))
    if max_bins is not None and number("max_bins", max_bins, "whole") < 4:
        raise refusal("errors.option.too_few_bins")
    if multilabel == "" or not isinstance(multilabel, str | bool | None):
        raise refusal("errors.option.separator")
    return ReadingOptions(
        settings,
        missing,
        max_bins and int(max_bins),
        multilabel or None,
        missing_value=tuple(map(_label, several(missing_value))),
        encoding=encoding,
        scheme=scheme,
    )


def check_distinct_models(models: Any, *, are_columns: bool) -> None:
    """Models are kept by name, so a name that repeats would lose one of them."""
    if not isinstance(models, list | tuple) or not models:
        return
    if are_columns:
        names, key = [name for name in models if isinstance(name, str | int)], "same_column"
    elif getattr(models[0], "shape", ()):
        names, key = [one.name for one in models if getattr(one, "name", None)], "same_name"
    else:
        return
    if repeated := [name for name in names if names.count(name) > 1]:
        raise refusal(f"compare.errors.{key}", name=repeated[0])


def is_per_row(price: Any) -> bool:
    """Whether it is a column's name or an array. What reads as a number stays a number."""
    if isinstance(price, str):
        return not _LIKE_A_NUMBER.fullmatch(price)
    return hasattr(price, "__len__") and getattr(price, "ndim", 1) > 0


def refuse_given(key: str, /, **options: object) -> None:
    """Refuse, with this message, the first of the options that has a value."""
    for keyword, value in options.items():
        if value is not None:
            raise refusal(key, option=Option(f"no_{keyword}" if value is False else keyword))


def _renames(rename: Any) -> tuple[tuple[Label, Label], ...]:
    """From a dict, or from the OLD=NEW texts of the command line."""
    pairs = rename.items() if isinstance(rename, Mapping) else map(_old_and_new, several(rename))
    new_names: dict[Label, Label] = {}
    for old, new in pairs:
        if new_names.setdefault(_label(old), _label(new)) != _label(new):
            raise refusal("errors.option.renamed_twice", value=old)
    return tuple(new_names.items())


def _old_and_new(text: object) -> list[str]:
    # The sign in a label such as <=50K is part of the label.
    pair = re.split(r"(?<![<>])=", text, maxsplit=1) if isinstance(text, str) else []
    if len(pair) != 2 or not all(pair):
        raise refusal("errors.option.rename", value=str(text))
    return pair


def _labels(labels: Any) -> tuple[Label, ...] | None:
    if labels is None:
        return None
    if isinstance(labels, str):
        return tuple(labels.split(","))
    listed = several(labels.tolist() if hasattr(labels, "tolist") else labels)
    if not listed or isinstance(labels, set | frozenset):
        raise refusal("errors.option.labels")
    return tuple(map(_label, plain_levels(listed)))


def _label(label: Any) -> Label:
    try:
        hash(label)
    except TypeError:
        raise refusal("errors.option.label", value=str(label)) from None
    return plain(label)
