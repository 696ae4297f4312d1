"""The result of `tally`: counted rows, to be added up, saved or judged later."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

from acierto._output import PathLike
from acierto._reading.default_cluster import without_idle_ids
from acierto._sources.memory.counted_matrix import from_four_counts, from_grid
from acierto._tally.adding import add, joint_settings, partly_merged
from acierto._tally.counted import Counted, Tallied
from acierto._tally.strays import without_unanswered
from acierto._types import Label


class Tally(Tallied):
    """Counted rows. Tallies add exactly and in any order, and `evaluate` takes one for its rows.

    >>> import acierto
    >>> total = acierto.tally([0, 1], [0, 1]) + acierto.tally([1, 1], [0, 1])
    >>> total.rows, acierto.evaluate(total)["accuracy"].value
    (4, 0.75)
    """

    __slots__ = ("_parts",)
    _parts: tuple[Counted, ...]

    def __init__(self) -> None:
        raise TypeError("make a Tally with acierto.tally, Tally.from_counts, from_matrix or load")

    @classmethod
    def from_counts(cls, *, tp: int, fp: int, fn: int, tn: int) -> Self:
        """The four cells of a two-class matrix. The labels are 0 and 1, and 1 is positive.

        >>> Tally.from_counts(tp=5, fp=10, fn=15, tn=70).rows
        100
        """
        return cls._of(from_four_counts({"tp": tp, "fp": fp, "fn": fn, "tn": tn}))

    @classmethod
    def from_matrix(cls, matrix: Any, *, labels: Sequence[Label] | None = None) -> Self:
        """A counted matrix whose rows are the truth and whose columns are the predictions.

        >>> Tally.from_matrix([[8, 2], [5, 15]], labels=["cat", "dog"]).rows
        30
        """
        return cls._of(from_grid(matrix, labels))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open what `save` wrote, with this or any earlier release.

        >>> Tally.from_counts(tp=5, fp=10, fn=15, tn=70).save("clients.tally")
        >>> Tally.load("clients.tally").rows
        100
        """
        from acierto._tally.storage import load

        return cls._of(load(path))

    def save(self, path: PathLike) -> None:
        """Write the tally to a file, whole or not at all.

        >>> Tally.from_counts(tp=5, fp=10, fn=15, tn=70).save("clients.tally")
        """
        from acierto._tally.storage import save

        save(without_idle_ids(self._counted), path)

    @property
    def rows(self) -> int:
        """How many rows were counted."""
        return sum(without_unanswered(part).rows for part in self._parts)

    def __add__(self, other: Tallied) -> "Tally":
        if not isinstance(other, Tally):
            return NotImplemented
        for one, rest in ((self, other), (other, self)):
            if one._parts[-1].is_empty:  # it has no shape to agree on
                return rest
        parts = [*self._parts, *other._parts]
        # The last part keeps the sum's settings, so that the next addition compares only two.
        if (settings := joint_settings([self._parts[-1], parts[-1]])) is not parts[-1].settings:
            parts[-1] = replace(parts[-1], settings=settings)
        return self._of(*partly_merged(parts))

    def __radd__(self, other: Literal[0]) -> "Tally":
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __repr__(self) -> str:
        return f"<acierto.Tally of {self.rows:,} rows>"

    @classmethod
    def _of(cls, *parts: Counted) -> Self:
        made = object.__new__(cls)
        made._parts = parts
        return made

    @property
    def _counted(self) -> Counted:
        self._parts = (add(self._parts),)
        return self._parts[0]
