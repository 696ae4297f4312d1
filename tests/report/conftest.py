"""One result of every shape that the page and the charts must handle. The rows are synthetic."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

import acierto

MARKUP = [
    '<img src=x onerror="document.title=1">',
    "</script><b id=x>b</b>",
    "$\\frac{$ {{ 7*7 }}",
    "_'\"&amp;\x07",
]


def scored_rows(rows=3000):
    random = np.random.default_rng(0)
    truth = (random.random(rows) < 0.2).astype(int)
    margin = random.normal(size=rows) + 1.5 * truth - 2
    return SimpleNamespace(
        truth=truth,
        margin=margin,
        score=1 / (1 + np.exp(-margin)),
        weight=random.integers(1, 9, rows) / 4,
        group=random.choice(["north", "south", "east"], rows),
    )


def many_classes(labels, rows, *, with_scores=False):
    random, labels = np.random.default_rng(0), np.array(labels)
    truth = np.arange(rows) % len(labels)
    if with_scores:
        odds = np.exp(random.normal(size=(rows, len(labels))) + 2 * np.eye(len(labels))[truth])
        score = odds / odds.sum(axis=1, keepdims=True)
        return acierto.evaluate(labels[truth], score=score, labels=labels.tolist())
    predicted = (truth + (random.random(rows) < 0.3)) % len(labels)
    return acierto.evaluate(labels[truth], labels[predicted])


def multilabel():
    random = np.random.default_rng(0)
    truth = (random.random((200, 3)) < 0.3).astype(int)
    return acierto.evaluate(truth, score=0.3 * truth + 0.7 * random.random(truth.shape))


def binary_markup(command, **options):
    data = {MARKUP[2]: np.array(MARKUP[:2])[ROWS.truth], MARKUP[3]: ROWS.score}
    return command(MARKUP[2], score=MARKUP[3], data=data, positive=MARKUP[1], **options)


ROWS = scored_rows()
LONG = [f"Department of {word} and related customer enquiries" for word in "abcdefghij"]
SHAPES = {
    "labels": lambda: acierto.evaluate(
        counts={"tp": 5, "fp": 10, "fn": 15, "tn": 70}, require=["recall>=0.8", "accuracy>0.5"]
    ),
    "slices": lambda: acierto.evaluate(ROWS.truth, score=ROWS.score, by=ROWS.group),
    "infinite": lambda: acierto.evaluate(
        ROWS.truth, score=np.r_[np.inf, -np.inf, ROWS.margin[2:]], by=ROWS.group
    ),
    "one_class": lambda: acierto.evaluate([0, 0, 0], score=[0.2, 0.2, 0.2]),
    "long_labels": lambda: many_classes(LONG, 1000, with_scores=True),
    "thousand": lambda: many_classes([f"class {n}" for n in range(1000)], 20_000),
    "multilabel": multilabel,
    "decision": lambda: acierto.decide(ROWS.truth, score=ROWS.score, gain=60, cost=5, budget=900),
    "no_fit": lambda: acierto.decide(
        ROWS.truth, score=ROWS.score, subject_to=["recall>=0.9", "precision>=0.9"]
    ),
    "comparison": lambda: acierto.compare(
        ROWS.truth,
        score={"old": ROWS.score, LONG[0]: ROWS.score[::-1], "same": ROWS.score},
        gain=60,
        cost=5,
        fail_if_worse="roc_auc",
    ),
    "markup_classes": lambda: many_classes(MARKUP, 200, with_scores=True),
    "markup_slices": lambda: acierto.evaluate([0, 1] * 4, [0, 1] * 4, by={MARKUP[1]: MARKUP * 2}),
    "markup_decision": lambda: binary_markup(acierto.decide, gain=60, cost=5),
    "markup_models": lambda: acierto.compare([0, 1, 1], dict.fromkeys(MARKUP, (0, 1, 0))),
}


@cache
def result_of(shape):
    return SHAPES[shape]()


@cache
def page_of(shape, lang="en"):
    return result_of(shape).render("html", lang=lang)


@pytest.fixture(params=SHAPES)
def shape(request):
    return request.param


@pytest.fixture(params=[shape for shape in SHAPES if shape.startswith("markup")])
def markup_shape(request):
    return request.param


@pytest.fixture(scope="session")
def samples():
    return SimpleNamespace(
        result=result_of, page=page_of, rows=ROWS, draw_rows=scored_rows, markup=MARKUP, long=LONG
    )
