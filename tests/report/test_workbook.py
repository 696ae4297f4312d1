"""Reports saved for Excel, read back with another library."""

import zipfile
from xml.etree import ElementTree

import pytest
from python_calamine import CalamineWorkbook

import acierto
from acierto._cli import run


def sheets_of(path):
    book = CalamineWorkbook.from_path(str(path))
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }


def test_the_conclusion_comes_first_and_the_tables_hold_real_numbers(tmp_path):
    path = tmp_path / "informe.xlsx"
    counts = ["--counts", "tp=5,fp=10,fn=15,tn=70", "--require", "recall>=0.8"]
    assert run(["evaluate", *counts, "--lang", "es", "-o", str(path)]) == 1
    sheets = sheets_of(path)
    assert list(sheets) == ["1 Conclusión", "2 Matriz de confusión", "3 Métricas principales"]
    conclusion, matrix, metrics = sheets.values()
    assert "encuentra 5 de" in conclusion[0][0]
    assert ["✗ No se cumple: recall>=0.8 (vale 0,250)."] in conclusion
    assert [row[1:] for row in matrix[3:]] == [[70, 10], [15, 5]]
    assert metrics[3][1:4] == pytest.approx([1 / 3, 0.1518, 0.5829], abs=1e-4)  # Wilson, 5 of 15
    assert metrics[3][4] == "-"  # no precision where nobody is flagged
    with zipfile.ZipFile(path) as parts:
        assert b'state="frozen"' in parts.read("xl/worksheets/sheet3.xml")


def test_every_result_makes_a_sound_workbook(samples, shape, tmp_path):
    samples.result(shape).save(tmp_path / "report.xlsx", lang="es")
    assert len(sheets_of(tmp_path / "report.xlsx")) >= 2
    with zipfile.ZipFile(tmp_path / "report.xlsx") as parts:
        for name in parts.namelist():
            ElementTree.fromstring(parts.read(name))


def test_labels_stay_text(tmp_path):
    labels = ["007", "=1+1", "+34 600 000 000", "{=1}", "https://example.com", "<r>&</r>", "x"]
    acierto.evaluate(labels, labels, by={"a/b: [c]?": labels}).save(tmp_path / "report.xlsx")
    _, matrix, *_, slices = sheets_of(tmp_path / "report.xlsx").values()
    assert sorted(matrix[2][1:]) == sorted(row[0] for row in slices[3:10]) == sorted(labels)


def test_a_workbook_lists_the_classes_that_a_page_leaves_out(samples, tmp_path):
    samples.result("thousand").save(tmp_path / "report.xlsx")
    classes = sheets_of(tmp_path / "report.xlsx")["4 Classes, weakest first"]
    assert [row[1] for row in classes[3:]] == [20] * 1000
