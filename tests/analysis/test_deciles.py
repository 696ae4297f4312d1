"""The lift table."""

import numpy as np
import pytest
from scipy.stats import binomtest

import acierto


def deciles(truth, score, **options):
    return acierto.evaluate(truth, score=score, **options).table("deciles")


def sample(rows=1000):
    generator = np.random.default_rng(0)
    score = generator.random(rows)
    return (generator.random(rows) < score**2) * 1, score


def test_each_tenth_holds_what_sorting_the_rows_gives():
    truth, score = sample()
    positives = truth[score.argsort()[::-1]].reshape(10, -1).sum(axis=1)
    table = deciles(truth, score)
    assert table["positives"].tolist() == positives.tolist()
    assert table["lift"] == pytest.approx(positives / 100 / truth.mean())
    assert table["gain"] == pytest.approx(positives.cumsum() / truth.sum())
    expected = binomtest(int(positives[0]), 100).proportion_ci(method="wilson")
    assert (table["rate_low"][0], table["rate_high"][0]) == pytest.approx(tuple(expected))


def test_a_tie_is_shared_in_proportion():
    # The best row is positive. The next four tie, with one positive, and span the deciles 1 to 3.
    truth, score = [1, 1, 0, 0, 0, 1] + [0] * 14, [9, 5, 5, 5, 5] + [1] * 15
    expected = [1 + 1 / 4, 2 / 4, 1 / 4 + 1 / 15] + [2 / 15] * 7
    assert deciles(truth, score)["positives"] == pytest.approx(expected)
    assert deciles(truth[::-1], score[::-1])["positives"] == pytest.approx(expected)


def test_a_weight_counts_as_that_many_rows():
    truth, score = sample(53)
    weight = np.arange(53) % 4 + 1
    copies = deciles(truth.repeat(weight), score.repeat(weight))
    assert deciles(truth, score, weight=weight)["gain"] == pytest.approx(copies["gain"])


def test_copies_in_a_cluster_do_not_narrow_the_intervals():
    truth, score = sample(400)
    copies = np.tile(np.arange(400), 25)
    once, clustered = deciles(truth, score), deciles(truth[copies], score[copies], cluster=copies)
    for name in ("rate", "lift", "gain"):
        ideal, found = (one[f"{name}_high"] - one[f"{name}_low"] for one in (once, clustered))
        assert (found[:5] > 0.8 * ideal[:5]).all(), name


def test_the_report_tells_the_first_decile():
    truth, score = [1, 1] + [0] * 16 + [1, 1], np.arange(20)
    result = acierto.evaluate(truth, score=score, deciles=True, lang="en")
    assert 'hold 50% of the "1" rows, 5.0 times' in " ".join(str(result).split())
    assert [one["decile"] for one in result.to_dict()["deciles"]] == list(range(1, 11))


def test_deciles_need_a_score():
    with pytest.raises(acierto.InputError, match="score="):
        acierto.evaluate([0, 1], [0, 1], deciles=True, lang="en")
