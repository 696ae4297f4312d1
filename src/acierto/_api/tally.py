"""Counting rows once, to be added up, saved or judged later."""

from collections.abc import Mapping, Sequence
from typing import Any

from acierto._analysis.model.confidence import check_stated_confidence
from acierto._analysis.model.doubts import check_threshold_scale
from acierto._api.tallies import Tally
from acierto._errors import refusal
from acierto._output import PathLike
from acierto._reading.encoding import codec_for
from acierto._reading.inputs import count_input, input_of
from acierto._reading.options import reading_options, settings_of, speaking
from acierto._reading.purpose import Purpose
from acierto._sources.location import Location
from acierto._tally.schema import Roles
from acierto._tally.task import check_batch
from acierto._types import Label

_ROWS_THAT_SHOW_A_SCALE = 30  # a smaller batch is checked when the sum is judged


def tally(
    truth: Any = None,
    predicted: Any = None,
    *,
    score: Any = None,
    data: Any = None,
    weight: Any = None,
    count: Any = None,
    by: Any = None,
    cluster: Any = None,
    run: Any = None,
    judge: Any = None,
    strata: Any = None,
    positive: Label = None,
    labels: Sequence[Label] | None = None,
    missing: str = "error",
    missing_value: Label | Sequence[Label] = None,
    rename: Mapping[Label, Label] | None = None,
    invalid: str | None = None,
    exact_labels: bool = False,
    score_is_confidence: bool = False,
    multilabel: str | bool | None = None,
    scheme: str | None = None,
    truth_file: PathLike | None = None,
    id: Any = None,
    sheet: str | None = None,
    encoding: str | None = None,
    max_bins: int | None = None,
    database: str | None = None,
    table: str | None = None,
    query: str | None = None,
    spark: str | None = None,
    threshold: float | None = None,
    lang: str | None = None,
) -> Tally:
    """Count rows without judging them. The arguments are those of `evaluate`.

    >>> import acierto
    >>> batches = [(["cat", "dog"], ["cat", "cat"]), (["dog", "eel"], ["dog", "eel"])]
    >>> acierto.evaluate(sum(acierto.tally(*batch) for batch in batches)).labels
    ('cat', 'dog', 'eel')
    """
    with speaking(lang):
        roles = Roles(
            truth, predicted, score, by, weight, count, cluster, run=run, judge=judge, strata=strata
        )
        location = Location(data, sheet, truth_file, id, database, table, query, spark)
        settings = settings_of(
            labels, positive, exact_labels, score_is_confidence, rename, invalid, threshold
        )
        codec = codec_for(encoding, location)
        options = reading_options(
            settings, missing, missing_value, max_bins, multilabel, encoding=codec, scheme=scheme
        )
        given = input_of(roles, location, options)
        counted = count_input(given, Purpose(allows_for_runs=True, is_batch=True))
        if threshold is not None and not counted.layout.score:
            raise refusal("errors.threshold_needs_score")
        if not counted.is_empty:
            check_stated_confidence(counted)
        if counted.settings.from_file or counted.rows >= _ROWS_THAT_SHOW_A_SCALE:
            check_threshold_scale(counted)
        check_batch(counted)
    return Tally._of(counted)
