"""The slices that lost all their rows in reading."""

from acierto._analysis.model.subject import Subject
from acierto._labels.identity import in_order
from acierto._reading.inputs import Source
from acierto._tally.slice_groups import settle_groups
from acierto._types import Label


def dropped_slices(source: Source, subject: Subject) -> list[tuple[Label, ...]]:
    """Those with no row left, which a rule for every slice must not pass in silence."""
    assert subject.groups
    settings = subject.counted.settings
    batches = (settle_groups((), keys, settings, settings.ranges) for keys in source.slices_given())
    return in_order({one for batch in batches for one in batch.values} - set(subject.groups.values))
