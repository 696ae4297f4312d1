"""The examples in the manual and in the docstrings run."""

import doctest
import inspect
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import acierto
from acierto._cli import run

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(<!-- not run -->\n)?```(\w+)\n(.*?)```", re.DOTALL)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for script in sorted(tmp_path.glob("examples/make_*.py")):
        runpy.run_path(str(script), run_name="__main__")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("scratch")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_print_what_the_page_shows(page, capsys):
    names, printed = {}, ""
    for skipped, kind, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if skipped:
            continue
        if kind == "python":
            exec(compile(code, page.name, "exec"), names)
        elif kind == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                if line.startswith("acierto "):
                    expected = 1 if "# exit 1" in line else 0
                    assert run(shlex.split(line, comments=True)[1:]) == expected, line
        elif kind == "output":
            assert " ".join(code.split()) in " ".join(printed.split())
        printed += capsys.readouterr().out


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@pytest.mark.parametrize("name", acierto.__all__)
def test_every_public_name_has_an_example_that_holds(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(acierto, name)
    methods = [m for n, m in inspect.getmembers(public, inspect.isroutine) if not n.startswith("_")]
    runner, parser = doctest.DocTestRunner(), doctest.DocTestParser()
    assert ">>>" in public.__doc__
    for item in (public, *methods):
        test = parser.get_doctest(item.__doc__ or "", {"Tally": acierto.Tally}, name, None, None)
        assert not runner.run(test).failed


def test_the_generated_tables_are_up_to_date():
    for page, text in runpy.run_path(str(ROOT / "docs" / "make_tables.py"))["pages"]():
        assert page.read_text(encoding="utf-8") == text, "run `make docs`"
