"""Going back to the rows, to search their other columns for where the model fails."""

from acierto._analysis.explore.exploration import Exploration, explore, nothing_to_search
from acierto._analysis.explore.judged_rows import needed_columns
from acierto._analysis.model.base import Model
from acierto._analysis.model.single_label import SingleLabel
from acierto._errors import refusal
from acierto._reading.columns.features import choose_features
from acierto._reading.inputs import Source
from acierto._reading.row_verdicts import RowJudge


def explore_rows(source: Source, model: Model) -> Exploration:
    if source.table is None or source.columns is None:
        raise refusal("explore.needs_rows")
    model = model.as_given  # no prevalence moves recall or specificity
    if not isinstance(model, SingleLabel):
        raise refusal("explore.multilabel")
    if model.counts is None:
        raise refusal("explore.needs_threshold")
    features = choose_features(source.table, source.columns)
    if not features.searched:
        raise nothing_to_search(features.skipped)
    stream = source.table.stream(
        [*needed_columns(source.columns), *features.searched, *features.as_written]
    )
    return explore(model, features, stream, RowJudge(model))
