"""Shortcuts for large files give what the careful reading gives, and limits are met at once."""

from pathlib import PurePosixPath, PureWindowsPath

import numpy as np
import openpyxl
import pandas as pd
import pytest
from odf import opendocument, table

import acierto
from acierto._errors import InputError
from acierto._sources.engines.urls import _file_uri
from acierto._sources.files import limits, open_files, read_matrix
from acierto._sources.files.matrix import matrix_grid
from acierto._sources.files.text.text_part import TextPart
from acierto._tally.schema import Columns
from tests.sources.files.reading import counted, read

BODY = "".join(f"{n},{n % 2},{n % 3 % 2}\n" for n in range(1500))


def outcome(path):
    with open_files([path]) as rows:
        return counted(rows, Columns("truth", ("pred",))), rows.skipped(), rows.file_notes()


@pytest.mark.parametrize("form", ["plain", "windows", "titled"])
@pytest.mark.parametrize(
    ("middle", "end", "is_quick"),
    [
        ("", "Total,1500,1000\n", True),
        ("", "\nTotal,1500,1000\nFuente: añadida a mano", True),
        ("", ",,\nTotal,1500,1000\n", False),
        ("", "Total,1500,1000\n7,1,1\n", False),
        ("Mean,0.5,0.3\n", "Total,1500,1000\n", False),
    ],
)
def test_a_footer_is_cut_off_as_the_sieve_would(write, monkeypatch, form, middle, end, is_quick):
    title = "Results of May\n" if form == "titled" else ""
    text = f"{title}id,truth,pred\n{BODY}{middle}{BODY}{end}"
    path = write(text.replace("\n", "\r\n").encode("cp1252") if form == "windows" else text)
    rewrites, rewrite = [], TextPart._rewrite
    monkeypatch.setattr(TextPart, "_rewrite", lambda *a: rewrites.append(1) or rewrite(*a))
    found = outcome(path)
    assert (not rewrites) == is_quick
    assert sum(found[0].values()) == 3000 + end.count("7,1,1")
    monkeypatch.setattr(TextPart, "_read_plainly", lambda _: False)
    assert found == outcome(path)


def test_a_long_json_line_is_refused_wherever_it_is(write):
    short = '{"truth": "a", "pred": "a", "text": ""}\n'
    long = short.replace('""', f'"{"x" * limits.LINE_BYTES}"')
    with pytest.raises(InputError, match=r"line 1501.*longer than"):
        read(write(short * 1500 + long + short, "rows.jsonl"))
    assert read(write(short * 1500 + long.replace("x" * 99, "", 1))) == {("a", "a"): 1501}


@pytest.mark.parametrize("row", ["1,2\n", "[[1, 2],\n"])
def test_a_large_matrix_is_refused_before_it_is_split(write, monkeypatch, row):
    monkeypatch.setattr(matrix_grid, "MatrixGrid", None)
    with pytest.raises(InputError, match="more than 5,000"):
        read_matrix(write(row * 5001), transpose=False)


def test_a_far_cell_is_refused_but_a_far_table_is_read(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "far.xlsx"
    for row, cells in enumerate([("truth", "pred"), ("a", "b")], 30_000):
        for column, cell in enumerate(cells, 40):
            book.active.cell(row, column, cell)
    book.save(path)
    assert read(path) == {("a", "b"): 1}
    book.active["A1"] = "stray"
    book.save(path)
    with pytest.raises(InputError, match="row 30001 and column 41, but only 5 "):
        read(path)


def test_a_far_cell_is_refused_in_ods(tmp_path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="one")
    for height, gap, value in ((1, 1, 1), (100_000, 1, None), (1, 40, 1)):
        sheet.addElement(row := table.TableRow(numberrowsrepeated=height))
        row.addElement(table.TableCell(numbercolumnsrepeated=gap))
        if value:
            row.addElement(table.TableCell(valuetype="float", value=value))
    book.spreadsheet.addElement(sheet)
    book.save(str(path := tmp_path / "far.ods"))
    with pytest.raises(InputError, match="row 100002 and column 41, but only 2 "):
        read(path)


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\a b.db"), "file:////server/share/a%20b.db"),
        (PureWindowsPath(r"C:\data\a.db"), "file:///C:/data/a.db"),
        (PurePosixPath("/data/a?#%.db"), "file:///data/a%3F%23%25.db"),
    ],
)
def test_a_sqlite_address_names_no_host(path, uri):
    assert _file_uri(path) == uri


@pytest.mark.parametrize("roles", [{"predicted": "pred"}, {"score": "p", "weight": "w"}])
def test_the_errors_of_a_file_are_those_of_its_frame(tmp_path, monkeypatch, roles):
    monkeypatch.setattr("acierto._sources.files.column_stream.BATCH_ROWS", 64)
    y, pred, w, tenths = np.random.default_rng(0).integers(0, [[2], [2], [3], [10]], (4, 300))
    frame = pd.DataFrame({"n": range(300), "y": y, "pred": pred, "w": w, "p": tenths / 10})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    for name, data in (("file.csv", tmp_path / "rows.csv"), ("frame.csv", frame)):
        acierto.evaluate("y", data=data, errors=tmp_path / name, **roles)
    is_wrong = pred != y if "predicted" in roles else ((tenths >= 5) != y) & (w > 0)
    assert sorted(pd.read_csv(tmp_path / "file.csv").n) == np.flatnonzero(is_wrong).tolist()
    assert pd.read_csv(tmp_path / "file.csv").equals(pd.read_csv(tmp_path / "frame.csv"))


def test_a_repeated_header_may_hold_any_signs(write):
    header = "Nº (a+b) [x]\\,truth,pred\n"
    assert outcome(write(header + BODY + header.upper() + BODY))[1] == {"header": 1}
