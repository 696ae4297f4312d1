"""Every message that names a flag is provoked, and each way out that it offers must work."""

import os
import re
import shlex
import sqlite3
import string
import sys
import tomllib
from contextlib import closing, contextmanager, redirect_stdout
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from pkgutil import iter_modules

import openpyxl
import pytest

import acierto
from acierto._cli import run
from tests import advice

FLAG = re.compile(r"(?<![\w-])(?:--[a-z][a-z-]*|-o\b)")


def flattened(table, prefix):
    for name, entry in table.items():
        if isinstance(entry, dict):
            yield from flattened(entry, f"{prefix}.{name}")
        else:
            yield f"{prefix}.{name}", entry


MESSAGES = {
    key: text
    for topic in (files("acierto") / "_messages" / "en").iterdir()
    for key, text in flattened(tomllib.loads(topic.read_text("utf-8")), topic.name[: -len(".toml")])
}
HELP = ("cli.flag.", "cli.example.", "explain.", "metrics.")

FEATURES = [import_module(f"tests.advice.{one.name}") for one in iter_modules(advice.__path__)]


def gathered(name):
    """The entries of this list or dict, from every feature's module."""
    found = [getattr(feature, name, []) for feature in FEATURES]
    return [entry for one in found for entry in (one.items() if isinstance(one, dict) else one)]


FILES, OUT_OF_REACH = dict(gathered("FILES")), dict(gathered("OUT_OF_REACH"))
ERRORS, FINDINGS = gathered("ERRORS"), gathered("FINDINGS")


def write_inputs():
    for name, text in FILES.items():
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    tables = {"book": [("truth", "pred"), (0, 0), (1, 1), (1, 0)], "matrices": [(7, 1), (2, 5)]}
    for name, rows in tables.items():
        book = openpyxl.Workbook()
        for sheet in (book.active, book.create_sheet("second")):
            for row in rows:
                sheet.append(row)
        book.save(f"{name}.xlsx")
    with closing(sqlite3.connect("rows.db")) as database:
        database.executescript(
            "CREATE TABLE t (truth, pred); INSERT INTO t VALUES (0, 0), (1, 1), (1, 0);"
        )


@contextmanager
def standard_output(state):
    """As it is, or in the state that follows " >" in a command line: closed or unwritable."""
    with (
        open(os.open("two.csv", os.O_RDONLY), "w", encoding="utf-8") as unwritable,
        redirect_stdout({"": sys.stdout, "closed": None, "unwritable": unwritable}[state]),
    ):
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("advice")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(path)
        write_inputs()
    return path


@pytest.fixture(scope="module")
def known_to_work():
    """Many ways out end in the same command, which need run only once."""
    return set()


@pytest.fixture
def attempt(folder, capsys, monkeypatch):
    """Runs command lines joined by &&, or a call, and gives the exit code and what was said."""
    monkeypatch.chdir(folder)

    def outcome(action):
        if callable(action):
            try:
                return 0, str(action())
            except acierto.InputError as error:
                return 2, str(error)
        action, _, state = action.partition(" >")
        *earlier, last = action.split("&&")
        for command in earlier:
            assert run(shlex.split(command)) == 0, capsys.readouterr().err
        capsys.readouterr()
        with standard_output(state):
            code = run(shlex.split(last))
        return code, " ".join(capsys.readouterr())

    return outcome


def says(key, text):
    """Whether the text holds the message, with any values and with flags or keywords."""
    pieces = [
        re.escape(" ".join(piece.split()))
        for literal, *_ in string.Formatter().parse(MESSAGES[key])
        for piece in re.split("`[^`]*`", literal)
        if piece.strip()  # wildcards side by side would backtrack for hours
    ]
    return re.search(".*".join(pieces), " ".join(text.split())) is not None


def each(cases):
    return pytest.mark.parametrize(
        ("key", "action", "ways_out"),
        [pytest.param(key, action, ways_out, id=key) for key, action, *ways_out in cases],
    )


@each(ERRORS)
def test_the_advice_of_an_error_works(attempt, known_to_work, key, action, ways_out):
    code, said = attempt(action)
    assert code == 2, said
    assert says(key, said), said
    assert ways_out
    for follow in ways_out:
        mended = follow(action)
        words = mended if callable(mended) else tuple(mended.split())
        if words not in known_to_work:
            code, after = attempt(mended)
            assert code == 0, f"{said}\nThen {mended} gave:\n{after}"
            known_to_work.add(words)


@each(FINDINGS)
def test_the_advice_of_a_finding_removes_it(attempt, key, action, ways_out):
    code, said = attempt(action)
    if isinstance(action, str) and not says(key, said):  # a note's advice is in the full report
        code, said = attempt(action := f"{action} --full")
    assert code in (0, 1), said
    assert says(key, said), said
    assert ways_out
    for follow in ways_out:
        code, after = attempt(follow(action))
        assert code == 0, after
        assert not says(key, after)


def test_every_message_that_names_a_flag_has_a_case():
    naming = {
        key
        for key, text in MESSAGES.items()
        if (FLAG.search(text) or "{option}" in text or "{flag}" in text)
        and not key.startswith(HELP)
    }
    covered = {key for key, *_ in ERRORS + FINDINGS}
    assert not (lacking := naming - covered - OUT_OF_REACH.keys()), f"no case for {sorted(lacking)}"
    assert OUT_OF_REACH.keys() <= naming - covered


def test_no_two_features_name_an_input_alike():
    assert len(FILES) == len(gathered("FILES"))
