"""What a report says when only some of the rows are labelled."""

import math
from collections.abc import Iterator

import numpy as np

from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.subject import Subject
from acierto._measures.catalogue import find
from acierto._messages import Language


def found_as_shares(subject: Subject, precision: float, language: Language) -> str:
    """Counts of rows would look exact, and these are estimates."""
    recall = subject.estimate(find("recall"))
    shares = {
        "recall": recall.value,
        "low": recall.low,
        "high": recall.high,
        "precision": precision,
    }
    return language.say("few_labels.report.found", label=subject.positive_label, **shares)


def labelling_sentences(assessment: Assessment, language: Language) -> Iterator[str]:
    """The corrected share of positives, and what a judge was worth."""
    subject, judge, metrics = assessment.subject, assessment.judge, assessment.metrics
    layout = subject.counted.layout
    rate = metrics.get("prevalence") if subject.estimated and subject.task == "binary" else None
    if rate and not math.isnan(rate.low):
        column = layout.judge or (layout.predicted or layout.score)[0]
        raw = _raw_rate(subject)
        yield language.say(
            "few_labels.report.rate",
            **vars(rate),
            label=subject.positive_label,
            column=column,
            raw=raw,
        )
    if judge and not math.isnan(accuracy := judge.metrics["accuracy"].value):
        yield language.say("few_labels.report.agrees", column=layout.judge, accuracy=accuracy)
        if judge.rows_worth is not None and not layout.is_sheet:
            key = "few_labels.report.bought" + ("" if judge.helped else "_nothing")
            yield language.say(key, labelled=judge.labelled, worth=judge.rows_worth)


def _raw_rate(subject: Subject) -> float:
    """The share of all the rows that the judge, or else the model, itself calls positive."""
    assert isinstance(subject, SingleLabel)
    settled, place = subject.settled, subject.positive_index or 0
    if (whole := settled.population) and whole.judge is not None:
        return float(np.average(whole.judge == place, weights=whole.amounts.mass))
    if subject.threshold is None:  # a missing answer is counted as a wrong one, but says nothing
        says_so = (settled.predicted[0] == place) & ~settled.is_unanswered[0]
        return float(np.average(says_so, weights=settled.amounts.mass))
    return subject.estimate(find("flag_rate")).value


def weakest_as_shares(subject: Subject, place: int, language: Language) -> str:
    shares = {name: subject.by_class(find(name))[place].value for name in ("recall", "precision")}
    label, classes = subject.labels[place], len(subject.labels)
    return language.say("few_labels.report.weakest", label=label, classes=classes, **shares)


def unknown_verdict(assessment: Assessment, language: Language) -> Iterator[str]:
    """Which rows nothing is known of, what is known all the same, and what to label."""
    subject, labelling = assessment.subject, assessment.subject.estimated
    assert labelling is not None
    rows = labelling.unknown_rows
    yield language.say("few_labels.report.unknown", rows=rows, which=labelling.which_unknown)
    if subject.task == "binary" and subject.counts:
        for label, share in zip(
            subject.labels, subject.by_class(find("precision")).value, strict=True
        ):
            if not math.isnan(share):
                yield language.say("few_labels.report.known", label=label, share=float(share))
    yield language.say("few_labels.report.to_label", rows=rows)
