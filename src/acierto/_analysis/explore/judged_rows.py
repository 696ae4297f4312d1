"""A stream's rows with what the model made of each, as the tally counted them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from acierto._tally.counted import Settings
from acierto._tally.row_hashes import label_keys, number_keys, row_hashes
from acierto._tally.rows import Coded
from acierto._tally.schema import LABEL_ROLES, Columns, Role
from acierto._tally.slice_groups import groups_of
from acierto._tally.streams import Stream, Streamed, Wanted, take
from acierto._types import Array, Floats, Ints, Mask

_SAMPLED = 100_000  # distinct rows


class Verdicts(NamedTuple):
    is_judged: Mask  # the other rows were dropped on request
    truth: Ints
    predicted: Ints  # -1 where a row has no prediction, which is an error


Judge = Callable[[Sequence[Coded], Floats], Verdicts]  # from the stored labels and the scores


@dataclass(frozen=True)
class JudgedBatch:
    features: Mapping[Wanted, Streamed]
    truth: Ints
    predicted: Ints
    count: Floats | None
    weight: Floats | None
    cluster: Coded | None


def needed_columns(columns: Columns) -> list[Wanted]:
    roles = (*LABEL_ROLES, Role.SCORE, Role.COUNT, Role.WEIGHT, Role.CLUSTER)
    return [Wanted(name, role) for role in roles for name in columns.of(role)]


class JudgedRows:
    def __init__(
        self, stream: Stream, features: Sequence[Wanted], judge: Judge, settings: Settings
    ) -> None:
        self._stream, self._features = stream, features
        self._judge, self._settings = judge, settings
        self._spelt: dict[Wanted, Coded] = {}
        self._level_keys: dict[Wanted, Array] = {}

    def __iter__(self) -> Iterator[JudgedBatch]:
        return map(self._judged, self._stream.batches())

    def sample(self) -> tuple[JudgedBatch, float]:
        """The distinct rows whose hashes are lowest, and the share of the table that they are."""
        kept: dict[Wanted, Streamed] = {}
        hashes: Array = np.empty(0, np.uint64)
        times: Array = np.empty(0)
        for batch in self._stream.batches():
            new = row_hashes(self._keys(one, batch[one]) for one in sorted(batch))
            low = np.flatnonzero(new <= (hashes[-1] if len(hashes) == _SAMPLED else new.max()))
            hashes, firsts, places = np.unique(
                np.append(hashes, new[low]), return_index=True, return_inverse=True
            )
            times = np.bincount(places, np.append(times, np.ones(len(low))))[:_SAMPLED]
            hashes = hashes[:_SAMPLED]
            for one, column in batch.items():
                parts = [kept[one], take(column, low)] if one in kept else [take(column, low)]
                kept[one] = take(_joined(parts), firsts[:_SAMPLED])
        count = next((one for one in kept if one.read_as is Role.COUNT), Wanted("", Role.COUNT))
        kept[count] = times * next(iter(_of(kept, Role.COUNT)), 1)
        return self._judged(kept), float(times.sum()) / self._stream.size

    def _keys(self, wanted: Wanted, column: Streamed) -> Array:
        if not isinstance(column, Coded):
            return number_keys(column)
        if wanted not in self._level_keys:  # the last is that of the values too rare to list
            self._level_keys[wanted] = label_keys([*column.levels, None])
        return self._level_keys[wanted].take(column.codes)

    def _judged(self, batch: Mapping[Wanted, Streamed]) -> JudgedBatch:
        labels = [key for role in LABEL_ROLES for key in _of(batch, role)]
        scores = np.column_stack(_of(batch, Role.SCORE) or [np.empty((len(labels[0].codes), 0))])
        is_judged, truth, predicted = self._judge(labels, scores)
        count, weight = (next(iter(_of(batch, role)), None) for role in (Role.COUNT, Role.WEIGHT))
        for amount in (count, weight):
            is_judged &= amount is None or amount > 0
        kept = slice(None) if is_judged.all() else is_judged
        clusters = [self._as_slices(one, batch) for one in batch if one.read_as is Role.CLUSTER]
        return JudgedBatch(
            {one: take(self._as_slices(one, batch), kept) for one in self._features},
            truth[kept],
            predicted[kept],
            None if count is None else count[kept],
            None if weight is None else weight[kept],
            clusters[0].take(kept) if clusters else None,
        )

    def _as_slices(self, wanted: Wanted, batch: Mapping[Wanted, Streamed]) -> Any:
        """A column whose spellings of one value are joined, as `--by` joins them."""
        column = batch[wanted]
        if not isinstance(column, Coded):
            return column
        if wanted not in self._spelt:
            each = Coded(np.arange(len(column.levels)), column.levels)
            groups = groups_of((), [each], self._settings)
            codes = np.append(groups.of_cell, -1).astype(np.int32)
            self._spelt[wanted] = Coded(codes, [value for (value,) in groups.values])
        return self._spelt[wanted].take(column.codes)


def _of(batch: Mapping[Wanted, Streamed], role: Role) -> list[Any]:
    return [column for wanted, column in batch.items() if wanted.read_as is role]


def _joined(parts: Sequence[Any]) -> Streamed:
    if isinstance(parts[0], Coded):
        return Coded(np.concatenate([part.codes for part in parts]), parts[0].levels)
    return np.concatenate(parts)
