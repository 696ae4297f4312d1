"""What programs may rely on. A line may be added to public_surface.txt, and never removed."""

import dataclasses
import inspect
import os
from pathlib import Path

import acierto
import acierto.sklearn
from acierto._cli.commands import COMMANDS
from acierto._measures.catalogue import catalogue
from acierto._messages import sentences

TRUTH, OLD, NEW = [0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9], [0.1, 0.7, 0.4, 0.8]
METRICS = {metric.name for metric in catalogue()}
PARTS_OF_FINDINGS = {"slice", "slice_empty", "traded_slices", "reasons"}


def parameters(name, function):
    yield f"python {name}"
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        where = "" if one.kind is one.KEYWORD_ONLY else f" at {place}"
        default = "" if one.default is one.empty else f"={one.default!r}"
        yield f"python {name}({one.name}{default}){where}"


def members(name, kind):
    yield f"python {name}"
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    for member in {*dir(kind), *fields} - set(dir(ValueError)):
        if not member.startswith("_"):
            value = getattr(kind, member, None)
            if callable(value):
                yield from parameters(f"{name}.{member}", value)
            else:
                yield f"python {name}.{member}"


def keys(value, path):
    if isinstance(value, list):
        for entry in value:
            yield from keys(entry, path)
    elif isinstance(value, dict) and not path.endswith((".values", ".by", ".policy")):
        for key, entry in value.items():
            inner = f"{path}.{'METRIC' if key in METRICS and '.' in path else key}"
            yield f"json {inner}"
            yield from keys(entry, inner)


def results_with_other_keys():
    rows = {
        "truth": TRUTH * 100,
        "score": OLD * 100,
        "kind": [*"abba"] * 100,
        "value": [3, 9] * 200,
    }
    yield acierto.evaluate(data=rows, explore=True, deciles=True)
    yield acierto.evaluate(data=rows, by="kind", require_each="f1>0")
    runs = {"run": [0] * 200 + [1] * 200, "id": [*range(200)] * 2}
    yield acierto.evaluate(rows["truth"], score=rows["score"], **runs)
    yield acierto.compare(rows["truth"], score={"old": OLD * 100, "MODEL": NEW * 100}, **runs)
    yield acierto.decide(data=rows, gain="value", cost=1)
    yield acierto.apply(acierto.decide(data=rows), rows, selected=os.devnull, by="kind")
    yield acierto.decide(data=rows, accept="accuracy>=0.8")
    yield acierto.plan(data=rows, require="f1>0.5")
    yield acierto.plan(data=rows, budget=20, selected="sheet.csv")
    yield acierto.monitor(data=rows, reference=rows, period="value", fail_if_worse="f1")


def surface():
    for name in acierto.__all__:
        public = getattr(acierto, name)
        yield from (members if inspect.isclass(public) else parameters)(name, public)
    yield from (f"python sklearn.{name}" for name in acierto.sklearn.__all__)
    for name, command in COMMANDS.items():
        yield from (f"flag {name} --{flag.replace('_', '-')}" for flag in command.flags)
    yield from (f"metric {name}" for name in METRICS)
    codes = {key.split(".")[0] for key in sentences("en", "findings")}
    yield from (f"finding {code}" for code in codes - PARTS_OF_FINDINGS)
    evaluation = acierto.evaluate(TRUTH, score=OLD, by=TRUTH, require="f1>0")
    decision = acierto.decide(TRUTH, score=OLD, gain=9, cost=1, subject_to="f1>0")
    comparison = acierto.compare(TRUTH, score={"old": OLD, "MODEL": NEW}, fail_if_worse="f1")
    for result in (evaluation, decision, comparison, *results_with_other_keys()):
        yield from keys(result.to_dict(), result.to_dict()["kind"])
    yield from members("Comparison[model][metric]", type(comparison["MODEL"]["f1"]))
    for kind in ("classes", "thresholds", "reliability", "deciles"):
        yield from (f"table {kind} {column}" for column in evaluation.table(kind))


def test_the_public_surface_is_the_one_on_record(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recorded = Path(__file__).with_name("public_surface.txt").read_text().splitlines()
    assert set(surface()) == set(recorded)
