"""Advice on seeds, folds and long tables of models."""

from functools import partial

import acierto
from tests.advice import add, adding, drop, instead, rows, swap


def _table(header, line, parts, size=24):
    """`line` is filled in for each part and each row n, whose truth is t and answer p."""
    cells = ({"n": n, "t": n % 2, "p": int(n % 3 > 0), "far": n + size} for n in range(size))
    cells = list(cells)
    body = (
        line.format(*part, **one, moved=one["n"] + at)
        for at, part in enumerate(parts)
        for one in cells
    )
    return rows(header, " ".join(body))


_MODELS = [("a", 0), ("a", 1), ("b", 0), ("b", 1)]
FILES = {
    "runs_seeds.csv": _table("seed,id,truth,pred,marker", "{},{n},{t},{p},.{n}", "01"),
    "runs_named.csv": _table("seed,image,truth,pred", "{},{n},{t},{p}", "01"),
    "runs_folds.csv": _table("repeat,fold,id,truth,pred", "{1},0,{n},{t},{p}", _MODELS[:2]),
    "runs_moved.csv": _table("seed,image,id,truth,pred", "{},{n},{moved},{t},{p}", "01"),
    "runs_models.csv": _table("model,trial,id,truth,pred,site", "{},{},{n},{t},{p},x", _MODELS),
    "runs_thin.csv": _table("fold,id,truth,pred", "{t},{n},{t},{p}", "0"),
    "runs_pair.csv": _table("model,id,truth,pred", "{},{n},{t},{p}", "ab"),
    "runs_many.csv": rows(
        "fold,id,truth,pred", " ".join(f"{n},{n},{n % 2},1" for n in range(1001))
    ),
    "runs_swapped.csv": rows(
        "model,id,image,truth,pred", "a,1,1,0,0 a,2,2,1,1 b,2,1,0,1 b,1,2,1,1"
    ),
}
_LONG = "compare runs_models.csv --model model"

ERRORS = [
    ("runs.errors.needs_id", "evaluate runs_named.csv --run seed", add("--id image")),
    ("runs.errors.may_be_seeds", "evaluate runs_named.csv", add("--id image"), add("--no-run")),
    ("runs.errors.id_twice", "evaluate runs_folds.csv --run fold", add("--run repeat")),
    ("runs.errors.id_twice_in_model", _LONG, add("--run trial")),
    ("runs.errors.id_of_two_rows", "evaluate runs_moved.csv --run seed", add("--id image")),
    ("runs.errors.thin_folds", "evaluate runs_thin.csv --run fold", drop("--run fold")),
    ("runs.errors.too_many", "evaluate runs_many.csv --run fold", drop("--run fold")),
    (
        "runs.errors.several_models",
        "evaluate runs_pair.csv",
        add("--by model"),
        instead("compare runs_pair.csv --model model"),
    ),
    (
        "runs.errors.one_model",
        "compare runs_models.csv --model site --run trial",
        swap("site", "model"),
    ),
    ("runs.errors.rows_differ", "compare runs_swapped.csv --model model", add("--id image")),
    (
        "runs.errors.model_needs_table",
        partial(acierto.compare, [0, 1], [0, 1], model="model"),
        lambda _: partial(acierto.compare, data="runs_pair.csv", model="model"),
    ),
    ("runs.errors.deciles", "evaluate runs_seeds.csv --score marker --deciles", drop("--deciles")),
    (
        "runs.errors.cannot_add",
        adding("runs_seeds.csv", "runs_seeds.csv --no-run"),
        swap("runs_seeds.csv -o", "runs_seeds.csv --no-run -o"),
    ),
]
