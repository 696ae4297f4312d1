"""The registry of findings: what the reader should be told of a model and of its rows.

To add one, write its check in one of the three modules, at the place that its seriousness earns.
"""

from collections.abc import Iterable
from typing import Any

from acierto._analysis.findings import caveats, performance, validity
from acierto._analysis.findings.check import Case, Check
from acierto._analysis.records import Finding
from acierto._tally.counted import Provenance

__all__ = ["CHECKS", "Case", "about", "about_files", "finding", "most_serious_first"]

CHECKS = {
    one.code: one
    for module in (validity, performance, caveats)
    for one in vars(module).values()
    if isinstance(one, Check)
}
_PLACES = {code: place for place, code in enumerate(CHECKS)}


def about(case: Case) -> list[Finding]:
    """The findings of every check whose needs are met."""
    return [found for one in CHECKS.values() for found in one.run(case)]


def about_files(provenance: Provenance) -> list[Finding]:
    """What was assumed or passed over in files whose rows are used but not judged."""
    return [
        *map(caveats.encoding_assumed.finding, caveats.assumed_encodings(provenance)),
        *map(caveats.rows_skipped.finding, caveats.skipped_rows(provenance)),
    ]


def finding(code: str, /, **values: Any) -> Finding:
    """One that a command raises by itself."""
    return CHECKS[code].finding(values)


def most_serious_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda one: (one.severity != "warning", _PLACES[one.code])))
