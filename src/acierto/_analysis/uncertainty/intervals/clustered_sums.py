"""Clustered limits for any function of sums over rows, such as a multilabel micro average."""

import numpy as np

from acierto._analysis.records import Limits
from acierto._analysis.uncertainty.clusters import UNSEEN, Clusters
from acierto._analysis.uncertainty.leave_one_out import Summed
from acierto._measures.measure import Measure
from acierto._tally.amounts import row_weight, sum_by
from acierto._tally.counting import combine
from acierto._types import Floats, Ints


def widened_for_clusters(
    alone: Limits,
    measure: Measure,
    figure: Summed,
    mass: Floats,
    cluster: Ints,
    extremes: Floats,
    z: float,
) -> Limits:
    """`mass` and `cluster` are those of the figure's cells.

    The columns of `extremes` are what a wholly wrong row and a wholly right one add to the sums.
    """
    groups, counted = len(figure.value), mass > 0
    group, mass, cluster = figure.group[counted], mass[counted], cluster[counted]
    part, examples = combine((group, cluster), (groups, int(cluster.max()) + 1))
    clusters = Clusters(group[examples], groups)
    own = sum_by(part, (figure.per_weight[:, counted] * mass).T, len(examples)).T
    changes = Summed(figure.of, figure.sums, own, clusters.group).changes_without_cells()
    sizes = sum_by(part, mass, len(examples))
    size = row_weight(clusters.summed(np.square(sizes)), clusters.summed(sizes))
    after = figure.of(figure.sums[:, None] + extremes[..., None] * size)
    variances = clusters.variance(changes) + UNSEEN * np.square(np.nan_to_num(after - figure.value))
    return clusters.widened(alone, measure, figure.value[None], variances, z)
