"""A call that the reader can paste: a command line, or Python for those who called from there."""

import shlex
from collections.abc import Iterator, Mapping

from acierto._messages import Language, printable


def call(command: str, path: str, options: Mapping[str, object], language: Language) -> str:
    given = {name: value for name, value in options.items() if value not in (None, (), [])}
    if not language.flags:
        keywords = (f"{name}={value!r}" for name, value in {"data": path, **given}.items())
        return printable(f"acierto.{command}({', '.join(keywords)})")
    flags = (word for name, value in given.items() for word in _typed(name, value))
    return printable(shlex.join(["acierto", command, path, *flags]))


def _typed(keyword: str, value: object) -> Iterator[str]:
    flag = "--" + keyword.replace("_", "-")
    values = list(map(str, value if isinstance(value, list | tuple) else [value]))
    if keyword == "labels":
        values = [",".join(f'"{label}"' if "," in label else label for label in values)]
    for one in values:
        yield from [flag] if value is True and keyword != "positive" else [flag, one]
