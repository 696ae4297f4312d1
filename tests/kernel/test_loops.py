"""The kernel against plain Python. `make test` runs these on both kernels."""

import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from acierto import _kernel
from acierto._kernel import (
    Axis,
    code_values,
    count_pairs,
    merge_runs,
    rank_entries,
    roc_area,
    split_values,
    threads,
)

DTYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]


def unaligned(values):
    shifted = np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1)
    assert not shifted.flags.writeable
    return shifted


LAYOUTS = {
    "contiguous": lambda values: values,
    "strided": lambda values: np.repeat(values, 3)[::3],
    "reversed": lambda values: values[::-1].copy()[::-1],
    "unaligned and read-only": unaligned,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("length", "bits"), [(0, 1), (1, 1), (241, 1), (9000, 1), (9000, 4), (500, 6)]
)
def test_pairs_are_counted_in_any_layout(layout, dtype, length, bits):
    generator = np.random.default_rng(0)
    low = -1 if dtype[0] in "if" else 0
    first, second = (generator.integers(0, 1 << bits, (2, length)) + low).astype(dtype)
    axes = (Axis(LAYOUTS[layout](column), low, bits) for column in (first, second))
    expected = Counter(
        ((int(a) - low) << bits) + int(b) - low for a, b in zip(first, second, strict=True)
    )
    rows = count_pairs(*axes, None).rows
    assert {cell: rows[cell] for cell in np.flatnonzero(rows)} == expected


@pytest.mark.parametrize(
    ("dtype", "stray"),
    [
        ("i8", 2),
        ("i8", -1),
        ("i8", 1 << 32),
        ("i8", -(1 << 63)),
        ("u8", (1 << 64) - 1),
        ("i1", -128),
    ]
    + [("f8", value) for value in (0.5, 1e-300, np.nan, np.inf, -np.inf, 2.0**52, -1)]
    + [("f4", 0.99999994), ("i4", -(1 << 31)), ("u4", 1 << 31)],
)
@pytest.mark.parametrize("place", [0, 500, 999])
def test_one_value_outside_the_window_is_noticed(dtype, stray, place):
    good, bad = np.zeros((2, 1000), dtype)
    bad[place] = stray
    assert count_pairs(Axis(good, 0, 1), Axis(bad, 0, 1), None) is None
    assert count_pairs(Axis(bad, 0, 1), None, None) is None


@pytest.mark.parametrize("stray", [-1e-9, np.nan, np.inf])
def test_an_invalid_weight_is_noticed(stray):
    assert count_pairs(Axis(np.zeros(3, int), 0, 1), None, np.array([1, 1, stray])) is None


def test_weights_and_their_squares_are_summed():
    found = count_pairs(Axis(np.array([0, 1, 1]), 0, 1), None, unaligned(np.array([2.0, 3, 4])))
    assert [part.tolist() for part in found] == [[1, 2], [2, 7], [4, 25]]


def test_sums_do_not_depend_on_the_threads(monkeypatch):
    generator = np.random.default_rng(0)
    labels, weights = generator.integers(0, 4, 1_200_000), generator.random(1_200_000)
    results = []
    for limit in ("1", "2"):
        monkeypatch.setenv("ACIERTO_THREADS", limit)
        results.append(count_pairs(Axis(labels, 0, 2), None, weights).weight.tolist())
    assert results[0] == results[1] == pytest.approx(np.bincount(labels, weights))


@pytest.mark.parametrize("length", [0, 1000, 600_000])
def test_values_are_split_by_cell_in_row_order(length):
    cells = np.random.default_rng(0).integers(0, 4, length)
    sizes = np.bincount(cells, minlength=4)
    split = split_values(
        Axis(cells // 2, 0, 1), Axis(cells % 2, 0, 1), sizes, unaligned(np.arange(length))
    )
    assert np.array_equal(split, np.argsort(cells, kind="stable"))


def test_runs_merge_into_counts_at_each_distinct_value():
    steps = merge_runs(unaligned(np.array([-np.inf, 0.0, 2, 2, np.inf])), np.array([-0.0, 1, 2]))
    assert steps[:, 1:].tolist() == [[np.inf, 2, 1, 0, -np.inf], [1, 3, 3, 4, 5], [0, 1, 2, 3, 3]]
    assert merge_runs(np.empty(0), np.empty(0)).shape == (3, 1)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("mass", "tp", "fp"),
    [(None, [0, 1, 2, 2], [0, 0, 1, 3]), ([1.0, 2, 4, 8, 16], [0, 8, 10, 10], [0, 0, 16, 21])],
)
def test_entries_are_ranked_and_tied_ones_share_a_step(layout, mass, tp, fp):
    laid = LAYOUTS[layout]
    scores, order = np.array([0.0, 2, -0.0, np.inf, 2]), np.array([3, 4, 1, 0, 2])
    is_positive = np.array([False, True, False, True, False])
    columns = map(laid, (scores[order], order, is_positive))
    found = rank_entries(*columns, mass and laid(np.array(mass)))
    assert [part.tolist() for part in found] == [[4, 3, 4, 1, 2], tp, fp]


def test_no_entries_rank_into_the_start_of_a_curve():
    found = rank_entries(np.empty(0), np.empty(0, np.int64), np.empty(0, bool), None)
    assert [part.tolist() for part in found] == [[], [0], [0]]


@pytest.mark.parametrize("dtype", ["U1", "U7", "S3", "S9", ">i8", "f2", "M8[s]", "O"])
@pytest.mark.parametrize("length", [0, 5000])
def test_codes_lead_back_to_the_values(dtype, length):
    column = np.random.default_rng(0).integers(0, 2000, 2 * length).astype(dtype)[::2]
    codes, levels = code_values(column)
    assert [levels[code] for code in codes] == list(column)
    assert len(levels) == len(set(column.tolist()))


def test_no_reference_is_leaked_even_on_failure():
    label, column = "".join(["ra", "re"]), np.zeros(10, int)
    before = sys.getrefcount(label), sys.getrefcount(column)
    for _ in range(20):
        code_values([label] * 100)
        count_pairs(Axis(column, 0, 1), Axis(column, 1, 1), None)
        with pytest.raises(TypeError):
            code_values([label, []])
    assert (sys.getrefcount(label), sys.getrefcount(column)) == before


@pytest.mark.skipif(_kernel.kernel_name() != "c", reason="only the C kernel checks its buffers")
def test_buffers_of_the_wrong_size_are_refused():
    column = np.zeros(4, int)
    axis = (column, "i", 0, 1)
    references = sys.getrefcount(column)
    with pytest.raises(ValueError, match="wrong size"):
        _kernel.loops.count_pairs(axis, axis, None, np.zeros(3, int), None, None)
    with pytest.raises(ValueError, match="wrong size"):
        _kernel.loops.merge_runs(np.zeros(2), np.zeros(2), *np.zeros((3, 3)))
    for order, sides in (([0, 2], 2), ([-1, 0], 2), ([0], 2), ([0, 1], 1)):
        with pytest.raises(ValueError, match="wrong size"):
            rank_entries(np.zeros(2), np.array(order), np.ones(sides, bool), None)
    with pytest.raises(TypeError):
        _kernel.loops.count_pairs(axis, axis, None, "no buffer", None, None)
    assert sys.getrefcount(column) == references


def test_many_threads_may_count_at_once():
    labels = np.arange(600_000) % 4
    with ThreadPoolExecutor(6) as pool:
        results = pool.map(lambda _: count_pairs(Axis(labels, 0, 2), None, None), range(12))
    assert [result.rows.tolist() for result in results] == [[150_000] * 4] * 12


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_forked_child_counts_after_its_parent_used_threads():
    script = """
import os, numpy as np, acierto
labels = np.arange(1_000_000) % 2
acierto.tally(labels, labels)
if os.fork() == 0:
    os._exit(7 if acierto.tally(labels, labels).rows == len(labels) else 1)
raise SystemExit(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 7


@pytest.mark.parametrize("variable", ["ACIERTO_THREADS", "OMP_NUM_THREADS"])
def test_the_environment_limits_the_threads(monkeypatch, variable):
    monkeypatch.delenv("ACIERTO_THREADS", raising=False)
    monkeypatch.setenv(variable, "1")
    assert threads.threads_for(10**9) == 1


SPREADS = {
    "uniform": lambda draws: draws,
    "tied": lambda draws: np.round(draws - 0.5, 1),
    "constant": np.zeros_like,
    "over every exponent": lambda draws: 10.0 ** (-320 * draws),
    "wider than a double": lambda draws: (2 * draws - 1) * 1.7e308,
    "subnormal": lambda draws: (draws - 0.5) * 1e-320,
    "neighbours and an outlier": lambda draws: np.append(1 + draws[1:] * 1e-14, -1e9),
    "single": lambda draws: draws.astype(np.float32),
}


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("length", [2, 25, 700])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_area_is_the_share_of_pairs_in_order(spread, length, layout):
    draws, weights = np.random.default_rng(0).random((2, length))
    truth, scores = np.arange(length) % 3 == 0, SPREADS[spread](draws)
    high, low = scores[truth, None], scores[~truth]
    wins = (high > low) + (high == low) / 2
    columns = [LAYOUTS[layout](column) for column in (truth.astype(int), scores, weights)]
    assert roc_area(*columns[:2], None) == pytest.approx(wins.mean(), abs=1e-12)
    weighted = np.average(wins, weights=np.outer(weights[truth], weights[~truth]))
    assert roc_area(*columns) == pytest.approx(weighted, abs=1e-12)


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_area_of_more_rows_than_buckets(dtype):
    half = 20_000  # the positive at 2k + 1 beats k + 1 negatives
    places = np.random.default_rng(0).permutation(2 * half)
    area = roc_area((places % 2).astype(dtype), places**3.0, None)
    assert area == pytest.approx((half + 1) / (2 * half), abs=1e-12)


@pytest.mark.parametrize(
    "change",
    [
        {"truth": [0, 2, 1]},
        {"truth": [0, 0.5, 1]},
        {"truth": [0, np.nan, 1]},
        {"truth": [1, 1, 1]},
        {"truth": ["0", "1", "1"]},
        {"truth": [[0], [1], [1]]},
        {"truth": 1},
        {"truth": np.array([0, 1, 1], "M8[s]")},
        {"truth": np.array([0, 1, 1], np.dtype(int).newbyteorder())},
        {"truth": [], "scores": [], "weights": []},
        {"scores": [0.1, np.nan, 0.3]},
        {"scores": [0.1, np.inf, 0.3]},
        {"scores": [1, 2, 3]},
        {"scores": [0.1, 0.2]},
        {"weights": [1.0, -1, 3]},
        {"weights": [1, np.nan, 1]},
        {"weights": [1, np.inf, 1]},
        {"weights": [0.0, 1, 1]},
        {"weights": [1e-160] * 3},
        {"weights": [1e160] * 3},
        {"weights": [1.0]},
    ],
)
def test_columns_that_need_care_have_no_area(change):
    columns = {"truth": [0, 1, 1], "scores": [0.1, 0.2, 0.3], "weights": [1.0, 1, 1]} | change
    assert np.isnan(roc_area(*map(np.array, columns.values())))
