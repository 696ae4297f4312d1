import datetime
import decimal
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

import acierto
from acierto._errors import InputError
from acierto._messages import Language
from acierto._sources.files import open_files
from acierto._sources.table import Request
from acierto._tally.schema import Columns
from tests.sources.files.reading import counted, read

ROWS = [["truth", "predicted"], [1, 1], [0, 1], [0, 1]]
PAIRS = {(1, 1): 1, (0, 1): 2}


def test_json_cells_keep_their_own_types(write):
    text = '{"truth": 1, "pred": true}\n' * 1500 + '{"truth": "01", "pred": 9007199254740993}\n'
    found = read(write(text + '{"pred": ""}\n'))
    assert repr(sorted(found, key=repr)) == "[('01', 9007199254740993), (1, True), (None, None)]"


def test_a_late_decimal_is_not_rounded(write):
    text = '{"truth": 1, "score": 1}\n' * 30_000 + '{"truth": 1, "score": 0.7}\n'
    assert read(write(text)) == {(1, 1.0): 30_000, (1, 0.7): 1}


@pytest.mark.parametrize(
    "text",
    [
        '{"model": "m", "rows": [{"truth": "a", "pred": "b"}]}',
        '{"truth": "a", "pred": "b"}',
        '[["truth", "pred"], ["a", "b"]]',
        '```json\n[{"truth": "a", "pred": "b"}]\n```',
        '{"results": {"y_true": ["a"], "y_pred": ["b"]}}',
        '[{"truth": "a", "prediction": {"label": "b"}}]',
        '{"truth": "a", "pred": "b", "": 1, "X": 1, "x": 2}\n\n',
    ],
)
def test_shapes_of_json(write, text):
    assert read(write(text)) == {("a", "b"): 1}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"truth": 1, "pred": 1}\n' * 1500 + '\n{"truth": 1, "pre', "line 1502"),
        ('{"truth": 1, "pred": 1}\n' * 1500 + "5\n", "line 1501"),
        ('{"truth": [1, 0], "pred": [1]}', "differ in length"),
        ('[{"truth": 1, "truth": 0, "pred": 1}]', "twice"),
        ("[" * 100_000, "nested"),
        ("[]", "no rows"),
        ('// one\n[{"truth": 1, "pred": 1} // two\n]', "line 2: this is not valid JSON"),
    ],
    ids=range(7),
)
def test_bad_json_is_refused(write, text, words):
    with pytest.raises(InputError, match=words):
        read(write(text))


@pytest.mark.parametrize(
    "text",
    [
        "// by hand\nROW\n# ROW\nROW\n",
        "ROW,\n// ROW\n/* later */\nROW,\n",
        "/* by hand */\n[\n  ROW,\n  // ROW,\n  ROW\n]",
    ],
)
def test_lines_of_comment_in_json_are_skipped_and_counted(write, text):
    path = write(text.replace("ROW", '{"truth": "a//b", "pred": "#c"}'))
    with open_files([path]) as table:
        assert counted(table, Columns("truth", ("pred",))) == {("a//b", "#c"): 2}
        assert table.skipped() == {"title": 2}


def test_a_row_of_units_in_a_sheet(tmp_path):
    assert read(save_xlsx(tmp_path / "a.xlsx", data=[ROWS[0], ["-", "-"], *ROWS[1:]])) == PAIRS


def test_lists_are_sets_of_labels(write, tmp_path):
    frame = pd.DataFrame({"truth": [["b", "a"], []], "pred": [["a"], ["a"]]})
    frame.to_parquet(tmp_path / "a.parquet")
    expected = {(("b", "a"), ("a",)): 1, ((), ("a",)): 1}
    for path in (tmp_path / "a.parquet", write(frame.to_json(orient="records", lines=True))):
        assert read(path, request=Request(multilabel=True)) == expected


def test_lists_of_indicators_are_not_taken_for_the_labels_zero_and_one(write, tmp_path):
    frame = pd.DataFrame({"truth": [[1, 0, 0], [0, 1, 1]], "pred": [[0, 1, 0], [1, 0, 0]]})
    frame.to_parquet(tmp_path / "a.parquet")
    for path in (tmp_path / "a.parquet", write(frame.to_json(orient="records", lines=True))):
        with pytest.raises(InputError, match="indicators"):
            acierto.evaluate("truth", "pred", data=path)


def test_parquet_types_become_plain_values(tmp_path):
    columns = {
        "truth": [decimal.Decimal(10**20)],
        "pred": pa.array(["a"]).dictionary_encode(),
        "score": pa.array([0.25], pa.float32()),
        "when": [datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == {(10**20, "a", 0.25): 1}


def test_a_folder_of_parts_gives_its_partitions_as_columns(tmp_path, write):
    frame = pd.DataFrame({"truth": ["a b", "c", "c"], "pred": ["c", "c", "c"]})
    frame.to_parquet(tmp_path / "pred=x", partition_cols=["truth"])
    write("", "pred=x/_SUCCESS")
    assert read(tmp_path / "pred=x") == {("a b", "c"): 1, ("c", "c"): 2}


def save_xlsx(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_older_and_open_workbooks(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("rows")
    for n, row in enumerate(ROWS):
        for m, cell in enumerate(row):
            sheet.write(n, m, cell)
    book.save(tmp_path / "a.xls")
    pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_excel(tmp_path / "a.ods")
    assert read(tmp_path / "a.xls") == read(tmp_path / "a.ods") == PAIRS


def test_two_sheets_of_data_need_a_choice(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", train=ROWS[:2], test=ROWS)
    with pytest.raises(InputError, match='"train" and "test"'):
        read(path)
    with pytest.raises(InputError, match='no sheet "tset"'):
        read(path, sheet="tset")
    assert read(path, sheet="TEST") == PAIRS


def test_a_place_in_a_sheet_is_its_row_number(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", data=[[], ["Title"], *ROWS, [], [1, None]])
    with open_files([path]) as table:
        spot = table.find_labels("predicted", [None])
    assert Language().show(spot.place).endswith("a.xlsx [data], row 8")


def test_a_far_cell_is_refused_before_it_fills_the_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="stray cells"):
        read(tmp_path / "a.xlsx")


def test_repeated_open_cells_are_counted_before_they_are_read(tmp_path):
    row = '<table:table-row table:number-rows-repeated="90000">{}</table:table-row>'
    cell = '<table:table-cell table:number-columns-repeated="1000" office:value-type="float"/>'
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", row.format(cell))
    with pytest.raises(InputError, match="spans more than"):
        read(tmp_path / "a.ods")
