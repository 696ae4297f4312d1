import pytest

import acierto
from acierto import InputError

OLD = "id,truth,pred\n1,a,a\n2,a,b\n3,b,a\n4,b,b\n"  # two of four
NEW = "id,truth,pred\n4,b,b\n3,b,b\n2,a,b\n1,a,a\n"  # three of four
BARE_OLD, BARE_NEW = "id,pred\n1,a\n2,b\n3,a\n4,b\n", "id,guess\n4,b\n3,b\n2,b\n1,a\n"
KEY = "id,truth\n2,a\n1,a\n4,b\n3,b\n"


def accuracies(files, model="new", **options):
    found = acierto.compare(data=files, **options)[model]["accuracy"]
    return found.reference, found.value


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        (OLD, NEW, None),
        (OLD, BARE_NEW, None),
        (BARE_OLD, NEW, None),
        (BARE_OLD, BARE_NEW, KEY),
        (OLD, BARE_NEW, KEY),
    ],
)
def test_the_truth_may_be_anywhere(write, old, new, key):
    files = [write(old, "old.csv"), write(new, "new.csv")]
    options = {"truth_file": key and write(key, "key.csv"), "fail_if_worse": "accuracy"}
    assert accuracies(files, id="id", **options) == (0.5, 0.75)


def test_rows_pair_by_position_and_truths_may_be_spelt_apart(write):
    old = write("truth,score\n0,0.1\n1,0.2\n0,0.3\n1,0.9\n", "v1/scores.csv")
    new = write(
        '[{"y": 0.0, "p": 0.1}, {"y": 1.0, "p": 0.8}, {"y": 0, "p": 0.2}, {"y": 1, "p": 0.9}]',
        "v2/scores.json",
    )
    found = acierto.compare(data=[old, new])["v2"]["roc_auc"]
    assert (found.reference, found.value) == (0.75, 1)


def test_a_named_column_is_taken_from_each_file(write):
    old = write("truth,pred,score\n0,0,0.1\n1,1,0.4\n0,0,0.2\n1,1,0.9\n", "old.csv")
    new = write("truth,pred,score\n0,0,0.1\n1,0,0.6\n0,0,0.2\n1,1,0.9\n", "new.csv")
    assert accuracies([old, new]) == (1, 0.75)
    assert accuracies([old, new], score="score") == (0.75, 1)


def test_other_roles_come_from_any_file(write):
    weighted = write("id,guess,w\n4,b,1\n3,b,5\n2,b,1\n1,a,1\n", "new.csv")
    assert accuracies([write(OLD, "old.csv"), weighted], id="id", weight="w") == (2 / 8, 7 / 8)


def test_files_that_hold_every_model_still_stack(write):
    rows = "truth,pred_a,pred_b\nx,x,x\ny,x,y\n"
    files = [write(rows, "jan.csv"), write(rows, "feb.csv")]
    assert acierto.compare(data=files).to_dict()["rows"] == 4
    with pytest.raises(InputError, match="truth_file"):
        acierto.compare(data=files, id="truth")


@pytest.mark.parametrize(
    ("new", "id", "words"),
    [
        (NEW, None, "not in the same order.*id="),
        (NEW.replace("3,b", "3,a"), "id", 'truth of 1 id, such as "3"'),
        (NEW.replace("3,b", "3,"), "id", 'truth of 1 id, such as "3"'),
        ("truth,pred\na,a\nb,b\na,a\nb,b\n", None, "position 2.*3.*id="),
        (NEW + "5,a,a\n", "id", '1 id of .*new.csv is not in .*"5"'),
        (NEW + "1,a,a\n", "id", "repeats 1 id"),
    ],
)
def test_files_that_do_not_pair_are_refused(write, new, id, words):
    with pytest.raises(InputError, match=f"(?s){words}"):
        acierto.compare(data=[write(OLD, "old.csv"), write(new, "new.csv")], id=id)


def test_a_file_is_one_model_only_once(write):
    with pytest.raises(InputError, match="given twice"):
        acierto.compare(data=[write(OLD), write(OLD)])


def test_ids_without_a_truth_are_dropped_only_on_request(write):
    old, new = write(BARE_OLD, "old.csv"), write(BARE_NEW, "new.csv")
    options = {"truth_file": write("id,truth\n3,b\n1,a\n", "key.csv"), "id": "id"}
    with pytest.raises(InputError, match=r"(?s)2 ids of.*missing=.drop"):
        acierto.evaluate(data=old, **options)
    found = acierto.evaluate(data=old, missing="drop", **options).to_dict()
    assert (found["rows"], found["dropped"], found["metrics"]["accuracy"]["value"]) == (2, 2, 0.5)
    assert accuracies([old, new], missing="drop", **options) == (0.5, 1)


def test_truths_agree_under_their_new_names(write):
    files = [write(OLD, "old.csv"), write(NEW.replace(",a", ",0").replace(",b", ",1"), "new.csv")]
    assert accuracies(files, id="id", rename={"0": "a", "1": "b"}) == (0.5, 0.75)


def test_rows_without_a_truth_are_dropped_by_their_counts(write):
    rows, key = write("id,pred,n\n1,a,2\n2,b,3\n3,a,40\n"), write("id,truth\n1,a\n2,b\n", "key.csv")
    found = acierto.evaluate(
        data=rows, truth_file=key, id="id", count="n", missing="drop"
    ).to_dict()
    assert (found["rows"], found["dropped"]) == (5, 40)


def test_scores_are_not_cut_anew_in_silence_where_the_files_hold_predictions(write):
    def release(name, middle):
        return write("truth,pred,score\n" + f"0,0,.2\n1,{middle},.6\n1,1,.9\n" * 20, name)

    old, same, strict = release("old.csv", 1), release("same.csv", 1), release("strict.csv", 0)
    assert acierto.compare(data=[old, strict])["strict"]["recall"].difference == -0.5
    with pytest.raises(acierto.InputError, match="were not made there"):
        acierto.compare(data=[old, strict], score="score", fail_if_worse="recall")
    ranked = acierto.compare(data=[old, strict], score="score", fail_if_worse="roc_auc")
    assert ("columns_unused", "warning") in {(one.code, one.severity) for one in ranked.findings}
    agreed = acierto.compare(data=[old, same], score="score", fail_if_worse="recall")
    assert "columns_unused" not in {one.code for one in agreed.findings}


@pytest.mark.parametrize("truth_apart", [False, True])
def test_a_feature_beside_the_score_is_neither_the_prediction_nor_the_truth(write, truth_apart):
    truth, female = [0, 0, 1, 1] * 10, [0, 1, 1, 0] * 10

    def table(name, **columns):
        rows = zip(range(40), *columns.values(), strict=True)
        return write("\n".join(",".join(map(str, row)) for row in [("id", *columns), *rows]), name)

    outcomes = {} if truth_apart else {"truth": truth}
    old = table("old.csv", **outcomes, score=[0.1, 0.2, 0.8, 0.9] * 10, female=female)
    new = table("new.csv", score=[0.1, 0.2, 0.3, 0.9] * 10, female=female)
    joined = {"id": "id", "truth_file": table("truth.csv", truth=truth) if truth_apart else None}
    assert acierto.compare(data=[old, new], **joined)["new"]["accuracy"].difference == -0.25
    if truth_apart:
        assert acierto.evaluate(data=new, **joined)["accuracy"].value == 0.75


def test_the_class_that_a_score_is_named_after_is_kept(write):
    def scored(name, column, scores):
        rows = (f"{y},{p}\n" for y, p in zip(["no", "no", "yes", "yes"], scores, strict=True))
        return write(f"truth,{column}\n" + "".join(rows) * 10, name)

    old = scored("old.csv", "prob_no", [0.9, 0.8, 0.2, 0.1])
    new = scored("new.csv", "prob_no", [0.9, 0.3, 0.4, 0.1])
    assert acierto.compare(data=[old, new])["new"]["roc_auc"].difference == -0.25
    other = scored("other.csv", "prob_yes", [0.1, 0.7, 0.3, 0.4])
    with pytest.raises(acierto.InputError, match="backwards"):
        acierto.compare(data=[old, other])
    with pytest.raises(acierto.InputError, match="backwards"):
        acierto.monitor(data=old, reference=other)


@pytest.mark.parametrize(
    ("header", "rows", "accuracy"),
    [
        ("answer,prob_0,prob_1", "0,.9,.1 1,.6,.4 1,.3,.7 1,.1,.9", 0.75),  # cut at 0.3
        ("answer,score", "0,.1 0,.2 0,.8 0,.9", 0.5),  # it never says yes
        ("smoker,answer", "1,0 0,0 1,1 0,0", 0.75),  # the truth file has the feature too
        ("label,score", "0,.1 0,.7 1,.6 1,.9", 0.75),  # a copy of the truth
    ],
)
def test_which_column_is_judged_against_a_truth_file(write, header, rows, accuracy):
    truth = write("smoker,label\n" + "1,0\n0,0\n1,1\n0,1\n" * 10, "truth.csv")
    model = write("\n".join([header, *rows.split() * 10]), "model.csv")
    assert acierto.evaluate(data=model, truth_file=truth)["accuracy"].value == accuracy
