"""Taking a column that names the unit sampled as the cluster, if its values repeat.

A batch cannot know whether its ids will come again, so its tally holds them as an assumed cluster.
Whether they are one is settled when the rows are judged.
"""

from dataclasses import replace

from acierto._analysis.model.base import FEW_CLUSTERS
from acierto._reading.unit_names import names_person, spans_batches, unit_columns
from acierto._sources.counting import read
from acierto._sources.reading import ReadingOptions
from acierto._sources.repeats import FEW_ROWS, IdCount
from acierto._sources.table import Table
from acierto._tally.clusters import cluster_numbers, with_rows_apart, without_clusters
from acierto._tally.counted import Counted
from acierto._tally.counting import combine
from acierto._tally.schema import COLUMN_ROLES, Columns, Role
from acierto._tally.table import used_levels

MOST_CLUSTERS = 2_000_000
_MOST_COLUMNS = 6


def read_in_clusters(
    table: Table, columns: Columns, options: ReadingOptions, *, is_batch: bool = False
) -> Counted:
    """The rows, clustered by the coarsest unit that repeats unless the user has said otherwise."""
    taken = columns.names_of(*COLUMN_ROLES)
    names = unit_columns(name for name in table.columns if name not in taken)[:_MOST_COLUMNS]
    if columns.cluster or options.no_cluster or not names:
        return read(table, columns, options)

    def read_by(name: str) -> Counted:
        return read(table, replace(columns, cluster=name), replace(options, cluster_assumed=True))

    plain = read(table, columns, options) if table.watch_ids(names) else None
    counts = {name: count for name, count in table.count_ids(names).items() if count.repeats}
    units = sorted((n for n in counts if _may_be_unit(n, counts[n])), key=lambda n: counts[n].ids)
    # A row that stands for several repeats its person's id, though the id is written once.
    units += [name for name in names if columns.count and names_person(name) and name not in counts]
    too_many = [name for name in units if name in counts and counts[name].ids > MOST_CLUSTERS]
    for name in (name for name in units if name not in too_many):
        if (task := with_cluster_settled(counted := read_by(name))).provenance.repeated:
            return counted if is_batch else task
    plain = plain or read(table, columns, options)
    if too_many:
        return _noted(plain, too_many[0], counts[too_many[0]])
    if is_batch and plain.rows <= FEW_ROWS and (kept := [*filter(spans_batches, names), *counts]):
        return read_by(kept[0])
    return plain


def with_cluster_settled(counted: Counted) -> Counted:
    """Keep an assumed cluster if all the rows bear it out, and otherwise forget it."""
    name = counted.layout.cluster
    if name is None or not counted.layout.cluster_assumed:
        return counted
    identified = _identified(counted)
    count = _id_count(identified)
    if not (count.repeats and _may_be_unit(name, count)) or _is_class(identified, count):
        return without_clusters(counted)
    if count.ids + counted.rows - count.rows > MOST_CLUSTERS:
        return _noted(without_clusters(counted), name, count)
    layout = replace(counted.layout, cluster_assumed=False)
    return _noted(with_rows_apart(replace(counted, layout=layout)), name, count)


def without_idle_ids(counted: Counted) -> Counted:
    """For saving: ids that nobody asked for are not written to a file unless they repeat."""
    is_idle = counted.layout.cluster_assumed and not _id_count(_identified(counted)).repeats
    return without_clusters(counted) if is_idle else counted


def _may_be_unit(name: str, count: IdCount) -> bool:
    """With few values, a column such as `cluster` or `store_id` may well be a feature."""
    return count.ids >= FEW_CLUSTERS or (count.ids > 1 and names_person(name))


def _identified(counted: Counted) -> Counted:
    """Only the cells whose rows have an id, without their scores."""
    cells = replace(counted.cells, scores=None).occupied()
    return replace(counted, cells=cells.select(~cells.key(Role.CLUSTER).holds({None})))


def _id_count(identified: Counted) -> IdCount:
    numbers = cluster_numbers(identified)
    assert numbers is not None
    return IdCount(int(identified.cells.amounts.rows.sum()), int(numbers.max(initial=-1)) + 1)


def _is_class(identified: Counted, count: IdCount) -> bool:
    """Whether the true class decides the id, as it does a breed_id. Two people may by chance."""
    if identified.layout.multilabel or count.ids <= 2:
        return False
    keys = identified.cells.keys_of(Role.TRUTH, Role.CLUSTER)
    _, pairs = combine([key.codes for key in keys], [len(key.levels) for key in keys])
    return len(pairs) == len(used_levels(keys[0]))


def _noted(counted: Counted, name: str, count: IdCount) -> Counted:
    return replace(counted, provenance=replace(counted.provenance, repeated=(name, count.ids)))
