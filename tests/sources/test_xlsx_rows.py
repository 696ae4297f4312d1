import openpyxl
import pytest

import acierto
from acierto._sources.export import xlsx_rows
from acierto._sources.export.csv_rows import write_rows


def written(tmp_path, cells):
    write_rows(path := tmp_path / "rows.xlsx", ["=x"], ([cell] for cell in cells), [])
    name, *found = openpyxl.load_workbook(path).active["A"]
    assert (name.value, name.data_type) == ("=x", "s")
    assert all(cell.data_type != "f" for cell in found)
    return [cell.value for cell in found]


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["=1+1", "+34 600 000 000", "@x", "http://a.b", "Núñez", "<r><t>a</t></r>", " 1"],
        ["+34600000000"],
        ["1234567890123456"],
        [1, 2.5, True, "3"],
    ],
)
def test_what_could_be_misread_stays_as_it_is(tmp_path, cells):
    assert written(tmp_path, cells) == cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([2**60, float("inf"), ("a", "b")], [str(2**60), "inf", '["a", "b"]']),
    ],
)
def test_what_a_cell_cannot_hold_is_text(tmp_path, cells, expected):
    assert written(tmp_path, cells) == expected


@pytest.mark.parametrize(("cells", "words"), [("abc", "3 rows"), (["x" * 32_768], "32,767")])
def test_what_a_sheet_cannot_hold_is_refused(tmp_path, monkeypatch, cells, words):
    monkeypatch.setattr(xlsx_rows, "_MOST_ROWS", 2)
    with pytest.raises(acierto.InputError, match=words):
        written(tmp_path, cells)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "start", "expected"),
    [
        ("a.csv", b"a;b", True),
        ("a.csv", b"\xef\xbb\xbfa,b", True),
        ("a.xlsx", b"PK", True),
        ("a.csv", b"a,b", False),
        ("a.parquet", b"PAR1;", False),
    ],
)
def test_excel_leaves_signs(tmp_path, name, start, expected):
    (tmp_path / name).write_bytes(start)
    assert xlsx_rows.looks_saved_by_excel(str(tmp_path / name)) is expected
