"""The order of the rows and of the columns changes no role, value, verdict or finding."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import acierto
from acierto._sources.drawing import DRAWN_ROWS
from acierto._sources.table import SAMPLE_ROWS

ROWS = 4 * max(SAMPLE_ROWS, DRAWN_ROWS)
RANDOM = np.random.default_rng(24)
P = RANDOM.beta(0.9, 1.1, ROWS).round(4)
TRUTH, CUT = (RANDOM.random(ROWS) < P).astype(int), (P >= 0.5).astype(int)
CONFIDENCE = np.maximum(P, 1 - P).round(4)
OTHER = (P + RANDOM.normal(0, 0.2, ROWS)).clip(0, 1).round(4)
SHARES = RANDOM.dirichlet([1, 1, 1], ROWS).round(4)
PETS = np.array(["bird", "cat", "dog"])
PET = PETS[(SHARES.cumsum(axis=1)[:, :2] < RANDOM.random((ROWS, 1))).sum(axis=1)]
BEST = PETS[SHARES.argmax(axis=1)]
MEMBER = RANDOM.integers(0, 2, ROWS)
FEATURES = {
    "row": np.arange(ROWS),
    "member": MEMBER,
    "visits": RANDOM.integers(0, 200, ROWS),
    "old": np.where(RANDOM.random(ROWS) < 0.9, TRUTH, 1 - TRUTH),
}
FEW_TRUTHS = np.where(np.arange(ROWS) % 500, None, TRUTH)

# Each layout's columns, its command and its options. The first two columns are sorted by.
LAYOUTS = {
    "usual": ({"truth": TRUTH, "score": P, "pred": CUT}, "evaluate", {}),
    "weak truth": ({"churn": TRUTH, "Score": P, "Label": CUT}, "evaluate", {}),
    "weak truth alone": ({"renewed": TRUTH, "Label": CUT}, "evaluate", {}),
    "true label": ({"label": TRUTH, "score": P, "member": MEMBER}, "decide", {}),
    "confidence": ({"truth": TRUTH, "pred": CUT, "score": CONFIDENCE}, "decide", {}),
    "scores of 0": ({"y": TRUTH, "pred": np.where(P < 0.4, 0, P)}, "evaluate", {}),
    "unnamed": ({"truth": PET, "forest": BEST, "member": MEMBER}, "evaluate", {}),
    "logits": (
        {"truth": PET} | {f"logit_{pet}": 3 * SHARES[:, at] for at, pet in enumerate(PETS)},
        "evaluate",
        {},
    ),
    "marks": ({"score": 1 * (PET == BEST), "target": PET, "answer": BEST}, "evaluate", {}),
    "label columns": (
        {"true_a": TRUTH, "true_b": MEMBER * TRUTH, "pred_a": CUT, "pred_b": MEMBER * CUT},
        "evaluate",
        {},
    ),
    "few truths": (
        {"truth": FEW_TRUTHS, "pred": CUT, "score": CONFIDENCE},
        "evaluate",
        {"missing": "drop"},
    ),
    "explored": (
        {"truth": TRUTH, "pred": np.where(FEATURES["visits"] < 30, 1 - CUT, CUT)} | FEATURES,
        "evaluate",
        {"explore": True},
    ),
    "models": ({"y": TRUTH, "a": P, "b": OTHER}, "compare", {"score": ["a", "b"]}),
    "monitored": (
        {"label": TRUTH, "score": P, "member": MEMBER},
        "monitor",
        {"reference": {"label": TRUTH, "score": OTHER}},
    ),
}
QUESTIONS = {"weak truth", "weak truth alone"}
ROUTES = ["frame", "csv", "parquet", "jsonl", "sqlite"]


def answer(frame, route, command, options, folder):
    path = folder / f"rows.{route}"
    with closing(sqlite3.connect(":memory:")) as database:
        if route == "sqlite":
            frame.to_sql("rows", database, index=False)
            options = options | {"table": "rows"}
        elif route == "jsonl":
            frame.to_json(path, orient="records", lines=True)
        elif route != "frame":
            getattr(frame, f"to_{route}")(path, index=False)
        data = {"frame": frame, "sqlite": database}.get(route, path)
        try:
            return leaves(getattr(acierto, command)(data=data, **options).to_dict())
        except acierto.InputError as error:
            return {"question": str(error)}


def leaves(value, path=""):
    """Names and classes are sorted, since a report may list them in the order of their columns."""
    if isinstance(value, list):
        if path == "/classes":
            value = sorted(value, key=lambda entry: entry["label"])
        elif path.endswith("/where"):
            value = sorted(value, key=lambda entry: entry["column"])
        is_names = all(isinstance(item, str) for item in value)
        value = dict(enumerate(sorted(value) if is_names else value))
    if not isinstance(value, dict):
        return {path: value}
    return {at: leaf for key in value for at, leaf in leaves(value[key], f"{path}/{key}").items()}


@pytest.mark.parametrize(
    ("layout", "route"),
    [
        (layout, route)
        for at, layout in enumerate(LAYOUTS)
        for route in (ROUTES if layout == "weak truth" else ["csv", ROUTES[::2][at % 3]])
        if (layout, route) != ("explored", "sqlite")
    ]
    + [("explored", "frame"), ("confidence", "jsonl")],
)
def test_order_changes_nothing(layout, route, tmp_path, monkeypatch):
    monkeypatch.setattr("acierto._analysis.explore.judged_rows._SAMPLED", ROWS // 8)
    columns, command, options = LAYOUTS[layout]
    frame = pd.DataFrame(columns)
    first, second = frame.columns[:2]
    expected = answer(frame, route, command, options, tmp_path)
    assert ("question" in expected) == (layout in QUESTIONS)
    for other in (
        frame.sample(frac=1, random_state=1).iloc[:, ::-1],
        frame.sort_values([first, second], na_position="first"),
        frame.sort_values(second),
    ):
        found = answer(other.reset_index(drop=True), route, command, options, tmp_path)
        assert found.keys() == expected.keys()
        assert {at: x for at, x in found.items() if x != pytest.approx(expected[at])} == {}
