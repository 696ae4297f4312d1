"""An evaluation as JSON."""

from typing import Any

import numpy as np

from acierto._analysis.evaluate import tables
from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.model.entities import Entities
from acierto._analysis.model.subject import Subject
from acierto._messages import Language
from acierto._report.data import as_rows, counts_data, findings_data, header, requirements_data
from acierto._report.deciles import decile_data
from acierto._report.evaluate.slice_data import exploration_data, gates_data, slices_data
from acierto._report.operating_points import points_data, points_of

_MISTAKES = 20


def evaluation_data(assessment: Assessment, language: Language) -> dict[str, Any]:
    subject, labels = assessment.subject, assessment.subject.labels
    data: dict[str, Any] = {
        **header("evaluation", subject, task=subject.task),
        "threshold": subject.threshold,
        "matrix": tables.matrix_of(subject),
    }
    given, is_known = subject.as_given, not subject.has_unknown_rows
    if given.positive_index is not None:
        counts = given.counts if is_known else None
        data["counts"] = counts and counts_data(given, counts.of(given.positive_index))
    supports = tables.as_counted(given, given.support).tolist()
    data |= {
        "metrics": assessment.metrics,
        "operating_points": points_data(points_of(subject, assessment.asked)),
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
            for mistake in tables.commonest_mistakes(subject, _MISTAKES)
        ],
        "judge": (judge := assessment.judge)
        and {"metrics": judge.metrics, "rows_worth": judge.rows_worth},
        "entity_errors": _entity_errors(subject),
        "baselines": assessment.baselines,
        "slices": slices_data(assessment),
        "deciles": decile_data(assessment.deciles),
        **exploration_data(assessment.exploration),
        "requirements": [*requirements_data(assessment.requirements), *gates_data(assessment)],
        "findings": findings_data(assessment.findings, language),
    }
    if subject.scores and subject.scores.are_probabilities and is_known:
        data["reliability"] = as_rows(tables.reliability_table(assessment))
    return data


def _entity_errors(subject: Subject) -> dict[str, float] | None:
    if not isinstance(subject, Entities):
        return None
    masses = tables.as_counted(subject, np.array([*subject.errors.values()]))
    return dict(zip(subject.errors, masses.tolist(), strict=True))
