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
