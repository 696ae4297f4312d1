"""What is said of a gate on a difference."""

from acierto._analysis.differences import Gate
from acierto._measures.titles import title
from acierto._messages import Language, message
from acierto._report.compare.differences import change, interval, size
from acierto._report.document import Line


def gate_line(gate: Gate, language: Language) -> Line:
    outcome = gate.outcome
    sentence = language.say(
        f"compare.gate.{_kind(gate)}",
        model=gate.model,
        metric=title(gate.metric),
        change=change(gate.metric, outcome, language),
        interval=interval(gate.metric, outcome, language),
        drop=size(gate.largest_drop, gate.metric, outcome, language),
        margin=gate.margin,
        reason=message(f"findings.reasons.{outcome.reason}"),
    )
    if gate.rows_needed:
        sentence += " " + language.say("studies.rows_needed", rows=gate.rows_needed)
    return Line(sentence, "passed" if gate.passed else "failed")


def _kind(gate: Gate) -> str:
    outcome = gate.outcome
    if not outcome.is_tested:
        return "untested"
    if gate.margin is None or outcome.verdict == "better":
        return outcome.verdict
    if gate.passed:
        return "within_margin"
    smallest_drop = gate.largest_drop - (outcome.high - outcome.low)
    return "beyond_margin" if smallest_drop > gate.margin else "margin_in_doubt"
