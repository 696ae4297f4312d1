"""Rows with no truth are estimated from the labelled rows of their stratum."""

import csv
import math

import numpy as np
import pytest

import acierto

# Truth, prediction, judge and rows. 100 rows are flagged and 900 are not.
KINDS = [
    *((1, 1, 1, 27), (0, 1, 1, 3), (None, 1, 1, 30)),
    *((1, 1, 0, 2), (0, 1, 0, 18), (None, 1, 0, 20)),
    *((1, 0, 1, 8), (0, 0, 1, 2), (None, 0, 1, 90)),
    *((1, 0, 0, 1), (0, 0, 0, 19), (None, 0, 0, 780)),
]


def rows_of(kinds=KINDS):
    listed = [kind[:3] for kind in kinds for _ in range(kind[3])]
    columns = map(list, zip(*listed, strict=True))
    return dict(zip(("truth", "predicted", "grader"), columns, strict=True))


def written(path, columns):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def codes(result):
    return [finding.code for finding in result.findings]


def said(result):
    return " ".join(str(result).split())


def test_labelled_rows_stand_for_those_with_their_prediction():
    result = acierto.evaluate(data=rows_of(), missing="estimate")
    tp, fn = 100 * 29 / 50, 900 * 9 / 30
    assert result["recall"].value == pytest.approx(tp / (tp + fn))
    assert (result.rows, result.to_dict()["labelled"]) == (1000, 80)
    assert "An estimated 32.8% of the rows" in said(result)
    assert '"predicted" says so of 10.0%' in said(result)


@pytest.mark.parametrize("role", ["judge", "strata"])
def test_a_judge_or_strata_split_them_further(role):
    result = acierto.evaluate("truth", "predicted", data=rows_of(), **{role: "grader"})
    assert result.matrix == pytest.approx(np.array([[20 + 760, 6 + 36], [80 + 40, 54 + 4]]))


def test_the_judge_is_judged():
    report = acierto.evaluate(data=rows_of(), judge="grader").to_dict()["judge"]
    assert report["metrics"]["accuracy"]["value"] == pytest.approx((54 + 36 + 80 + 760) / 1000)


def test_every_route_gives_the_same_figures(tmp_path):
    rows = rows_of() | {"id": range(1000)}
    known = [at for at, truth in enumerate(rows["truth"]) if truth is not None]
    truths = {"id": known, "truth": [rows["truth"][at] for at in known]}
    outputs = written(tmp_path / "out.csv", {k: v for k, v in rows.items() if k != "truth"})
    halves = [{name: column[at::2] for name, column in rows.items()} for at in (0, 1)]
    sum(acierto.tally(data=half, judge="grader") for half in halves).save(tmp_path / "a.tally")
    joined = {"truth_file": written(tmp_path / "truth.csv", truths), "id": "id"}
    results = [
        acierto.evaluate(rows["truth"], rows["predicted"], judge=rows["grader"]),
        acierto.evaluate(data=written(tmp_path / "all.csv", rows), judge="grader"),
        acierto.evaluate(data=outputs, judge="grader", **joined),
        acierto.evaluate(data=tmp_path / "a.tally"),
    ]
    for result in results:
        assert result["recall"].value == pytest.approx(58 / 178)
        assert result["recall"].low == pytest.approx(results[0]["recall"].low, abs=0.02)
    assert "outcomes_selected" in codes(acierto.evaluate(data=outputs, missing="drop", **joined))


def test_what_depends_on_rows_with_no_label_is_undefined():
    kinds = [*KINDS[:6], (None, 0, 0, 900)]
    result = acierto.evaluate(data=rows_of(kinds), missing="estimate")
    assert result["precision"].value == pytest.approx(29 / 50)
    assert math.isnan(result["recall"].value)
    assert result.matrix is None
    assert 'No row predicted as "0" is labelled' in said(result)


def test_a_stratum_with_no_label_borrows_a_value_and_widens_the_limits():
    kinds = [*KINDS[:6], (None, 0, 1, 100), *KINDS[9:]]
    accuracy = acierto.evaluate(data=rows_of(kinds), judge="grader")["accuracy"]
    assert accuracy.value == pytest.approx((58 + 0.95 * 900) / 1000)
    assert accuracy.low < (58 + 0.95 * 800) / 1000


def test_each_slice_rests_on_its_own_labels():
    other = [(0, 1, 1, 10), (1, 1, 1, 10), (0, 0, 0, 5), (1, 0, 0, 5), (None, 0, 0, 70)]
    rows = rows_of([*KINDS, *other]) | {"site": ["a"] * 1000 + ["b"] * 100}
    result = acierto.evaluate("truth", "predicted", data=rows, by="site", missing="estimate")
    assert result.table("slices")["recall"] == pytest.approx([58 / 328, 10 / 50])
    assert result.table("slices")["rows"].tolist() == [1000, 100]


@pytest.fixture(scope="module")
def scored():
    generator = np.random.default_rng(0)
    score = generator.random(6000)
    return (generator.random(6000) < score) * 1.0, score, generator.random(6000)


def test_rows_that_were_checked_from_another_score_up_are_noticed(scored):
    truth, score, luck = scored
    known = np.where(luck < np.where(score >= 0.8, 0.9, 0.15), truth, np.nan)
    result = acierto.evaluate(known, score=score, missing="estimate")
    # With uniform, calibrated scores, precision is 3/4 and ROC AUC is 5/6.
    assert result["precision"].value == pytest.approx(3 / 4, abs=0.04)
    assert result["roc_auc"].low < 5 / 6 < result["roc_auc"].high


def test_nothing_is_claimed_of_scores_that_were_never_checked(scored):
    truth, score, _ = scored
    known = np.where(score >= 0.3, truth, np.nan)
    result = acierto.evaluate(known, score=score, missing="estimate")
    assert math.isnan(result["recall"].value)
    assert math.isnan(result["roc_auc"].value)
    assert "No row scored from 0.000 to 0.300 is labelled" in said(result)
    with pytest.raises(acierto.InputError, match="No row scored"):
        acierto.decide(known, score=score, missing="estimate")


def test_decide_and_monitor_weigh_the_labelled_rows(scored):
    truth, score, luck = scored
    known = np.where(luck < np.where(score >= 0.5, 0.8, 0.1), truth, np.nan)
    plan = acierto.decide(known, score=score, missing="estimate", subject_to="recall>=0.9")
    assert truth[score >= plan.threshold].sum() >= 0.9 * truth.sum()
    now, then = ({"truth": column, "score": score} for column in (known, truth))
    assert acierto.monitor(data=now, reference=then, missing="estimate").status == "steady"


def test_compare_weighs_the_rows_on_which_the_models_differ():
    # They agree on 900 rows, and of the other 100 the new model is right on 80.
    truth = [1] * 5 + [0] * 5 + [1] * 40 + [0] * 10 + [None] * 940
    old = [1] * 5 + [0] * 5 + [0] * 50 + [0] * 50 + [1] * 445 + [0] * 445
    new = [1] * 5 + [0] * 5 + [1] * 50 + [1] * 50 + [1] * 445 + [0] * 445
    found = acierto.compare(truth, {"old": old, "new": new}, missing="estimate")["new"]["accuracy"]
    assert found.difference == pytest.approx((80 - 20) / 1000)
    assert found.verdict == "better"


def test_a_rare_class_with_no_label_leaves_accuracy_defined():
    kinds = [("a", "a", 0, 18), ("b", "a", 0, 2), ("b", "b", 0, 10), ("c", "b", 0, 10)]
    kinds += [(None, "a", 0, 480), (None, "b", 0, 470), (None, "c", 0, 10)]
    result = acierto.evaluate("truth", "predicted", data=rows_of(kinds), missing="estimate")
    assert result["accuracy"].value == pytest.approx((450 + 245) / 990)


def sheet(**changes):
    """40 rows that stand for 100 flagged and 900 unflagged ones. Only the top half is filled in."""
    return {
        "truth": [1, 0] * 8 + [0, 1] * 2 + [None] * 20,
        "predicted": [1, 0] * 20,
        "acierto_stratum": [1, 2] * 20,
        "acierto_weight": [5, 45] * 20,
    } | changes


def test_a_sheet_gives_figures_for_its_whole_file_unasked(tmp_path):
    result = acierto.evaluate(data=written(tmp_path / "sheet.csv", sheet()))
    assert result.matrix == pytest.approx(np.array([[720, 20], [180, 80]]))
    assert (result.rows, result.to_dict()["labelled"]) == (1000, 20)


def test_a_sheet_may_be_the_truth_file(tmp_path):
    columns = sheet(id=range(40))
    outputs = {"id": range(1000), "predicted": columns.pop("predicted") + [0] * 960}
    truths = written(tmp_path / "sheet.csv", columns)
    result = acierto.evaluate(
        data=written(tmp_path / "out.csv", outputs), truth_file=truths, id="id"
    )
    assert result["recall"].value == pytest.approx(80 / 260)
    assert "rows_dropped" not in codes(result)


def test_models_that_drop_different_answers_are_compared_on_all_rows_too():
    rows = rows_of()
    other = ["?" if at % 9 == 0 else answer for at, answer in enumerate(rows["grader"])]
    models = {"old": rows["predicted"], "new": other}
    result = acierto.compare(rows["truth"], models, missing="estimate", invalid="drop")
    assert result["new"]["invalid_rate"].difference == pytest.approx(112 / 1000)


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        (sheet(acierto_weight=[7, 45] + [5, 45] * 19), "differ in"),
        (sheet(acierto_weight=[None, 45] + [5, 45] * 19), "acierto_weight"),
        (sheet(acierto_weight=[0, 45] * 20), "under 1"),
        (sheet(acierto_stratum=[None, 2] + [1, 2] * 19), "line 2"),
        ({k: v for k, v in sheet().items() if k != "acierto_stratum"}, "lost the column"),
        (sheet(truth=[None] * 40), "label in 0 of"),
        (sheet(truth=[1, 0] + [None] * 38), "label in 2 of"),
    ],
)
def test_a_damaged_or_empty_sheet_is_refused(tmp_path, columns, words):
    with pytest.raises(acierto.InputError, match=words):
        acierto.evaluate(data=written(tmp_path / "sheet.csv", columns))


def test_a_judge_with_other_classes_is_refused_until_renamed():
    rows = rows_of()
    rows["grader"] = [("fail", "pass")[verdict] for verdict in rows["grader"]]
    with pytest.raises(acierto.InputError, match='gives "fail" and "pass"'):
        acierto.evaluate(data=rows, judge="grader")
    result = acierto.evaluate(data=rows, judge="grader", rename={"fail": 0, "pass": 1})
    assert result["recall"].value == pytest.approx(58 / 178)


def test_labels_from_few_clusters_tell_less():
    rows = rows_of() | {"patient": np.arange(1000) // 10}
    apart, together = (
        acierto.evaluate(data=rows, judge="grader", cluster=cluster)["precision"]
        for cluster in (False, "patient")
    )
    assert together.value == apart.value
    assert together.high - together.low > 1.5 * (apart.high - apart.low)


@pytest.mark.parametrize("silent", ["predicted", "grader"])
def test_a_raw_rate_does_not_count_missing_answers_as_positive(silent):
    columns = rows_of()
    columns[silent] = columns[silent][:200] + [None, 0] * 400  # all of these were 0
    result = acierto.evaluate(
        data=columns,
        predicted="predicted",
        judge="grader" if silent == "grader" else None,
        missing="estimate",
    )
    assert f'"{silent}" says so of {columns[silent].count(1) / 1000:.1%}' in said(result)
    assert "flag_rate" not in (result.to_dict()["judge"] or {"metrics": {}})["metrics"]


def test_the_order_of_the_strata_does_not_move_the_limits():
    columns = rows_of()
    columns["site"] = [("north", "south")[verdict] for verdict in columns.pop("grader")]
    backwards = {name: values[::-1] for name, values in columns.items()}
    one, other = (acierto.evaluate(data=rows, strata="site") for rows in (columns, backwards))
    assert one["recall"].high == pytest.approx(other["recall"].high)


def test_estimates_of_many_classes_do_not_pass_for_counts():
    truth = ["a"] * 20 + ["b"] * 20 + ["c"] * 5 + ["a"] * 5 + [None] * 450
    predicted = (["a"] * 20 + ["b"] * 20 + ["c"] * 10) * 10
    text = said(acierto.evaluate(truth, predicted, missing="estimate"))
    assert '"c": it finds about 100% of those rows, and about 50% of the rows' in text
    assert '"c" is true in fewer than 10 labelled rows' in text


def test_the_weights_of_a_sheet_are_not_taken_for_the_users_own():
    rows = {"truth": [0, 0, 1, 0, 1, 1] * 10, "score": [0.1, 0.2, 0.3, 0.6, 0.7, 0.9] * 10}
    sheet = rows | {"acierto_stratum": [1, 1, 1, 2, 2, 2] * 10, "acierto_weight": [4] * 60}
    assert "gain=" not in said(acierto.decide(data=sheet, gain=5, cost=1))
    assert "columns_unused" not in codes(acierto.monitor(data=sheet, reference=rows))
    clustered = acierto.evaluate(data=sheet | {"patient": [*range(30)] * 2}, cluster="patient")
    assert "240 rows from 30 patient" not in said(clustered)


def test_the_verdicts_of_an_unnamed_judge_are_not_taken_for_the_names_of_models():
    columns = rows_of()
    columns |= {"llm": columns.pop("grader"), "patient": [*range(50)] * 20}
    assert acierto.evaluate(data=columns, predicted="predicted", missing="estimate").rows == 1000


def test_the_strata_of_a_pass_rate_share_one_unseen_row():
    truth, judge, count = [0, 1, None, None], [0, 1, 0, 1], [50, 50, 10**7, 10**7]
    rate = acierto.evaluate(truth, judge, count=count, missing="estimate")["prevalence"]
    # It is a missed positive a quarter of the time, among the 50 labels of half the rows.
    assert rate.high - 0.5 == pytest.approx((1 - (0.025 / 0.25) ** (1 / 50)) / 2, abs=0.003)
