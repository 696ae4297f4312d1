"""What holds of limits under every sampling design."""

import numpy as np
import pytest

import acierto
from acierto._analysis.model.curves import calibration_points
from acierto._analysis.model.models import model_of
from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.sample_size import Pilot, Size
from acierto._analysis.uncertainty.student import as_student, student_tail


def scored(rows):
    generator = np.random.default_rng(0)
    truth = generator.random(rows) < 0.3
    return truth, 1 / (1 + np.exp(1.7 - 1.7 * truth - generator.normal(size=rows)))


def test_students_t_is_that_of_the_tables():
    found = as_student(Sampling().z, np.array([1, 2, 30, np.inf, 0]))
    assert found == pytest.approx([12.706, 4.303, 2.042, 1.960, np.nan], abs=5e-4, nan_ok=True)
    assert student_tail(1, 1) == pytest.approx(0.25)


@pytest.mark.parametrize("seed", range(4))
def test_limits_do_not_depend_on_the_order_of_weighted_rows(seed):
    generator = np.random.default_rng(seed)
    truth = generator.random(30) < 0.4
    old, new = truth ^ (generator.random((2, 30)) < 0.2)
    weight, by = generator.random(30), generator.integers(0, 3, 30)

    def limits(order):
        options = {"weight": weight[order], "prevalence": 0.1}
        paired = acierto.compare(truth[order], {"old": old[order], "new": new[order]}, **options)
        slices = acierto.evaluate(truth[order], old[order], by=by[order], **options).to_dict()
        figures = [one[part] for one in slices["slices"] for part in ("metrics", "gaps")]
        highs = [figure["high"] or 0 for named in figures for figure in named.values()]
        return paired["new"]["mcc"].low, *highs

    assert np.ptp([limits(generator.permutation(30)) for _ in range(5)], axis=0).max() < 1e-9


def test_restated_average_precision_needs_enough_negatives():
    def restated(rows, **options):
        truth, score = scored(rows)
        asked = ["average_precision_macro"]
        return acierto.evaluate(truth, score=score, prevalence=0.01, metric=asked, **options)

    few = restated(200, by=np.arange(200) % 2)
    assert few["average_precision"].reason == "few_top_negatives"
    assert np.isnan([few["average_precision"].value, few["average_precision_macro"].value]).all()
    assert "too few of them" in " ".join(str(few).split())
    # The integral of precision over recall, for normal scores 1.7 apart and 1% of positives.
    assert restated(100_000)["average_precision"].value == pytest.approx(0.155, abs=0.015)


def test_a_calibration_bin_is_worth_no_fewer_rows_than_its_clusters():
    truth, score = scored(2000)
    counted = acierto.tally(truth, score=score, cluster=np.arange(2000) % 200)._counted
    model = model_of(counted, Sampling(prevalence=0.01))
    _, shares = calibration_points(model.scores.main_ranking, model.sampling)
    assert shares.high[0] < 0.05  # no event in 100 rows has Wilson's limit 0.037


def test_a_size_follows_the_power():
    # 100 * ((1.96 + z) / 1.96)² * 2², where z is 0 and 1.2816: 400.4 and 1,095, a quarter
    # of which are clusters. Each is rounded up.
    sizes = [Pilot(Size(100, 25), Sampling(), power).needed(0, -2.001, -1) for power in (0.5, 0.9)]
    assert sizes == [Size(410, 102), Size(1100, 274)]


def test_a_study_in_clusters_is_sized_in_clusters():
    truth, score = scored(600)
    options = {"score": score, "cluster": np.arange(600) // 6}
    seen = acierto.evaluate(truth, **options)["roc_auc"]
    rule = f"roc_auc.low>={(seen.low + seen.value) / 2}"
    result = acierto.evaluate(truth, require=rule, **options)
    (found,) = result.to_dict()["requirements"]
    assert found["rows_needed"] == pytest.approx(6 * found["clusters_needed"], rel=0.1)
    assert f"about {found['clusters_needed']} clusters" in " ".join(str(result).split())
