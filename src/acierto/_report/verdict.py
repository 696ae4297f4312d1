"""An evaluation's conclusion, in sentences that a manager can repeat."""

import math
from collections.abc import Iterator

import numpy as np

from acierto._analysis.assessment import Assessment
from acierto._analysis.records import Finding, sentence_of
from acierto._measures.counts import Counts
from acierto._messages import Language
from acierto._report.words import amount, amounts, percentages, weighting


def conclusion(assessment: Assessment, language: Language) -> list[str]:
    """The first sentence is the verdict; the rest support it."""
    subject = assessment.subject
    if subject.counts is None:
        return [_ranking(assessment, language)]
    if subject.task == "multilabel":
        return list(_multilabel(assessment, subject.counts, language))
    sentences = [_against_baseline(assessment, language)]
    if subject.positive is not None:
        counts = subject.counts.of(subject.positive)
        sentences.append(found_and_flagged(counts, subject.positive_label, language))
    elif len(subject.labels) > 2:
        sentences.append(_weakest_class(assessment, subject.counts, language))
    return [*sentences, *weighting(subject.counted, language), *_skill(assessment, language)]


def headed_by_counts(assessment: Assessment, language: Language) -> list[str]:
    """The conclusion for a page, under a headline that counts rows rather than shares."""
    subject, sentences = assessment.subject, conclusion(assessment, language)
    one_class = np.count_nonzero(assessment.support) < 2
    if subject.counts is None or subject.task == "multilabel" or one_class:
        return sentences
    if subject.positive is None:
        kind, counts, label = "many_classes", subject.counts.map(np.sum), None
    else:
        counts, label = subject.counts.of(subject.positive), subject.positive_label
        kind = "two_classes"
        sentences.remove(found_and_flagged(counts, label, language))
    is_guess = any(finding.code == "no_skill" for finding in assessment.findings)
    headline = language.say(
        f"report.headline.{kind}",
        label=label,
        alarms=float(counts.fp),
        doubt=language.say("report.headline.doubt") if is_guess else "",
        **amounts(counts, language),
    )
    return [headline, *sentences]


def other_findings(assessment: Assessment) -> list[Finding]:
    """Those that the conclusion has not already told."""
    told = {"no_skill", "below_baseline", "accuracy_misleads"}
    if assessment.subject.task == "multilabel":
        told.clear()
    return [finding for finding in assessment.findings if finding.code not in told]


def found_and_flagged(counts: Counts, label: object, language: Language) -> str:
    kind = "no_positives" if not counts.support else "both" if counts.flagged else "none_flagged"
    sizes = {"hits": float(counts.tp), "positives": float(counts.support)}
    return language.say(f"report.found.{kind}", label=label, **sizes, **amounts(counts, language))


def _against_baseline(assessment: Assessment, language: Language) -> str:
    codes = {finding.code for finding in assessment.findings}
    accuracy = assessment.metrics["accuracy"].value
    baseline = assessment.baselines["majority"]["accuracy"]
    if np.count_nonzero(assessment.support) < 2:
        kind = "one_class"
    elif "accuracy_misleads" in codes:
        kind = "flatters_below" if "below_baseline" in codes else "flatters"
    else:
        kind = "below" if "below_baseline" in codes else "above"
    shown = percentages(accuracy, baseline, language)
    return language.say(
        f"report.verdict.{kind}",
        accuracy=shown[0],
        baseline=shown[1],
        balanced=assessment.metrics["balanced_accuracy"].value,
        label=assessment.subject.labels[int(assessment.support.argmax())],
    )


def _weakest_class(assessment: Assessment, counts: Counts, language: Language) -> str:
    if not counts.fn.any():
        return language.say("report.no_errors", classes=int(np.count_nonzero(counts.support)))
    weakest = int(np.nanargmin(assessment.classes["recall"].value))
    return language.say(
        "report.weakest_class",
        label=assessment.subject.labels[weakest],
        classes=len(assessment.subject.labels),
        tp=amount(counts.tp[weakest], language),
        support=amount(counts.support[weakest], language),
    )


def _skill(assessment: Assessment, language: Language) -> Iterator[str]:
    rows = assessment.subject.counted.rows
    for finding in assessment.findings:
        if finding.code == "no_skill":
            if finding.values["kind"] == "unproven":
                yield language.say("report.unproven", rows=rows)
            else:
                yield language.show(sentence_of(finding))
    if assessment.metrics["mcc"].low > 0:
        yield language.say("report.skilled", rows=rows)


def _ranking(assessment: Assessment, language: Language) -> str:
    subject = assessment.subject
    area = assessment.metrics["roc_auc" if subject.task == "binary" else "roc_auc_macro"]
    if math.isnan(area.value):
        return language.say("report.ranking.undefined")
    kind = "better" if area.low > 0.5 else "worse" if area.high < 0.5 else "unproven"
    return language.say(f"report.ranking.{kind}", area=area.value)


def _multilabel(assessment: Assessment, counts: Counts, language: Language) -> Iterator[str]:
    yield language.say("report.multilabel.found", **amounts(counts.map(np.sum), language))
    exact, baseline = percentages(
        assessment.metrics["accuracy"].value, assessment.baselines["nothing"]["accuracy"], language
    )
    yield language.say("report.multilabel.exact", exact=exact, baseline=baseline)
