"""Redirections, full disks and signals harm neither the user's files nor the exit code."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from acierto._cli import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices")

ROWS = "truth,predicted\n1,1\n0,1\n0,0\n"
ACIERTO = [sys.executable, "-m", "acierto"]
COUNTS = "evaluate --counts tp=5,fp=10,fn=15,tn=70"


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(ROWS)


def shell(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
    command = ["sh", "-c", f'"$@" {line}', "sh", *ACIERTO]
    return subprocess.run(command, stdout=stdout, stderr=stderr, text=True)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_the_file_behind_standard_input_is_not_overwritten():
    done = shell("evaluate - --errors in.csv < in.csv")
    assert (done.returncode, "destroy" in done.stderr) == (2, True)
    assert Path("in.csv").read_text() == ROWS


@pytest.mark.parametrize("target", ["/dev/stdout >>", "/dev/fd/3 3>>"])
def test_a_log_is_added_to(target):
    Path("log").write_text("earlier\n")
    assert shell(f"evaluate in.csv --errors {target} log").returncode == 0
    assert Path("log").read_text().startswith("earlier\ntruth,predicted\n0,1\n")


def test_rows_and_report_share_a_redirected_standard_output():
    shell("evaluate in.csv --errors /dev/stdout --format json > log")
    assert Path("log").read_text().startswith("truth,predicted\n0,1\n{")


@pytest.mark.parametrize(
    "command", ["evaluate in.csv -o", "evaluate in.csv --errors", "tally in.csv -o"]
)
def test_a_read_only_file_is_kept(command, capsys):
    kept = Path("kept.txt")
    kept.write_text("mine")
    kept.chmod(0o444)
    assert (run([*command.split(), "kept.txt"]), kept.read_text()) == (2, "mine")
    assert "read-only" in capsys.readouterr().err


@pytest.mark.parametrize("line", [COUNTS, "--version", "evaluate in.csv --errors /dev/stdout"])
def test_a_closed_pipe_is_not_a_failed_gate(line, closed_pipe):
    done = shell(line, stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize(("line", "code"), [("evaluate absent.csv", 2), (f"{COUNTS} -o a.md", 0)])
def test_a_message_that_nobody_reads_leaves_the_exit_code(line, code, closed_pipe):
    assert shell(line, stderr=closed_pipe).returncode == code


@pytest.mark.parametrize(("redirection", "words"), [("> /dev/full", "space"), (">&-", "closed")])
def test_an_unwritable_standard_output_is_not_our_fault(redirection, words):
    done = shell(f"{COUNTS} {redirection}")
    assert (done.returncode, words in done.stderr, "Exception" in done.stderr) == (2, True, False)


def test_a_report_to_a_file_needs_no_streams():
    assert shell("evaluate in.csv -o report.json <&- >&- 2>&-").returncode == 0
    assert '"rows": 3' in Path("report.json").read_text()


@pytest.mark.parametrize(("launcher", "code"), [([], 129), (["nohup"], 0)])
def test_a_hangup_leaves_no_temporary_files_and_respects_nohup(tmp_path, launcher, code):
    (scratch := tmp_path / "scratch").mkdir()
    with subprocess.Popen(
        ["env", "--default-signal=HUP", *launcher, *ACIERTO, "evaluate", "-"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"TMPDIR": str(scratch)},
    ) as process:
        # More than a pipe holds, so this returns only once the rows are being copied.
        process.stdin.write((ROWS + "1,0\n" * 100_000).encode())
        process.stdin.flush()
        assert list(scratch.iterdir())
        process.send_signal(signal.SIGHUP)
    assert (process.returncode, list(scratch.iterdir())) == (code, [])
