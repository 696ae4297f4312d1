"""A tally as a JSON header and the arrays that it points to, and back."""

import math
import re
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from acierto._labels.tags import SCHEMES
from acierto._tally.amounts import Amounts
from acierto._tally.counted import Counted, Layout, Provenance, Settings
from acierto._tally.precision import ScoreType
from acierto._tally.rows import Coded
from acierto._tally.schema import Role
from acierto._tally.scores import ScoreBins, ScoreTable
from acierto._tally.storage.values import (
    label_in,
    label_out,
    labels_in,
    labels_out,
    names_in,
    number_in,
    number_out,
    optional,
    require,
    typed,
    whole_in,
)
from acierto._tally.table import CountTable, used_levels
from acierto._types import Array

_INTEGERS, _FLOATS = np.dtype("<i8"), np.dtype("<f8")
# The roles under "columns". A later role has an optional key of its own.
_FIRST_ROLES = (Role.TRUTH, Role.PREDICTED, Role.SCORE, Role.BY, Role.WEIGHT, Role.COUNT)


def header_out(counted: Counted, arrays: list[Array]) -> dict[str, object]:
    layout, settings, origin = counted.layout, counted.settings, counted.provenance
    only_if_set = {
        # Multilabel scores were cut as they were counted, and never are again.
        "score_types": () if layout.multilabel else layout.score_types,
        "score_is_confidence": bool(settings.score_is_confidence),
        "cluster": layout.of(Role.CLUSTER),
        "cluster_assumed": layout.cluster_assumed,
        "run": layout.run,
        "id": layout.of(Role.ID),
        "estimates_truth": layout.estimates_truth,
        "judge": layout.of(Role.JUDGE),
        "strata": layout.of(Role.STRATA),
        "entities": layout.entities,
        "scheme": layout.scheme,
        "invalid": settings.invalid,
        "drops_unanswered": settings.unanswered == "drop",
        "assumed_encoding": origin.assumed_encoding,
        "weightless": int(origin.weightless),
    }
    return {
        "columns": {role: getattr(layout, role) for role in _FIRST_ROLES},
        "score_labels": optional(labels_out, layout.score_labels),
        "multilabel": bool(layout.multilabel),
        "labels": optional(labels_out, settings.labels),
        "positive": label_out(settings.positive),
        "threshold": optional(number_out, settings.threshold),
        "from_file": bool(settings.from_file),
        "exact_labels": bool(settings.exact_labels),
        "sources": [re.split(r"[/\\]", name.rstrip("/\\"))[-1] for name in origin.sources],
        "dropped": int(origin.dropped),
        "skipped": {kind: int(rows) for kind, rows in sorted(origin.skipped.items())},
        "merged": origin.merged,
        "truth_in": origin.truth_in,
        "cells": _table_out(counted.cells, arrays),
        "label_cells": counted.label_cells and _table_out(counted.label_cells, arrays),
        **({"unlabelled": _table_out(origin.unlabelled, arrays)} if origin.unlabelled else {}),
        **{key: value for key, value in only_if_set.items() if value},
    }


def header_in(header: Any, body: memoryview) -> Counted:
    layout = Layout(
        **{role.value: _columns_in(role, header["columns"][role]) for role in _FIRST_ROLES},
        score_labels=optional(labels_in, header["score_labels"]),
        multilabel=typed(header["multilabel"], bool),
        entities=typed(header.get("entities", False), bool),
        scheme=header.get("scheme"),
        score_types=tuple(typed(header.get("score_types", []), list)),
        cluster_assumed=typed(header.get("cluster_assumed", False), bool),
        estimates_truth=typed(header.get("estimates_truth", False), bool),
    )
    layout = layout.with_role(Role.CLUSTER, names_in(header.get("cluster", [])))
    for role in (Role.JUDGE, Role.STRATA):
        layout = layout.with_role(role, names_in(header.get(role, [])))
    require(not (layout.estimates_truth and layout.multilabel))
    for role in (Role.RUN, Role.ID):
        layout = layout.with_role(role, names_in(header.get(role, [])))
    require(layout.truth is not None and bool(layout.run) == bool(layout.id))
    require(layout.cluster or not layout.cluster_assumed)
    require(layout.multilabel or not layout.entities)
    require(layout.scheme in (SCHEMES if layout.entities else [None]))
    require(set(layout.score_types) <= set(get_args(ScoreType)))
    settings = Settings(
        optional(labels_in, header["labels"]),
        label_in(header["positive"]),
        optional(number_in, header["threshold"]),
        typed(header["from_file"], bool),
        typed(header["exact_labels"], bool),
        typed(header.get("score_is_confidence", False), bool),
        invalid=header.get("invalid"),
    )
    require(settings.invalid in (None, "wrong", "drop"))
    require(not settings.invalid or (layout.predicted and not layout.multilabel))
    require(header["truth_in"] in (None, "rows", "columns"))
    require(set(header["skipped"]) <= {"title", "total", "header"})
    provenance = Provenance(
        names_in(header["sources"]),
        whole_in(header["dropped"]),
        {kind: whole_in(rows) for kind, rows in header["skipped"].items()},
        tuple(map(names_in, header["merged"])),
        header["truth_in"],
        assumed_encoding=typed(header.get("assumed_encoding"), str, type(None)),
        weightless=whole_in(header.get("weightless", 0)),
        unlabelled=optional(
            lambda table: _table_in(table, body, layout.cell_roles), header.get("unlabelled")
        ),
    )
    cells = _table_in(header["cells"], body, layout.cell_roles)
    if any(None in used_levels(key) for key in cells.keys_of(Role.PREDICTED)):
        drops = typed(header.get("drops_unanswered", False), bool)
        settings = replace(settings, unanswered="drop" if drops else "wrong")
    label_cells = optional(
        lambda table: _table_in(table, body, layout.label_cell_roles), header["label_cells"]
    )
    return Counted(layout, cells, label_cells, settings, provenance)


def _columns_in(role: Role, written: Any) -> Any:
    return names_in(written) if role.repeats else typed(written, str, type(None))


def _table_out(table: CountTable, arrays: list[Array]) -> dict[str, object]:
    def put(values: Array | None, kind: np.dtype[Any] = _FLOATS) -> object:
        if values is None:
            return None
        place = {"start": sum(array.nbytes for array in arrays), "shape": values.shape}
        arrays.append(np.ascontiguousarray(values, kind).ravel())
        return place

    def amounts(held: Amounts) -> object:
        rows = put(held.rows, _INTEGERS)
        return {"rows": rows, "weight": put(held.weight), "squares": put(held.squares)}

    def key(held: Coded) -> object:
        levels, codes = labels_out(held.levels), put(held.codes, _INTEGERS)
        return {"levels": levels, "declared": bool(held.declared), "codes": codes}

    def grid(held: ScoreBins) -> object:
        sizes = {"max_bins": int(held.max_bins), "dropped_bits": held.dropped_bits}
        return sizes | {"threshold": number_out(held.threshold), "sums": put(held.sums)}

    def scores(held: ScoreTable) -> object:
        return {
            "offsets": put(held.offsets, _INTEGERS),
            "values": put(held.values),
            "amounts": optional(amounts, held.amounts),
            "grid": optional(grid, held.grid),
        }

    return {
        "keys": [key(held) for held in table.keys],
        "amounts": amounts(table.amounts),
        "scores": table.scores and scores(table.scores.compacted()),
    }


def _table_in(table: Any, body: memoryview, roles: tuple[Role, ...]) -> CountTable:
    def get(place: Any, kind: np.dtype[Any] = _FLOATS) -> Array:
        shape = [whole_in(length) for length in place["shape"]]
        stored = np.frombuffer(body, kind, math.prod(shape), whole_in(place["start"]))
        return stored.reshape(shape).astype(kind.newbyteorder("="))

    def amounts(held: Any) -> Amounts:
        weight, squares = optional(get, held["weight"]), optional(get, held["squares"])
        return Amounts(get(held["rows"], _INTEGERS), weight, squares)

    def key(held: Any) -> Coded:
        levels, codes = list(labels_in(held["levels"])), get(held["codes"], _INTEGERS)
        return Coded(codes, levels, typed(held["declared"], bool))

    def grid(held: Any) -> ScoreBins:
        max_bins, bits = whole_in(held["max_bins"]), whole_in(held["dropped_bits"])
        return ScoreBins(max_bins, number_in(held["threshold"]), bits, get(held["sums"]))

    def scores(held: Any) -> ScoreTable:
        entries, binned = optional(amounts, held["amounts"]), optional(grid, held["grid"])
        return ScoreTable(get(held["offsets"], _INTEGERS), get(held["values"]), entries, binned)

    keys = tuple(map(key, table["keys"]))
    return CountTable(keys, amounts(table["amounts"]), optional(scores, table["scores"]), roles)
