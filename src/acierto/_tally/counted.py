"""Everything that a tally holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from acierto._tally.precision import ScoreType, cut_for
from acierto._tally.table import CountTable
from acierto._types import Label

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
    score_types: tuple[ScoreType, ...] = ()  # how each score was stored; empty if all as float64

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


@dataclass(frozen=True)
class Provenance:
    sources: tuple[str, ...] = ()
    dropped: int = 0  # rows left out for a missing label
    skipped: Mapping[str, int] = field(default_factory=dict)  # title, total and header rows
    merged: tuple[tuple[str, ...], ...] = ()  # multilabel spellings, which are joined on reading
    truth_in: str | None = None  # "rows" or "columns", for a matrix read from a file
    paths: tuple[str, ...] = ()  # input files, which no output may replace; never saved
    assumed_encoding: str | None = None  # what text that was not UTF-8 was read as
    weightless: int = 0  # rows of weight 0, which count among the rows read but in no cell


@dataclass(frozen=True)
class Counted:
    layout: Layout
    cells: CountTable  # keys: truth, predictions, slices; for multilabel: tp, fp, fn, slices
    label_cells: CountTable | None = None  # multilabel only: label, truth, predicted, slices
    settings: Settings = Settings()
    provenance: Provenance = Provenance()

    @property
    def rows(self) -> int:
        return int(self.cells.amounts.rows.sum()) + self.provenance.weightless

    @property
    def is_empty(self) -> bool:
        left_out = self.provenance.dropped + self.provenance.weightless
        return not (len(self.cells.amounts.rows) or left_out)

    @property
    def size(self) -> int:
        return self.cells.size + (self.label_cells.size if self.label_cells else 0)
