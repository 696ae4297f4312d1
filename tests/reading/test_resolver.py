import pytest

import acierto
from acierto._errors import InputError
from acierto._reading.columns.resolver import resolve
from acierto._sources.drawing import Draw
from acierto._sources.table import Request
from acierto._tally.schema import Columns

TRUTH, PREDICTED = [0, 1, 1, 0, 0], [0, 1, 0, 0, 1]
SCORE = [0.1, 0.9, 0.4, 0.2, 0.7]
REST = [0.9, 0.1, 0.6, 0.8, 0.3]
PETS = ["cat", "dog", "dog", "cat", "cat"]
IDS = [1, 2, 3, 4, 5]


class Sampled:
    name, truth_columns = "data", {}

    def __init__(self, values):
        self.columns = list(values)
        self.values = values
        self.samples = 0

    def sample(self):
        self.samples += 1
        return self.values

    def draw(self):
        return Draw(self.sample(), len(TRUTH))


def detect(values, **request):
    return resolve(Sampled(values), Request(**request))


@pytest.mark.parametrize(
    ("truth", "predicted", "score"),
    [
        ("actual", "prediction", "proba"),
        ("y_true", "y_pred", "y_prob"),
        ("target", "pred", "probability"),
        ("label", "pred_label", "confidence"),
        ("TrueLabel", "PredictedClass", "predicted_probability"),
        ("gold", "y_hat", "score"),
        ("class", "predicted", "p"),
        ("Etiqueta real", "PREDICCIÓN", "Probabilidad (%)"),
        ("valor_real", "valor_predicho", "confianza"),
        ("churn", "churn_pred", "churn_score"),
        ("abandono", "abandono_predicho", "prob_1"),
        ("true_species", "predicted_species", "prediction_score"),
    ],
)
def test_usual_names_are_found_among_features(truth, predicted, score):
    features = {"id": IDS, "sex": [1, 1, 0, 0, 1], "credit_score": [700, 650, 710, 500, 820]}
    features |= {"saldo_actual": [5, 70, 5, 12, 9], "prediction_date": ["2024-01-01"] * 5}
    found = detect(features | {score: SCORE, predicted: PREDICTED, truth: TRUTH})
    assert found == Columns(truth, (predicted,), (score,))


@pytest.mark.parametrize("scores", [SCORE, ["0,1", "1", "", "0", "0,5"], ["10 %"] * 5])
def test_a_prediction_column_may_hold_scores(scores):
    assert detect({"y": TRUTH, "pred": scores}) == Columns("y", score=("pred",))


@pytest.mark.parametrize("form", ["prob_{}", "p_{}", "{}", "{} score", ".pred_{}", "P({})"])
def test_one_score_per_class_even_if_the_first_rows_lack_a_class(form):
    columns = tuple(map(form.format, ["dog", "bird", "cat"]))
    halves = [score / 2 for score in SCORE]
    values = {"truth": PETS} | dict(zip(columns, [halves, halves, REST], strict=True))
    assert detect(values) == Columns("truth", score=columns)


def test_numbered_scores_beside_yes_and_no():
    values = {"y": ["no", "yes", "yes", "no", "no"], "prob_0": REST, "prob_1": SCORE}
    assert detect(values) == Columns("y", score=("prob_1",))


def test_text_labels_reveal_a_truth_with_any_name():
    found = detect({"home": list("xyxyx"), "animal": PETS, "pred": PETS[::-1]})
    assert found == Columns("animal", ("pred",))


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (
            {"y": TRUTH, "pred_a": PREDICTED, "pred_b": TRUTH},
            '"pred_a" and "pred_b".*\n.*predicted=',
        ),
        ({"label": TRUTH, "target": TRUTH, "pred": PREDICTED}, '"label" and "target".*\n.*truth='),
        ({"y": TRUTH, "score_1": SCORE, "score_2": SCORE}, '"score_1" and "score_2".*\n.*score='),
        ({"sex": TRUTH, "smoker": TRUTH, "pred": PREDICTED}, "looks like the truth"),
        ({"y": TRUTH, "age": [20, 30, 20, 41, 50]}, "looks like predictions"),
        ({"1": TRUTH, "2": PREDICTED}, "no header"),
    ],
)
def test_doubt_is_an_error_that_names_the_way_out(values, words):
    with pytest.raises(InputError, match=words):
        detect(values)


def test_naming_one_output_turns_off_the_other():
    values = {"y": TRUTH, "pred": PREDICTED, "score": SCORE}
    assert detect(values, predicted=("pred",)) == Columns("y", ("pred",))
    assert detect(values, score=("score",)) == Columns("y", score=("score",))
    assert detect(values, needs_score=True) == Columns("y", score=("score",))


def test_label_sets_are_not_decimal_commas():
    values = {"truth": ["1", "2"], "pred": ["1,2", "2,3"]}
    assert detect(values, multilabel=True) == Columns("truth", ("pred",))


def test_named_columns_need_no_sample():
    table = Sampled({"Año": TRUTH, "b": TRUTH, "2": TRUTH, "d": TRUTH})
    found = resolve(table, Request(truth="ANO", predicted=("2",), by=(4,)))
    assert (found, table.samples) == (Columns("Año", ("2",), by=("d",)), 0)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "predicted"'):
        detect({"truth": TRUTH, "predicted": TRUTH}, predicted=("predcted",))


def test_one_column_cannot_be_its_own_prediction():
    with pytest.raises(InputError, match="both"):
        detect({"a": TRUTH, "b": TRUTH}, truth="a", predicted=(1,))


def test_a_count_is_found_only_where_each_pair_is_listed_once():
    pairs = {"truth": [0, 0, 1, 1], "pred": [0, 1, 0, 1]}
    assert detect(pairs | {"Freq": [70, 10, 15, 5]}).count == "Freq"
    assert detect(pairs | {"n": [70, 10, 15, 5]}, weight="n").count is None
    assert detect(pairs | {"n": [1, 2, 3, 4]}).count is None
    assert detect({"truth": TRUTH, "pred": PREDICTED, "n": [3, 9, 4, 1, 1]}).count is None


@pytest.mark.parametrize("name", ["f1_score", "model_quality_score"])
def test_a_figure_repeated_in_every_row_is_no_score(name):
    data = {"truth": [1, 0, 1, 0] * 10, "predicted": [1, 0, 0, 0] * 10}
    assert "roc_auc" not in acierto.evaluate(data=data | {name: [0.8] * 40})
    assert "roc_auc" in acierto.evaluate(data=data | {"model_confidence": [0.8] * 40})
