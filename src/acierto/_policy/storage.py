"""A policy to JSON and back. docs/policy-format.md describes the format.

The fields of the dataclasses are its keys, so a change to any of them is a new version.
"""

import dataclasses
import json
import math
import os
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from acierto._errors import InputError, refusal
from acierto._output import PathLike
from acierto._policy.calibration import Linear, Logistic, Rescaled, Softmax
from acierto._policy.consistency import first_fault
from acierto._policy.record import PolicyRecord
from acierto._policy.rules import Accept, CheapestAction, LabelThresholds, PricedRows, Threshold
from acierto._tally.storage.values import label_in, label_out, require, typed
from acierto._types import Label

VERSION = 1
_KINDS = {
    Logistic: "logistic",
    Rescaled: "rescaled",
    Linear: "linear",
    Softmax: "softmax",
    Threshold: "threshold",
    PricedRows: "priced_rows",
    Accept: "accept",
    CheapestAction: "cheapest_action",
    LabelThresholds: "label_thresholds",
}
_INFINITE = ("Infinity", "-Infinity")  # as the reports spell what JSON has no number for


class _DamageError(Exception):
    """Its argument is the path of the key that is wrong."""


def policy_data(record: PolicyRecord) -> dict[str, Any]:
    return {"version": VERSION, **_written(record, PolicyRecord)}


def load_policy(path: PathLike) -> PolicyRecord:
    name = os.fspath(path)
    try:
        with open(name, "rb") as file:
            # A table may be huge, so one that is given by mistake is not read whole.
            start = file.read(64)
            document = json.loads(start + file.read()) if b"{" in start else None
    except OSError as error:
        raise refusal("storage.unreadable", path=name, cause=error.strerror) from None
    except (ValueError, RecursionError):
        raise refusal("policy.errors.not_json", path=name) from None
    return policy_from(document, name)


def policy_from(document: Any, name: str) -> PolicyRecord:
    """From a decision's JSON, or from its key `policy` alone."""
    if not isinstance(document, Mapping) or not {"policy", "rule"} & document.keys():
        raise refusal("policy.errors.no_policy", path=name)
    if (data := document.get("policy", document)) is None:
        raise refusal("policy.errors.infeasible", path=name)
    version = data.get("version") if isinstance(data, Mapping) else None
    if type(version) is int and version > VERSION:
        raise refusal("policy.errors.newer", path=name, version=version, known=VERSION)
    try:
        if type(version) is not int or version < 1:
            raise _DamageError("version")
        fields = {key: value for key, value in data.items() if key != "version"}
        record: PolicyRecord = _read(fields, PolicyRecord, "")
    except _DamageError as error:
        raise refusal("policy.errors.damaged", path=name, key=error.args[0]) from None
    if fault := first_fault(record):
        raise refusal("policy.errors.damaged", path=name, key=fault)
    return record


def _written(value: Any, kind: Any) -> Any:
    if dataclasses.is_dataclass(value):
        hints = get_type_hints(type(value))
        fields = {key: _written(getattr(value, key), hint) for key, hint in hints.items()}
        return {"kind": _KINDS[type(value)], **fields} if type(value) in _KINDS else fields
    if kind is Label:
        try:
            return label_out(value)
        except InputError:  # a report spells any other object as its text too
            return str(value)
    if isinstance(value, tuple):
        return [_written(item, next(iter(get_args(kind)))) for item in value]
    return json.dumps(value) if isinstance(value, float) and math.isinf(value) else value


def _read(written: Any, kind: Any, path: str) -> Any:
    try:
        return _converted(written, kind, path)
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
        raise _DamageError(path) from None


def _converted(written: Any, kind: Any, path: str) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Label:
        return label_in(written)
    if origin in (Union, UnionType):
        if written is None and NoneType in parts:
            return None
        if parts[0] not in _KINDS:
            return _converted(written, parts[0], path)
        fields = dict(typed(written, dict))
        by_name = {_KINDS[part]: part for part in parts if part in _KINDS}
        return _fields(fields, by_name[fields.pop("kind")], path)
    if origin is tuple:
        require(parts[-1] is ... or len(written) == len(parts))
        return tuple(_converted(item, parts[0], path) for item in typed(written, list))
    if origin is Literal:
        require(written in parts)
        return written
    if dataclasses.is_dataclass(kind):
        return _fields(typed(written, dict), kind, path)
    if kind is float:
        number = float(written if written in _INFINITE else typed(written, int, float))
        require(not math.isnan(number))
        return number
    return typed(written, kind)


def _fields(written: Mapping[str, Any], kind: Any, path: str) -> Any:
    hints, prefix = get_type_hints(kind), path and path + "."
    if odd := sorted(written.keys() ^ hints.keys()):
        raise _DamageError(prefix + odd[0])
    return kind(**{key: _read(written[key], hint, prefix + key) for key, hint in hints.items()})
