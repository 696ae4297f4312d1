"""The invalid rate needs no truth, so it counts the rows that were dropped for having none."""

import pandas as pd
import pytest

import acierto
from tests.analysis.test_monitor import answers

JUDGED = answers(aa=60, ab=10, bb=60, ba=10)


def with_unlabelled(answer):
    return pd.concat([JUDGED, pd.DataFrame({"predicted": [answer] * 50 + ["a"] * 10})])


@pytest.mark.parametrize("answer", ["ERROR", None])
@pytest.mark.parametrize("options", [{}, {"invalid": "drop"}, {"cluster": "who"}, {"by": "site"}])
def test_rows_with_no_truth_count_in_the_invalid_rate(answer, options):
    data = with_unlabelled(answer).assign(who=[*range(100)] * 2, site=["x", "y"] * 100)
    result = acierto.evaluate(data=data, missing="drop", require="invalid_rate<=0.01", **options)
    assert (result["invalid_rate"].value, result.passed, result.rows) == (0.25, False, 140)


def test_each_model_has_its_own_rate():
    data = with_unlabelled("ERROR").rename(columns={"predicted": "new"})
    data["old"] = data.new.replace("ERROR", "b")
    options = {"predicted": ["old", "new"], "missing": "drop", "fail_if_worse": "invalid_rate"}
    result = acierto.compare(data=data, **options)
    (gate,) = result.to_dict()["requirements"]
    assert (gate["passed"], gate["value"]) == (False, 0.25)


def test_each_run_has_its_own_rate():
    seeds = enumerate(map(with_unlabelled, ["ERROR", "b"]))
    data = pd.concat(one.assign(seed=seed, id=range(200)) for seed, one in seeds)
    result = acierto.evaluate(data=data, missing="drop", run="seed", metric="invalid_rate")
    assert result["invalid_rate"].value == 0.125


@pytest.mark.parametrize("options", [{}, {"rename": {"a": "c"}}, {"score": "p", "max_bins": 16}])
def test_tallies_keep_those_rows_when_added_and_saved(tmp_path, options):
    parts = [JUDGED, with_unlabelled("ERROR"), with_unlabelled(None)]
    parts = [one.assign(patient_id=range(len(one)), p=0.8) for one in parts]
    options = {"predicted": "predicted", "missing": "drop", **options}
    first, *others = (acierto.tally(data=one, **options) for one in parts)
    others[0].save(tmp_path / "one.tally")
    sum(others, first).save(tmp_path / "all.tally")
    for name, rate in (("one", 50 / 200), ("all", 100 / 540)):
        result = acierto.evaluate(data=tmp_path / f"{name}.tally", metric="invalid_rate")
        assert result["invalid_rate"].value == pytest.approx(rate)


def test_a_line_with_neither_a_truth_nor_an_answer_counts(tmp_path):
    lines = ["a,a", ",", "b,b", ",b"] * 25
    (path := tmp_path / "rows.csv").write_text("\n".join(["truth,pred", *lines]))
    result = acierto.evaluate(data=path, missing="drop", metric="invalid_rate")
    assert result["invalid_rate"].value == 0.25
