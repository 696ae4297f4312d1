"""The words above and below the charts of any result."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from acierto._analysis.assessment import Assessment
from acierto._analysis.decision import Recommendation
from acierto._analysis.records import Estimate
from acierto._messages import Language, sentences
from acierto._report import decision, verdict, words
from acierto._report.document import Line
from acierto._tally.counted import Counted

Record = Assessment | Recommendation

_BETWEEN_FILES = re.compile(r"(, | \+ )")


@dataclass(frozen=True)
class Summary:
    kind: str
    conclusion: Sequence[str]  # the first sentence is the headline
    notices: Sequence[Line]  # requirements, then findings
    sources: str
    read: str
    methods: str


def summary_of(record: Record, language: Language) -> Summary:
    subject = record.subject
    if isinstance(record, Assessment):
        kind, threshold = "evaluation", subject.threshold
        told, findings = verdict.conclusion(record, language), verdict.other_findings(record)
    else:
        kind, threshold = "decision", record.chosen.threshold
        if selection := record.selection:
            record = replace(record, selection=replace(selection, path=_base_name(selection.path)))
        told, findings = decision.conclusion(record, language), decision.other_findings(record)
    counted = _without_folders(subject.counted)
    positive = None if subject.positive is None else subject.labels[subject.positive]
    return Summary(
        language.say(f"page.kind.{kind}"),
        told,
        [
            *words.requirement_lines(record.requirements, language),
            *words.finding_lines(findings, language),
        ],
        language.show(counted.provenance.sources, "names"),
        words.what_was_read(counted, positive, threshold, language),
        _methods(record.metrics.values(), words.level(subject.sampling, language), language),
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


def _methods(estimates: Iterable[Estimate], level: str, language: Language) -> str:
    known = sentences(language.code, "page")
    used = dict.fromkeys(estimate.method for estimate in estimates if estimate.method)
    names = [known.get(f"method.{method}", method) for method in used]
    return language.say("page.methods", level=level, methods=language.join(names)) if used else ""
