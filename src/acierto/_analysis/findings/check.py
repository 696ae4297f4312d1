"""What a finding's code declares, and the judged model that its check looks at."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from acierto._analysis.evaluate.baselines import Baselines
from acierto._analysis.model.base import Model
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.records import Estimate, Finding
from acierto._measures.metric import Metric
from acierto._types import Mask

Need = Literal["truth", "predictions", "scores", "metrics", "baselines"]
Severity = Literal["warning", "note"]
Found = Iterable[Mapping[str, Any]]  # the values of each finding; `kind` picks its sentence


@dataclass(frozen=True)
class Case:
    """A model, and what its command worked out. A check is skipped if it needs what is absent."""

    model: Model
    estimates: Mapping[str, Estimate]
    metrics: Sequence[Metric] | None = None  # those that the report lists
    baselines: Baselines | None = None

    @cached_property
    def needs_met(self) -> set[Need]:
        is_met: dict[Need, bool] = {
            "truth": self.model.counted.layout.has_truth and not self.model.has_unknown_rows,
            "predictions": self.model.counts is not None,
            "scores": self.model.scores is not None,
            "metrics": self.metrics is not None,
            "baselines": bool(self.baselines),
        }
        return {need for need, holds in is_met.items() if holds}

    @property
    def single_label(self) -> SingleLabel | None:
        return self.model if isinstance(self.model, SingleLabel) else None

    @property
    def whose_rows(self) -> dict[str, str]:
        """For a finding that counts the rows read, where a sheet's stand for many more."""
        return {"side": "sheet"} if self.model.counted.layout.is_sheet else {}

    def classes(self, chosen: Mask) -> dict[str, Any]:
        """The values that name some of the classes."""
        places = np.flatnonzero(chosen)
        labels = [self.model.labels[at] for at in places.tolist()]
        return {"labels": labels, "classes": len(places)}


@dataclass(frozen=True)
class Check:
    """A finding's code. It has no `find` if only one command's own analysis can raise it."""

    code: str
    when: str  # its row in the docs
    severity: Severity = "warning"
    needs: Collection[Need] = ()
    find: Callable[[Case], Found] | None = None
    warning_kinds: Collection[str] = ()  # of a note, the kinds that are more serious

    def finding(self, values: Mapping[str, Any]) -> Finding:
        is_serious = values.get("kind") in self.warning_kinds
        return Finding(self.code, "warning" if is_serious else self.severity, values)

    def run(self, case: Case) -> list[Finding]:
        if self.find is None or not case.needs_met.issuperset(self.needs):
            return []
        return list(map(self.finding, self.find(case)))


def check(
    *needs: Need, severity: Severity = "warning", warning_kinds: Collection[str] = ()
) -> Callable[[Callable[[Case], Found]], Check]:
    """The function's name is the code, and its docstring says when it is raised."""
    return lambda find: Check(
        find.__name__, " ".join((find.__doc__ or "").split()), severity, needs, find, warning_kinds
    )
