"""Which model to ship: a sentence and a table."""

from acierto._analysis.compare.contest import Contest
from acierto._measures.titles import title
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.cells import Cell
from acierto._report.compare.differences import change, interval
from acierto._report.document import Table
from acierto._report.ranges import Range


def choice(contest: Contest, language: Language) -> list[str]:
    """Which model to ship, and then the gap between two that cannot be separated."""
    ranking = contest.ranking
    contenders = ranking.contenders
    shippable = [model for model in contenders if _may_ship(contest, model)]
    leader = (shippable or contenders or [ranking.places[0].model])[0]
    rival, other = _lost_against(contest, leader) or (leader, ranking.metric)
    sentences = [
        language.say(
            f"compare.choice.{_kind(contest, leader, len(shippable))}",
            metric=title(ranking.metric),
            model=leader,
            models=contenders,
            either=language.say("compare.or").join(map(language.quote, shippable)),
            others=[model for model in contenders if model != leader],
            reference=contest.reference,
            rival=rival,
            other=title(other),
        )
    ]
    named = set(shippable if len(shippable) > 1 else contenders)
    gaps = [one for one in ranking.gaps if leader in one[:2] and named.issuperset(one[:2])]
    for first, second, gap in gaps[:1]:
        sizes = {"change": change(ranking.metric, gap, language)}
        sizes["interval"] = interval(ranking.metric, gap, language)
        sentences.append(language.say("compare.gap", first=first, second=second, **sizes))
    return sentences


def _may_ship(contest: Contest, model: str) -> bool:
    """Whether it beats the reference, and nothing holds it back."""
    differences = contest.differences.get(model)
    beats = differences and differences[contest.ranking.metric].verdict == "better"
    return bool(beats) and not objection_to(contest, model)


def objection_to(contest: Contest, model: str) -> str | None:
    """Why a model is not advised, however well it ranks."""
    if not all(gate.passed for gate in contest.gates if gate.model == model):
        return "held_back"
    if _lost_against(contest, model):
        return "but_worse"
    is_new = model != contest.reference
    return "like_guessing" if is_new and model in contest.like_guessing else None


def _kind(contest: Contest, leader: str, shippable: int) -> str:
    ranking = contest.ranking
    if not ranking.is_tested:
        return "untested"
    if not ranking.contenders:
        return "none"
    if len(ranking.contenders) > 1:
        return ("several", "ship_one_of", "ship_both", "ship_any")[min(shippable, 3)]
    if objection := objection_to(contest, leader):
        return objection
    is_clear = all(one.standing == "behind" for one in ranking.places if one.model != leader)
    kind = "keep" if leader == contest.reference else "ship"
    return kind if is_clear else f"{kind}_by_default"


def _lost_against(contest: Contest, leader: str) -> tuple[str, str] | None:
    """A model that beats the leader on a metric that the user named or priced.

    With none named, nobody has said which losses are acceptable, so every metric counts.
    """
    for model, differences in contest.differences.items():
        for metric in contest.asked or differences:
            verdict = differences[metric].verdict
            if model == leader and verdict == "worse":
                return contest.reference, metric
            if leader == contest.reference and verdict == "better":
                return model, metric
    return None


def ranking_section(contest: Contest, language: Language) -> Table:
    ranking, name = contest.ranking, contest.ranking.metric
    is_clear = sum(place.standing != "behind" for place in ranking.places) == 1
    spread = words.spread_heading(contest.sample, language)
    rows = [
        [
            cells.label(language, place.model),
            cells.figure(name, place.estimate.value, language),
            cells.interval(name, place.estimate, language),
            *cells.spread(name, place.estimate, language),
            _against_reference(contest, place.model, language),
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
            *spread,
            language.say(
                "compare.ranking.against", reference=words.short_label(contest.reference, language)
            ),
            "",
        ],
        rows,
        language.say("compare.ranking.title", metric=title(name)),
        language.say("compare.ranking.caption"),
        left=(0, 3 + len(spread), 4 + len(spread)),
        ranges=[
            Range(place.model, name, place.estimate, tone="" if place.may_be_best else "unsure")
            for place in ranking.places
        ],
        range_column=1,
    )


def _against_reference(contest: Contest, model: str, language: Language) -> Cell:
    name = contest.ranking.metric
    if model == contest.reference or not (one := contest.differences[model][name]).is_tested:
        return Cell("")
    return Cell(f"{change(name, one, language)} {language.say(f'compare.verdicts.{one.verdict}')}")
