"""What is said of each slice: its marks, its gaps to the rest, and the rules that it must meet."""

import re

import numpy as np
import pytest

import acierto
from benchmarks.coverage import spots as simulation


def sliced(counts, **options):
    """`counts` gives each slice's tp, fn, fp and tn."""
    cells = {"truth": [1, 1, 0, 0] * len(counts), "predicted": [1, 0, 1, 0] * len(counts)}
    cells |= {"group": np.repeat(list(counts), 4), "n": np.ravel(list(counts.values()))}
    return acierto.evaluate(data=cells, by="group", count="n", **options)


def said(result):
    return " ".join(result.render().split())


def rows_of_first_table(result):
    table = result.render().split("weakest first in")[1].split("\n\n")[0]
    return {line.split()[0]: line for line in table.splitlines() if re.search(r"\d\.\d{3}", line)}


USUAL = (400, 100, 50, 450)


def test_a_gap_has_newcombes_interval():
    # Newcombe (1998), example (a): 56/70 less 48/80 is 0.2, from 0.0524 to 0.3339.
    truth, group = [0] * 148 + [1, 2], ["a"] * 70 + ["b"] * 80
    predicted = [0] * 56 + [1] * 14 + [0] * 48 + [1] * 30 + [0, 0]
    first, second = acierto.evaluate(truth, predicted, by=group).to_dict()["slices"]
    gap = first["gaps"]["accuracy"]
    assert [gap["value"], gap["low"], gap["high"]] == pytest.approx([0.2, 0.0524, 0.3339], abs=1e-4)
    assert second["gaps"]["accuracy"]["high"] == pytest.approx(-0.0524, abs=1e-4)


def test_two_classes_have_five_gaps():
    gaps = sliced({"a": (30, 20, 10, 40), "b": USUAL}).to_dict()["slices"][0]["gaps"]
    assert {name: gap["value"] for name, gap in gaps.items()} == pytest.approx(
        {
            "accuracy": 0.7 - 0.85,
            "recall": 0.6 - 0.8,
            "fpr": 0.2 - 0.1,
            "precision": 0.75 - 400 / 450,
            "flag_rate": 0.4 - 0.45,
        }
    )


@pytest.mark.parametrize("design", ["two classes", "30 clusters"])
def test_simulated_gaps_hold_together(design):
    generator = np.random.default_rng(0)
    assert sum(simulation.gaps_hold(generator, design) for _ in range(40)) >= 36


def test_the_mark_stands_by_the_figure_that_fails():
    result = sliced({"a": (400, 100, 250, 250), "b": USUAL, "c": (390, 110, 50, 450)})
    assert "weakest first in specificity" in said(result)
    assert re.search(r"0\.500 +! ", rows_of_first_table(result)["a"])


def test_a_trade_is_not_called_worse():
    result = sliced({"a": (480, 20, 150, 350), "b": USUAL})
    assert [one["only_trades"] for one in result.to_dict()["slices"]] == [True, True]
    assert "trades it there for recall, which is 96.0%, against 80.0%" in said(result)
    assert "is worse than the rest" not in said(result)


@pytest.mark.parametrize("weak", [(3000, 7000, 800, 9200), (0, 150, 0, 2000), (50, 950, 0, 1000)])
def test_a_small_gain_does_not_excuse_a_large_loss(weak):
    result = sliced({"a": weak, "b": (9000, 1000, 1000, 9000)})
    assert not result.to_dict()["slices"][0]["only_trades"]


def test_slices_are_in_order_and_a_named_one_is_listed_and_linked(tmp_path):
    counts = {f"s{n:02}": (390 + n % 20, 110 - n % 20, 50, 450) for n in range(40)}
    result = sliced(counts | {"low": (200, 300, 50, 450), "loud": (410, 90, 300, 200)})
    rows = rows_of_first_table(result)
    recalls = [float(line.split()[2]) for line in rows.values()]
    assert (len(rows), recalls) == (12, sorted(recalls))
    assert "loud" in rows
    result.save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    targets = re.findall(r'<a href="#(slice-\d+)"', page)
    names = [re.search(rf'id="{one}">\s*<th scope="row"><span>(\w+)', page)[1] for one in targets]
    assert names == ["low", "loud"]


def test_the_accuracy_baseline_stands_beside_accuracy():
    score = np.random.default_rng(0).random(200)
    truth = (score + np.arange(200) % 2 / 3 > 0.6).astype(int)
    result = acierto.evaluate(truth, score=score, by=np.arange(200) // 100, metric="roc_auc")
    assert re.search(r"Accuracy +baseline .*AUC", result.render())


def test_each_slice_must_meet_the_rule_and_small_ones_are_listed():
    counts = {"a": (300, 200, 50, 450), "b": USUAL, "c": (350, 150, 0, 9), "rare": (3, 2, 9, 900)}
    result = sliced(counts, require_each="recall>=0.75")
    (gate,) = result.to_dict()["requirements"]
    assert (result.passed, gate["passed"], gate["value"]) == (False, False, 0.6)
    assert gate["failed_slices"] == [{"group": "a"}, {"group": "c"}]
    assert gate["unjudged_slices"] == [{"group": "rare"}]
    assert 'It fails in "a" (0.600) and "c" (0.700).' in said(result)
    assert 'Too few rows to judge recall>=0.75 in "rare".' in said(result)
    # Few positives are no reason not to judge accuracy.
    (gate,) = sliced(counts, require_each="accuracy>=0.6").to_dict()["requirements"]
    assert (gate["passed"], gate["unjudged_slices"]) == (True, [])


def test_a_small_slice_fails_when_its_whole_interval_does():
    assert not sliced({"a": (0, 8, 0, 8), "b": USUAL}, require_each="recall>=0.75").passed


def test_a_rule_that_no_slice_can_be_held_to_fails():
    result = sliced({"a": (4, 0, 0, 4), "b": (5, 0, 0, 5)}, require_each="recall>=0.5")
    assert not result.passed
    assert "no slice has enough rows" in said(result)


@pytest.mark.parametrize(
    ("answer", "options"), [(None, {"missing": "drop"}), (7, {"invalid": "drop"})]
)
@pytest.mark.parametrize("is_file", [False, True])
def test_a_slice_that_lost_every_row_is_listed(answer, options, is_file, tmp_path):
    data = {"g": list("aabb") * 50, "truth": [1, 0] * 100, "predicted": [1, 0, answer, answer] * 50}
    if is_file:
        rows = (f"{g},{t},{'' if p is None else p}" for g, t, p in zip(*data.values(), strict=True))
        (data := tmp_path / "a.csv").write_text("\n".join(["g,truth,predicted", *rows]))
    result = acierto.evaluate(data=data, by="g", require_each="recall>=0.8", **options)
    assert result.to_dict()["requirements"][0]["unjudged_slices"] == [{"g": "b"}]
    assert '"b", where every row was left out' in said(result)


def test_a_slice_with_no_value_says_why():
    result = sliced({"a": (0, 500, 0, 500), "b": USUAL}, require_each="precision>=0.8")
    assert 'cannot be judged in "a": no row was flagged' in said(result)


def test_a_rule_may_be_about_one_class():
    result = sliced({"a": (400, 100, 250, 250), "b": USUAL}, require_each="recall[0]>=0.8")
    (gate,) = result.to_dict()["requirements"]
    assert (gate["value"], gate["failed_slices"]) == (0.5, [{"group": "a"}])


def test_a_plain_rule_says_that_it_is_about_the_whole():
    assert "all the rows together" in said(sliced({"a": USUAL, "b": USUAL}, require="recall>0.5"))


def test_a_rule_for_each_slice_needs_slices():
    with pytest.raises(acierto.InputError, match="there are no slices"):
        acierto.evaluate([0, 1], [0, 1], require_each="recall>=0.5")


def test_a_slice_whose_scores_rank_worse_is_no_trade():
    draws = np.random.default_rng(0)
    truth, is_poor = draws.random((2, 40_000)) < [[0.1], [0.3]]
    logits = draws.normal(np.where(is_poor, 0.7 * truth - 2.6, 1.4 * truth - 2))
    result = acierto.evaluate(truth, score=1 / (1 + np.exp(-logits)), by=is_poor)
    poor = result.to_dict()["slices"][1]
    assert poor["metrics"]["specificity"]["value"] > 0.99
    assert (poor["weak"], poor["only_trades"]) == (True, False)
