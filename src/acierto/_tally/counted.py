"""Everything that a tally holds, and how two of them add up."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from acierto._errors import refusal
from acierto._messages import message
from acierto._tally.binning import merge_binned
from acierto._tally.table import CountTable
from acierto._types import Label

Setting = TypeVar("Setting")

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class Layout:
    """What the keys and scores of the tables are, by the names of their columns."""

    truth: str
    predicted: tuple[str, ...] = ()
    score: tuple[str, ...] = ()
    by: tuple[str, ...] = ()
    weight: str | None = None
    count: str | None = None
    score_labels: tuple[Label, ...] | None = None  # the class of each score, if the user said
    multilabel: bool = False


@dataclass(frozen=True)
class Settings:
    """Choices made when the rows were read. They are applied after merging."""

    labels: tuple[Label, ...] | None = None
    positive: Label = None
    threshold: float | None = None
    from_file: bool = False  # text labels follow the spelling rules
    exact_labels: bool = False  # unless this is set


@dataclass(frozen=True)
class Provenance:
    sources: tuple[str, ...] = ()
    dropped: int = 0  # rows left out for a missing label
    skipped: Mapping[str, int] = field(default_factory=dict)  # title, total and header rows
    merged: tuple[tuple[str, ...], ...] = ()  # multilabel spellings, which are joined on reading
    truth_in: str | None = None  # "rows" or "columns", for a matrix read from a file
    paths: tuple[str, ...] = ()  # input files, which no output may replace; never saved


@dataclass(frozen=True)
class Counted:
    layout: Layout
    cells: CountTable  # keys: truth, predictions, slices; for multilabel: tp, fp, fn, slices
    label_cells: CountTable | None = None  # multilabel only: label, truth, predicted, slices
    settings: Settings = Settings()
    provenance: Provenance = Provenance()

    @property
    def rows(self) -> int:
        return int(self.cells.amounts.rows.sum())

    @property
    def size(self) -> int:
        return self.cells.size + (self.label_cells.size if self.label_cells else 0)


def add(parts: Sequence[Counted]) -> Counted:
    if len(parts) == 1:
        return parts[0]
    settings = joint_settings(parts)
    label_cells = [part.label_cells for part in parts if part.label_cells]
    return replace(
        parts[0],
        cells=merge_binned([part.cells for part in parts]),
        label_cells=merge_binned(label_cells) if label_cells else None,
        settings=settings,
        provenance=_joint_provenance([part.provenance for part in parts]),
    )


def joint_settings(parts: Sequence[Counted]) -> Settings:
    """The settings of the sum. Refuses tallies that do not count the same thing."""
    shapes = [_shape(part.layout) for part in parts]
    for shape in shapes[1:]:
        for aspect, first in shapes[0].items():
            if shape[aspect] != first:
                raise refusal(f"errors.cannot_add.{aspect}", first=first, second=shape[aspect])
    settings = [part.settings for part in parts]
    return Settings(
        _agreed("labels", [one.labels for one in settings]),
        _agreed("positive", [one.positive for one in settings]),
        _agreed("threshold", [one.threshold for one in settings]),
        any(one.from_file for one in settings),
        any(one.exact_labels for one in settings),
    )


def _shape(layout: Layout) -> dict[str, object]:
    return {
        "task": layout.multilabel,
        "predictions": len(layout.predicted),
        "scores": len(layout.score),
        "score_classes": layout.score_labels or (layout.score if len(layout.score) > 1 else ()),
        "slices": layout.by or (message("errors.cannot_add.none"),),
        "weights": layout.weight is not None,
    }


def _agreed(option: str, values: Sequence[Setting | None]) -> Setting | None:
    given = list(dict.fromkeys(value for value in values if value is not None))
    if len(given) > 1:
        raise refusal(f"errors.cannot_add.{option}", first=given[0], second=given[1])
    return given[0] if given else None


def _joint_provenance(parts: Sequence[Provenance]) -> Provenance:
    return Provenance(
        tuple(dict.fromkeys(source for part in parts for source in part.sources)),
        sum(part.dropped for part in parts),
        dict(sum((Counter(part.skipped) for part in parts), Counter[str]())),
        tuple(dict.fromkeys(spellings for part in parts for spellings in part.merged)),
        paths=tuple(dict.fromkeys(path for part in parts for path in part.paths)),
    )
