"""The slices that lost all their rows in reading."""

from acierto._analysis.model.base import Model
from acierto._labels.identity import in_order
from acierto._reading.inputs import Source
from acierto._tally.slice_groups import groups_of
from acierto._types import Label


def dropped_slices(source: Source, model: Model) -> list[tuple[Label, ...]]:
    """Those with no row left, which a rule for every slice must not pass in silence."""
    assert model.groups
    settings = model.counted.settings
    batches = (groups_of((), keys, settings, settings.ranges) for keys in source.slices_given())
    return in_order({one for batch in batches for one in batch.values} - set(model.groups.values))
