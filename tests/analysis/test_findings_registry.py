import tomllib
from importlib.resources import files

from acierto._analysis.findings import CHECKS


def test_every_code_has_its_sentences_and_its_description():
    messages = tomllib.loads((files("acierto") / "_messages/en/findings.toml").read_text("utf-8"))
    assert set(messages) - set(CHECKS) == {"traded_slices", "slice", "slice_empty", "reasons"}
    assert all(one.when and code in messages for code, one in CHECKS.items())
