"""scikit-learn's classification metrics: the same signatures and answers, from acierto's kernel.

>>> from acierto.sklearn import f1_score
>>> f1_score([0, 1, 1, 1], [0, 1, 1, 0])
0.8
"""

from acierto.sklearn._agreement import (
    accuracy_score,
    balanced_accuracy_score,
    class_likelihood_ratios,
    cohen_kappa_score,
    hamming_loss,
    matthews_corrcoef,
    zero_one_loss,
)
from acierto.sklearn._areas import auc, average_precision_score, roc_auc_score
from acierto.sklearn._curves import (
    confusion_matrix_at_thresholds,
    det_curve,
    precision_recall_curve,
    roc_curve,
)
from acierto.sklearn._decisions import hinge_loss, top_k_accuracy_score
from acierto.sklearn._matrices import confusion_matrix, multilabel_confusion_matrix
from acierto.sklearn._per_class import (
    f1_score,
    fbeta_score,
    jaccard_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
)
from acierto.sklearn._probabilities import (
    brier_score_loss,
    d2_brier_score,
    d2_log_loss_score,
    log_loss,
)
from acierto.sklearn._problems import UndefinedMetricWarning
from acierto.sklearn._report import classification_report
from acierto.sklearn._sweep import metric_at_thresholds

__all__ = [
    "UndefinedMetricWarning",
    "accuracy_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "class_likelihood_ratios",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "confusion_matrix_at_thresholds",
    "d2_brier_score",
    "d2_log_loss_score",
    "det_curve",
    "f1_score",
    "fbeta_score",
    "hamming_loss",
    "hinge_loss",
    "jaccard_score",
    "log_loss",
    "matthews_corrcoef",
    "metric_at_thresholds",
    "multilabel_confusion_matrix",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "top_k_accuracy_score",
    "zero_one_loss",
]
