import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from acierto._errors import InputError
from acierto._tally.binning import bin_floors, coarsen
from acierto._tally.counting import count
from acierto._tally.losses import SUMS
from acierto._tally.operations import add_tables
from acierto._tally.rows import Rows

SCORES = st.floats(allow_nan=False) | st.floats(0, 1)
ROWS = st.lists(st.tuples(st.integers(0, 1), SCORES), min_size=1, max_size=40)


def table_of(rows, weight=None):
    truth, scores = zip(*rows, strict=True)
    weight = None if weight is None else np.array(weight, float)
    return count(Rows((np.array(truth),), np.array(scores, float), weight=weight))


def entries(table):
    """How many rows have each (truth, score)."""
    key, scores = table.keys[0], table.scores
    found = Counter()
    codes = scores.spread(key.codes)
    for code, value, rows in zip(codes, scores.values, scores.entry_amounts.rows, strict=True):
        found[key.levels[code], float(value)] += int(rows)
    return found


def sums_of(table, label):
    key = table.keys[0]
    cell = key.codes.tolist().index(key.levels.index(label))
    return dict(zip(SUMS, table.scores.grid.sums[cell], strict=True))


def test_scores_that_fit_lose_nothing():
    rows = [(0, 0.1), (1, 0.1), (1, 0.7), (0, -3.3)]
    binned = coarsen(table_of(rows), 3, 0.5)
    assert binned.scores.grid.dropped_bits == 0
    assert entries(binned) == Counter(rows)


def test_a_bin_takes_the_value_of_its_floor():
    # In binary these are 0.100, 0.101, 0.110 and 0.111: two bins keep the first two digits.
    binned = coarsen(table_of([(1, 0.5), (1, 0.625), (1, 0.75), (1, 0.875)]), 2, 0.5)
    assert entries(binned) == {(1, 0.5): 2, (1, 0.75): 2}
    assert binned.scores.grid.dropped_bits == 51


def test_the_threshold_splits_its_bin():
    binned = coarsen(table_of([(1, 0.5), (1, 0.59), (1, 0.6), (1, 0.7), (1, 0.99)]), 2, 0.6)
    assert entries(binned) == {(1, 0.5): 2, (1, 0.6): 3}


def test_both_zeros_are_one_score():
    binned = coarsen(table_of([(1, -0.0), (1, 0.0)]), 1, 0.0)
    assert binned.scores.grid.dropped_bits == 0
    assert [math.copysign(1, value) for value in binned.scores.values] == [1]


@given(st.lists(SCORES, min_size=1), st.integers(0, 63), SCORES)
def test_floors_keep_order_side_and_finiteness(scores, bits, threshold):
    values = np.sort(scores)
    floors = bin_floors(values, bits, threshold)
    assert (floors <= values).all()
    assert (floors[1:] >= floors[:-1]).all()
    assert np.array_equal(floors >= threshold, values >= threshold)
    assert np.array_equal(np.isfinite(floors), np.isfinite(values))


@given(ROWS, st.integers(5, 12), SCORES)
def test_the_grid_is_the_finest_that_fits(rows, max_bins, threshold):
    exact = table_of(rows)
    scores = coarsen(exact, max_bins, threshold).scores
    assert len(set(scores.values)) <= max_bins
    if bits := scores.grid.dropped_bits:
        assert len(set(bin_floors(exact.scores.values, bits - 1, threshold))) > max_bins


@given(st.lists(ROWS, min_size=2, max_size=4), st.integers(1, 12), SCORES, st.randoms())
def test_batching_and_order_change_nothing(batches, max_bins, threshold, random):
    whole = coarsen(table_of([row for batch in batches for row in batch]), max_bins, threshold)
    first, *others = map(table_of, batches)
    total = coarsen(first, max_bins, threshold)
    for other in others:
        finer = coarsen(other, max_bins + random.randrange(3), threshold)
        total = add_tables(random.sample([total, random.choice([other, finer])], 2))
    assert entries(total) == entries(whole)
    assert total.scores.grid.dropped_bits == whole.scores.grid.dropped_bits
    assert total.scores.grid.max_bins == max_bins


def test_losses_come_from_the_exact_scores():
    first = coarsen(table_of([(1, 0.9), (0, 1.5), (0, -1.0)], [2, 5, 7]), 2, 0.5)
    total = add_tables([table_of([(1, 0.6), (1, math.inf)], [3, 0]), first])
    assert sums_of(total, 1) == pytest.approx(
        {
            "log_loss_if_positive": -2 * math.log(0.9) - 3 * math.log(0.6),
            "log_loss_if_negative": -2 * math.log(0.1) - 3 * math.log(0.4),
            "brier_if_positive": 2 * 0.01 + 3 * 0.16,
            "brier_if_negative": 2 * 0.81 + 3 * 0.36,
            "score": 3.6,
            "outside_unit_range": 1,
        }
    )
    assert sums_of(total, 0)["outside_unit_range"] == 2


def test_crowded_scores_keep_their_auc():
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, 20_000)
    scores = 1 / (1 + np.exp(14 - random.normal(2 * truth)))
    held = entries(coarsen(count(Rows((truth,), scores)), 1000, 0.5))
    binned = roc_auc_score(*zip(*held, strict=True), sample_weight=list(held.values()))
    assert binned == pytest.approx(roc_auc_score(truth, scores), abs=2e-4)


def test_tables_binned_around_different_thresholds_are_refused():
    table = table_of([(0, 0.2), (1, 0.8)])
    with pytest.raises(InputError, match=r"different thresholds, 0\.5 and 0\.3"):
        add_tables([coarsen(table, 8, 0.5), coarsen(table, 8, 0.3)])


def test_exact_tables_stay_exact():
    total = add_tables([table_of([(0, 0.2)]), table_of([(1, 0.8), (0, 0.2)])])
    assert total.scores.grid is None
    assert entries(total) == {(0, 0.2): 2, (1, 0.8): 1}
