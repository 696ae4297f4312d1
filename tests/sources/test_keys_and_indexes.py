"""What a JSON document's keys and a frame's index say about the rows."""

import json

import pandas as pd
import pytest

import acierto

LABELS = ["yes", "no", "no"] * 10


@pytest.mark.parametrize(
    "keys", [sorted(map(str, range(30))), sorted(map(str, range(5, 35))), range(29, -1, -1)]
)
def test_reordered_keys_are_not_paired_by_position(tmp_path, keys):
    predictions, truth = tmp_path / "predicted.json", tmp_path / "truth.csv"
    predictions.write_text(json.dumps({key: LABELS[int(key) % 30] for key in keys}))
    truth.write_text("\n".join(["truth", *LABELS]))
    with pytest.raises(acierto.InputError, match="numbers that are out of order"):
        acierto.evaluate(data=predictions, truth_file=truth)


@pytest.mark.parametrize("index", [["patient_id"], ["patient_id", "visit"]])
def test_an_id_that_repeats_in_the_index_is_the_cluster(index):
    ids = {"patient_id": [*range(30)] * 4, "visit": range(120)}
    data = pd.DataFrame({**ids, "truth": LABELS * 4, "predicted": LABELS[::-1] * 4})
    assert acierto.evaluate(data=data.set_index(index)).to_dict()["clusters"] == 30
