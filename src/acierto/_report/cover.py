"""The words above and below a page or a sheet of charts.

These get sent on, and a path can give away a user's name or a client's, so they name no folder.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from acierto._analysis.model.base import Sample
from acierto._messages import sentences
from acierto._report import words
from acierto._report.document import Document

_BETWEEN_FILES = re.compile(r"(, | \+ )")


@dataclass(frozen=True)
class Cover:
    kind: str
    conclusion: Sequence[str]  # the first sentence is the headline
    sources: str
    footer: Sequence[str]  # the first sentence says what was read
    methods: str
    level: str  # of confidence


def cover_of(document: Document) -> Cover:
    sample, language = without_folders(document.sample), document.language
    known, level = sentences(language.code, "page"), words.level(sample.sampling, language)
    used = [known.get(f"method.{name}", name) for name in dict.fromkeys(document.methods) if name]
    return Cover(
        language.say(f"page.kind.{document.kind}"),
        document.page_conclusion(),
        language.show(sample.counted.provenance.sources, "names"),
        [*words.footer(sample, language), *document.remarks],
        language.say("page.methods", level=level, methods=language.join(used)) if used else "",
        level,
    )


def without_folders(sample: Sample) -> Sample:
    provenance = sample.counted.provenance
    sources = tuple("".join(map(base_name, _BETWEEN_FILES.split(s))) for s in provenance.sources)
    counted = replace(sample.counted, provenance=replace(provenance, sources=sources))
    return replace(sample, counted=counted)


def base_name(path: str) -> str:
    return PureWindowsPath(path).name  # it splits at both kinds of slash
