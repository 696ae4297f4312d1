"""Write findings.md from the registry of findings: `make docs`."""

from pathlib import Path

from acierto._analysis.findings import CHECKS

INTRODUCTION = """# Findings

What a report tells its reader beside the figures, the most serious first. The [JSON](json.md) and
`result.findings` give each one's code.

| Code | Severity | When |
|---|---|---|
"""


def page():
    rows = (
        f"| `{one.code}` | {'either' if one.warning_kinds else one.severity} | {one.when} |\n"
        for one in CHECKS.values()
    )
    return INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    Path(__file__).with_name("findings.md").write_text(page(), encoding="utf-8")
