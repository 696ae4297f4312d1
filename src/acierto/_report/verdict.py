"""An evaluation's conclusion, in sentences that a manager can repeat."""

import math
from collections.abc import Iterator

import numpy as np

from acierto._analysis.assessment import Assessment
from acierto._analysis.records import Finding, sentence_of
from acierto._measures.counts import Counts
from acierto._messages import Language
from acierto._report.words import amount, percentages, weighting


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
        sentences.append(found_and_flagged(counts, subject.labels[subject.positive], language))
    elif len(subject.labels) > 2:
        sentences.append(_weakest_class(assessment, subject.counts, language))
    return [*sentences, *weighting(subject.counted, language), *_skill(assessment, language)]


def other_findings(assessment: Assessment) -> list[Finding]:
    """Those that the conclusion has not already told."""
    told = {"no_skill", "below_baseline", "accuracy_misleads"}
    if assessment.subject.task == "multilabel":
        told.clear()
    return [finding for finding in assessment.findings if finding.code not in told]


def found_and_flagged(counts: Counts, label: object, language: Language) -> str:
    kind = "no_positives" if not counts.support else "both" if counts.flagged else "none_flagged"
    values = {"tp": counts.tp, "support": counts.support, "flagged": counts.flagged}
    shown = {name: amount(float(value), language) for name, value in values.items()}
    sizes = {"hits": float(counts.tp), "positives": float(counts.support)}
    return language.say(f"report.found.{kind}", label=label, **sizes, **shown)


def _against_baseline(assessment: Assessment, language: Language) -> str:
    codes = {finding.code for finding in assessment.findings}
    accuracy, baseline = (
        assessment.metrics["accuracy"].value,
        assessment.baselines["majority"]["accuracy"],
    )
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
            is_unproven = finding.values["kind"] == "unproven"
            yield (
                language.say("report.unproven", rows=rows)
                if is_unproven
                else language.show(sentence_of(finding))
            )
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
    total = counts.map(np.sum)
    values = {"tp": total.tp, "support": total.support, "flagged": total.flagged}
    yield language.say(
        "report.multilabel.found", **{k: amount(float(v), language) for k, v in values.items()}
    )
    exact, baseline = percentages(
        assessment.metrics["accuracy"].value, assessment.baselines["nothing"]["accuracy"], language
    )
    yield language.say("report.multilabel.exact", exact=exact, baseline=baseline)
