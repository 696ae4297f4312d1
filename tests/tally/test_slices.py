"""When two values of a slice column are one slice."""

import pyarrow as pa
import pytest

import acierto


@pytest.fixture
def file_tally(tmp_path):
    def counted(*shops, **options):
        path = tmp_path / "rows.csv"
        path.write_text("y,pred,shop\n" + "".join(f"0,0,{shop}\n1,1,{shop}\n" for shop in shops))
        return acierto.tally(data=path, by="shop", **options)

    return counted


def memory_tally(shops):
    return acierto.tally([0, 1], [0, 1], by={"shop": shops})


def slices(tally):
    return {one["by"]["shop"]: one["rows"] for one in acierto.evaluate(tally).to_dict()["slices"]}


def test_a_whole_number_is_one_slice_however_each_file_spells_it(file_tally):
    assert slices(file_tally("2", "3") + file_tally("2.0", "4.0")) == {2: 4, 3: 2, 4: 2}
    assert slices(file_tally("2.0") + memory_tally([2.0, 2.0])) == {2: 4}
    assert slices(file_tally("2", "2.5") + file_tally("2.0", "web")) == {"2": 4, "2.5": 2, "web": 2}


def test_a_boolean_is_one_slice_however_each_file_spells_it(file_tally):
    total = file_tally("TRUE") + file_tally("true") + memory_tally([True, True])
    assert slices(total) == {True: 6}


def test_codes_and_versions_stay_apart(file_tally):
    names = ["01", "1", "1.1", "1.10", "2.0"]
    assert slices(file_tally(*names)) == dict.fromkeys(names, 2)


def test_exact_labels_keep_the_spellings_apart(file_tally):
    assert slices(file_tally("2", "2.0", exact_labels=True)) == {"2": 2, "2.0": 2}


def test_a_float32_slice_is_the_same_in_a_batch_that_has_gaps():
    whole, with_gap = (pa.array(shops, pa.float32()) for shops in ([0.1, 0.1], [0.1, None]))
    assert slices(memory_tally(whole) + memory_tally(with_gap)) == {0.1: 3, None: 1}
