"""Which model to ship, and gates with a margin."""

import html

import numpy as np
import pytest

import acierto
from benchmarks.coverage.choosing import best_is_marked, drop_passes, rivals

TRUTH = np.arange(400) < 200


def wrong_on(*spans):
    predicted = TRUTH.copy()
    for start, stop in spans:
        predicted[start:stop] ^= True
    return predicted


MODELS = {
    "old": wrong_on((0, 60)),
    "twin": wrong_on((1, 22)),
    "new": wrong_on((0, 20)),
    "poor": wrong_on((0, 120)),
}


def words(result):
    return " ".join(str(result).split())


def places(result):
    return [(one["model"], one["may_be_best"]) for one in result.to_dict()["ranking"]["models"]]


@pytest.mark.parametrize("metric", ["recall", "fnr"])
def test_models_are_ranked_and_those_near_the_leader_may_be_best(metric):
    result = acierto.compare(TRUTH, MODELS, metric=metric)
    assert places(result) == [("new", True), ("twin", True), ("old", False), ("poor", False)]
    assert 'Ship "new" or "twin": both beat "old"' in words(result)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "f1"),
        ({"metric": ["flag_rate", "mcc", "recall"]}, "mcc"),
        ({"metric": "mcc", "fail_if_worse": "recall"}, "recall"),
    ],
)
def test_the_gate_then_the_first_metric_decides(options, expected):
    assert acierto.compare(TRUTH, MODELS, **options).to_dict()["ranking"]["metric"] == expected


def test_scores_are_ranked_by_area_and_many_classes_by_macro_f1():
    truth, scores = rivals(200, [1, 2], np.random.default_rng(0))
    assert acierto.compare(truth, score=scores).to_dict()["ranking"]["metric"] == "roc_auc"
    result = acierto.compare([0, 1, 2] * 9, {"a": [0, 1, 2] * 9, "b": [0, 1, 1] * 9})
    assert result.to_dict()["ranking"]["metric"] == "f1_macro"
    assert 'Keep "a"' in words(result)


def test_a_leader_that_fails_a_gate_is_not_said_to_ship():
    models = {"old": MODELS["old"], "eager": wrong_on((200, 260))}
    assert 'Ship "eager"' in words(acierto.compare(TRUTH, models, fail_if_worse="recall"))
    result = acierto.compare(TRUTH, models, fail_if_worse=["recall", "precision"])
    assert "Ship" not in words(result)
    assert "fails a gate" in words(result)


def test_an_undefined_value_comes_last():
    models = {"silent": np.zeros(400, bool), "new": MODELS["new"]}
    assert places(acierto.compare(TRUTH, models, metric="precision"))[0][0] == "new"


@pytest.mark.parametrize(
    ("margin", "passed", "said", "needs_rows"),
    [
        (0.3, True, "is not worse on recall by more than 0.3", False),
        (0.22, False, "may be worse on recall by more than 0.22", True),
        (0.18, False, "may be worse on recall by more than 0.18", False),
        (0.05, False, "is worse on recall by more than 0.05", False),
    ],
)
def test_a_drop_of_a_fifth_against_each_margin(margin, passed, said, needs_rows):
    models = {name: MODELS[name] for name in ("new", "old")}  # 40 of 200 lost: 0.2 ± 0.06
    result = acierto.compare(TRUTH, models, fail_if_worse="recall", margin=margin)
    assert result.passed is passed
    assert said in words(result)
    assert (result.to_dict()["requirements"][0]["rows_needed"] is not None) is needs_rows


def test_the_rows_needed_do_settle_the_gate():
    def gated(copies):
        models = {name: np.tile(MODELS[name], copies) for name in ("new", "old")}
        return acierto.compare(np.tile(TRUTH, copies), models, fail_if_worse="recall", margin=0.22)

    copies = gated(1).to_dict()["requirements"][0]["rows_needed"] // 400
    # Copies have no bad luck, so they pass at (1.96 / 2.8)², about half, of the size for 80%.
    assert gated(copies * 3 // 5).passed
    assert not gated(copies // 3).passed


@pytest.mark.parametrize(
    "options",
    [
        {"margin": 0.1},
        {"margin": -0.1, "fail_if_worse": "f1"},
        {"margin": 2, "fail_if_worse": "f1"},
        {"margin": 0.1, "fail_if_worse": ["f1", "profit"], "gain": 5},
    ],
)
def test_a_margin_that_cannot_be_meant_is_refused(options):
    with pytest.raises(acierto.InputError, match="margin"):
        acierto.compare(TRUTH, MODELS, **options)


def test_an_average_over_a_long_tail_gets_no_test():
    truth = np.r_[np.zeros(200, int), np.arange(1, 101)]
    found = acierto.compare(truth, {"old": truth * (truth % 2), "new": truth})["new"]
    assert found["f1_macro"].reason == "thin_classes"
    assert found["accuracy"].verdict == "better"


def test_the_page_overlays_the_curves_and_gives_the_threshold_of_its_profit(tmp_path):
    truth, scores = rivals(300, [1, 2], np.random.default_rng(0))
    chances = {name: 1 / (1 + np.exp(-own)) for name, own in scores.items()}
    acierto.compare(truth, score=chances, gain=5, cost=1).save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "at threshold 0.5" in page.partition("<h1")[2].partition("</h1>")[0]
    for kind in ("roc", "precision_recall"):
        chart = page.partition(f'id="chart-{kind}"')[2].partition("</figure>")[0]
        assert all(name in chart for name in scores)


def test_quick_simulations_of_the_ranking_and_the_margin():
    generator = np.random.default_rng(0)
    assert best_is_marked(5, 200, "roc_auc", 100, generator) >= 0.92
    assert drop_passes(200, "roc_auc", 0.8, 0.05, 100, generator) <= 0.08


def test_identical_models_are_asked_for_no_more_rows_than_pass():
    def gated(copies):
        models = dict.fromkeys(("old", "same"), np.tile(MODELS["old"], copies))
        return acierto.compare(np.tile(TRUTH, copies), models, fail_if_worse="recall", margin=0.001)

    copies = gated(1).to_dict()["requirements"][0]["rows_needed"] // 400
    assert gated(copies).passed
    assert not gated(copies - 2).passed


def test_few_clusters_give_no_rows_needed():
    models = dict.fromkeys(("old", "same"), MODELS["old"])
    cluster = np.arange(400) % 4
    result = acierto.compare(TRUTH, models, cluster=cluster, fail_if_worse="recall", margin=0.05)
    (gate,) = result.to_dict()["requirements"]
    assert (gate["passed"], gate["rows_needed"]) == (False, None)


@pytest.mark.parametrize("order", [("old", "cold"), ("cold", "old")])
def test_a_leader_that_earns_less_is_not_advised(order):
    truth, scores = rivals(2000, [1.5, 2.5], np.random.default_rng(0))
    old, sharp = (1 / (1 + np.exp(-own)) for own in scores.values())
    scores = {"old": old, "cold": sharp / 2}  # ranks better, but never reaches 0.5
    result = acierto.compare(truth, score={name: scores[name] for name in order}, gain=60, cost=5)
    assert 'the best is "cold", but it is worse than "old" on profit' in words(result)


def test_with_no_metric_named_any_loss_holds_a_leader_back():
    truth, scores = rivals(2000, [1.5, 2.5], np.random.default_rng(0))
    old, sharp = (1 / (1 + np.exp(-own)) for own in scores.values())
    scores = {"old": old, "cold": sharp / 2}
    assert 'the best is "cold", but it is worse' in words(acierto.compare(truth, score=scores))
    assert 'Ship "cold"' in words(acierto.compare(truth, score=scores, metric="roc_auc"))


def test_a_leader_that_does_not_beat_guessing_is_not_advised(tmp_path):
    truth, scores = rivals(2000, [1, 2], np.random.default_rng(0))
    backwards = {"old": -list(scores.values())[1], "new": -next(iter(scores.values()))}
    for result in (
        acierto.compare(truth, score=backwards, positive=1),
        acierto.compare(TRUTH, {"old": MODELS["old"], "new": np.ones(400, bool)}, metric="recall"),
    ):
        assert 'the best is "new", but it is not shown to do better than guessing' in words(result)
        result.save(tmp_path / "page.html")
        assert '"new" beats "old".' not in html.unescape(
            (tmp_path / "page.html").read_text("utf-8")
        )


def test_a_tie_is_measured_on_the_metric_of_the_headline():
    result = acierto.compare(TRUTH, {name: MODELS[name] for name in ("twin", "new")})
    assert "the change in F1 may be" in words(result)
