"""An evaluation's conclusion, in sentences that a manager can repeat."""

import math
from collections.abc import Iterator

import numpy as np

from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.evaluate.baselines import guessing, profit_by_chance
from acierto._analysis.evaluate.tables import commonest_mistakes
from acierto._analysis.findings.performance import ranking_area, ranks_with_skill
from acierto._analysis.model.base import Model
from acierto._analysis.model.entities import Entities
from acierto._analysis.model.single_label import SingleLabel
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
    model = assessment.model
    if model.has_unknown_rows:
        return list(unknown_verdict(assessment, language))
    money, is_in_money = list(_money(assessment, language)), _is_judged_in_money(assessment)
    sentences = _in_money(model, money, language) if is_in_money else _verdict(assessment, language)
    sentences += [*policy_sentences(model, language), *labelling_sentences(assessment, language)]
    if assessment.exploration:
        sentences[:0] = spot_conclusion(assessment.exploration, model.positive_label, language)
    if runs := model.runs:
        kind = "seeds" if runs.share_rows else "folds"
        sentences.append(language.say(f"runs.mean_of_{kind}", runs=runs.count))
    sentences += point_sentences(points_of(model, assessment.asked), language)
    sentences += [] if is_in_money else money
    if assessment.deciles:
        sentences.append(decile_sentence(assessment.deciles, model, language))
    if model.prevalence is not None:
        sentences.append(_at_prevalence(model, model.prevalence, language))
    return sentences


def _is_judged_in_money(assessment: Assessment) -> bool:
    """Neither a policy with prices nor an action that is no class ever aimed at accuracy."""
    model = assessment.model
    if model.is_mere_action.any():
        return model.only_acts or not np.isnan(assessment.metrics["cost"].value)
    return bool(model.counted.provenance.decided and (assessment.prices or model.costs))


def _in_money(model: Model, money: list[str], language: Language) -> list[str]:
    found = [] if model.positive_index is None else _found_and_flagged(model, language)
    return [*money, *found, *weighting(model.counted, language)]


def _money(assessment: Assessment, language: Language) -> Iterator[str]:
    model = assessment.model
    if assessment.prices:
        yield _profit(assessment, assessment.prices, language)
    if model.costs and not np.isnan(value := assessment.metrics["cost"].value):
        place, single = model.costs.cheapest_single(model.labels, model.support)
        action = model.costs.actions[place]
        yield language.say("costs.evaluated", value=value, single=single, action=action)
    elif model.only_acts:
        yield language.say("costs.unpriced")


def _verdict(assessment: Assessment, language: Language) -> list[str]:
    model = assessment.model
    if model.counts is None:
        estimated = weighting(model.counted, language) if model.estimated else []
        return [_ranking(assessment, language), *estimated]
    if isinstance(model, Entities):
        return entity_verdict(assessment, model, int(weakest_classes(assessment)[0]), language)
    opening = _wasted_ranking(assessment, language)
    if model.kind == "multilabel":
        return [*opening, *_multilabel(assessment, model.counts, language)]
    sentences = [*opening, _against_baseline(assessment, language)]
    if assessment.finding("below_baseline") and (worth := _worth_using(assessment, language)):
        sentences = [*opening, worth]
    if model.positive_index is not None:
        sentences += _found_and_flagged(model, language)
    elif len(model.labels) > 2:
        sentences.append(_weakest_class(assessment, model.counts, language))
        sentences += _commonest_mistake(model, language)
    if model.prevalence is None:
        sentences += weighting(model.counted, language)
    if no_skill := assessment.finding("no_skill"):
        is_unproven = no_skill.values["kind"] == "unproven"
        unproven = _evidence("unproven", model, language)
        sentences.append(unproven if is_unproven else language.show(sentence_of(no_skill)))
    elif assessment.metrics["mcc"].low > 0 and not opening:
        sentences.append(_evidence("skilled", model, language))
    return sentences


def headed_by_counts(assessment: Assessment, language: Language) -> list[str]:
    """The conclusion for a page, under a headline that counts rows rather than shares."""
    model, sentences = assessment.model, conclusion(assessment, language)
    one_class = np.count_nonzero(model.support) < 2
    if (
        model.counts is None
        or model.counted.layout.multilabel
        or one_class
        or model.estimated
        or model.runs
        or model.counted.provenance.decided
        or model.is_mere_action.any()
    ):
        return sentences
    if assessment.exploration or _wasted_ranking(assessment, language):
        return sentences  # the counts would bury the answer, or undersell the model
    if model.prevalence is not None:
        headline = _found_and_flagged(model, language)[0]
        return [headline, *(sentence for sentence in sentences if sentence != headline)]
    if model.positive_index is None:
        kind, counts = "many_classes", model.counts.map(np.sum)
    else:
        kind, counts = "two_classes", _as_answered(model)
        sentences.remove(_found_and_flagged(model, language)[0])
    headline = language.say(
        _key(model, f"report.headline.{kind}"),
        label=model.positive_label,
        alarms=float(counts.fp),
        doubt=language.say("report.headline.doubt") if assessment.finding("no_skill") else "",
        **amounts(counts, language),
    )
    return [headline, *sentences]


def other_findings(assessment: Assessment) -> list[Finding]:
    """Those that the conclusion has not already told."""
    told = {"threshold_misses", "weak_spot"}
    if assessment.model.kind != "multilabel":
        told |= {"no_skill", "below_baseline", "accuracy_misleads"}
    return [finding for finding in assessment.findings if finding.code not in told]


def weakest_classes(assessment: Assessment) -> Ints:
    """Every class, from the lowest F1 or ROC AUC; of equals, the commonest first."""
    leading = assessment.classes.get("f1") or assessment.classes["roc_auc"]
    order = np.lexsort((-assessment.model.support, np.nan_to_num(leading.value, nan=np.inf)))
    return np.asarray(order[~assessment.model.is_mere_action[order]])


def _wasted_ranking(assessment: Assessment, language: Language) -> list[str]:
    """The opening for scores that show a skill which the answers made from them do not."""
    task, metrics = assessment.model.kind, assessment.metrics
    if finding := assessment.finding("threshold_misses"):
        return [_ranking(assessment, language), language.show(sentence_of(finding))]
    if task == "multilabel" or not ranks_with_skill(metrics) or metrics["mcc"].low > 0:
        return []
    if not (metrics["mcc"].low <= 0 or metrics["mcc"].reason == "one_predicted_class"):
        return []  # with no interval, nothing is known of the answers' skill
    return [_ranking(assessment, language), language.say(f"report.answers_lag.{task}")]


def _key(model: Model, key: str) -> str:
    """A tally of bare TP, FP, FN and TN has no labels, so its sentences say "positives" instead."""
    is_bare = not model.counted.layout.truth and list(model.labels) == [0, 1]
    return f"positives.{key}" if is_bare and model.positive_index == 1 else key


def _evidence(kind: str, model: Model, language: Language) -> str:
    counted = model.counted
    if model.estimated:
        return language.say(f"few_labels.report.{kind}", labelled=model.estimated.labelled)
    rows, column = counted.rows - counted.provenance.weightless, counted.layout.cluster
    topic = "report" if model.clusters is None else "studies"
    return language.say(f"{topic}.{kind}", rows=rows, clusters=model.clusters, column=column)


def _profit(assessment: Assessment, prices: Prices, language: Language) -> str:
    model = assessment.model
    nobody = guessing(model.support, 1 - np.eye(2)[model.positive_index])
    return language.say(
        "policy.profit" if model.counted.provenance.decided else "studies.profit",
        rows=amount(round(float(model.support.sum()), 9), language),
        profit=assessment.metrics["profit"].value,
        everybody=assessment.baselines["everybody"]["profit"],
        nobody=profit_by_chance(model, find("profit", prices), nobody) + 0.0,
    )


def _at_prevalence(model: Model, prevalence: float, language: Language) -> str:
    support = model.as_given.support
    return language.say(
        _key(model, "studies.at_prevalence" + ("" if model.counts else "_without_matrix")),
        prevalence=language.percent(prevalence, _decimals_of(100 * prevalence)),
        observed=float(support[model.positive_index] / support.sum()),
        label=model.positive_label,
    )


def _decimals_of(number: float) -> int:
    return next((n for n in range(8) if math.isclose(round(number, n), number, rel_tol=1e-3)), 8)


def _in_whole_rows(model: Model, counts: Counts, language: Language) -> str:
    """Reweighted counts are fractions, so they are told for a round number of rows."""
    rarer = float(min(counts.support, counts.fp + counts.tn) / counts.total)
    people = 10 ** max(3, math.ceil(math.log10(_FEWEST_TOLD / rarer) - 1e-9))
    tp, fp, support = (
        round(people * float(one / counts.total)) for one in (counts.tp, counts.fp, counts.support)
    )
    key = "studies.found" if counts.flagged else "studies.none_flagged"
    return language.say(
        _key(model, key),
        people=people,
        label=model.positive_label,
        support=support,
        tp=tp,
        fp=fp,
        alarms=fp,
    )


def _found_and_flagged(model: Model, language: Language) -> list[str]:
    counts, label = _as_answered(model), model.positive_label
    if model.prevalence is not None:
        return [
            _in_whole_rows(model, counts, language),
            *_found_and_flagged(model.as_given, language)[1:],
        ]
    kind = "no_positives" if not counts.support else "both" if counts.flagged else "none_flagged"
    sizes = {"hits": float(counts.tp), "positives": float(counts.support)}
    found = language.say(
        _key(model, f"report.found.{kind}"), label=label, **sizes, **amounts(counts, language)
    )
    if model.estimated and kind == "both":
        found = found_as_shares(model, float(counts.tp / counts.flagged), language)
    if not (unanswered := _unanswered_negatives(model)):
        return [found]
    shown = amount(unanswered, language)
    return [found, language.say("report.found.unanswered", rows=shown, count=unanswered)]


def _as_answered(model: Model) -> Counts:
    """The positive class's counts, where only rows that the model itself flagged are flagged."""
    assert model.counts is not None
    assert model.positive_index is not None
    counts, unanswered = model.counts.of(model.positive_index), _unanswered_negatives(model)
    # Sums of weights leave rounding, which must not read as a flagged row.
    flagged = (counts.fp - unanswered) * (not math.isclose(counts.fp, unanswered))
    return counts._replace(fp=flagged, tn=counts.tn + unanswered)


def _unanswered_negatives(model: Model) -> float:
    """Of two classes, a negative row with no prediction is counted as a false positive."""
    if not isinstance(model, SingleLabel) or model.threshold is not None:
        return 0.0
    task = model.task
    if not task.unanswered:
        return 0.0
    is_counted = task.is_unanswered[0] & (task.truth != model.positive_index)
    return float(task.amounts.mass[is_counted].sum())


def _against_baseline(assessment: Assessment, language: Language) -> str:
    codes = {finding.code for finding in assessment.findings}
    accuracy = assessment.metrics["accuracy"].value
    baseline = assessment.baselines["majority"]["accuracy"]
    if np.count_nonzero(assessment.model.support) < 2:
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
        label=assessment.model.labels[int(assessment.model.support.argmax())],
    )


def _worth_using(assessment: Assessment, language: Language) -> str | None:
    """Where the user priced the errors, a clear gain on those terms outranks a poor accuracy."""
    model, metrics = assessment.model, assessment.metrics
    for metric in (model.bound(find(name, assessment.prices)) for name in assessment.asked):
        if model.costs and metric.name == "cost":
            _, trivial = model.costs.cheapest_single(model.labels, model.support)
            is_clear = metrics[metric.name].high < trivial
        elif metric.measure.of_positive_only:
            same_answers = guessing(model.support, np.eye(2))
            trivial = float(metric(same_answers, model.positive_index or 0).max())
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


def _commonest_mistake(model: Model, language: Language) -> list[str]:
    """Nothing, if no confusion is commoner than all the others."""
    mistakes = commonest_mistakes(model, 2)
    if not mistakes or any(one.mass == mistakes[0].mass for one in mistakes[1:]):
        return []
    (worst, *_), labels = mistakes, model.labels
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
    if assessment.model.estimated and kind == "found":
        return weakest_as_shares(assessment.model, weakest, language)
    return language.say(
        f"report.weakest_class.{kind}",
        label=assessment.model.labels[weakest],
        classes=len(assessment.model.labels),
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
