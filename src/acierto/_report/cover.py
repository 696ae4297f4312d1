"""The words above and below a page or a sheet of charts.

These get sent on, and a path can give away a user's name or a client's, so they name no folder.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from acierto._analysis.model.subject import Basis
from acierto._messages import Language, sentences
from acierto._report import words

_BETWEEN_FILES = re.compile(r"(, | \+ )")


@dataclass(frozen=True)
class Cover:
    kind: str
    conclusion: Sequence[str]  # the first sentence is the headline
    sources: str
    footer: Sequence[str]  # the first sentence says what was read
    methods: str
    level: str  # of confidence


def cover_of(
    kind: str,
    conclusion: Sequence[str],
    basis: Basis,
    language: Language,
    *,
    threshold: float | None,
    methods: Iterable[str | None],
    remarks: Sequence[str] = (),
) -> Cover:
    provenance = basis.counted.provenance
    sources = tuple("".join(map(base_name, _BETWEEN_FILES.split(s))) for s in provenance.sources)
    counted = replace(basis.counted, provenance=replace(provenance, sources=sources))
    known, level = sentences(language.code, "page"), words.level(basis.sampling, language)
    used = [known.get(f"method.{name}", name) for name in dict.fromkeys(methods) if name]
    return Cover(
        language.say(f"page.kind.{kind}"),
        conclusion,
        language.show(sources, "names"),
        [*words.footer(counted, basis.positive_label, threshold, language), *remarks],
        language.say("page.methods", level=level, methods=language.join(used)) if used else "",
        level,
    )


def base_name(path: str) -> str:
    return PureWindowsPath(path).name  # it splits at both kinds of slash
