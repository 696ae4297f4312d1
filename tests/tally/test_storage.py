import enum
import hashlib
import json
import math
import struct
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from uuid import UUID

import numpy as np
import pytest

import acierto
from acierto._tally.adding import add
from acierto._tally.binning import coarsen
from acierto._tally.counted import Counted, Layout, Provenance, Settings
from acierto._tally.counting import count
from acierto._tally.rows import Coded, Rows
from acierto._tally.storage import is_tally, load, save

# Written once by the release that brought their format: every later one must open them.
SAVED = Path(__file__).with_name("saved")

TRUTH, PREDICTED = [1, 1, 1, 0, 0], [1, 1, 0, 1, 0]
SCORES = [0.9, 0.8, 0.3, 0.6, 0.2]
LOG_LOSS = -math.log(0.9 * 0.8 * 0.3 * 0.4 * 0.8) / 5
BRIER = (0.01 + 0.04 + 0.49 + 0.36 + 0.04) / 5
STEPS = [8, *range(16, 32)]  # one score too many for 16 bins, so neighbours pair up

# For each kind: how its file was counted, and its figures, worked out by hand.
KINDS = {
    "binary": (
        lambda: acierto.tally(TRUTH, PREDICTED),
        {"accuracy": 3 / 5, "precision": 2 / 3, "specificity": 1 / 2},
    ),
    "multiclass": (
        lambda: acierto.tally(["cat", "cat", "dog", "ñu"], ["cat", "dog", "dog", "ñu"]),
        {"accuracy": 3 / 4, "f1_macro": (2 / 3 + 2 / 3 + 1) / 3},
    ),
    "weighted": (
        lambda: acierto.tally(TRUTH, PREDICTED, weight=[1, 2, 0.5, 4, 2.5]),
        {"accuracy": 5.5 / 10, "precision": 3 / 7, "recall": 3 / 3.5},
    ),
    "sliced": (
        lambda: acierto.tally(
            "y", "pred", by="shop", data={"y": TRUTH, "pred": PREDICTED, "shop": list("aabbb")}
        ),
        {"accuracy": 3 / 5},
    ),
    "scores": (
        lambda: acierto.tally(TRUTH, score=SCORES),
        {"roc_auc": 5 / 6, "accuracy": 3 / 5, "log_loss": LOG_LOSS, "brier": BRIER},
    ),
    "class_scores": (
        lambda: acierto.tally(
            ["a", "b", "c", "a"],
            score={"a": [0.7, 0.2, 0.1, 0.3], "b": [0.2, 0.5, 0.1, 0.6], "c": [0.1, 0.3, 0.8, 0.1]},
        ),
        {
            "accuracy": 3 / 4,
            "roc_auc_macro": (1 + 2 / 3 + 1) / 3,
            "log_loss": -math.log(0.7 * 0.5 * 0.8 * 0.3) / 4,
        },
    ),
    # Of the 72 pairs, 36 are ranked right and 8 tie in a bin; the exact scores would give 44.
    "binned": (
        lambda: acierto.tally([n % 2 for n in STEPS], score=[n / 32 for n in STEPS], max_bins=16),
        {
            "roc_auc": 40 / 72,
            "accuracy": 9 / 17,
            "brier": sum((n % 2 - n / 32) ** 2 for n in STEPS) / 17,
        },
    ),
    "multilabel": (
        lambda: acierto.tally([{"a", "b"}, {"b"}, {"c"}], [{"a"}, {"b"}, {"a", "c"}]),
        {"accuracy": 1 / 3, "f1_micro": 6 / 8, "f1_macro": (2 / 3 + 2 / 3 + 1) / 3},
    ),
    "float32": (
        lambda: acierto.tally(TRUTH, score=np.float32(SCORES), threshold=0.9),
        {"recall": 1 / 3, "precision": 1},
    ),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "day.tally"


def labelled(levels):
    key = Coded(np.arange(len(levels)), levels)
    return Counted(Layout("y", ("pred",)), count(Rows((key, key))))


@pytest.mark.parametrize("kind", KINDS)
def test_old_files_and_new_ones_give_the_same_figures(kind, path):
    make, expected = KINDS[kind]
    make().save(path)
    for saved in (SAVED / f"{kind}.tally", path):
        result = acierto.evaluate(acierto.Tally.load(saved))
        assert {name: result[name].value for name in expected} == pytest.approx(expected)


def test_an_old_file_keeps_its_slices():
    slices = acierto.evaluate(acierto.Tally.load(SAVED / "sliced.tally")).to_dict()["slices"]
    found = [(one["by"], one["rows"], one["metrics"]["accuracy"]["value"]) for one in slices]
    assert found == [({"shop": "a"}, 2, 1), ({"shop": "b"}, 3, pytest.approx(1 / 3))]


@pytest.mark.parametrize("kind", KINDS)
def test_an_old_file_adds_to_a_new_tally(kind):
    make, expected = KINDS[kind]
    result = acierto.evaluate(acierto.Tally.load(SAVED / f"{kind}.tally") + make())
    assert result.to_dict()["rows"] == 2 * load(SAVED / f"{kind}.tally").rows
    assert {name: result[name].value for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_tally_gives_the_same_bytes(kind, path):
    save(load(SAVED / f"{kind}.tally"), path)
    assert path.read_bytes() == (SAVED / f"{kind}.tally").read_bytes()


@pytest.mark.parametrize(
    ("change", "version"),
    [
        ({}, 1),
        ({"provenance": Provenance(assumed_encoding="Windows-1252", weightless=2)}, 1),
        ({"settings": Settings(score_is_confidence=True)}, 2),
        ({"layout": Layout("y", score=("p",), score_types=("float16",))}, 2),
    ],
)
def test_only_a_key_that_changes_the_figures_raises_the_version(change, version, path):
    counted = replace(load(SAVED / "scores.tally"), **change)
    save(counted, path)
    assert struct.unpack_from("<Q", path.read_bytes(), 8) == (version,)
    loaded = load(path)
    assert all(getattr(loaded, part) == value for part, value in change.items())


def test_a_sum_keeps_what_any_of_its_parts_says():
    plain = load(SAVED / "scores.tally")
    stated = replace(
        plain,
        settings=Settings(score_is_confidence=True),
        provenance=Provenance(assumed_encoding="Windows-1252"),
    )
    for total in (add([plain, stated]), add([stated, plain])):
        assert total.settings.score_is_confidence
        assert total.provenance.assumed_encoding == "Windows-1252"


@pytest.mark.parametrize(
    "change",
    [
        {"score_types": ["float8"]},
        {"score_types": ["float32", "float32"]},
        {"score_is_confidence": "yes"},
        {"weightless": -1},
    ],
)
def test_an_impossible_optional_key_is_refused(change, path):
    header, body = taken_apart("float32")
    put_together(path, header | change, body, version=2)
    with pytest.raises(acierto.InputError, match="not a valid tally"):
        load(path)


def test_labels_keep_their_types(path):
    labels = [True, 7, -(2**53) - 1, 10**5000, 0.1, math.inf, -math.inf, "7", "", "ñ\0\udcff"]
    labels += [date(2024, 2, 29), datetime(2024, 2, 29, tzinfo=UTC), time(9, 30), UUID(int=1)]
    labels += [(1, ("a", None)), frozenset({"a", 2})]
    save(labelled(labels), path)
    levels = load(path).cells.keys[0].levels
    assert [(type(level), level) for level in levels] == [(type(one), one) for one in labels]


@pytest.mark.parametrize("label", [timedelta(1), enum.Enum("Colour", "RED").RED, 1j])
def test_a_label_that_would_change_is_refused(label, path):
    with pytest.raises(acierto.InputError, match=f"type {type(label).__name__}"):
        save(labelled([label]), path)
    assert not list(path.parent.iterdir())


def test_everything_is_kept_but_the_folders(path):
    layout = Layout("y", ("pred",), ("p",), ("shop",), "w", "n", score_labels=("yes",))
    settings = Settings(("no", "yes"), "yes", -math.inf, from_file=True, exact_labels=True)
    origin = Provenance(("a.csv", "b.csv"), 3, {"total": 1}, (("Yes", "yes"),), "rows")
    key = Coded(np.array([1, 0, 0]), ["yes", "no"], declared=True)
    cells = count(Rows((key, key, key), np.array([0.1, 0.7, 0.8]), weight=np.array([1.0, 2, 3])))
    private = replace(origin, sources=("/home/me/a.csv", r"C:\me\b.csv"), paths=("/home/me/a.csv",))
    save(Counted(layout, coarsen(cells, 2, 0.75), None, settings, private), path)
    loaded = load(path)
    assert (loaded.layout, loaded.settings, loaded.provenance) == (layout, settings, origin)
    assert (loaded.cells.keys[0].levels, loaded.cells.keys[0].declared) == (["yes", "no"], True)
    assert loaded.cells.amounts.squares.tolist() == [13, 1]
    assert (loaded.cells.scores.grid.max_bins, loaded.cells.scores.grid.threshold) == (2, 0.75)


def test_repeated_scores_are_stored_once(path):
    acierto.tally(TRUTH * 10_000, score=SCORES * 10_000).save(path)
    assert path.stat().st_size < 2000


def test_an_input_is_never_replaced(path):
    path.write_text("y,pred\n")
    with pytest.raises(acierto.InputError):
        save(replace(labelled([0, 1]), provenance=Provenance(paths=(str(path),))), path)
    assert path.read_text() == "y,pred\n"


def test_a_tally_is_known_by_its_name_or_its_first_bytes(tmp_path):
    save(labelled([0, 1]), tmp_path / "renamed.bin")
    (tmp_path / "rows.csv").write_text("y,pred\n")
    names = ["renamed.bin", "absent.TALLY", "rows.csv", "absent.csv", "."]
    assert [is_tally(tmp_path / name) for name in names] == [True, True, False, False, False]


def test_any_cut_or_changed_byte_is_noticed(path):
    whole = (SAVED / "binary.tally").read_bytes()
    for at in range(8, len(whole), 7):
        for damaged in (whole[: at - 8], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(acierto.InputError, match="damaged or incomplete"):
                load(path)


def test_other_files_are_named_for_what_they_are(path):
    with pytest.raises(acierto.InputError, match="cannot be read"):
        load(path)
    path.write_text("y,pred\n1,0\n")
    with pytest.raises(acierto.InputError, match="not a saved tally"):
        load(path)


def taken_apart(kind):
    """A reader that follows docs/tally-format.md."""
    whole = (SAVED / f"{kind}.tally").read_bytes()
    (length,) = struct.unpack_from("<Q", whole, 16)
    return json.loads(whole[24 : 24 + length]), bytearray(whole[24 + length : -32])


def put_together(path, header, body, version=1):
    text = json.dumps(header).encode()
    content = b"\x89TALLY\r\n" + struct.pack("<QQ", version, len(text)) + text + body
    path.write_bytes(content + hashlib.sha256(content).digest())


def test_a_file_written_from_the_description_is_read(path):
    put_together(path, *taken_apart("binned"))
    assert load(path).cells.scores.values.tolist() == [
        n / 16 for n in (4, *range(8, 16), *range(8, 16))
    ]


def test_a_newer_file_asks_for_an_upgrade(path):
    put_together(path, "anything", b"", version=4)
    with pytest.raises(acierto.InputError, match=r"version 4.*Upgrade"):
        load(path)


def part_of(header, route):
    for step in route.split("/"):
        header = header[int(step) if isinstance(header, list) else step]
    return header


@pytest.mark.parametrize(
    ("kind", "route", "first"),
    [
        ("binary", "cells/amounts/rows", -1),
        ("binary", "cells/amounts/rows", 2**62),
        ("binary", "cells/keys/0/codes", 2),
        ("binary", "cells/keys/0/codes", -1),
        ("weighted", "cells/amounts/weight", math.nan),
        ("scores", "cells/amounts/rows", 7),
        ("scores", "cells/scores/offsets", 1),
        ("scores", "cells/scores/values", 0.99),
        ("class_scores", "cells/scores/values", math.nan),
        ("binned", "cells/scores/values", 0.13),
        ("multilabel", "cells/amounts/rows", 9),
    ],
)
def test_impossible_numbers_are_refused(kind, route, first, path):
    header, body = taken_apart(kind)
    code = "<q" if isinstance(first, int) else "<d"
    struct.pack_into(code, body, part_of(header, route)["start"], first)
    put_together(path, header, body)
    with pytest.raises(acierto.InputError, match="not a valid tally"):
        load(path)


@pytest.mark.parametrize(
    ("route", "change"),
    [
        ("columns", {"by": ["shop"]}),
        ("columns", {"score": []}),
        ("columns", {"truth": 5}),
        ("cells", {"scores": None}),
        ("cells/keys/0", {"levels": [1, True]}),
        ("cells/keys/0", {"levels": [0, None]}),
        ("cells/keys/0", {"levels": [0, {"pickle": "x"}]}),
        ("cells/amounts/rows", {"shape": [10**15]}),
        ("cells/amounts/rows", {"shape": []}),
        ("cells/amounts/rows", {"start": -8}),
        ("cells/scores/grid", {"dropped_bits": 64}),
        ("cells/scores/grid", {"threshold": {"float": "nan"}}),
    ],
)
def test_an_impossible_header_is_refused(route, change, path):
    header, body = taken_apart("binned")
    part_of(header, route).update(change)
    put_together(path, header, body)
    with pytest.raises(acierto.InputError, match="not a valid tally"):
        load(path)
