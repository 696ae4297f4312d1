import math
import pickle

import numpy as np
import pytest

from acierto._tally.binning import coarsen
from acierto._tally.counting import count
from acierto._tally.operations import sum_out
from acierto._tally.rows import Rows
from acierto._tally.schema import LABEL_ROLES, Columns, Role

NUMBERS = np.array([-math.inf, -1, 0, 0.5, 2, math.inf, math.nan])


@pytest.mark.parametrize(
    ("role", "accepted"),
    [
        (Role.SCORE, [-math.inf, -1, 0, 0.5, 2, math.inf]),
        (Role.WEIGHT, [0, 0.5, 2]),
        (Role.COUNT, [0, 2]),
    ],
)
def test_each_role_has_its_valid_numbers(role, accepted):
    assert NUMBERS[~role.valid.rejects(NUMBERS)].tolist() == accepted


def test_a_sum_multiplies_only_the_columns_that_were_given():
    assert Columns("y").sums == {}
    assert Columns("y", count="n").sums == {"count": ("count",)}
    assert Columns("y", weight="w").sums["weight_squared"] == ("weight", "weight")
    assert Columns("y", weight="w", count="n").sums["weight"] == ("count", "weight")


def by_shop():
    truth, shop = np.array([0, 1, 1, 1]), np.array([7, 7, 8, 8])
    scores, weight = np.array([0.1, 0.9, 0.4, 0.6]), np.array([1.0, 2.0, 3.0, 4.0])
    return count(Rows((truth, shop), scores, weight=weight, roles=(Role.TRUTH, Role.BY)))


def test_a_slice_is_not_taken_for_a_prediction_even_after_pickling():
    table = pickle.loads(pickle.dumps(by_shop()))
    assert [key.levels for key in table.keys_of(*LABEL_ROLES)] == [[0, 1]]
    assert table.key(Role.BY).levels == [7, 8]


def test_summing_out_a_key_joins_its_cells_and_their_scores():
    table = sum_out(by_shop(), Role.BY)
    assert table.roles == (Role.TRUTH,)
    assert table.amounts.weight.tolist() == [1, 9]
    assert table.amounts.squares.tolist() == [1, 29]
    assert table.scores.values.tolist() == [0.1, 0.4, 0.6, 0.9]


def test_binned_scores_stay_exact_at_the_threshold_when_a_key_is_summed_out():
    table = sum_out(coarsen(by_shop(), 2, 0.5), Role.BY)
    below, above = table.scores.cut(0.5)
    assert (below.weight.tolist(), above.weight.tolist()) == ([1, 3], [0, 6])
    assert len(table.scores.grid.sums) == 2
