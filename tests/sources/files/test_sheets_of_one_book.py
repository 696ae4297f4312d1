"""One workbook that holds several of a job's tables."""

import csv

import openpyxl
import pytest

import acierto

OLD = [("truth", "score"), (0, 0.1), (0, 0.6), (1, 0.7), (1, 0.9)]
NEW = [("name", "score"), ("a", 0.65), ("b", 0.8)]
REVERSED = [("truth", "score"), (0, 0.9), (0, 0.7), (1, 0.6), (1, 0.1)]


@pytest.fixture
def book(tmp_path):
    sheets = openpyxl.Workbook()
    for name, rows in (("Old", OLD), ("New", NEW), ("Reversed", REVERSED)):
        sheet = sheets.create_sheet(name)
        for row in rows:
            sheet.append(row)
    sheets.active["A1"], sheets.active["Z90000"] = "notes", "stray"
    sheets.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_a_threshold_from_one_sheet_is_applied_to_another(book):
    calls = book.with_name("calls.csv")
    acierto.decide(data=book, sheet="Old", apply=f"{book}[New]", selected=calls)
    assert list(csv.reader(calls.read_text("utf-8-sig").splitlines()))[1:] == [
        ["b", "0.8", "1", "0.8"]
    ]


def test_sheets_are_models_and_a_reference(book):
    comparison = acierto.compare(data=[f"{book}[Old]", f"{book}[Reversed]"])
    assert comparison["Reversed"]["roc_auc"].difference == -1
    watched = acierto.monitor(data=f"{book}[Reversed]", reference=f"{book}[Old]")
    assert watched["roc_auc"].difference == -1


def test_the_workbook_behind_a_sheet_is_never_overwritten(book):
    before = book.read_bytes()
    with pytest.raises(acierto.InputError):
        acierto.evaluate(data=f"{book}[Old]").save(book)
    with pytest.raises(acierto.InputError):
        acierto.evaluate(data=f"{book}[Old]", errors=book)
    assert book.read_bytes() == before


def test_a_stray_cell_stops_only_its_own_sheet(book):
    assert acierto.evaluate(data=book, sheet="Old")["roc_auc"].value == 1
    with pytest.raises(acierto.InputError, match=r"book.xlsx \[Sheet\] reaches row 90000"):
        acierto.evaluate(data=book)


def test_a_matrix_may_name_its_sheet(book):
    sheets = openpyxl.load_workbook(book)
    counts = sheets.create_sheet("Counts")
    for row in ((70, 10), (15, 5)):
        counts.append(row)
    sheets.save(book)
    assert acierto.evaluate(matrix=f"{book}[Counts]")["accuracy"].value == 0.75
