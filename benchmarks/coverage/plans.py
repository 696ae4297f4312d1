"""What a planned sheet is worth, and whether a study of the planned size succeeds."""

import csv
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import acierto
from benchmarks.harness import Figure

_LABELS, _ROWS = 300, 10_000
_GOOD, _RARE = (85, 5, 15, 95), (30, 20, 10, 440)  # pilots: tp, fp, fn and tn
_STUDIES = (
    (_GOOD, ["recall.low>=0.8"], 0.8, None),
    (_GOOD, ["recall.low>=0.75"], 0.9, None),
    (_GOOD, ["fpr.high<=0.1"], 0.8, None),
    (_GOOD, ["mcc.low>=0.7"], 0.6, None),
    (_GOOD, ["recall.low>=0.8", "specificity.low>=0.92"], 0.8, None),
    (_GOOD, ["recall.low>=0.75"], 0.8, 0.1),
    (_GOOD, ["precision.low>=0.55"], 0.8, 0.1),
    (_GOOD, ["f1.low>=0.65"], 0.9, 0.1),
    (_RARE, ["f1.low>=0.6"], 0.8, None),
    (_RARE, ["precision.low>=0.45"], 0.95, None),
    (_RARE, ["accuracy.low>=0.9"], 0.8, None),
)


def _filled_sheets(outputs, truth, repeats, tops, **options):
    """For each seed, the sheet with its top rows labelled, for each number of them."""
    with tempfile.TemporaryDirectory(prefix="acierto-bench-") as folder:
        path, data = Path(folder, "sheet.csv"), {"id": np.arange(len(truth)), **outputs}
        for seed in range(repeats):
            acierto.plan(data=data, budget=_LABELS, selected=path, seed=seed, **options)
            with path.open(encoding="utf-8") as file:
                rows = list(csv.DictReader(file))
            places = [int(row["id"]) for row in rows]
            sheet = {name: values[places] for name, values in outputs.items()}
            for name in ("acierto_stratum", "acierto_weight"):
                sheet[name] = [float(row[name]) for row in rows]
            labels = truth[places].tolist()
            yield [sheet | {"truth": labels[:top] + [None] * (_LABELS - top)} for top in tops]


def bank(folder: str, repeats: int) -> Iterator[Figure]:
    """The random sample's F1 is worked out here, so that only the plan's comes from acierto."""
    with Path(folder, "bank.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    truth = np.array([row["y"] == "yes" for row in rows]) * 1
    score = np.array([float(row["score_boost"]) for row in rows])

    def f1(places):
        true, flagged = truth[places], score[places] >= 0.5
        return 2 * (true * flagged).sum() / (true.sum() + flagged.sum())

    generator, whole = np.random.default_rng(0), f1(slice(None))
    random = [f1(generator.choice(len(truth), _LABELS, replace=False)) for _ in range(5000)]
    sheets = _filled_sheets({"score": score}, truth, repeats, [_LABELS])
    planned = [acierto.evaluate(data=sheet)["f1"].value for (sheet,) in sheets]
    errors = [np.mean((np.array(values) - whole) ** 2) for values in (planned, random)]
    work = "F1 on bank.csv from 300 planned labels"
    yield Figure(work, "squared error over a random sample's", errors[0] / errors[1], at_most=1 / 3)


def _populations():
    """Outputs, their truth and a metric. One score is far from calibrated."""
    generator = np.random.default_rng(0)
    logit = generator.normal(-2.5, 1.8, _ROWS)
    score, rival = (1 / (1 + np.exp(-logit - n * generator.normal(size=_ROWS))) for n in (0, 0.8))
    truth = (generator.random(_ROWS) < score) * 1
    yield {"score": score}, truth, "f1"
    yield {"score": score**3}, truth, "recall"
    yield {"pred": (score >= 0.5) * 1}, truth, "f1"
    yield {"pred_old": (score >= 0.5) * 1, "pred_new": (rival >= 0.5) * 1}, truth, "f1"
    logits = generator.normal(np.linspace(2, 0, 5), 2, (_ROWS, 5))
    classes = (logits + generator.gumbel(size=logits.shape)).argmax(axis=1)
    yield {"pred": logits.argmax(axis=1)}, classes, "f1_macro"


def _figure(data, metric):
    if "pred_new" in data:
        change = acierto.compare(data=data, metric=metric)["pred_new"][metric]
        return change.difference, change.low, change.high
    found = acierto.evaluate(data=data, metric=metric)[metric]
    return found.value, found.low, found.high


def round_trips(repeats: int) -> Iterator[Figure]:
    coverage, bias = [], []
    for outputs, truth, metric in _populations():
        whole = _figure({"truth": truth, **outputs}, metric)[0]
        filled = _filled_sheets(outputs, truth, repeats, (_LABELS, 100), metric=metric)
        value, low, high = np.array([[_figure(s, metric) for s in sheets] for sheets in filled]).T
        coverage += list(np.mean((low <= whole) & (whole <= high), axis=1))
        bias += list(np.abs(value.mean(axis=1) - whole) / value.std(axis=1))
    work = "A planned sheet of 300, whole or with its top 100"
    yield Figure(work, "worst coverage", min(coverage), 0.88)
    yield Figure(work, "mean coverage", np.mean(coverage), 0.94)
    yield Figure(work, "worst bias, in standard errors", max(bias), at_most=0.5)


def _success(pilot, rules, power, prevalence, repeats):
    """The pilot is the population, as the report supposes."""
    names, shares = ("tp", "fp", "fn", "tn"), np.array(pilot, float)
    counts = dict(zip(names, pilot, strict=True))
    size = acierto.plan(counts=counts, require=rules, power=power, prevalence=prevalence)
    if prevalence:
        shares[::2] *= prevalence / shares[::2].sum()
        shares[1::2] *= (1 - prevalence) / shares[1::2].sum()
    studies = np.random.default_rng(0).multinomial(size.rows_needed, shares / shares.sum(), repeats)
    each = (dict(zip(names, study, strict=True)) for study in studies.tolist())
    return np.mean([acierto.evaluate(counts=study, require=rules).passed for study in each])


def studies(repeats: int) -> Iterator[Figure]:
    gaps = [abs(_success(*study, repeats) - study[2]) for study in _STUDIES]
    yield Figure("A study of the planned size", "worst gap to --power", max(gaps), at_most=0.05)


def figures(repeats: int) -> Iterator[Figure]:
    if folder := os.environ.get("ACIERTO_TEST_DATA"):
        yield from bank(folder, 3 * repeats // 10)
    yield from round_trips(repeats // 10)
    yield from studies(repeats)
