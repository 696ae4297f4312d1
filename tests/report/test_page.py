"""What the page holds, read as text. test_browser.py has what it does."""

import json
import re
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest

import acierto
from acierto._cli import run


class Element:
    def __init__(self, tag, attributes=()):
        self.tag, self.attributes, self.children = tag, dict(attributes), []

    @property
    def text(self):
        parts = (one if isinstance(one, str) else one.text for one in self.children)
        return " ".join(" ".join(parts).split())

    def all(self, name=None):
        """The descendants with this tag or class."""
        found = []
        for one in self.children:
            if isinstance(one, Element):
                names = (None, one.tag, *one.attributes.get("class", "").split())
                found += [one] * (name in names) + one.all(name)
        return found

    def first(self, name):
        return self.all(name)[0]

    def rows(self):
        return [
            [cell.text for cell in row.children if isinstance(cell, Element)]
            for row in self.all("tr")
        ]


def parsed(html):
    path = [Element("root")]

    class Builder(HTMLParser):
        def handle_starttag(self, tag, attributes):
            path[-1].children.append(element := Element(tag, attributes))
            path.extend([element] * (tag not in ("meta", "input")))

        def handle_endtag(self, tag):
            assert path.pop().tag == tag

        def handle_data(self, data):
            path[-1].children.append(data)

    Builder().feed(html)
    (root,) = path
    return root


def stops_of(html):
    return json.loads(parsed(html).first("script").text)


def test_the_headline_counts_rows_or_money(samples):
    def headline(result):
        return parsed(result.render("html")).first("h1").text

    assert headline(samples.result("labels")) == (
        "This model finds 5 of the 20 positives, with 10 false alarms,"
        " and is not shown to beat guessing."
    )
    truth, models = [0, 0, 1, 1] * 10, {"old": [0, 1, 0, 1] * 10, "new": [0, 0, 1, 1] * 10}
    assert headline(acierto.compare(truth, models)) == (
        '"new" beats "old". It finds 20 of the 20 "1" rows, against 10;'
        " its false alarms are 0, against 10."
    )
    assert headline(acierto.compare(truth, models, gain=10, cost=1)).endswith("180, against 80.")


@pytest.mark.parametrize("lang", ["en", "es"])
def test_every_page_leads_with_the_conclusion_and_refers_to_nothing_outside(samples, shape, lang):
    page = parsed(samples.page(shape, lang))
    verdict = samples.result(shape).render(lang=lang).splitlines()[0]
    assert len(page.first("h1").text) > 30
    assert "".join(verdict.split()) in "".join(page.first("main").text.split())[:400]
    assert page.first("html").attributes["lang"] == lang
    attributes = [pair for element in page.all() for pair in element.attributes.items()]
    ids = [value for key, value in attributes if key == "id"]
    targets = [value for key, value in attributes if key in ("href", "src", "clip-path")]
    assert len(ids) == len(set(ids))
    assert {re.sub(r"^(url\()?#|\)$", "", target) for target in targets} <= set(ids)
    assert [key for key, _ in attributes if key == "style" or key.startswith("on")] == []
    assert not re.search(r"\bnan\b", page.first("main").text + str(attributes), re.IGNORECASE)
    assert "_" not in page.first("footer").all("p")[1].text, "a method has no name in words"


def test_the_matrix_has_titled_axes_counts_and_shares_of_each_row(samples):
    matrix = parsed(samples.page("labels")).first("matrix")
    assert matrix.rows() == [
        ["", "Predicted"],
        ["Truth", "0", "1"],
        ["0", "70 88% rightly left", "10 12% false alarms"],
        ["1", "15 75% missed", "5 25% found"],
    ]
    assert [cell.text.split()[0] for cell in matrix.all("right")] == ["70", "5"]
    tn, fp, fn, tp = (float(tint.attributes["opacity"]) for tint in matrix.all("rect"))
    assert tn > fn > tp > fp  # as their shares are, although 5 is less than 10


def test_the_matrix_follows_a_positive_class_that_comes_first():
    result = acierto.decide(list("aabbb"), score=[9, 1, 8, 2, 3], positive="a", budget=1)
    for matrix in parsed(result.render("html")).all("matrix"):
        assert matrix.rows()[2:] == [
            ["a", "1 50% found", "1 50% missed"],
            ["b", "0 0% false alarms", "3 100% rightly left"],
        ]


def test_of_many_classes_the_matrix_shows_the_most_confused_with_whole_rows():
    truth = np.repeat(np.arange(1000), 20)
    predicted = np.where(truth == 700, 900, truth)
    page = parsed(acierto.evaluate(truth, predicted).render("html"))
    _, header, *rows = page.first("matrix").rows()
    row = next(row for row in rows if row[0] == "700")
    assert len(rows) == 10
    assert row[header.index("900")] == "20 100%"
    assert "10 most confused of the 1,000 classes" in page.first("confusion").text
    assert page.all("listing")[-1].rows()[1:] == [["700", "900", "20"]]


def test_errors_outside_the_shown_classes_are_still_counted(samples):
    _, header, *rows = parsed(samples.page("thousand")).first("matrix").rows()
    assert header[-1] == "(others)"
    assert {sum(int(cell.split()[0]) for cell in row[1:]) for row in rows} == {20}


def test_long_labels_are_written_whole_and_columns_go_by_number(samples):
    page = parsed(samples.page("long_labels"))
    _, header, *rows = page.first("matrix").rows()
    assert header[1:] == [str(n) for n in range(1, 11)]
    assert [row[0] for row in rows] == [f"{name} {n}" for n, name in enumerate(samples.long, 1)]
    table = samples.result("long_labels").table("classes")
    listed = {
        row[0]: page.first("listing").all("leading")[at].text
        for at, row in enumerate(page.first("listing").rows()[1:])
    }
    assert listed == {
        name: f"{f1:.3f}" for name, f1 in zip(table["label"], table["f1"], strict=True)
    }


def test_a_metric_is_drawn_within_its_interval_against_the_baselines(samples):
    recall = parsed(samples.page("labels")).first("gauges").all("li")[1]
    assert recall.first("name").text.startswith("Recall Of the rows that are positive")
    assert recall.first("dot").attributes["cx"] == "25.00%"
    band = recall.first("band").attributes
    assert (band["x1"], band["x2"]) == ("11.19%", "46.87%")  # Wilson's interval for 5 of 20
    marks = recall.first("track").all("svg")
    assert [mark.attributes["x"] for mark in marks] == ["0.00%", "100.00%", "20.00%"]


def test_each_slice_is_drawn_beside_its_own_figure(samples):
    rows = samples.rows
    for row in parsed(samples.page("slices")).first("listing").all("tr")[1:]:
        is_positive = (rows.group == row.first("th").text) & (rows.truth == 1)
        assert row.first("dot").attributes["cx"] == f"{(rows.score[is_positive] >= 0.5).mean():.2%}"


def test_gates_say_whether_they_passed(samples):
    labels, comparison = (parsed(samples.page(shape)) for shape in ("labels", "comparison"))
    assert "recall>=0.8" in labels.first("is-failed").text
    assert "accuracy>0.5" in labels.first("is-passed").text
    assert samples.long[0] in comparison.first("is-failed").text
    worse, same = ({one.text for one in duel.all("verdict")} for duel in comparison.all("duel"))
    assert (worse, same) == ({"worse"}, {"undecided"})


def test_with_no_feasible_threshold_nothing_is_recommended(samples):
    page = parsed(samples.page("no_fit"))
    assert not page.all("chosen") + page.all("confusion")
    assert "recommended" not in page.first("main").text.lower()
    assert all(stop["barred"] for stop in stops_of(samples.page("no_fit"))["stops"])


@pytest.mark.parametrize(
    ("shape", "kinds"),
    [
        ("decision", "profit precision_recall gain roc scores calibration decision_curve"),
        ("slices", "precision_recall gain roc scores calibration decision_curve"),
        ("infinite", "precision_recall gain roc scores"),
        ("labels", ""),
    ],
)
def test_the_charts_are_those_that_the_input_allows(samples, shape, kinds):
    figures = parsed(samples.page(shape)).all("figure")
    assert [one.attributes["id"].removeprefix("chart-") for one in figures] == kinds.split()


@pytest.mark.parametrize("command", [acierto.evaluate, acierto.decide])
@pytest.mark.parametrize("case", ["plain", "ties", "weights", "binned", "infinite"])
def test_every_stop_has_the_exact_counts_of_the_threshold_that_it_shows(samples, command, case):
    rows = samples.rows
    score = {"ties": rows.score.round(1), "infinite": np.r_[np.inf, -np.inf, rows.margin[2:]]}.get(
        case, rows.score
    )
    options = {"weights": {"weight": rows.weight}, "binned": {"max_bins": 256}}.get(case, {})
    result = command(rows.truth, score=score, **options)
    data, weight = stops_of(result.render("html")), options.get("weight", np.ones(len(score)))
    thresholds = [float(stop["threshold"]) for stop in data["stops"][1:]]
    flags = score >= np.array([np.nan, *thresholds])[:, None]
    assert data["counts"]["flagged"] == (flags @ weight).tolist()
    assert data["counts"]["tp"] == (flags @ (weight * rows.truth)).tolist()
    assert flags[-1].all()
    if (chosen := result.to_dict()["threshold"]) is not None:
        assert (flags == (score >= chosen)).all(axis=1).any()
    assert (case == "binned") == any(one.code == "scores_binned" for one in result.findings)


def test_at_another_prevalence_the_slider_counts_whole_people():
    result = acierto.evaluate([1, 0, 1, 0, 1, 0], score=[6, 5, 4, 3, 2, 1], prevalence=0.01)
    stop = stops_of(result.render("html"))["stops"][2]  # a third of each class
    assert stop["flags"] == "flags 3,333 of every 10,000 rows"
    assert [count for count, *_ in stop["cells"]] == ["6,600", "3,300", "67", "33"]


def test_the_page_hardly_grows_with_the_rows(samples):
    few, many = (
        len(acierto.decide(rows.truth, score=rows.score, gain=60, cost=5).render("html").encode())
        for rows in map(samples.draw_rows, (20_000, 1_000_000))
    )
    assert many < 1.2 * few < 210_000  # only the corners of the ROC hull are more


def test_the_bank_page_is_small(shared_data):
    result = acierto.evaluate("y", score="score_boost", by="job", data=shared_data / "bank.csv")
    assert len(result.render("html").encode()) < 200_000


def test_the_same_input_gives_the_same_page(samples):
    assert samples.result("decision").render("html") == samples.page("decision")


@pytest.mark.parametrize(
    "arguments", ["evaluate --score p", "decide --score p", "compare --score p --score q"]
)
def test_the_footer_says_what_was_read_but_no_folder_or_row_is_given_away(tmp_path, arguments):
    source, target = tmp_path / "private folder" / "a&b.csv", tmp_path / "report.html"
    source.parent.mkdir()
    source.write_text("name,y,p,q\nAda,yes,0.9,0.6\nBo,no,0.2,0.7\nCy,yes,0.4,0.3\nDi,no,0.6,0.1\n")
    assert run([*arguments.split(), str(source), "--truth", "y", "-o", str(target)]) == 0
    html = target.read_text(encoding="utf-8")
    footer = parsed(html).first("footer").text
    told = ("4 rows from a&b.csv", 'truth "y"', 'score "p"', 'positive class "yes"', "threshold 0.")
    assert [part for part in (*told, "methods:", acierto.__version__) if part not in footer] == []
    assert "private folder" not in html
    assert "Ada" not in html


def test_a_notebook_gets_the_report_without_scripts_or_ids(samples, shape):
    fragment = parsed(samples.result(shape)._repr_html_())
    assert fragment.first("lead").text == parsed(samples.page(shape)).first("h1").text
    assert fragment.first("mathjax_ignore").all("table")
    assert not fragment.all("script") + fragment.all("img")
    assert not any("id" in element.attributes for element in fragment.all())


def test_text_loads_no_templates_and_a_notebook_no_matplotlib():
    script = (
        "import sys, acierto; result = acierto.decide([0, 1], score=[0.2, 0.7])\n"
        "for show in (repr, type(result)._repr_html_):\n"
        "    show(result); print('jinja2' in sys.modules, 'matplotlib' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.splitlines() == ["False False", "True False"]
