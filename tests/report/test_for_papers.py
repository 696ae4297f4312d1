"""What a paper needs: n/N, the decision curve, and the assumptions behind the intervals."""

import numpy as np
import pytest

import acierto

CLIENTS = {"tp": 5, "fp": 10, "fn": 15, "tn": 70}


def test_markdown_gives_each_proportion_its_counts():
    shown = acierto.evaluate(counts=CLIENTS, metric="specificity").render("markdown")
    for text in ("0.333 (5/15)", "0.250 (5/20)", "0.750 (75/100)", "0.875 (70/80)", "| 0.286 |"):
        assert text in shown


@pytest.mark.parametrize("options", [{"weight": [1, 2, 3, 4]}, {"prevalence": 0.1}])
def test_reweighted_rows_are_not_shown_as_counts(options):
    assert "/" not in acierto.evaluate([0, 1, 0, 1], [0, 1, 1, 1], **options).render("markdown")


def test_the_decision_curve_sets_the_model_against_flagging_everybody(samples):
    rows = samples.rows
    model, everybody, _ = samples.result("slices").plot("decision_curve").lines
    cuts = model.get_xdata()
    worth = np.where(rows.truth[:, None], 1, -cuts / (1 - cuts))
    assert model.get_ydata() == pytest.approx((worth * (rows.score[:, None] >= cuts)).mean(axis=0))
    assert everybody.get_ydata() == pytest.approx(worth.mean(axis=0))


def test_the_footer_names_the_clusters_and_the_prevalence():
    data = {"truth": [0, 1] * 6, "predicted": [0, 1, 1] * 4, "patient_id": [1, 2, 3, 4] * 3}
    result = acierto.evaluate(data=data, cluster="patient_id", prevalence=0.0125)
    shown = " ".join(result.render().split())
    assert "12 rows from 4 patient_id values" in shown
    assert "The figures are for a prevalence of 1.25%" in shown
    assert "independent" not in shown


def test_repeated_rows_do_not_narrow_the_calibration_chart(samples):
    def widths(copies, **options):
        rows = (
            np.repeat(column[:600], copies) for column in (samples.rows.truth, samples.rows.score)
        )
        ax = acierto.evaluate(next(rows), score=next(rows), **options).plot("calibration")
        return [np.ptp(bar[:, 1]) for bar in ax.collections[0].get_segments()[:4]]

    assert widths(9, cluster=np.arange(5400) // 9) == pytest.approx(widths(1), rel=0.15)
