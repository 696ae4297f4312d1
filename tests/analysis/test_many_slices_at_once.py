"""The quick routes for many slices give what the plain ones do."""

import numpy as np
import pytest

import acierto
from acierto._analysis.uncertainty import clustered, labels, sliced_scores
from acierto._analysis.uncertainty.intervals import jackknife

pytestmark = pytest.mark.filterwarnings("error")


def figures(result):
    """Without the method's name, since average precision has one name for all slices."""
    return {
        (at, name, part, estimate["reason"]): np.nan if estimate[part] is None else estimate[part]
        for at, one in enumerate(result.to_dict()["slices"])
        for name, estimate in one["metrics"].items()
        for part in ("value", "low", "high")
    }


@pytest.mark.parametrize("decimals", [0, 1, 9])
@pytest.mark.parametrize("scale", [1, 7])
@pytest.mark.parametrize("positive", [0, 1])
def test_scores_of_all_slices_at_once(monkeypatch, decimals, scale, positive):
    generator = np.random.default_rng(0)
    by = np.repeat(np.arange(80), np.r_[[1, 2, 3, 5] * 10, generator.integers(6, 200, 40)])
    truth = generator.integers(0, 2, len(by))
    score = scale * (0.3 * truth + 0.7 * generator.random(len(by))).round(decimals)

    def found(fewest):
        monkeypatch.setattr(sliced_scores, "FEWEST_SLICES", fewest)
        return figures(acierto.evaluate(truth, score=score, by=by, positive=positive))

    assert found(1) == pytest.approx(found(1000), rel=1e-7, abs=1e-10, nan_ok=True)


DESIGNS = {
    "weights": lambda by, truth, draws: {"weight": np.exp(3 * draws[0]) * (draws[1] > 0.1)},
    "weights of every size": lambda by, truth, draws: {"weight": draws[0] * 1e-6 ** (by % 5)},
    "heavy negatives": lambda by, truth, draws: {"weight": np.where(truth, 1, 9 + draws[0])},
    "a stated prevalence": lambda by, truth, draws: {"prevalence": 0.35},
    "clusters": lambda by, truth, draws: {"cluster": (40 * draws[0]).astype(int)},
    "a cluster to a slice": lambda by, truth, draws: {"cluster": by},
    "clusters and weights": lambda by, truth, draws: {
        "cluster": (40 * draws[0]).astype(int),
        "weight": (1 + draws[1] / 3) * (by % 9 > 0),
    },
}


@pytest.mark.parametrize("decimals", [1, 9])
@pytest.mark.parametrize("design", DESIGNS)
def test_weighted_and_clustered_scores_of_all_slices_at_once(monkeypatch, design, decimals):
    generator = np.random.default_rng(0)
    by = np.repeat(np.arange(40), np.r_[[1, 2, 3, 5] * 5, generator.integers(6, 400, 20)])
    truth = generator.integers(0, 2, len(by))
    score = (0.3 * truth + 0.7 * generator.random(len(by))).round(decimals)
    options = DESIGNS[design](by, truth, generator.random((2, len(by))))

    def found(fewest):
        monkeypatch.setattr(sliced_scores, "FEWEST_SLICES", fewest)
        return figures(acierto.evaluate(truth, score=score, by=by, **options))

    assert found(1) == pytest.approx(found(1000), rel=1e-7, abs=1e-10, nan_ok=True)


def test_equal_clusters_are_left_out_together(monkeypatch):
    generator = np.random.default_rng(2)
    by, cluster, truth, guess = generator.integers(0, [[7], [150], [2], [2]], (4, 1500))
    predicted = np.where(generator.random(1500) < 0.7, truth, guess)

    def found():
        return figures(acierto.evaluate(truth, predicted, by=by, cluster=cluster))

    one_by_one = found()
    monkeypatch.setattr(clustered, "MANY_PARTS", 0)
    assert found() == pytest.approx(one_by_one, nan_ok=True)


def test_the_jackknife_in_blocks_of_slices(monkeypatch):
    generator = np.random.default_rng(1)
    by, truth, guess = generator.integers(0, [[23], [12], [12]], (3, 5000))
    predicted = np.where(generator.random(5000) < 0.7, truth, guess)
    whole = figures(acierto.evaluate(truth, predicted, by=by))
    for module in (labels, jackknife):
        monkeypatch.setattr(module, "MOST_COUNTS_AT_ONCE", 60)
    assert figures(acierto.evaluate(truth, predicted, by=by)) == pytest.approx(whole, nan_ok=True)
