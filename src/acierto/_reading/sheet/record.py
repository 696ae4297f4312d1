"""What a sheet says of its own plan, so that it is read as the rows were that it was drawn from."""

import json
from dataclasses import dataclass, replace
from typing import Any, Self

from acierto._errors import refusal
from acierto._labels.spelling import fold
from acierto._reading.options import reading_options, settings_of, several
from acierto._reading.purpose import Purpose
from acierto._reading.table_columns import scores_by_class
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.counted import Counted
from acierto._tally.labelling import SHEET_PLAN
from acierto._tally.schema import Roles
from acierto._types import Label

Given = Roles[Any, Any, Any]


@dataclass(frozen=True)
class SheetRecord:
    """Every row holds it as JSON, so that sorting the sheet or saving it anew loses nothing."""

    selected: int
    models: int = 1
    predicted: tuple[str, ...] = ()
    score: tuple[str, ...] = ()
    score_labels: tuple[Label, ...] = ()  # the class of each score, if the user named them
    threshold: float | None = None
    score_is_confidence: bool = False
    labels: tuple[Label, ...] | None = None
    positive: Label = None
    rename: tuple[tuple[Label, Label], ...] = ()
    missing_value: tuple[Label, ...] = ()
    exact_labels: bool = False

    def as_text(self) -> str:
        usual = vars(SheetRecord(0))
        stated = {name: value for name, value in vars(self).items() if value != usual[name]}
        return json.dumps(stated, ensure_ascii=False, default=str)

    @classmethod
    def of(cls, table: Table) -> Self | None:
        """None for a table that is no sheet, or that was drawn by other means than `plan`."""
        if SHEET_PLAN not in table.columns:
            return None
        try:
            found = cls(**json.loads(str(next(filter(None, table.sample()[SHEET_PLAN]), ""))))
            found._options()
            return replace(
                found,
                selected=int(found.selected),
                models=int(found.models),
                predicted=tuple(map(str, found.predicted)),
                score=tuple(map(str, found.score)),
                score_labels=tuple(found.score_labels),
            )
        except (TypeError, ValueError):
            raise refusal(
                "few_labels.sheet.bad_plan", source=table.name, column=SHEET_PLAN
            ) from None

    def filled_in(
        self, table: Table, roles: Given, options: ReadingOptions, purpose: Purpose
    ) -> tuple[Given, ReadingOptions]:
        """What the call leaves open is as it was in the plan."""
        planned, asked = self._options(), options.settings
        settings = replace(
            asked,
            labels=asked.labels or planned.settings.labels,
            positive=planned.settings.positive if asked.positive is None else asked.positive,
            rename=asked.rename or planned.settings.rename,
            exact_labels=asked.exact_labels or planned.settings.exact_labels,
        )
        if not options.policy and self._is_of_model_in(table, roles):
            is_confidence = asked.score_is_confidence or self.score_is_confidence
            settings = replace(settings, score_is_confidence=is_confidence)
            is_cut_anew = asked.threshold is not None and not is_confidence
            needs_score = purpose.needs_score or purpose.judges_answers or is_cut_anew
            is_open = roles.predicted is None and roles.score is None
            if is_open and self._suits(purpose) and (self.score or not needs_score):
                roles = self._with_outputs(roles, with_predictions=not is_cut_anew)
            if asked.threshold is None and (roles.score or not roles.predicted):
                settings = replace(settings, threshold=planned.settings.threshold)
        missing_value = tuple(dict.fromkeys((*options.missing_value, *planned.missing_value)))
        return roles, replace(options, settings=settings, missing_value=missing_value)

    def check_whole(self, counted: Counted, source: str) -> None:
        """Each row's weight stands for others, which would be lost with it."""
        if (rows := counted.rows + counted.provenance.dropped) < self.selected:
            sizes = {"rows": rows, "selected": self.selected}
            raise refusal("few_labels.sheet.rows_lost", source=source, **sizes)

    def _options(self) -> ReadingOptions:
        settings = settings_of(
            self.labels,
            self.positive,
            self.exact_labels,
            self.score_is_confidence,
            dict(self.rename),
            None,
            self.threshold,
        )
        return reading_options(settings, "estimate", self.missing_value)

    def _is_of_model_in(self, table: Table, roles: Given) -> bool:
        """A sheet may also be the truth of other models, to which its threshold means nothing."""
        own = {*self.predicted, *self.score}
        held = set(table.columns) - set(table.truth_columns.values())
        named = (*several(roles.predicted), *scores_by_class(roles.score, table.columns)[1])
        is_named_alike = {fold(str(name)) for name in named} <= set(map(fold, own))
        return own <= held and is_named_alike and not table.models

    def _suits(self, purpose: Purpose) -> bool:
        """The models may have been detected in any order, so a gate asks for its reference."""
        return purpose.compares_models == (self.models > 1) and not purpose.needs_reference

    def _with_outputs(self, roles: Given, *, with_predictions: bool) -> Given:
        by_class = dict(zip(self.score_labels, self.score, strict=False))
        predicted = self.predicted if with_predictions else ()
        return replace(roles, predicted=predicted or None, score=by_class or self.score or None)
