"""`explore` on synthetic rows with a planted weakness. Expected figures come from plain masks."""

import numpy as np
import pytest

import acierto
from acierto._analysis.explore.round_edges import round_edges
from benchmarks.coverage import spots as simulation

ROWS = 8000


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    return {
        "channel": random.choice(["web", "shop", "phone"], ROWS),
        "plan": random.choice(["a", "b", "c", "d"], ROWS),
        "age": random.integers(18, 80, ROWS),
        "truth": random.integers(0, 3, ROWS),
    }


def failing(table, errors, classes=3):
    truth = table["truth"] % classes
    is_wrong = np.random.default_rng(1).random(ROWS) < errors
    return table | {"truth": truth, "predicted": (truth + is_wrong) % classes}


def explored(data, **options):
    return acierto.evaluate(data=data, explore=True, **options).to_dict()


def places(data, **options):
    return [spot["where"] for spot in explored(data, **options)["weak_spots"]]


def value(column, held):
    return {"column": column, "value": held}


def test_a_pair_is_found_alone_with_the_figures_of_its_rows(table):
    inside = (table["channel"] == "phone") & (table["plan"] == "c")
    data = failing(table, np.where(inside, 0.4, 0.1))
    right = data["truth"] == data["predicted"]
    (spot,) = explored(data)["weak_spots"]
    assert spot["where"] == [value("channel", "phone"), value("plan", "c")]
    assert (spot["rows"], spot["metric"]) == (inside.sum(), "accuracy")
    assert [spot["value"], spot["rest"]] == pytest.approx(
        [right[inside].mean(), right[~inside].mean()]
    )
    assert spot["extra_errors"] == pytest.approx((spot["rest"] - spot["value"]) * inside.sum())


def test_pairs_that_one_condition_explains_are_left_out(table):
    data = failing(table, np.where(table["channel"] == "phone", 0.3, 0.1))
    assert places(data) == [[value("channel", "phone")]]


def test_the_costliest_spot_comes_before_the_clearest(table):
    small = (table["plan"] == "a") & (table["channel"] == "web")
    errors = np.select([small, table["channel"] == "phone"], [0.5, 0.28], 0.02)
    assert places(failing(table, errors)) == [
        [value("channel", "phone")],
        [value("channel", "web"), value("plan", "a")],
    ]


@pytest.mark.parametrize(
    ("start", "below", "words"),
    [(60, None, "age is 60 or more"), (None, 30, "under 30"), (40, 50, "from 40 to under 50")],
)
def test_a_range_has_round_ends(table, start, below, words):
    inside = (table["age"] >= (start or 0)) & (table["age"] < (below or 99))
    result = acierto.evaluate(data=failing(table, np.where(inside, 0.4, 0.1)), explore=True)
    (spot,) = result.to_dict()["weak_spots"]
    assert spot["where"] == [{"column": "age", "from": start, "below": below}]
    assert spot["rows"] == inside.sum()
    assert words in " ".join(result.render().split())


def test_a_weakness_that_grows_along_a_range_is_one_spot(table):
    errors = np.select([table["age"] >= 70, table["age"] >= 55], [0.9, 0.4], 0.05)
    assert places(failing(table, errors)) == [[{"column": "age", "from": 55, "below": None}]]


def test_a_value_that_fills_most_rows_is_parted_from_the_others():
    values = np.concatenate([np.zeros(900), np.arange(1.0, 101)])
    assert round_edges(values, np.ones(1000), are_dates=False)[0] == 1


def test_missing_and_rare_values_are_groups_of_their_own(table):
    table["shop"] = np.array([f"s{n % 3}" if n % 10 else f"r{n % 997}" for n in range(ROWS)])
    table["age"] = np.where(np.arange(ROWS) % 10 == 1, np.nan, table["age"])
    errors = np.select([np.arange(ROWS) % 10 == n for n in (0, 1)], [0.6, 0.4], 0.1)
    rare, missing = places(failing(table, errors))
    assert sorted(rare[0]["other_than"]) == ["s0", "s1", "s2"]
    assert missing == [value("age", None)]


def test_a_group_with_more_positives_is_not_weak_for_that(table):
    random = np.random.default_rng(2)
    table["truth"] = (random.random(ROWS) < np.where(table["plan"] == "a", 0.6, 0.1)).astype(int)
    assert places(failing(table, np.where(table["truth"], 0.5, 0.02), classes=2)) == []


def test_a_spot_that_is_weak_on_both_classes_costs_the_errors_of_both(table):
    inside = table["plan"] == "a"
    data = failing(table, np.where(inside, 0.3, 0.1), classes=2)
    wrong, extra = data["truth"] != data["predicted"], 0
    for own in (data["truth"] == 0, data["truth"] == 1):
        extra += wrong[own & inside].sum() - wrong[own & ~inside].mean() * (own & inside).sum()
    result = acierto.evaluate(data=data, explore=True)
    assert [spot["extra_errors"] for spot in result.to_dict()["weak_spots"]] == pytest.approx(
        [extra]
    )
    assert "also weak in recall" in " ".join(result.render().split())


def test_a_spot_that_trades_says_so(table):
    is_positive, inside = table["truth"] % 2 == 1, table["plan"] == "a"
    errors = np.where(inside, np.where(is_positive, 0.6, 0.05), 0.25)
    result = acierto.evaluate(data=failing(table, errors, classes=2), explore=True, full=True)
    text = result.render()
    assert text.startswith("The search found no weak spot")
    assert "weak_spot" not in [finding.code for finding in result.findings]
    assert "That is a trade, since specificity there is 95%" in " ".join(text.split())


def test_weights_decide_the_figures_and_the_evidence(table):
    inside = table["plan"] == "a"
    data = failing(table, np.where(inside, 0.2, 0.1))
    weight = np.random.default_rng(3).uniform(0.5, 2, ROWS)
    right = data["truth"] == data["predicted"]
    (spot,) = explored(data | {"w": weight}, weight="w")["weak_spots"]
    assert spot["value"] == pytest.approx(np.average(right[inside], weights=weight[inside]))
    few_matter = np.where(np.arange(ROWS) < 100, 1e4, 1)
    assert places(data | {"w": few_matter}, weight="w") == []


def test_counted_rows_are_the_rows_they_stand_for(table):
    data = failing(table, np.where(table["plan"] == "a", 0.2, 0.1))
    times = np.arange(ROWS) % 3
    repeated = explored({name: np.repeat(values, times) for name, values in data.items()})
    assert repeated["weak_spots"]
    assert explored(data | {"n": times}, count="n")["weak_spots"] == repeated["weak_spots"]


def test_one_bad_cluster_is_not_a_weak_spot(table):
    site = np.arange(ROWS) % 40
    data = failing(table | {"region": site % 5}, np.where(site == 0, 0.9, 0.1))
    assert places(data)[0] == [value("region", 0)]
    assert places(data | {"site": site}, cluster="site") == []


def test_dropped_rows_are_in_no_spot_and_scores_are_cut_at_the_threshold(table):
    inside, truth = table["plan"] == "a", table["truth"] % 2
    score = np.where(truth, np.where(inside, 0.6, 0.9), 0.1) + np.arange(ROWS) % 7 / 100
    known = np.arange(ROWS) % 4 > 0
    data = table | {"truth": np.where(known, truth, np.nan), "score": score}
    assert places(data, missing="drop") == []
    (spot,) = explored(data, missing="drop", threshold=0.62)["weak_spots"]
    assert spot["rows"] == (inside & known).sum()
    assert spot["value"] == pytest.approx((score >= 0.62)[inside & known & (truth == 1)].mean())


def test_with_nothing_found_it_says_what_it_would_have_seen(table):
    result = acierto.evaluate(data=failing(table, 0.1), explore=True)
    seen = result.to_dict()["explored"]["would_find"]["accuracy"]
    # 400 rows have a standard error of 1.5 points, and about 5.5 of those are needed.
    assert seen["share"] == 0.05
    assert 0.07 < seen["rest"] - seen["value"] < 0.13
    assert "would usually have found a group with 5%" in " ".join(result.render().split())
    few = {name: values[:30] for name, values in failing(table, 0.1).items()}
    assert "too few rows" in " ".join(acierto.evaluate(data=few, explore=True).render().split())


def test_users_text_stays_text_on_the_page(table, tmp_path):
    table["plan"] = np.where(table["plan"] == "a", "<b>a", table["plan"])
    data = failing(table, np.where(table["plan"] == "<b>a", 0.3, 0.1))
    acierto.evaluate(data=data, explore=True, lang="es").save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<li>Donde plan es «&lt;b&gt;a»" in page
    assert "<b>a" not in page


@pytest.mark.parametrize("design", ["two classes", "weighted", "200 clusters"])
def test_simulated_noise_has_no_spots_and_a_planted_pair_is_found(design):
    generator = np.random.default_rng(0)
    assert [simulation.spots_in(generator, design) for _ in range(3)] == [[]] * 3
    assert simulation.spots_in(generator, design, 0.25) == [simulation.PLANTED]
