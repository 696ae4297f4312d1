"""The table and the figure that a paper prints."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn import metrics

import acierto

RANDOM = np.random.default_rng(2)
TRUTH = RANDOM.integers(2, size=600)
STUDY = pd.DataFrame(
    {
        "truth": TRUTH,
        "score": 1 / (1 + np.exp(RANDOM.normal(size=600) - 2 * (TRUTH - 0.5))),
        "patient": np.arange(600) // 2,
        "age": np.repeat(np.tile([39.5, 40, 64, 65, 80], 60), 2),
    }
)
READERS = {name: TRUTH ^ (RANDOM.random(600) < 0.2) for name in ("ana", "ben")}


@pytest.fixture(scope="module")
def by_age():
    return acierto.evaluate(data=STUDY, by="age:40,65", metric="sensitivity")


def axes():
    return Figure().add_subplot()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_ranges_are_closed_below(by_age):
    table = by_age.table("slices")
    assert table["age"] == ["<40", "[40, 65)", ">=65"]
    assert (table["rows"].tolist(), table["clusters"].tolist()) == ([120, 240, 240], [60, 120, 120])
    old = STUDY[STUDY.age >= 65]
    assert table["recall"][2] == pytest.approx(metrics.recall_score(old.truth, old.score >= 0.5))


def test_ranges_come_from_text_arrays_and_tallies_alike(tmp_path):
    (path := tmp_path / "ages.csv").write_text("truth;pred;age\n1;1;39,5\n0;0;40\n1;0;\n0;1;NA\n")
    ages = [39.5, 40, None, float("nan")]
    results = (
        acierto.evaluate(data=path, by="age:40"),
        acierto.evaluate([1, 0, 1, 0], [1, 0, 0, 1], by={"age:40": ages}),
        acierto.evaluate(acierto.tally(data=path, by="age"), by="age:40"),
    )
    for table in (result.table("slices") for result in results):
        assert (table["age"], table["rows"].tolist()) == (["<40", ">=40", None], [1, 1, 2])


@pytest.mark.parametrize(("by", "words"), [("age:65,40", "must rise"), ("site:1", "not a number")])
def test_ranges_that_mean_nothing_are_refused(by, words):
    with pytest.raises(acierto.InputError, match=words):
        acierto.evaluate(data=STUDY.assign(site="north"), by=by)


def test_markdown_and_workbooks_give_each_figure_of_a_slice_its_interval(by_age, tmp_path):
    header = next(line for line in by_age.render("markdown").splitlines() if "clusters |" in line)
    by_age.save(path := tmp_path / "table.xlsx")
    cells = {str(cell.value) for row in openpyxl.load_workbook(path)["4 By age"] for cell in row}
    for name in ("Sensitivity", "Specificity", "F1", "ROC AUC"):
        assert f"| {name} | {name}, 95% interval |" in header.replace(" |  | ", " | ")
        assert sum(text.startswith(f"{name}, 95% interval") for text in cells) == 2
    assert "clusters" in cells


def test_sensitivity_takes_the_place_of_recall(by_age):
    assert "recall" not in by_age.render("markdown").lower()
    assert "exhaustividad" not in by_age.render("markdown", lang="es").lower()
    assert by_age.metrics["recall"] == by_age.metrics["sensitivity"]
    text = acierto.compare(TRUTH, READERS, metric="sensitivity").render("markdown")
    assert (text.count("| Sensitivity |"), text.count("| Specificity |")) == (2, 1)


def test_the_roc_figure_has_those_words_and_its_area(by_age):
    ax = by_age.plot("roc", axes())
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("1 − specificity", "Sensitivity")
    assert f"AUC {metrics.roc_auc_score(TRUTH, STUDY.score):.3f} (" in legend(ax)[0]


def test_labelled_curves_share_one_figure(by_age):
    ax = by_age.plot("precision_recall", axes(), label="first")
    by_age.plot("precision_recall", ax, label="second")
    colours = {line.get_label(): line.get_color() for line in ax.lines}
    assert {"first", "second"} <= set(legend(ax))
    assert colours["first"] != colours["second"]


def test_an_interval_bar_ends_at_its_limits(by_age):
    bar = by_age.plot("metrics", axes()).lines[0]
    assert list(bar.get_xdata()) == [by_age["precision"].low, by_age["precision"].high]
    assert bar.get_solid_capstyle() == "butt"


def test_readers_are_points_on_the_curve_and_agree_by_kappa():
    result = acierto.compare(TRUTH, READERS, score={"model": STUDY.score})
    points = {line.get_label(): line.get_xydata()[0] for line in result.plot("roc", axes()).lines}
    ana = READERS["ana"]
    assert points["ana"] == pytest.approx([ana[TRUTH == 0].mean(), ana[TRUTH == 1].mean()])
    (pair,) = result.to_dict()["agreement"]
    assert pair["kappa"]["value"] == pytest.approx(metrics.cohen_kappa_score(*READERS.values()))
    assert pair["agreement"]["value"] == pytest.approx(np.mean(ana == READERS["ben"]))


def test_ranges_leave_the_seeds_uncut():
    seeds = [STUDY.assign(seed=s, id=STUDY.index, score=STUDY.score**s) for s in (1, 2, 3)]
    result = acierto.evaluate(data=pd.concat(seeds), run="seed", id="id", by="age:2,65")
    each = [metrics.precision_score(TRUTH, one.score >= 0.5) for one in seeds]
    found = result["precision"]
    assert (found.value, found.spread) == pytest.approx((np.mean(each), np.std(each, ddof=1)))


def test_ranges_leave_the_explored_columns_uncut():
    site = np.where((STUDY.score >= 0.5) == TRUTH, "north", "south")
    assert "south" in str(acierto.evaluate(data=STUDY.assign(site=site), by="age:40", explore=True))


@pytest.mark.parametrize("by", [["age:40", "age:65"], ["age", "age:65"]])
def test_a_column_is_cut_once(by):
    with pytest.raises(acierto.InputError, match="given twice"):
        acierto.evaluate(data=STUDY, by=by)


@pytest.mark.parametrize("cluster", [None, "patient"])
@pytest.mark.parametrize("name", ["sensitivity_at_specificity_1", "tpr_at_fpr_0"])
def test_a_level_that_allows_no_error_has_a_value_and_no_interval(name, cluster):
    found = acierto.evaluate(data=STUDY, cluster=cluster)[name]
    above_all = STUDY.score[TRUTH == 1] > STUDY.score[TRUTH == 0].max()
    assert (found.value, found.reason) == (pytest.approx(above_all.mean()), "no_valid_interval")
    both = {"data": STUDY.assign(other=STUDY.score**2), "score": ["score", "other"]}
    change = acierto.compare(**both, cluster=cluster, metric=name)["other"][name]
    assert change.reason == "no_valid_interval"
