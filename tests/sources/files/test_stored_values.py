"""Values that a file stores as something other than what they mean."""

import os
import subprocess
import sys
from decimal import Decimal

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

import acierto
from acierto import InputError
from acierto._sources.files import open_files
from acierto._tally.schema import Role
from acierto._tally.streams import Wanted
from tests.sources.files.reading import listed, read

INSTANTS = pd.to_datetime(["2026-01-31 23:30", "2026-07-01 02:00"], utc=True)


def cells_of(path, column):
    with open_files([path]) as table:
        return list(table.sample()[column])


@pytest.mark.parametrize("zone", ["UTC", "Europe/Madrid", "America/St_Johns", "+05:30", "-03:00"])
def test_a_zoned_time_is_shown_in_the_zone_that_it_was_saved_with(tmp_path, zone):
    times = INSTANTS.tz_convert(zone)
    pq.write_table(pa.table({"n": [1, 2], "at": pa.array(times)}), path := tmp_path / "a.parquet")
    assert cells_of(path, "at") == list(map(str, times))


def test_the_zone_of_the_machine_changes_nothing(tmp_path):
    frame = pl.DataFrame({"at": INSTANTS.tz_convert("Europe/Madrid"), "truth": 0, "pred": 1})
    frame.write_parquet(path := tmp_path / "a.parquet")
    command = [sys.executable, "-m", "acierto", "evaluate", path, "--errors", tmp_path / "e.csv"]
    subprocess.run(command, env=os.environ | {"TZ": "Asia/Tokyo"}, check=True, capture_output=True)
    assert "2026-02-01 00:30:00+01:00" in (tmp_path / "e.csv").read_text()


def test_periods_are_shown_as_pandas_prints_them(tmp_path):
    frequencies = ["Y", "Y-JUN", "Q", "Q-MAR", "M", "2M", "W", "W-WED", "D", "h", "min", "s", "ms"]
    frame = pd.DataFrame(
        {one: pd.PeriodIndex(["2026-01-15", "1969-08-03", None], freq=one) for one in frequencies}
    )
    frame.to_parquet(path := tmp_path / "a.parquet")
    with open_files([path]) as table:
        assert table.sample() == {one: [*map(str, frame[one][:2]), None] for one in frequencies}


@pytest.mark.parametrize(
    ("kind", "texts", "values"),
    [
        (pa.decimal128(38, 10), ["123456789012345601", "100"], [123456789012345601, 100]),
        (pa.decimal128(18, 18), ["0.53", "-0.5", "0"], [0.53, -0.5, 0]),
    ],
)
def test_a_wide_decimal_keeps_its_value(tmp_path, kind, texts, values):
    column = pa.array(map(Decimal, texts), kind)
    pq.write_table(pa.table({"x": column}), path := tmp_path / "a.parquet")
    with open_files([path]) as table:
        _, rows = listed(table, Wanted("x", Role.CLUSTER), Wanted("x", Role.SCORE))
    assert rows == [(value, value, float(value)) for value in values]


def test_ids_too_wide_to_be_read_exactly_are_refused(tmp_path):
    ids = pa.array([Decimal(10**20), Decimal(10**20 + 1)], pa.decimal256(76, 38))
    table = pa.table({"account": ids, "truth": [0, 1], "pred": [0, 1]})
    pq.write_table(table, path := tmp_path / "a.parquet")
    with pytest.raises(InputError, match="38 digits"):
        acierto.evaluate(data=path, cluster="account")


def with_formulas(path, values):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "truth", "predicted"])
        for n, value in enumerate(values, 1):
            sheet.write_row(n, 0, [f"c{n}", n % 2])
            sheet.write_formula(n, 2, f"=B{n + 1}", None, value)
    return path


def test_the_zeros_of_formulas_that_were_never_calculated_are_refused(tmp_path):
    with pytest.raises(InputError, match="row 2: a formula has no saved value"):
        read(with_formulas(tmp_path / "a.xlsx", [0, 0, 0]))


def test_values_that_the_writer_gave_its_formulas_are_read(tmp_path):
    assert read(with_formulas(tmp_path / "a.xlsx", [1, 0, 1])) == {(1, 1): 2, (0, 0): 1}


def test_a_recent_error_value_is_no_damage(tmp_path):
    book = openpyxl.Workbook()
    for row in (["truth", "predicted", "note"], [1, 1, "#SPILL!"], [0, 1, 2]):
        book.active.append(row)
    book.active["C2"].data_type = "e"
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == {(1, 1): 1, (0, 1): 1}


POSTCODES = [["postcode", "truth", "pred"], [8001, 0, 1], [28004, 1, 1]]


def save_xlsx(path):
    book = openpyxl.Workbook()
    for n, row in enumerate(POSTCODES, 1):
        book.active.append([None, *row])
        book.active.cell(n, 2).number_format = "00000"
    book.save(path)


def save_xls(path):
    book, padded = xlwt.Workbook(), xlwt.easyxf(num_format_str="00000")
    sheet = book.add_sheet("rows")
    for n, (code, *labels) in enumerate(POSTCODES):
        sheet.write(n, 0, code, padded)
        for m, label in enumerate(labels, 1):
            sheet.write(n, m, label)
    book.save(path)


def save_ods(path):
    book, table = OpenDocumentSpreadsheet(), Table(name="rows")
    for cells in POSTCODES:
        table.addElement(row := TableRow())
        for m, value in enumerate(cells):
            typed = {"valuetype": "float", "value": value} if isinstance(value, int) else {}
            row.addElement(cell := TableCell(**typed or {"valuetype": "string"}))
            cell.addElement(P(text=str(value).zfill(0 if m else 5)))
        book.spreadsheet.addElement(table)
    book.save(str(path))


@pytest.mark.parametrize("save", [save_xlsx, save_xls, save_ods])
def test_a_written_workbook_keeps_the_format_of_a_postcode(tmp_path, save):
    save(path := tmp_path / save.__name__.replace("_", "."))
    acierto.evaluate(data=path, errors=tmp_path / "wrong.xlsx")
    _, row = openpyxl.load_workbook(tmp_path / "wrong.xlsx").active
    assert [(cell.value, cell.number_format) for cell in row if cell.value == 8001] == [
        (8001, "00000")
    ]


def amounts(write, cells, score):
    path = write("score\tmargin\n" + "".join(f"{score}\t{cell}\n" for cell in cells))
    with open_files([path]) as table:
        return [row[-1] for row in listed(table, Wanted("margin", Role.GAIN))[1]]


@pytest.mark.parametrize(
    ("cells", "score", "values"),
    [
        (["21,12 €", "1.234,50\u00a0€", "7€", "3"], "0,5", [21.12, 1234.5, 7, 3]),
        (["$5,500", "$80"], "0.5", [5500, 80]),
        (["$5,500", "$1,200"], "1", [5500, 1200]),
        (["5.500 €", "80 €"], "0,5", [5500, 80]),
        (["5.500 €", "80,25 €"], "0.5", [5500, 80.25]),
        (["R$ 1.234,56", "R$ 2"], "0.5", [1234.56, 2]),
        (["12.50 USD", "USD 3"], "0.5", [12.5, 3]),
        (["£0.125", "£1.259"], "0.5", [0.125, 1.259]),
    ],
)
def test_an_amount_may_have_its_currency(write, cells, score, values):
    assert amounts(write, cells, score) == values


@pytest.mark.parametrize(
    ("cells", "words"), [(["5 €", "$7"], r"line 3.*\$7"), (["80 €", "5.500 €"], "thousands")]
)
def test_two_currencies_or_a_doubtful_mark_are_refused(write, cells, words):
    path = write(f"truth,score,margin\n0,0.2,{cells[0]}\n1,0.7,{cells[1]}\n")
    with pytest.raises(InputError, match=words):
        acierto.decide(data=path, gain="margin", cost=1)


def test_a_git_lfs_pointer_is_named(write):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 120\n"
    for name in ("rows.csv", "rows.parquet"):
        with pytest.raises(InputError, match="git lfs pull"):
            read(write(pointer, name))
