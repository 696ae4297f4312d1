"""A comparison's conclusion, and its gates."""

from collections.abc import Iterator, Sequence

import numpy as np

from acierto._analysis.compare.contest import Contest
from acierto._analysis.compare.readers import readers_among
from acierto._analysis.differences import Difference
from acierto._measures.catalogue import is_money
from acierto._measures.titles import title
from acierto._measures.wording import once_each
from acierto._messages import Language
from acierto._report import words
from acierto._report.compare.differences import MOST_DECIMALS, interval
from acierto._report.compare.ranking import choice, objection_to
from acierto._report.compare.readers import agreement_sentences
from acierto._report.operating_points import point_sentences, points_of
from acierto._report.thresholds import written

# The order in which a sentence names metrics, after those that the user asked for.
_TELLING = (
    *("roc_auc", "f1_micro", "roc_auc_macro", "accuracy", "recall", "precision"),
    *("f1", "f1_macro", "balanced_accuracy"),
)
_MOST_NAMED = 3


def conclusion(contest: Contest, language: Language) -> list[str]:
    """The first sentence is the answer; the rest support it."""
    sentences = choice(contest, language)
    if len(contest.differences) > 1:
        mixed = (model for model in contest.differences if contest.standing(model) == "mixed")
        sentences.append(_standings(contest, language))
        sentences += [_verdict(contest, model, language) for model in mixed]
    else:
        (model,) = contest.differences
        sentences = sentences[: contest.standing(model) != "untested"]
        sentences += [_verdict(contest, model, language), *_support(contest, model, language)]
    sentences += agreement_sentences(contest.agreement, language)
    for name, judged in contest.models.items():
        for one in point_sentences(points_of(judged, contest.asked), language):
            sentences.append(language.say("compare.of_model", model=name, finding=one))
    sentences += _about_training(contest, language)
    if any(map(is_money, contest.asked)) and contest.sample.threshold is not None:
        threshold = written(contest.sample.threshold, language)
        sentences.append(language.say("compare.profit_at", threshold=threshold))
    if contest.sample.estimated:
        sentences += words.weighting(contest.sample.counted, language)
    return sentences


def headed_by_counts(contest: Contest, language: Language) -> list[str]:
    """The conclusion for a page, under a headline that counts rows or money."""
    (model, *others), sentences = contest.differences, conclusion(contest, language)
    if others or len(contest.counts) < 2 or contest.standing(model) == "untested":
        return sentences
    if contest.sample.sampling.prevalence is not None or contest.sample.runs:
        return sentences  # these count no real rows
    if "cost" in contest.differences[model]:
        return sentences  # a count of hits is not what was judged
    if contest.standing(model) == "better" and objection_to(contest, model):
        return sentences  # a win is no headline for a model that should not ship
    # A row with no prediction is an error, but nobody raised a false alarm about it.
    has_unanswered = "invalid_rate" in contest.differences[model]
    positive_index = None if has_unanswered else contest.sample.positive_index
    own, rival = (
        words.amounts(
            counts.map(np.sum) if positive_index is None else counts.of(positive_index), language
        )
        for counts in (contest.counts[model], contest.counts[contest.reference])
    )
    kind = "many_classes" if positive_index is None else "two_classes"
    kind = "sets" if contest.sample.counted.layout.multilabel else kind
    if profit := contest.differences[model].get("profit"):
        kind = "profit"
        own["profit"], rival["profit"] = map(language.money, (profit.value, profit.reference))
    evidence = language.say(
        f"compare.headline.{kind}",
        label=contest.sample.labels[positive_index or 0],
        **own,
        **{f"other_{name}": value for name, value in rival.items()},
    )
    if contest.sample.threshold is not None:
        threshold = written(contest.sample.threshold, language)
        evidence = language.say("compare.headline.at", evidence=evidence[:-1], threshold=threshold)
    standing = f"compare.headline.{contest.standing(model)}"
    verdict = language.say(standing, model=model, reference=contest.reference)
    return [f"{verdict} {evidence}", *sentences]


def told_metrics(contest: Contest, model: str) -> set[str]:
    """Those that carry the verdict: the usual few, and any that goes against the others."""
    verdicts = [_with_verdict(contest, model, verdict) for verdict in ("better", "worse")]
    named = (name for names in verdicts for name in names[: _MOST_NAMED + 1])
    return {contest.ranking.metric, *contest.asked, *_TELLING[:-1], *named}


def _about_training(contest: Contest, language: Language) -> Iterator[str]:
    """Whether the luck of training was allowed for and, if so, what would settle each tie."""
    runs, count = contest.sample.runs, len(contest.differences) + 1
    if runs is None:
        is_tested = any(contest.standing(model) != "untested" for model in contest.differences)
        if is_tested and not readers_among(contest.models):  # nobody trains a reader again
            yield language.say(
                "runs.as_trained" if count > 2 else "runs.two_as_trained", count=count
            )
        return
    kind = "seeds" if runs.share_rows else "folds"
    yield language.say(f"runs.compared_{kind}", runs=runs.count)
    for model in (model for model in contest.differences if contest.standing(model) == "undecided"):
        name = _open_metric(contest, model)
        if remedy := contest.remedies[model][name]:
            key = f"runs.remedy.{kind}_{remedy.more}"
            yield language.say(key, model=model, metric=title(name), seeds=remedy.seeds)


def _with_verdict(contest: Contest, model: str, verdict: str) -> list[str]:
    """The metrics that got this verdict, the most telling first."""
    differences = contest.differences[model]
    ordered = filter(differences.__contains__, (*contest.asked, *_TELLING, *differences))
    found = {name: differences[name] for name in once_each(ordered)}
    return [name for name, one in found.items() if one.is_tested and one.verdict == verdict]


def _open_metric(contest: Contest, model: str) -> str:
    """The undecided metric to tell of: that of the headline, if it could be tested."""
    names = _with_verdict(contest, model, "undecided")
    return contest.ranking.metric if contest.ranking.metric in names else names[0]


def _verdict(contest: Contest, model: str, language: Language) -> str:
    def with_values(name: str) -> str:
        one = contest.differences[model][name]
        value, reference = _told_apart(name, one, language)
        return language.say("compare.values", metric=title(name), value=value, reference=reference)

    def listed(verdict: str) -> str:
        names = _with_verdict(contest, model, verdict)
        return _some([with_values(name) for name in names], language)

    estimated, standing = contest.sample.estimated, contest.standing(model)
    if standing == "undecided" and contest.dropped_unevenly:
        standing = "depends"
    runs = contest.sample.runs
    return language.say(
        "runs.undecided" if runs and standing == "undecided" else f"compare.conclusion.{standing}",
        runs=runs and runs.count,
        model=model,
        reference=contest.reference,
        better=listed("better"),
        worse=listed("worse"),
        rows=estimated.labelled if estimated else contest.sample.counted.rows,
    )


def _told_apart(name: str, one: Difference, language: Language) -> list[str]:
    values = (one.value, one.reference)
    shown = [words.figure(name, value, language) for value in values]
    for decimals in range(4, MOST_DECIMALS):
        if shown[0] == shown[1]:
            shown = [language.number(value, decimals) for value in values]
    return shown


def _some(items: Sequence[str], language: Language) -> str:
    if len(items) > _MOST_NAMED + 1:
        more = language.say("compare.more_metrics", count=len(items) - _MOST_NAMED)
        items = [*items[:_MOST_NAMED], more]
    return language.join(items)


def _support(contest: Contest, model: str, language: Language) -> Iterator[str]:
    if undecided := _with_verdict(contest, model, "undecided"):
        if contest.standing(model) == "undecided":
            name = _open_metric(contest, model)
            span = interval(name, contest.differences[model][name], language)
            yield language.say("compare.may_differ", metric=title(name), interval=span)
        else:
            names = _some([language.show(title(name)) for name in undecided], language)
            yield language.say("compare.undecided", metrics=names)
    if model in contest.sole_hits:
        losses, wins = contest.sole_hits[model]
        yield language.say(
            "compare.sole_hits" if wins or losses else "compare.same_hits",
            model=model,
            reference=contest.reference,
            wins=wins,
            losses=losses,
        )


def _standings(contest: Contest, language: Language) -> str:
    groups: dict[str, list[str]] = {
        standing: [] for standing in ("better", "mixed", "worse", "undecided", "untested")
    }
    for model in contest.differences:
        groups[contest.standing(model)].append(model)
    clauses = [
        language.say(f"compare.standings.{standing}", models=models, count=len(models))
        for standing, models in groups.items()
        if models
    ]
    return language.say(
        "compare.standings.sentence", reference=contest.reference, clauses="; ".join(clauses)
    )
