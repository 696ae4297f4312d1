"""Whether `--explore` finds planted weak spots and nothing else, and whether gaps hold together.

All rows are synthetic. Each table has 12 columns, 20,000 rows and 10% errors outside any spot.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

import acierto
from benchmarks.harness import Figure

ROWS = 20_000
DESIGNS = ("two classes", "three classes", "weighted", "200 clusters", "30 clusters")
PLANTED = [{"column": "c0", "value": 1}, {"column": "c1", "value": 2}]  # 4% of the rows
_VALUES = (5, 5, 2, 3, 4, 8, 12, 25)
_MOST_FALSE_ALARMS = 0.06

Generator = np.random.Generator
Table = dict[str, np.ndarray]


def figures(repeats: int = 1000) -> Iterator[Figure]:
    generator, runs = np.random.default_rng(0), max(1, repeats // 5)
    for design in DESIGNS:
        work = f"Weak spots, {design}"
        alarms = np.mean([bool(spots_in(generator, design)) for _ in range(runs)])
        yield Figure(work, "runs that find any in noise", alarms, at_most=_MOST_FALSE_ALARMS)
        alone = np.mean([spots_in(generator, design, 0.25) == [PLANTED] for _ in range(runs)])
        least = 0.85 if "classes" in design else None
        yield Figure(work, "runs that find a pair with 25% errors, alone", alone, at_least=least)
    seen = np.mean([finds_what_it_claims(generator) for _ in range(runs)])
    yield Figure("Weak spots", "runs that find the weakness said to be seen", seen, at_least=0.7)
    for design in ("two classes", "weighted", "200 clusters", "30 clusters"):
        held = np.mean([gaps_hold(generator, design) for _ in range(repeats)])
        yield Figure(f"Gaps of 5 slices, {design}", "all 25 hold at once", held, at_least=0.94)


def spots_in(generator: Generator, design: str, errors_in_spot: float = 0.1) -> list[Any]:
    table = features(generator, ROWS)
    errors = np.where((table["c0"] == 1) & (table["c1"] == 2), errors_in_spot, 0.1)
    report = _evaluate(generator, table, errors, design, explore=True)
    return [spot["where"] for spot in report["weak_spots"]]


def finds_what_it_claims(generator: Generator) -> bool:
    """Plant the very weakness that a search of noise says that it would have found."""
    table = features(generator, ROWS)
    noise = _evaluate(generator, table, np.full(ROWS, 0.1), "three classes", explore=True)
    claim = noise["explored"]["would_find"]["accuracy"]
    inside = (table["c0"] == 1) & (table["c4"] == 2)
    assert claim["share"] == 1 / 20
    errors = np.where(inside, 1 - claim["value"], 0.1)
    return bool(_evaluate(generator, table, errors, "three classes", explore=True)["weak_spots"])


def gaps_hold(generator: Generator, design: str, rows: int = 1500) -> bool:
    """The slices are alike, so every true gap is zero."""
    table = {"c0": generator.integers(0, 5, rows)}
    slices = _evaluate(generator, table, np.full(rows, 0.1), design, by="c0")["slices"]
    gaps = (gap for one in slices for gap in one["gaps"].values() if gap["low"] is not None)
    return all(gap["low"] <= 0 <= gap["high"] for gap in gaps)


def features(generator: Generator, rows: int) -> Table:
    table = {f"c{at}": generator.integers(0, values, rows) for at, values in enumerate(_VALUES)}
    for name in ("c5", "c6", "c7"):
        table[name] = np.array([f"v{value}" for value in range(25)])[table[name]]
    return table | {
        "age": generator.integers(18, 90, rows),
        "income": generator.lognormal(10, 1, rows),
        "balance": np.where(generator.random(rows) < 0.2, np.nan, generator.normal(0, 500, rows)),
        "day": np.datetime64("2024-01-01") + generator.integers(0, 700, rows),
    }


def _evaluate(
    generator: Generator, table: Table, errors: np.ndarray, design: str, **options: Any
) -> dict[str, Any]:
    rows, classes, table = len(errors), 3 if design == "three classes" else 2, dict(table)
    if design == "weighted":
        table["weight"], options["weight"] = generator.lognormal(0, 0.7, rows), "weight"
    if "clusters" in design:
        # Clusters differ in size and in how hard they are, and some columns describe them.
        clusters = int(design.split()[0])
        sizes = generator.lognormal(0, 0.5, clusters)
        table["site"] = generator.choice(clusters, rows, p=sizes / sizes.sum())
        errors = errors + (generator.beta(1, 9, clusters) - 0.1)[table["site"]]
        for name in {"c2", "c3", "c5", "age"} & set(table) or table.keys() - {"site"}:
            table[name] = table[name][table["site"]]
        options["cluster"] = "site"
    truth = generator.integers(0, classes, rows)
    table |= {"truth": truth, "predicted": (truth + (generator.random(rows) < errors)) % classes}
    return acierto.evaluate("truth", "predicted", data=table, **options).to_dict()
