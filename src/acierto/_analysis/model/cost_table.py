"""What each action costs for each true class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from acierto._errors import refusal
from acierto._labels.naming import find_label
from acierto._types import Floats, Label


@dataclass(frozen=True, eq=False)
class Costs:
    source: str
    classes: Sequence[Label]
    actions: Sequence[Label]
    amounts: Floats  # a row for each class, and a column for each action

    @classmethod
    def of_errors(cls, labels: Sequence[Label]) -> "Costs":
        return cls("", labels, labels, 1 - np.eye(len(labels)))

    def spelt_as(self, labels: Sequence[Label], *, exact: bool) -> "Costs":
        """With each name that stands for one of these labels replaced by it."""

        def respelt(names: Sequence[Label]) -> list[Label]:
            places = [find_label(name, labels, loosely=not exact) for name in names]
            own = [one if at is None else labels[at] for one, at in zip(names, places, strict=True)]
            if len(set(own)) < len(own):
                twice = next(name for name in own if own.count(name) > 1)
                raise refusal("costs.errors.repeated", source=self.source, name=twice)
            return own

        return replace(self, classes=respelt(self.classes), actions=respelt(self.actions))

    def of_classes(self, labels: Sequence[Label]) -> Floats:
        """The row of each of these labels."""
        if unpriced := [label for label in labels if label not in self.classes]:
            raise refusal("costs.errors.no_row", source=self.source, labels=unpriced)
        return self.amounts[[self.classes.index(label) for label in labels]]

    def square(self, labels: Sequence[Label]) -> Floats:
        """Truth by prediction. A pair that is not priced holds no rows, but limits imagine some.

        So such an error takes the dearest amount, and such a hit the cheapest.
        """
        padded = np.pad(self.amounts, (0, 1), "maximum")
        rows, columns = (
            np.array([names.index(label) if label in names else -1 for label in labels])
            for names in (self.classes, self.actions)
        )
        square: Floats = padded[np.ix_(rows, columns)]
        unpriced = np.flatnonzero((rows < 0) | (columns < 0))
        square[unpriced, unpriced] = self.amounts.min()
        return square

    def cheapest_single(self, labels: Sequence[Label], support: Floats) -> tuple[int, float]:
        """The place of the action that costs least if every row gets it, and its mean cost."""
        present = np.flatnonzero(support).tolist()
        means = support[present] @ self.of_classes([labels[at] for at in present]) / support.sum()
        return int(means.argmin()), float(means.min())
