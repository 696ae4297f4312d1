"""Files of version 1 give the same actions in every release, and a damaged one is refused."""

import json
from pathlib import Path

import numpy as np
import pytest

from acierto import InputError, Policy

SAVED = Path(__file__).with_name("saved")


@pytest.mark.parametrize(
    ("name", "scores", "amounts", "actions"),
    [
        # A call costs 2 and brings 10, and the scores that were seen are 0.1, 0.3, 0.5 and 0.9.
        ("threshold", [0.29, 0.3], {}, ["no", "yes"]),
        ("priced_rows", [0.1, 0.1, 0.9], {"gain": [100, 10, 1]}, ["yes", "no", "no"]),
        ("accept", [0.05, 0.5, 0.95], {}, [True, False, True]),
        # A needless call costs 2 and a lost sale 8, so the two are even at 0.2.
        ("cheapest_action", [0.19, 0.21], {}, ["skip", "call"]),
        ("label_thresholds", [[0.3, 0.3], [0.1, 0.7]], {}, [[True, False], [False, True]]),
    ],
)
def test_a_saved_policy_gives_its_actions(name, scores, amounts, actions):
    assert Policy.load(SAVED / f"{name}.1.json").predict(scores, **amounts).tolist() == actions


def test_a_saved_calibration_gives_its_probabilities():
    # Its scores were the squares of the rates that followed.
    found = Policy.load(SAVED / "recalibrated.1.json").probability(np.square([0.1, 0.3, 0.5, 0.9]))
    assert found == pytest.approx([0.1, 0.3, 0.5, 0.9], abs=0.02)


def places(value, path=()):
    yield path
    entries = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value[:1] if type(value) is list else [])
    )
    for key, entry in entries:
        yield from places(entry, (*path, key))


@pytest.mark.parametrize("path", sorted(SAVED.iterdir()), ids=lambda path: path.stem)
def test_a_value_of_the_wrong_kind_is_refused_wherever_it_stands(path):
    for *parents, key in list(places(json.loads(path.read_text())))[1:]:
        owner = document = json.loads(path.read_text())
        for parent in parents:
            owner = owner[parent]
        owner[key] = [[{"odd": 1}]]
        with pytest.raises(InputError, match="damaged"):
            Policy.load(document)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "newer acierto"),
        ('"budget"', '"bugdet"', 'damaged at "budget"'),
        ('"positive_index": 1', '"positive_index": 2', 'damaged at "positive_index"'),
        ('"threshold": 0.3', '"threshold": NaN', 'damaged at "rule.threshold"'),
        ('"cost": 2.0', '"cost": -2', 'damaged at "prices"'),
        ('"exact_labels": false}', "", "not valid JSON"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, old, new, words):
    text = (SAVED / "threshold.1.json").read_text()
    assert old in text
    (tmp_path / "policy.json").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=words):
        Policy.load(tmp_path / "policy.json")
