"""What `--explore` found, in sentences that a manager can repeat."""

from collections.abc import Iterator

from acierto._analysis.explore.conditions import in_words
from acierto._analysis.explore.exploration import Exploration, skipped_in_words
from acierto._analysis.explore.search import SpotRate, WeakSpot
from acierto._measures.titles import title
from acierto._messages import Language, message
from acierto._report import words
from acierto._report.document import Folded, Section, Sentences
from acierto._types import Label


def spot_conclusion(exploration: Exploration, positive: Label, language: Language) -> list[str]:
    """The costliest weak spot, in plain counts, and what to do about it."""
    if not (spots := exploration.weak_spots):
        return [language.say("explore.only_trades" if exploration.spots else "explore.none")]
    spot, figure = spots[0], spots[0].weak[0]
    counts = {"hits": figure.value * figure.mass, "rows": figure.mass}
    counts["errors"] = figure.mass - counts["hits"]
    found = language.say(
        f"explore.worst.{figure.metric}",
        where=in_words(spot.where),
        label=positive,
        **{name: words.amount(round(count, 6), language) for name, count in counts.items()},
    )
    return [found, language.say("explore.next_step")]


def spot_sections(exploration: Exploration, language: Language) -> list[Section]:
    trades = [_spot(spot, language) for spot in exploration.spots if spot.traded_for]
    traded = Sentences(language.say("explore.title_of_trades"), trades, "")
    return [_weak_spots(exploration, language), Folded(traded if trades else None)]


def _weak_spots(exploration: Exploration, language: Language) -> Sentences:
    searched = exploration.searched
    scope = [
        language.say(
            "explore.searched", columns=searched, count=len(searched), tests=exploration.tests
        )
    ]
    if exploration.pooled:
        scope.append(language.say("explore.pooled", columns=exploration.pooled))
    if exploration.skipped:
        scope.append(
            language.say("explore.left_out", skipped=skipped_in_words(exploration.skipped))
        )
    told = [_spot(spot, language) for spot in exploration.weak_spots]
    return Sentences(
        language.say("explore.title" if told else "explore.title_of_none"),
        told or [" ".join(_nothing_found(exploration, language))],
        " ".join(scope),
    )


def _spot(spot: WeakSpot, language: Language) -> str:
    def said(key: str, figure: SpotRate) -> str:
        value, rest = words.percentages(figure.value, figure.rest, language)
        extra = abs(figure.extra_errors)
        extra = extra if extra < 1 else round(extra)  # small weights make small sums
        return language.say(
            key,
            where=in_words(spot.where),
            rows=spot.rows,
            metric=title(figure.metric),
            value=value,
            rest=rest,
            extra=words.amount(extra, language),
            errors=message(f"explore.errors.{figure.metric}", count=extra),
        )

    first, *others = spot.weak
    sentences = [said("explore.spot", first), *(said("explore.also", one) for one in others)]
    if spot.traded_for:
        sentences.append(said("explore.traded", spot.traded_for))
    return " ".join(sentences)


def _nothing_found(exploration: Exploration, language: Language) -> Iterator[str]:
    for metric, seen in exploration.sensitivity.items():
        key = "explore.would_see" if seen else "explore.would_not_see"
        yield language.say(key, metric=title(metric), **(seen._asdict() if seen else {}))
