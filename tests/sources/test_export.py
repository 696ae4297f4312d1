import csv

import pytest

from acierto._errors import InputError
from acierto._sources.export.csv_rows import write_rows


def read(path, delimiter=","):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "\r=1", " =1", "-1+A1"])
def test_formulas_stay_text_in_cells_and_headers(tmp_path, text):
    write_rows(tmp_path / "out.csv", [text], [[text]], [])
    assert read(tmp_path / "out.csv") == [["'" + text], ["'" + text]]


def test_negative_numbers_stay_numbers(tmp_path):
    write_rows(tmp_path / "out.csv", "abcde", [[-1, -2.5e-7, "-3", "-0,5", "+1e-3"]], [])
    assert read(tmp_path / "out.csv")[1] == ["-1", "-2.5e-07", "-3", "-0,5", "+1e-3"]


def test_cells_survive(tmp_path):
    rows = [['a\t"b"\nc', "ñ"], [None, float("nan")], [frozenset("ba"), True]]
    write_rows(tmp_path / "out.tsv", ["x", "y"], iter(rows), [])
    expected = [['a\t"b"\nc', "ñ"], ["", ""], ['["a", "b"]', "True"]]
    assert read(tmp_path / "out.tsv", "\t")[1:] == expected


def test_a_failure_leaves_the_old_file(tmp_path):
    def rows():
        yield [1]
        raise KeyboardInterrupt

    target = tmp_path / "out.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_rows(target, ["x"], rows(), [])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_input_is_never_overwritten(tmp_path):
    target = tmp_path / "in.csv"
    target.write_text("old")
    with pytest.raises(InputError):
        write_rows(target, ["x"], [[1]], [target])
    assert target.read_text() == "old"
