import json
import re
from html import unescape

import numpy as np
import pytest
from markdown_it import MarkdownIt

import acierto

HOSTILE = [
    "<img src=x>",
    "a|b",
    "[x](http://example.com)",
    "*bold*",
    "`code`",
    "\x1b[31mred",
    "two\nlines",
]


def test_labels_stay_text_in_markdown():
    result = acierto.evaluate(HOSTILE, HOSTILE, by=HOSTILE)
    html = MarkdownIt("commonmark").enable("table").render(result.render("markdown"))
    assert not any(tag in html for tag in ("<img", "<a ", "<em>", "<code>code"))
    assert all(f">{text}</td>" in html for text in ("a|b", "*bold*", "&lt;img src=x&gt;"))


@pytest.mark.parametrize("lang", ["en", "es"])
@pytest.mark.parametrize(
    ("label", "link"),
    [
        ("@name", "@name"),
        ("bug #12", "#12"),
        ("GH-12", "GH-12"),
        ("ana_b@example.com", "ana_b@example.com"),
        ("www.example.com", "www.example.com"),
        ("a5c3785", "a5c3785"),
        (":smile:", ":smile:"),
        ("`@a`|<b>@b\\|*c*", "@a"),
    ],
)
def test_what_github_would_link_is_in_a_code_span(label, link, lang):
    result = acierto.evaluate([label, "other"] * 2, [label] * 4, positive=label)
    html = MarkdownIt("commonmark").enable("table").render(result.render("markdown", lang=lang))
    assert link not in unescape(re.sub("<code>.*?</code>", "", html))
    shown = unescape(re.sub("<.*?>", "", html))
    assert shown.count(label) == " ".join(result.render(lang=lang).split()).count(label) > 1


def test_ordinary_text_gets_no_code_span():
    result = acierto.evaluate([0, 1], score=[0, 1], threshold=1.2345678e-05, by=["12:30:00"] * 2)
    assert "`" not in result.render("markdown")


def test_labels_cannot_drive_a_terminal():
    text = acierto.evaluate(HOSTILE, HOSTILE).render()
    assert "\x1b" not in text
    assert "two\\nlines" in text


def test_many_classes_show_the_weakest_and_the_commonest_confusions():
    truth = np.repeat(np.arange(2000), 20)
    result = acierto.evaluate(truth, np.where(truth == 1234, 77, truth))
    lines = repr(result).splitlines()
    assert len(lines) < 45
    assert ["1234", "77", "20"] in [line.split() for line in lines]
    assert result.to_dict()["matrix"] is None


def test_json_is_strict_and_keeps_the_labels_types():
    decision = acierto.decide([False, True], score=[0, np.inf])
    data = json.loads(decision.render("json"), parse_constant=pytest.fail)
    assert (data["labels"], data["positive"] is True, data["threshold"]) == (
        [False, True],
        True,
        "Infinity",
    )
    assert data["metrics"]["calibration_error"]["value"] is None


def test_a_near_miss_is_not_rounded_onto_its_bound():
    result = acierto.evaluate(
        counts={"tp": 79_999, "fp": 0, "fn": 20_001, "tn": 50}, require="recall>=0.8"
    )
    assert "Failed: recall>=0.8 (it is 0.79999)" in result.render()


def test_a_report_is_never_saved_over_its_input(tmp_path):
    source = tmp_path / "rows.json"
    source.write_text(rows := '[{"truth": 1, "predicted": 1}]')
    with pytest.raises(acierto.InputError, match="destroy"):
        acierto.evaluate(data=source).save(source)
    assert (source.read_text(), list(tmp_path.iterdir())) == (rows, [source])


def test_the_longer_spanish_names_fit_eighty_columns():
    score = np.random.default_rng(0).random(20_000)
    report = acierto.evaluate(np.where(score > 0.7, "yes", "no"), score=score).render(lang="es")
    assert "(average precision)" in report
    assert max(map(len, report.splitlines())) <= 80
