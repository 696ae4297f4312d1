"""What `--explore` searched, what it left out, and what it found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from acierto._analysis.evaluate.shortfall import tested_metrics
from acierto._analysis.explore.binned_rows import BinnedBatch, stored
from acierto._analysis.explore.bins import Bins, CategoryBins, bins_for
from acierto._analysis.explore.judged_rows import Judge, JudgedBatch, JudgedRows
from acierto._analysis.explore.search import Search, Sensitivity, WeakSpot
from acierto._analysis.findings import finding
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.records import Finding
from acierto._errors import refusal
from acierto._measures.counts import ratio
from acierto._messages import message
from acierto._tally.streams import Features, Skip, Stream
from acierto._types import Array, Floats

# Shares of the variation in an outcome that a column explains, above which it only restates it.
_RESTATES = 0.9
_RESTATES_IF_NAMED = 0.5


@dataclass(frozen=True)
class Exploration:
    searched: Sequence[str]
    skipped: Mapping[str, Skip]
    pooled: Sequence[str]  # those whose rare values were searched only as one group
    tests: int
    spots: Sequence[WeakSpot]  # the costliest in extra errors first
    sensitivity: Mapping[str, Sensitivity | None]

    @property
    def weak_spots(self) -> list[WeakSpot]:
        """Without those that only trade one kind of error for the other."""
        return [spot for spot in self.spots if not spot.traded_for]

    def findings(self) -> list[Finding]:
        if not (spots := self.weak_spots):
            return []
        spot, figure = spots[0], spots[0].weak[0]
        values = {
            "where": list(spot.where),
            "metric": figure.metric,
            "value": figure.value,
            "rest": figure.rest,
            "rows": spot.rows,
            "spots": len(spots),
        }
        return [finding("weak_spot", **values)]


def explore(model: SingleLabel, features: Features, stream: Stream, judge: Judge) -> Exploration:
    rows = JudgedRows(
        stream, [*features.searched, *features.as_written], judge, model.counted.settings
    )
    sample, share = rows.sample()
    counts = np.ones(len(sample.truth)) if sample.count is None else sample.count
    columns, skipped = [], dict(features.skipped)
    for wanted in features.searched:
        name, bins = wanted.column, bins_for(wanted, sample.features, counts / share)
        if reason := _reason_to_skip(bins, sample, counts, name in features.may_be_outcome):
            skipped[name] = reason
        else:
            columns.append(bins)
    if not columns:
        raise nothing_to_search(skipped)
    metrics = tested_metrics(model.kind)
    clusters = len(sample.cluster.levels) if sample.cluster else None
    with stored(_binned(batch, columns, model.positive_index) for batch in rows) as batches:
        spots, tests, seen = Search(batches, columns, metrics, model.sampling, clusters).run()
    pooled = [bins.column for bins in columns if _has_rare_values(bins, sample)]
    return Exploration([bins.column for bins in columns], skipped, pooled, tests, spots, seen)


def nothing_to_search(skipped: Mapping[str, Skip]) -> Exception:
    key = "explore.all_skipped" if skipped else "explore.no_columns"
    return refusal(key, skipped=skipped_in_words(skipped))


def skipped_in_words(skipped: Mapping[str, Skip]) -> list[object]:
    by_reason = {
        reason: [c for c in skipped if skipped[c] == reason] for reason in skipped.values()
    }
    return [
        message(f"explore.skipped.{reason}", columns=columns, count=len(columns))
        for reason, columns in by_reason.items()
    ]


def _binned(batch: JudgedBatch, columns: Sequence[Bins], positive_index: int | None) -> BinnedBatch:
    outcome = (batch.truth != batch.predicted).astype(np.uint8)
    if positive_index is not None:
        outcome[batch.truth != positive_index] += 2
    cluster = None if batch.cluster is None else batch.cluster.codes
    bins = np.array([bins.of(batch.features) for bins in columns])
    return BinnedBatch(bins, outcome, batch.count, batch.weight, cluster)


def _reason_to_skip(
    bins: Bins, sample: JudgedBatch, counts: Floats, may_be_outcome: bool
) -> Skip | None:
    of_row = bins.of(sample.features)
    if len(np.unique(of_row)) < 2:
        return "rare" if _has_rare_values(bins, sample) else "constant"
    if _explained(sample.truth, of_row, counts) >= _RESTATES:
        return "truth"
    if _explained(sample.predicted + 1, of_row, counts) >= _RESTATES:
        return "output"
    # Any other column that accounts for every error is the very thing to find.
    is_wrong = sample.truth != sample.predicted
    if may_be_outcome and _explained(is_wrong, of_row, counts) >= _RESTATES_IF_NAMED:
        return "errors"
    return None


def _has_rare_values(bins: Bins, sample: JudgedBatch) -> bool:
    return isinstance(bins, CategoryBins) and bins.size - 1 in bins.of(sample.features)


def _explained(classes: Array, bins: Array, counts: Floats) -> float:
    """Goodman and Kruskal's tau: how much of the classes' variation knowing the bin removes."""
    size = int(bins.max()) + 1
    cells = np.bincount(classes * size + bins, counts, (int(classes.max()) + 1) * size)
    shares = cells.reshape(-1, size) / cells.sum()
    blind = np.square(shares.sum(axis=1)).sum()
    informed = np.nansum(ratio(np.square(shares).sum(axis=0), shares.sum(axis=0)))
    return float((informed - blind) / (1 - blind)) if blind < 1 - 1e-9 else 0.0
