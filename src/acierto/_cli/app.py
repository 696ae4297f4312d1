"""The Click application. A command's flags are its function's keywords, so they cannot drift."""

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from typing import Any

import click

from acierto._cli import terminal
from acierto._cli.commands import COMMANDS, Command
from acierto._cli.flags import FLAGS, spelt, value_of
from acierto._cli.help import help_text
from acierto._errors import InputError, refusal
from acierto._kernel import kernel_name
from acierto._messages import Language
from acierto._version import VERSION


def dispatch(arguments: Sequence[str], language: Language) -> int:
    first = arguments[0] if arguments else "--help"
    if not first.startswith("-") and first not in COMMANDS:
        raise refusal("cli.unknown_command", name=first, commands=list(COMMANDS))
    program = application(language, [first] if first in COMMANDS else COMMANDS)
    try:
        code = program.main([first, *arguments[1:]], "acierto", standalone_mode=False)
    except click.UsageError as error:
        raise _usage_error(error) from None
    except click.Abort:
        raise KeyboardInterrupt from None
    return int(code or 0)


def application(language: Language, names: Iterable[str] = COMMANDS) -> click.Group:
    kernel = "C" if kernel_name() == "c" else "NumPy"
    version = _printing(["--version"], lambda: f"acierto {VERSION} (kernel: {kernel})\n")
    return click.Group(
        commands=[_command(COMMANDS[name], language) for name in names],
        # The language is read before parsing; here the flag only has to be allowed.
        params=[click.Option(["--lang"], expose_value=False), _help(None, language), version],
        add_help_option=False,
    )


def _command(command: Command, language: Language) -> click.Command:
    def run(given: tuple[str, ...], **typed: Any) -> int:
        options = {
            keyword: value_of(keyword, value, language) for keyword, value in typed.items() if value
        }
        return command.run(list(given), options, language)

    argument = click.Argument(["given"], nargs=-1, type=click.Path(readable=False))
    options = [_option(keyword, language) for keyword in command.flags]
    return click.Command(
        command.name,
        callback=run,
        params=[argument, *options, _help(command.name, language)],
        short_help=language.say(f"cli.command.{command.name}"),
        add_help_option=False,
    )


def _option(keyword: str, language: Language) -> click.Option:
    flag = FLAGS[keyword]
    # Every value is collected, so that a flag given twice is refused rather than overridden.
    return click.Option(
        [keyword, *spelt(keyword)],
        is_flag=flag.value is None or None,
        multiple=flag.value is not None,
        type=click.Path(readable=False) if flag.value == "FILE" else None,
        help=language.say(f"cli.flag.{keyword}"),
    )


def _help(command: str | None, language: Language) -> click.Option:
    return _printing(["-h", "--help"], lambda: help_text(command, language))


def _printing(spellings: list[str], text: Callable[[], str]) -> click.Option:
    """A flag that prints its text and ends the run."""

    def show(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
        if is_asked and not context.resilient_parsing:
            terminal.write(text())
            context.exit()

    return click.Option(spellings, is_flag=True, is_eager=True, expose_value=False, callback=show)


def _usage_error(error: click.UsageError) -> InputError:
    if not isinstance(error, click.BadOptionUsage | click.NoSuchOption):
        return refusal("cli.no_command", commands=list(COMMANDS))
    typed = error.option_name
    known = {spelling: flag for keyword, flag in FLAGS.items() for spelling in spelt(keyword)}
    if isinstance(error, click.BadOptionUsage):
        takes = known[typed].value if typed in known else None
        return refusal(
            "cli.needs_value" if takes else "cli.takes_no_value", flag=typed, value=takes
        )
    if typed in known:
        return refusal("cli.option_elsewhere", flag=typed)
    if close := get_close_matches(typed, error.possibilities or [], n=1, cutoff=0.75):
        return refusal("cli.misspelt_option", flag=typed, close=close[0])
    return refusal("cli.unknown_option", flag=typed)
