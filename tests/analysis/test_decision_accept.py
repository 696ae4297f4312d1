"""Accepting the surest answers."""

import numpy as np
import pytest

import acierto
from benchmarks.coverage import decisions

RULE = "accuracy>=0.9"
# 200 sure answers, all right, and 100 unsure ones, of which half are.
TRUTH = np.arange(300) % 3
PREDICTED = np.where(np.arange(300) < 250, TRUTH, (TRUTH + 1) % 3)
CONFIDENCE = np.repeat([0.9, 0.6], [200, 100])


def test_the_sure_answers_are_accepted_and_each_part_is_judged():
    decision = acierto.decide(TRUTH, PREDICTED, score=CONFIDENCE, accept=RULE)
    data = decision.to_dict()
    assert (decision.threshold, decision.flagged, decision["f1_macro"].value) == (0.9, 200, 1)
    assert data["requirements"][0]["low"] == pytest.approx(200 / (200 + 1.959964**2))  # Wilson's
    assert (data["plans"]["rest"]["flagged"], data["plans"]["rest"]["accuracy"]) == (100, 0.5)
    assert decision.table()["accuracy"] == pytest.approx([1, 250 / 300])
    assert "Accuracy against the share accepted" in decision.render("html")


def test_a_score_for_each_class_gives_the_same_answer():
    scores = np.where(np.eye(3)[PREDICTED], CONFIDENCE[:, None], (1 - CONFIDENCE[:, None]) / 2)
    decision = acierto.decide(TRUTH, score=scores, labels=[0, 1, 2], accept=RULE)
    assert (decision.threshold, decision.flagged) == (0.9, 200)


def test_one_probability_is_sure_at_both_ends():
    score = np.repeat([0.1, 0.4, 0.6, 0.9], [100, 50, 50, 100])
    truth = np.concatenate([[0] * 100, [0, 1] * 50, [1] * 100])
    data = acierto.decide(truth, score=score, accept=RULE).to_dict()
    assert (data["threshold"], data["counts"]) == (0.9, {"tp": 100, "fp": 0, "fn": 0, "tn": 100})


def test_a_rule_may_be_about_one_class():
    # Class 0 is predicted 67 times among the sure answers: too few to promise 0.95.
    passed = [
        acierto.decide(TRUTH, PREDICTED, score=CONFIDENCE, accept=f"precision[0]>={bound}").passed
        for bound in (0.85, 0.95)
    ]
    assert passed == [True, False]


def test_perfect_answers_promise_nothing_if_they_are_few_or_clustered():
    for rows, cluster in ((slice(20), None), (slice(300), np.arange(300) // 50)):
        decision = acierto.decide(
            TRUTH[rows], PREDICTED[rows], score=CONFIDENCE[rows], cluster=cluster, accept=RULE
        )
        data = decision.to_dict()
        assert (decision.passed, decision.flagged, data["requirements"][0]["passed"]) == (
            False,
            0,
            False,
        )
        assert data["plans"]["closest"]["threshold"] == 0.9


def test_answers_that_are_no_class_are_never_accepted(tmp_path):
    names = np.array(["card", "loan", "refund", "no idea"])
    old = {
        "truth": names[np.append(TRUTH, [0] * 5)],
        "predicted": names[np.append(PREDICTED, [3] * 5)],
        "confidence": np.append(CONFIDENCE, [0.99] * 5),
    }
    new, out = tmp_path / "new.csv", tmp_path / "out.csv"
    new.write_text("predicted,confidence\ncard,0.91\nno idea,1\nloan,0.89\n,\nLOAN_1,0.95\n")
    decision = acierto.decide(
        data=old, invalid="wrong", rename={"LOAN_1": "loan"}, accept=RULE, apply=new, selected=out
    )
    assert (decision.flagged, decision.to_dict()["plans"]["rest"]["flagged"]) == (200, 105)
    header, *rows = out.read_text().split()
    assert header == "predicted,confidence,rank,probability"
    assert rows == ["LOAN_1,0.95,1,0.95", "card,0.91,2,0.91"]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"budget": 5}, "cannot be used with budget="),
        ({"prevalence": 0.1}, "cannot be used with prevalence="),
        ({"accept": "f1_macro>=0.9"}, "proportion"),
        ({"accept": "precision>=0.9"}, "needs a class"),
        ({"accept": "accuracy.high>=0.9"}, "cautious limit"),
        ({"score": None}, "how sure each answer is"),
    ],
)
def test_what_cannot_be_promised_is_refused(options, why):
    with pytest.raises(acierto.InputError, match=why):
        acierto.decide(TRUTH, PREDICTED, **{"score": CONFIDENCE, "accept": RULE, **options})


def test_luck_among_many_thresholds_makes_no_promise():
    assert decisions.promise_fails("just short", 3000, 1, repeats=150)[0] <= 0.06


def test_the_promise_still_accepts_most_of_what_it_could():
    # The accuracy of the surest share s is 1 - s² / 6, which is 0.95 at s = 0.548.
    assert decisions.promise_fails("rising", 3000, 1, repeats=20)[1] > 0.45


def test_it_seldom_gives_up_half_of_what_it_could_accept():
    assert decisions.gives_up_half(repeats=100) <= 0.2


def text(decision, **options):
    return " ".join(decision.render(**options).split())


def test_the_promise_is_said_in_words():
    decision = acierto.decide(TRUTH, PREDICTED, score=CONFIDENCE, accept=[RULE, "recall[1]>=0.8"])
    assert "at least 90% of the accepted answers will be right" in text(decision)
    assert 'at least 0.8 for recall in class "1"' in text(decision)
    assert "de las respuestas aceptadas serán correctas" in text(decision, lang="es")


@pytest.mark.parametrize("invalid", [None, "wrong", "drop"])
@pytest.mark.parametrize("classes", [2, 3])
def test_sure_answers_that_are_no_class_go_to_people(invalid, classes):
    truth = np.resize(["card", "loan", "refund"][:classes], 220)
    predicted = np.where(np.arange(220) < 200, truth, "no idea")
    options = {"score": np.full(220, 0.9), "score_is_confidence": True, "invalid": invalid}
    shown = text(acierto.decide(truth, predicted, accept=RULE, **options))
    assert shown.startswith("Accept the 200 of 220 answers (91%) with a valid class and")
    assert "no valid class (20) go to people" in shown
    assert "left out" not in shown


@pytest.mark.parametrize(("wrong", "short"), [(30, ["precision", "recall"]), (9, [])])
def test_a_class_far_short_of_the_promise_is_named(wrong, short):
    # Of the 60 answers "c", some belong to "b", which has 40 rows besides.
    rows = {"truth": list("abcb"), "predicted": list("abcc"), "count": [900, 40, 60 - wrong, wrong]}
    decision = acierto.decide(**rows, score=[0.9] * 4, accept=RULE)
    found = [one.values for one in decision.findings if one.code == "class_falls_short"]
    assert [one["kind"] for one in found] == short
    named = [(one["label"], one["value"]) for one in found]
    assert named == [("c", 30 / 60), ("b", 40 / 70)][: len(short)]


def test_new_rows_may_hold_their_scores_in_one_cell(tmp_path):
    old, new, out = (tmp_path / f"{name}.csv" for name in ("old", "new", "out"))
    old.write_text("truth,probability\n" + "0,[0.9 0.1]\n1,[0.1 0.9]\n" * 100)
    new.write_text("name,probability\na,[0.5 0.5]\nb,[0.05 0.95]\n")
    acierto.decide(data=old, accept=RULE, apply=new, selected=out)
    assert out.read_text().splitlines() == [
        "name,probability,rank,acierto_probability",
        "b,[0.05 0.95],1,0.95",
    ]


def test_new_answers_may_come_in_a_list_of_one(tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text(
        "label,prediction,confidence\n" + "a,['a'],0.9\nb,['b'],0.9\nc,['c'],0.9\n" * 40
    )
    options = {"data": rows, "accept": RULE, "apply": rows, "selected": tmp_path / "out.csv"}
    assert (
        acierto.decide("label", "prediction", score="confidence", **options).to_dict()["selected"]
        == 120
    )


@pytest.mark.parametrize("named", [{}, {"score": "score"}])
def test_the_answers_in_the_table_are_judged_and_not_the_score_s_own(tmp_path, named):
    rows, out = tmp_path / "rows.csv", tmp_path / "out.csv"
    rows.write_text("label,prediction,score\n" + "yes,yes,0.95\nno,no,0.05\nyes,dunno,0.95\n" * 40)
    decision = acierto.decide(
        data=rows, accept=RULE, invalid="wrong", apply=rows, selected=out, **named
    )
    assert (decision.flagged, decision.to_dict()["selected"]) == (80, 80)
    assert "dunno" not in out.read_text()


def test_features_of_0_and_1_are_not_taken_for_answers():
    rows = {
        "truth": [0, 1] * 60,
        "score": [0.1, 0.9] * 60,
        "vip": [0, 0, 1] * 40,
        "new": [1, 0, 0] * 40,
    }
    assert acierto.decide(data=rows, accept=RULE).flagged == 120
