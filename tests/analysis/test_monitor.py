import csv
import datetime
import io
import sqlite3

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from statsmodels.stats.proportion import confint_proportions_2indep

import acierto
from acierto import InputError, Tally
from benchmarks.coverage import monitoring


def rows(size, seed, prevalence=0.2, skill=2.0, drift=0.0):
    generator = np.random.default_rng(seed)
    truth = (generator.random(size) < prevalence).astype(int)
    score = expit(generator.normal(skill * (truth - 0.5) + drift)).round(4)
    return pd.DataFrame({"truth": truth, "score": score})


def codes(result):
    return {finding.code for finding in result.findings}


def limits(result):
    return [limit for name in result for limit in (result[name].low, result[name].high)]


THEN = rows(3000, 0)


def test_a_change_in_a_proportion_has_newcombes_limits():
    then = Tally.from_counts(tp=45, fp=10, fn=5, tn=90)
    recall = acierto.monitor(Tally.from_counts(tp=21, fp=9, fn=12, tn=80), reference=then)["recall"]
    expected = confint_proportions_2indep(21, 33, 45, 50, method="newcomb")
    assert (recall.low, recall.high) == pytest.approx(expected)
    assert (recall.verdict, recall.p_value < 0.05) == ("worse", True)


def test_another_mix_is_not_called_a_worse_model():
    then = Tally.from_counts(tp=800, fp=100, fn=200, tn=900)
    result = acierto.monitor(Tally.from_counts(tp=80, fp=190, fn=20, tn=1710), reference=then)
    text = " ".join(str(result).split())
    assert text.startswith("The mix changed, and the model is not shown to be worse")
    assert "At the old mix, precision would be 0.889, against 0.889 then and 0.296 now" in text
    assert result["prevalence"].verdict == "lower"
    assert "prevalence_changed" in codes(result)


def test_scores_that_all_move_up_trade_one_error_for_another():
    result = acierto.monitor(data=rows(3000, 1, drift=1.0), reference=THEN)
    assert str(result).startswith("The model now errs in another way")
    assert "scores_shifted" in codes(result)


def test_the_bank_model_got_worse_while_buyers_rose(shared_data):
    future, past = shared_data / "bank_future.csv", shared_data / "bank.csv"
    result = acierto.monitor("y", score="score_boost", data=future, reference=past)
    assert (round(result["roc_auc"].reference, 2), round(result["roc_auc"].value, 2)) == (0.8, 0.61)
    assert str(result).startswith("The model got worse")
    assert "11% to 31%" in " ".join(str(result).split())


@pytest.mark.parametrize("truth", ["absent", "empty"])
@pytest.mark.parametrize("in_file", [False, True])
def test_without_outcomes_only_the_outputs_are_reported(truth, in_file, tmp_path):
    now = rows(2000, 2, drift=1.5)
    now = now.drop(columns="truth") if truth == "absent" else now.assign(truth=None)
    now.to_csv(tmp_path / "now.csv", index=False)
    data = tmp_path / "now.csv" if in_file else now
    result = acierto.monitor(data=data, reference=THEN)
    assert list(result) == ["flag_rate"]
    assert result["flag_rate"].value == pytest.approx((now.score >= 0.5).mean())
    assert codes(result) == {"scores_shifted", "outcomes_unknown"}
    with pytest.raises(InputError, match="needs outcomes"):
        acierto.monitor(data=data, reference=THEN, fail_if_worse="recall")


def test_a_sure_but_tiny_shift_is_no_finding():
    now = rows(200_000, 3, drift=0.1)[["score"]]
    result = acierto.monitor(data=now, reference=rows(200_000, 4))
    assert result["flag_rate"].verdict == "higher"
    assert codes(result) == {"outcomes_unknown"}


def test_predicted_classes_that_move_are_named():
    then = {"truth": list("abc") * 200, "predicted": list("abc") * 200}
    result = acierto.monitor(data={"predicted": list("aaabc") * 100}, reference=then)
    (moved,) = (one.values for one in result.findings if one.code == "scores_shifted")
    assert (moved["label"], moved["now"]) == ("a", 0.6)


def test_a_margin_needs_the_drop_ruled_out():
    few, many = (Tally.from_counts(tp=9 * n, fp=n, fn=n, tn=9 * n) for n in (3, 3000))
    gate = {"fail_if_worse": "recall", "margin": 0.02}
    assert acierto.monitor(few, reference=many, fail_if_worse="recall").passed
    (doubted,) = acierto.monitor(few, reference=many, **gate).to_dict()["requirements"]
    assert (doubted["passed"], doubted["rows_needed"] > 60) == (False, True)
    tenth = doubted["rows_needed"] // 20 + 1
    enough = Tally.from_counts(tp=9 * tenth, fp=tenth, fn=tenth, tn=9 * tenth)
    assert acierto.monitor(enough, reference=many, **gate).passed
    (hopeless,) = acierto.monitor(many, reference=few, **gate).to_dict()["requirements"]
    assert (hopeless["passed"], hopeless["rows_needed"]) == (False, None)


def test_a_period_is_promised_no_rows_where_the_reference_alone_fails_the_margin():
    # 2 * 4 periods * 9 metrics are 72 tests, so z is 3.39 and Wilson's limit for 900 of 1,000 is
    # 0.928: no new rows can rule out a drop of 0.025. For the whole, z is 2.24 and it is 0.919.
    def side(size):
        return {
            "truth": np.repeat([1, 0], [10 * size, 10 * size]),
            "predicted": np.repeat([1, 0], [9 * size, 11 * size]),
        }

    now = pd.concat(pd.DataFrame(side(10)).assign(month=month) for month in range(4))
    gate = {"fail_if_worse": "recall", "margin": 0.025}
    result = acierto.monitor(data=now, reference=side(100), period="month", **gate)
    whole, *of_periods = result.to_dict()["requirements"]
    assert whole["rows_needed"] > 800
    assert [(one["passed"], one["rows_needed"]) for one in of_periods] == [(False, None)] * 4


def test_repeating_rows_within_clusters_adds_no_evidence():
    then, now = (rows(150, seed).assign(who=range(150)) for seed in (5, 6))
    once = acierto.monitor(data=now, reference=then)["accuracy"]
    repeated = {"data": pd.concat([now] * 10), "reference": pd.concat([then] * 10)}
    clustered = acierto.monitor(**repeated, cluster="who")["accuracy"]
    assert clustered.high - clustered.low == pytest.approx(once.high - once.low, rel=0.05)
    with pytest.raises(InputError, match="both sides"):
        acierto.monitor(data=now, reference=acierto.tally(data=then), cluster="who")


def test_every_kind_of_side_gives_the_same_changes(tmp_path):
    now = rows(500, 7, skill=1.0)
    expected = limits(acierto.monitor(data=now, reference=THEN))
    acierto.tally(data=THEN).save(tmp_path / "then.tally")
    now.to_csv(tmp_path / "now.csv", index=False, quoting=csv.QUOTE_ALL)
    connection = sqlite3.connect(tmp_path / "rows.db")
    THEN.to_sql("past", connection, index=False)
    now.to_sql("present", connection, index=False)
    url = f"sqlite:///{tmp_path / 'rows.db'}"
    for sides in (
        {"data": tmp_path / "now.csv", "reference": tmp_path / "then.tally", "missing": "drop"},
        {"truth": now.truth, "score": now.score, "reference": THEN},
        {"data": connection, "table": "present", "reference": "SELECT * FROM past"},
        {"data": tmp_path / "now.csv", "database": url, "reference": "past"},
    ):
        assert limits(acierto.monitor(**sides)) == pytest.approx(expected)
    connection.close()


def test_the_first_period_that_went_wrong_is_named_and_fails_the_gate():
    months = {"marzo": 0.5, "enero": 2.0, "abril": 0.5, "febrero": 2.0}
    parts = (
        rows(800, at, skill=skill).assign(mes=m) for at, (m, skill) in enumerate(months.items())
    )
    result = acierto.monitor(
        data=pd.concat(parts), reference=THEN, period="mes", fail_if_worse="roc_auc"
    )
    report = result.to_dict()
    assert [one["period"] for one in report["periods"]] == ["enero", "febrero", "marzo", "abril"]
    assert [one["period"] for one in report["requirements"] if not one["passed"]] == [
        None,
        "marzo",
        "abril",
    ]
    assert "It first went wrong in marzo" in " ".join(str(result).split())
    assert result.render("html", lang="es").count("a lo largo del tiempo</h3>") == 3


def periods(values, every=None):
    data = rows(20 * len(values), 8).assign(when=list(values) * 20)
    result = acierto.monitor(data=data, reference=THEN, period="when", every=every)
    return [one["period"] for one in result.to_dict()["periods"]]


@pytest.mark.parametrize(
    ("values", "every", "expected"),
    [
        ([10, 9, 100], None, [9, 10, 100]),
        (["week 10", "week 9"], None, ["week 9", "week 10"]),
        (["Q1 2027", "Q4 2026"], None, ["Q4 2026", "Q1 2027"]),
        (["1T26", "4T25"], None, ["4T25", "1T26"]),
        (["Jan", "Dec", "Nov"], None, ["Nov", "Dec", "Jan"]),
        (["ene-27", "dic-26"], None, ["2026-12", "2027-01"]),
        (["13/01/2026", "02/03/2026", "05/01/2026"], "month", ["2026-01", "2026-03"]),
        (["01/13/2026", "02/03/2026"], "month", ["2026-01", "2026-02"]),
        (["3 de marzo de 2026", "March 4, 2026"], "day", ["2026-03-03", "2026-03-04"]),
        (
            ["2027-01-03T23:59:00", "2026-12-28 08:00", "2027-01-04"],
            "week",
            ["2026-W53", "2027-W01"],
        ),
        ([datetime.date(2026, 2, 1), datetime.date(2026, 1, 31)], "month", ["2026-01", "2026-02"]),
        ([20260201, 20260131], "month", ["2026-01", "2026-02"]),
    ],
)
def test_periods_come_in_the_order_of_time(values, every, expected):
    assert periods(values, every) == expected


@pytest.mark.parametrize(
    ("values", "every", "says"),
    [
        (["01/02/2026", "03/04/2026"], "month", '"%d/%m/%Y" and "%m/%d/%Y"'),
        (["13/02/2026", "02/13/2026"], "month", "No one format"),
        (["W52 25", "W01 26"], None, "no order in time"),
        (["north", "south"], None, "no order in time"),
        (["2026-01-01", "soon"], "day", "not a full date"),
        (["2026-01", "2026-02"], "week", "not a full date"),
        (["2026-01-01", None], None, "empty in 20 rows"),
    ],
)
def test_periods_that_cannot_be_placed_are_refused(values, every, says):
    with pytest.raises(InputError, match=says):
        periods(values, every)


def test_a_steady_year_is_quiet_and_a_drop_of_the_margin_rarely_passes():
    populations = ["scores, 10% positive", "few sets of labels"]
    figures = [*monitoring.one_population(8, populations), *monitoring.drops_of_the_margin(30)]
    assert max(figure.value for figure in figures) <= 0.25


def answers(**cells):
    """ab=100 is a hundred rows of the truth a, predicted as b."""
    return pd.DataFrame([list(pair) for pair in cells], columns=["truth", "predicted"]).loc[
        np.repeat(range(len(cells)), list(cells.values()))
    ]


GOOD = {"aa": 900, "bb": 900, "cc": 900, "ab": 100, "bc": 100, "ca": 100}


@pytest.mark.parametrize("invalid", ["wrong", "drop"])
def test_invalid_answers_are_treated_alike_on_both_sides(invalid):
    data = answers(**GOOD, ax=900)
    result = acierto.monitor(data=data, reference=data, invalid=invalid)
    assert {result[name].difference for name in result} == {0}


def test_a_stray_prediction_hides_no_fall_in_recall():
    now = answers(aa=870, bb=870, cc=870, ab=129, ax=1, bc=130, ca=130)
    assert (
        acierto.monitor(data=now, reference=answers(**GOOD))["balanced_accuracy"].verdict == "worse"
    )


def test_a_class_that_left_neither_hides_nor_fakes_a_fall():
    then = answers(aa=900, ab=100, bb=900, ba=100, cc=100, ca=900)
    change = acierto.monitor(data=answers(aa=600, ab=400, bb=600, ba=400), reference=then)
    assert change["balanced_accuracy"].difference == pytest.approx(-0.3)
    only_hard = answers(cc=100, ca=900).assign(month=1)
    same = acierto.monitor(data=only_hard, reference=then, period="month").to_dict()
    assert same["periods"][0]["changes"]["balanced_accuracy"]["difference"] == 0


def test_one_class_that_falls_while_others_rise_is_named():
    then = answers(aa=700, ab=300, bb=700, bc=300, cc=900, ca=100)
    now = answers(aa=950, ab=50, bb=950, bc=50, cc=400, ca=600)
    text = " ".join(str(acierto.monitor(data=now, reference=then)).split())
    assert text.startswith(
        'The model got worse on 1 class: the recall of "c" fell from 0.900 to 0.400'
    )


def test_scores_that_are_no_probabilities_are_compared_by_their_ranking():
    logits = THEN.assign(score=10 * THEN.score - 5, month=np.arange(len(THEN)) % 2)
    result = acierto.monitor(data=logits, reference=logits, period="month")
    assert list(result) == ["roc_auc", "average_precision", "prevalence"]
    assert result["prevalence"].value == THEN.truth.mean()


def test_sets_of_labels_with_an_empty_truth_have_no_outcomes(tmp_path):
    (tmp_path / "then.csv").write_text("truth,pred\n" + "a|b,a|b\nb,b\n" * 50)
    (tmp_path / "now.csv").write_text("id,truth,pred\n" + "".join(f"{n},,a|b\n" for n in range(50)))
    result = acierto.monitor(
        data=tmp_path / "now.csv", reference=tmp_path / "then.csv", multilabel="|"
    )
    assert (list(result), codes(result)) == ([], {"outcomes_unknown", "scores_shifted"})
    assert "no outcomes yet" in result.render("html")


@pytest.mark.parametrize("truth_apart", [False, True])
def test_a_period_that_lost_every_row_is_named(tmp_path, truth_apart):
    now = rows(300, 1).assign(id=range(300), day=["2026-04-09", "2026-05-02", "2026-06-30"] * 100)
    is_known = (now.day < "2026-06") & (now.id > 5)
    options = {"reference": rows(300, 2), "period": "day", "every": "month", "missing": "drop"}
    if truth_apart:
        now[is_known][["id", "truth"]].to_csv(tmp_path / "truth.csv", index=False)
        now.drop(columns="truth").to_csv(tmp_path / "now.csv", index=False)
        options |= {"data": tmp_path / "now.csv", "truth_file": tmp_path / "truth.csv", "id": "id"}
    else:
        options["data"] = now.assign(truth=now.truth.where(is_known))
    result = acierto.monitor(**options)
    assert [one["period"] for one in result.to_dict()["periods"]] == ["2026-04", "2026-05"]
    (told,) = (one for one in result.findings if one.code == "outcomes_unknown")
    assert str(told).startswith('"2026-06" is not judged')


def by_label(side, **labels):
    return {f"{side}_{label}": values * 50 for label, values in labels.items()}


def test_columns_for_each_label_are_followed_with_no_outcomes_and_must_match():
    predicted = by_label("pred", a=[1, 0, 1, 0], b=[0, 1, 1, 0], c=[1, 0, 0, 0])
    then = by_label("true", a=[1, 0, 1, 1], b=[0, 1, 1, 0], c=[1, 0, 0, 1]) | predicted
    assert codes(acierto.monitor(data=predicted, reference=then)) == {"outcomes_unknown"}
    moved = predicted | by_label("pred", c=[1, 1, 1, 1])
    assert "scores_shifted" in codes(acierto.monitor(data=moved, reference=then))
    for now in (then, predicted):
        without_c = {name: values for name, values in now.items() if not name.endswith("_c")}
        with pytest.raises(InputError, match='Only one side has columns for "c"'):
            acierto.monitor(data=without_c, reference=then)


def test_fewer_labels_in_a_row_are_another_mix_and_no_worse_a_model():
    # Each true label is found and half of the others are flagged, then and now.
    then = by_label("true", a=[1, 1, 1, 1], b=[1, 1, 0, 0])
    then |= by_label("prob", a=[0.9, 0.9, 0.9, 0.9], b=[0.9, 0.9, 0.9, 0.1])
    now = by_label("true", a=[1, 1, 0, 0], b=[0, 0, 1, 1])
    now |= by_label("prob", a=[0.9, 0.9, 0.9, 0.1], b=[0.9, 0.1, 0.9, 0.9])
    result = acierto.monitor(data=now, reference=then)
    assert result["precision_micro"].difference == pytest.approx(4 / 6 - 6 / 7)
    assert result.render().startswith("The mix changed, and the model is not shown to be worse")


def test_a_models_own_label_is_not_taken_for_the_outcomes():
    then, now = rows(200, 1), rows(200, 2)
    own = pd.DataFrame({"label": (now.score >= 0.5).astype(int), "score": now.score})
    with pytest.raises(InputError, match="may or may not hold their outcomes"):
        acierto.monitor(data=own, reference=then)
    assert "outcomes_unknown" in codes(acierto.monitor("truth", data=own, reference=then))
    awaited = now.assign(target=now.truth, truth=None)
    assert "outcomes_unknown" in codes(acierto.monitor(data=awaited, reference=then))


@pytest.mark.parametrize("name", ["class", "label", "target", "y", "Gold"])
def test_a_feature_with_a_name_like_the_truths_is_not_taken_for_the_outcomes(name):
    then, now = (
        rows(200, seed).rename(columns={"truth": "churn"}).assign(**{name: [0, 1] * 100})
        for seed in (1, 2)
    )
    reference = acierto.tally("churn", score="score", data=then)
    with pytest.raises(InputError, match=f'no column "churn", and "{name}" may or may not'):
        acierto.monitor(data=now.drop(columns="churn"), reference=reference)
    advised = acierto.monitor("churn", data=now.drop(columns="churn"), reference=reference)
    assert "outcomes_unknown" in codes(advised)


def lost_periods(result):
    return {f.code: f.values["periods"] for f in result.findings if "periods" in f.values}


WEEKS = ["w1"] * 20 + ["w2"] * 20
TWO_WEEKS = {"truth": ["a", "b"] * 20, "predicted": ["a", "b"] * 20, "week": WEEKS}


def test_a_period_of_arrays_with_no_outcomes_is_named():
    truth = ["a", "b"] * 10 + [None] * 20
    arrays = {"predicted": TWO_WEEKS["predicted"], "period": TWO_WEEKS["week"]}
    result = acierto.monitor(truth, **arrays, reference=TWO_WEEKS, missing="drop")
    assert lost_periods(result) == {"outcomes_unknown": ["w2"]}


def test_a_period_of_nothing_but_invalid_answers_is_named():
    now = TWO_WEEKS | {"predicted": ["a", "b"] * 10 + ["timeout"] * 20}
    result = acierto.monitor(data=now, reference=TWO_WEEKS, period="week", invalid="drop")
    assert lost_periods(result) == {"invalid_predictions": ["w2"]}


@pytest.mark.parametrize("is_piped", [False, True])
def test_groups_that_the_truth_file_lacks_are_named(tmp_path, monkeypatch, is_piped):
    table = pd.DataFrame(TWO_WEEKS).assign(id=range(40))
    table.drop(columns="truth").to_csv(path := tmp_path / "now.csv", index=False)
    table[["id", "truth"]][:20].to_csv(tmp_path / "truth.csv", index=False)

    def options():
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
        joined = {"truth_file": tmp_path / "truth.csv", "id": "id", "missing": "drop"}
        return {"data": "-" if is_piped else path, **joined}

    result = acierto.monitor(**options(), reference=TWO_WEEKS, period="week")
    assert lost_periods(result) == {"outcomes_unknown": ["w2"]}
    result = acierto.evaluate(**options(), by="week", require_each="accuracy>=0.5")
    assert {"week": "w2"} in result.to_dict()["requirements"][0]["unjudged_slices"]


def test_numbered_periods_of_a_file_are_not_taken_for_lost(tmp_path):
    pd.DataFrame(TWO_WEEKS | {"week": [1, 1, 2, 2] * 10}).to_csv(
        path := tmp_path / "now.csv", index=False
    )
    assert not lost_periods(acierto.monitor(data=path, reference=TWO_WEEKS, period="week"))


def test_a_lost_period_of_a_file_is_spelt_as_the_others_are(tmp_path):
    now = TWO_WEEKS | {"truth": ["a", "b"] * 10 + [None] * 20, "week": [1] * 20 + [2] * 20}
    pd.DataFrame(now).to_csv(path := tmp_path / "now.csv", index=False)
    result = acierto.monitor(data=path, reference=TWO_WEEKS, period="week", missing="drop")
    assert [one["period"] for one in result.to_dict()["periods"]] == [1]
    assert lost_periods(result) == {"outcomes_unknown": [2]}


def test_a_period_of_weight_zero_is_named():
    weighted = TWO_WEEKS | {"w": [1] * 20 + [0] * 20}
    result = acierto.monitor(data=weighted, reference=weighted, period="week", weight="w")
    assert lost_periods(result) == {"outcomes_unknown": ["w2"]}
    assert '"w2" is not judged, since every row there has weight 0' in str(result)
    result = acierto.evaluate(data=weighted, by="week", weight="w", require_each="accuracy>=0.5")
    assert {"week": "w2"} in result.to_dict()["requirements"][0]["unjudged_slices"]
    assert "every slice" not in str(result)


@pytest.mark.parametrize(
    ("written", "every", "judged"),
    [
        (["Oct", "Nov", "Jan", "Dec"], None, ["Oct", "Nov", "Jan"]),
        (["01/02/2026", "02/02/2026", "01/01/2026", "13/03/2026"], "month", ["2026-01", "2026-02"]),
    ],
)
def test_dropped_rows_still_tell_how_to_read_the_dates(written, every, judged):
    now = TWO_WEEKS | {"truth": ["a", "b"] * 15 + [None] * 10, "week": np.repeat(written, 10)}
    options = {"period": "week", "every": every, "missing": "drop"}
    result = acierto.monitor(data=now, reference=TWO_WEEKS, **options)
    assert [one["period"] for one in result.to_dict()["periods"]] == judged


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"cluster": "who"}])
@pytest.mark.parametrize("is_multilabel", [False, True])
def test_a_period_whose_predicted_classes_moved_is_named(options, is_multilabel):
    def side(answers):
        cells = [[one] for one in answers] if is_multilabel else answers
        places = np.arange(len(answers))
        return {"predicted": cells, "w": 1 + places // 3 % 2, "who": places // 2}

    then, steady = side(list("abc") * 300), list("abc") * 100
    # Month 7 takes "a" from a third to all, but the year's share only to 39%.
    now = side(steady * 6 + ["a"] * 300 + steady * 5) | {"month": np.repeat(range(1, 13), 300)}
    reference = then | {"truth": then["predicted"]}
    result = acierto.monitor(data=now, reference=reference, period="month", **options)
    assert lost_periods(result) == {"scores_shifted": [7]}
    assert "Its outputs first moved in 7." in str(result)


@pytest.mark.parametrize("positive", ["yes", "no"])
@pytest.mark.parametrize(("answer", "option"), [("junk", "invalid"), (None, "missing")])
def test_an_unusable_answer_is_not_flagged(answer, option, positive):
    now = {"predicted": ["yes"] * 30 + ["no"] * 50 + [answer] * 20}
    then = now | {"truth": ["yes", "no"] * 50}
    result = acierto.monitor(data=now, reference=then, positive=positive, **{option: "wrong"})
    flagged = 0.3 if positive == "yes" else 0.5
    assert (result["flag_rate"].reference, result["flag_rate"].value) == (flagged, flagged)
    text = " ".join(str(result).split())
    assert "In the flag rate they count as not flagged" in text
    known = acierto.monitor(data=then, reference=then, positive=positive, **{option: "wrong"})
    assert known["flag_rate"].value == flagged
    assert known["accuracy"].value == 0.4  # 15 of 30 and 25 of 50; the other 20 are errors


@pytest.mark.parametrize("kept", ["a", "b"])
def test_balanced_accuracy_of_one_class_of_two_is_not_tested(kept):
    both = answers(aa=60, ab=40, bb=99, ba=1)
    one = both[both.truth == kept]
    options = {"positive": "a", "fail_if_worse": "balanced_accuracy"}
    for now, then in ((one, both), (both, one)):
        result = acierto.monitor(data=now, reference=then, **options)
        assert (result["balanced_accuracy"].reason, result.passed) == ("one_true_class", False)
    year = pd.concat([both.assign(month=1), one.assign(month=2)])
    gates = acierto.monitor(data=year, reference=both, period="month", **options).to_dict()
    assert [gate["period"] for gate in gates["requirements"] if not gate["passed"]] == [2]


@pytest.mark.parametrize("has_outcomes", [True, False])
def test_predictions_are_not_ignored_because_the_reference_has_only_scores(has_outcomes):
    now = THEN if has_outcomes else THEN.drop(columns="truth")
    with pytest.raises(InputError, match=r"not made at 0\.5"):
        acierto.monitor(data=now.assign(pred=1 * (now.score >= 0.8)), reference=THEN)
    alike = acierto.monitor(data=now.assign(pred=1 * (now.score >= 0.5)), reference=THEN)
    assert alike["flag_rate"].difference == 0


def test_predictions_beside_the_scores_of_many_classes_are_the_ones_judged():
    then = pd.DataFrame({"truth": list("abc") * 20})
    then = then.assign(**{f"prob_{c}": np.where(then.truth == c, 0.8, 0.1) for c in "abc"})
    accuracy = acierto.monitor(data=then.assign(pred="a"), reference=then)["accuracy"]
    assert (accuracy.reference, accuracy.value) == pytest.approx((1, 1 / 3))


def test_the_references_count_column_counts_rows_with_no_outcomes_too():
    then = {"truth": [1, 1, 0, 0], "pred": [1, 0, 1, 0], "n": [200, 50, 40, 710]}
    result = acierto.monitor(data={"pred": [1, 0], "n": [240, 760]}, reference=then)
    assert (result.to_dict()["rows"], result["flag_rate"].value) == (1000, 0.24)


def test_a_class_that_falls_in_one_period_is_named():
    cells = {c + c: 24 for c in "abcdefghij"} | {c + "a": 6 for c in "bcdefghij"} | {"ab": 6}
    then, bad = answers(**cells), answers(**cells | {"aa": 0, "ab": 30})
    year = pd.concat([(bad if month == 6 else then).assign(month=month) for month in range(1, 7)])
    text = " ".join(str(acierto.monitor(data=year, reference=then, period="month")).split())
    assert text.startswith(
        'The model got worse on 1 class in 6, the latest period: the recall of "a" fell from 0.800'
    )


def test_a_period_that_lacks_a_class_says_what_that_does_to_averages():
    then = answers(**GOOD)
    year = pd.concat([then.assign(month=1), then[then.truth != "c"].assign(month=2)])
    text = " ".join(str(acierto.monitor(data=year, reference=then, period="month")).split())
    assert 'The true classes in "2" are not the reference' in text


def test_weights_on_one_side_alone_get_a_warning():
    data = THEN.assign(w=1 + THEN.truth)
    plain, weighted = (acierto.tally(data=data, weight=weight) for weight in (None, "w"))
    assert "The reference is weighted" in str(acierto.monitor(plain, reference=weighted))
    assert "The new rows are weighted" in str(acierto.monitor(weighted, reference=plain))
    assert "columns_unused" not in codes(acierto.monitor(weighted, reference=weighted))


def test_a_period_of_empty_sets_may_await_its_outcomes():
    then = {"truth": [["a"], ["a", "b"]] * 20, "predicted": [["a"], ["b"]] * 20}
    now = then | {"truth": then["truth"][:20] + [[]] * 20, "week": WEEKS}
    gate = {"fail_if_worse": "hamming_loss", "margin": 0.9}
    result = acierto.monitor(data=now, reference=then, period="week", **gate)
    assert lost_periods(result) == {"outcomes_unknown": ["w2"]}
    assert [one["period"] for one in result.to_dict()["requirements"] if not one["passed"]] == [
        "w2"
    ]


def test_answers_that_leave_every_class_have_moved():
    # Each class loses five points, and no class gains them.
    then = answers(aa=4000, bb=4000, cc=4000)
    now = {"predicted": list("abc") * 3400 + ["timeout"] * 1800}
    assert "scores_shifted" in codes(acierto.monitor(data=now, reference=then, invalid="wrong"))


@pytest.mark.parametrize("ending", ["", "\n\n"])
def test_empty_cells_that_end_a_file_of_one_column_are_rows(tmp_path, ending):
    (path := tmp_path / "now.csv").write_text("predicted\n" + "a\nb\n" * 10 + '""\n' * 30 + ending)
    report = acierto.monitor(data=path, reference=TWO_WEEKS, missing="drop").to_dict()
    assert (report["rows"], report["dropped"]) == (20, 30)


def test_balanced_accuracy_far_in_the_tail_has_the_limits_of_its_draws():
    hits, rows, tail = np.array([45, 20, 8]), np.array([50, 30, 20]), 0.0004
    truth = np.repeat([0, 1, 2], rows)
    is_hit = np.concatenate([np.arange(n) < x for x, n in zip(hits, rows, strict=True)])
    predicted = np.where(is_hit, truth, (truth + 1) % 3)
    found = acierto.evaluate(truth, predicted, confidence=1 - 2 * tail)["balanced_accuracy"]
    draw = np.random.default_rng(0).beta
    worse = draw(hits, rows - hits + 0.5, (500_000, 3)).mean(axis=1)
    better = draw(hits + 0.5, rows - hits, (500_000, 3)).mean(axis=1)
    limits = np.quantile(worse, tail), np.quantile(better, 1 - tail)
    assert (found.low, found.high) == pytest.approx(limits, abs=0.02)
