"""What each command does with its options, and where its result goes."""

import glob
import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

from acierto._api.result import TEXT_FORMATS, Report, format_of
from acierto._cli import terminal
from acierto._cli.flags import FLAGS, with_negations
from acierto._errors import refusal
from acierto._messages import LANGUAGES, Language
from acierto._output import check_target
from acierto._reading.options import one_of, several

Options = dict[str, Any]
Function = Callable[..., Any]
Runner = Callable[[Function, list[str], Options, Language], int]

_OTHER_FILES = ("matrix", "truth_file", "apply", "policy", "reference")
_SHELL_EXPANDS_PATTERNS = os.name != "nt"


@dataclass(frozen=True)
class Command:
    name: str  # of its function too
    runner: Runner
    usual: Sequence[str] = ()  # the few flags that most people need, which lead the help
    argument: str = "data"

    @cached_property
    def function(self) -> Function:
        """Loaded only when needed, so that no command waits for the others' code."""
        found: Function = getattr(import_module(f"acierto._api.{self.name}"), self.name)
        return found

    @property
    def flags(self) -> list[str]:
        """By their keywords, in the order of the help."""
        keywords = {*inspect.signature(self.function).parameters, "format", "lang"}
        keywords |= {"output"} if self.argument != "name" else set()
        keywords -= {"policy"} if self.argument == "policy_and_data" else set()
        own = (keyword for keyword, flag in FLAGS.items() if flag.only_in in (None, self.name))
        return [keyword for keyword in own if keyword.removeprefix("no_") in keywords]

    def run(self, given: list[str], options: Options, language: Language) -> int:
        return self.runner(self.function, given, with_negations(options), language)


def _report(function: Function, files: list[str], options: Options, language: Language) -> int:
    output, format = options.pop("output", None), options.pop("format", None)
    one_of("format", format, (None, *TEXT_FORMATS))
    output = None if output == "-" else output
    to_file = _file_format(output, format) if output else None
    result = _call(function, files, options, output, language)
    _suggest_workbook(options.get("errors"), files, language)
    if result.passed:  # otherwise no rows were selected
        _suggest_workbook(
            options.get("selected"), [*several(options.get("apply")), *files], language
        )
    if output and to_file:
        result._save(output, to_file, language)
        terminal.tell(language.say("cli.wrote", path=output))
    if not output or format not in (None, to_file):
        _print(result, format or "text", language)
    return 0 if result.passed else 1


def _apply(apply: Function, files: list[str], options: Options, language: Language) -> int:
    if len(files) < 2:
        raise refusal("apply.errors.no_rows")
    return _report(apply, files[1:], {**options, "policy": files[0]}, language)


def _tally(tally: Function, files: list[str], options: Options, language: Language) -> int:
    output, format = options.pop("output", None), options.pop("format", None)
    one_of("format", format, (None, "text", "json"))
    if output is None:
        raise refusal("cli.tally_needs_output")
    counted = _call(tally, files, options, output, language)
    counted.save(output)
    if format == "json":
        from acierto._report.data import SCHEMA, as_json

        terminal.write(as_json({"schema": SCHEMA, "kind": "tally", "rows": counted.rows}))
    else:
        terminal.tell(language.say("cli.tallied", rows=counted.rows, path=output))
    return 0


def _explain(explain: Function, words: list[str], options: Options, language: Language) -> int:
    one_of("lang", options.get("lang"), (None, *LANGUAGES))
    one_of("format", format := options.get("format", "text"), ("text", "json", "markdown"))
    _print(explain(" ".join(words) or None), format, language)
    return 0


def _call(
    function: Function,
    files: list[str],
    options: Options,
    output: str | None,
    language: Language,
) -> Any:
    if not files and not options.keys() & {"counts", "matrix", "database"}:
        raise refusal("cli.no_input", command=function.__name__)
    files = _expanded(files)
    if "reference" in options:
        options["reference"] = _expanded(options["reference"])
    # Checked now, so that a long read does not end in a refusal.
    inputs = [*files, *(path for name in _OTHER_FILES for path in several(options.get(name)))]
    targets = [path for path in (output, options.get("errors"), options.get("selected")) if path]
    for target in targets:
        check_target(target, inputs)
    if len({os.path.realpath(target) for target in targets}) < len(targets):
        raise refusal("errors.output_is_input", path=targets[0])
    with terminal.showing_progress(language):
        return function(data=files or None, **options)


def _expanded(paths: list[str]) -> list[str]:
    """Windows leaves *.csv to the program. Click would also expand a flag's value, as true_*."""
    if _SHELL_EXPANDS_PATTERNS:
        return paths
    matches = (sorted(glob.glob(path.replace("[", "[[]"))) or [path] for path in paths)
    return [path for found in matches for path in found]


def _suggest_workbook(target: str | None, inputs: Sequence[str], language: Language) -> None:
    """Excel may open a CSV file as one column with broken accents."""
    if target and not target.lower().endswith(".xlsx"):
        from acierto._sources.export.xlsx_rows import looks_saved_by_excel

        if source := next(filter(looks_saved_by_excel, inputs), None):
            terminal.tell(language.say("files.xlsx_hint", source=source))


def _file_format(output: str, format: str | None) -> str:
    """By extension; the flag decides only where the extension does not."""
    found = format_of(output)
    chosen = format or found if found in (None, "text") else found
    if chosen is None:
        raise refusal("errors.unknown_extension", path=output)
    return chosen


def _print(result: Report, format: str, language: Language) -> None:
    if format == "text":
        terminal.show(result._for_terminal(language))
    else:
        terminal.write(result._render(format, language))


COMMANDS = {
    command.name: command
    for command in (
        Command("evaluate", _report, ("truth", "predicted", "score", "by", "require", "output")),
        Command(
            "decide",
            _report,
            ("truth", "score", "gain", "cost", "budget", "apply", "selected", "output"),
        ),
        Command(
            "compare", _report, ("truth", "predicted", "score", "id", "fail_if_worse", "output")
        ),
        Command("apply", _apply, ("selected", "budget", "by", "all", "output"), "policy_and_data"),
        Command("monitor", _report, ("reference", "period", "every", "fail_if_worse", "output")),
        Command("plan", _report, ("budget", "selected", "metric", "require", "within", "counts")),
        Command("tally", _tally, ("output", "truth", "predicted", "score", "by")),
        Command("explain", _explain, argument="name"),
    )
}
