"""A poor accuracy does not lead the report of a model that clearly pays."""

import acierto

TRUTH = [1] * 100 + [0] * 900
SCORES = [0.3] * 90 + [0.05] * 10 + [0.3] * 200 + [0.05] * 700


def test_a_clear_net_benefit_that_was_asked_for_leads():
    report = str(acierto.evaluate(TRUTH, score=SCORES, threshold=0.1, metric="net_benefit"))
    said = " ".join(report.split())
    # (90 - 200 / 9) / 1000, where flagging everybody or nobody gives 0.
    assert said.startswith("On net benefit this model clearly beats")
    assert "(0.068 against 0.000)" in said
    assert "does not beat" not in said


def test_prices_at_which_the_model_loses_change_nothing():
    report = acierto.evaluate(TRUTH, score=SCORES, threshold=0.1, gain=1, cost=1)
    assert "does not beat" in " ".join(str(report).split())
