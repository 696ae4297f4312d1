"""Whole jobs on files, each against the least that it could cost. The data is synthetic."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd

import acierto
from benchmarks import samples
from benchmarks.explore import file_with_weak_spot
from benchmarks.harness import Figure, best_times, check_agreement
from benchmarks.scale import evaluate_file

_SCANS_TO_EXPLORE = 38 / 3  # a third of what the first release took on 1M rows
_LINEAR = 1.25  # the growth of the time, over that of the input


def figures() -> Iterator[Figure]:
    sizes = {
        _workbook: 1000,
        _wide_table: 600,
        _late_keys: 1_000_000,
        _errors: 2_000_000,
        _five_files: 500_000,
        _monitor: 365,
        _explore: 10_000_000,
    }
    for part, size in sizes.items():
        with TemporaryDirectory(prefix="acierto-bench-") as folder:
            yield from part(Path(folder), size)


def _wide(path: Path, rows: int, width: int) -> Path:
    """A column called `label` beside scores could be the model's, so every other is a suspect."""
    truth, score = samples.scores(rows)
    features = pd.DataFrame(np.random.default_rng(1).integers(0, 2, (rows, width))).add_prefix("x")
    pd.concat([pd.DataFrame({"label": truth, "score": score}), features], axis=1).to_csv(
        path, index=False
    )
    return path


def _workbook(folder: Path, width: int) -> Iterator[Figure]:
    truth, score = samples.scores(1000)

    def write(path: Path) -> None:
        acierto.decide(truth, score=score, apply=path, selected=folder / "chosen.xlsx")

    def refuse(path: Path) -> None:
        with suppress(acierto.InputError):
            write(path)
            raise AssertionError("More columns were written than a workbook holds.")

    few, many, too_many = (_wide(folder / f"{n}.csv", 20, n) for n in (width, 4 * width, 16_389))
    (short, _), (long, _), (refused, _) = best_times(
        partial(write, few), partial(write, many), partial(refuse, too_many)
    )
    work = f"`--selected` to xlsx, {width:,} to {4 * width:,} columns"
    yield Figure(work, "growth of the time", long / short, at_most=4 * _LINEAR)
    yield Figure("The same, 16,391 columns", "seconds to refuse", refused, at_most=2)


def _wide_table(folder: Path, width: int) -> Iterator[Figure]:
    paths = (_wide(folder / f"{n}.csv", 2000, n) for n in (width // 4, width))
    (short, _), (long, _) = best_times(*(partial(acierto.evaluate, data=path) for path in paths))
    work = f"Finding the columns among {width // 4} to {width}"
    yield Figure(work, "growth of the time", long / short, at_most=4 * _LINEAR)
    yield Figure(work, "seconds for the wider", long)


def _late_keys(folder: Path, rows: int) -> Iterator[Figure]:
    path, (truth, predicted) = folder / "rows.jsonl", samples.words(rows)
    pd.DataFrame({"y": truth, "pred": predicted}).to_json(path, orient="records", lines=True)
    (ours, result), (scan, _) = best_times(
        partial(acierto.evaluate, data=path), partial(_scan, path)
    )
    check_agreement(result["accuracy"].value, np.mean(truth == predicted))
    yield Figure(f"JSON Lines of {rows:,} rows", "times one DuckDB scan", ours / scan)


def _errors(folder: Path, rows: int) -> Iterator[Figure]:
    target = folder / "errors.csv"
    for kind, columns in (("labels", "y, pred"), ("labels and a score", "y, pred, p")):
        path = samples.file(folder / "rows.csv", rows, columns)
        plain, listed = evaluate_file(path), evaluate_file(path, "--errors", str(target))
        accuracy = plain.answer["metrics"]["accuracy"]["value"]
        check_agreement(1 - len(pd.read_csv(target)) / rows, accuracy)
        work = f"`--errors` on {rows:,} rows of {kind}"
        yield Figure(work, "times as long as without", listed.seconds / plain.seconds, at_most=3)


def _five_files(folder: Path, rows: int) -> Iterator[Figure]:
    paths, (truth, predicted) = [folder / f"m{n}.csv" for n in range(5)], samples.words(rows, 3)
    for seed, path in enumerate(paths):
        is_mended = np.random.default_rng(seed).random(rows) < 0.1
        columns = {"truth": truth, "predicted": np.where(is_mended, truth, predicted)}
        pd.DataFrame(columns).sample(frac=1, random_state=seed).to_csv(path, index_label="id")
    (ours, comparison), (each, alone) = best_times(
        partial(acierto.compare, data=paths, id="id"),
        lambda: [acierto.evaluate(data=path) for path in paths],
    )
    check_agreement(comparison["m4"]["accuracy"].value, alone[4]["accuracy"].value)
    work = f"`compare` of five files by `--id`, {rows:,} rows"
    yield Figure(work, "times as long as evaluating each", ours / each, at_most=1.5)


def _monitor(folder: Path, periods: int) -> Iterator[Figure]:
    rows, random = periods * 1_000_000 // 365, np.random.default_rng(1)
    truth, predicted = samples.labels(rows, 10)
    frame = pd.DataFrame({"truth": truth, "predicted": predicted})
    frame["day"] = np.datetime64("2025-01-01") + random.integers(0, periods, rows)
    frame["user"] = random.integers(0, rows // 10, rows)
    new, reference = folder / "new.parquet", folder / "reference.parquet"
    frame.to_parquet(new)
    frame[: rows // 10].to_parquet(reference)
    options = {"data": new, "cluster": "user"}
    (ours, _), (whole, _) = best_times(
        lambda: acierto.monitor(
            reference=reference, period="day", every="day", **options
        ).to_dict(),
        lambda: acierto.evaluate(**options).to_dict(),
    )
    work = f"`monitor`, {periods} periods, 10 classes, clusters, {rows:,} rows"
    yield Figure(work, "times as long as `evaluate`", ours / whole, at_most=10)


def _explore(folder: Path, rows: int) -> Iterator[Figure]:
    """By processor time, since the scan uses every core and the search only one."""
    path = file_with_weak_spot(folder / "rows.parquet", rows)
    scan = _processor_seconds(partial(_scan, path), repeats=3)
    ours = _processor_seconds(partial(acierto.evaluate, data=path, explore=True), repeats=1)
    work = f"`--explore`, {rows:,} rows of Parquet"
    yield Figure(work, "processor seconds", ours)
    yield Figure(work, "times those of one DuckDB scan", ours / scan, at_most=_SCANS_TO_EXPLORE)


def _scan(path: Path) -> None:
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(
            "SELECT max(hash(COLUMNS(*))) FROM query_table(?)", [str(path)]
        ).fetchall()


def _processor_seconds(job: Callable[[], object], repeats: int) -> float:
    least = math.inf
    for _ in range(repeats):
        start = time.process_time()
        job()
        least = min(least, time.process_time() - start)
    return least
