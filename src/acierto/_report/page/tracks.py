"""A track is the small line on which a page draws a figure, its interval and its baselines."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from acierto._messages import Language
from acierto._report import words
from acierto._report.ranges import Range, meaning, span


@dataclass(frozen=True)
class Mark:
    name: str
    figure: str
    place: str | None


@dataclass(frozen=True)
class Track:
    """Places are percentages of the line, and None for what is undefined."""

    range: Range
    meaning: str
    figure: str
    interval: str
    value: str | None
    low: str | None
    high: str | None
    marks: Sequence[Mark]
    ends: Sequence[str]  # of the scale; empty if the next track has the same one


def tracks(ranges: Sequence[Range], language: Language) -> list[Track]:
    """Bounded metrics share one scale. Any other, such as profit, has its own."""
    bounded = [one for one in ranges if one.is_bounded]
    scales = [span(bounded if one.is_bounded else [one]) for one in ranges]
    return [
        _track(one, scale, language, shows_ends=scales[at + 1 : at + 2] != [scale])
        for at, (one, scale) in enumerate(zip(ranges, scales, strict=True))
    ]


def legend(shown: Sequence[Track]) -> Mapping[int, str]:
    """The references that are drawn anywhere, by their place among a track's marks."""
    drawn = {at: mark.name for one in shown for at, mark in enumerate(one.marks) if mark.place}
    return dict(sorted(drawn.items()))


def _track(
    one: Range, scale: tuple[float, float], language: Language, *, shows_ends: bool
) -> Track:
    def place(value: float) -> str | None:
        return f"{(value - scale[0]) / (scale[1] - scale[0]):.2%}" if math.isfinite(value) else None

    def figure(value: float) -> str:
        return words.figure(one.metric, value, language)

    estimate = one.estimate
    return Track(
        one,
        one.question or meaning(one.metric, language),
        one.figure(language),
        words.interval(one.metric, estimate, language),
        place(estimate.value),
        place(estimate.low),
        place(estimate.high),
        [Mark(name, figure(value), place(value)) for name, value in one.references.items()],
        [language.show(end) for end in scale] if shows_ends else (),
    )
