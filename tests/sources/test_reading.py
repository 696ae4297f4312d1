import pytest

import acierto
from acierto import InputError


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "rows.csv").write_text(text)
        return path

    return save


def test_a_row_dropped_for_its_label_needs_no_score(saved):
    for data in (
        saved("y,score\n0,0.1\nNA,\n1,0.9\n"),
        {"y": [0, None, 1], "score": [0.1, None, 0.9]},
    ):
        found = acierto.evaluate(data=data, missing="drop").to_dict()
        assert (found["rows"], found["dropped"]) == (2, 1)


def test_a_labelled_row_still_needs_its_score(saved):
    with pytest.raises(InputError, match="must be a number"):
        acierto.evaluate(data=saved("y,score\n0,\n,\n1,0.9\n"), missing="drop")


def test_gaps_in_a_prediction_that_is_not_used_do_not_matter(saved):
    path = saved("y,pred,score\n0,0,0.1\n1,,0.7\n1,1,0.9\n")
    assert acierto.decide(data=path).flagged == 2
    assert acierto.evaluate(data=path, threshold=0.8).rows == 3


@pytest.mark.parametrize(
    ("both", "one", "none"),
    [
        ("\"['a', 'b']\"", "['a']", "[]"),
        ('"[""a"", ""b""]"', '"[""a""]"', "[]"),
        ("\"{'a', 'b'}\"", "{'a'}", "set()"),
        ("\"('a', 'b')\"", "\"('a',)\"", "()"),
        ("['a' 'b']", "['a']", "[]"),
        ('"[a, b]"', "[a]", ""),
        ("\"[np.str_('a'), np.str_('b')]\"", '"[""\\u0061""]"', "[]"),
    ],
)
@pytest.mark.parametrize("separator", [",", "|"])
def test_lists_as_programs_print_them_are_sets_of_labels(saved, both, one, none, separator):
    path = saved(f"y,pred\n{both},{one}\n{one},{none}\n")
    result = acierto.evaluate(data=path, multilabel=separator)
    assert (result.labels, result["recall_micro"].value) == (("a", "b"), 1 / 3)


def test_a_separator_that_no_cell_holds_is_refused_if_another_is_there(saved):
    with pytest.raises(InputError, match='some hold ";"'):
        acierto.evaluate(data=saved("y,pred\na;b,a\nb,b\n"), multilabel="|")
    assert acierto.evaluate(data=saved("y,pred\na,a\nb,\n"), multilabel="|").labels == ("a", "b")


@pytest.mark.parametrize("cell", [(1, 0), '"[1, 0]"', "1|0|0", '"[True, False]"', "[1. 0. 1.]"])
def test_indicators_in_cells_are_not_taken_for_labels(saved, cell):
    data = (
        saved(f"y,pred\n{cell},{cell}\n")
        if isinstance(cell, str)
        else {"y": [cell], "pred": [cell]}
    )
    with pytest.raises(InputError, match="look like indicators"):
        acierto.evaluate(data=data, multilabel="|")


def test_arrays_of_numbers_as_numpy_prints_them_are_sets(saved):
    result = acierto.evaluate(
        data=saved("y,pred\n[1 2],[2 1]\n[3],[np.int64(3)]\n"), multilabel=","
    )
    assert (result.labels, result["accuracy"].value) == ((1, 2, 3), 1)


def test_lists_are_not_taken_for_single_labels_but_ranges_are(saved):
    with pytest.raises(InputError, match="holds lists"):
        acierto.evaluate(data=saved("y;pred\n['a', 'b'];['b', 'a']\n['a'];['a']\n"))
    assert acierto.evaluate(data=saved("y;pred\n[0, 9];[0, 9]\n[10, 19];[0, 9]\n")).rows == 2


def test_a_null_among_lists_is_missing(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text('{"y":["a"],"pred":["a"]}\n{"y":null,"pred":[]}\n')
    assert acierto.evaluate(data=path, multilabel=",", missing="drop").to_dict()["dropped"] == 1


@pytest.mark.parametrize("other", ["big\u00a0cat", "big  cat", "big cat."])
def test_labels_that_differ_in_a_space_or_a_full_stop_are_flagged(other):
    result = acierto.evaluate(["big cat", "dog"], [other, "dog"])
    assert "labels_similar" in [finding.code for finding in result.findings]


@pytest.mark.parametrize("error", ["#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"])
def test_a_spreadsheet_error_is_a_missing_label(error, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text(f"y,pred\ncat,cat\ndog,{error}\ndog,dog\n")
    result = acierto.evaluate(data=path, missing="drop")
    assert (result.rows, result.labels) == (2, ("cat", "dog"))
