"""Is the model any good?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from acierto._analysis.evaluate.assessment import assess
from acierto._analysis.model.costs import at_costs, with_actions
from acierto._analysis.model.models import model_of
from acierto._analysis.rules import parse_rule
from acierto._api.evaluation import Evaluation
from acierto._errors import refusal
from acierto._messages import Option
from acierto._output import PathLike, check_rows_target
from acierto._reading.costs import costs_of, paths_of
from acierto._reading.counts import with_counts
from acierto._reading.dropped_slices import dropped_slices
from acierto._reading.encoding import codec_for
from acierto._reading.inputs import input_of, opened
from acierto._reading.options import (
    metrics_of,
    reading_options,
    sampling_of,
    settings_of,
    several,
    speaking,
)
from acierto._reading.policy_terms import Terms
from acierto._reading.purpose import Purpose
from acierto._reading.slice_ranges import in_ranges, without_edges
from acierto._sources.location import Location
from acierto._tally.counted import Tallied
from acierto._tally.schema import Roles
from acierto._types import Label


def evaluate(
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
    truth_file: Any = None,
    id: Any = None,
    sheet: str | None = None,
    encoding: str | None = None,
    max_bins: int | None = None,
    database: str | None = None,
    table: str | None = None,
    query: str | None = None,
    spark: str | None = None,
    counts: Mapping[str, int] | None = None,
    matrix: Any = None,
    transpose: bool = False,
    threshold: float | None = None,
    policy: Any = None,
    metric: str | Sequence[str] | None = None,
    require: str | Sequence[str] | None = None,
    gain: Any = None,
    cost: Any = None,
    miss_cost: Any = None,
    costs: Any = None,
    deciles: bool = False,
    require_each: str | Sequence[str] | None = None,
    explore: bool = False,
    errors: PathLike | bool | None = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    full: bool = False,
    lang: str | None = None,
) -> Evaluation:
    """Judge a classifier by its predictions, its scores, or both.

    Args:
        truth, predicted, score: arrays, lists or Series; with `data`, the names of columns, which
            are detected if left out. `truth` may be a Tally. For a score per class, pass a 2-D
            array whose columns follow `labels`, or a dict by class.
        data: a path, a list of paths, an eager or lazy frame, or a DB-API connection.
        weight, count: a sampling weight for each row; how many rows each stands for.
        by: columns whose values form slices. "age:40,65" cuts a number into ranges.
        cluster: a value shared by rows that are not independent, such as one patient's. By default,
            a column of ids that repeat; False takes the rows as independent.
        run: the seed or fold that trained the model of each row, with `id` naming the row. By
            default, a column of seeds that repeats the rows; False pools them.
        judge: a cheap, imperfect truth for every row, which makes a few true labels go further.
        strata: groups of rows that were labelled or sampled at different rates.
        positive, labels: the class of interest; all the classes, in order.
        missing: "error"; "estimate" the rows with no truth from the labelled ones; "drop" them; or
            "wrong" to count a missing prediction as an error.
        missing_value: more spellings of a missing label, such as -100.
        rename: a dict from each label to the one that it stands for.
        invalid: "wrong" or "drop", for a prediction that is no class.
        exact_labels: keep a file's spellings apart.
        score_is_confidence: the score is confidence in the predicted class, not the positive's.
        multilabel: the separator between a cell's labels; True makes one-hot arrays multilabel.
        scheme: "iob2", "iobes" or "bilou", in which lists of tags must mark their entities.
        truth_file, id, sheet: a file or frame with the truth, the column that joins it, a sheet.
        encoding: that of the text files which are not UTF-8, such as "shift_jis".
        max_bins: bound the memory of the scores by binning them.
        database, table, query, spark: a database URL, what to read from it, a Spark master.
        counts, matrix, transpose: tp, fp, fn and tn, or a counted matrix, in place of rows.
        threshold: flag the rows whose score is at least this.
        policy: a Policy, or the JSON file of a decision. The rows are judged under its
            calibration, its thresholds and its prices.
        metric: more metrics to report, by name.
        require: rules such as "recall>=0.8", which decide `result.passed`.
        gain, cost, miss_cost: prices as in `decide`; with any of them, profit is reported too.
        costs: a file, frame or dict with a row for each true class and a column for each answer.
            With it, the mean `cost` is reported too.
        deciles: add the lift table.
        require_each: rules that every slice of `by` must meet.
        explore: search the other columns of `data` for where the model fails.
        errors: a file to write the misclassified rows to, or True to get them in `result.errors`.
        prevalence: give the figures for a population in which this share is positive.
        confidence, seed: the level of the intervals; the seed of their draws.
        full: print every table and note, and not only those that carry the verdict.
        lang: "en" or "es"; by default, the locale's.

    >>> import acierto
    >>> result = acierto.evaluate([0, 0, 1, 1, 1], [0, 1, 1, 1, 0])
    >>> result.matrix.tolist(), round(result["recall"].value, 3)
    ([[1, 1], [1, 2]], 0.667)
    """
    with speaking(lang):
        terms = Terms.of(policy, {"gain": gain, "cost": cost, "miss_cost": miss_cost})
        terms.check_goes_by_row(errors=errors or None, explore=explore or None)
        prices, other_files = terms.prices, (*paths_of(costs), *terms.paths)
        sampling, asked = sampling_of(confidence, seed, prevalence), metrics_of(metric, prices)
        rules = [parse_rule(rule, prices) for rule in several(require)]
        slice_rules = [parse_rule(rule, prices) for rule in several(require_each)]
        if errors is not None and not isinstance(errors, bool):
            check_rows_target(errors, other_files)
        are_columns = data is not None or database is not None or isinstance(truth, Tallied)
        by, ranges = without_edges(by, are_columns=are_columns)
        roles = Roles(
            truth, predicted, score, by, weight, count, cluster, run=run, judge=judge, strata=strata
        )
        location = Location(data, sheet, truth_file, id, database, table, query, spark)
        settings = settings_of(
            labels, positive, exact_labels, score_is_confidence, rename, invalid, threshold
        )
        codec = codec_for(encoding, location, matrix, *paths_of(costs))
        cost_table = terms.costs(costs_of(costs, codec))
        options = reading_options(
            settings, missing, missing_value, max_bins, multilabel, encoding=codec, scheme=scheme
        )
        given = terms.for_reading(input_of(roles, location, options))
        with opened(
            with_counts(given, counts, matrix, transpose), Purpose(allows_for_runs=True)
        ) as source:
            counted = in_ranges(
                with_actions(terms.decided(source.counted), cost_table, sampling), ranges
            )
            model = model_of(counted, sampling)
            model, exploration = at_costs(model, cost_table), None
            # Single rows are judged again by their scores as stored, before any recalibration.
            is_changed = terms.policy and (explore or errors)
            stored = model_of(in_ranges(source.counted, ranges), sampling) if is_changed else model
            if model.only_acts and (explore or errors):
                option = Option("explore" if explore else "errors")
                raise refusal("costs.errors.no_errors", option=option)
            if explore and model.estimated:
                raise refusal("few_labels.explore")
            if explore:
                from acierto._reading.exploring import explore_rows

                exploration = explore_rows(source, stored)
            assessment = assess(
                model,
                asked,
                rules,
                prices=prices,
                deciles=bool(deciles),
                slice_rules=slice_rules,
                exploration=exploration,
            )
            if slice_rules and model.counted.provenance.left_out:
                assessment = replace(assessment, dropped_slices=dropped_slices(source, model))
            if errors:
                from acierto._reading.error_rows import error_columns, write_errors

                if errors is True:
                    assessment = replace(assessment, error_rows=error_columns(source, stored))
                else:
                    write_errors(source, stored, errors)
    return Evaluation(assessment, (*source.counted.provenance.paths, *other_files), lang, full)
