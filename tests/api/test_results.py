import acierto

CLIENTS = acierto.Tally.from_counts(tp=5, fp=10, fn=15, tn=70)


def test_an_estimate_compares_and_rounds_as_its_value():
    result = acierto.evaluate(CLIENTS)
    assert 0.2 < result["recall"] <= 0.25
    assert max(result["recall"], result["precision"]) is result["precision"]
    assert round(result["f1"], 2) == 0.29


def test_a_result_lists_its_metrics():
    result = acierto.evaluate(CLIENTS)
    assert list(result) == list(result.metrics)
    assert "recall" in result
    assert "roc_auc" not in result


def test_profit_is_never_expected_where_it_cannot_be():
    truth, score = [0, 1, 0, 1] * 3, [0.2, 0.3, 0.6, 0.9] * 3
    nobody = acierto.decide(truth, score=score, gain=60, cost=5, budget=0).expected
    assert (nobody.low, nobody.value, nobody.high) == (0, 0, 0)
    assert acierto.decide(truth, score=score, gain=60, budget=3).expected.low >= 0
