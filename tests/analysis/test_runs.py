"""Means over seeds and folds, against scikit-learn's values and formulas worked by hand."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import acierto

ROWS = 300


def seeds(accuracies, classes=2, seed=0):
    generator = np.random.default_rng(seed)
    truth, hard = generator.integers(classes, size=ROWS), generator.random(ROWS)
    run, id = np.divmod(np.arange(len(accuracies) * ROWS), ROWS)
    luck = np.where(generator.random(len(id)) < 0.7, hard[id], generator.random(len(id)))
    is_right = luck < np.array(accuracies)[run]
    predicted = np.where(is_right, truth[id], (truth[id] + 1) % classes)
    return {"truth": truth[id], "predicted": predicted, "run": run, "id": id}


def each_run(formula, run, *columns, chosen=True):
    masks = ((run == one) & chosen for one in np.unique(run))
    return np.array([formula(*(column[mask] for column in columns)) for mask in masks])


def test_a_metric_is_the_mean_of_its_runs_with_their_spread():
    rows = seeds([0.6, 0.8, 0.9])
    score = np.random.default_rng(1).random(3 * ROWS) + rows["truth"] * 0.3 + 5 * rows["run"]
    weight = 1 + rows["id"] % 3
    result = acierto.evaluate(**rows, weight=weight)
    f1 = each_run(
        lambda t, p, w: metrics.f1_score(t, p, sample_weight=w),
        *(rows["run"], rows["truth"], rows["predicted"], weight),
    )
    assert (result["f1"].value, result["f1"].spread) == pytest.approx((f1.mean(), f1.std(ddof=1)))
    area = acierto.evaluate(**rows | {"predicted": None}, score=score)["roc_auc"]
    areas = each_run(metrics.roc_auc_score, rows["run"], rows["truth"], score)
    assert area.value == pytest.approx(areas.mean())
    assert area.value > metrics.roc_auc_score(rows["truth"], score) + 0.1


def test_classes_and_slices_are_means_too_and_a_run_may_lack_a_slice():
    rows = seeds([0.6, 0.8, 0.9], classes=3)
    run, truth, predicted = rows["run"], rows["truth"], rows["predicted"]
    site = np.where((rows["id"] < 50) & (run > 0), "a", "b")
    data = acierto.evaluate(**rows, by=site).to_dict()
    precision = each_run(
        lambda t, p: metrics.precision_score(t, p, average=None), run, truth, predicted
    )
    found = [one["metrics"]["precision"]["value"] for one in data["classes"]]
    assert found == pytest.approx(precision.mean(axis=0))
    in_a = [np.mean((truth == predicted)[(run == one) & (site == "a")]) for one in (1, 2)]
    in_b = each_run(metrics.accuracy_score, run, truth, predicted, chosen=site == "b")
    found = [one["metrics"]["accuracy"]["value"] for one in data["slices"]]
    assert found == pytest.approx([np.mean(in_a), in_b.mean()])


def test_the_interval_of_seeds_is_that_of_the_crossed_variance():
    rows = seeds([0.7, 0.75, 0.8, 0.85, 0.78])
    hits = (rows["truth"] == rows["predicted"]).reshape(5, ROWS) * 1.0
    of_runs, of_rows = hits.mean(axis=1), hits.mean(axis=0)
    residuals = hits - of_runs[:, None] - of_rows + hits.mean()
    shared = np.square(residuals).sum() / (4 * (ROWS - 1)) / hits.size
    between = of_runs.var(ddof=1) / 5
    total = between + of_rows.var(ddof=1) / ROWS - shared
    half = stats.t.ppf(0.975, 4 * (total / between) ** 2) * total**0.5
    found = acierto.evaluate(**rows)["accuracy"]
    assert found.method == "satterthwaite"
    assert (found.high - found.low) / 2 == pytest.approx(half, rel=0.03)


def test_copies_of_one_run_tell_no_more_than_it_does():
    once = seeds([0.8])
    thrice = {name: np.tile(values, 3) for name, values in once.items()}
    found = acierto.evaluate(**thrice | {"run": np.repeat([0, 1, 2], ROWS)})["accuracy"]
    alone = acierto.evaluate(**once)
    assert alone.to_dict()["runs"] is None
    assert found.spread == pytest.approx(0)
    limits = (alone["accuracy"].low, alone["accuracy"].high)
    assert (found.low, found.high) == pytest.approx(limits, abs=0.002)


@pytest.mark.parametrize("repeats", [1, 2])
def test_folds_get_the_corrected_t(repeats):
    generator = np.random.default_rng(0)
    id = np.concatenate([generator.permutation(ROWS) for _ in range(repeats)])
    truth, run = id % 2, np.arange(len(id)) // (ROWS // 5)
    chances = {"old": 0.7, "new": 0.6 + 0.09 * (run % 5)}
    models = {
        name: np.where(generator.random(len(id)) < chance, truth, 1 - truth)
        for name, chance in chances.items()
    }
    old, new = (each_run(metrics.accuracy_score, run, truth, one) for one in models.values())
    error = (new - old).std(ddof=1) * (1 / len(old) + 1 / 4) ** 0.5
    found = acierto.compare(truth, models, run=run, id=id)["new"]["accuracy"]
    assert found.method == "nadeau_bengio"
    assert found.p_value == pytest.approx(
        2 * stats.t.sf(abs(np.mean(new - old)) / error, len(old) - 1)
    )


def compared(old, new, **options):
    rows, rival = seeds(old), seeds(new)["predicted"]
    return acierto.compare(
        **rows | {"predicted": {"old": rows["predicted"], "new": rival}} | options
    )


def test_a_lucky_seed_is_no_win_and_the_report_says_what_would_settle_it():
    accuracies = ([0.7, 0.72, 0.71], [0.95, 0.7, 0.7])
    result = compared(*accuracies)
    assert result["new"]["accuracy"].verdict == "undecided"
    text = " ".join(str(result).split())
    assert "more seeds could settle it" in text
    assert "trained models" not in text
    pooled = compared(*accuracies, run=None, id=None)
    assert pooled["new"]["accuracy"].verdict == "better"
    assert "about these two trained models" in " ".join(str(pooled).split())


def test_steady_seeds_need_more_rows():
    rows = {name: np.tile(values, 3) for name, values in seeds([0.8]).items()}
    mended = rows["id"][rows["truth"] != rows["predicted"]][:2]
    new = np.where(np.isin(rows["id"], mended), rows["truth"], rows["predicted"])
    models = {
        "predicted": {"old": rows["predicted"], "new": new},
        "run": np.repeat([0, 1, 2], ROWS),
    }
    assert "more test rows could settle it" in " ".join(
        str(acierto.compare(**rows | models)).split()
    )


def test_a_slice_that_one_seed_fails_is_not_weak():
    rows = seeds([0.9, 0.9, 0.9], classes=3)
    site = rows["id"] % 2
    fails = (site == 1) & (rows["run"] == 0)
    rows["predicted"] = np.where(fails, (rows["truth"] + 1) % 3, rows["predicted"])

    def codes(**options):
        return [one.code for one in acierto.evaluate(**rows | options, by=site).findings]

    assert "weak_slice" not in codes()
    assert "weak_slice" in codes(run=None, id=None, cluster=rows["id"])


def test_sets_of_labels_and_entities_have_means():
    truth = [["B-PER", "O"], ["B-LOC", "I-LOC"]] * 20
    missing = [["B-PER", "O"], ["O", "O"]] * 20
    rows = {"run": [0] * 40 + [1] * 40, "id": [*range(40)] * 2}
    assert acierto.evaluate(truth * 2, truth + missing, **rows)["f1_micro"].value == pytest.approx(
        5 / 6
    )
    truth, half = [{"a", "b"}] * 40, [{"a"}] * 40
    found = acierto.evaluate(truth * 2, truth + half, **rows)["f1_micro"]
    assert (found.value, found.spread) == pytest.approx((5 / 6, 2**0.5 / 6))


def test_a_prevalence_is_restated_in_each_run():
    rows = seeds([0.6, 0.9])

    def precision(truth, predicted):
        hits, alarms = 0.1 * predicted[truth == 1].mean(), 0.9 * predicted[truth == 0].mean()
        return hits / (hits + alarms)

    expected = each_run(precision, rows["run"], rows["truth"], rows["predicted"]).mean()
    assert acierto.evaluate(**rows, prevalence=0.1)["precision"].value == pytest.approx(expected)


def test_a_total_of_money_is_refused():
    with pytest.raises(acierto.InputError, match="total over the rows"):
        acierto.evaluate(**seeds([0.6, 0.9]), gain=1)


def test_sets_of_labels_are_compared_over_runs():
    truth, half = [{"a", "b"}] * 40, [{"a"}] * 40
    models = {"old": half * 2, "new": truth + half}
    result = acierto.compare(truth * 2, models, run=[0] * 40 + [1] * 40, id=[*range(40)] * 2)
    found = result["new"]["f1_micro"]
    assert (found.difference, found.verdict) == (pytest.approx(1 / 6), "undecided")


def test_a_slice_in_one_run_has_no_interval():
    rows = seeds([0.6, 0.9])
    for one in acierto.evaluate(**rows, by=rows["run"]).to_dict()["slices"]:
        found = one["metrics"]["accuracy"]
        assert (found["low"], found["reason"]) == (None, "one_run")


def test_leaving_one_row_out_is_refused():
    with pytest.raises(acierto.InputError, match="single class or under 10 rows"):
        acierto.evaluate(**seeds([0.8]) | {"run": np.arange(ROWS)})


def test_the_cost_of_a_row_is_a_mean_over_runs(tmp_path):
    rows, costs = seeds([0.6, 0.9]), tmp_path / "costs.csv"
    costs.write_text("truth,0,1\n0,0,1\n1,5,0\n")
    each = np.array([[0, 1], [5, 0]])[rows["truth"], rows["predicted"]].reshape(2, -1).mean(axis=1)
    found = acierto.evaluate(**rows, costs=costs)["cost"]
    assert (found.value, found.spread) == pytest.approx((each.mean(), each.std(ddof=1)))
