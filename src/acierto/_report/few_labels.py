"""What a report says when only some of the rows are labelled."""

import math
from collections.abc import Iterator

import numpy as np

from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.model.base import Model
from acierto._analysis.model.single_label import SingleLabel
from acierto._measures.catalogue import find
from acierto._messages import Language


def found_as_shares(model: Model, precision: float, language: Language) -> str:
    """Counts of rows would look exact, and these are estimates."""
    recall = model.estimate(find("recall"))
    shares = {
        "recall": recall.value,
        "low": recall.low,
        "high": recall.high,
        "precision": precision,
    }
    return language.say("few_labels.report.found", label=model.positive_label, **shares)


def labelling_sentences(assessment: Assessment, language: Language) -> Iterator[str]:
    """The corrected share of positives, and what a judge was worth."""
    model, judge, metrics = assessment.model, assessment.judge, assessment.metrics
    layout = model.counted.layout
    rate = metrics.get("prevalence") if model.estimated and model.kind == "binary" else None
    if rate and not math.isnan(rate.low):
        column = layout.judge or (layout.predicted or layout.score)[0]
        raw = _raw_rate(model)
        yield language.say(
            "few_labels.report.rate",
            **vars(rate),
            label=model.positive_label,
            column=column,
            raw=raw,
        )
    if judge and not math.isnan(accuracy := judge.metrics["accuracy"].value):
        yield language.say("few_labels.report.agrees", column=layout.judge, accuracy=accuracy)
        if judge.rows_worth is not None and not layout.is_sheet:
            key = "few_labels.report.bought" + ("" if judge.helped else "_nothing")
            yield language.say(key, labelled=judge.labelled, worth=judge.rows_worth)


def _raw_rate(model: Model) -> float:
    """The share of all the rows that the judge, or else the model, itself calls positive."""
    assert isinstance(model, SingleLabel)
    task, place = model.task, model.positive_index or 0
    if (whole := task.population) and whole.judge is not None:
        return float(np.average(whole.judge == place, weights=whole.amounts.mass))
    if model.threshold is None:  # a missing answer is counted as a wrong one, but says nothing
        says_so = (task.predicted[0] == place) & ~task.is_unanswered[0]
        return float(np.average(says_so, weights=task.amounts.mass))
    return model.estimate(find("flag_rate")).value


def weakest_as_shares(model: Model, place: int, language: Language) -> str:
    shares = {name: model.by_class(find(name))[place].value for name in ("recall", "precision")}
    label, classes = model.labels[place], len(model.labels)
    return language.say("few_labels.report.weakest", label=label, classes=classes, **shares)


def unknown_verdict(assessment: Assessment, language: Language) -> Iterator[str]:
    """Which rows nothing is known of, what is known all the same, and what to label."""
    model, labelling = assessment.model, assessment.model.estimated
    assert labelling is not None
    rows = labelling.unknown_rows
    yield language.say("few_labels.report.unknown", rows=rows, which=labelling.which_unknown)
    if model.kind == "binary" and model.counts:
        for label, share in zip(model.labels, model.by_class(find("precision")).value, strict=True):
            if not math.isnan(share):
                yield language.say("few_labels.report.known", label=label, share=float(share))
    yield language.say("few_labels.report.to_label", rows=rows)
