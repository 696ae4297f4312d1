import json
import os
import subprocess
import sys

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
