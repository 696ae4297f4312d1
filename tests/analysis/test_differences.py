"""A difference's verdict, and gates with a margin."""

import pytest

from acierto._analysis.differences import Gate, difference_of
from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.paired.evidence import normal
from acierto._analysis.uncertainty.sample_size import Pilot, Size
from acierto._measures.catalogue import find


def outcome(name, difference, error):
    return difference_of(find(name), 0.5, 0.5 + difference, normal("", difference, error), 0.95)


@pytest.mark.parametrize(
    ("name", "verdict"), [("recall", "better"), ("brier", "worse"), ("flag_rate", "higher")]
)
def test_a_rise_is_judged_by_the_metrics_direction(name, verdict):
    assert outcome(name, 0.1, 0.01).verdict == verdict


@pytest.mark.parametrize(("name", "sign"), [("recall", -1), ("brier", 1)])
def test_a_margin_passes_only_once_a_larger_drop_is_ruled_out(name, sign):
    found = outcome(name, sign * 0.01, 0.04 / 1.96)  # a drop of 0.01, and at most 0.05
    wide, tight, missed = (
        Gate("new", name, found, m, Pilot(Size(1000), Sampling())) for m in (0.06, 0.03, 0.005)
    )
    assert [gate.passed for gate in (wide, tight, missed)] == [True, False, False]
    assert wide.needed is missed.needed is None
    assert tight.needed.rows == 8200  # 1000 * (0.04 / 1.96 * (1.96 + 0.8416) / 0.02)² is 8,173


@pytest.mark.parametrize("margin", [None, 1.0])
def test_an_untested_difference_fails_its_gate(margin):
    gate = Gate("new", "recall", difference_of(find("recall"), 0.5, 0.6, "few_rows", 0.95), margin)
    assert not gate.passed
    assert gate.needed is None
