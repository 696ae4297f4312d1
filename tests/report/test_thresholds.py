import numpy as np
import pytest

import acierto
from acierto._messages import Language
from acierto._report.thresholds import shortest, written


def model_of(score, **options):
    return acierto.evaluate(np.arange(len(score)) % 2, score=score, **options)._record.model


@pytest.mark.parametrize(
    ("score", "threshold", "expected"),
    [
        ([0.1, 0.4321, 0.4459590093, 0.9], 0.4459590093, 0.44),
        ([0.1, 0.44595, 0.44596, 0.9], 0.44596, 0.44596),
        ([-3.2, -2.71828, 5, 6], -2.71828, -3),
        ([1, 2, 1234, 5000], 1234, 1000),
        (np.array([0.1, 0.69, 0.7, 0.9], np.float32), float(np.float32(0.7)), 0.7),
        ([0, 1, 2, np.inf], np.inf, np.inf),
    ],
)
def test_a_threshold_keeps_only_the_digits_that_matter(score, threshold, expected):
    assert shortest(threshold, model_of(score)) == expected


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_the_short_threshold_flags_the_same_rows(kind):
    score = np.random.default_rng(0).normal(size=300).astype(kind)
    model = model_of(score)
    for one in score:
        assert np.array_equal(score >= kind(shortest(float(one), model)), score >= one)


def test_a_threshold_is_written_with_the_readers_mark_and_no_grouping():
    languages = Language("en"), Language("es"), Language("es", region="mx")
    assert [written(1234.5, one) for one in languages] == ["1234.5", "1234,5", "1234.5"]
    assert written(3, Language("es")) == "3"
