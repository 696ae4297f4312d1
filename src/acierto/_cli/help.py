"""The help, wholly in the reader's language, with the usual options first and the rest by topic."""

from itertools import groupby

from click import HelpFormatter

from acierto._cli.commands import COMMANDS
from acierto._cli.flags import FLAGS, spelt
from acierto._messages import Language, sentences

_FEWER_CHOICES = {("apply", "missing"): "error|drop"}


def help_text(command: str | None, language: Language) -> str:
    say, page = language.say, HelpFormatter(max_width=100)
    argument = COMMANDS[command].argument if command else "command"
    page.write_usage(
        f"acierto {command or ''}".strip(), say(f"cli.takes.{argument}"), say("cli.usage")
    )
    page.write_paragraph()
    page.write_text(say(f"cli.command.{command}" if command else "cli.about"))
    if command:
        page.write_paragraph()
        page.write_text(say(f"cli.flag.{argument}"))
    with page.section(say("cli.panel.example")):
        page.write(f"  {say('cli.example.' + (command or 'evaluate'))}\n")
    for panel, entries in _panels(command, language).items():
        with page.section(say(f"cli.panel.{panel}")):
            page.write_dl(entries, col_max=24)
    page.write_paragraph()
    page.write_text(say("cli.exit_codes"))
    return page.getvalue()


def _panels(command: str | None, language: Language) -> dict[str, list[tuple[str, str]]]:
    def entry(keyword: str) -> tuple[str, str]:
        value = _FEWER_CHOICES.get((command or "", keyword), FLAGS[keyword].value)
        typed = f"{', '.join(spelt(keyword))} {value or ''}".strip()
        own = f"flag_of.{command}.{keyword}"  # where a command gives the flag its own meaning
        key = own if own in sentences(language.code, "cli") else f"flag.{keyword}"
        return typed, language.say(f"cli.{key}")

    if command is None:
        general = [
            ("--version", language.say("cli.version")),
            ("-h, --help", language.say("cli.help")),
        ]
        return {
            "commands": [(name, language.say(f"cli.command.{name}")) for name in COMMANDS],
            "general": [entry("lang"), *general],
        }
    usual = COMMANDS[command].usual
    others = (keyword for keyword in COMMANDS[command].flags if keyword not in usual)
    topics = groupby(others, key=lambda keyword: FLAGS[keyword].panel)
    panels = {"usual": list(map(entry, usual))} if usual else {}
    return panels | {panel: list(map(entry, keywords)) for panel, keywords in topics}
