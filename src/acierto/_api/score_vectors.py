"""A score column whose cells are vectors, read as a column for each class."""

from dataclasses import replace

from acierto._errors import refusal
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.schema import Columns


def with_vectors_spread(
    table: Table, columns: Columns, options: ReadingOptions, *, are_models: bool
) -> tuple[Columns, ReadingOptions]:
    """The elements follow the order of the labels, as the columns of a grid of scores do."""
    spread = [table.spread(name) or (name,) for name in columns.score]
    for name, elements in zip(columns.score, spread, strict=True):
        if len(elements) > 1:
            if are_models or len(spread) > 1 or options.score_labels:
                raise refusal("files.vector_among_scores", name=name, count=len(elements))
            if options.max_bins is not None:
                raise refusal("files.vector_in_bins", name=name, count=len(elements))
            options = replace(options, score_labels=())
    return replace(columns, score=tuple(name for names in spread for name in names)), options
