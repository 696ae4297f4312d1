import pandas as pd
import pytest

from acierto._errors import InputError
from acierto._messages import Language
from acierto._sources.files import open_files
from acierto._sources.table import Request
from acierto._tally.schema import Columns
from tests.sources.files.reading import counted, listed, read

KEY = "id,target\n1,a\n2,a\n3,b\n"
PAIRS = {("a", "a"): 1, ("a", "b"): 1, ("b", "b"): 1}


def test_columns_are_matched_by_name_across_files(write):
    first = write("truth,predicted,extra\na,a,1\n", "a.csv")
    assert read(first, write("Predicted;TRUTH\nb;a\nb;b\n", "b.csv")) == PAIRS


def test_a_file_that_lacks_a_used_column_is_named(write):
    with pytest.raises(InputError, match=r'b\.csv has no column "predicted"'):
        read(write("truth,predicted\na,a\n", "a.csv"), write("truth,other\na,a\n", "b.csv"))


@pytest.mark.parametrize(
    ("entry", "options"),
    [
        ("id,target\n3,b\n1,a\n2,b\n", {"id": "id"}),
        ("ID;pred\n3.0;b\n 1;a\n2;b\nTotal;\n", {"id": "id"}),
        ('{"id": 3, "pred": "b"}\n{"id": 1, "pred": "a"}\n{"id": 2, "pred": "b"}', {"id": 1}),
        ("id,target\n3,b\n1,a\n2,b\n", {"id": "id", "request": Request("target", ("target",))}),
        ("id,target\n1,a\n2,b\n3,b\n", {}),
        ("a\nb\nb\n", {}),
    ],
)
def test_the_truth_may_be_in_another_file(write, entry, options):
    assert read(write(entry), truth_file=write(KEY, "key.csv"), **options) == PAIRS


def test_a_column_of_decimal_commas_is_one_column(write):
    found = read(write("score\n0,1\n0,25\n1\n"), truth_file=write(KEY, "key.csv"))
    assert found == {("a", 0.1): 1, ("a", 0.25): 1, ("b", 1.0): 1}


@pytest.mark.parametrize(
    ("entry", "id", "words"),
    [
        ("id,pred\n1,a\n2,a\n2,b\n3,b\n", "id", 'repeats 1 id, such as "2"'),
        ("id,pred\n2,a\n", "id", r'2 ids of .*key\.csv are not in .* "1" and "3"'),
        ("id,pred\n1,a\n2,a\n3,a\n4,a\n", "id", r'1 id of .*data\.csv is not in .* "4"'),
        ("id,pred\n1,a\n,a\n3,a\n", "id", "empty in 1 row"),
        ("id,pred\n2,a\n1,a\n3,a\n", None, "not in the same order"),
        ("case,pred\n2,a\n1,a\n3,a\n", None, "not in the same order"),
        ("pred\na\nb\n", None, "2 rows and .* 3"),
    ],
)
def test_rows_that_do_not_pair_are_refused(write, entry, id, words):
    with pytest.raises(InputError, match=words):
        read(write(entry), truth_file=write(KEY, "key.csv"), id=id)


def test_a_joined_table_keeps_its_order_and_its_places(write):
    paths = write("id,pred\n3,b\n1,a\n2,b\n"), write(KEY, "key.csv")
    with open_files(paths[:1], truth_file=paths[1], id="id") as table:
        assert table.paths == tuple(map(str, paths))
        assert listed(table)[1] == [
            ("3", "b", "b"),
            ("1", "a", "a"),
            ("2", "b", "a"),
        ]
        assert Language().show(table.find_labels("target", ["b"]).place).endswith("key.csv, line 4")


@pytest.mark.parametrize(
    ("entry", "key", "place"),
    [
        ("a,1\n,\nb,1\nb,1\n", "a,1\na,1\n,\nb,1\n", r"data\.csv, line 3"),
        ("a,1\nb,1\nb,1\n,\n", ",\na,1\na,1\nb,1\n", r"key\.csv, line 2"),
        ("a,1\n,\n,\nb,1\nb,1\n", "a,1\n,\na,1\n,\nb,1\n", r"data\.csv, line 4"),
    ],
)
def test_empty_rows_in_different_places_would_shift_the_pairs(write, entry, key, place):
    with pytest.raises(InputError, match=f"{place}: the row is empty"):
        read(write("pred,x\n" + entry), truth_file=write("truth,z\n" + key, "key.csv"))


@pytest.mark.parametrize("key", ["a,1\n,\na,1\nb,1\n,\n", "a,1\na,1\nb,1\n", "a,1\na,1\n\nb,1\n"])
def test_empty_rows_that_shift_nothing_are_spacing(write, key):
    entry = write("pred,x\na,1\n,\nb,1\nb,1\n")
    assert read(entry, truth_file=write("truth,z\n" + key, "key.csv")) == PAIRS


def test_empty_rows_are_placed_across_files_and_sheets(write, tmp_path):
    parts = write("pred,x\na,1\n", "1.csv"), write("pred,x\nb,1\n,\nb,1\n", "2.csv")
    key, rows = tmp_path / "key.xlsx", [["a", 1], ["a", 1], [None, None], ["b", 1]]
    pd.DataFrame(rows, columns=["truth", "z"]).to_excel(key, index=False)
    assert read(*parts, truth_file=key) == PAIRS
    with pytest.raises(InputError, match=r"2\.csv, line 3"):
        read(*parts[::-1], truth_file=key)


@pytest.mark.parametrize("rows", ["predicted,truth\nb,a\nb,a\n", "other\n", None])
def test_a_file_that_changes_between_its_header_and_its_rows_is_refused(write, rows):
    path = write("truth,predicted\na,b\na,b\n")

    def read_meanwhile():
        with open_files([path]) as table:
            path.unlink() if rows is None else write(rows, "new.csv").replace(path)
            counted(table, Columns("truth", ("predicted",)))

    with pytest.raises(InputError, match="changed while it was being read"):
        read_meanwhile()
