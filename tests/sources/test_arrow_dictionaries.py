"""A null among dictionary-coded values stays a null, and never takes another row's value."""

import pandas as pd
import pyarrow as pa
import pytest

import acierto
from acierto.sklearn import accuracy_score, roc_auc_score

TRUTH, WITH_GAP = [0, 1, 1, 0], [1.0, 2.0, None, 1.0]

CODINGS = {
    "array": lambda: pa.array(WITH_GAP).dictionary_encode(),
    "chunks": lambda: pa.chunked_array([WITH_GAP[:2], WITH_GAP[2:]]).dictionary_encode(),
    "null_as_a_value": lambda: pa.chunked_array([WITH_GAP]).dictionary_encode("encode"),
    "pandas": lambda: pd.Series(pd.arrays.ArrowExtensionArray(CODINGS["chunks"]())),
}


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize("role", ["score", "weight", "count"])
def test_a_null_number_is_refused_at_its_place(coding, role):
    with pytest.raises(acierto.InputError, match="Position 2"):
        acierto.evaluate(TRUTH, TRUTH, **{role: CODINGS[coding]()})


@pytest.mark.parametrize("coding", CODINGS)
def test_a_null_label_is_refused_at_its_place(coding):
    with pytest.raises(acierto.InputError, match="Position 2"):
        acierto.evaluate([1, 2, 2, 1], CODINGS[coding]())


@pytest.mark.parametrize("coding", CODINGS)
def test_the_scikit_learn_functions_refuse_it_too(coding):
    with pytest.raises(ValueError, match=r"NaN|missing"):
        roc_auc_score(TRUTH, CODINGS[coding]())
    with pytest.raises(ValueError, match=r"NaN|missing"):
        accuracy_score(TRUTH, TRUTH, sample_weight=CODINGS[coding]())
    with pytest.raises(ValueError, match=r"NaN|missing"):
        accuracy_score([1, 2, 2, 1], CODINGS[coding]())
