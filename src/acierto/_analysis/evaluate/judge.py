"""How good a judge is, and what it adds to the labels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis import usual_metrics
from acierto._analysis.model.base import Model
from acierto._analysis.model.single_label import SingleLabel, single_label
from acierto._analysis.records import Estimate
from acierto._analysis.uncertainty.intervals.wilson import rows_behind

_WORTH_TELLING = 1.1  # a smaller gain is within the noise of the limits


@dataclass(frozen=True)
class JudgeReport:
    metrics: Mapping[str, Estimate]  # of the judge against the truth
    labelled: int
    rows_worth: int | None  # plain labels that would give the model's accuracy as closely

    @property
    def helped(self) -> bool:
        return (self.rows_worth or 0) > _WORTH_TELLING * self.labelled


def judge_report(model: Model, accuracy: Estimate | None) -> JudgeReport | None:
    labelling = model.counted.provenance.labelling
    if not isinstance(model, SingleLabel) or model.task.judge is None or labelling is None:
        return None
    judge = _as_model(model)
    usual = usual_metrics.for_evaluation(judge)
    if np.any(model.task.judge == len(model.labels)):
        # Counting silence as an error is fair to a metric of merit, but would falsify a rate.
        usual = tuple(one for one in usual if one.measure.better != "neither")
    metrics = {one.name: judge.estimate(one) for one in usual}
    worth = math.nan
    if accuracy and model.estimated:
        worth = float(rows_behind(accuracy.low, accuracy.high, model.sampling.z))
    rows_worth = None if math.isnan(worth) else min(round(worth), labelling.rows)
    return JudgeReport(metrics, labelling.labelled, rows_worth)


def _as_model(model: SingleLabel) -> SingleLabel:
    """A row with no verdict counts as one that the judge got wrong."""
    task, counted, classes = model.task, model.counted, len(model.labels)
    assert task.judge is not None
    is_silent = task.judge == classes
    verdicts = np.where(is_silent & (classes == 2), 1 - task.truth, task.judge)
    settings = replace(counted.settings, threshold=None, score_is_confidence=False)
    counted = replace(counted, cells=replace(counted.cells, scores=None), settings=settings)
    alone = replace(task, counted=counted, score_classes=None, groups=None, sliced=None)
    return single_label(replace(alone, predicted=(verdicts,)), model.sampling)
