"""Standard output for results; standard error for errors and progress."""

import codecs
import io
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TextIO

from acierto._errors import refusal
from acierto._messages import Language
from acierto._output import write_failure
from acierto._sources.location import progress

if TYPE_CHECKING:
    from acierto._report.document import Blocks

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
    """Print to standard error. A failure to do so does not change the exit code."""
    if sys.stderr is None:
        return
    try:
        print(text, file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def write(text: str) -> None:
    with _standard_output() as stream:
        stream.write(text)


def show(document: "Blocks") -> None:
    from acierto._report.formats.text import as_text, laid_out

    if not _is_terminal(sys.stdout):
        write(as_text(document))
        return
    from rich.console import Console
    from rich.text import Text

    with _standard_output() as stream:
        console = Console(file=stream, soft_wrap=True)
        for line in laid_out(document, max(40, min(_WIDEST, shutil.get_terminal_size().columns))):
            console.print(Text(line.text, "" if console.no_color else _STYLES.get(line.tone, "")))


@contextmanager
def _standard_output() -> Iterator[TextIO]:
    """Raises InputError on failure. For a closed pipe Click would exit 1, as a failed gate does."""
    if sys.stdout is None:
        raise refusal("output.stdout_closed")
    try:
        yield sys.stdout
        sys.stdout.flush()
    except OSError as error:
        _discard(sys.stdout)
        raise write_failure(error, "output.stdout_failed") from None


def _discard(stream: TextIO) -> None:
    """Python flushes again as it exits, and a second failure would replace the exit code."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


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

        stack.callback(progress.reset, progress.set(report if _is_terminal(sys.stderr) else None))
        yield
