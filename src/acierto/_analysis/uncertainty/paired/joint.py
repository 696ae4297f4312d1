"""The joint count table of two models: rows by truth and by what each of them predicted."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.uncertainty.intervals.wilson import kish
from acierto._tally.amounts import Amounts
from acierto._tally.counting import combine
from acierto._types import Floats, Ints


@dataclass(frozen=True)
class Joint:
    """Only the cells that weigh something. A prediction equal to `classes` is no prediction."""

    truth: Ints
    predicted: tuple[Ints, Ints]  # by the reference, and by its rival
    amounts: Amounts
    classes: int
    clustered: tuple[Confusion, Confusion] | None = None  # each model's, with the same clusters
    # Entries keyed by (cluster, truth, reference, rival), and their mass.
    by_cluster: tuple[tuple[Ints, ...], Floats] | None = None

    @classmethod
    def summing(
        cls,
        keys: tuple[Ints, Ints, Ints],
        amounts: Amounts,
        classes: int,
        cluster: Ints | None = None,
    ) -> Self:
        """From entries keyed by (truth, reference, rival), which may repeat."""
        cells, examples = combine(keys, (classes, classes + 1, classes + 1))
        totals = amounts.summed(cells, len(examples))
        kept = totals.mass > 0
        truth, reference, rival = (key[examples[kept]] for key in keys)
        joint = cls(truth, (reference, rival), totals[kept], classes)
        if cluster is None:
            return joint
        first, second = (
            Confusion.summing((0 * cluster, keys[0], predicted), amounts, 1, classes, cluster)
            for predicted in keys[1:]
        )
        return replace(
            joint, clustered=(first, second), by_cluster=((cluster, *keys), amounts.mass)
        )

    @property
    def weighs_rows_alike(self) -> bool:
        """Kish's effective size reaches the number of rows only then."""
        amounts = self.amounts
        effective = kish(amounts.mass.sum(), amounts.squared_mass.sum())
        return bool(effective >= amounts.rows.sum() * (1 - 1e-12))

    @property
    def has_unanswered(self) -> bool:
        return any((predicted == self.classes).any() for predicted in self.predicted)

    @property
    def sole_hits(self) -> tuple[int, int]:
        """The rows that only the reference gets right, and those that only its rival does."""
        first, second = (predicted == self.truth for predicted in self.predicted)
        rows = self.amounts.rows
        return int(rows[first & ~second].sum()), int(rows[second & ~first].sum())

    def confusion(self, model: int) -> Confusion:
        keys = (np.zeros_like(self.truth), self.truth, self.predicted[model])
        return Confusion.summing(keys, self.amounts, 1, self.classes)
