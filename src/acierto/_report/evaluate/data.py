"""An evaluation as JSON."""

from typing import Any

import numpy as np

from acierto._analysis.evaluate import tables
from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.model.base import Model
from acierto._analysis.model.entities import Entities
from acierto._messages import Language
from acierto._report.data import as_rows, counts_data, findings_data, header, requirements_data
from acierto._report.deciles import decile_data
from acierto._report.evaluate.slice_data import exploration_data, gates_data, slices_data
from acierto._report.operating_points import points_data, points_of

_MISTAKES = 20


def evaluation_data(assessment: Assessment, language: Language) -> dict[str, Any]:
    model, labels = assessment.model, assessment.model.labels
    data: dict[str, Any] = {
        **header("evaluation", model, task=model.kind),
        "threshold": model.threshold,
        "matrix": tables.matrix_of(model),
    }
    given, is_known = model.as_given, not model.has_unknown_rows
    if given.positive_index is not None:
        counts = given.counts if is_known else None
        data["counts"] = counts and counts_data(given, counts.of(given.positive_index))
    supports = tables.as_counted(given, given.support).tolist()
    data |= {
        "metrics": assessment.metrics,
        "operating_points": points_data(points_of(model, assessment.asked)),
        "classes": [
            {
                "label": label,
                "support": supports[at],
                "metrics": {name: one[at] for name, one in assessment.classes.items()},
            }
            for at, label in enumerate(labels)
        ],
        "confusions": [
            {
                "truth": labels[mistake.truth],
                "predicted": labels[mistake.predicted],
                "rows": mistake.rows,
            }
            for mistake in tables.commonest_mistakes(model, _MISTAKES)
        ],
        "judge": (judge := assessment.judge)
        and {"metrics": judge.metrics, "rows_worth": judge.rows_worth},
        "entity_errors": _entity_errors(model),
        "baselines": assessment.baselines,
        "slices": slices_data(assessment),
        "deciles": decile_data(assessment.deciles),
        **exploration_data(assessment.exploration),
        "requirements": [*requirements_data(assessment.requirements), *gates_data(assessment)],
        "findings": findings_data(assessment.findings, language),
    }
    if model.scores and model.scores.are_probabilities and is_known:
        data["reliability"] = as_rows(tables.reliability_table(assessment))
    return data


def _entity_errors(model: Model) -> dict[str, float] | None:
    if not isinstance(model, Entities):
        return None
    masses = tables.as_counted(model, np.array([*model.errors.values()]))
    return dict(zip(model.errors, masses.tolist(), strict=True))
