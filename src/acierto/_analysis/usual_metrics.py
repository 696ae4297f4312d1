"""The metrics that each command reports without being asked."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from acierto._analysis.model.base import Model
from acierto._analysis.model.single_label import SingleLabel
from acierto._measures.catalogue import find, overall
from acierto._measures.metric import Metric


def _named(*names: str, averages: Sequence[str] = ("",)) -> tuple[Metric, ...]:
    return tuple(find(f"{name}_{how}" if how else name) for how in averages for name in names)


_CORE = ("precision", "recall", "f1")
_WHOLE = _named("accuracy", "balanced_accuracy", "mcc", "kappa")
_AVERAGED = _named(*_CORE, averages=("macro", "micro", "weighted"))
_CURVES = _named("roc_auc", "average_precision")
_LOSSES = _named("log_loss", "brier")
_CALIBRATION = _named("calibration_error")
_EVALUATED = {
    "binary": _named(*_CORE, "f2", "specificity", "npv") + _WHOLE,
    "multiclass": _WHOLE + _AVERAGED,
    "multilabel": _named("accuracy", "hamming_loss")
    + _AVERAGED
    + _named(*_CORE, averages=["samples"]),
    "entities": _AVERAGED,
}
_COMPARED = {
    "entities": _named("f1", "precision", "recall", averages=["micro"]),
    "binary": _named("accuracy", *_CORE, "balanced_accuracy", "mcc"),
    "multiclass": _named("accuracy", "balanced_accuracy", *(f"{n}_macro" for n in _CORE), "mcc"),
    "multilabel": _named(*_CORE, averages=["micro"])
    + _named("f1_samples", "f1_macro", "accuracy", "hamming_loss"),
}
AT_THE_THRESHOLD = _EVALUATED["binary"]  # decide's, at the threshold that it chose
AT_ANY_THRESHOLD = _named("roc_auc") + _CALIBRATION


def distinct(metrics: Iterable[Metric]) -> list[Metric]:
    return list({metric.name: metric for metric in metrics}.values())


def _fit_for_actions(metrics: tuple[Metric, ...], model: Model) -> tuple[Metric, ...]:
    """An action that is no class would count as 0 in a mean over the classes."""
    if not model.is_mere_action.any():
        return metrics
    if model.only_acts:
        return ()
    return tuple(one for one in metrics if one.average is None or one.true_classes_only)


def for_evaluation(model: Model) -> tuple[Metric, ...]:
    of_labels = _fit_for_actions(_EVALUATED[model.kind], model) if model.counts else ()
    if of_labels and model.estimated and model.kind == "binary":
        of_labels += _named("prevalence", "flag_rate")  # the corrected rate, and the raw one
    if model.scores is None:
        return of_labels
    if model.only_calibration:
        return of_labels + _CALIBRATION
    curves = [overall(metric, model.positive_index) for metric in _CURVES]
    if model.kind != "binary":  # the mean over the classes is also reported under the plain name
        curves.append(replace(curves[1], name=curves[1].plain_name))
    return (*of_labels, *curves, *_LOSSES, *_CALIBRATION)


def for_each_class(model: Model) -> tuple[Metric, ...]:
    has_curves = model.scores and not model.only_calibration and model.kind != "binary"
    return (_named(*_CORE) if model.counts and not model.only_acts else ()) + (
        _CURVES if has_curves else ()
    )


def for_comparison(*models: Model) -> tuple[Metric, ...]:
    """Those that all of the models can give."""
    metrics = _COMPARED[models[0].kind] if all(model.counts for model in models) else ()
    metrics = _fit_for_actions(metrics, models[0])
    are_probabilities = all(one.scores and one.scores.are_probabilities for one in models)
    if all(model.ranks_classes for model in models):
        metrics += tuple(overall(metric, models[0].positive_index) for metric in _CURVES)
        metrics += _LOSSES if are_probabilities else ()
    elif are_probabilities:
        metrics += _CALIBRATION
    return metrics + for_refusals(*models)


def for_ranking(*models: Model) -> Metric:
    """The metric that says which model is the best, unless the user names one."""
    if models[0].counted.layout.multilabel and all(model.counts for model in models):
        return find("f1_micro")
    return find("roc_auc" if all(model.ranks_classes for model in models) else "f1")


def for_refusals(*models: Model) -> tuple[Metric, ...]:
    """The invalid rate, if any of the models left a row with no valid answer."""
    has_gaps = any(
        isinstance(one, SingleLabel) and one.task.as_answered.unanswered for one in models
    )
    return _named("invalid_rate") if has_gaps and all(one.counts for one in models) else ()
