"""An evaluation's conclusion, in sentences that a manager can repeat."""

import math
from collections.abc import Iterator

import numpy as np

from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.evaluate.baselines import guessing, profit_by_chance
from acierto._analysis.evaluate.tables import commonest_mistakes
from acierto._analysis.findings.performance import ranking_area, ranks_with_skill
from acierto._analysis.model.entities import Entities
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.subject import Subject
from acierto._analysis.records import Finding, sentence_of
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts
from acierto._measures.labels import Prices
from acierto._measures.titles import title
from acierto._messages import Language
from acierto._report.deciles import decile_sentence
from acierto._report.evaluate.entities import entity_verdict
from acierto._report.evaluate.spots import spot_conclusion
from acierto._report.few_labels import (
    found_as_shares,
    labelling_sentences,
    unknown_verdict,
    weakest_as_shares,
)
from acierto._report.operating_points import point_sentences, points_of
from acierto._report.policies import policy_sentences
from acierto._report.words import amount, amounts, figure, percentages, weighting
from acierto._types import Ints

_FEWEST_TOLD = 100  # of the rarer class, so that rounding to whole rows loses little


def conclusion(assessment: Assessment, language: Language) -> list[str]:
    """The first sentence is the verdict; the rest support it."""
    subject = assessment.subject
    if subject.has_unknown_rows:
        return list(unknown_verdict(assessment, language))
    money, is_in_money = list(_money(assessment, language)), _is_judged_in_money(assessment)
    sentences = (
        _in_money(subject, money, language) if is_in_money else _verdict(assessment, language)
    )
    sentences += [*policy_sentences(subject, language), *labelling_sentences(assessment, language)]
    if assessment.exploration:
        sentences[:0] = spot_conclusion(assessment.exploration, subject.positive_label, language)
    if runs := subject.runs:
        kind = "seeds" if runs.share_rows else "folds"
        sentences.append(language.say(f"runs.mean_of_{kind}", runs=runs.count))
    sentences += point_sentences(points_of(subject, assessment.asked), language)
    sentences += [] if is_in_money else money
    if assessment.deciles:
        sentences.append(decile_sentence(assessment.deciles, subject, language))
    if subject.prevalence is not None:
        sentences.append(_at_prevalence(subject, subject.prevalence, language))
    return sentences


def _is_judged_in_money(assessment: Assessment) -> bool:
    """Neither a policy with prices nor an action that is no class ever aimed at accuracy."""
    subject = assessment.subject
    if subject.is_mere_action.any():
        return not np.isnan(assessment.metrics["cost"].value)
    return bool(subject.counted.provenance.decided and (assessment.prices or subject.costs))


def _in_money(subject: Subject, money: list[str], language: Language) -> list[str]:
    found = [] if subject.positive_index is None else _found_and_flagged(subject, language)
    return [*money, *found, *weighting(subject.counted, language)]


def _money(assessment: Assessment, language: Language) -> Iterator[str]:
    subject = assessment.subject
    if assessment.prices:
        yield _profit(assessment, assessment.prices, language)
    if subject.costs and not np.isnan(value := assessment.metrics["cost"].value):
        place, single = subject.costs.cheapest_single(subject.labels, subject.support)
        action = subject.costs.actions[place]
        yield language.say("costs.evaluated", value=value, single=single, action=action)


def _verdict(assessment: Assessment, language: Language) -> list[str]:
    subject = assessment.subject
    if subject.counts is None:
        estimated = weighting(subject.counted, language) if subject.estimated else []
        return [_ranking(assessment, language), *estimated]
    if isinstance(subject, Entities):
        return entity_verdict(assessment, subject, int(weakest_classes(assessment)[0]), language)
    opening = _wasted_ranking(assessment, language)
    if subject.task == "multilabel":
        return [*opening, *_multilabel(assessment, subject.counts, language)]
    sentences = [*opening, _against_baseline(assessment, language)]
    if assessment.finding("below_baseline") and (worth := _worth_using(assessment, language)):
        sentences = [*opening, worth]
    if subject.positive_index is not None:
        sentences += _found_and_flagged(subject, language)
    elif len(subject.labels) > 2:
        sentences.append(_weakest_class(assessment, subject.counts, language))
        sentences += _commonest_mistake(subject, language)
    if subject.prevalence is None:
        sentences += weighting(subject.counted, language)
    if no_skill := assessment.finding("no_skill"):
        is_unproven = no_skill.values["kind"] == "unproven"
        unproven = _evidence("unproven", subject, language)
        sentences.append(unproven if is_unproven else language.show(sentence_of(no_skill)))
    elif assessment.metrics["mcc"].low > 0 and not opening:
        sentences.append(_evidence("skilled", subject, language))
    return sentences


def headed_by_counts(assessment: Assessment, language: Language) -> list[str]:
    """The conclusion for a page, under a headline that counts rows rather than shares."""
    subject, sentences = assessment.subject, conclusion(assessment, language)
    one_class = np.count_nonzero(subject.support) < 2
    if (
        subject.counts is None
        or subject.counted.layout.multilabel
        or one_class
        or subject.estimated
        or subject.runs
        or subject.counted.provenance.decided
    ):
        return sentences
    if assessment.exploration or _wasted_ranking(assessment, language):
        return sentences  # the counts would bury the answer, or undersell the model
    if subject.prevalence is not None:
        headline = _found_and_flagged(subject, language)[0]
        return [headline, *(sentence for sentence in sentences if sentence != headline)]
    if subject.positive_index is None:
        kind, counts = "many_classes", subject.counts.map(np.sum)
    else:
        kind, counts = "two_classes", _as_answered(subject)
        sentences.remove(_found_and_flagged(subject, language)[0])
    headline = language.say(
        _key(subject, f"report.headline.{kind}"),
        label=subject.positive_label,
        alarms=float(counts.fp),
        doubt=language.say("report.headline.doubt") if assessment.finding("no_skill") else "",
        **amounts(counts, language),
    )
    return [headline, *sentences]


def other_findings(assessment: Assessment) -> list[Finding]:
    """Those that the conclusion has not already told."""
    told = {"threshold_misses", "weak_spot"}
    if assessment.subject.task != "multilabel":
        told |= {"no_skill", "below_baseline", "accuracy_misleads"}
    return [finding for finding in assessment.findings if finding.code not in told]


def weakest_classes(assessment: Assessment) -> Ints:
    """Every class, from the lowest F1 or ROC AUC; of equals, the commonest first."""
    leading = assessment.classes.get("f1") or assessment.classes["roc_auc"]
    order = np.lexsort((-assessment.subject.support, np.nan_to_num(leading.value, nan=np.inf)))
    return np.asarray(order[~assessment.subject.is_mere_action[order]])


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


def _key(subject: Subject, key: str) -> str:
    """A tally of bare TP, FP, FN and TN has no labels, so its sentences say "positives" instead."""
    is_bare = not subject.counted.layout.truth and list(subject.labels) == [0, 1]
    return f"positives.{key}" if is_bare and subject.positive_index == 1 else key


def _evidence(kind: str, subject: Subject, language: Language) -> str:
    counted = subject.counted
    if subject.estimated:
        return language.say(f"few_labels.report.{kind}", labelled=subject.estimated.labelled)
    rows, column = counted.rows - counted.provenance.weightless, counted.layout.cluster
    topic = "report" if subject.clusters is None else "studies"
    return language.say(f"{topic}.{kind}", rows=rows, clusters=subject.clusters, column=column)


def _profit(assessment: Assessment, prices: Prices, language: Language) -> str:
    subject = assessment.subject
    nobody = guessing(subject.support, 1 - np.eye(2)[subject.positive_index])
    return language.say(
        "policy.profit" if subject.counted.provenance.decided else "studies.profit",
        rows=amount(round(float(subject.support.sum()), 9), language),
        profit=assessment.metrics["profit"].value,
        everybody=assessment.baselines["everybody"]["profit"],
        nobody=profit_by_chance(subject, find("profit", prices), nobody) + 0.0,
    )


def _at_prevalence(subject: Subject, prevalence: float, language: Language) -> str:
    support = subject.as_given.support
    return language.say(
        _key(subject, "studies.at_prevalence" + ("" if subject.counts else "_without_matrix")),
        prevalence=language.percent(prevalence, _decimals_of(100 * prevalence)),
        observed=float(support[subject.positive_index] / support.sum()),
        label=subject.positive_label,
    )


def _decimals_of(number: float) -> int:
    return next((n for n in range(8) if math.isclose(round(number, n), number, rel_tol=1e-3)), 8)


def _in_whole_rows(subject: Subject, counts: Counts, language: Language) -> str:
    """Reweighted counts are fractions, so they are told for a round number of rows."""
    rarer = float(min(counts.support, counts.fp + counts.tn) / counts.total)
    people = 10 ** max(3, math.ceil(math.log10(_FEWEST_TOLD / rarer) - 1e-9))
    tp, fp, support = (
        round(people * float(one / counts.total)) for one in (counts.tp, counts.fp, counts.support)
    )
    key = "studies.found" if counts.flagged else "studies.none_flagged"
    return language.say(
        _key(subject, key),
        people=people,
        label=subject.positive_label,
        support=support,
        tp=tp,
        fp=fp,
        alarms=fp,
    )


def _found_and_flagged(subject: Subject, language: Language) -> list[str]:
    counts, label = _as_answered(subject), subject.positive_label
    if subject.prevalence is not None:
        return [
            _in_whole_rows(subject, counts, language),
            *_found_and_flagged(subject.as_given, language)[1:],
        ]
    kind = "no_positives" if not counts.support else "both" if counts.flagged else "none_flagged"
    sizes = {"hits": float(counts.tp), "positives": float(counts.support)}
    found = language.say(
        _key(subject, f"report.found.{kind}"), label=label, **sizes, **amounts(counts, language)
    )
    if subject.estimated and kind == "both":
        found = found_as_shares(subject, float(counts.tp / counts.flagged), language)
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
    flagged = (counts.fp - unanswered) * (not math.isclose(counts.fp, unanswered))
    return counts._replace(fp=flagged, tn=counts.tn + unanswered)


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


def _worth_using(assessment: Assessment, language: Language) -> str | None:
    """Where the user priced the errors, a clear gain on those terms outranks a poor accuracy."""
    subject, metrics = assessment.subject, assessment.metrics
    for metric in (subject.bound(find(name, assessment.prices)) for name in assessment.asked):
        if subject.costs and metric.name == "cost":
            _, trivial = subject.costs.cheapest_single(subject.labels, subject.support)
            is_clear = metrics[metric.name].high < trivial
        elif metric.measure.of_positive_only:
            same_answers = guessing(subject.support, np.eye(2))
            trivial = float(metric(same_answers, subject.positive_index or 0).max())
            is_clear = metrics[metric.name].low > trivial
        else:
            continue
        if is_clear:
            accuracy, baseline = percentages(
                metrics["accuracy"].value, assessment.baselines["majority"]["accuracy"], language
            )
            return language.say(
                "studies.worth_using",
                metric=title(metric.name),
                value=figure(metric.name, metrics[metric.name].value, language),
                trivial=figure(metric.name, trivial, language),
                accuracy=accuracy,
                baseline=baseline,
            )
    return None


def _commonest_mistake(subject: Subject, language: Language) -> list[str]:
    """Nothing, if no confusion is commoner than all the others."""
    mistakes = commonest_mistakes(subject, 2)
    if not mistakes or any(one.mass == mistakes[0].mass for one in mistakes[1:]):
        return []
    (worst, *_), labels = mistakes, subject.labels
    return [
        language.say(
            "report.commonest_mistake",
            truth=labels[worst.truth],
            predicted=labels[worst.predicted],
            rows=amount(worst.mass, language),
            count=worst.mass,
        )
    ]


def _weakest_class(assessment: Assessment, counts: Counts, language: Language) -> str:
    if not counts.fn.any():
        return language.say("report.no_errors", classes=int(np.count_nonzero(counts.support)))
    weakest = int(weakest_classes(assessment)[0])
    own = counts.of(weakest)
    kind = "never_true" if not own.support else "found" if own.flagged else "never_given"
    if assessment.subject.estimated and kind == "found":
        return weakest_as_shares(assessment.subject, weakest, language)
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
