import csv

import numpy as np
import pandas as pd
import pytest

import acierto
from acierto import InputError

TRUTH = [0, 0, 1, 0, 1, 1] * 5
SCORES = np.array([0.1, 0.2, 0.3, 0.6, 0.8, 0.9] * 5)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(path):
    with open(path, newline="") as file:
        return list(csv.reader(file))


def test_errors_from_arrays_say_where_each_row_was():
    acierto.evaluate([0, 1, 1], [0, 1, 0], errors="errors.csv")
    assert written("errors.csv") == [["position", "truth", "predicted"], ["2", "1", "0"]]


def test_errors_from_a_frame_keep_an_index_that_tells_something():
    frame = pd.DataFrame({"y": [0, 1], "pred": [0, 0]})
    acierto.evaluate(data=frame, errors="plain.csv")
    acierto.evaluate(data=frame.set_axis(pd.Index(["A7", "B2"], name="client")), errors="ids.csv")
    assert written("plain.csv") == [["y", "pred"], ["1", "0"]]
    assert written("ids.csv") == [["client", "y", "pred"], ["B2", "1", "0"]]


@pytest.mark.parametrize("name", ["errors.xls", "errors.parquet", "-"])
def test_a_name_that_promises_another_format_is_refused(name, tmp_path):
    with pytest.raises(InputError, match=r"as CSV|standard output"):
        acierto.evaluate([0, 1], [0, 0], errors=name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("tuned", "new"), [(100, 1), (1, 100)])
def test_new_scores_on_another_scale_are_refused(tuned, new):
    with pytest.raises(InputError, match="same scale"):
        acierto.decide(TRUTH, score=tuned * SCORES, apply={"score": new * SCORES}, selected="o.csv")


def test_a_budget_counts_the_rows_that_each_new_row_stands_for():
    old = {"y": [0, 1, 1], "p": [0.1, 0.8, 0.9], "n": [50, 4, 4]}
    new = {"p": [0.85, 0.95, 0.9], "n": [5, 5, 5]}
    acierto.decide("y", score="p", count="n", data=old, budget=10, apply=new, selected="out.csv")
    assert [row[:2] for row in written("out.csv")] == [["p", "n"], ["0.95", "5"], ["0.9", "5"]]


def test_the_report_says_when_nothing_was_written(tmp_path):
    rules = ["recall>=1", "precision>=1"]
    new = {"score": [0.5]}
    decision = acierto.decide(TRUTH, score=SCORES, subject_to=rules, apply=new, selected="out.csv")
    assert "out.csv was not written" in decision.render()
    assert list(tmp_path.iterdir()) == []


def test_percentages_are_refused_for_a_threshold_chosen_on_logits():
    logits = np.log(SCORES / (1 - SCORES))
    acierto.decide(TRUTH, score=logits, apply={"score": logits + 0.3}, selected="o.csv")
    with pytest.raises(InputError, match="same scale"):
        acierto.decide(TRUTH, score=logits, apply={"score": 100 * SCORES}, selected="o.csv")


def test_a_row_of_totals_among_the_new_rows_is_reported(tmp_path):
    (tmp_path / "new.csv").write_text("client,score\na,0.25\nb,0.5\nTotal,0.75\n")
    decision = acierto.decide(TRUTH, score=SCORES, apply="new.csv", selected="o.csv")
    assert written("o.csv")[1:] == [["b", "0.5", "1", "0.5"]]
    assert "rows_skipped" in [finding.code for finding in decision.findings]


def test_rows_are_ranked_across_the_batches_of_a_long_table(tmp_path):
    rows, target = 10_000, tmp_path / "rows.csv"
    table = {"truth": [at % 2 for at in range(rows)], "score": [at / rows for at in range(rows)]}
    acierto.evaluate(data=table, errors=target)
    lines = target.read_text().splitlines()
    # Half the rows are wrong, and the surest mistakes lie at the two ends of the table.
    assert len(lines) - 1 == 5000
    assert lines[1:3] == ["1,0.0001", "0,0.9998"]

    old = {"truth": [0, 1], "score": [0.1, 0.3]}
    acierto.decide(data=old, apply=table, selected=target)
    lines = target.read_text().splitlines()
    assert (len(lines) - 1, lines[1], lines[-1]) == (7000, "1,0.9999,1,0.9999", "0,0.3,7000,0.3")


@pytest.mark.parametrize("output", [{"pred": [1, 0, 0, 1]}, {"score": [0.9, 0.2, 0.1, 0.8]}])
def test_errors_leave_out_rows_of_weight_zero(output):
    table = {"id": list("abcd"), "truth": [0, 1, 0, 1], "w": [0, 2, 1, 1], **output}
    acierto.evaluate(data=table, weight="w", errors="errors.csv")
    assert [row[0] for row in written("errors.csv")] == ["id", "b"]


@pytest.mark.parametrize("in_file", [False, True])
def test_a_line_that_stands_for_no_row_is_no_error(tmp_path, in_file):
    (tmp_path / "in.csv").write_text("truth,pred,n\na,a,5\na,b,0\nb,a,2\nb,b,4\n")
    table = {"truth": [*"aabb"], "pred": [*"abab"], "n": [5, 0, 2, 4]}
    data = tmp_path / "in.csv" if in_file else table
    acierto.evaluate(data=data, count="n", errors=tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split() == ["truth,pred,n", "b,a,2"]
