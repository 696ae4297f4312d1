"""What to tell the reader about predictions that are no class."""

from collections.abc import Iterator

from acierto._analysis.records import Finding
from acierto._tally.task import Settled

_SHOWN = 5
_MANY = 3


def about_strays(settled: Settled) -> Iterator[Finding]:
    for strays in (one for one in settled.strays if one.rows):
        labels = list(strays.rows_of)
        values: dict[str, object] = {"labels": labels[:_SHOWN], "distinct": len(labels)}
        values |= {"rows": strays.rows, "share": strays.share}
        if settled.invalid:
            is_flipped = settled.invalid == "wrong" and len(settled.labels) == 2
            kind = "other_class" if is_flipped else settled.invalid
            yield Finding("invalid_predictions", "warning", {"kind": kind, **values})
        elif not settled.shifted:
            kind = "many" if len(labels) >= _MANY else "few"
            yield Finding("never_true", "warning", {"kind": kind, **values})
