"""The words above and below the charts of any result."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from acierto._analysis.compare.contest import Contest, Difference
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.records import Estimate, Sampling
from acierto._messages import Language, sentences
from acierto._report import words
from acierto._report.compare import comparison
from acierto._report.decide import decision
from acierto._report.document import Line
from acierto._report.evaluate import verdict
from acierto._tally.counted import Counted

Record = Assessment | Recommendation | Contest

_BETWEEN_FILES = re.compile(r"(, | \+ )")


@dataclass(frozen=True)
class Summary:
    kind: str
    conclusion: Sequence[str]  # the first sentence is the headline
    notices: Sequence[Line]  # requirements, then findings
    sources: str
    footer: Sequence[str]  # the first sentence says what was read
    methods: str


def summary_of(record: Record, language: Language) -> Summary:
    if isinstance(record, Contest):
        return _of_contest(record, language)
    subject = record.subject
    if isinstance(record, Assessment):
        kind, threshold = "evaluation", subject.threshold
        told, findings = verdict.headed_by_counts(record, language), verdict.other_findings(record)
    else:
        kind, threshold = "decision", record.chosen.threshold
        if selection := record.selection:
            record = replace(record, selection=replace(selection, path=_base_name(selection.path)))
        told, findings = decision.conclusion(record, language), decision.other_findings(record)
    counted = _without_folders(subject.counted)
    footer = words.footer(counted, subject.positive_label, threshold, language)
    return Summary(
        language.say(f"page.kind.{kind}"),
        told,
        [
            *words.requirement_lines(record.requirements, language),
            *words.finding_lines(findings, language),
        ],
        language.show(counted.provenance.sources, "names"),
        [line.text for line in footer],
        _methods(record.metrics.values(), subject.sampling, language),
    )


def _of_contest(contest: Contest, language: Language) -> Summary:
    counted = _without_folders(contest.counted)
    differences = [one for by_metric in contest.models.values() for one in by_metric.values()]
    return Summary(
        language.say("page.kind.comparison"),
        comparison.headed_by_counts(contest, language),
        [
            *comparison.gate_lines(contest, language),
            *words.finding_lines(contest.findings, language),
        ],
        language.show(counted.provenance.sources, "names"),
        [line.text for line in comparison.footer(replace(contest, counted=counted), language)],
        _methods(differences, contest.sampling, language),
    )


def _without_folders(counted: Counted) -> Counted:
    """These reports get sent on, and a path can give away a user's name or a client's."""
    sources = tuple(
        "".join(map(_base_name, _BETWEEN_FILES.split(source)))
        for source in counted.provenance.sources
    )
    return replace(counted, provenance=replace(counted.provenance, sources=sources))


def _base_name(path: str) -> str:
    return PureWindowsPath(path).name  # which parts at both kinds of slash


def _methods(
    estimates: Iterable[Estimate | Difference], sampling: Sampling, language: Language
) -> str:
    known, level = sentences(language.code, "page"), words.level(sampling, language)
    used = dict.fromkeys(estimate.method for estimate in estimates if estimate.method)
    names = [known.get(f"method.{method}", method) for method in used]
    return language.say("page.methods", level=level, methods=language.join(names)) if used else ""
