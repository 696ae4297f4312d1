"""The sheet of rows to label, and what its labels then give."""

import csv
import pickle
import shlex
from collections import Counter

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import acierto
from acierto._cli import run

ROWS = 3000
_generator = np.random.default_rng(0)
LOGIT = _generator.normal(-2, 2, ROWS)
SCORE = 1 / (1 + np.exp(-LOGIT))
TRUTH, FLAGGED = (_generator.random(ROWS) < SCORE) * 1, (SCORE >= 0.5) * 1
RIVAL = np.where(_generator.random(ROWS) < 0.05, 1 - FLAGGED, FLAGGED)
CHANCES = _generator.dirichlet([0.6, 0.3, 0.2], ROWS)
ANIMALS, MAIL = np.array(["cat", "dog", "sea lion"]), np.array(["spam", "ham"])
DESIGN = ["acierto_stratum", "acierto_weight", "acierto_plan"]
BEST = ANIMALS[CHANCES.argmax(axis=1)]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def planned(columns, budget=200, path="sheet.csv", **options):
    pd.DataFrame({"id": range(ROWS), **columns}).to_csv("rows.csv", index=False)
    result = acierto.plan(data="rows.csv", budget=budget, selected=path, **options)
    return result, pd.read_csv(path) if "csv" in path else pd.read_excel(path, engine="openpyxl")


def filled(sheet, truth, path="sheet.csv", top=None):
    sheet = sheet.assign(truth=pd.Series(truth[sheet.id], dtype=object)[:top])
    (sheet.to_csv if path.endswith("csv") else sheet.to_excel)(path, index=False)
    return sheet


@pytest.mark.parametrize(
    ("columns", "labels", "positive"),
    [
        ({"score": SCORE}, [0, 1], 1),
        ({"pred": FLAGGED}, [0, 1], 1),
        ({"pred": MAIL[1 - FLAGGED], "score": SCORE}, ["ham", "spam"], "spam"),
        ({"pred": MAIL[FLAGGED]}, ["ham", "spam"], "ham"),
        ({"prob_no": 1 - SCORE, "prob_yes": SCORE}, ["no", "yes"], "yes"),
        ({"pred": BEST, "confidence": CHANCES.max(axis=1)}, list(ANIMALS), None),
        (dict(zip(ANIMALS + "_prob", CHANCES.T, strict=True)), list(ANIMALS), None),
        ({"pred_a": FLAGGED, "pred_b": RIVAL}, [0, 1], 1),
    ],
)
def test_the_weights_of_each_stratum_add_up_to_its_rows(columns, labels, positive):
    result, sheet = planned(columns)
    data, strata = result.to_dict(), sheet.groupby("acierto_stratum").acierto_weight
    assert list(sheet) == ["id", *columns, "truth", *DESIGN]
    assert (sheet.id.nunique(), sheet.truth.count(), data["selected"]) == (200, 0, 200)
    assert (data["rows"], data["labels"], data["positive"]) == (ROWS, labels, positive)
    assert strata.size().tolist() == [one["sampled"] for one in data["strata"]]
    assert strata.sum().tolist() == pytest.approx([one["rows"] for one in data["strata"]])
    assert sheet.acierto_weight.sum() == pytest.approx(ROWS)
    assert data["within"] < data["within_at_random"] * 1.1


@pytest.mark.parametrize("path", ["sheet.csv", "sheet.xlsx"])
@pytest.mark.parametrize("top", [200, 80])
def test_a_filled_sheet_gives_the_weighted_figure_with_no_flags(path, top):
    _, sheet = planned({"score": SCORE, "label": None}, path=path)
    known = filled(sheet, TRUTH, path, top)[:top]
    sizes = sheet.groupby("acierto_stratum").acierto_weight.sum()
    weights = known.acierto_stratum.map(sizes / known.acierto_stratum.value_counts())
    expected = f1_score(TRUTH[known.id], FLAGGED[known.id], sample_weight=weights)
    result = acierto.evaluate(data=path)
    assert (result.to_dict()["rows"], result["f1"].value) == (ROWS, pytest.approx(expected))


def test_every_row_of_a_stratum_is_as_likely_to_be_chosen():
    totals = []
    for seed in range(40):
        acierto.plan(score=SCORE, budget=100, selected="sheet.csv", seed=seed)
        sheet = pd.read_csv("sheet.csv")
        totals.append(
            [sheet.acierto_weight @ one[sheet.position] for one in (TRUTH, np.arange(ROWS))]
        )
    errors = np.mean(totals, axis=0) - [TRUTH.sum(), ROWS * (ROWS - 1) / 2]
    assert (np.abs(errors) < 3 * np.std(totals, axis=0) / np.sqrt(40)).all()


def test_the_top_of_a_sheet_holds_its_share_of_every_stratum():
    _, sheet = planned({"score": SCORE})
    whole, top = Counter(sheet.acierto_stratum), Counter(sheet.acierto_stratum[:50])
    assert all(abs(top[stratum] - rows / 4) <= 2 for stratum, rows in whole.items())


def test_the_seed_decides_the_choice():
    first, again, other = (planned({"score": SCORE}, seed=s)[1].id.tolist() for s in (1, 1, 2))
    assert first == again != other


def test_the_labels_go_where_the_metric_needs_them():
    shares = [planned({"pred": FLAGGED}, metric=m)[1].pred.mean() for m in ("precision", "npv")]
    assert shares[0] > 0.8
    assert shares[1] < 0.05


def test_the_rows_on_which_two_models_or_a_judge_disagree_come_first():
    _, sheet = planned({"pred_a": FLAGGED, "pred_b": RIVAL}, 100, metric="accuracy")
    assert (sheet.pred_a != sheet.pred_b).mean() > 0.75
    _, sheet = planned({"pred": FLAGGED, "grader": RIVAL}, 100, judge="grader")
    assert (sheet.pred != sheet.grader).mean() > 2 * (FLAGGED != RIVAL).mean()


def test_a_budget_beyond_the_rows_takes_them_all():
    acierto.plan(score=SCORE[:40], budget=100, selected="sheet.csv")
    sheet = pd.read_csv("sheet.csv")
    assert (sorted(sheet.position), set(sheet.acierto_weight)) == (list(range(40)), {1})


def test_a_small_budget_is_kept_among_many_classes():
    _, sheet = planned({"pred": [f"c{n % 300}" for n in range(ROWS)]}, 10)
    assert (len(sheet), sheet.acierto_weight.sum()) == (10, pytest.approx(ROWS))


def test_a_long_table_is_thinned_without_losing_a_row_or_a_rare_class():
    predicted = np.where(np.arange(300_000) == 299_990, 2, np.arange(300_000) % 2)
    result = acierto.plan(predicted=predicted, budget=30, selected="sheet.csv").to_dict()
    assert sorted(one["rows"] for one in result["strata"]) == [1, 149_999, 150_000]


@pytest.mark.parametrize(("missing", "rows"), [("wrong", ROWS), ("drop", ROWS - 300)])
def test_rows_with_no_answer_are_sampled_unless_dropped(missing, rows):
    answers = np.where(np.arange(ROWS) % 10 == 0, None, BEST)
    _, sheet = planned({"pred": answers}, missing=missing)
    assert sheet.acierto_weight.sum() == pytest.approx(rows)
    with pytest.raises(acierto.InputError, match="line 2"):
        planned({"pred": answers})


def test_one_bad_score_in_a_long_table_is_refused():
    with pytest.raises(acierto.InputError, match="score"):
        acierto.plan(score=np.append(np.tile(SCORE, 20), np.nan), budget=30, selected="sheet.csv")


@pytest.mark.parametrize("classes", [["cat", "dog", "eel"], ["=1+1", "a, b", "c"]])
def test_a_workbook_offers_the_classes_and_can_be_read_back(classes):
    answers = np.array(classes)[CHANCES.argmax(axis=1)]
    planned({"pred": answers}, path="sheet.xlsx")
    book = openpyxl.load_workbook("sheet.xlsx")
    (rule,) = book.active.data_validations.dataValidation
    listed = [row[0] for other in book.worksheets[1:] for row in other.values]
    assert (str(rule.sqref), listed or rule.formula1.strip('"').split(",")) == ("C2:C201", classes)
    for row in book.active.iter_rows(min_row=2):
        row[2].value, row[2].data_type = row[1].value, "s"
    book.save("sheet.xlsx")
    assert acierto.evaluate(data="sheet.xlsx")["accuracy"].value == 1


@pytest.mark.parametrize(
    "flags",
    [
        "--score logit --threshold -1 --metric recall",
        "--predicted a --predicted b",
        "--score 4 --threshold 0 --labels 0,1 --positive 1",
    ],
)
@pytest.mark.parametrize("lang", ["en", "es"])
def test_the_next_command_works(flags, lang, capsys):
    pd.DataFrame({"id": range(ROWS), "a": FLAGGED, "b": RIVAL, "logit": LOGIT}).to_csv(
        "rows.csv", index=False
    )
    assert (
        run(shlex.split(f"plan rows.csv --budget 60 --selected 'a b.csv' {flags} --lang {lang}"))
        == 0
    )
    lines = capsys.readouterr().out.splitlines()
    filled(pd.read_csv("a b.csv"), TRUTH, "a b.csv")
    (command,) = (line for line in lines if line.startswith("  acierto "))
    assert run(shlex.split(command)[1:]) == 0
    assert len(lines) <= 22


def test_a_plan_is_saved_in_every_format_and_never_over_its_sheet():
    result, _ = planned({"pred": np.where(FLAGGED, "<u>", "$x$")}, path="sheet.xlsx")
    for kind in ("html", "md", "json", "xlsx", "svg"):
        pickle.loads(pickle.dumps(result)).save(f"plan.{kind}", lang="es")
    assert "<u>" not in result.render("html")
    with pytest.raises(acierto.InputError):
        result.save("sheet.xlsx")


def test_a_column_called_truth_is_emptied_and_a_sheet_is_not_planned_again():
    planned({"Truth": TRUTH, "score": SCORE})
    with open("sheet.csv", encoding="utf-8") as file:
        assert {row["truth"] for row in csv.DictReader(file)} == {""}
    with pytest.raises(acierto.InputError, match="planned already"):
        acierto.plan(data="sheet.csv", budget=20, selected="again.csv")


@pytest.mark.parametrize(
    ("outputs", "labels"),
    [
        ({"score": CHANCES}, [0, 1, 2]),
        ({"score": pd.DataFrame(CHANCES, columns=ANIMALS)}, list(ANIMALS)),
        ({"predicted": [[answer] for answer in BEST.tolist()]}, list(ANIMALS)),
    ],
)
def test_arrays_of_any_shape_give_a_sheet_that_leads_back_to_them(outputs, labels):
    result = acierto.plan(**outputs, budget=60, selected="sheet.csv")
    assert (result.to_dict()["labels"], pd.read_csv("sheet.csv").position.nunique()) == (labels, 60)


def test_sets_of_labels_are_refused():
    with pytest.raises(acierto.InputError, match="sets of labels"):
        acierto.plan(predicted=[["a", "b"], ["a"]] * 20, budget=10, selected="sheet.csv")


def f1_of(sheet, flagged, truth=TRUTH):
    return f1_score(truth[sheet.id], flagged[sheet.id], sample_weight=sheet.acierto_weight)


@pytest.mark.parametrize("path", ["sheet.csv", "sheet.xlsx"])
@pytest.mark.parametrize(
    ("columns", "options", "flagged", "answers"),
    [
        ({"score": SCORE}, {"threshold": 0.3}, SCORE >= 0.3, TRUTH),
        ({"x": LOGIT, "pred": RIVAL}, {"score": "x", "threshold": -1}, LOGIT >= -1, TRUTH),
        ({"pred": FLAGGED, "b": RIVAL}, {"predicted": 3}, RIVAL, TRUTH),
        ({"pred": FLAGGED, "pred_llm": RIVAL}, {"judge": "pred_llm"}, FLAGGED, TRUTH),
        ({"x": 1 - SCORE}, {"score": {0: "x"}, "positive": 0}, FLAGGED, None),
        ({"pred": MAIL[FLAGGED]}, {"rename": {"ham": "1", "spam": "0"}}, FLAGGED, MAIL[TRUTH]),
    ],
)
def test_a_sheet_is_read_as_it_was_planned(columns, options, flagged, answers, path):
    _, sheet = planned(columns, 60, path, **options)
    filled(sheet[::-1].reset_index(drop=True), TRUTH if answers is None else answers, path)
    expected = f1_of(sheet, 1 - flagged, 1 - TRUTH) if answers is None else f1_of(sheet, flagged)
    assert acierto.evaluate(data=path)["f1"].value == pytest.approx(expected)


def test_a_call_outranks_the_plan_and_another_model_does_not_get_its_threshold():
    _, sheet = planned({"score": SCORE, "other": SCORE**2}, 60, score="score", threshold=0.3)
    filled(sheet, TRUTH)
    pd.DataFrame({"id": range(ROWS), "prob": SCORE**2}).to_csv("new.csv", index=False)
    as_truth = {"truth_file": "sheet.csv", "id": "id"}
    for call, flagged in [
        ({"data": "sheet.csv", "threshold": 0.6}, SCORE >= 0.6),
        ({"data": "sheet.csv", "score": "score"}, SCORE >= 0.3),
        ({"data": "sheet.csv", "score": "other"}, SCORE**2 >= 0.5),
        ({"data": "rows.csv", **as_truth}, SCORE >= 0.3),
        ({"data": "new.csv", **as_truth}, SCORE**2 >= 0.5),
    ]:
        assert acierto.evaluate(**call)["f1"].value == pytest.approx(f1_of(sheet, flagged))


def test_a_monitored_sheet_is_cut_as_its_reference_is():
    sheet = filled(planned({"score": SCORE}, 60, threshold=0.3)[1], TRUTH)
    result = acierto.monitor(data=sheet, reference={"truth": TRUTH, "score": SCORE}, metric="f1")
    assert result["f1"].value == pytest.approx(f1_of(sheet, FLAGGED))


def test_a_sheet_of_two_models_is_compared_with_no_flags():
    _, sheet = planned({"a": FLAGGED, "b": RIVAL}, 60, predicted=["b", "a"])
    filled(sheet, TRUTH)
    difference = f1_of(sheet, FLAGGED) - f1_of(sheet, RIVAL)
    assert acierto.compare(data="sheet.csv")["a"]["f1"].difference == pytest.approx(difference)


def test_a_sheet_that_lost_rows_or_its_plan_is_refused():
    sheet = filled(planned({"score": SCORE}, 60)[1], TRUTH, top=40)
    with pytest.raises(acierto.InputError, match="40 of the 60 rows"):
        acierto.evaluate(data=sheet.dropna())
    for text in (None, "{", "[1]", '{"selected": 60, "threshold": "x"}', '{"selected": null}'):
        with pytest.raises(acierto.InputError, match="how the sheet was planned"):
            acierto.evaluate(data=sheet.assign(acierto_plan=text))


@pytest.mark.parametrize(
    "given",
    [
        {"data": ["old.csv", "new.csv"], "truth_file": "sheet.csv"},
        {"data": ["old_sheet.csv", "new_sheet.csv"]},
        {"data": "long_sheet.csv", "model": "model"},
        {"data": "long.csv", "model": "model", "truth_file": "sheet.csv"},
    ],
)
def test_a_sheet_keeps_its_weights_however_the_models_come(given):
    _, sheet = planned({"old": FLAGGED, "new": RIVAL}, predicted=["old", "new"])
    sheet = filled(sheet, TRUTH)
    sheet.drop(columns=["old", "new"]).to_csv("sheet.csv", index=False)
    for rows, end in ((pd.read_csv("rows.csv"), ""), (sheet, "_sheet")):
        rest = rows.drop(columns=["old", "new"])
        each = {name: rest.assign(predicted=rows[name]) for name in ("old", "new")}
        for name, one in each.items():
            one.to_csv(f"{name}{end}.csv", index=False)
        long = pd.concat(one.assign(model=name) for name, one in each.items())
        long.to_csv(f"long{end}.csv", index=False)
    data = acierto.compare(**given, id="id").to_dict()
    (changes,) = data["models"].values()
    truth, weight = sheet.truth.astype(int), sheet.acierto_weight
    expected = [f1_score(truth, sheet[name], sample_weight=weight) for name in ("old", "new")]
    assert [changes["f1"]["reference"], changes["f1"]["value"]] == pytest.approx(expected)
    assert (data["rows"], data["labelled"]) == (ROWS, 200)


def test_rows_that_a_plan_drops_are_told():
    answers = np.where(np.arange(ROWS) < 30, None, BEST)
    result, _ = planned({"predicted": answers}, missing="drop")
    assert (result.to_dict()["dropped"], result.findings[0].values["rows"]) == (30, 30)


def test_a_count_of_a_sheet_s_own_rows_says_so():
    answers = np.where(np.arange(ROWS) < 30, "no idea", BEST)
    filled(planned({"predicted": answers})[1], BEST)
    (stray,) = (
        one for one in acierto.evaluate(data="sheet.csv").findings if one.code == "never_true"
    )
    assert str(stray).startswith("In the sheet's own rows")
