import re

import numpy as np
import pytest

import acierto
from acierto import InputError, Tally
from acierto._measures.glossary import term_named

CLIENTS = Tally.from_counts(tp=5, fp=10, fn=15, tn=70)
NAMES = [
    ("sensitivity", "recall", 5 / 20, "Sensitivity", "Sensibilidad"),
    ("tpr", "recall", 5 / 20, "True positive rate", "Tasa de verdaderos positivos"),
    ("ppv", "precision", 5 / 15, "Positive predictive value", "Valor predictivo positivo"),
    ("tnr", "specificity", 70 / 80, "True negative rate", "Tasa de verdaderos negativos"),
]
PAIRS = [one[:2] for one in NAMES]


def two_scores():
    generator = np.random.default_rng(0)
    truth = generator.random(300) < 0.4
    return truth, *(0.7 * generator.random((2, 300)) + [[0.1], [0.3]] * truth)


@pytest.mark.parametrize(("name", "usual", "value", "english", "spanish"), NAMES)
def test_a_metric_is_reported_under_the_name_asked(name, usual, value, english, spanish):
    result = acierto.evaluate(CLIENTS, metric=name)
    assert result.to_dict()["metrics"][name]["value"] == pytest.approx(value)
    assert result[name] == result[usual]
    assert all(english in result.render(format) for format in ("text", "markdown", "html"))
    assert spanish in result.render(lang="es")
    assert term_named(name) == term_named(english) == term_named(spanish) == usual


@pytest.mark.parametrize(
    ("rule", "passed"),
    [
        ("sensitivity>=0.25", True),
        ("tpr[0]>0.875", False),
        ("ppv.low>=0.3", False),
        ("TNR>0.8", True),
    ],
)
def test_rules_take_other_names(rule, passed):
    assert acierto.evaluate(CLIENTS, require=rule).passed is passed


@pytest.mark.parametrize(("name", "usual"), PAIRS)
def test_decide_takes_other_names(name, usual):
    truth, _, score = two_scores()
    asked, plain = (
        acierto.decide(truth, score=score, maximize=one, subject_to=[f"{one}>0.1", "f1>=0.6"])
        for one in (name, usual)
    )
    assert (asked.to_dict()["objective"], asked.threshold) == (name, plain.threshold)
    assert asked.to_dict()["metrics"][name] == plain.to_dict()["metrics"][usual]


@pytest.mark.parametrize(("name", "usual"), PAIRS)
def test_compare_takes_other_names(name, usual):
    truth, old, new = two_scores()
    result = acierto.compare(
        truth, score={"old": old, "new": new}, metric=usual, fail_if_worse=name
    )
    assert result["new"][name] == result["new"][usual]


def test_an_average_gets_the_same_test_under_either_name():
    truth = list("abc") * 10
    models = {"old": [None, *truth[1:20], *"a" * 10], "new": truth}
    names = ["tpr_micro", "recall_micro"]
    result = acierto.compare(truth, models, missing="wrong", metric=names)["new"]
    assert result["tpr_micro"] == result["recall_micro"]
    assert result["tpr_micro"].method == "mcnemar"


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("sensitivty", "sensitivity"),
        ("pr_auc", "average_precision"),
        ("auc", "roc_auc"),
        ("true_positive_rate", "recall"),
        ("exactitud", "accuracy"),
        ("fdr", None),
    ],
)
def test_only_the_same_metric_is_suggested(name, meant):
    with pytest.raises(InputError) as error:
        acierto.evaluate(CLIENTS, metric=name, lang="en")
    assert re.findall(r'Did you mean "(\w+)"', str(error.value)) == ([meant] if meant else [])
