"""Standard output for results; standard error for errors and progress."""

import codecs
import io
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from acierto._api.inputs import progress
from acierto._messages import Language

if TYPE_CHECKING:
    from acierto._report.document import Document

_STYLES = {
    "lead": "bold",
    "heading": "bold",
    "warning": "yellow",
    "passed": "green",
    "failed": "bold red",
    "footer": "dim",
}
_WIDEST = 100


def accept_any_text() -> None:
    """Pipes get UTF-8, as JSON and HTML must be; a terminal shows what it can."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = codecs.lookup(stream.encoding).name if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def tell(text: str) -> None:
    print(text, file=sys.stderr)


def show(document: "Document") -> None:
    from acierto._report.text import as_text, laid_out

    if not sys.stdout.isatty():
        sys.stdout.write(as_text(document))
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    for line in laid_out(document, max(40, min(_WIDEST, shutil.get_terminal_size().columns))):
        console.print(Text(line.text, "" if console.no_color else _STYLES.get(line.tone, "")))


@contextmanager
def showing_progress(language: Language) -> Iterator[None]:
    """A bar that appears only on a terminal, and only once a read reports that it is long."""
    with ExitStack() as stack:
        bars: list[Any] = []

        def report(name: str, share: float | None) -> None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

            if not bars:
                columns = (
                    TextColumn("{task.description}", markup=False),
                    BarColumn(),
                    TaskProgressColumn(),
                )
                bar = stack.enter_context(
                    Progress(*columns, console=Console(stderr=True), transient=True)
                )
                bars.extend([bar, bar.add_task("", total=None)])
            total = None if share is None else 1
            bars[0].update(
                bars[1],
                description=language.say("cli.reading", name=name),
                total=total,
                completed=share,
            )

        stack.callback(progress.reset, progress.set(report if sys.stderr.isatty() else None))
        yield
