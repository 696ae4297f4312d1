"""The Typer application. A command's flags are its function's keywords, so they cannot drift."""

import inspect
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from acierto._cli.commands import COMMANDS, Command
from acierto._cli.flags import FLAGS, spelt, value_of
from acierto._errors import InputError, refusal
from acierto._kernel import kernel_name
from acierto._messages import Language
from acierto._version import VERSION


def dispatch(arguments: Sequence[str], language: Language) -> int:
    first = arguments[0] if arguments else "--help"
    if not first.startswith("-") and first not in COMMANDS:
        raise refusal("cli.unknown_command", name=first, commands=list(COMMANDS))
    app = typer.Typer(
        help=language.say("cli.about"),
        epilog=language.say("cli.exit_codes"),
        context_settings={"help_option_names": ["-h", "--help"]},
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
    )
    app.callback()(_top_level(language))
    # Building a command takes a while, so only the one that will run is built.
    for name in [first] if first in COMMANDS else COMMANDS:
        app.command(name, help=language.say(f"cli.command.{name}"))(
            _function(COMMANDS[name], language)
        )
    try:
        code = typer.main.get_command(app).main(
            list(arguments or [first]), "acierto", standalone_mode=False
        )
    except typer.TyperException as error:
        raise _usage_error(error) from None
    return int(code or 0)


def _top_level(language: Language) -> Callable[..., None]:
    def show_version(asked: bool) -> None:
        if asked:
            sys.stdout.write(
                f"acierto {VERSION} (kernel: {'C' if kernel_name() == 'c' else 'NumPy'})\n"
            )
            raise typer.Exit

    option = typer.Option(
        "--version", callback=show_version, is_eager=True, help=language.say("cli.version")
    )

    def top_level(version: Annotated[bool, option] = False) -> None:
        pass

    return top_level


def _function(command: Command, language: Language) -> Callable[..., int]:
    def function(**typed: Any) -> int:
        given = typed.pop(command.argument)
        options = {keyword: value_of(keyword, value) for keyword, value in typed.items() if value}
        return command.run(given, options, language)

    is_files = command.argument == "data"
    argument = typer.Argument(
        metavar="FILE..." if is_files else "METRIC",
        help=language.say(f"cli.flag.{command.argument}"),
    )
    kinds = {command.argument: Annotated[list[str] | None if is_files else str | None, argument]}
    kinds |= {name: _option(name, language) for name in FLAGS if name in command.keywords}
    parameters = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in kinds.items()
    ]
    vars(function)["__signature__"] = inspect.Signature(parameters)
    function.__annotations__ = kinds
    return function


def _option(keyword: str, language: Language) -> Any:
    flag = FLAGS[keyword]
    option = typer.Option(
        spelt(keyword),
        *(["-o"] if keyword == "output" else []),
        metavar=flag.value,
        help=language.say(f"cli.flag.{keyword}"),
        rich_help_panel=language.say(f"cli.panel.{flag.panel}"),
        show_default=False,
    )
    # Every value is collected, so that a flag given twice is refused rather than overridden.
    return Annotated[list[str] | None, option] if flag.value else Annotated[bool | None, option]


def _usage_error(error: Exception) -> InputError:
    flag = getattr(error, "option_name", None)
    if flag is None:
        return refusal("cli.usage", detail=str(error))
    if not hasattr(error, "possibilities"):
        return refusal("cli.option_usage", flag=flag)
    from difflib import get_close_matches

    if close := get_close_matches(flag, error.possibilities or [], n=1):
        return refusal("cli.misspelt_option", flag=flag, close=close[0])
    return refusal("cli.unknown_option", flag=flag)
