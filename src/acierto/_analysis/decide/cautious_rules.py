"""A rule's cautious form, which asks its interval, and not only its value, to meet the bound."""

import re
from dataclasses import replace

import numpy as np

from acierto._analysis.rules import Part, Requirement, Rule

_COMPARISON = re.compile(r"\s*(?:[<>]=?|[≥≤])[^<>≥≤]*$")


def cautious(rule: Rule) -> Rule:
    if is_cautious(rule):
        return rule
    found = _COMPARISON.search(rule.text)
    assert found
    label = "" if rule.label is None else f"[{rule.label}]"
    part = _cautious_part(rule)
    return replace(rule, text=f"{rule.metric.name}{label}.{part}{found[0]}", part=part)


def is_cautious(rule: Rule) -> bool:
    return rule.part == _cautious_part(rule)


def may_not_hold(requirement: Requirement) -> bool:
    rule = requirement.rule
    limit = getattr(requirement, _cautious_part(rule))
    return not (is_cautious(rule) or rule.holds(np.asarray(limit)))


def _cautious_part(rule: Rule) -> Part:
    return "low" if rule.at_least else "high"
