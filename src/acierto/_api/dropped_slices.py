"""The slices that lost all their rows, which a rule for every slice must not pass in silence."""

from acierto._analysis.model.subject import Subject
from acierto._api.inputs import Source
from acierto._labels.identity import in_order
from acierto._tally.axes import plainly_coded
from acierto._tally.schema import Columns, Role
from acierto._tally.slice_groups import settle_groups
from acierto._types import Label


def dropped_slices(source: Source, subject: Subject) -> list[tuple[Label, ...]]:
    """The slices with no row left. A tally does not keep them, so the table is read again."""
    table, columns, groups = source.table, source.columns, subject.groups
    if not (table and columns and groups and subject.counted.provenance.dropped):
        return []
    settings, found = subject.counted.settings, set()
    for rows in table.aggregate(Columns(truth=columns.by[0], by=columns.by)):
        keys = list(map(plainly_coded, rows.keys_of(Role.BY)))
        found |= set(
            settle_groups(columns.by, keys, settings.from_file, settings.exact_labels).values
        )
    return in_order(found - set(groups.values))
