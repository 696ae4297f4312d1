import json
import os
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import acierto

pytestmark = pytest.mark.engine


@pytest.fixture
def evaluate(spark):
    master = spark.sparkContext.master
    return lambda *paths, **options: acierto.evaluate(
        "y", "pred", data=list(paths), spark=master, **options
    )


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def test_the_command_line_starts_and_stops_its_own_spark(ten_rows, tmp_path):
    pq.write_table(ten_rows, path := tmp_path / "rows [1].parquet")
    command = [sys.executable, "-c", "from acierto._cli import main; main()", "evaluate", path]
    done = subprocess.run(
        [*command, "--spark", "local[1]", "--format", "json"],
        capture_output=True,
        check=True,
        env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"},
    )
    assert json.loads(done.stdout)["counts"] == {"tp": 3, "fn": 1, "fp": 2, "tn": 4}


def test_csv_labels_follow_the_rules_for_files(evaluate, tmp_path):
    first = written(tmp_path / "a.csv", 'y;pred;w\nyes;Yes ;1\nno;"no";2\nno;NA;8\n')
    second = written(tmp_path / "b.csv", "y;pred;w\nyes;no;0.5\n")
    result = evaluate(first, second, weight="w", missing="drop").to_dict()
    assert (result["counts"], result["dropped"]) == ({"tp": 1, "fn": 0.5, "fp": 0, "tn": 2}, 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("y,pred,note\n1,1,a\n0,1\n", "MALFORMED"),
        ("pred,y,note\n1,0,a\n", "no result"),
        ("y,pred,note\n1,1,a\n" + '"y",pred,other\n', "repeats its header"),
    ],
)
def test_a_faulty_csv_is_refused(evaluate, tmp_path, text, words):
    good = written(tmp_path / "a.csv", "y,pred,note\n" + "1,1,a\n0,0,b\n" * 5)
    with pytest.raises(acierto.InputError, match=words):
        evaluate(good, written(tmp_path / "b.csv", text))


@pytest.fixture
def folder(ten_rows, tmp_path):
    """A function that writes the ten rows under each name, and returns their folder."""

    def write(*names, root="scored"):
        for name in names:
            (path := tmp_path / root / name).parent.mkdir(parents=True, exist_ok=True)
            pq.write_table(ten_rows, path)
        return tmp_path / root

    return write


def test_plain_subfolders_links_and_parts_with_no_extension_are_read(evaluate, folder):
    scored = folder("a.parquet", "late/b.parquet", "late/later/000000_0")
    (scored / "linked").symlink_to(folder("c.parquet", root="elsewhere"))
    assert evaluate(scored).to_dict()["counts"] == {"tp": 12, "fn": 4, "fp": 8, "tn": 16}


def test_partitions_keep_their_spelling_and_may_be_links(evaluate, folder):
    scored = folder("zip=01/year=2025/a.parquet", "zip=1/year=2025/000000_0")
    (scored / "zip=2").symlink_to(folder("year=2025/a.parquet", root="elsewhere"))
    slices = evaluate(scored, by="zip").to_dict()["slices"]
    assert sorted((*one["by"].values(), one["rows"]) for one in slices) == [
        ("01", 10),
        ("1", 10),
        ("2", 10),
    ]


def test_csv_parts_with_no_extension_are_read_with_their_partitions(evaluate, tmp_path):
    for day in ("01", "1"):
        (tmp_path / f"day={day}").mkdir()
        written(tmp_path / f"day={day}" / "part-00000", "y;pred\n1;1\n0;1\n")
    assert [one["rows"] for one in evaluate(tmp_path, by="day").to_dict()["slices"]] == [2, 2]


@pytest.mark.parametrize(
    ("stray", "words"),
    [
        ("stray.parquet", "pass over.*stray"),
        ("day=2/late/stray.parquet", "pass over.*stray"),
        ("late/stray.parquet", "Conflicting directory"),
    ],
)
def test_a_file_outside_the_partitions_is_not_passed_over(evaluate, folder, stray, words):
    with pytest.raises(acierto.InputError, match=words):
        evaluate(folder("day=1/a.parquet", stray))


def test_a_file_is_not_counted_again_through_a_link(evaluate, folder):
    scored = folder("a.parquet")
    (scored / "latest.parquet").symlink_to(scored / "a.parquet")
    with pytest.raises(acierto.InputError, match="twice"):
        evaluate(scored)


@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_a_versioned_table_is_refused_by_name(evaluate, folder, log, kind):
    table = folder("day=1/a.parquet", log)
    for path in (table, table.as_uri(), f"{table.as_uri()}/day=1/"):
        with pytest.raises(acierto.InputError, match=kind):
            evaluate(path)


def test_no_output_replaces_a_part(evaluate, folder):
    scored = folder("a.json")
    with pytest.raises(acierto.InputError, match="destroy"):
        evaluate(scored).save(scored / "a.json")


def test_the_padding_of_char_is_no_part_of_a_label(spark, tmp_path):
    pq.write_table(pa.table({"y": ["no", "yes"], "pred": ["no", "yes"]}), tmp_path / "a.parquet")
    spark.sql(f"CREATE TABLE padded (y CHAR(5), pred STRING) USING parquet LOCATION '{tmp_path}'")
    try:
        assert acierto.evaluate("y", "pred", data=spark.table("padded"))["accuracy"].value == 1
    finally:
        spark.sql("DROP TABLE padded")


def test_a_failed_job_gives_no_result(spark):
    frame = spark.range(100, numPartitions=2).selectExpr(
        "id % 2 AS y", "CASE WHEN id < 99 THEN 1 ELSE raise_error('disk on fire') END AS pred"
    )
    with pytest.raises(acierto.InputError, match=r"no result.*disk on fire"):
        acierto.evaluate("y", "pred", data=frame)


def test_a_collation_does_not_join_labels(spark):
    frame = spark.sql(
        "SELECT y COLLATE UTF8_LCASE AS y, pred COLLATE UTF8_LCASE AS pred"
        " FROM VALUES ('a', 'a'), ('a', 'A'), ('A', 'A') AS pets(y, pred)"
    )
    assert acierto.evaluate("y", "pred", data=frame)["accuracy"].value == 2 / 3


def test_a_running_session_on_another_master_is_not_taken_over(spark, tmp_path):
    with pytest.raises(acierto.InputError, match="already running"):
        acierto.evaluate("y", "pred", data=tmp_path, spark="local[1]")


@pytest.mark.parametrize("note", ['"say \\"hi\\", twice"', '"say ""hi"", twice"', '"C:\\"'])
def test_quotation_marks_may_be_escaped_as_spark_does(evaluate, tmp_path, note):
    path = written(tmp_path / "a.csv", f"note,y,pred\n{note},1,1\nx,0,1\n")
    assert evaluate(path)["accuracy"].value == 0.5


def test_spark_ml_probabilities_are_taken_apart_in_spark(spark):
    from pyspark.ml.functions import array_to_vector

    rows = "(0, 0.1D), (0, 0.6D), (1, 0.3D), (1, 0.8D)"
    lists = spark.sql(
        f"SELECT label, array(1 - p, p) two, array(p) one FROM VALUES {rows} t(label, p)"
    )
    for column in (array_to_vector("two"), lists.two, lists.one):
        frame = lists.select("label", column.alias("probability"))
        assert acierto.evaluate(data=frame)["roc_auc"].value == 0.75
