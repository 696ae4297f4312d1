"""Every metric that both libraries have, on random rows."""

import math
from functools import partial

import numpy as np
import pytest
from sklearn import metrics as sk

import acierto

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")

PER_CLASS = {
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "f1": sk.f1_score,
    "f2": partial(sk.fbeta_score, beta=2),
    "f0.5": partial(sk.fbeta_score, beta=0.5),
    "jaccard": sk.jaccard_score,
}
WHOLE = {
    "accuracy": sk.accuracy_score,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "hamming_loss": sk.hamming_loss,
    "mcc": sk.matthews_corrcoef,
    "kappa": sk.cohen_kappa_score,
    "kappa_linear": partial(sk.cohen_kappa_score, weights="linear"),
    "kappa_quadratic": partial(sk.cohen_kappa_score, weights="quadratic"),
}
SEEDS = range(25)


def draw(seed, classes):
    generator = np.random.default_rng(seed)
    truth = np.append(np.arange(classes), generator.integers(0, classes, generator.integers(2, 80)))
    weight = generator.lognormal(size=len(truth)) if seed % 2 else None
    return generator, truth, weight


def averaged(names, averages):
    return {f"{n}_{how}": partial(PER_CLASS[n], average=how) for n in names for how in averages}


def assert_agree(result, functions, *columns, weight):
    for name, function in functions.items():
        ours, theirs = result[name], function(*columns, sample_weight=weight)
        if math.isnan(ours.value):
            assert ours.reason, name
            assert theirs == 0 or math.isnan(theirs), name
        else:
            assert ours.value == pytest.approx(theirs, abs=1e-12), name
            assert math.isnan(ours.low) or ours.low <= ours.value <= ours.high, name


@pytest.mark.parametrize("seed", SEEDS)
def test_label_metrics(seed):
    classes = (2, 2, 3, 7, 25)[seed % 5]
    generator, truth, weight = draw(seed, classes)
    predicted = np.where(generator.random(len(truth)) < 0.5, truth, generator.permutation(truth))
    result = acierto.evaluate(truth, predicted, weight=weight)
    functions = WHOLE | averaged(PER_CLASS, ("macro", "micro", "weighted"))
    if classes == 2:
        functions |= PER_CLASS | {
            "specificity": partial(sk.recall_score, pos_label=0),
            "npv": partial(sk.precision_score, pos_label=0),
            "lr_positive": lambda *a, **k: sk.class_likelihood_ratios(*a, **k)[0],
            "lr_negative": lambda *a, **k: sk.class_likelihood_ratios(*a, **k)[1],
        }
    assert_agree(result, functions, truth, predicted, weight=weight)
    assert result.matrix == pytest.approx(
        sk.confusion_matrix(truth, predicted, sample_weight=weight)
    )
    by_class = sk.f1_score(truth, predicted, average=None, sample_weight=weight)
    assert result.table("classes")["f1"] == pytest.approx(by_class)


@pytest.mark.parametrize("seed", SEEDS)
def test_one_score_with_ties(seed):
    generator, truth, weight = draw(seed, 2)
    score = (0.3 * truth + 0.7 * generator.random(len(truth))).round(1 + seed % 3)
    functions = {
        "roc_auc": sk.roc_auc_score,
        "average_precision": sk.average_precision_score,
        "log_loss": sk.log_loss,
        "brier": sk.brier_score_loss,
    }
    result = acierto.evaluate(truth, score=score, weight=weight)
    assert_agree(result, functions, truth, score, weight=weight)
    assert_agree(result, PER_CLASS, truth, score >= 0.5, weight=weight)


def test_a_curve_longer_than_one_block():
    generator = np.random.default_rng(0)
    truth = generator.random(600_000) < 0.3
    score = (truth + generator.normal(size=len(truth))).round(4)
    functions = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}
    assert_agree(acierto.evaluate(truth, score=score), functions, truth, score, weight=None)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_score_for_each_class(seed):
    generator, truth, weight = draw(seed, 4)
    votes = generator.integers(1, 4, (len(truth), 4)) + 2 * np.eye(4)[truth]
    score = votes / votes.sum(axis=1, keepdims=True)
    functions = {
        "roc_auc_macro": partial(sk.roc_auc_score, multi_class="ovr"),
        "roc_auc_weighted": partial(sk.roc_auc_score, multi_class="ovr", average="weighted"),
        "roc_auc_micro": partial(sk.roc_auc_score, multi_class="ovr", average="micro"),
        "average_precision_macro": sk.average_precision_score,
        "log_loss": sk.log_loss,
        "brier": sk.brier_score_loss,
        "top2_accuracy": partial(sk.top_k_accuracy_score, k=2),
    }
    if weight is None:
        functions["roc_auc_ovo"] = partial(sk.roc_auc_score, multi_class="ovo")
    given = np.eye(4)[truth] if seed % 3 else truth
    result = acierto.evaluate(given, score=score, weight=weight)
    assert_agree(result, functions, truth, score, weight=weight)
    assert_agree(result, WHOLE, truth, score.argmax(axis=1), weight=weight)


@pytest.mark.parametrize("seed", SEEDS)
def test_multilabel(seed):
    generator, rows, weight = draw(seed, 4)
    truth = generator.random((len(rows), 4)) < 0.3
    truth[:4] = np.eye(4)
    truth[4] = True
    score = (0.3 * truth + 0.7 * generator.random(truth.shape)).round(1)
    result = acierto.evaluate(truth, score=score, weight=weight)
    functions = averaged(PER_CLASS, ("macro", "micro", "weighted", "samples"))
    functions |= {name: WHOLE[name] for name in ("accuracy", "hamming_loss")}
    assert_agree(result, functions, truth, score >= 0.5, weight=weight)
    curves = {
        "roc_auc_macro": sk.roc_auc_score,
        "average_precision_micro": partial(sk.average_precision_score, average="micro"),
    }
    assert_agree(result, curves, truth, score, weight=weight)
