"""Layouts in which the likeliest guess is wrong, and what a guess may cost."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

import acierto
from acierto._sources.files.file_table import FileTable

ROWS = 3000
RANDOM = np.random.default_rng(3)
P = RANDOM.beta(1, 1, ROWS).round(4)
TRUTH, CUT = (RANDOM.random(ROWS) < P).astype(int), (P >= 0.5).astype(int)
PETS = np.array(["cat", "dog"])
FEATURES = {"id": np.arange(ROWS), "member": RANDOM.integers(0, 2, ROWS), "site": "north"}


@pytest.mark.parametrize("classes", [np.arange(2), PETS])
@pytest.mark.parametrize("name", ["Label", "class"])
def test_either_column_of_a_pair_may_be_the_truth(name, classes):
    data = {"was renewed": classes[TRUTH], name: classes[CUT]}
    with pytest.raises(acierto.InputError, match=f'truth="was renewed" and truth="{name}"'):
        acierto.evaluate(data=data)
    result = acierto.evaluate("was renewed", name, data=data)
    assert result["accuracy"].value == accuracy_score(TRUTH, CUT)


def test_the_truth_is_enough_to_answer_that_question():
    result = acierto.evaluate("renewed", data={"renewed": TRUTH, "Label": CUT})
    assert result["recall"].value == pytest.approx(CUT[TRUTH == 1].mean())


def test_a_label_beside_a_models_name_is_the_truth():
    result = acierto.evaluate(data={"gpt4": CUT, "label": TRUTH})
    assert result["recall"].value == pytest.approx(CUT[TRUTH == 1].mean())


@pytest.mark.parametrize("name", ["churn_predito", "churn_previsto", "previsão_churn"])
def test_a_prediction_named_in_portuguese(name):
    own = (P >= 0.8).astype(int)
    result = acierto.evaluate(data={"churn": TRUTH, name: own, "probabilidade": P})
    assert result["accuracy"].value == accuracy_score(TRUTH, own)
    assert result["roc_auc"].value == pytest.approx(roc_auc_score(TRUTH, P))


def test_the_harness_log_is_judged_by_its_responses(tmp_path):
    lines = (
        {"doc": {"answer": true}, "target": true, "resps": [[said]], "filtered_resps": [said]}
        for true, said in zip(PETS[TRUTH], PETS[CUT], strict=True)
    )
    (path := tmp_path / "samples.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert acierto.evaluate(data=path)["accuracy"].value == accuracy_score(TRUTH, CUT)


def test_a_copy_of_the_truth_needs_a_strong_name():
    truth = PETS[TRUTH]
    with pytest.raises(acierto.InputError, match="copy of the truth"):
        acierto.evaluate(data={"target": truth, "answer": truth})
    assert acierto.evaluate(data={"target": truth, "predicted": truth})["accuracy"].value == 1
    result = acierto.evaluate(data={"target": truth, "answer": truth, "forest": PETS[CUT]})
    assert result["accuracy"].value == accuracy_score(TRUTH, CUT)


@pytest.mark.parametrize("is_confidence", [False, True])
@pytest.mark.parametrize("options", [{}, {"score": "score"}])
def test_rows_with_no_truth_show_what_the_score_means(is_confidence, options):
    for seed in range(8):
        known = np.random.default_rng(seed).choice(ROWS, 8, replace=False)
        truth = np.full(ROWS, None)
        truth[known] = TRUTH[known]
        score = np.maximum(P, 1 - P).round(4) if is_confidence else 0.5 + P / 2
        data = {"truth": truth, "predicted": CUT, "score": score}
        result = acierto.evaluate(data=data, missing="drop", **options)
        assert result["roc_auc"].value == pytest.approx(roc_auc_score(TRUTH[known], P[known]))


@pytest.mark.parametrize(
    "columns",
    [
        {"truth": TRUTH, "predicted": CUT},
        {"truth": TRUTH, "predicted": CUT, "score": P},
        {"truth": np.sort(TRUTH), "predicted": np.sort(CUT), "score": np.sort(P)},
        {"label": TRUTH, "score": P},
        {"churn": TRUTH, "churn_pred": CUT, "churn_prob": P, "share": P[::-1]},
        {"y": TRUTH, "pred": CUT, "share": P[::-1]},
        {"y": PETS[TRUTH], "prob_cat": 1 - P, "prob_dog": P},
        {"y": TRUTH, "prob_1": P},
    ],
)
def test_a_clean_file_with_usual_names_is_scanned_once(columns, tmp_path, monkeypatch):
    scans, aggregate = [], FileTable.aggregate
    monkeypatch.setattr(FileTable, "draw", lambda _: pytest.fail("rows were drawn"))
    monkeypatch.setattr(FileTable, "aggregate", lambda *a: scans.append(a) or aggregate(*a))
    pd.DataFrame(FEATURES | columns).to_csv(path := tmp_path / "clean.csv", index=False)
    acierto.evaluate(data=path)
    assert len(scans) == 1
