"""A decision that is applied to new rows as soon as it is made."""

from dataclasses import replace
from typing import Any

from acierto._analysis import findings
from acierto._analysis.decide.policies import AnyPlan, policy_of
from acierto._analysis.decide.recommendation import SelectedRows
from acierto._output import PathLike
from acierto._reading.selected_rows import ListRequest, write_selected
from acierto._sources.location import Location
from acierto._sources.reading import ReadingOptions


def with_selection(
    plan: AnyPlan, data: Any, target: PathLike, options: ReadingOptions
) -> tuple[AnyPlan, tuple[str, ...]]:
    """The plan with what it selected, and every file that has now been read or written."""
    model, paths = plan.model, plan.model.counted.provenance.paths
    if (policy := policy_of(plan)) is None:
        return replace(plan, selection=SelectedRows(str(target))), paths
    # Here a missing value is a label's, and the new rows may hold no labels.
    codes = options.missing_value if policy.columns.predicted else ()
    reading = ReadingOptions(
        missing=options.missing, missing_value=codes, encoding=options.encoding
    )
    request = ListRequest(target, paths)
    applied = write_selected(policy, Location(data), reading, request, model.sampling)
    told = findings.most_serious_first([*plan.findings, *applied.findings])
    plan = replace(plan, selection=SelectedRows(str(target), applied), findings=told)
    return plan, (*paths, *applied.sample.counted.provenance.paths, str(target))
