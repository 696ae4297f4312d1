import re
import zipfile

import openpyxl
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

import acierto
from acierto._errors import InputError
from acierto._sources.files import read_matrix
from acierto._sources.table import Request
from tests.sources.files.reading import read

ROWS = [["truth", "predicted"], [1, 1], [0, 1], [0, 0]]
PAIRS = {(1, 1): 1, (0, 1): 1, (0, 0): 1}
BY_REGION = Request(by=("region",))


@pytest.fixture(params=[0, 2], ids=["at A1", "at C3"])
def xlsx(request, tmp_path):
    """Saves rows in a sheet, `margin` rows and columns away from its corner."""
    margin = request.param

    def save(rows, merged=()):
        book = openpyxl.Workbook()
        sheet = book.create_sheet("data")
        for n, row in enumerate(rows, margin + 1):
            for m, value in enumerate(row, margin + 1):
                sheet.cell(n, m, value)
        for cells in map(openpyxl.worksheet.cell_range.CellRange, merged):
            cells.shift(margin, margin)
            sheet.merge_cells(cells.coord)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    save.margin = margin
    return save


@pytest.mark.parametrize("row", [["#N/A", "#N/A"], ["#REF!", "#DIV/0!"], [1, "#VALUE!"]])
@pytest.mark.parametrize("at", [1, 2, 4])
def test_an_error_value_is_a_missing_one(xlsx, row, at):
    path = xlsx([*ROWS[:at], row, *ROWS[at:]])
    with pytest.raises(InputError, match=rf"(?s)row {at + 1 + xlsx.margin}\b.*#"):
        acierto.evaluate(data=path)
    result = acierto.evaluate(data=path, missing="drop").to_dict()
    assert result["rows"] == 3
    assert "rows_dropped" in [finding["code"] for finding in result["findings"]]


@pytest.mark.parametrize("row", [[1, "=A2"], ["=A2", "=B2"]])
@pytest.mark.parametrize("at", [2, 4])
def test_a_formula_with_no_saved_value_is_refused(xlsx, row, at):
    with pytest.raises(InputError, match=f"row {at + 1 + xlsx.margin}: a formula has no saved"):
        read(xlsx([*ROWS[:at], row, *ROWS[at:]]))


def test_a_sheet_of_nothing_but_unsaved_formulas_is_not_called_empty(xlsx):
    with pytest.raises(InputError, match="no saved value"):
        read(xlsx([ROWS[0], ["=1", "=1"]]))


@pytest.mark.parametrize("cell", ["=1+1", "#DIV/0!"])
def test_other_columns_and_totals_need_no_values(xlsx, cell):
    rows = [["id", *ROWS[0], "check"], *([n, *row, cell] for n, row in enumerate(ROWS[1:]))]
    assert read(xlsx([*rows, ["Total", cell, cell]])) == PAIRS


@pytest.mark.parametrize(
    ("saved", "value"), [("><f>1</f><v>1</v>", 1), (' t="str"><f>1</f><v/>', None)]
)
def test_a_formula_gives_its_saved_value_even_if_that_is_empty(xlsx, tmp_path, saved, value):
    with (
        zipfile.ZipFile(xlsx([*ROWS, [2, "=1"]])) as old,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, re.sub(rb"><f>1</f><v( ?/|></v)>", saved.encode(), old.read(name)))
    assert read(tmp_path / "b.xlsx") == PAIRS | {(2, value): 1}


@pytest.mark.parametrize(
    ("cell", "words"), [("#REF!", '"#REF!" is not a count'), ("=1+1", "no saved value")]
)
def test_a_matrix_needs_every_count(xlsx, cell, words):
    for rows in (
        [[None, "cat", "dog"], ["cat", 8, cell], ["dog", 5, 15]],
        [[None, "cat", "dog"], ["cat", 8, 2], ["dog", cell, cell]],
        [[None, "cat", cell], ["cat", 8, 2], ["dog", 5, 15]],
        [[8, 2], [5, cell]],
    ):
        with pytest.raises(InputError, match=words):
            read_matrix(xlsx(rows), transpose=False)


def test_a_rate_beside_a_matrix_may_be_an_error(xlsx):
    rows = [[None, "cat", "dog", "recall"], ["cat", 8, 2, 0.8], ["dog", 0, 0, "#DIV/0!"]]
    assert read_matrix(xlsx(rows), transpose=False).counts.tolist() == [[8, 2], [0, 0]]


def test_a_merged_cell_holds_for_each_of_its_rows(xlsx):
    rows = [["Results"], ["region", "id", *ROWS[0]], ["north", 1, 1, 1], [None, 2, None, 0]]
    rows += [[None, "Subtotal", 2, 1], ["south", 3, 0, 0], [None, 4, 0, 0]]
    found = read(xlsx(rows, ["A1:D1", "A3:A5", "C3:C4", "A6:A7"]), request=BY_REGION)
    assert found == {(1, 1, "north"): 1, (1, 0, "north"): 1, (0, 0, "south"): 2}


def test_a_row_that_is_merged_whole_counts_once(xlsx):
    assert read(xlsx([*ROWS[:2], [], *ROWS[2:]], ["A2:A3", "B2:B3"])) == PAIRS


def test_an_error_value_in_an_older_workbook(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, column, count in [(0, 0, 8), (0, 1, 2), (1, 1, 15)]:
        sheet.write(row, column, count)
    sheet.row(1).set_cell_error(0, "#REF!")
    book.save(tmp_path / "a.xls")
    with pytest.raises(InputError, match='row 2: "#REF!" is not a count'):
        read_matrix(tmp_path / "a.xls", transpose=False)


def ods(path, *rows):
    book, table = OpenDocumentSpreadsheet(), Table(name="data")
    for cells in rows:
        table.addElement(row := TableRow())
        for cell in cells:
            row.addElement(text_cell(cell) if isinstance(cell, str) else cell)
    book.spreadsheet.addElement(table)
    book.save(path)
    return path


def text_cell(text, **attributes):
    cell = TableCell(valuetype="string", **attributes)
    cell.addElement(P(text=text))
    return cell


def test_merges_and_errors_in_an_open_document(tmp_path):
    error = text_cell("#N/A", stringvalue="", formula="of:=NA()", numbercolumnsrepeated=3)
    calc = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
    error.setAttrNS(calc, "value-type", "error")
    path = ods(
        tmp_path / "a.ods",
        ["region", *ROWS[0]],
        [text_cell("north", numberrowsspanned=2), "a", "a"],
        [CoveredTableCell(), "a", "b"],
        [error],
    )
    expected = {("a", "a", "north"): 1, ("a", "b", "north"): 1, ("#N/A",) * 3: 1}
    assert read(path, request=BY_REGION) == expected


def test_an_unsaved_formula_in_an_open_document(tmp_path):
    path = ods(tmp_path / "a.ods", ROWS[0], ["a", "a"], ["a", TableCell(formula="of:=[.A2]")])
    with pytest.raises(InputError, match="row 3: a formula has no saved value"):
        read(path)
