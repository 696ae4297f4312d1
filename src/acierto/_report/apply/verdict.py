"""What a list holds and what it should achieve, in words."""

import math
from collections.abc import Iterator

from acierto._analysis.apply.application import Application
from acierto._messages import Language
from acierto._policy.rules import Accept, CheapestAction, Cut, PricedRows
from acierto._report import words
from acierto._report.decide.figures import named


def conclusion(applied: Application, language: Language) -> Iterator[str]:
    yield from about_list(applied, language)
    has_shifted = any(finding.code == "scores_shifted" for finding in applied.findings)
    if applied.spread:
        kind = "shifted" if has_shifted else "no_shift"
        yield language.say(f"apply.{kind}", rows=applied.policy.summary.rows)


def about_list(applied: Application, language: Language) -> Iterator[str]:
    """What `decide` says too, when it applies its own decision."""
    rule, whole = applied.policy.rule, applied.whole
    if isinstance(rule, Cut):
        kind = ("accept" if isinstance(rule, Accept) else "flag") if whole.selected else "none"
    else:
        kind = "actions" if isinstance(rule, CheapestAction) else "labels"
    file = "all" if applied.has_all_rows else "some" if whole.selected else "empty"
    where = language.say(f"apply.file.{file}", path=applied.path)
    yield language.say(f"apply.answer.{kind}", **whole._asdict(), where=where, path=applied.path)
    yield from _expected(applied, language)
    yield from _budget(applied, language)


def ranked_by(applied: Application) -> str | None:
    rule = applied.policy.rule
    if isinstance(rule, PricedRows | Accept):
        return "confidence" if isinstance(rule, Accept) else "expected_profit"
    return "score" if isinstance(rule, Cut) else None


def _expected(applied: Application, language: Language) -> Iterator[str]:
    name, expected = applied.objective, applied.expected
    if math.isnan(expected.value) or not applied.whole.selected:
        return
    about = language.say("decide.figure.about", value=words.figure(name, expected.value, language))
    value = named(name, about, language)
    if not math.isnan(expected.low):
        value = language.say(
            "decide.expected.within",
            value=value,
            level=words.level(applied.sample.sampling, language),
            interval=words.interval(name, expected, language),
        )
    if (prevalence := applied.policy.summary.prevalence) is None:
        yield language.say("apply.expected", value=value)
    else:
        yield language.say("apply.expected_at", value=value, prevalence=float(100 * prevalence))
    if name != applied.policy.objective:
        yield language.say("apply.no_profit")


def _budget(applied: Application, language: Language) -> Iterator[str]:
    whole, groups = applied.whole, applied.groups
    full = sum(group.beyond_budget > 0 for group in groups)
    if whole.budget is not None:
        is_short = whole.selected < min(whole.budget, whole.rows)
        if whole.beyond_budget or is_short:
            kind = "spent" if whole.beyond_budget else "spare"
            yield language.say(f"apply.budget.{kind}", **whole._asdict())
    elif groups and groups[0].budget is not None:
        kind = "groups_spent" if full else "groups_spare"
        yield language.say(f"apply.budget.{kind}", **whole._asdict(), full=full, groups=len(groups))
    if applied.splits_tie:
        yield language.say("apply.budget.tie")
