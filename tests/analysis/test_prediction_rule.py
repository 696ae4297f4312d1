"""Scores become predictions by one rule, whoever asks."""

import numpy as np
import pytest

import acierto
from acierto._policy.prediction_rule import PredictionRule


def test_a_score_stored_as_the_threshold_reaches_it():
    scores = np.array([[0.7], [0.6]], np.float32).astype(np.float64)
    rule = PredictionRule(0, 0.7, None, 0, "float32", None)
    assert rule.predict(scores).tolist() == [0, 1]


def test_a_confidence_is_turned_round_before_it_is_cut():
    scores, given = np.array([[90.0], [60.0], [90.0]]), np.array([1, 0, 0])
    rule = PredictionRule(1, 40.0, None, 0, "float64", 100.0)
    assert rule.positive_score(scores, given).tolist() == [90, 40, 10]
    assert rule.predict(scores, given).tolist() == [1, 1, 0]
    assert rule.sureness(scores, given).tolist() == [50, 0, 30]


def test_the_best_score_decides_only_where_no_prediction_is_given():
    scores = np.array([[0.5, 0.2, 0.3], [0.1, 0.7, 0.2]])
    rule = PredictionRule(None, None, np.array([2, 0, 1]), 2, "float64", None)
    assert rule.predict(scores).tolist() == [1, 2]
    assert rule.predict(scores, np.array([0, -1])).tolist() == [0, -1]
    assert rule.sureness(scores, np.array([0, -1])).tolist() == [0.3, -np.inf]


def test_evaluate_and_compare_cut_each_score_in_its_own_precision():
    truth, scores = [1, 1, 0, 0], [0.7, 0.2, 0.7, 0.1]
    models = {"wide": np.array(scores), "narrow": np.array(scores, np.float32)}
    comparison = acierto.compare(truth, score=models, threshold=0.7)
    assert comparison["narrow"]["recall"].value == 0.5
    assert acierto.evaluate(truth, score=models["narrow"], threshold=0.7)["recall"].value == 0.5


def test_an_unclear_score_is_refused_with_its_positive_class():
    truth, predicted = ["no", "yes"] * 20, ["no"] * 40
    with pytest.raises(acierto.InputError, match=r"score of the class .yes."):
        acierto.evaluate(truth, predicted, score=[0.9, 0.6] * 20, lang="en")
