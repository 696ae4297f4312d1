"""How each keyword of the Python functions is typed as a flag, and read back."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from acierto._errors import refusal
from acierto._messages import Language

_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_SPANISH_COUNTS = {"vp": "tp", "vn": "tn"}  # as the Spanish report abbreviates them


def _text(value: str) -> object:
    return value


def _number(value: str) -> object:
    """Text that is no number is passed on as it is, for the function to refuse by name."""
    # 1,500 may be one and a half or fifteen hundred, so it is left to be refused.
    is_decimal_comma = re.fullmatch(r"-?[0-9]+,([0-9]{1,2}|[0-9]{4,})|-?0,[0-9]+", value)
    try:
        return float((value.replace(",", ".") if is_decimal_comma else value).replace("−", "-"))
    except ValueError:
        return value


def _share(value: str) -> object:
    percent = _number(value.removesuffix("%").strip()) if value.endswith("%") else None
    return round(percent / 100, 15) if isinstance(percent, float) else _number(value)


def _margin(value: str) -> object:
    metric, named, drop = value.rpartition("=")
    return {metric: _number(drop)} if named else _number(drop)


def _whole(value: str) -> object:
    return int(value) if re.fullmatch(r"-?[0-9]{1,30}", value.strip()) else value


def _labels(value: str) -> object:
    return [
        label.strip()
        for label in next(csv.reader([value.replace("\n", " ")], skipinitialspace=True), [])
    ]


def _counts(value: str) -> object:
    pairs = [part.partition("=") for part in re.split(r"[,;]", value)]
    named = ((name.strip().lower(), number) for name, _, number in pairs)
    counts = {_SPANISH_COUNTS.get(name, name): _whole(number) for name, number in named}
    if len(counts) < len(pairs):
        raise refusal("errors.four_counts", given=[name for name, _, _ in pairs])
    return counts


@dataclass(frozen=True)
class Flag:
    panel: Literal["goal", "columns", "labels", "sources", "writing"]
    value: str | None  # its placeholder in the help; None for a switch
    read: Callable[[str], object] = _text
    repeats: bool = False
    only_in: str | None = None  # the one command that has it, though others have its keyword


# In the order of the help.
FLAGS = {
    "reference": Flag("goal", "FILE", repeats=True),
    "maximize": Flag("goal", "METRIC"),
    "gain": Flag("goal", "AMOUNT", _number),
    "cost": Flag("goal", "AMOUNT", _number),
    "miss_cost": Flag("goal", "AMOUNT", _number),
    "costs": Flag("goal", "FILE"),
    "calibrate": Flag("goal", None),
    "no_calibrate": Flag("goal", None),
    "budget": Flag("goal", "ROWS", _whole),
    "subject_to": Flag("goal", "RULE", repeats=True),
    "accept": Flag("goal", "RULE", repeats=True),
    "apply": Flag("goal", "FILE"),
    "selected": Flag("goal", "FILE"),
    "all": Flag("goal", None),
    "policy": Flag("goal", "FILE"),
    "threshold": Flag("goal", "SCORE", _number),
    "metric": Flag("goal", "METRIC", repeats=True),
    "require": Flag("goal", "RULE", repeats=True),
    "within": Flag("goal", "REACH", _share),
    "power": Flag("goal", "SHARE", _share),
    "require_each": Flag("goal", "RULE", repeats=True),
    "fail_if_worse": Flag("goal", "METRIC", repeats=True),
    "margin": Flag("goal", "[METRIC=]DROP", _margin, repeats=True),
    "prevalence": Flag("goal", "SHARE", _share),
    "deciles": Flag("goal", None),
    "explore": Flag("goal", None),
    "errors": Flag("goal", "FILE"),
    "truth": Flag("columns", "COL"),
    "predicted": Flag("columns", "COL", repeats=True),
    "score": Flag("columns", "COL", repeats=True),
    "score_is_confidence": Flag("columns", None),
    "weight": Flag("columns", "COL"),
    "count": Flag("columns", "COL"),
    "by": Flag("columns", "COL", repeats=True),
    "cluster": Flag("columns", "COL"),
    "no_cluster": Flag("columns", None),
    "run": Flag("columns", "COL", repeats=True),
    "no_run": Flag("columns", None),
    "model": Flag("columns", "COL"),
    "period": Flag("columns", "COL"),
    "every": Flag("columns", "day|week|month"),
    "date_format": Flag("columns", "FORMAT"),
    "positive": Flag("labels", "LABEL"),
    "labels": Flag("labels", "A,B,C", _labels),
    "missing": Flag("labels", "error|estimate|drop|wrong"),
    "judge": Flag("labels", "COL"),
    "strata": Flag("labels", "COL"),
    "missing_value": Flag("labels", "TEXT", repeats=True),
    "rename": Flag("labels", "OLD=NEW", repeats=True),
    "invalid": Flag("labels", "wrong|drop"),
    "exact_labels": Flag("labels", None),
    "multilabel": Flag("labels", "SEP"),
    "scheme": Flag("labels", "iob2|iobes|bilou"),
    "counts": Flag("sources", "COUNTS", _counts),
    "matrix": Flag("sources", "FILE"),
    "transpose": Flag("sources", None),
    "truth_file": Flag("sources", "FILE"),
    "id": Flag("sources", "COL"),
    "no_id": Flag("sources", None, only_in="apply"),
    "sheet": Flag("sources", "NAME"),
    "encoding": Flag("sources", "NAME"),
    "max_bins": Flag("sources", "N", _whole),
    "database": Flag("sources", "URL"),
    "table": Flag("sources", "NAME"),
    "query": Flag("sources", "SQL"),
    "spark": Flag("sources", "MASTER"),
    "output": Flag("writing", "FILE"),
    "format": Flag("writing", "text|json|markdown|html"),
    "full": Flag("writing", None),
    "lang": Flag("writing", "en|es"),
    "confidence": Flag("writing", "LEVEL", _share),
    "seed": Flag("writing", "N", _whole),
}


def spelt(keyword: str) -> list[str]:
    """The ways to type a flag, the long one last."""
    return [*(["-o"] if keyword == "output" else []), "--" + keyword.replace("_", "-")]


def value_of(keyword: str, typed: tuple[str, ...] | bool, language: Language) -> object:
    flag = FLAGS[keyword]
    if isinstance(typed, bool):
        return typed
    if len(typed) > 1 and not flag.repeats and len(set(typed)) > 1:
        raise refusal("cli.given_twice", flag=spelt(keyword)[-1])
    if flag.value == "AMOUNT" and language.decimal_mark == "," and _THOUSANDS.fullmatch(typed[0]):
        return typed[0]  # Spanish reads 1.200 as twelve hundred, so it is left to be refused
    if flag.value == "SCORE" and language.decimal_mark == ",":
        return flag.read(typed[0].replace(",", "."))  # as a Spanish report prints it, even 2,375
    return [flag.read(one) for one in typed] if flag.repeats else flag.read(typed[0])


def with_negations(options: dict[str, object]) -> dict[str, object]:
    """A switch such as --no-cluster gives its keyword the value False."""
    found = dict(options)
    for switch in (name for name in options if name.startswith("no_")):
        keyword = switch.removeprefix("no_")
        if keyword in options:
            raise refusal("cli.opposites", flag=spelt(keyword)[-1], other=spelt(switch)[-1])
        found[keyword] = not found.pop(switch)
    return found
