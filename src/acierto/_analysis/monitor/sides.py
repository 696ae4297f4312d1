"""The reference and the new rows as two models with the same classes and the same positive one."""

from dataclasses import dataclass, replace

from acierto._analysis.model.models import subject_of
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.subject import Subject
from acierto._analysis.records import Sampling
from acierto._errors import refusal
from acierto._tally.counted import Counted
from acierto._tally.schema import LABEL_ROLES, Role
from acierto._tally.vocabulary import vocabulary, with_declared
from acierto._types import Label


@dataclass(frozen=True)
class Sides:
    then: Subject
    now: Subject
    has_outcomes: bool  # if not, the new rows' truth is a stand-in

    def at(self, sampling: Sampling) -> "Sides":
        """The same rows, for intervals at another level."""
        then, now = (subject_of(side.counted, sampling) for side in (self.then, self.now))
        return replace(self, then=then, now=now)


def sides_of(then: Subject, now: Counted, *, has_outcomes: bool) -> Sides:
    if then.counted.layout.multilabel != now.layout.multilabel:
        raise refusal("monitor.errors.other_task")
    now = _read_as(then, now, has_outcomes=has_outcomes)
    loosely = now.settings.from_file or then.counted.settings.from_file
    own = _labels_in(now)
    known = with_declared(own, then.labels, loosely)
    if fresh := [label for label in own if label not in known]:
        if len(fresh) == len(own) or then.task == "binary":
            raise refusal("monitor.errors.other_labels", labels=fresh, known=then.labels)
        then = subject_of(_with_labels(then.counted, [*then.labels, *fresh]), then.sampling)
    now = _with_labels(now, [*known, *fresh])
    if then.positive_index is not None:
        now = replace(now, settings=replace(now.settings, positive=known[then.positive_index]))
    return Sides(then, subject_of(now, then.sampling), has_outcomes)


def _read_as(then: Subject, now: Counted, *, has_outcomes: bool) -> Counted:
    """What a score means is settled on the reference. Without outcomes nothing else could tell."""
    layout, settings = now.layout, now.settings
    if settings.threshold is None and then.counted.settings.threshold is not None and layout.score:
        settings = replace(settings, threshold=then.counted.settings.threshold)
    if not has_outcomes and isinstance(then, SingleLabel) and len(layout.score) == 1:
        if then.rule.confidence_scale:
            settings = replace(settings, score_is_confidence=True)
        elif then.scores and not layout.score_labels:
            layout = replace(layout, score_labels=(then.positive_label,))
    return replace(now, layout=layout, settings=settings)


def _labels_in(counted: Counted) -> list[Label]:
    cells = counted.label_cells or counted.cells
    keys = cells.keys_of(Role.LABEL) or cells.keys_of(*LABEL_ROLES)
    return vocabulary(keys, cells.amounts.rows, counted.settings).labels


def _with_labels(counted: Counted, labels: list[Label]) -> Counted:
    return replace(counted, settings=replace(counted.settings, labels=tuple(labels)))
