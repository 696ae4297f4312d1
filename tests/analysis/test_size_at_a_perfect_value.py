"""At the end of a metric's range, an interval narrows with the rows and not with their root."""

import pytest

import acierto


@pytest.mark.parametrize("metric", ["accuracy", "mcc", "kappa"])
def test_the_rows_asked_for_pass_and_half_of_them_do_not(metric):
    def perfect(rows):
        labels = [0, 1] * (rows // 2)
        return acierto.evaluate(labels, labels, require=f"{metric}.low>=0.95")

    needed = perfect(20).to_dict()["requirements"][0]["rows_needed"]
    assert (perfect(needed // 2).passed, perfect(needed + needed // 10).passed) == (False, True)
