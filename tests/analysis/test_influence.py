"""Influences against their definitions, pair of rows by pair of rows."""

import numpy as np
import pytest

from acierto._analysis.uncertainty import influence
from acierto._analysis.uncertainty.influence import ScoredRows, influences_on
from acierto._measures.scores import average_precision, roc_auc
from acierto._tally.amounts import Amounts


@pytest.fixture(params=[1, 7, 1 << 15], autouse=True)
def _stretch(request, monkeypatch):
    monkeypatch.setattr(influence, "_STRETCH", request.param)


@pytest.fixture(params=["single rows", "repeated rows", "weights"])
def rows(request):
    random = np.random.default_rng(0)
    is_positive, weight = random.random(200) < 0.4, random.lognormal(size=200)
    amounts = {
        "single rows": Amounts.ones(200),
        "repeated rows": Amounts(random.integers(1, 4, 200)),
        "weights": Amounts(np.ones(200, np.int64), weight, weight**2),
    }
    scores = (random.normal(size=200) + is_positive).round(1)
    return ScoredRows(scores, is_positive, amounts[request.param])


def test_a_row_moves_the_area_by_the_share_that_it_is_ranked_rightly_against(rows):
    positives, negatives = rows.mass * rows.is_positive, rows.mass * ~rows.is_positive
    beats = (1 + np.sign(rows.scores[:, None] - rows.scores)) / 2
    pairs = positives.sum() * negatives.sum()
    area = positives @ beats @ negatives / pairs
    expected = np.where(
        rows.is_positive,
        beats @ negatives - area * negatives.sum(),
        positives @ beats - area * positives.sum(),
    )
    assert influences_on(roc_auc, rows) == pytest.approx(expected / pairs)


def test_a_row_moves_the_precision_of_every_positive_that_scores_no_higher(rows):
    positives = rows.mass * rows.is_positive
    flags = rows.scores[:, None] <= rows.scores  # whether i's threshold flags j
    flagged = flags @ rows.mass
    precision = flags @ positives / flagged
    others = np.maximum(flagged - flags @ rows.amounts.squared_mass / flagged, flagged / 2)
    moved = flags * (rows.is_positive - precision[:, None]) / others[:, None]
    own = rows.is_positive * (precision - positives @ precision / positives.sum())
    expected = (own + positives @ moved) / positives.sum()
    assert influences_on(average_precision, rows) == pytest.approx(expected)
