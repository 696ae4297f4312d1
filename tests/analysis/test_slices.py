import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics as sk

import acierto


def weak(result):
    return [finding.values["by"] for finding in result.findings if finding.code == "weak_slice"]


@pytest.mark.parametrize("groups", [3, 400])
def test_each_slice_has_the_figures_of_its_own_rows(groups):
    generator = np.random.default_rng(0)
    group, truth = np.arange(groups * 40) % groups, generator.random(groups * 40) < 0.5
    score = 0.3 * truth + 0.7 * generator.random(len(truth))
    table = pd.DataFrame(acierto.evaluate(truth, score=score, by={"fold": group}).table("slices"))
    for fold in (0, groups - 1):
        own, row = group == fold, table.iloc[fold]
        assert (row["fold"], row["rows"]) == (fold, 40)
        assert row["mcc"] == pytest.approx(sk.matthews_corrcoef(truth[own], score[own] >= 0.5))
        assert row["mcc_low"] < row["mcc"] < row["mcc_high"]
        assert row["roc_auc"] == pytest.approx(sk.roc_auc_score(truth[own], score[own]))
        assert row["baseline_accuracy"] == max(truth[own].mean(), (~truth[own]).mean())


def test_combinations_are_sorted_and_empty_values_form_a_group():
    data = {"y": [1, 1, 0, 0], "p": [1, 0, 0, 0], "a": ["x", None, "x", ""], "b": [10, 2, 2, 2]}
    result = acierto.evaluate("y", "p", data=data, by=["a", "b"])
    found = pl.DataFrame(result.table("slices")).select("a", "b", "rows", "small").rows()
    assert found == [("x", 2, 1, True), ("x", 10, 1, True), (None, 2, 2, True)]


def test_a_slice_is_weak_only_beyond_chance():
    def evaluated(found_in_b):
        count = [80, 20, 900, found_in_b, 100 - found_in_b, 900]
        return acierto.evaluate([1, 1, 0] * 2, [1, 0, 0] * 2, count=count, by={"g": list("aaabbb")})

    assert weak(evaluated(70)) == []  # Fisher's one-sided p is 0.07
    assert weak(evaluated(55)) == [{"g": "b"}]


def test_a_slice_that_ranks_badly_is_weak_with_no_threshold():
    generator = np.random.default_rng(0)
    group, truth = np.arange(3000) % 3, generator.random(3000) < 0.5
    logits = truth * np.where(group == 1, 0.3, 2) + generator.normal(size=3000)
    assert weak(acierto.evaluate(truth, score=logits, by={"g": group})) == [{"g": 1}]


def test_multilabel_slices():
    result = acierto.evaluate([{"a", "b"}, {"b"}, set()], [{"a"}, {"b"}, {"a"}], by=["x", "x", "y"])
    assert result.table("slices")["f1_micro"].tolist() == [0.8, 0]
    assert result.table("slices")["recall_macro"].tolist() == [0.75, 0]


def test_the_banks_blue_collar_clients(shared_data):
    result = acierto.evaluate("y", "pred_boost", data=shared_data / "bank.csv", by="job")
    assert weak(result)[0] == {"job": "blue-collar"}
    assert "recall is only 10%" in " ".join(result.render().split())
