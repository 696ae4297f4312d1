"""Accepting the surest answers under a promise, and sending the rest to people."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis import findings, usual_metrics
from acierto._analysis.decide.answers import Answers, with_confidence
from acierto._analysis.decide.forecast import on_as_many_rows
from acierto._analysis.decide.ledger import ranking_of
from acierto._analysis.decide.promise import lucky_cuts
from acierto._analysis.decide.recommendation import SelectedRows
from acierto._analysis.decide.trials import spaced
from acierto._analysis.decide.weak_classes import about_weak_classes
from acierto._analysis.model.base import Model
from acierto._analysis.model.confusion import Confusion, first_group
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.thresholds import confusion_at
from acierto._analysis.records import Estimate, Estimates, Finding, changed
from acierto._analysis.rules import Requirement, Rule
from acierto._analysis.uncertainty.design import Design
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._errors import refusal
from acierto._measures.catalogue import find, overall
from acierto._measures.counts import Counts
from acierto._measures.measure import Share
from acierto._measures.metric import Metric
from acierto._tally.scores import sorted_run
from acierto._types import Floats, Mask

_MOST_CUTS, _MOST_CLUSTERED_CUTS = 1000, 200


@dataclass(frozen=True)
class Portion:
    """Some of the rows: the accepted ones, or those left to people."""

    threshold: float | None  # the lowest confidence accepted; None if no cut defines it
    mass: Floats
    counts: Counts | None  # of the positive class, if there are two
    accuracy: Estimate


@dataclass(frozen=True)
class Acceptance:
    model: SingleLabel
    answers: Answers
    feasible: bool
    chosen: Portion  # empty if nothing is sure enough
    parts: Mapping[str, Portion]  # the rest, everybody, and the closest if none is chosen
    metrics: Mapping[str, Estimate]  # of the accepted rows
    expected: Estimate  # how many of as many new rows will be accepted
    requirements: tuple[Requirement, ...]  # of the chosen cut, or else of the closest
    cuts: Floats  # falling
    accepted_mass: Floats  # at each cut
    accuracies: Estimates  # at each cut
    findings: tuple[Finding, ...]
    selection: SelectedRows | None = None

    def table(self) -> dict[str, Floats]:
        """One row for each threshold that was tried, from the highest."""
        accuracy = self.accuracies
        return {
            "threshold": self.cuts,
            "flagged": self.accepted_mass,
            "accuracy": accuracy.value,
            "accuracy_low": accuracy.low,
            "accuracy_high": accuracy.high,
        }

    def estimate(self, name: str) -> Estimate:
        """Any metric of labels, on the accepted rows."""
        if name in self.metrics:
            return self.metrics[name]
        metric = overall(find(name), self.model.positive_index)
        if metric.measure.family.needs_scores or metric.average == "samples":
            raise refusal("accept.errors.not_of_labels", name=metric.name)
        is_accepted = self.answers.accepted_at(self.chosen.threshold)
        return _estimates(self.model, self.answers.confusion(is_accepted), [metric])[metric.name]


def accept(given: Model, asked: Sequence[Rule]) -> Acceptance:
    model = with_confidence(given)
    answers, sampling = Answers.of(model), model.sampling
    rules = [_as_promise(rule, model) for rule in asked]
    usable = ~np.isnan(answers.confidence)
    run = sorted_run(answers.confidence[usable], answers.amounts[usable])
    if not len(run.values):
        raise refusal("accept.errors.no_answers")
    most = _MOST_CUTS if answers.clusters is None else _MOST_CLUSTERED_CUTS
    cuts = np.unique(spaced(run.values, most))[::-1]
    tried = [
        _limits(_at_cuts(answers, _share_of(rule, model, answers), cuts), sampling)
        for rule in rules
    ]
    pairs = list(zip(rules, tried, strict=True))
    is_luck = np.array([lucky_cuts(*pair, sampling, model.counted.rows) for pair in pairs])
    meets = np.array([rule.holds(getattr(at, rule.part)) for rule, at in pairs])
    widest = max(np.flatnonzero((meets & ~is_luck).all(axis=0)).tolist(), default=None)
    shortfalls = np.array([rule.shortfall(getattr(at, rule.part)) for rule, at in pairs])
    place = int(shortfalls.max(axis=0).argmin()) if widest is None else widest
    threshold = None if widest is None else float(cuts[widest])
    requirements = [
        replace(Requirement.of(rule, at[place], model.pilot), is_luck=luck)
        for (rule, at), luck in zip(pairs, is_luck[:, place].tolist(), strict=True)
    ]
    accuracies = _limits(_at_cuts(answers, _hits(answers), cuts), sampling)

    def part(chosen: Mask, cut: float | None = None) -> Portion:
        confusion = answers.confusion(chosen)
        own = model.positive_index
        return Portion(
            cut,
            confusion.amounts.mass.sum(),
            None if own is None else first_group(confusion.counts).of(own),
            _estimates(model, confusion, [find("accuracy")])["accuracy"],
        )

    is_accepted = answers.accepted_at(threshold)
    shown = part(answers.accepted_at(cuts[place]), float(cuts[place]))
    shown = replace(shown, accuracy=accuracies[place])
    parts = {"rest": part(~is_accepted), "everybody": part(np.ones_like(usable))}
    usual = [m for m in usual_metrics.for_evaluation(model) if not m.measure.family.needs_scores]
    metrics = _estimates(model, answers.confusion(is_accepted), usual)
    # That a score was read as a confidence is no news here.
    found = findings.about(findings.Case(model, {}))
    found = [one for one in found if one.code != "score_is_confidence"]
    if widest is None:
        parts["closest"], expected = shown, Estimate(math.nan)
        kind = "luck" if meets[:, place].all() else "accept"
        found.append(
            findings.finding("no_threshold_fits", kind=kind, rules=[r.text for r in asked])
        )
    else:
        expected = _expected_accepted(answers, is_accepted, sampling)
        found += about_weak_classes(model, answers.confusion(is_accepted), rules)
        metrics["accuracy"] = shown.accuracy
        metrics |= {rule.metric.name: at[place] for rule, at in pairs if rule.label is None}
    return Acceptance(
        model,
        answers,
        widest is not None,
        part(is_accepted) if widest is None else shown,
        parts,
        metrics,
        expected,
        tuple(requirements),
        cuts,
        run.mass_from(cuts),
        accuracies,
        findings.most_serious_first(found),
    )


def _as_promise(rule: Rule, model: SingleLabel) -> Rule:
    metric = rule.metric
    if not metric.measure.is_share or metric.average:
        raise refusal("accept.errors.not_a_share", rule=rule.text)
    if rule.part not in ("value", rule.cautious.part):
        raise refusal("accept.errors.hopeful", rule=rule.text, part=rule.part)
    if metric.of_one_class and rule.label is None:
        if model.positive_index is None:
            example = f"{metric.name}[{model.labels[0]}]"
            raise refusal("accept.errors.which_class", rule=rule.text, example=example)
        model.check_positive_is_known()
    return rule.cautious


def _hits(answers: Answers) -> Share:
    return Share((answers.truth == answers.predicted) * 1.0, np.ones(len(answers.truth)))


def _share_of(rule: Rule, model: SingleLabel, answers: Answers) -> Share:
    """For each entry, 1 or 0: whether it is in the numerator, and in the denominator."""
    measure = rule.metric.measure
    if measure.counts_hits:
        hits, whole = _hits(answers)
        return Share(hits if measure.better == "higher" else 1 - hits, whole)
    own = model.positive_index if rule.label is None else rule.class_in(model.labels)
    true, said = answers.truth == own, answers.predicted == own
    outcomes = [true & said, ~true & said, true & ~said, ~true & ~said]
    share = measure.formula(Counts(*np.array(outcomes, np.float64)))
    assert isinstance(share, Share)
    return share


def _at_cuts(answers: Answers, share: Share, cuts: Floats) -> Confusion:
    """A confusion for each cut, whose precision is this share of the accepted rows.

    Rows in the share's numerator stand as the positives, so precision's intervals serve any rule.
    """
    counted = (share.whole > 0) & ~np.isnan(answers.confidence)
    rows = ScoredRows(answers.confidence, share.part > 0, answers.amounts, answers.clusters)
    ranking = ranking_of(rows, counted)[0]
    if not ranking.size:
        return Confusion.of_counts(Counts(*np.zeros((4, len(cuts)))), None)
    return confusion_at(ranking, cuts)


def _limits(at_cuts: Confusion, sampling: Design) -> Estimates:
    return sampling.labels(at_cuts, 1).estimate(find("precision"))


def _estimates(
    model: Model, confusion: Confusion, metrics: Sequence[Metric]
) -> dict[str, Estimate]:
    if not confusion.amounts.mass.any():
        return {metric.name: Estimate(math.nan, reason="no_rows") for metric in metrics}
    estimator = model.sampling.labels(confusion, model.positive_index or 0)
    return {metric.name: estimator.estimate(metric)[0] for metric in metrics}


def _expected_accepted(answers: Answers, is_accepted: Mask, sampling: Design) -> Estimate:
    everybody = replace(answers, confidence=np.zeros(len(is_accepted)))
    share = Share(is_accepted.astype(np.float64), np.ones(len(is_accepted)))
    found = _limits(_at_cuts(everybody, share, np.zeros(1)), sampling)[0]
    return changed(
        on_as_many_rows(found, (0, 1)), lambda shares: shares * answers.amounts.mass.sum()
    )
