"""The command line: flags in, exit codes out."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import NoReturn

from acierto._cli import terminal
from acierto._errors import InputError, describe
from acierto._messages import LANGUAGES, Language
from acierto._output import ClosedPipeError

_BAD_INPUT, _OUR_FAULT, _INTERRUPTED, _BROKEN_PIPE = 2, 3, 130, 141


def main() -> NoReturn:
    # Unwinding, rather than dying on the spot, removes temporary files.
    for stop in signal.Signals:
        is_ignored = signal.getsignal(stop) == signal.SIG_IGN  # as SIGHUP is under nohup
        if stop.name in ("SIGTERM", "SIGHUP") and not is_ignored:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    terminal.accept_any_text()
    # Most objects here are modules' and last until the end, so looking for garbage can wait.
    gc.set_threshold(100_000)
    code = run(sys.argv[1:])
    gc.freeze()  # or they are all searched once more on the way out
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    language = Language.choose(_asked_language(arguments), flags=True)
    try:
        from acierto._cli.app import dispatch

        return dispatch(arguments, language)
    except ClosedPipeError:
        return _BROKEN_PIPE
    except InputError as error:
        terminal.tell(describe(error, language))
        return _BAD_INPUT
    except MemoryError:
        terminal.tell(language.say("cli.out_of_memory"))
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        terminal.tell(language.say("output.system", cause=error.strerror or str(error)))
        return _BAD_INPUT
    except Exception as fault:
        if os.environ.get("ACIERTO_DEBUG"):
            sys.excepthook(type(fault), fault, fault.__traceback__)
        terminal.tell(language.say("cli.fault", detail=f"{type(fault).__name__}: {fault}"))
        return _OUR_FAULT


def _asked_language(arguments: Sequence[str]) -> str | None:
    """Found before parsing, so that help and errors of usage are translated too."""
    words: list[str] = []
    for word in arguments:
        words += word.split("=", 1) if word.startswith("--lang=") else [word]
    asked = [code for flag, code in pairwise(words) if flag == "--lang"]
    return asked[-1] if asked and asked[-1] in LANGUAGES else None
