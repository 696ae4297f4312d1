"""A threshold for each label of rows that have several."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import f1_score, precision_recall_curve

import acierto
from acierto import InputError


def tagged(rows, centres, seed=0):
    random = np.random.default_rng(seed)
    odds = random.normal(centres, 2, (rows, len(centres)))
    return (random.random(odds.shape) < expit(odds)) * 1, expit(odds + np.arange(len(centres)))


def decided(truth, scores, **options):
    return acierto.decide(truth, score=scores, multilabel=True, **options)


def test_each_label_takes_its_best_f1_and_a_rare_one_the_shared_threshold():
    truth, scores = tagged(800, [0, -2, -6.5])
    decision = decided(truth, scores)
    for label in (0, 1):
        precision, recall, cuts = precision_recall_curve(truth[:, label], scores[:, label])
        best = cuts[(precision * recall / np.maximum(precision + recall, 1e-9)).argmax()]
        assert decision.thresholds[label] == best
    assert truth[:, 2].sum() < 20
    assert decision.thresholds[2] == decision.to_dict()["plans"]["shared"]["threshold"]
    flags = acierto.Policy.load(decision.to_dict()).predict(scores)
    assert decision["f1_macro"].value == pytest.approx(f1_score(truth, flags, average="macro"))


def test_a_micro_average_is_the_best_of_all_pairs_of_thresholds():
    truth, scores = tagged(150, [0, -1])
    pairs = product(*(scores[truth[:, at] == 1, at] for at in (0, 1)))
    flags = [scores >= pair for pair in pairs]
    best = max(2 * (one * truth).sum() / (one.sum() + truth.sum()) for one in flags)
    assert decided(truth, scores, maximize="f1_micro")["f1_micro"].value == pytest.approx(best)


def test_a_loss_is_made_least():
    truth, scores = tagged(300, [0, -1])
    wrong = [((scores[:, [at]] >= scores[:, at]) != truth[:, [at]]).sum(axis=0) for at in (0, 1)]
    decision = decided(truth, scores, maximize="hamming_loss")
    assert decision["hamming_loss"].value == pytest.approx(sum(map(min, wrong)) / 600)
    assert decision.expected.value > decision["hamming_loss"].value


@pytest.mark.parametrize("cluster", [None, np.arange(300) // 3])
def test_the_figure_for_new_rows_is_nearer_to_them_than_the_tuned_one(cluster):
    (truth, old), (later, new) = tagged(300, [-2.5] * 12), tagged(5000, [-2.5] * 12, seed=1)
    decision = decided(truth, old, cluster=cluster)
    got = f1_score(later, decision.policy.predict(new), average="macro")
    assert abs(decision.expected.value - got) < abs(decision["f1_macro"].value - got)
    assert decision.expected.low < got < decision.expected.high


def test_columns_keep_their_labels_in_any_order(tmp_path):
    truth, scores = tagged(400, [0, -1])
    columns = {"true_b": truth[:, 0], "true_a": truth[:, 1]}
    rows = pd.DataFrame({**columns, "prob_a": scores[:, 1], "prob_b": scores[:, 0]})
    decision, plain = acierto.decide(data=rows, labels=["a", "b"]), decided(truth, scores)
    assert decision.thresholds == {"b": plain.thresholds[0], "a": plain.thresholds[1]}
    judged = acierto.evaluate(data=rows, policy=decision.policy)
    assert judged["f1_macro"].value == pytest.approx(plain["f1_macro"].value)
    acierto.apply(decision.policy, data=rows, selected=tmp_path / "list.csv")
    given = pd.read_csv(tmp_path / "list.csv", keep_default_na=False)["action"]
    assert given.str.contains("b").tolist() == (scores[:, 0] >= plain.thresholds[0]).tolist()


@pytest.mark.parametrize(
    "options", [{"maximize": "accuracy"}, {"maximize": "f1_samples"}, {"budget": 5}, {"gain": 3}]
)
def test_what_needs_whole_rows_is_refused(options):
    with pytest.raises(InputError):
        decided(*tagged(50, [0, 0]), **options)


def test_one_cluster_tells_nothing_of_new_rows():
    assert np.isnan(decided(*tagged(200, [0, 0]), cluster=np.zeros(200)).expected.value)
