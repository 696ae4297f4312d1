"""Everything that a tally holds."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from acierto._errors import refusal
from acierto._labels.renaming import Renames
from acierto._messages import Option
from acierto._tally.file_note import FileNote
from acierto._tally.labelling import SHEET_STRATUM, Labelling
from acierto._tally.number_ranges import NumberRanges
from acierto._tally.precision import ScoreType, cut_for
from acierto._tally.schema import (
    ENTITY_ROLES,
    GROUP_ROLES,
    LABEL_ROLES,
    OUTCOME_ROLES,
    Columns,
    Outputs,
    Role,
)
from acierto._tally.table import CountTable
from acierto._types import Label

DEFAULT_THRESHOLD = 0.5
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Runs:
    """The seeds or folds that trained the models."""

    count: int
    share: float  # of all the rows' ids, in each run on average

    @property
    def share_rows(self) -> bool:
        """True of seeds, even if one of them lacks a few rows, and false of folds."""
        return self.share >= _NEARLY_ALL

    @property
    def overlap(self) -> float:
        """A fold's test rows for each row that it was trained on."""
        return self.share / (1 - self.share)


@dataclass(frozen=True)
class Layout(Columns):
    """The columns that a tally was counted from, and what is known of its scores."""

    score_labels: tuple[Label, ...] | None = None  # the class of each score, if the user said
    multilabel: bool = False
    entities: bool = False  # multilabel rows that are sentences, whose labels are types of entity
    scheme: str | None = None  # in which those entities had to be well formed
    score_types: tuple[ScoreType, ...] = ()  # how each score was stored; empty if all as float64
    has_truth: bool = True  # if not, every truth is None, or no label is true; never saved
    cluster_assumed: bool = False  # nobody named the cluster, and the rows may yet rule it out
    runs: Runs | None = None  # known once no more rows will be added; never saved
    estimates_truth: bool = False  # rows with no truth are kept, with None for it

    @property
    def is_sheet(self) -> bool:
        """Whether the rows were drawn from a larger file, for which their weights stand."""
        return self.strata == SHEET_STRATUM

    @property
    def cell_roles(self) -> tuple[Role, ...]:
        """The keys of `Counted.cells`. Multilabel rows are counted by how many labels they hit."""
        outcomes = ENTITY_ROLES if self.entities else OUTCOME_ROLES
        return (*outcomes, *self._group_roles) if self.multilabel else self.key_roles

    @property
    def label_cell_roles(self) -> tuple[Role, ...]:
        outcomes = (*OUTCOME_ROLES, Role.PATTERN) if self.entities else ()
        return (Role.LABEL, *LABEL_ROLES, *outcomes, *self._group_roles)

    @property
    def _group_roles(self) -> tuple[Role, ...]:
        return tuple(role for role in self.key_roles if role in GROUP_ROLES)

    def alone(self, model: Outputs) -> "Layout":
        """The layout that one of several models would have had on its own."""
        types = map(self.score_type, self.score_places(model)) if self.score_types else ()
        return replace(
            self,
            predicted=model.predicted,
            score=model.score_names,
            score_labels=model.score_labels,
            score_types=tuple(types),
            models=(),
        )

    def score_places(self, model: Outputs) -> list[int]:
        return list(map(self.score.index, model.score))

    def score_type(self, column: int = 0) -> ScoreType:
        return self.score_types[column] if self.score_types else "float64"

    def cut(self, threshold: float, column: int = 0) -> float:
        """The least value of that score column that counts as reaching the threshold."""
        return cut_for(threshold, self.score_type(column))


@dataclass(frozen=True)
class Settings:
    """Choices made when the rows were read. They are applied after merging."""

    labels: tuple[Label, ...] | None = None
    positive: Label = None
    threshold: float | None = None
    from_file: bool = False  # text labels follow the spelling rules
    exact_labels: bool = False  # unless this is set
    score_is_confidence: bool = False  # the user said that it is confidence in the predicted class
    rename: Renames = ()
    invalid: str | None = None  # "wrong" or "drop", for a prediction that is no class
    unanswered: str | None = None  # the same for a missing prediction, if the tally holds any
    ranges: tuple[NumberRanges | None, ...] = ()  # of each slice column, if any is cut; never saved


@dataclass(frozen=True)
class Decided:
    """What a policy did to a tally."""

    is_recalibrated: bool = False
    has_budget: bool = False  # one that raised its threshold
    left_to_people: int | None = None  # the rows that it did not accept, and that were taken out


@dataclass(frozen=True)
class Provenance:
    sources: tuple[str, ...] = ()
    dropped: int = 0  # rows left out for a missing label
    skipped: Mapping[str, int] = field(default_factory=dict)  # title, total and header rows
    merged: tuple[tuple[str, ...], ...] = ()  # multilabel spellings, which are joined on reading
    truth_in: str | None = None  # "rows" or "columns", for a matrix read from a file
    paths: tuple[str, ...] = ()  # input files, which no output may replace; never saved
    assumed_encoding: str | None = None  # what text that was not UTF-8 was read as
    # An id-like column whose values repeat, and how many it has; never saved.
    repeated: tuple[str, int] | None = None
    weightless: int = 0  # rows of weight 0, which count among the rows read but in no cell
    # Columns that were not read, by kind ("labels", "predictions" or "scores"); never saved.
    unused: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    files: tuple[FileNote, ...] = ()  # never saved
    decided: Decided | None = None  # never saved
    # The cells that were left out for having no truth, for the figures that need none.
    unlabelled: CountTable | None = field(default=None, compare=False, repr=False)
    labelling: Labelling | None = None  # once only the labelled cells are left; never saved

    @property
    def left_out(self) -> int:
        return self.dropped + self.weightless


@dataclass(frozen=True)
class Counted:
    layout: Layout
    cells: CountTable
    label_cells: CountTable | None = None  # multilabel only: each label as a yes-or-no task
    settings: Settings = Settings()
    provenance: Provenance = Provenance()

    def __post_init__(self) -> None:
        """Settings may be chosen long after the rows were read, so they are checked here."""
        layout, settings = self.layout, self.settings
        if layout.multilabel and (settings.rename or settings.invalid):
            option = Option("rename" if settings.rename else "invalid")
            key = "entities.errors.option" if layout.entities else "reading.not_for_sets"
            raise refusal(key, option=option)
        if settings.invalid and not layout.predicted:
            raise refusal("reading.invalid_needs_predictions")
        if settings.rename and layout.score_labels == () and not settings.labels:
            raise refusal("reading.rename_moves_scores")

    @property
    def rows(self) -> int:
        if labelling := self.provenance.labelling:
            return labelling.rows
        return int(self.cells.amounts.rows.sum()) + self.provenance.weightless

    @property
    def is_empty(self) -> bool:
        return not (len(self.cells.amounts.rows) or self.provenance.left_out)

    @property
    def size(self) -> int:
        return self.cells.size + (self.label_cells.size if self.label_cells else 0)


class Tallied(ABC):
    """The public `Tally`, as the layers under it know it."""

    __slots__ = ()

    @property
    @abstractmethod
    def _counted(self) -> Counted: ...

    @abstractmethod
    def __add__(self, other: "Tallied") -> "Tallied": ...
