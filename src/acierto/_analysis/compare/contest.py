"""Each model against the first, metric by metric, on the same rows."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from acierto._analysis import findings, usual_metrics
from acierto._analysis.compare.margin import GateMargins, tried_on_copies
from acierto._analysis.compare.pairwise import PairwiseTests
from acierto._analysis.compare.ranking import ModelRanking, rank
from acierto._analysis.compare.readers import ReaderAgreement, agreements
from acierto._analysis.compare.rivals import Rivals
from acierto._analysis.differences import Difference, Gate, check_gate, difference_of
from acierto._analysis.findings.performance import ranking_area
from acierto._analysis.model.base import Model, Sample
from acierto._analysis.model.cost_table import Costs
from acierto._analysis.model.costs import at_costs
from acierto._analysis.records import Estimate, Finding
from acierto._analysis.uncertainty.paired.evidence import Evidence, holm
from acierto._analysis.uncertainty.runs import Remedy
from acierto._errors import refusal
from acierto._measures.catalogue import find, overall
from acierto._measures.counts import Counts
from acierto._measures.labels import Prices
from acierto._measures.metric import Metric
from acierto._measures.wording import companions, once_each


@dataclass(frozen=True)
class Contest:
    sample: Sample
    reference: str
    differences: Mapping[str, Mapping[str, Difference]]  # by other model, then by metric
    sole_hits: Mapping[str, tuple[int, int]]  # rows only the reference gets right, and only it
    counts: Mapping[str, Counts]  # of each model that makes predictions, the reference too
    asked: tuple[str, ...]  # the metrics that the user named or priced
    gates: tuple[Gate, ...]
    ranking: ModelRanking
    like_guessing: frozenset[str]  # the models that are not shown to beat chance
    models: Mapping[str, Model]  # every model, the reference too
    agreement: tuple[ReaderAgreement, ...]
    findings: tuple[Finding, ...]  # one about a single model has its name as the value "model"
    dropped_unevenly: bool  # the models left different rows unanswered, and those were dropped
    remedies: Mapping[str, Mapping[str, Remedy | None]]  # with runs, by model and then by metric

    def standing(self, model: str) -> str:
        return _standing(self.differences[model])

    def shown(self, model: str) -> dict[str, Difference]:
        """Its differences, less those of a metric that is there under another name."""
        return {
            name: self.differences[model][name]
            for name in once_each(self.differences[model], self.asked)
        }


def _standing(differences: Mapping[str, Difference]) -> str:
    """Over all the metrics: better, worse, mixed, undecided or untested."""
    verdicts = {one.verdict for one in differences.values() if one.is_tested}
    if "better" in verdicts:
        return "mixed" if "worse" in verdicts else "better"
    if "worse" in verdicts:
        return "worse"
    return "undecided" if verdicts else "untested"


def contest(
    rivals: Rivals,
    asked: Sequence[Metric],
    gated: Sequence[Metric],
    prices: Prices | None,
    margins: GateMargins,
    costs: Costs | None = None,
) -> Contest:
    priced = [find("profit", prices)] if prices else []
    if costs:
        rivals = replace(rivals, models={k: at_costs(v, costs) for k, v in rivals.models.items()})
        asked = [*asked, find("cost")]
    if all(model.counts for model in rivals.models.values()):
        asked = [*asked, *(other for _, other in companions(asked))]
    _check(rivals, [*priced, *asked, *gated], gated)
    (reference, first), *others = rivals.models.items()
    added = [first.bound(overall(one, first.positive_index)) for one in (*priced, *gated, *asked)]
    # Each model is judged on what it and the reference can give, whatever the others can.
    metrics_of = {
        name: usual_metrics.distinct([*usual_metrics.for_comparison(first, model), *added])
        for name, model in others
    }
    metrics_of[reference] = usual_metrics.distinct(chain.from_iterable(metrics_of.values()))
    tests, confidence = PairwiseTests(rivals), rivals.sample.sampling.confidence
    estimates = {
        name: {metric.name: tests.estimate(metric, name) for metric in metrics_of[name]}
        for name in rivals.models
    }
    challengers = {name: metrics_of[name] for name, _ in others}
    differences = _differences(tests, tests.either_way, reference, challengers, confidence)
    labels = {name: rivals.labels((0, place)) for place, name in enumerate(challengers, 1)}
    gated = [first.bound(one) for one in usual_metrics.distinct(gated)]
    # A gate must hold on the rows that were answered, and again with the others counted as wrong.
    readings = [
        _differences(one, one.test, reference, dict.fromkeys(challengers, gated), confidence)
        for one in (tests, tests.on_all_rows)
        if one
    ]

    def gate(name: str, metric: Metric) -> Gate:
        outcome, margin = readings[0][name][metric.name], margins.of(metric.name)
        found = Gate(name, metric.name, outcome, margin, rivals.sample.pilot)
        if tests.on_all_rows:
            strict = replace(found, outcome=readings[1][name][metric.name], on_all_rows=True)
            return strict if found.passed and not strict.passed else found
        if not rivals.is_tested_by_labels(metric) or (paired := labels[name]) is None:
            return found
        return tried_on_copies(found, paired, metric, (1 - confidence) / len(others))

    deciding = _deciding(list(rivals.models.values()), [*gated, *asked])
    values = {name: own[deciding.name] for name, own in estimates.items()}
    from_reference = {name: own[deciding.name] for name, own in differences.items()}
    outdone = {name for name, own in differences.items() if _standing(own) == "worse"}
    return Contest(
        rivals.sample,
        reference,
        differences,
        {
            name: one.joint.sole_hits
            for name, one in labels.items()
            if one and not (tests.on_all_rows or rivals.sample.estimated or rivals.sample.runs)
            if not rivals.models[name].only_acts
        },
        {name: model.counts for name, model in rivals.models.items() if model.counts},
        tuple(dict.fromkeys(metric.name for metric in added)),
        tuple(gate(name, on) for name in differences for on in gated),
        rank(
            deciding,
            values,
            from_reference,
            outdone,
            partial(tests.either_way, deciding),
            confidence,
        ),
        frozenset(name for name, own in estimates.items() if _is_like_guessing(own, deciding)),
        rivals.models,
        tuple(agreements(rivals.models)),
        findings.most_serious_first(_findings(rivals, metrics_of, estimates)),
        tests.on_all_rows is not None,
        {
            name: {metric.name: tests.remedy(metric, reference, name) for metric in metrics}
            for name, metrics in challengers.items()
        },
    )


def _differences(
    tests: PairwiseTests,
    test: Callable[[Metric, str, str], Evidence | str],
    reference: str,
    metrics_of: Mapping[str, Sequence[Metric]],
    confidence: float,
) -> dict[str, dict[str, Difference]]:
    """Each model against the reference, by its name and then by metric."""
    made: dict[str, dict[str, Evidence | str]] = defaultdict(dict)  # by metric, then by model
    for name, metrics in metrics_of.items():
        for metric in metrics:
            made[metric.name][name] = test(metric, reference, name)
    corrected = {metric: _corrected(by_model) for metric, by_model in made.items()}

    def difference(name: str, metric: Metric) -> Difference:
        old, new = (tests.estimate(metric, one).value for one in (reference, name))
        return difference_of(metric, old, new, corrected[metric.name][name], confidence)

    return {name: {m.name: difference(name, m) for m in own} for name, own in metrics_of.items()}


def _deciding(models: Sequence[Model], named: Sequence[Metric]) -> Metric:
    """The metric that ranks the models: the first named one that can be better or worse."""
    reference, usual = models[0], usual_metrics.for_ranking(*models)
    chosen = next((metric for metric in named if metric.measure.better != "neither"), usual)
    return reference.bound(overall(chosen, reference.positive_index))


def _is_like_guessing(estimates: Mapping[str, Estimate], deciding: Metric) -> bool:
    """Judged by its scores if those rank the models, and otherwise by its predictions."""
    area = ranking_area(estimates) if deciding.measure.family.needs_scores else None
    skill, chance = (area, 0.5) if area else (estimates.get("mcc"), 0.0)
    if skill is None:
        return False
    return not (skill.value if math.isnan(skill.low) else skill.low) > chance


def _check(rivals: Rivals, named: Sequence[Metric], gated: Sequence[Metric]) -> None:
    labels, has_positive = rivals.sample.labels, rivals.sample.positive_index is not None
    for metric in named:
        if metric.measure.is_money and not has_positive:
            raise refusal("compare.errors.profit_needs_two", labels=labels)
        unscored = [name for name, model in rivals.models.items() if model.scores is None]
        if metric.measure.family.needs_scores and 0 < len(unscored) < len(rivals.models):
            raise refusal("compare.errors.not_shared", name=metric.name, model=unscored[0])
        for model in rivals.models.values():
            model.check(metric)
    for metric in gated:
        if metric.measure.better == "neither":
            raise refusal("compare.errors.gate_undirected", name=metric.name)
        check_gate(metric, next(iter(rivals.models.values())))
        if not rivals.can_test(metric):
            usual = usual_metrics.for_comparison(*rivals.models.values())
            tested = [one.name for one in usual if rivals.can_test(one)]
            raise refusal("compare.errors.gate_untestable", name=metric.name, tested=tested)


def _corrected(tests: dict[str, Evidence | str]) -> dict[str, Evidence | str]:
    """One metric's tests, allowing for the number of models that were tested on it."""
    made = {name: test for name, test in tests.items() if isinstance(test, Evidence)}
    return {**tests, **dict(zip(made, holm(list(made.values())), strict=True))}


def _findings(
    rivals: Rivals,
    metrics_of: Mapping[str, Sequence[Metric]],
    estimates: Mapping[str, Mapping[str, Estimate]],
) -> Iterator[Finding]:
    """What holds of every model is said once; the rest name their model."""
    by_model = {
        name: findings.about(findings.Case(model, estimates[name], metrics_of[name]))
        for name, model in rivals.models.items()
    }
    first = next(iter(by_model.values()))
    shared = [one for one in first if all(one in found for found in by_model.values())]
    yield from shared
    for name, found in by_model.items():
        for one in found:
            if one not in shared:
                yield replace(one, values={**one.values, "model": name})
