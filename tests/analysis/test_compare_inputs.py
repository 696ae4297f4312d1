"""Models of every shape that `evaluate` takes, compared on the metrics that they share."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import acierto

ROWS = 400
RANDOM = np.random.default_rng(3)
THREE = RANDOM.integers(3, size=ROWS)
TWO = RANDOM.integers(2, size=ROWS)
SETS = RANDOM.random((ROWS, 4)) < 0.4


def probabilities(truth, skill):
    odds = np.exp(
        skill * np.eye(truth.max() + 1)[truth] + RANDOM.normal(size=(ROWS, truth.max() + 1))
    )
    return odds / odds.sum(axis=1, keepdims=True)


def flipped(truth, chance):
    return truth ^ (RANDOM.random(truth.shape) < chance)


GRIDS = {"rough": probabilities(THREE, 1), "fine": probabilities(THREE, 2)}
PAIRS = {"rough": probabilities(TWO, 1), "fine": probabilities(TWO, 2)}
TAGGERS = {"old": flipped(SETS, 0.2), "new": flipped(SETS, 0.1)}
READERS = {"ana": flipped(TWO, 0.1), "ben": flipped(TWO, 0.3)}


def width(difference):
    return difference.high - difference.low


def test_scores_for_each_class_give_the_paired_t_test_of_their_losses():
    found = acierto.compare(THREE, score=GRIDS)["fine"]
    old, new = (-np.log(grid[np.arange(ROWS), THREE]) for grid in GRIDS.values())
    low, high = stats.ttest_rel(new, old).confidence_interval()
    assert found["log_loss"].difference == pytest.approx(np.mean(new - old))
    assert width(found["log_loss"]) == pytest.approx(high - low, rel=0.05)
    area = metrics.roc_auc_score(THREE, GRIDS["fine"], multi_class="ovr")
    assert found["roc_auc_macro"].value == pytest.approx(area)
    assert found["roc_auc_macro"].verdict == "better"


def test_class_scores_come_from_files_columns_or_cells_alike(tmp_path):
    wanted = acierto.compare(THREE, score=GRIDS)["fine"]["brier"].difference
    wide, cells = {"truth": THREE}, {"truth": THREE}
    for (name, grid), order in zip(GRIDS.items(), ([0, 1, 2], [2, 0, 1]), strict=True):
        own = {f"prob_{at}": grid[:, at] for at in order}
        frame = pd.DataFrame({"id": range(ROWS), "truth": THREE, **own})
        frame.sample(frac=1, random_state=order[0]).to_csv(tmp_path / f"{name}.csv", index=False)
        wide |= {f"{name}_{column}": values for column, values in own.items()}
        cells[name] = grid.tolist()
    results = (
        acierto.compare(data=[tmp_path / f"{name}.csv" for name in GRIDS], id="id"),
        acierto.compare(data=wide),
        acierto.compare(data=cells, score=list(GRIDS)),
    )
    for result in results:
        (rival,) = result
        assert result[rival]["brier"].difference == pytest.approx(wanted)


def test_a_confidence_is_compared_as_the_score_that_it_stands_for():
    data = {"truth": TWO}
    for name, grid in PAIRS.items():
        data |= {f"pred_{name}": grid.argmax(axis=1), f"conf_{name}": grid.max(axis=1)}
    old, new = (metrics.roc_auc_score(TWO, grid[:, 1]) for grid in PAIRS.values())
    scores = ["conf_rough", "conf_fine"]
    results = (
        acierto.compare(data=data, score=scores),
        acierto.compare(data=data, predicted=["pred_rough", "pred_fine"], score=scores),
        acierto.compare(
            TWO,
            {name: data[f"pred_{name}"] for name in PAIRS},
            score={name: data[f"conf_{name}"] for name in PAIRS},
        ),
        acierto.compare(TWO, score={"rough": PAIRS["rough"], "fine": PAIRS["fine"][:, 1]}),
    )
    tests = [result[next(iter(result))]["roc_auc"] for result in results]
    assert [one.difference for one in tests] == pytest.approx([new - old] * 4)
    assert [one.low for one in tests] == pytest.approx([tests[0].low] * 4)


def test_readers_meet_a_model_on_labels_only_and_at_its_threshold():
    score = PAIRS["fine"][:, 1]
    result = acierto.compare(TWO, READERS, score={"model": score}, threshold=0.7)
    assert "roc_auc" not in result["model"]
    assert result["model"]["recall"].value == pytest.approx(metrics.recall_score(TWO, score >= 0.7))
    with pytest.raises(acierto.InputError, match='"ana" gives only labels'):
        acierto.compare(TWO, READERS, score={"model": score}, metric="roc_auc")
    with pytest.raises(acierto.InputError, match="where to cut"):
        acierto.compare(TWO, READERS, score={"model": 9 * score - 4})


def test_a_row_that_a_reader_left_blank_is_dropped_for_the_model_too():
    answers = [None, *READERS["ana"][1:].tolist()]
    score = PAIRS["fine"][:, 1]
    found = acierto.compare(TWO, {"ana": answers}, score={"model": score}, missing="drop")["model"]
    assert found["accuracy"].value == pytest.approx(np.mean((score >= 0.5)[1:] == TWO[1:]))
    assert found["invalid_rate"].difference == pytest.approx(-1 / ROWS)


def test_sets_of_labels_are_tested_by_leaving_out_whole_rows():
    def gap(rows):
        hits = [
            2 * (SETS & one)[rows].sum() / (SETS[rows].sum() + one[rows].sum())
            for one in TAGGERS.values()
        ]
        return hits[1] - hits[0]

    left_out = np.array([gap(np.arange(ROWS) != row) for row in range(ROWS)])
    error = np.sqrt((ROWS - 1) * left_out.var())
    found = acierto.compare(SETS, TAGGERS)["new"]
    assert found["f1_micro"].value == pytest.approx(
        metrics.f1_score(SETS, TAGGERS["new"], average="micro")
    )
    assert width(found["f1_micro"]) == pytest.approx(2 * 1.96 * error, rel=0.03)
    assert (found["accuracy"].method, found["f1_macro"].method) == ("mcnemar", None)


def test_copies_of_a_row_in_one_cluster_add_no_evidence():
    thrice = {name: np.repeat(one, 3, axis=0) for name, one in TAGGERS.items()}
    copied = acierto.compare(np.repeat(SETS, 3, axis=0), thrice, cluster=np.arange(3 * ROWS) // 3)
    once = acierto.compare(SETS, TAGGERS)
    assert width(copied["new"]["f1_micro"]) == pytest.approx(
        width(once["new"]["f1_micro"]), rel=0.03
    )


def test_scores_for_each_label_are_cut_and_compared():
    scores = {name: 0.6 * one + 0.4 * RANDOM.random(SETS.shape) for name, one in TAGGERS.items()}
    found = acierto.compare(SETS, score=scores)["new"]
    assert found["f1_micro"] == acierto.compare(SETS, TAGGERS)["new"]["f1_micro"]
    assert found["roc_auc_macro"].value == pytest.approx(metrics.roc_auc_score(SETS, scores["new"]))


def test_a_metric_of_sets_that_has_no_test_is_no_gate():
    with pytest.raises(acierto.InputError, match=r"(?s)no paired test.*f1_micro"):
        acierto.compare(SETS, TAGGERS, fail_if_worse="f1_macro")


def by_label(prefix, grid):
    return {f"{prefix}{label}": column for label, column in zip("wxyz", grid.T * 1, strict=True)}


@pytest.mark.parametrize("prefix", ["pred_", "prob_"])
def test_a_column_for_each_label_comes_from_patterns_or_from_files(prefix):
    ids, truths = {"id": range(ROWS)}, by_label("true_", SETS)
    outputs = {n: one if prefix == "pred_" else 0.2 + 0.6 * one for n, one in TAGGERS.items()}
    wide = truths | by_label("old_", outputs["old"]) | by_label("new_", outputs["new"])
    role = {"predicted" if prefix == "pred_" else "score": ["old_*", "new_*"]}
    whole = {n: pd.DataFrame(ids | truths | by_label(prefix, one)) for n, one in outputs.items()}
    entries = {n: pd.DataFrame(ids | by_label("", one))[::-1] for n, one in outputs.items()}
    results = (
        acierto.compare("true_*", data=wide, **role),
        acierto.compare(data=whole, id="id"),
        acierto.compare(data=entries, truth_file=pd.DataFrame(ids | by_label("", SETS)), id="id"),
    )
    wanted = acierto.compare(SETS, TAGGERS)["new"]["f1_micro"]
    for found in (result["new"]["f1_micro"] for result in results):
        assert (found.value, found.low) == pytest.approx((wanted.value, wanted.low))
    with pytest.raises(acierto.InputError, match="One model has the labels"):
        acierto.compare(data=whole | {"new": whole["new"].drop(columns=f"{prefix}z")}, id="id")
