"""Random calls to each of the 30 functions: options, dtypes and containers, valid or not."""

import inspect

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import scipy.sparse

ALPHABETS = [
    *[np.arange(5)] * 4,
    np.arange(5, dtype=np.uint8),
    np.arange(5, dtype=np.float32),
    np.array([1.0, 2.0, 3.0, 7.0, 9.0]),
    np.array([-1, 1, 2, 3, 4], np.int8),
    np.array([1, 10**12, -(10**15), 3000, 5]),
    np.array([False, True]),
    np.array(["no", "yes", "10", "9", "a label of some length"]),
]
COLUMNS = [
    *[np.asarray] * 4,
    np.ndarray.tolist,
    lambda values: tuple(values.tolist()),
    lambda values: np.repeat(values, 2)[::2],
    lambda values: values[:, None],
    lambda values: pd.Series(values, index=np.arange(len(values))[::-1]),
    pl.Series,
    pa.array,
]
LABEL_COLUMNS = [
    *COLUMNS,
    lambda values: pd.Series(values, dtype="category"),
    lambda values: pd.Series(values).convert_dtypes(),
    lambda values: pd.DataFrame({"label": values}),
    lambda values: values.astype(object) if values.dtype.kind == "U" else values,
]
GRIDS = [np.asarray, np.asfortranarray, np.ndarray.tolist, pd.DataFrame]
SPARSE = [scipy.sparse.csr_array, scipy.sparse.csc_matrix, scipy.sparse.coo_array]
CHOICES = {
    "adjusted": [False, True],
    "beta": [0, 0.5, 1, 2.0, 1e-9, np.inf],
    "digits": [0, 2, 4, 15],
    "drop_intermediate": [False, True],
    "k": [1, 2, 3],
    "max_fpr": [None, None, 1, 0.1, 0.5],
    "multi_class": ["ovr", "ovo", "ovr", "ovo", "raise"],
    "normalize": [False, True],
    "output_dict": [False, True],
    "replace_undefined_by": [np.nan, 1.0],
    "samplewise": [False, False, True],
    "scale_by_half": ["auto", False, True],
    "warn_for": [("precision",), ["recall", "f-score"], ()],
    "weights": [None, "linear", "quadratic"],
    "zero_division": ["warn", 0, 1.0, np.nan],
}
CURVES = ("roc_curve", "det_curve", "precision_recall_curve", "confusion_matrix_at_thresholds")
ONE_LABEL_EACH = ("confusion_matrix", "balanced_accuracy_score", "matthews_corrcoef", "hinge_loss")
ONE_LABEL_EACH += ("cohen_kappa_score", "class_likelihood_ratios", "top_k_accuracy_score", *CURVES)


class Caller:
    """Draws the arguments of one call."""

    def __init__(self, function, seed):
        self.random = np.random.default_rng([seed, *function.__name__.encode()])
        self.name = function.__name__
        self.parameters = list(inspect.signature(function).parameters)
        self.rows = self.pick([1, 2, 3, 8, 8, 30, 30, 30, 200, 2500])
        if self.name in ("average_precision_score", "roc_auc_score"):
            self.rows = min(self.rows, 60)  # average="samples" is slow in scikit-learn
        two = self.name in (*CURVES, "class_likelihood_ratios", "metric_at_thresholds")
        self.alphabet = self.pick(ALPHABETS)[: self.pick([2] * (12 if two else 2) + [1, 3, 3, 5])]
        self.is_grid = self.chance(0.02 if two or self.name in ONE_LABEL_EACH else 0.25)
        self.width = max(2, len(self.alphabet))

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def chance(self, probability):
        return self.random.random() < probability

    def arguments(self):
        if self.name == "auc":
            x = np.sort(self.numbers(self.rows))[:: self.pick([1, -1])]
            return self.pick([x, x, self.numbers(self.rows)]), self.numbers(self.rows).tolist()
        if self.parameters[1] in ("y_pred", "y2"):
            return self.target(sparse=True), self.target(sparse=True)
        return self.target(sparse=False), self.scores()

    def options(self):
        drawn = {name: self.option(name) for name in self.parameters[2:] if name != "y_pred"}
        likely = {"beta": 1, "average": 0.9, "multi_class": 0.9, "metric_func": 0}
        return {name: value for name, value in drawn.items() if self.chance(likely.get(name, 0.5))}

    def option(self, name):
        if name == "normalize" and self.name == "confusion_matrix":
            return self.pick([None, "true", "pred", "all"])
        if name == "average":
            binary = ["binary"] * 3 if "zero_division" in self.parameters else []
            return self.pick([None, "micro", "macro", "weighted", "samples", *binary])
        if name == "pos_label":
            return self.pick([1, *self.alphabet.tolist(), *self.alphabet])
        if name == "target_names":
            return [f"class {place}" for place in range(len(self.alphabet))]
        if name in ("labels", "sample_weight"):
            return getattr(self, name)()
        return self.pick(CHOICES.get(name, [None]))

    def target(self, sparse):
        if self.is_grid:
            grid = self.random.random((self.rows, self.width)) < self.pick([0.05, 0.5, 0.5])
            grid = grid.astype(self.pick([bool, np.int8, np.int64, np.float64]))
            return self.pick(GRIDS + SPARSE * sparse)(grid)
        shares = self.random.dirichlet([self.pick([0.3, 5, 5])] * len(self.alphabet))
        return self.pick(LABEL_COLUMNS)(self.random.choice(self.alphabet, self.rows, p=shares))

    def numbers(self, shape):
        values = self.random.random(shape).round(self.pick([0, 1, 2, 15]))
        if self.parameters[1] != "y_proba" and self.chance(0.3):
            values = (20 * values - 10).astype(self.pick([np.int64, np.float64]))
        return values.astype(np.float32) if self.chance(0.2) else values

    def scores(self):
        if self.name in (*CURVES, "metric_at_thresholds") or not (
            self.is_grid or self.width > 2 or self.chance(0.2)
        ):
            return self.pick(COLUMNS)(self.numbers(self.rows))
        values = self.numbers((self.rows, self.width))
        if self.chance(0.8):
            values = np.abs(values) + (values.sum(axis=1, keepdims=True) == 0)
            values = values / values.sum(axis=1, keepdims=True)
        return self.pick([np.asarray, np.asfortranarray, pd.DataFrame])(values)

    def labels(self):
        labels = np.arange(self.width) if self.is_grid else np.sort(self.alphabet)
        if self.chance(0.6 if self.parameters[1] in ("y_pred", "y2") else 0.15):
            absent = {"U": "other", "b": True}.get(labels.dtype.kind, 8)
            labels = self.random.permutation(np.unique(np.append(labels, absent)))
            labels = labels[: self.random.integers(1, len(labels) + 1)]
        return self.pick([np.asarray, np.ndarray.tolist])(labels)

    def sample_weight(self):
        weights = self.pick(
            [
                self.random.random(self.rows),
                self.random.integers(0, 3, self.rows),
                self.random.integers(1, 9, self.rows).astype(np.float32) / 4,
                self.random.integers(-1, 8, self.rows) / 2 if self.rows > 3 else np.ones(self.rows),
            ]
        )
        weights[0] += 1
        return self.pick([np.asarray, np.ndarray.tolist, pd.Series])(weights)
