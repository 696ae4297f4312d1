"""Input that would give a plausible wrong figure is refused."""

import os

import numpy as np
import pandas as pd
import pytest

import acierto

PETS = pd.DataFrame(
    {"truth": ["dog", "dog", "dog", "cat"] * 10, "score": [0.9, 0.8, 0.4, 0.2] * 10}
)
ROWS = PETS.assign(truth=PETS.truth == "dog", other=PETS.score**2)


def refused(words):
    return pytest.raises(acierto.InputError, match=words)


def test_a_score_that_ranks_the_assumed_class_last_asks_for_the_positive():
    two = PETS.assign(other=PETS.score**2)
    with refused("lower scores"):
        acierto.evaluate(data=PETS)
    with refused("lower scores"):
        acierto.compare(data=two, score=["score", "other"])
    with refused("lower scores"):
        acierto.monitor(data=PETS.copy(), reference=PETS)
    assert acierto.evaluate(data=PETS, positive="dog")["roc_auc"].value == 1
    assert acierto.evaluate(data=PETS, positive="cat")["roc_auc"].value == 0


def test_a_score_with_no_skill_is_still_judged():
    truth = ["cat"] * 10 + ["dog"] * 11
    score = [*np.linspace(0.1, 0.9, 10), *np.linspace(0.15, 0.95, 11)]
    assert 0.4 < acierto.evaluate(truth, score=score)["roc_auc"] < 0.5


@pytest.mark.parametrize(("scale", "threshold"), [(1, 30.82), (1, -0.5), (100, 0.31)])
@pytest.mark.parametrize(
    ("command", "options"),
    [
        (acierto.evaluate, {"score": "score"}),
        (acierto.tally, {"score": "score"}),
        (acierto.compare, {"score": ["score", "other"]}),
        (acierto.monitor, {"score": "score", "reference": ROWS}),
    ],
)
def test_a_threshold_on_another_scale(command, options, scale, threshold):
    rows = ROWS.assign(score=ROWS.score * scale)
    with refused("another scale"):
        command(data=rows, threshold=threshold, **options)


@pytest.mark.parametrize(
    ("scores", "threshold"), [([0.1, 0.3], 0.9), ([-2, 3], 0.5), ([0, 4], 0.5), ([20, 80], 90)]
)
def test_a_threshold_on_the_same_scale(scores, threshold):
    flagged = acierto.evaluate([0, 1], score=scores, threshold=threshold).matrix[:, 1].sum()
    assert flagged == sum(score >= threshold for score in scores)


@pytest.fixture
def part(tmp_path):
    (tmp_path / "parts").mkdir()
    ROWS.drop(columns="other").to_parquet(path := tmp_path / "parts" / "part-0.parquet")
    return path


def test_a_file_given_twice(part, tmp_path):
    os.symlink(part, soft := tmp_path / "soft.parquet")
    os.link(part, hard := tmp_path / "hard.parquet")
    for again in (part, soft, hard, part.parent, f"{part.parent}/../parts/{part.name}"):
        with refused("counted twice"):
            acierto.evaluate(data=[part, again])
        with refused("hide any change"):
            acierto.monitor(data=again, reference=part)


def test_a_tally_given_twice(tmp_path):
    (tally := acierto.tally([0, 1], [0, 1])).save(path := tmp_path / "rows.tally")
    for twice in ([tally, tally], [path, path]):
        with refused("counted twice"):
            acierto.evaluate(data=twice)


def test_a_bad_cell_is_reported_under_its_own_column(tmp_path):
    for name, cell in (("old", "0.4"), ("new", "oops")):
        (tmp_path / f"{name}.csv").write_text(
            "truth,proba\n" + "0,0.1\n1,0.8\n" * 600 + f"1,{cell}\n"
        )
    with refused('new.csv, line 1202.*"proba"'):
        acierto.compare(data=[tmp_path / "old.csv", tmp_path / "new.csv"])


def test_a_result_is_true_if_it_passed():
    assert acierto.evaluate([0, 1, 1], [0, 1, 0])
    assert not acierto.evaluate([0, 1, 1], [0, 1, 0], require="recall>=0.8")
