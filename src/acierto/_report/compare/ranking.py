"""Which model to ship: a sentence and a table."""

from acierto._analysis.compare.contest import Contest
from acierto._measures.titles import title
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.cells import Cell
from acierto._report.document import Table
from acierto._report.ranges import Range


def choice(contest: Contest, language: Language) -> str:
    ranking = contest.ranking
    leader, *others = contenders = ranking.contenders or [ranking.places[0].model]
    against = _asked_against(contest, leader)
    if not ranking.is_tested:
        kind = "untested"
    elif not ranking.contenders:
        kind = "none"
    elif others:
        kind = "several"
    elif not all(gate.passed for gate in contest.gates if gate.model == leader):
        kind = "held_back"
    elif against:
        kind = "but_worse"
    elif any(place.standing != "behind" for place in ranking.places if place.model != leader):
        kind = "keep_by_default" if leader == contest.reference else "ship_by_default"
    else:
        kind = "keep" if leader == contest.reference else "ship"
    rival, metric = against or (leader, ranking.metric)
    return language.say(
        f"compare.choice.{kind}",
        metric=title(ranking.metric),
        model=leader,
        models=contenders,
        rival=rival,
        other=title(metric),
    )


def _asked_against(contest: Contest, leader: str) -> tuple[str, str] | None:
    """A model that was shown to beat the leader on a metric that the user named or priced."""
    for metric in contest.asked:
        for model, differences in contest.models.items():
            verdict = differences[metric].verdict
            if model == leader and verdict == "worse":
                return contest.reference, metric
            if leader == contest.reference and verdict == "better":
                return model, metric
    return None


def ranking_section(contest: Contest, language: Language) -> Table:
    ranking, name = contest.ranking, contest.ranking.metric
    is_clear = sum(place.standing != "behind" for place in ranking.places) == 1
    rows = [
        [
            cells.label(language, place.model),
            cells.figure(name, place.estimate.value, language),
            cells.interval(name, place.estimate, language),
            Cell(
                language.say(
                    "compare.ranking.best"
                    if is_clear and place.may_be_best
                    else f"compare.ranking.{place.standing}"
                )
            ),
        ]
        for place in ranking.places
    ]
    return Table(
        [
            language.say("compare.ranking.model"),
            words.metric_name(name, language),
            words.interval_heading(contest.sample.sampling, language),
            "",
        ],
        rows,
        language.say("compare.ranking.title", metric=title(name)),
        language.say("compare.ranking.caption"),
        left=(0, 3),
        ranges=[
            Range(place.model, name, place.estimate, tone="" if place.may_be_best else "unsure")
            for place in ranking.places
        ],
        range_column=1,
    )
