"""A report gives its answer first, and leaves to `full` what the answer does not rest on."""

import numpy as np
import pytest

import acierto


def said(result, **options):
    return " ".join(result.render(**options).split())


@pytest.fixture(scope="module")
def models():
    draws = np.random.default_rng(0)
    truth, noise = draws.random(2000) < 0.3, draws.normal(size=2000)
    skills = {"current": 1.0, "small": 0.5, "large": 2.0, "tiny": 0.2}
    scores = {name: noise + skill * truth for name, skill in skills.items()}
    return truth, scores | {"twin": scores["large"] + draws.normal(0, 0.01, 2000)}


def test_five_models_fit_a_screen_and_those_that_cannot_be_separated_may_both_ship(models):
    truth, scores = models
    result = acierto.compare(truth, score=scores)
    assert len(str(result).splitlines()) <= 40
    headline = said(result).partition(":")[0]
    assert headline in ('Ship "large" or "twin"', 'Ship "twin" or "large"')
    assert '"twin" less "large" is' in said(result)
    assert "según el ROC AUC" in said(result, lang="es")
    for whole in (
        said(result, format="markdown"),
        said(acierto.compare(truth, score=scores, full=True)),
    ):
        assert '"tiny" against "current"' in whole
    assert '"tiny" against "current"' not in said(result)


def test_a_page_keeps_advice_on_flags_out_of_its_top():
    page = acierto.evaluate(["cat", "dog", "dog"], ["cat", "dog", "cat"]).render("html")
    top, _, rest = page.partition("</header>")
    assert "was assumed to be the positive class" in top
    assert "positive=" not in top
    assert "positive=" in rest.partition('<details class="more">')[2]


def test_the_conclusion_names_the_commonest_confusion_unless_there_is_a_tie():
    assert 'to take "b" for "c", in 2 rows' in said(acierto.evaluate([*"aabbbc"], [*"abbccc"]))
    assert "commonest confusion is" not in said(acierto.evaluate([*"aabbc"], [*"abbcc"]))


def test_deciles_count_whole_people_and_give_their_scores_and_profit():
    # Twenty rows tie at the top, and five of them are positive: 2.5 in each of two deciles.
    score, truth = [0.9] * 20 + [0.1] * 80, [1] * 5 + [0] * 95
    report = str(acierto.evaluate(truth, score=score, deciles=True, gain=10, cost=1))
    rows = [line.split() for line in report.partition("Deciles")[2].splitlines()[2:5]]
    assert [row[1:6] + row[-1:] for row in rows] == [
        ["0.90", "to", "0.90", "10", "3", "20"],
        ["0.90", "to", "0.90", "10", "2", "10"],
        ["0.10", "to", "0.10", "10", "0", "-10"],
    ]


def test_a_weak_spot_is_told_in_plain_counts():
    truth = [1, 0] * 400
    rows = {"truth": truth, "predicted": [0] * 100 + truth[100:]}
    rows["region"] = ["islands"] * 100 + ["north"] * 700
    report = said(acierto.evaluate(data=rows, explore=True))
    assert 'region is "islands": there it finds 0 of 50 "1" rows' in report.partition(".")[0]
