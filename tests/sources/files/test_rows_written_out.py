from datetime import date, datetime

import openpyxl
import pandas as pd
import polars as pl
import pytest

import acierto
from acierto._sources.files import open_files
from acierto._tally.streams import Wanted


def test_errors_go_to_a_workbook(tmp_path):
    (path := tmp_path / "in.csv").write_text("id;truth;score\n007;1;0,2\n008;0;0,1\n009;1;0,9\n")
    acierto.evaluate(data=path, errors=tmp_path / "out.XLSX")
    with (tmp_path / "out.XLSX").open("rb") as file:
        rows = list(openpyxl.load_workbook(file).active.values)
    assert rows == [("id", "truth", "score"), ("007", 1, 0.2)]


def first_column(data, tmp_path):
    acierto.evaluate("y", "pred", data=data, errors=tmp_path / "out.xlsx")
    return [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"][1:]]


@pytest.mark.parametrize(
    ("cells", "beside", "expected"),
    [
        (["0.25", "", "-3", "1e-05"], "x", [0.25, None, -3, 1e-5]),
        (["1.200,50", "300,25"], "x", [1200.5, 300.25]),
        (["1.200", "300"], "0,9", [1200, 300]),
        (["1.200", "300"], "x", None),
        (["1.1", "1.10"], "x", None),
        (["007", "12"], "x", None),
        (["+34600000000", "1"], "x", None),
        (["1234567890123456", "1"], "x", None),
        (["12e45", "1"], "x", None),
    ],
)
def test_text_becomes_the_number_that_it_was_read_as(write, tmp_path, cells, beside, expected):
    rows = "".join(f"{cell};{n % 2};{1 - n % 2};{beside}\n" for n, cell in enumerate(cells))
    assert first_column(write(f"x;y;pred;z\n{rows}"), tmp_path) == (expected or cells)


@pytest.mark.parametrize("form", ["xlsx", "parquet", "frame"])
@pytest.mark.parametrize("cell", ["100", 100, date(2024, 3, 1), datetime(2024, 3, 1, 9, 30)])
def test_typed_cells_keep_their_types(tmp_path, form, cell):
    rows = {"x": [cell, cell], "y": [0, 1], "pred": [1, 0]}
    pd.DataFrame(rows).to_excel(tmp_path / "in.xlsx", index=False)
    pl.DataFrame(rows).write_parquet(tmp_path / "in.parquet")
    data = pl.DataFrame(rows) if form == "frame" else tmp_path / f"in.{form}"
    expected = datetime(2024, 3, 1) if type(cell) is date else cell
    assert first_column(data, tmp_path) == [expected] * 2


def test_new_rows_amounts_are_read_as_amounts(write, tmp_path):
    old = write("y;p;margen\n" + "1;0,9;1.200\n0;0,1;300\n1;0,7;300\n0;0,2;100\n" * 20)
    new = write("cliente;p;margen\nA;0,9;1.200\nB;0,8;300\nC;0,7;2.500\n", "new.csv")
    options = {"gain": "margen", "cost": 50, "apply": new, "selected": tmp_path / "out.xlsx"}
    acierto.decide("y", score="p", data=old, **options)
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1:]
    assert [row[:3] for row in rows] == [("C", 0.7, 2500), ("A", 0.9, 1200), ("B", 0.8, 300)]


def test_an_explored_quantity_may_have_thousands(write):
    with open_files([write("y;p;saldo\n1;0,9;1.200\n0;0,1;-300\n")]) as table:
        [batch] = table.stream([wanted := Wanted("saldo", "number")]).batches()
    assert batch[wanted].tolist() == [1200, -300]


@pytest.mark.parametrize("form", ["csv", "frame"])
def test_dropped_answers_are_no_errors(tmp_path, form):
    frame = pd.DataFrame({"y": list("ababa"), "pred": ["a", "b", "b", "??", "dunno"]})
    frame.to_csv(path := tmp_path / "in.csv", index=False)
    options = {"missing_value": "??", "missing": "drop", "invalid": "wrong"}
    acierto.evaluate(data=frame if form == "frame" else path, errors=tmp_path / "e.csv", **options)
    assert pd.read_csv(tmp_path / "e.csv").pred.tolist() == ["b", "dunno"]


def test_every_column_of_thousands_is_read_alike(write, tmp_path):
    rows = write("y;pred;p;a;b\n1;0;0,4;1.200;2.500\n0;0;0,1;300;100\n")
    acierto.evaluate(data=rows, errors=tmp_path / "out.xlsx")
    (wrong,) = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1:]
    assert wrong[3:5] == (1200, 2500)
