"""A pytest plugin that makes scikit-learn's own test files exercise acierto.sklearn.

Wording is ours, so `match=` is ignored; the types of errors and warnings are still checked.
The outcome of each case that reached our code is written to the file named by --outcomes.
"""

import functools
import json
from pathlib import Path

import pytest
import sklearn.metrics
from sklearn.metrics import _classification

import acierto.sklearn

FUNCTIONS = [name for name in acierto.sklearn.__all__ if name.islower()]
PRIVATE = ["d2_brier_score", "d2_log_loss_score"]  # the tests import these from the private module

reached = set()
outcomes = {}


def pytest_addoption(parser):
    parser.addoption("--outcomes", type=Path)


def pytest_configure():
    for name in FUNCTIONS:
        watched = _watched(getattr(acierto.sklearn, name))
        setattr(sklearn.metrics, name, watched)
        if name in PRIVATE:
            setattr(_classification, name, watched)
    pytest.raises = _without_match(pytest.raises)
    pytest.warns = _without_match(pytest.warns)


def pytest_runtest_setup():
    reached.clear()


def pytest_runtest_logreport(report):
    if report.when == "call" and reached and not report.skipped:
        outcomes[report.nodeid.partition("::")[2]] = report.longreprtext if report.failed else None


def pytest_sessionfinish(session):
    session.config.getoption("outcomes").write_text(json.dumps(outcomes), encoding="utf-8")


def _watched(function):
    @functools.wraps(function)
    def watched(*arguments, **options):
        reached.add(function.__name__)
        return function(*map(_unwatched, arguments), **options)

    return watched


def _unwatched(argument):
    """Our own function again, so that metric_at_thresholds recognises it and sweeps."""
    is_ours = getattr(argument, "__module__", "").startswith("acierto")
    return getattr(argument, "__wrapped__", argument) if is_ours else argument


def _without_match(checker):
    @functools.wraps(checker)
    def lenient(*arguments, match=None, **options):
        return checker(*arguments, **options)

    return lenient
