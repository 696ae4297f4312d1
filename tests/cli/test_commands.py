import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from acierto._cli import run
from acierto._measures.catalogue import catalogue

CLIENTS = str(Path(__file__).parents[2] / "examples" / "clients.csv")
COUNTS = ["evaluate", "--counts", "tp=5,fp=10,fn=15,tn=70"]


@pytest.fixture
def acierto(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("four.csv").write_text("truth,score\n0,0.2\n1,0.3\n0,0.6\n1,0.9\n")

    def call(*arguments):
        code = run(arguments)
        return code, *capsys.readouterr()

    return call


def test_the_report_leads_with_its_conclusion_and_fits_a_screen(acierto):
    code, out, err = acierto("evaluate", CLIENTS)
    assert (code, err) == (0, "")
    assert out.startswith(
        'Accuracy (75%) flatters this model: always answering "no" would score 80%.'
    )
    assert len(out.splitlines()) <= 24
    assert "\x1b" not in out


def test_spanish_has_its_own_words_and_numbers(acierto):
    out = acierto("evaluate", CLIENTS, "--lang", "es")[1]
    assert out.startswith("La exactitud (75\u00a0%)")
    assert "Exhaustividad (recall) 0,250" in " ".join(out.split())


def test_a_failed_gate_exits_1_and_still_writes_the_report(acierto):
    assert acierto(*COUNTS, "--require", "recall>=0.8", "-o", "report.json")[:2] == (1, "")
    (gate,) = json.loads(Path("report.json").read_text())["requirements"]
    assert (gate["rule"], gate["passed"], gate["value"]) == ("recall>=0.8", False, 0.25)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["evaluate"], "Give a file"),
        (["evalute"], "evaluate"),
        (["--lang", "en"], "command is missing"),
        ([*COUNTS, "--treshold", "1"], "Did you mean --threshold"),
        ([*COUNTS, "--treshold", "1", "--lang=es"], "Querías decir"),
        ([*COUNTS, "--metric"], "--metric"),
        ([*COUNTS, "--seed", "1", "--seed", "2"], "more than once"),
        ([*COUNTS, "--confidence", "high"], "--confidence"),
        ([*COUNTS, "--by", "job"], "--by"),
        ([*COUNTS, "--transpose"], "--matrix"),
        ([*COUNTS, "--format", "xml"], "markdown"),
        ([*COUNTS, "--lang", "fr"], '"es"'),
        ([*COUNTS, "-o", "report.doc"], ".html"),
        ([*COUNTS, "-o", "absent/report.md"], "does not exist"),
        ([*COUNTS, "four.csv"], "more than one way"),
        (["evaluate", "--counts", "tp=5,fp=10"], "fn"),
        (["evaluate", "--counts", "tp=5,fp=1.5,fn=1,tn=1"], "fp"),
        (["evaluate", "four.csv", "--errors", "./four.csv"], "destroy"),
        (["decide", "four.csv", "--gain", "1,500"], "thousands"),
        (["decide", "four.csv", "--gain", "1.200", "--lang", "es"], "miles"),
        (["decide", "four.csv", "--by", "job"], "does not apply"),
        (["decide", "four.csv", "--exact-labels=1"], "takes no value"),
        (["decide", "four.csv", "--maximize", "roc_auc"], "every threshold"),
        (["decide", "four.csv", "--apply", "four.csv"], "--selected"),
        (["tally", "four.csv"], "-o"),
        (["explain", "recal"], "recall"),
    ],
)
def test_bad_usage_exits_2_with_the_way_out(acierto, arguments, words):
    code, out, err = acierto(*arguments)
    assert (code, out) == (2, "")
    assert words in err


def test_a_fault_of_ours_exits_3_with_no_traceback(acierto, monkeypatch):
    monkeypatch.delenv("ACIERTO_DEBUG", raising=False)
    monkeypatch.setattr("acierto._api.evaluate.assess", lambda *_, **__: 1 / 0)
    code, _, err = acierto(*COUNTS)
    assert (code, "ZeroDivisionError" in err, "Traceback" in err) == (3, True, False)


def test_saved_tallies_stand_for_their_rows(acierto):
    assert acierto("tally", "four.csv", "-o", "day.tally")[0] == 0
    decision = json.loads(acierto("decide", "day.tally", "four.csv", "--format", "json")[1])
    assert (decision["rows"], decision["threshold"], decision["flagged"]) == (8, 0.3, 6)


def test_a_class_may_be_paired_with_its_score_column(acierto):
    Path("moods.csv").write_text("truth,x,y,z\nAngry,.6,.3,.1\nCalm,.2,.7,.1\nSad,.5,.1,.4\n")
    pairs = ["--score", "Sad=z", "--score", "Angry=x", "--score", "Calm=y"]
    report = json.loads(acierto("evaluate", "moods.csv", *pairs, "--format", "json")[1])
    assert report["matrix"] == [[1, 0, 0], [0, 1, 0], [1, 0, 0]]


def test_a_row_of_two_empty_sets_counts(acierto):
    Path("tags.csv").write_text("truth,predicted\na|b,a\n,\nb,b\n\n")
    report = json.loads(acierto("evaluate", "tags.csv", "--multilabel", "|", "--format", "json")[1])
    assert (report["rows"], report["metrics"]["accuracy"]["value"]) == (3, 2 / 3)


@pytest.mark.parametrize("lang", ["en", "es"])
def test_every_metric_is_explained(acierto, lang):
    overview = acierto("explain", "--lang", lang)[1]
    for name in ("confusion_matrix", *(metric.name for metric in catalogue())):
        code, out, _ = acierto("explain", name, "--lang", lang)
        assert (code, name in overview, "70" in out) == (0, True, True), name


def test_a_lesson_is_worked_out_and_found_by_either_name(acierto):
    out = acierto("explain", "Exhaustividad")[1]
    assert "5 / (5 + 15) = 0.250" in out
    assert "satellite" in acierto("explain", "f2")[1]


@pytest.mark.parametrize(
    "command", [[], ["evaluate"], ["decide"], ["compare"], ["tally"], ["explain"]]
)
def test_help(acierto, command):
    code, out, _ = acierto(*command, "--help")
    assert (code, "Usage" in out) == (0, True)
    assert acierto(*command, "--help", "--lang", "es")[1].startswith("Uso: acierto")


def test_the_version_names_the_kernel():
    command, environment = (
        [sys.executable, "-m", "acierto", "--version"],
        os.environ | {"ACIERTO_KERNEL": "numpy"},
    )
    assert (
        "NumPy" in subprocess.run(command, env=environment, capture_output=True, text=True).stdout
    )


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_declines(acierto, monkeypatch, no_color, coloured):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    assert ("\x1b[" in acierto(*COUNTS)[1]) == coloured


@pytest.mark.parametrize(
    ("typed", "lang", "threshold"),
    [("0,35", "en", 0.35), ("0.35", "es", 0.35), ("2,375", "es", 2.375)],
)
def test_a_threshold_takes_either_decimal_mark(typed, lang, threshold, tmp_path, capsys):
    (path := tmp_path / "rows.csv").write_text("truth,score\n0,0.2\n1,3.5\n")
    assert run(["evaluate", str(path), "--threshold", typed, "--lang", lang, "--format=json"]) == 0
    assert json.loads(capsys.readouterr().out)["threshold"] == threshold


@pytest.mark.parametrize(
    ("separator", "target", "is_suggested"),
    [(";", "wrong.csv", True), (";", "wrong.xlsx", False), (",", "wrong.csv", False)],
)
def test_a_workbook_is_suggested_to_users_of_excel(acierto, separator, target, is_suggested):
    Path("rows.csv").write_text("truth,pred\n0,0\n1,0\n1,1\n".replace(",", separator))
    code, _, err = acierto("evaluate", "rows.csv", "--errors", target)
    assert (code, ".xlsx" in err, Path(target).exists()) == (0, is_suggested, True)


def test_the_help_leads_with_an_example_and_the_usual_flags_and_lists_each_once(acierto):
    lines = acierto("decide", "--help")[1].splitlines()
    flags = [line.split()[0] for line in lines if line.startswith("  --")]
    assert flags[:5] == ["--truth", "--score", "--gain", "--cost", "--budget"]
    assert len(set(flags)) == len(flags)
    assert "--cluster" in flags
    assert "Example:" in lines[:12]


def test_patterns_of_files_are_expanded_where_the_shell_does_not(acierto, monkeypatch):
    monkeypatch.setattr("acierto._cli.commands._SHELL_EXPANDS_PATTERNS", False)
    for name in ("day[1]a.csv", "day[1]b.csv", "t_elsewhere"):
        Path(name).write_text("t_a,t_b,p_a,p_b\n0,1,0,1\n1,1,1,0\n")
    flags = ("--truth", "t_*", "--predicted", "p_*", "--format=json")
    assert json.loads(acierto("evaluate", "day[1]*.csv", *flags)[1])["rows"] == 4
    code, _, err = acierto("evaluate", "none*.csv")
    assert (code, "none*.csv does not exist" in err) == (2, True)


@pytest.mark.parametrize(("typed", "share"), [("1%", 0.01), ("0,5 %", 0.005), ("7%", 0.07)])
def test_a_share_may_be_typed_as_a_percentage(acierto, typed, share):
    out = acierto(*COUNTS, "--prevalence", typed, "--format", "json")[1]
    assert json.loads(out)["prevalence"] == share
