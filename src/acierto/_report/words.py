"""The pieces of wording that all reports share."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from acierto._analysis.model.base import Sample
from acierto._analysis.records import Estimate, Finding, Sampling, sentence_of
from acierto._analysis.rules import Requirement, Rule
from acierto._analysis.uncertainty.sample_size import Size
from acierto._measures.catalogue import is_money
from acierto._measures.counts import Counts
from acierto._measures.titles import described, title
from acierto._messages import Language, Message, message, printable
from acierto._report.lines import Line
from acierto._report.thresholds import written
from acierto._tally.counted import Counted, Layout
from acierto._tally.labelling import Labelling
from acierto._tally.schema import LABEL_ROLES, Role
from acierto._types import Label

_LONGEST_LABEL = 28


def metric_name(name: str, language: Language) -> str:
    """With a capital, to head a column or an axis."""
    own = language.show(title(name))
    return own[0].upper() + own[1:]


def metric_heading(name: str, language: Language) -> str:
    """A metric's name for a table's row. Other languages add the English, which libraries use."""
    english = Language("en", synonyms=language.synonyms).show(described(name, "name"))
    own = metric_name(name, language)
    return own if english.lower() in own.lower() else f"{own} ({english})"


def figure(name: str, value: float, language: Language) -> str:
    is_amount = is_money(name) and not math.isnan(value)
    return language.money(value) if is_amount else language.number(value)


def interval(name: str, estimate: Estimate, language: Language) -> str:
    if math.isnan(estimate.low) or math.isnan(estimate.high):
        return "-"
    if is_money(name):
        low, high = language.money(estimate.low), language.money(estimate.high)
    else:
        # Enough decimals to tell the limits apart.
        width = estimate.high - estimate.low
        decimals = 2 if width >= 0.1 else 3 if width >= 0.003 else 4
        low, high = (language.number(limit, decimals) for limit in (estimate.low, estimate.high))
    return language.say("report.range", low=low, high=high)


def interval_heading(sampling: Sampling, language: Language) -> str:
    return language.say("report.interval", level=level(sampling, language))


def level(sampling: Sampling, language: Language) -> str:
    return share(sampling.confidence, language)


def share(given: float, language: Language) -> str:
    """A share that the user gave, as a percentage with all its decimals."""
    return language.percent(given, next((n for n in range(8) if round(given, n + 2) == given), 2))


def round_population(prevalence: float) -> int:
    """The N of "of every N rows": a power of ten that holds enough of the rarer class."""
    return int(10 ** max(4, round(2 - math.log10(min(prevalence, 1 - prevalence)))))


def in_population(counts: Counts, prevalence: float) -> Counts:
    """At another prevalence the counts are fractions, so they are shown as whole people."""
    people = round_population(prevalence)
    scale = people / counts.total
    tp, fp, positives = ((mass * scale).round() for mass in (counts.tp, counts.fp, counts.support))
    return Counts(tp, fp, positives - tp, people - positives - fp)


def amount(mass: float, language: Language) -> str:
    """A count of rows, which weights can make fractional."""
    if mass == round(mass) or mass >= 1000:
        return language.number(mass, 0)
    return language.number(mass, 1 if mass >= 10 else 2 - min(0, math.floor(math.log10(mass))))


def amounts(counts: Counts, language: Language) -> dict[str, str]:
    """One class's counts, by the names that sentences give them."""
    names = ("tp", "fp", "support", "flagged")
    return {name: amount(float(getattr(counts, name)), language) for name in names}


def outcome_key(truth: int, predicted: int, positive: int) -> str:
    """Which of tp, fp, fn and tn a cell of the matrix is."""
    return ("t" if truth == predicted else "f") + ("p" if predicted == positive else "n")


def percentages(first: float, second: float, language: Language) -> tuple[str, str]:
    """Two shares, with the decimals that it takes to show the gap between them."""
    gap = abs(first - second)
    decimals = (
        0 if gap < 1e-12 or gap >= 0.03 else min(4, max(1, -math.floor(math.log10(100 * gap))))
    )
    return language.percent(first, decimals), language.percent(second, decimals)


def short_label(label: Label, language: Language) -> str:
    """A label in a table. A long one keeps both ends, which is where labels differ."""
    text = language.say("report.empty") if label is None else printable(label)
    half = _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[-half + 1 :]}"


def finding_lines(findings: Iterable[Finding], language: Language) -> list[Line]:
    def line(finding: Finding) -> Line:
        brief = replace(language, keeps="first" if finding.severity == "note" else "no_flags")
        text, gist = (voice.show(sentence_of(finding)) for voice in (language, brief))
        return Line(text, finding.severity, gist="" if gist == text else gist)

    return list(map(line, findings))


def for_each_reason(key: str, reasons: Mapping[str, str], language: Language) -> list[str]:
    """From a reason for each metric, the sentence `key` once for all that share a reason."""
    by_reason: dict[str, list[Message]] = {}
    for name, reason in reasons.items():
        by_reason.setdefault(reason, []).append(title(name))
    return [
        language.say(key, metrics=metrics, reason=message(f"findings.reasons.{reason}"))
        for reason, metrics in by_reason.items()
    ]


def requirement_lines(
    requirements: Sequence[Requirement], language: Language, sampling: Sampling | None = None
) -> list[Line]:
    """With `sampling`, each value is followed by its interval."""

    def line(requirement: Requirement) -> Line:
        rule, value = requirement.rule, requirement.value
        if math.isnan(value):
            return Line(language.say("report.rule_undefined", rule=rule.text), "failed")
        shown = beside_bound(rule, value, language)
        limits = interval(
            rule.metric.name, Estimate(value, requirement.low, requirement.high), language
        )
        if requirement.is_luck:
            return Line(language.say("report.rule_luck", rule=rule.text, value=shown), "failed")
        if sampling and limits != "-" and rule.part == "value":
            shown = language.say(
                "report.rule_interval",
                value=shown,
                level=level(sampling, language),
                interval=limits,
            )
        if requirement.passed:
            return Line(language.say("report.rule_passed", rule=rule.text, value=shown), "passed")
        told = language.say("report.rule_failed", rule=rule.text, value=shown)
        if requirement.needed:
            told += " " + size_needed(requirement.needed, language)
        return Line(told, "failed")

    return [line(requirement) for requirement in requirements]


def beside_bound(rule: Rule, value: float, language: Language) -> str:
    """A value that only just misses must not be rounded onto the rule's bound, or past it."""
    if rule.metric.measure.is_money:
        money = language.money(value)
        if value == rule.bound or money != language.money(rule.bound):
            return money
    fair = (n for n in range(3, 12) if (round(value, n) - rule.bound) * (value - rule.bound) > 0)
    return language.number(value, next(fair, 3))


def weighting(counted: Counted, language: Language) -> list[str]:
    if (labelling := counted.provenance.labelling) and labelling.strata:
        return [language.say("few_labels.report.estimated", **vars(labelling))]
    return [language.say("report.weighted")] if counted.layout.weight else []


def spread_heading(sample: Sample, language: Language) -> list[str]:
    return [language.say("runs.spread")] if sample.runs else []


def size_needed(size: Size, language: Language) -> str:
    key = "studies.clusters_needed" if size.clusters else "studies.rows_needed"
    return language.say(key, **size._asdict())


def _labelling_assumption(layout: Layout, labelling: Labelling, language: Language) -> str:
    topic = "few_labels.report"
    if layout.is_sheet:
        return language.say(f"{topic}.assumption_of_sheet")
    shared = {
        "prediction": labelling.by_prediction,
        "score": labelling.by_score,
        "judge": layout.judge,
    }
    keys = [language.say(f"{topic}.of_{name}") for name, is_used in shared.items() if is_used]
    keys += [language.show(name, "q") for name in layout.of(Role.STRATA)]
    return language.say(f"{topic}.assumption" + ("" if keys else "_of_all"), keys=keys)


def footer(sample: Sample, language: Language) -> list[str]:
    """What was read, and what the intervals assume of it."""
    counted, positive, threshold = sample.counted, sample.positive_label, sample.threshold
    layout, provenance = counted.layout, counted.provenance
    key = "report.read.from" if provenance.sources else "report.read.rows"
    parts = [language.say(key, rows=counted.rows, sources=provenance.sources)]
    assumed = [language.say("report.assumption")]
    if sample.clusters is not None:
        sizes = {"rows": counted.rows, "clusters": sample.clusters}
        if not layout.is_sheet:  # whose clusters are only some of the whole file's
            parts = [language.say("report.read.clusters", name=layout.cluster, **sizes)]
            if provenance.sources:
                parts.append(language.say("report.read.sources", sources=provenance.sources))
        assumed = [language.say("report.clustered", name=layout.cluster)]
    if sample.runs:
        parts.append(language.say("runs.read", runs=sample.runs.count, names=layout.run))
        assumed.append(language.say("runs.allowed_for"))
    if sample.estimated:
        parts.append(language.say("few_labels.report.labelled", labelled=sample.estimated.labelled))
        assumed.insert(0, _labelling_assumption(layout, sample.estimated, language))
    if sample.prevalence is not None:
        assumed.append(
            language.say("report.remixed", prevalence=share(sample.prevalence, language))
        )
    for role in (*LABEL_ROLES, Role.SCORE, *layout.amounts):
        names = list(filter(None, layout.of(role)))
        is_named = provenance.sources or any(name.partition("[")[0] != role for name in names)
        if names and (role is Role.WEIGHT or is_named):
            parts.append(language.say(f"report.read.{role}", names=names))
    for role in (role for role in (Role.JUDGE, Role.STRATA) if layout.of(role)):
        parts.append(language.say(f"few_labels.report.{role}", names=layout.of(role)))
    if layout.scheme:
        parts.append(language.say("entities.scheme", scheme=layout.scheme.upper()))
    if provenance.weightless:
        parts.append(language.say("storage.weightless", rows=provenance.weightless))
    if provenance.truth_in:
        parts.append(language.say(f"report.read.truth_in_{provenance.truth_in}"))
    if positive is not None:
        parts.append(language.say("report.read.positive", label=positive))
    if threshold is not None:
        parts.append(language.say("report.read.threshold", threshold=written(threshold, language)))
    return ["; ".join(parts) + ".", *assumed]
