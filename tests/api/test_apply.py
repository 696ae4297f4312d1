"""A saved decision, applied to new rows."""

import csv
import json
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pytest

import acierto
from acierto import InputError
from acierto._cli import run
from acierto._sources.files import copied_rows

# Of the 100 rows at each score, that many are positive: the scores are exact probabilities.
SCORE = np.repeat([0.1, 0.3, 0.5, 0.9], 100)
TRUTH = np.tile(np.arange(100), 4) < 100 * SCORE
OLD = {"truth": TRUTH * 1, "score": SCORE, "value": np.full(400, 10.0)}
NEW = {
    "client": ["a", "b", "c", "d", "e", "f"],
    "branch": ["north", "south", "north", "north", "south", "south"],
    "score": [0.5, 0.9, 0.9, 0.3, 0.1, 0.3],
    "value": [10, 1, 20, 100, 10, 10],
}


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def policy(**options):
    """A call pays from a probability of 0.2."""
    return acierto.decide(data=OLD, **{"gain": 10, "cost": 2} | options).policy


def listed(*columns):
    with open("out.csv", encoding="utf-8", newline="") as file:
        return [" ".join(map(row.get, columns)) for row in csv.DictReader(file)]


def applied(chosen=None, data=NEW, **options):
    return acierto.apply(chosen or policy(), data, selected="out.csv", **options)


def test_the_list_is_best_first_with_rank_probability_and_expected_profit():
    result = applied()
    assert listed("client", "rank", "probability", "expected_profit") == [
        *("b 1 0.9 7.0", "c 2 0.9 7.0", "a 3 0.5 3.0", "d 4 0.3 1.0", "f 5 0.3 1.0")
    ]
    assert (result.selected, result.expected.value) == (5, pytest.approx(19))
    assert -10.5 < result.expected.low < 19 < result.expected.high < 40.5


def test_rows_with_their_own_values_are_ranked_by_expected_profit():
    result = applied(policy(gain="value"))
    assert listed("client", "expected_profit") == ["d 28.0", "c 16.0", "a 3.0", "f 1.0"]
    assert result.expected.value == pytest.approx(48)


def test_the_forecast_counts_the_cost_of_the_positives_that_are_left():
    result = applied(policy(cost=4, miss_cost=1), {"score": [0.9, 0.1] * 50})
    assert result.expected.value == pytest.approx(50 * (9 - 4) - 50 * 0.1)


def test_the_forecast_follows_the_outcomes_where_the_scores_are_off():
    bent = acierto.decide(TRUTH, score=SCORE / 2, maximize="precision").policy
    assert applied(bent, {"score": [0.45] * 100}).expected.value == pytest.approx(0.9, abs=0.01)


def test_the_budget_of_the_decision_is_spent_on_the_new_rows_that_pay():
    assert policy(budget=100).predict(0.5) == 0
    result = applied(policy(budget=100))
    assert result.selected == 5
    assert applied(policy(budget=100), budget=1).to_dict()["beyond_budget"] == 4
    assert "rows that tie" in " ".join(applied(budget=1).render().split())


def test_each_group_has_the_budget_and_its_own_ranks():
    groups = applied(budget=2, by="branch").to_dict()["groups"]
    assert listed("client", "rank") == ["c 1", "a 2", "b 1", "f 2"]
    assert [(one["by"], one["rows"], one["selected"]) for one in groups] == [
        *(("north", 3, 2), ("south", 3, 2))
    ]


def test_a_column_gives_each_group_its_budget():
    data = NEW | {"calls": [1, 0, 1, 1, 0, 0]}
    applied(data=data, budget="calls", by="branch")
    assert listed("client") == ["c"]
    with pytest.raises(InputError, match="several budgets"):
        applied(data=data, budget="calls")
    with pytest.raises(InputError, match='two budgets for the group "north"'):
        applied(data=NEW | {"calls": [1, 0, 2, 1, 0, 0]}, budget="calls", by="branch")
    with pytest.raises(InputError, match="no whole number"):
        applied(data=NEW | {"calls": [1.5] * 6}, budget="calls")


@pytest.mark.parametrize("in_file", [False, True])
def test_a_repeated_id_is_listed_once_and_takes_no_budget(in_file):
    data = {"id": [1, 2, 1, None, None], "score": [0.5, 0.3, 0.9, 0.4, 0.4]}
    if in_file:
        Path(data := "new.csv").write_text("id,score\n1,.5\n2,.3\n1.0,.9\n,.4\n,.4\n")
    result = applied(data=data, budget=4)
    assert listed("probability") == ["0.9", "0.4", "0.4", "0.3"]
    assert [f.values["rows"] for f in result.findings if f.code == "rows_repeat"] == [1]
    assert applied(data=data, id=False).selected == 5


def test_a_client_repeats_freely_where_another_id_tells_the_rows_apart():
    data = {"payment_id": [1, 2, 3], "client_id": [7, 7, 8], "score": [0.9] * 3}
    assert applied(data=data).selected == 3
    assert applied(data=data, id="client_id").selected == 2
    assert applied(data={"store_id": [7, 7, 8], "score": [0.9] * 3}).selected == 3


def test_only_a_missing_number_is_passed_over_and_only_on_request():
    new, priced = Path("new.csv"), policy(gain="value")
    new.write_text("id,score,value\n1,.9,\n2,.9,10\n3,NA,10\n4,.1,1\n2,.5,10\n")
    with pytest.raises(InputError, match="line 4"):
        applied(priced, new)
    assert applied(priced, new, missing="drop", all=True).to_dict()["dropped"] == 2
    assert listed("id", "rank", "action") == [
        *("2 1 flag", "4 2 leave", "1  missing", "3  missing", "2  repeated")
    ]
    new.write_text("id,score,value\n1,.9,\n2,.9,ten\n3,.9,5\n")
    with pytest.raises(InputError, match=r"line 3.*ten"):
        applied(priced, new, missing="drop")


def test_a_shift_is_told_from_the_saved_summary():
    saved = json.loads(acierto.decide(data=OLD).render("json"))
    for scores, has_shifted in ((SCORE, False), (SCORE.astype("f4"), False), (SCORE**2, True)):
        codes = [finding.code for finding in applied(saved, {"score": scores}).findings]
        assert ("scores_shifted" in codes) == has_shifted


@pytest.mark.parametrize("target", ["out.csv", "out.tsv"])
@pytest.mark.parametrize("options", [{"all": True, "missing": "drop"}, {"budget": 3}])
def test_a_long_list_is_spelt_as_a_short_one(monkeypatch, target, options):
    texts = ["=1+1", " -2", "\u00a0@x", 'a,"b"', "", "two\nlines", "\tx", "ñ", "#", "it''s", "-x"]
    cells = ", ".join(f"'{text}'" for text in texts)
    score = "if(i = 3, NULL, i / 11)" if "missing" in options else "i / 11"
    duckdb.sql(
        f'SELECT [{cells}][i + 1] AS "=a,b", ({score})::FLOAT AS score, i % 2 = 0 AS "Rank",'
        " if(i = 2, 'nan'::DOUBLE, -i * 1e-7) AS x, DATE '2026-01-01' AS day FROM range(11) t(i)"
    ).write_parquet("new.parquet")
    written = []
    for fewest in (100, 0):
        monkeypatch.setattr(copied_rows, "_FEWEST", fewest)
        acierto.apply(policy(), "new.parquet", selected=target, **options)
        with open(target, encoding="utf-8", newline="") as file:
            written.append(list(csv.reader(file, delimiter="," if "csv" in target else "\t")))
    assert written[0] == written[1]
    assert written[0][0][:6] == ["'=a,b", "score", "Rank", "x", "day", "acierto_rank"]


def test_a_workbook_holds_the_added_figures_as_numbers():
    Path("new.csv").write_text("client,score\n007,0.9\n")
    acierto.apply(policy(), "new.csv", selected="out.xlsx")
    assert list(openpyxl.load_workbook("out.xlsx").active.values)[1] == ("007", 0.9, 1, 0.9, 7)


def test_each_row_gets_its_cheapest_action():
    costs = {0: {"call": 2, "skip": 0}, 1: {"call": 0, "skip": 8}}
    result = applied(acierto.decide(data=OLD, costs=costs).policy)
    assert listed("action") == ["call"] * 4 + ["skip", "call"]
    assert listed("expected_cost")[3:5] == ["1.4", "0.8"]
    assert result.expected.value == pytest.approx((1.0 + 0.2 + 0.2 + 1.4 + 0.8 + 1.4) / 6)


def test_no_output_replaces_the_policy_or_the_rows(capsys):
    acierto.decide(data=OLD).save("policy.csv.json")
    Path("policy.csv.json").rename("policy.txt")
    Path("new.csv").write_text("score\n0.9\n")
    for outputs in ("policy.txt", "new.csv", "a.csv -o policy.txt", "a.csv -o a.csv"):
        assert run(f"apply policy.txt new.csv --selected {outputs}".split()) == 2
    assert not Path("a.csv").exists()
    assert run(["apply", "new.csv", "policy.txt", "--selected", "a.csv"]) == 2
    assert "new.csv holds no policy" in capsys.readouterr().err


@pytest.mark.parametrize("lang", ["en", "es"])
def test_the_report_is_short_and_its_page_names_no_folder(lang, tmp_path):
    result = acierto.apply(policy(), NEW, selected=tmp_path / "out.csv", budget=3, lang=lang)
    assert len(result.render().splitlines()) <= 20
    page = result.render("html")
    assert "out.csv" in page
    assert tmp_path.name not in page


def test_rows_that_tie_keep_their_order_in_a_long_list():
    scores = np.random.default_rng(0).choice([0.3, 0.5, np.nextafter(0.5, 1), 0.9], 5000)
    applied(data={"n": np.arange(5000), "score": scores})
    assert listed("n") == list(map(str, sorted(range(5000), key=lambda at: -scores[at])))


def test_a_code_for_no_score_is_missing():
    points = acierto.decide(data=OLD | {"score": SCORE * 1000}, gain=10, cost=2).policy
    new = {"client": ["a", "b", "c"], "score": [9999, 900, 100]}
    applied(points, new, missing="drop", missing_value="9999")
    assert listed("client") == ["b"]


def test_a_forecast_names_the_prevalence_that_it_supposes():
    result = applied(policy(prevalence=0.05), {"score": SCORE})
    assert "a prevalence of 5%" in " ".join(result.render().split())
    assert "scores_shifted" in [one.code for one in result.findings]


def test_a_tie_that_exceeds_the_budget_is_not_called_a_useless_model():
    text = " ".join(acierto.decide(data=OLD, gain=10, cost=2, budget=3).render().split())
    assert "The best 100 rows tie" in text
    assert "not worth using" not in text
