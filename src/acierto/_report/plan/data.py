"""A plan as JSON. A sheet and a study have the same keys, with null where one does not apply."""

from typing import Any

from acierto._analysis.plan.sheet import Sheet
from acierto._analysis.plan.study import Need, Study
from acierto._analysis.uncertainty.sample_size import Size
from acierto._messages import Language
from acierto._report.data import findings_data, header


def plan_data(plan: Sheet | Study, language: Language) -> dict[str, Any]:
    sheet, study = (plan, None) if isinstance(plan, Sheet) else (None, plan)
    return {
        **header("plan", plan.sample),
        **_size_data(study.size if study else None),
        "power": study and study.power,
        "goals": list(map(_need_data, study.needs if study else ())),
        "selected": sheet and sheet.selected,
        "metric": sheet and sheet.metric.name,
        "within": sheet and sheet.forecast.planned,
        "within_at_random": sheet and sheet.forecast.at_random,
        "strata": [
            {"stratum": number, "rows": one.rows, "sampled": one.sampled}
            for number, one in enumerate(sheet.strata if sheet else (), 1)
        ],
        "findings": findings_data(plan.findings, language),
    }


def _need_data(need: Need) -> dict[str, Any]:
    goal, seen = need.goal, need.seen
    asked = {
        "metric": goal.metric.name,
        "rule": goal.rule and goal.rule.text,
        "within": goal.within,
    }
    return {
        **asked,
        "value": seen.value,
        "low": seen.low,
        "high": seen.high,
        **_size_data(need.size),
    }


def _size_data(size: Size | None) -> dict[str, int | None]:
    rows, clusters = size or (None, None)
    return {"rows_needed": rows, "clusters_needed": clusters}
