"""Each function against scikit-learn's: values, types, dtypes, errors and warnings."""

import inspect
import os

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
import sklearn.metrics as theirs

import acierto.sklearn as ours
from tests.sklearn_api.outcomes import assert_same_outcome, assert_same_value, outcome_of
from tests.sklearn_api.random_calls import Caller

FUNCTIONS = [name for name in ours.__all__ if name.islower()]
CALLS = int(os.environ.get("ACIERTO_TEST_CALLS", "60"))

TRUTH, PREDICTED, SCORES = [0, 1, 1, 0], [0, 1, 0, 0], [0.1, 0.8, 0.4, 0.4]
THREE, PROBABILITIES = [0, 1, 2, 2], [[0.5, 0.3, 0.2], [0.2, 0.5, 0.3], [0.3, 0.3, 0.4], [1, 0, 0]]
GRID = np.array([[1, 0, 1], [0, 1, 0], [1, 1, 0], [0, 0, 0]])
DAYS = np.array([1, 2, 2, 1], "M8[D]")


def agree(name, *arguments, tolerance=1e-10, **options):
    expected = outcome_of(getattr(theirs, name), *arguments, **options)
    assert_same_outcome(outcome_of(getattr(ours, name), *arguments, **options), expected, tolerance)
    return expected


def test_there_are_thirty_functions():
    assert len(FUNCTIONS) == 30


@pytest.mark.parametrize("name", FUNCTIONS)
def test_signature_is_the_same(name):
    def described(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(each.name, each.kind, repr(each.default)) for each in parameters]

    assert described(ours) == described(theirs)


@pytest.mark.parametrize("name", sorted(set(FUNCTIONS) - {"metric_at_thresholds"}))
def test_random_calls_agree(name):
    answered = 0
    for seed in range(CALLS):
        caller = Caller(getattr(theirs, name), seed)
        arguments, options = caller.arguments(), caller.options()
        numbers = [*arguments, options.get("sample_weight")]
        # scikit-learn computes in float32 when it is given that, and we never do.
        is_narrow = any(np.asarray(values).dtype == np.float32 for values in numbers)
        try:
            expected = agree(name, *arguments, tolerance=1e-5 if is_narrow else 1e-10, **options)
        except Exception as failure:
            failure.add_note(f"seed {seed}: {arguments} {options}")
            raise
        answered += expected.error is None
    assert answered > CALLS / 3


@pytest.mark.parametrize(
    "truth",
    [
        [],
        1,
        "ab",
        None,
        [0, 1],
        [0, None, 1, 0],
        [0, np.nan, 1, 0],
        [0, np.inf, 1, 0],
        [0.5, 1, 1, 0],
        [-0.0, 1, 1, 0.0],
        [b"a", b"b", b"a", b"a"],
        [1j, 0, 0, 1],
        ["a", None, "b", "a"],
        [None, "a", "b", "a"],
        ["a", 1, "b", "a"],
        [[1], [1, 2], [], [0]],
        np.array(TRUTH, object),
        np.array(TRUTH, ">i4"),
        np.array(TRUTH, np.float16),
        np.array(TRUTH, np.float32) * 2**24,
        np.zeros((4, 2, 2)),
        range(4),
        GRID * 0.5,
        GRID + np.eye(4, 3, dtype=int),
        GRID.astype(str),
        scipy.sparse.csr_array(GRID[:, :1]),
        pd.Series(["a", None, "b", "a"]),
        pd.Series([0, None, 1, 0], dtype="Int64"),
        pd.Series(TRUTH, dtype="int64[pyarrow]"),
        pd.Series(pd.Categorical(list("baab"), categories=list("cba"))),
        pl.Series(list("baab"), dtype=pl.Enum(list("cba"))),
        pl.Series([0, None, 1, 0]),
        pa.chunked_array([["b", "a"], ["a", "b"]]),
        pa.array(list("baab")).dictionary_encode(),
    ],
    ids=lambda truth: " ".join(repr(truth).split())[:50].partition(" at 0x")[0],
)
def test_odd_labels_agree(truth):
    agree("confusion_matrix", truth, truth)
    agree("accuracy_score", truth, PREDICTED)
    agree("f1_score", truth, truth, average=None)


@pytest.mark.parametrize(
    "weights", [[0] * 4, [1, -1, 0, 0], [1, np.nan, 1, 1], [1, np.inf, 1, 1], [1, 1], 2, GRID]
)
@pytest.mark.parametrize(
    ("name", "second"),
    [
        ("accuracy_score", PREDICTED),
        ("confusion_matrix", PREDICTED),
        ("hamming_loss", PREDICTED),
        ("log_loss", SCORES),
        ("roc_curve", SCORES),
        ("average_precision_score", SCORES),
    ],
)
def test_odd_weights_agree(name, second, weights):
    agree(name, TRUTH, second, sample_weight=weights)


@pytest.mark.parametrize(
    "scores",
    [
        [0.1, np.nan, 0.3, 0.4],
        [0.1, 0.2, np.inf, 0.4],
        [-np.inf, 0.2, 0.3, 0.4],
        [2**60, 2**60 + 1, 2**60 + 3, 2**60 + 2],
        [0.0, -0.0, 0.0, 1.0],
        [True, False, True, False],
        np.float32([1, 0, 1, 0]),
        pl.Series(np.float32([1, 0, 1, 0])),
        pd.DataFrame(np.float32([1, 0, 1, 0])),
        pd.Series(SCORES, dtype="Float64"),
        pd.Series([0.1, None, 0.3, 0.4], dtype="Float64"),
        PROBABILITIES,
        SCORES[:3],
    ],
)
@pytest.mark.parametrize("name", ["roc_auc_score", "precision_recall_curve", "log_loss"])
def test_odd_scores_agree(name, scores):
    agree(name, TRUTH, scores, tolerance=1e-6)
    agree(name, TRUTH, scores, tolerance=1e-6, sample_weight=[1, 0, 2, 1])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("accuracy_score", {"normalize": 1}),
        ("classification_report", {"digits": -1}),
        ("classification_report", {"target_names": {"a": 0, "b": 1}.keys()}),
        ("cohen_kappa_score", {"weights": "cubic"}),
        ("cohen_kappa_score", {"replace_undefined_by": 2}),
        ("confusion_matrix", {"normalize": True}),
        ("confusion_matrix", {"labels": []}),
        ("confusion_matrix", {"labels": [0, 0, 1]}),
        ("confusion_matrix", {"sample_weight": [2**60 + 1, 3, -(2**61) - 1, 2**55]}),
        ("f1_score", {"average": "mean"}),
        ("f1_score", {"average": "macro", "labels": []}),
        ("f1_score", {"average": None, "labels": ["1", "0"]}),
        ("f1_score", {"pos_label": [1]}),
        ("f1_score", {"pos_label": None}),
        ("f1_score", {"zero_division": 0.5}),
        ("fbeta_score", {"beta": -1}),
        ("roc_auc_score", {"max_fpr": 0}),
        ("top_k_accuracy_score", {"k": 1.0}),
    ],
)
def test_odd_options_agree(name, options):
    agree(name, TRUTH, PREDICTED, **options)


def test_dates_are_labels():
    assert agree("confusion_matrix", DAYS, DAYS[[0, 1, 0, 1]], labels=DAYS[[1, 0]]).error is None
    agree("classification_report", DAYS, DAYS[[0, 1, 0, 1]])


def test_a_set_has_no_rows():
    agree("accuracy_score", {0, 1}, [0, 1])


def test_old_ways_of_calling_warn():
    assert agree("log_loss", TRUTH, y_pred=SCORES).warnings == {"FutureWarning"}
    assert agree("confusion_matrix_at_thresholds", TRUTH, SCORES, 0, [1, 2, 3, 4]).warnings


def test_many_classes_agree():
    random = np.random.default_rng(0)
    truth = random.integers(0, 700, 3000) * 37
    predicted = np.where(random.random(3000) < 0.5, truth, truth[::-1])
    for weights in (None, random.random(3000) - 0.1):
        for name in ("matthews_corrcoef", "cohen_kappa_score", "multilabel_confusion_matrix"):
            agree(name, truth, predicted, sample_weight=weights)
        for name in ("accuracy_score", "zero_one_loss", "hamming_loss"):
            agree(name, truth, predicted * 1.0, sample_weight=weights)
    assert agree("accuracy_score", truth, predicted + 0.5).error
    agree("classification_report", truth.astype(str), predicted.astype(str))


def test_columns_long_enough_for_threads_agree():
    random = np.random.default_rng(0)
    scores = random.random(600_000).round(5)
    truth, predicted = (random.random(len(scores)) < scores).astype(np.int8), scores > 0.5
    agree("roc_auc_score", truth, scores)
    agree("average_precision_score", truth, scores)
    truth[-3] = 9  # a class that sampling misses
    agree("confusion_matrix", truth, predicted)


def test_inputs_are_left_as_they_were():
    truth, scores, weights = np.array(TRUTH), np.array(SCORES), np.array([4.0, 3, 2, 1])
    for values in (truth, scores, weights):
        values.flags.writeable = False
    for name in ("roc_auc_score", "roc_curve", "log_loss", "hinge_loss", "brier_score_loss"):
        assert agree(name, truth, scores, sample_weight=weights).error is None


def test_sparse_matrices_stay_sparse():
    size = 200_000  # dense, each matrix would take 40 GB
    truth = scipy.sparse.eye_array(size, format="csr", dtype=np.int8)
    predicted = truth + scipy.sparse.eye_array(size, k=1, format="csr", dtype=np.int8)
    assert ours.precision_score(truth, predicted, average="micro") == size / (2 * size - 1)


class TestKnownDifferences:
    """Where scikit-learn crashes or gives a wrong number by accident."""

    def test_minus_one_in_an_indicator_matrix_is_absence(self):
        predicted = GRID[::-1]
        expected = theirs.f1_score(GRID, predicted, average=None)
        signed = ours.f1_score(2 * GRID - 1, 2 * predicted - 1, average=None)
        assert_same_value(signed, expected, 1e-12)

    def test_a_matrix_of_ones_and_twos_is_refused(self):
        with pytest.raises(ValueError, match="indicator matrix of zeros and ones"):
            ours.f1_score(GRID + 1, GRID + 1, average="macro")

    def test_labels_spelt_as_text_find_their_numbers(self):
        assert ours.confusion_matrix(TRUTH, PREDICTED, labels=["1", "0"]).tolist() == [
            [1, 1],
            [0, 2],
        ]

    def test_too_few_columns_of_scores_are_refused(self):
        with pytest.raises(ValueError, match="a column for each of the 3"):
            ours.roc_auc_score(GRID, np.array(PROBABILITIES)[:, :2])

    def test_hinge_loss_refuses_classes_beyond_its_labels(self):
        with pytest.raises(ValueError, match="not in labels: 2"):
            ours.hinge_loss(THREE, SCORES, labels=[0, 1])

    def test_average_precision_takes_lists_for_several_classes(self):
        expected = theirs.average_precision_score(THREE, np.array(PROBABILITIES))
        assert ours.average_precision_score(THREE, PROBABILITIES) == pytest.approx(expected)

    def test_unsigned_x_may_fall(self):
        assert ours.auc(np.array([2, 1], np.uint8), [1, 1]) == 1

    def test_overflowing_integer_weights_warn(self):
        with pytest.warns(RuntimeWarning, match="limit of int64"):
            ours.confusion_matrix(TRUTH, TRUTH, sample_weight=[2**62 + 1] * 4)


@pytest.mark.parametrize("scale", [3e-162, 1e-170, 1e160])
def test_an_area_does_not_depend_on_the_scale_of_the_weights(scale):
    weights = np.array([1, 2, 3, 1.5]) * scale
    found = ours.roc_auc_score([0, 1, 0, 1], [0.1, 0.4, 0.5, 0.8], sample_weight=weights)
    assert found == pytest.approx((2 * 1 + 1.5 * 4) / (3.5 * 4))
