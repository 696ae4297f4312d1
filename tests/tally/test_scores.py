import numpy as np
import pytest

from acierto._tally.scores import sort_in_place

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    "values",
    [
        RANDOM.normal(size=5000),
        RANDOM.normal(size=50),
        -1 + RANDOM.permutation(5000) * 2.0**-52,
        RANDOM.choice([-np.inf, -1, -0.0, 0.0, 5e-324, np.inf, np.nan, -np.nan], 5000),
    ],
    ids=["spread", "few", "apart only in their last bits", "extremes"],
)
def test_scores_sort_as_numpy_sorts_them_and_keep_their_rows(values):
    ascending = values.copy()
    order = sort_in_place(ascending)
    np.testing.assert_array_equal(ascending, np.sort(values))
    np.testing.assert_array_equal(values[order], ascending)
    assert sorted(order) == list(range(len(values)))
