import io
import re
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score, roc_curve

import acierto

pytestmark = pytest.mark.filterwarnings("error")

TRUTH, SCORE = [1, 0, 1, 0, 0], [0.9, 0.8, 0.6, 0.3, 0.1]


def plotted(result, kind, **options):
    return result.plot(kind, Figure().add_subplot(), **options)


def line(ax, label):
    (found,) = (one for one in ax.lines if one.get_label().partition(": AUC")[0] == label)
    return found.get_xydata()


def texts_drawn(ax):
    drawing = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(drawing, format="svg")
    return [one.text for one in ElementTree.fromstring(drawing.getvalue()).findall(".//{*}text")]


def test_roc_is_scikit_learns():
    ax = plotted(acierto.evaluate(TRUTH, score=SCORE), "roc")
    fpr, tpr, _ = roc_curve(TRUTH, SCORE, drop_intermediate=False)
    assert set(map(tuple, line(ax, "model"))) == set(zip(fpr, tpr, strict=True))
    assert line(ax, "threshold 0.5").tolist() == [[1 / 3, 1]]


def test_a_thinned_curve_keeps_its_area(samples):
    rows = samples.draw_rows(200_000)
    result = acierto.evaluate(rows.truth, score=rows.score, weight=rows.weight)
    across, up = line(plotted(result, "roc"), "model").T
    area = roc_auc_score(rows.truth, rows.score, sample_weight=rows.weight)
    assert len(across) < 350
    assert np.trapezoid(up, across) == pytest.approx(area, abs=1e-4)


def test_precision_recall_has_its_prevalence_line():
    ax = plotted(acierto.evaluate(TRUTH, score=SCORE), "precision_recall")
    assert line(ax, "random").tolist() == [[0, 0.4], [1, 0.4]]
    assert line(ax, "model")[:4].tolist() == [[0, 1], [0.5, 1], [0.5, 0.5], [1, 2 / 3]]


def test_gain_and_profit_are_against_the_rows_flagged():
    decision = acierto.decide(TRUTH, score=SCORE, gain=10, cost=3, miss_cost=1, budget=4)
    assert line(plotted(decision, "gain"), "model")[2].tolist() == [0.4, 0.5]
    ax = plotted(decision, None)
    assert line(ax, "model").tolist() == [[0, -2], [1, 6], [2, 3], [3, 11], [4, 8], [5, 5]]
    assert line(ax, "recommended").tolist() == [[3, 11]]
    assert line(ax, "random").tolist() == [[0, -2], [5, 5]]
    assert line(ax, "budget")[0, 0] == 4


def test_calibration_is_scikit_learns(samples):
    observed, given = calibration_curve(samples.rows.truth, samples.rows.score, n_bins=10)
    points = line(plotted(samples.result("slices"), "calibration"), "model, 95% interval")
    assert points == pytest.approx(np.column_stack([given, observed]))


def test_score_distributions_keep_infinite_scores_in_their_end_bins(samples):
    negatives, positives = plotted(samples.result("infinite"), "scores").patches
    shares, edges, _ = negatives.get_data()
    score = np.r_[np.inf, -np.inf, samples.rows.margin[2:]][samples.rows.truth == 0]
    counts, _ = np.histogram(score.clip(edges[0], edges[-1]), edges)
    assert shares == pytest.approx(counts / len(score))
    assert positives.get_data().values.sum() == pytest.approx(1)


def test_the_matrix_has_the_truth_in_rows_and_speaks_the_language(samples):
    ax = plotted(samples.result("labels"), "confusion", lang="es")
    counts = {one.get_position(): one.get_text() for one in ax.texts if one.get_text().isdigit()}
    assert counts == {(0, 0): "70", (1, 0): "10", (0, 1): "15", (1, 1): "5"}
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Predicción", "Clase real")


def test_a_partial_matrix_says_so(samples):
    assert "10 of 1,000 classes" in plotted(samples.result("thousand"), None).get_title("left")


def test_labels_that_differ_only_in_the_middle_stay_apart(samples):
    ax = plotted(samples.result("long_labels"), "confusion")
    assert [one.get_text() for one in ax.get_yticklabels()] == [f"…{c}…" for c in "abcdefghij"]


def test_differences_are_the_rival_less_the_reference():
    ax = plotted(acierto.compare(TRUTH, {"old": [0] * 5, "new": TRUTH}), "differences")
    figures = {
        label.get_text(): text.get_text()
        for label, text in zip(ax.get_yticklabels(), ax.texts, strict=True)
    }
    assert (figures["Accuracy"], figures["Recall"]) == ("+0.400", "+1.000")


@pytest.mark.parametrize("kind", ["confusion", "classes", "roc"])
def test_dollars_and_underscores_in_labels_stay_text(kind):
    labels = ["$x^2$", "$\\frac{$", "_hidden"]
    result = acierto.evaluate(labels * 2, score=np.tile(np.eye(3), (2, 1)), labels=labels)
    assert set(labels) <= {
        text.partition(": AUC")[0] for text in texts_drawn(plotted(result, kind))
    }


def test_an_unavailable_kind_is_refused_with_the_ones_there_are(samples):
    with pytest.raises(acierto.InputError, match=r'"roc".*"confusion", "metrics"'):
        samples.result("labels").plot("roc")


def test_every_result_makes_a_sheet_that_leads_with_its_conclusion(samples, shape, tmp_path):
    result = samples.result(shape)
    result.save(tmp_path / "sheet.svg", lang="es")
    sheet = (tmp_path / "sheet.svg").read_text(encoding="utf-8")
    first_word = result.render(lang="es").split()[0]
    assert f"{first_word} " in " ".join(
        re.findall("<!--(.*?)-->", sheet)
    )  # how Matplotlib notes a text


@pytest.mark.parametrize(("format", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_images_neither_follow_nor_change_the_users_settings(samples, tmp_path, format, start):
    plain, styled = tmp_path / f"plain.{format}", tmp_path / f"styled.{format}"
    samples.result("labels").save(plain)
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True, "figure.facecolor": "red"}):
        before = matplotlib.rcParams.copy()
        samples.result("labels").save(styled)
        assert dict.__eq__(matplotlib.rcParams, before)
    assert plain.read_bytes().startswith(start)
    assert plain.read_bytes() == styled.read_bytes()


def test_plot_draws_on_the_given_axes_in_the_users_style(samples):
    with matplotlib.rc_context({"font.size": 17}):
        ax = Figure().add_subplot()
        assert samples.result("decision").plot("roc", ax) is ax
    assert ax.xaxis.label.get_fontsize() == 17


def test_no_display_is_needed_and_saving_leaves_pyplot_alone(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "MPLBACKEND"):
        monkeypatch.delenv(name, raising=False)
    script = (
        "import sys, acierto; result = acierto.evaluate([0, 1], [0, 1]); result.save('sheet.png')\n"
        "print('matplotlib.pyplot' in sys.modules, result.plot().get_title('left'))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=tmp_path)
    assert printed == "False Confusion matrix\n"
