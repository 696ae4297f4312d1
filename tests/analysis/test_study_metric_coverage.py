"""A quick, seeded part of the coverage simulation of KS, calibration, lift and net benefit."""

import numpy as np
import pytest

import acierto
from benchmarks.coverage import study_metrics


@pytest.mark.parametrize("study", ["weighted rows", "clusters"])
def test_the_intervals_hold_the_populations_value(study):
    designs, options = study_metrics.STUDIES[study]
    record = study_metrics.record_of(designs[1:2], options, repeats=100, population=100_000)
    assert len(record.held) == len(study_metrics.NAMES)
    for (name, _), held in record.held.items():
        assert np.mean(held) >= 0.88, name


def test_calibration_gets_no_interval_where_one_class_is_far_heavier():
    generator = np.random.default_rng(0)
    score = generator.random(400)
    result = acierto.evaluate(generator.random(400) < score, score=score, prevalence=0.01)
    assert result["calibration_slope"].reason == "no_valid_interval"
    assert result["calibration_intercept"].reason == "no_valid_interval"
