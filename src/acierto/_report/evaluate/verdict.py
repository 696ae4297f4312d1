"""An evaluation's conclusion, in sentences that a manager can repeat."""

import math
from collections.abc import Iterator

import numpy as np

from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.findings import ranking_area, ranks_with_skill
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.subject import Subject
from acierto._analysis.records import Finding, sentence_of
from acierto._measures.counts import Counts
from acierto._messages import Language
from acierto._report.words import amount, amounts, percentages, weighting
from acierto._types import Ints


def conclusion(assessment: Assessment, language: Language) -> list[str]:
    """The first sentence is the verdict; the rest support it."""
    subject = assessment.subject
    if subject.counts is None:
        return [_ranking(assessment, language)]
    opening = _wasted_ranking(assessment, language)
    if subject.task == "multilabel":
        return [*opening, *_multilabel(assessment, subject.counts, language)]
    sentences = [*opening, _against_baseline(assessment, language)]
    if subject.positive_index is not None:
        sentences += _found_and_flagged(subject, language)
    elif len(subject.labels) > 2:
        sentences.append(_weakest_class(assessment, subject.counts, language))
    sentences += weighting(subject.counted, language)
    rows = subject.counted.rows - subject.counted.provenance.weightless
    if no_skill := assessment.finding("no_skill"):
        is_unproven = no_skill.values["kind"] == "unproven"
        unproven = language.say("report.unproven", rows=rows)
        sentences.append(unproven if is_unproven else language.show(sentence_of(no_skill)))
    elif assessment.metrics["mcc"].low > 0 and not opening:
        sentences.append(language.say("report.skilled", rows=rows))
    return sentences


def headed_by_counts(assessment: Assessment, language: Language) -> list[str]:
    """The conclusion for a page, under a headline that counts rows rather than shares."""
    subject, sentences = assessment.subject, conclusion(assessment, language)
    one_class = np.count_nonzero(subject.support) < 2
    if subject.counts is None or subject.task == "multilabel" or one_class:
        return sentences
    if _wasted_ranking(assessment, language):
        return sentences  # the counts would undersell the model
    if subject.positive_index is None:
        kind, counts = "many_classes", subject.counts.map(np.sum)
    else:
        kind, counts = "two_classes", _as_answered(subject)
        sentences.remove(_found_and_flagged(subject, language)[0])
    headline = language.say(
        f"report.headline.{kind}",
        label=subject.positive_label,
        alarms=float(counts.fp),
        doubt=language.say("report.headline.doubt") if assessment.finding("no_skill") else "",
        **amounts(counts, language),
    )
    return [headline, *sentences]


def other_findings(assessment: Assessment) -> list[Finding]:
    """Those that the conclusion has not already told."""
    told = {"threshold_misses"}
    if assessment.subject.task != "multilabel":
        told |= {"no_skill", "below_baseline", "accuracy_misleads"}
    return [finding for finding in assessment.findings if finding.code not in told]


def weakest_classes(assessment: Assessment) -> Ints:
    """Every class, from the lowest F1 or ROC AUC; of equals, the commonest first."""
    leading = assessment.classes.get("f1") or assessment.classes["roc_auc"]
    return np.lexsort((-assessment.subject.support, np.nan_to_num(leading.value, nan=np.inf)))


def _wasted_ranking(assessment: Assessment, language: Language) -> list[str]:
    """The opening for scores that show a skill which the answers made from them do not."""
    task, metrics = assessment.subject.task, assessment.metrics
    if finding := assessment.finding("threshold_misses"):
        return [_ranking(assessment, language), language.show(sentence_of(finding))]
    if task == "multilabel" or not ranks_with_skill(metrics) or metrics["mcc"].low > 0:
        return []
    if not (metrics["mcc"].low <= 0 or metrics["mcc"].reason == "one_predicted_class"):
        return []  # with no interval, nothing is known of the answers' skill
    return [_ranking(assessment, language), language.say(f"report.answers_lag.{task}")]


def _found_and_flagged(subject: Subject, language: Language) -> list[str]:
    counts, label = _as_answered(subject), subject.positive_label
    kind = "no_positives" if not counts.support else "both" if counts.flagged else "none_flagged"
    sizes = {"hits": float(counts.tp), "positives": float(counts.support)}
    found = language.say(f"report.found.{kind}", label=label, **sizes, **amounts(counts, language))
    if not (unanswered := _unanswered_negatives(subject)):
        return [found]
    shown = amount(unanswered, language)
    return [found, language.say("report.found.unanswered", rows=shown, count=unanswered)]


def _as_answered(subject: Subject) -> Counts:
    """The positive class's counts, where only rows that the model itself flagged are flagged."""
    assert subject.counts is not None
    assert subject.positive_index is not None
    counts, unanswered = subject.counts.of(subject.positive_index), _unanswered_negatives(subject)
    # Sums of weights leave rounding, which must not read as a flagged row.
    return counts._replace(fp=(counts.fp - unanswered) * (not math.isclose(counts.fp, unanswered)))


def _unanswered_negatives(subject: Subject) -> float:
    """Of two classes, a negative row with no prediction is counted as a false positive."""
    if not isinstance(subject, SingleLabel) or subject.threshold is not None:
        return 0.0
    settled = subject.settled
    if not settled.unanswered:
        return 0.0
    is_counted = settled.is_unanswered[0] & (settled.truth != subject.positive_index)
    return float(settled.amounts.mass[is_counted].sum())


def _against_baseline(assessment: Assessment, language: Language) -> str:
    codes = {finding.code for finding in assessment.findings}
    accuracy = assessment.metrics["accuracy"].value
    baseline = assessment.baselines["majority"]["accuracy"]
    if np.count_nonzero(assessment.subject.support) < 2:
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
        label=assessment.subject.labels[int(assessment.subject.support.argmax())],
    )


def _weakest_class(assessment: Assessment, counts: Counts, language: Language) -> str:
    if not counts.fn.any():
        return language.say("report.no_errors", classes=int(np.count_nonzero(counts.support)))
    weakest = int(weakest_classes(assessment)[0])
    own = counts.of(weakest)
    kind = "never_true" if not own.support else "found" if own.flagged else "never_given"
    return language.say(
        f"report.weakest_class.{kind}",
        label=assessment.subject.labels[weakest],
        classes=len(assessment.subject.labels),
        hits=float(own.tp),
        answers=float(own.flagged),
        **amounts(own, language),
    )


def _ranking(assessment: Assessment, language: Language) -> str:
    area = ranking_area(assessment.metrics)
    if area is None or math.isnan(area.value):
        return language.say("report.ranking.undefined")
    kind = "better" if area.low > 0.5 else "worse" if area.high < 0.5 else "unproven"
    return language.say(f"report.ranking.{kind}", area=area.value)


def _multilabel(assessment: Assessment, counts: Counts, language: Language) -> Iterator[str]:
    kind = "found" if counts.flagged.any() else "none_assigned"
    yield language.say(f"report.multilabel.{kind}", **amounts(counts.map(np.sum), language))
    exact, baseline = percentages(
        assessment.metrics["accuracy"].value, assessment.baselines["nothing"]["accuracy"], language
    )
    yield language.say("report.multilabel.exact", exact=exact, baseline=baseline)
