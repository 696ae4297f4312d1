"""Sentences and numbers in the reader's language.

The key `topic.name` is the entry `name` of `<language>/<topic>.toml`. Its fields have formats:

    {x}        text as it is, a whole number with its thousands grouped, or another Message
    {x:q}      a label or a name, in quotation marks
    {x:list}   labels or names, quoted, the first few of them; {x:names} is the same unquoted
    {x:the}    a metric's name, or several, with the article that Spanish needs
    {x:.3}     that many decimals
    {x:%}      a share as a percentage; {x:.1%} with a decimal
    {x:money}  an amount, with cents only where they matter
    {x:a|b}    `a` when x is one, otherwise `b`
    {0.5}      that number, with the reader's decimal mark

An option is written as a flag between backticks, `--missing drop`. Python users are shown the
keyword instead, missing="drop".
"""

import locale
import math
import os
import re
import shlex
import string
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from numbers import Integral
from typing import Any, Literal, Self

LANGUAGES = ("en", "es")
# Where Spanish is written with a decimal point; 419 is Latin America as a whole.
_POINT_REGIONS = ("mx", "us", "pe", "gt", "hn", "ni", "pa", "pr", "do", "sv", "419")
_SPANISH = re.compile(r"es(?:[_-]([a-z0-9]+))?(?:$|[.@])|spanish")
_LISTED = 12
_LONGEST_NAME = 80
_OPTION = re.compile(r"`--([a-z-]+)(?: ([^`]+))?`")
_SENTENCE_BREAK = re.compile(r"(?<=\.) (?=[A-ZÁÉÍÓÚ{`])(?![^{]*})")
# Control characters and the marks that reorder text could redraw a terminal or disguise a label.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Message:
    """A sentence that has not been given a language yet."""

    key: str
    values: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Option:
    """An option's keyword as a value in a message; the command line shows it as its flag."""

    keyword: str
    value: str | None = None  # shown so that it can be pasted


def message(key: str, /, **values: object) -> Message:
    return Message(key, values)


def printable(text: object) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


@dataclass(frozen=True)
class Language:
    code: str = "en"
    flags: bool = False  # whether options are named as on the command line
    region: str = ""
    keeps: Literal["all", "no_flags", "first"] = "all"  # which of a message's sentences are said
    synonyms: tuple[tuple[str, str], ...] = ()  # a key, and the one that is said in its place

    @classmethod
    def choose(cls, code: str | None, *, flags: bool = False) -> Self:
        """The language asked for, or else the locale's. The region is always the locale's."""
        names = _locale_names()
        regions = (found[1] for found in map(_SPANISH.match, names) if found and found[1])
        spoken = "es" if _SPANISH.match(names[0]) else "en"
        return cls(code or spoken, flags, next(regions, ""))

    @property
    def decimal_mark(self) -> str:
        return "," if self.code == "es" and self.region not in _POINT_REGIONS else "."

    def say(self, key: str, /, **values: object) -> str:
        topic, _, name = dict(self.synonyms).get(key, key).partition(".")
        template = _OPTION.sub(self._option, self._kept(sentences(self.code, topic)[name]))
        return "".join(
            literal + (self._field(slot, style or "", values) if slot else "")
            for literal, slot, style, _ in string.Formatter().parse(template)
        )

    def show(self, value: Any, style: str = "") -> str:
        if style == "the":
            return self.join([value] if isinstance(value, Message) else value, self._with_article)
        if isinstance(value, Message):
            return self.say(value.key, **value.values)
        if isinstance(value, Option):
            option = _OPTION.sub(self._option, f"`--{value.keyword.replace('_', '-')}`")
            if value.value is None:
                return option
            return option + printable(
                f" {shlex.quote(value.value)}" if self.flags else f'"{value.value}"'
            )
        if "|" in style:
            return style.split("|")[0 if value == 1 else 1]
        if style == "q":
            return self.quote(value)
        if style in ("list", "names"):
            return self.join(value, self.quote if style == "list" else self.show)
        if style == "money":
            return self.money(value)
        if style.endswith("%"):
            return self.percent(value, int(style[1:-1] or 0))
        if style:
            return self.number(value, int(style[1:]))
        if isinstance(value, Integral) and not isinstance(value, bool):
            return self._localise(f"{int(value):,}")
        if isinstance(value, float):
            return self._localise(f"{value:,.10g}")
        return printable(value)

    def quote(self, name: object) -> str:
        text = printable(name)
        if len(text) > _LONGEST_NAME:
            half = _LONGEST_NAME // 2  # a path is known by its end
            text = f"{text[:half]}…{text[-half:]}"
        return f"«{text}»" if self.code == "es" else f'"{text}"'

    def join(self, items: Iterable[Any], word: Callable[[Any], str] = str) -> str:
        every = list(items)
        shown = list(map(word, every[:_LISTED]))
        if len(every) > _LISTED:
            shown[-1] = self.say("common.more", count=len(every) - _LISTED + 1)
        if len(shown) < 2:
            return "".join(shown)
        return ", ".join(shown[:-1]) + self.say("common.and") + shown[-1]

    def number(self, value: float, decimals: int = 3) -> str:
        if math.isnan(value):
            return "-"
        if math.isinf(value):
            return "∞" if value > 0 else "-∞"
        return self._localise(f"{value:z,.{decimals}f}")

    def percent(self, share: float, decimals: int = 0) -> str:
        # Only what is none or all may read as 0% or 100%.
        while 0 < share < 1 and round(100 * share, decimals) in (0, 100) and decimals < 8:
            decimals += 1
        return self.number(100 * share, decimals) + ("\u00a0%" if self.code == "es" else "%")

    def money(self, amount: float) -> str:
        # Less than a cent keeps two significant digits. Past 12 decimals it is rounding, not money.
        if 0 < abs(round(amount, 12)) < 0.01:
            return self.number(amount, 1 - int(f"{amount:.1e}".partition("e")[2]))
        return self.number(amount, 0 if abs(amount) >= 1000 or round(amount, 2) % 1 == 0 else 2)

    def _kept(self, template: str) -> str:
        """The template is cut, and never the text, in which a user's label may hold a full stop."""
        if self.keeps == "all":
            return template
        first, *others = _SENTENCE_BREAK.split(template)
        plain = (one for one in others if self.keeps == "no_flags" and not _OPTION.search(one))
        return " ".join([first, *plain])

    def _with_article(self, metric: Message) -> str:
        name = self.show(metric)
        is_masculine = name.split()[0] in self.say("common.masculine_nouns").split()
        return self.say("common.masculine" if is_masculine else "common.feminine", name=name)

    def _field(self, slot: str, style: str, values: Mapping[str, object]) -> str:
        return self._localise(slot) if slot[0].isdigit() else self.show(values[slot], style)

    def _localise(self, number: str) -> str:
        return (
            number.translate({ord(","): ".", ord("."): ","}) if self.decimal_mark == "," else number
        )

    def _option(self, found: re.Match[str]) -> str:
        if self.flags:
            return found[0].strip("`")
        keyword, value = found[1].replace("-", "_"), found[2]
        if keyword.startswith("no_"):
            return f"{keyword.removeprefix('no_')}=False"
        if value is None or value.isupper():
            return f"{keyword}="
        return f"{keyword}={value}" if value[0].isdigit() else f'{keyword}="{value}"'


@cache
def sentences(code: str, topic: str) -> dict[str, str]:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), code, f"{topic}.toml"), "rb") as file:
        return _flatten(tomllib.load(file))


def _flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for name, entry in table.items():
        flat |= (
            _flatten(entry, f"{prefix}{name}.")
            if isinstance(entry, dict)
            else {prefix + name: entry}
        )
    return flat


def _locale_names() -> list[str]:
    """The user's locales, the preferred one first. As in gettext, LANGUAGE leads unless in C."""
    names = [os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG")]
    if sys.platform == "win32":
        names.append(locale.getlocale()[0])
    chosen = next(filter(None, names), "en").lower()
    wished = [] if chosen in ("c", "posix") else os.environ.get("LANGUAGE", "").lower().split(":")
    return [*(name for name in wished if re.split("[_.@-]", name)[0] in LANGUAGES), chosen]
