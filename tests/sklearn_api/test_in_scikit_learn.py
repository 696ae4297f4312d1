"""Living beside scikit-learn, inside it, and without it."""

import json
import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
import sklearn.exceptions
import sklearn.metrics
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score

import acierto.sklearn as ours

# The cases of scikit-learn's own tests that we do not pass, and why.
WORDING = "compares the text of a warning, and ours is in our own words"
EXCEPTIONS = {
    "test_classification_report_zero_division_warning[warn]": WORDING,
    "test_fscore_warnings[warn]": WORDING,
    "test_precision_warnings[warn]": WORDING,
    "test_prf_warnings": WORDING,
    "test_recall_warnings[warn]": WORDING,
}
SCORERS = {
    "f1_score": {"pos_label": "yes"},
    "matthews_corrcoef": {},
    "roc_auc_score": {"response_method": "decision_function"},
    "average_precision_score": {"response_method": "predict_proba", "pos_label": "no"},
    "log_loss": {"response_method": "predict_proba", "greater_is_better": False},
}


@pytest.fixture(scope="module")
def data():
    features, classes = make_classification(120, flip_y=0.3, random_state=0)
    return features, [("no", "yes")[place] for place in classes]


def scorers(module):
    return {
        name: sklearn.metrics.make_scorer(getattr(module, name), **options)
        for name, options in SCORERS.items()
    }


def test_scikit_learns_own_tests_pass(tmp_path):
    folder, record = Path(sklearn.metrics.__file__).parent / "tests", tmp_path / "outcomes.json"
    (tmp_path / "pytest.ini").touch()  # or it would find this project's settings
    command = [sys.executable, "-m", "pytest", "-q", "-c", "pytest.ini", "-p", "swap_in"]
    files = [folder / "test_classification.py", folder / "test_ranking.py"]
    paths = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    run = subprocess.run(
        [*command, f"--outcomes={record}", "--tb=short", *files],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )
    assert record.exists(), run.stdout + run.stderr
    outcomes = json.loads(record.read_text(encoding="utf-8"))
    failures = {case: failure for case, failure in outcomes.items() if failure}
    assert failures.keys() == EXCEPTIONS.keys(), run.stdout
    assert all("zero_division` parameter" in failure for failure in failures.values())
    assert len(outcomes) >= 445


def test_cross_validation_in_two_processes(data):
    for name in SCORERS:
        found, expected = (
            cross_val_score(LogisticRegression(), *data, scoring=scorers(module)[name], n_jobs=jobs)
            for module, jobs in ((ours, 2), (sklearn.metrics, 1))
        )
        assert found == pytest.approx(expected)


def test_grid_search_in_two_processes(data):
    def search(module, jobs):
        options = {"scoring": scorers(module), "refit": "f1_score", "error_score": "raise"}
        grid = GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, cv=3, n_jobs=jobs, **options)
        return grid.fit(*data).cv_results_

    found, expected = search(ours, 2), search(sklearn.metrics, 1)
    for name in SCORERS:
        assert found[f"mean_test_{name}"] == pytest.approx(expected[f"mean_test_{name}"])


@pytest.mark.parametrize("module", [ours, sklearn.exceptions])
def test_either_warning_class_filters_ours_and_survives_pickling(module):
    with (
        warnings.catch_warnings(action="error", category=module.UndefinedMetricWarning),
        pytest.raises(module.UndefinedMetricWarning) as caught,
    ):
        ours.precision_score([0, 1], [0, 0])
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.args) == (caught.type, caught.value.args)


def test_warnings_point_at_the_callers_line():
    with pytest.warns(ours.UndefinedMetricWarning) as caught:
        ours.classification_report([0, 1], [0, 0])
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.parametrize("kernel", ["c", "numpy"])
def test_every_example_runs_with_numpy_alone(kernel):
    script = """
import doctest, sys
sys.modules.update(dict.fromkeys(["sklearn", "scipy", "pandas", "polars", "pyarrow"]))
import acierto.sklearn as ours
runner = doctest.DocTestRunner()
for name in ours.__all__:
    (example,) = doctest.DocTestFinder().find(getattr(ours, name), globs=dict(vars(ours)))
    failed, attempted = runner.run(example)
    assert attempted and not failed, name
"""
    environment = {**os.environ, "ACIERTO_KERNEL": kernel}
    run = subprocess.run(
        [sys.executable, "-W", "error", "-c", script],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
