"""Comparisons of clustered rows, and at a stated prevalence."""

import numpy as np
import pytest

import acierto
from benchmarks.coverage.study_samples import Design, draw


def test_compare_finds_no_more_in_copies_than_in_the_rows_themselves():
    sample = draw(Design(300, 1, 0, True, 0.7), np.random.default_rng(6))

    def compared(rows, **options):
        scores = dict(zip(("old", "new"), sample.scores[:, rows], strict=True))
        return acierto.compare(sample.truth[rows], score=scores, **options)["new"]

    copies = np.repeat(np.arange(300), 10)
    once, clustered = compared(np.arange(300)), compared(copies, cluster=copies)
    for name in ("accuracy", "roc_auc"):
        assert clustered[name].low == pytest.approx(once[name].low, abs=0.008)


def test_compare_centres_its_interval_on_the_difference_at_the_prevalence():
    sample = draw(Design(4000, 1, 0, True, 0.7), np.random.default_rng(7))
    old, new = sample.predicted[0], sample.predicted[0] | sample.truth  # finds every positive
    found = acierto.compare(sample.truth, {"old": old, "new": new}, prevalence=0.01)["new"]
    gained = 0.01 * (1 - old[sample.truth == 1].mean())
    assert found["accuracy"].difference == pytest.approx(gained)
    assert 0 < found["accuracy"].low < gained < found["accuracy"].high < 2 * gained
