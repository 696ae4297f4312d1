"""Splitting, merging and reordering rows changes nothing."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acierto
from acierto import InputError, Tally


def flat(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    entries = value.items() if isinstance(value, dict) else enumerate(value)
    return {
        key: leaf for name, entry in entries for key, leaf in flat(entry, f"{path}/{name}").items()
    }


def columns_of(kind, generator, rows=60):
    classes = 2 if kind in ("binary", "score") else 3
    truth, predicted = np.array(["no", "yes", "maybe"])[generator.integers(0, classes, (2, rows))]
    columns = {"truth": truth, "by": generator.integers(0, 3, rows)}
    if kind == "multilabel":
        return columns | {
            "truth": generator.random((rows, 3)) < 0.4,
            "predicted": generator.random((rows, 3)) < 0.4,
        }
    if kind == "class scores":
        return columns | {"score": generator.dirichlet(np.ones(3), rows)}
    return columns | (
        {"score": generator.random(rows).round(1)} if kind == "score" else {"predicted": predicted}
    )


@given(
    st.sampled_from(["binary", "multiclass", "score", "class scores", "multilabel"]),
    st.booleans(),
    st.sets(st.integers(1, 59), max_size=6),
    st.integers(0, 1000),
)
def test_batches_in_any_order_give_the_same_report(kind, weighted, cuts, seed):
    generator = np.random.default_rng(seed)
    columns = columns_of(kind, generator)
    if weighted:
        columns["weight"] = generator.integers(1, 9, 60) / 4
    batches = np.split(generator.permutation(60), sorted(cuts))
    total = sum(acierto.tally(**{k: v[rows] for k, v in columns.items()}) for rows in batches)
    whole = acierto.evaluate(**columns).to_dict()
    assert flat(acierto.evaluate(total).to_dict()) == pytest.approx(flat(whole), abs=1e-9)


def test_a_count_stands_for_repeated_rows():
    truth, score, count = [0, 1, 0, 1, 1], [0.1, 0.4, 0.6, 0.9, 0.95], [30, 12, 9, 25, 0]
    counted = acierto.evaluate(truth, score=score, count=count).to_dict()
    repeated = acierto.evaluate(np.repeat(truth, count), score=np.repeat(score, count)).to_dict()
    assert flat(counted["metrics"]) == pytest.approx(flat(repeated["metrics"]))
    assert counted["rows"] == 76


def test_many_small_batches_are_merged_as_they_come():
    total = sum(acierto.tally([at % 7, 1], [at % 5, 1]) for at in range(700))
    assert len(total._parts) < 70
    assert acierto.evaluate(total).matrix.trace() == 700 + 100


def test_adding_leaves_both_tallies_as_they_were():
    first, second = acierto.tally([0], [0]), acierto.tally([1, 1], [1, 0])
    assert ((first + second).rows, first.rows, second.rows) == (3, 1, 2)


def test_true_and_one_are_shown_the_same_way_in_either_order():
    first, second = acierto.tally([True, False], [True, True]), acierto.tally([1, 0], [1, 0])
    assert repr(acierto.evaluate(first + second).labels) == repr(
        acierto.evaluate(second + first).labels
    )


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"predicted": [0, 1], "weight": [1, 2]}, "weights"),
        ({"score": [0.2, 0.8]}, "only scores"),
        ({"predicted": [0, 1], "by": ["a", "b"]}, "sliced"),
        ({"predicted": [0, 1], "positive": 0}, "positive class"),
    ],
)
def test_tallies_that_cannot_be_added_say_why(options, why):
    with pytest.raises(InputError, match=why):
        acierto.tally([0, 1], [0, 1], positive=1) + acierto.tally([0, 1], **options)


def test_a_matrix_keeps_its_labels_their_order_and_its_empty_classes():
    result = acierto.evaluate(
        Tally.from_matrix([[8, 2, 0], [5, 15, 0], [0, 0, 0]], labels=["z", "a", "m"])
    )
    assert result.labels == ("z", "a", "m")
    assert result.matrix.tolist() == [[8, 2, 0], [5, 15, 0], [0, 0, 0]]


def test_a_crosstab_brings_its_own_labels():
    import pandas as pd

    table = pd.crosstab(pd.Series(["a", "b", "c"]), pd.Series(["b", "b", "c"]))
    assert acierto.evaluate(Tally.from_matrix(table)).matrix.tolist() == [
        [0, 1, 0],
        [0, 1, 0],
        [0, 0, 1],
    ]


@pytest.mark.parametrize(
    "matrix",
    [[[1, 2, 3], [4, 5, 6]], [[0.7, 0.3], [0.1, 0.9]], [[1, -1], [0, 2]], [[0]], [[1], [1, 2]], []],
)
def test_what_is_no_counted_matrix_is_refused(matrix):
    with pytest.raises(InputError):
        Tally.from_matrix(matrix)


def test_tallies_results_and_errors_pickle():
    counted = acierto.tally([0, 1, 0, 1], score=[0.2, 0.3, 0.6, 0.9])
    assert pickle.loads(pickle.dumps(counted)).rows == 4
    for result in (
        acierto.evaluate(counted, metric="f3", require="f2>0.1"),
        acierto.decide(counted, gain=9, cost=1),
    ):
        assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
        with pytest.raises(AttributeError):
            result.findings = ()
    with pytest.raises(InputError) as caught:
        acierto.evaluate([], [])
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


GRID = np.array([[0.7, 0.2, 0.1], [0.1, 0.8, 0.1], [0.2, 0.2, 0.6]])


def test_reordering_the_labels_later_does_not_move_the_scores():
    counted = acierto.tally(["a", "b", "c"], score=GRID, labels=["a", "b", "c"])
    assert acierto.evaluate(counted, labels=["c", "a", "b"])["accuracy"].value == 1


def test_scores_by_class_add_in_any_order_of_columns():
    scores = dict(zip("abc", GRID.T, strict=True))
    turned = {label: scores[label] for label in "cab"}
    total = acierto.tally(list("abc"), score=scores) + acierto.tally(list("abc"), score=turned)
    assert acierto.evaluate(total).matrix.tolist() == [[2, 0, 0], [0, 2, 0], [0, 0, 2]]


@pytest.mark.parametrize("names", [("p_0", "p_1"), ("score", "prob_0"), ("confidence", "score")])
def test_scores_of_different_things_do_not_add(names):
    first, second = (
        acierto.tally("y", score=name, data={"y": [0, 1], name: [0.6, 0.9]}) for name in names
    )
    with pytest.raises(acierto.InputError, match="measure different things"):
        first + second


def test_one_score_under_two_names_adds():
    first, second = (
        acierto.tally("y", score=name, data={"y": [0, 1], name: [0.2, 0.9]})
        for name in ("score_monday", "p_1")
    )
    assert acierto.evaluate(first + second)["roc_auc"].value == 1


@pytest.mark.parametrize(
    ("truth", "predicted", "weight"),
    [([], [], []), ([None], [1], [1]), ([1], [0], [0]), (np.zeros(0, int), np.zeros(0, int), [])],
)
def test_a_batch_may_count_for_nothing_but_the_whole_may_not(truth, predicted, weight, tmp_path):
    nothing = acierto.tally(truth, predicted, weight=weight, missing="drop")
    total = nothing + acierto.tally([0, 1], [0, 1], weight=[1, 1])
    assert acierto.evaluate(total)["accuracy"].value == 1
    for use in (acierto.evaluate, lambda counted: counted.save(tmp_path / "empty.tally")):
        with pytest.raises(acierto.InputError, match="no row"):
            use(nothing)


def test_an_empty_batch_of_scores_adds_nothing():
    total = acierto.tally([], score=[]) + acierto.tally([0, 1], score=[0.1, 0.9])
    assert (total.rows, acierto.evaluate(total)["roc_auc"].value) == (2, 1)


def test_a_file_of_scores_passed_as_labels_is_refused_before_it_is_saved(tmp_path):
    (path := tmp_path / "day.csv").write_text("y,p\n0,0.25\n1,0.75\n")
    with pytest.raises(acierto.InputError, match="holds scores"):
        acierto.tally("y", "p", data=path)


def test_a_batch_with_no_rows_adds_to_any_tally():
    assert (
        acierto.tally([], []) + acierto.tally([{"a"}], [{"a"}]) + acierto.tally([], [])
    ).rows == 1


def test_lists_read_as_indicators_do_not_add_to_lists_read_as_labels():
    first, second = (acierto.tally([row], [row], multilabel=True) for row in ([0, 1], [0, 2]))
    with pytest.raises(acierto.InputError, match="matrix of 0 and 1"):
        first + second
