"""Which of these new rows should we act on?"""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from acierto._analysis.apply import application
from acierto._analysis.records import Estimate
from acierto._api.result import Result
from acierto._errors import refusal
from acierto._messages import Language
from acierto._output import PathLike, check_rows_target
from acierto._policy.policy import Policy
from acierto._reading.encoding import codec_for
from acierto._reading.options import (
    is_per_row,
    number,
    one_of,
    reading_options,
    sampling_of,
    several,
    speaking,
)
from acierto._reading.policy_columns import policy_given
from acierto._reading.selected_rows import ListRequest, write_selected
from acierto._sources.location import Location
from acierto._tally.counted import Settings
from acierto._types import Label

if TYPE_CHECKING:
    from acierto._api.decide import Decision
    from acierto._report.charts.catalogue import Charts
    from acierto._report.document import Document


class Application(Result[application.Application]):
    """The list that a policy made of new rows, and what to expect of it.

    >>> import acierto
    >>> decision = acierto.decide([0, 1, 0, 1], score=[0.2, 0.3, 0.6, 0.9], gain=10, cost=1)
    >>> listed = acierto.apply(decision, data={"score": [0.1, 0.5, 0.8]}, selected="calls.csv")
    >>> listed.selected, listed.expected.value
    (2, 11.0)
    """

    @property
    def selected(self) -> int:
        """How many rows there are to act on."""
        return self._record.whole.selected

    @property
    def expected(self) -> Estimate:
        """The decision's objective on this list, with a range that allows for luck."""
        return self._record.expected

    @property
    def passed(self) -> bool:
        """Always true: a list has no gate."""
        return True

    def _document(self, language: Language) -> "Document":
        from acierto._report.apply.document import application_document

        return application_document(self._record, language)

    def _data(self, language: Language) -> dict[str, Any]:
        from acierto._report.apply.data import application_data

        return application_data(self._record, language)

    def _charts(self, language: Language) -> "Charts":
        from acierto._report.apply.charts import application_charts

        return application_charts(self._record, language)


def apply(
    policy: "Policy | Decision | PathLike | Mapping[str, Any]",
    data: Any = None,
    *,
    selected: PathLike | None = None,
    budget: int | str | None = None,
    by: str | int | None = None,
    all: bool = False,
    id: str | int | None = None,
    missing: str = "error",
    missing_value: Label | Sequence[Label] = None,
    sheet: str | None = None,
    encoding: str | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    full: bool = False,
    lang: str | None = None,
) -> Application:
    """List the new rows to act on, best first, with each one's rank and expected profit.

    Args:
        policy: a Policy, a Decision, or the JSON file in which one was saved.
        data: a path, a list of paths or a frame, with the columns that the decision read.
        selected: the .csv, .tsv or .xlsx file to write.
        budget: the most rows to list, or a column that holds it; by default, the decision's.
        by: a column of groups. A budget given here is then for each group.
        all: write every row, with its action.
        id: a column whose values are listed once each. It is looked for unless False.
        missing: "drop" passes over the rows that lack a score or an amount.

    >>> import acierto
    >>> decision = acierto.decide([0, 1, 0, 1], score=[0.2, 0.3, 0.6, 0.9], gain=10, cost=1)
    >>> new = {"client": ["Ana", "Luis", "Eva"], "score": [0.1, 0.5, 0.8]}
    >>> acierto.apply(decision.policy, data=new, selected="calls.csv").selected
    2
    """
    with speaking(lang):
        chosen = policy_given(policy)
        if data is None or selected is None:
            raise refusal("apply.errors.no_rows" if data is None else "apply.errors.no_target")
        check_rows_target(selected)
        one_of("missing", missing, ("error", "drop"))
        if len(groups := several(by)) > 1:
            raise refusal("apply.errors.one_by")
        is_column = isinstance(budget, str) and is_per_row(budget)
        limit = budget if budget is None or is_column else number("budget", budget, "whole")
        request = ListRequest(
            selected, chosen._paths, limit, next(iter(groups), None), id, bool(all)
        )
        location = Location(data, sheet)
        codec = codec_for(encoding, location)
        options = reading_options(Settings(), missing, missing_value, encoding=codec)
        sampling = sampling_of(confidence, seed)
        applied = write_selected(chosen._record, location, options, request, sampling)
    paths = (*chosen._paths, *applied.sample.counted.provenance.paths, os.fspath(selected))
    return Application(applied, paths, lang, full)
