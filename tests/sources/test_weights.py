"""A row of weight 0 counts among the rows read, and in nothing else."""

import numpy as np
import pandas as pd
import pytest

import acierto

ROWS = 120


@pytest.fixture
def frame():
    random = np.random.default_rng(3)
    truth = np.arange(ROWS) % 2
    score = np.round(0.2 * truth + 0.8 * random.random(ROWS), 1)  # rounded, so that rows tie
    weight = random.choice([1.0, 2.0], ROWS)
    weight[(np.arange(ROWS) > 16) & ((truth == 1) | (random.random(ROWS) < 0.3))] = 0
    shop = random.choice(["a", "b"], ROWS)
    return pd.DataFrame(
        {"y": truth, "pred": (score >= 0.5) * 1, "p": score, "w": weight, "shop": shop}
    )


def figures(result):
    """Every value and limit, overall and by slice, and the codes of the findings."""
    report = result.to_dict()
    metrics = [report["metrics"], *(one["metrics"] for one in report["slices"] or ())]
    numbers = [one[end] for some in metrics for one in some.values() for end in ("value", "low")]
    return pytest.approx(numbers), [finding["code"] for finding in report["findings"]]


@pytest.mark.parametrize("judged", [{"predicted": "pred"}, {"score": "p"}])
@pytest.mark.parametrize("route", ["frame", "csv", "saved"])
def test_every_route_gives_the_figures_of_the_other_rows(frame, route, judged, tmp_path):
    options = {"truth": "y", "weight": "w", "by": "shop", **judged}
    frame = frame[list(options.values())]  # a saved tally does not know of unread columns
    numbers, codes = figures(acierto.evaluate(data=frame[frame.w > 0], **options))
    if route == "saved":
        halves = (acierto.tally(data=half, **options) for half in (frame[:50], frame[50:]))
        sum(halves).save(tmp_path / "sum.tally")
        result = acierto.evaluate(data=tmp_path / "sum.tally")
    else:
        frame.to_csv(tmp_path / "rows.csv", index=False)
        result = acierto.evaluate(
            data=frame if route == "frame" else tmp_path / "rows.csv", **options
        )
    assert figures(result) == (numbers.expected, codes)
    assert "few_examples" in codes
    assert result.rows == ROWS


def test_multilabel_rows_of_no_weight_do_not_hide_few_examples():
    sets = [{"a", "b"}] * 30
    result = acierto.evaluate(sets, sets, weight=[1] * 3 + [0] * 27)
    [few] = (finding for finding in result.findings if finding.code == "few_examples")
    assert (few.values["fewest"], result.rows) == (3, 30)


def test_equal_weights_beside_zeros_keep_the_exact_paired_test():
    truth, old, new = [0, 1] * 10, [0, 1] * 6 + [1, 0] * 4, [0, 1] * 10
    weighted = acierto.compare(truth, {"old": old, "new": new}, weight=[0] * 4 + [1] * 16)
    plain = acierto.compare(truth[4:], {"old": old[4:], "new": new[4:]}, weight=[1] * 16)
    assert weighted.to_dict() | {"rows": 16} == plain.to_dict()


@pytest.mark.parametrize("amount", ["weight", "count"])
@pytest.mark.parametrize("max_bins", [None, 100])
def test_the_score_of_a_row_left_out_does_not_decide_the_scale(amount, max_bins):
    options = {"score": [0.2, 0.8, -99], amount: [1, 1, 0], "max_bins": max_bins}
    assert acierto.evaluate([0, 1, 1], **options)["brier"].value == pytest.approx(0.04)


@pytest.mark.parametrize("max_bins", [None, 100])
def test_a_batch_may_weigh_nothing_but_their_sum_may_not(max_bins):
    nothing = acierto.tally([0, 1], score=[0.9, 0.1], weight=[0, 0], max_bins=max_bins)
    result = acierto.evaluate(nothing + acierto.tally([0, 1], score=[0.1, 0.9], weight=[1, 1]))
    assert (result.rows, result["roc_auc"].value) == (4, 1)
    with pytest.raises(acierto.InputError, match="weight"):
        acierto.evaluate(nothing + nothing)


def test_a_bad_count_is_refused_even_at_no_weight():
    with pytest.raises(acierto.InputError, match="Position 2"):
        acierto.evaluate([0, 1, 1], [0, 1, 1], weight=[1, 1, 0], count=[1, 1, -3])


def test_a_kind_of_multilabel_row_that_weighs_nothing_leaves_the_intervals_alone():
    truth, predicted = [{"a"}, {"a", "b"}, {"b"}], [{"a"}, {"a"}, {"a"}]
    weighted = acierto.evaluate(truth, predicted, weight=[1, 2, 0], by=["x", "x", "y"])
    rest = acierto.evaluate(truth[:2], predicted[:2], weight=[1, 2])
    assert weighted["f1_micro"].low == pytest.approx(rest["f1_micro"].low)


@pytest.mark.parametrize("judged", [{"predicted": "pred"}, {"score": "p"}])
@pytest.mark.parametrize("route", ["frame", "csv", "saved"])
def test_a_class_or_slice_of_no_weight_is_not_there(frame, route, judged, tmp_path):
    options = {"truth": "y", "weight": "w", "by": "shop", **judged}
    expected = acierto.evaluate(data=frame, **options).to_dict()
    frame.loc[ROWS] = {"y": 2, "pred": 3, "p": 0.3, "w": 0.0, "shop": "c"}
    frame.to_csv(tmp_path / "rows.csv", index=False)
    acierto.tally(data=frame, **options).save(tmp_path / "rows.tally")
    if route == "saved":
        found = acierto.evaluate(data=tmp_path / "rows.tally").to_dict()
    else:
        data = frame if route == "frame" else tmp_path / "rows.csv"
        found = acierto.evaluate(data=data, **options).to_dict()
    assert (found["labels"], found["rows"]) == ([0, 1], ROWS + 1)
    assert found["counts"] == expected["counts"]
    assert len(found["slices"]) == 2


def test_a_label_in_a_set_of_no_weight_is_not_there():
    sets = [{"a"}, {"a", "b"}, {"c"}]
    result = acierto.evaluate(sets, sets, weight=[1, 2, 0])
    assert (list(result.labels), result["f1_macro"].value) == (["a", "b"], 1)
