import pandas as pd
import pytest

from acierto._errors import InputError
from tests.sources.files.reading import read

PART = pd.DataFrame({"truth": ["a", "b"], "pred": ["a", "b"]}).to_parquet()
LOGS = {
    "Delta": "_delta_log/00000000000000000000.json",
    "Iceberg": "metadata/00001-f3.metadata.json",
    "Hudi": ".hoodie/hoodie.properties",
}


@pytest.mark.parametrize("given", ["", "table", "table/data", "table/data/day=1"])
@pytest.mark.parametrize("kind", LOGS)
def test_a_versioned_table_is_refused_from_above_and_from_within(write, tmp_path, kind, given):
    write(PART, "table/data/day=1/part-0.parquet")
    write("{}", f"table/{LOGS[kind]}")
    with pytest.raises(InputError, match=rf"(?s)table is an? {kind} table.*data="):
        read(tmp_path / given)


def test_a_folder_called_metadata_makes_no_table(write, tmp_path):
    write(PART, "a.parquet")
    write("{}", "metadata/run.json")
    assert sum(read(tmp_path).values()) == 2


def test_parts_need_no_extension(write, tmp_path):
    for name in ("a.parquet", "000000_0", "20260101_00001_x7k2p_bucket-0", ".a.parquet.crc"):
        write(PART, name)
    write("truth,pred\na,b\n", "000001_0")
    write("How these were made", "README")
    assert read(tmp_path) == {("a", "a"): 3, ("b", "b"): 3, ("a", "b"): 1}


def test_linked_partitions_are_read(write, tmp_path):
    write(PART, "table/day=1/a.parquet")
    (tmp_path / "table/day=2").symlink_to(write(PART, "elsewhere/a.parquet").parent)
    assert sum(read(tmp_path / "table").values()) == 4


@pytest.mark.parametrize(
    ("target", "words"),
    [(".", "same folder"), ("day=1", "same folder"), ("gone", "latest does not")],
)
def test_a_link_that_repeats_or_hides_rows_is_refused(write, tmp_path, target, words):
    write(PART, "day=1/a.parquet")
    (tmp_path / "latest").symlink_to(target)
    with pytest.raises(InputError, match=words):
        read(tmp_path)


@pytest.mark.parametrize(
    ("part", "content"),
    [("jan.parquet", PART), ("part-1", "truth,pred\na,a\nb,b\n")],
    ids=["parquet", "text"],
)
@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("feb.csv", "truth,pred\na,b\n"),
        ("late/FEB.TSV", "truth\tpred\na\tb\n"),
        ("feb.txt", "truth,pred\na,b\n"),
        ("feb.json", '[{"truth": "a", "pred": "b"}]'),
    ],
)
def test_a_table_beside_the_parts_is_refused_until_named(
    write, tmp_path, part, content, name, rows
):
    write(content, part)
    other = write(rows, name)
    with pytest.raises(InputError, match=rf"(?s){other.name}.*left out"):
        read(tmp_path)
    assert read(tmp_path, other) == {("a", "a"): 1, ("b", "b"): 1, ("a", "b"): 1}


def test_notes_and_the_truth_file_may_lie_beside_the_parts(write, tmp_path):
    write("pred\na\nb\n", "part-1")
    write("Made on Monday.\n", "notes.txt")
    write('{"model": "forest", "depth": 3}', "run.json")
    write("", "empty.csv")
    key = write("truth\na\na\n", "key.csv")
    assert read(tmp_path, truth_file=key) == {("a", "a"): 1, ("a", "b"): 1}
