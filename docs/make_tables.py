"""Write the tables of flags, metrics and findings from the code: `make docs`."""

import re
from pathlib import Path

from acierto._analysis.findings import CHECKS
from acierto._cli.commands import COMMANDS
from acierto._cli.flags import FLAGS, spelt
from acierto._measures.catalogue import catalogue
from acierto._measures.titles import described
from acierto._messages import Language, sentences

MARK = "<!-- `make docs` writes the rest of this page. -->\n"
ENGLISH = Language("en", flags=True)
ARROWS = {"higher": " ↑", "lower": " ↓", "neither": ""}


def table(title, headings, rows):
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in (headings, *rows))
    head, *body = (f"| {line} |\n" for line in lines)
    return f"\n{title}\n\n{head}{'|---' * len(headings)}|\n{''.join(body)}"


def help_of(key):
    """A sentence of the help, with its flags and quoted rules set as code."""
    return re.sub(r"--[a-z-]+|(?<= )'[^' ]+'", r"`\g<0>`", ENGLISH.say(f"cli.{key}"))


def typed(keyword):
    return f"`{'/'.join(spelt(keyword))} {FLAGS[keyword].value or ''}".strip() + "`"


def commands_with(keyword):
    readers = [name for name, command in COMMANDS.items() if command.argument != "name"]
    having = [name for name in readers if keyword in COMMANDS[name].flags]
    lacking = [name for name in readers if name not in having]
    if len(having) <= len(lacking):
        return ", ".join(having)
    return f"not {', '.join(lacking)}" if lacking else "all"


def flags():
    for panel in dict.fromkeys(flag.panel for flag in FLAGS.values()):
        keywords = (keyword for keyword, flag in FLAGS.items() if flag.panel == panel)
        rows = ((typed(one), commands_with(one), help_of(f"flag.{one}")) for one in keywords)
        title = ENGLISH.say(f"cli.panel.{panel}")
        yield table(f"### {title}", ("Flag", "Commands", "Meaning"), rows)
    for command in COMMANDS:
        keys = {keyword: f"flag_of.{command}.{keyword}" for keyword in FLAGS}
        own = [(typed(k), help_of(key)) for k, key in keys.items() if key in sentences("en", "cli")]
        if own:
            yield table(f"### Other meanings in {command}", ("Flag", "Meaning"), own)


def input_of(measure):
    if measure.needs_probabilities:
        return "probabilities"
    return "scores" if measure.family.needs_scores else "labels"


def metric_row(metric):
    names = (metric.name, *(() if metric.average else metric.measure.other_names))
    return (
        ", ".join(f"`{name}`" for name in names) + ARROWS[metric.measure.better],
        *(ENGLISH.show(described(metric.name, aspect)) for aspect in ("question", "formula")),
    )


def metrics():
    for needed in ("labels", "scores", "probabilities"):
        rows = (metric_row(one) for one in catalogue() if input_of(one.measure) == needed)
        yield table(f"## From {needed}", ("Name", "Question", "Formula"), rows)


def findings():
    severities = {"warning": "Warnings", "either": "Warnings or notes", "note": "Notes"}
    for severity, title in severities.items():
        rows = (
            (f"`{check.code}`", check.when)
            for check in CHECKS.values()
            if severity == ("either" if check.warning_kinds else check.severity)
        )
        yield table(f"## {title}", ("Code", "When"), rows)


def pages():
    """Each page that ends in tables, with the text that it should have."""
    for name, tables in (("command-line", flags), ("metrics", metrics), ("findings", findings)):
        path = Path(__file__).with_name(f"{name}.md")
        written, _ = path.read_text(encoding="utf-8").split(MARK)
        yield path, written + MARK + "".join(tables())


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, encoding="utf-8")
