import re
import string
from pathlib import Path

import pytest

import acierto
from acierto._messages import LANGUAGES, Language, sentences

ROOT = Path(acierto.__file__).parent
TOPICS = sorted(path.stem for path in (ROOT / "_messages" / "en").glob("*.toml"))


def slots(template):
    """The values that a sentence shows. Which words agree with a number depends on the language."""
    fields = string.Formatter().parse(template)
    return {slot for _, slot, style, _ in fields if slot and "|" not in style}


@pytest.mark.parametrize("topic", TOPICS)
def test_languages_have_the_same_sentences_with_the_same_values(topic):
    english, spanish = (
        {key: slots(text) for key, text in sentences(code, topic).items()} for code in LANGUAGES
    )
    assert english == spanish


def test_every_key_in_the_source_has_a_sentence():
    pattern = re.compile(rf'(?:refusal|message|say)\(\s*"({"|".join(TOPICS)})\.([\w.]+)"')
    used = {
        key
        for path in ROOT.rglob("*.py")
        for key in pattern.findall(path.read_text(encoding="utf-8"))
    }
    assert len(used) > 100
    assert [key for key in used if key[1] not in sentences("en", key[0])] == []


def test_numbers_follow_the_language():
    english, spanish = Language("en"), Language("es")
    assert (english.show(41188), english.number(-0.25), english.percent(0.75)) == (
        "41,188",
        "-0.250",
        "75%",
    )
    assert (spanish.show(41188), spanish.number(-0.25), spanish.percent(0.75)) == (
        "41.188",
        "-0,250",
        "75\u00a0%",
    )


def test_almost_all_never_reads_as_all():
    assert [Language().percent(share) for share in (0.9996, 0.001, 1)] == ["99.96%", "0.1%", "100%"]


@pytest.mark.parametrize(
    ("variables", "code"),
    [
        ({"LANG": "es_MX.UTF-8"}, "es"),
        ({"LANG": "es_ES", "LC_ALL": "C"}, "en"),
        ({"LANG": "et_EE"}, "en"),
        ({"LANG": "en_GB", "LANGUAGE": "ca:es:en"}, "es"),
        ({"LANG": "es_ES", "LANGUAGE": "en_GB:es"}, "en"),
        ({"LANG": "es_ES", "LANGUAGE": "fr"}, "es"),
        ({"LC_ALL": "C", "LANGUAGE": "es"}, "en"),
    ],
)
def test_the_language_follows_the_locale(monkeypatch, variables, code):
    for name in ("LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert Language.choose(None).code == code


@pytest.mark.parametrize(
    ("name", "written"),
    [
        *((name, "1,234.5") for name in ("es_MX.UTF-8", "es-US", "es_PE")),
        *((name, "1.234,5") for name in ("es_ES.UTF-8", "es_AR", "es", "en_US")),
    ],
)
@pytest.mark.parametrize("wished", ["", "es"])
def test_spanish_numbers_follow_the_region(monkeypatch, name, written, wished):
    monkeypatch.setenv("LC_ALL", name)
    monkeypatch.setenv("LANGUAGE", wished)
    spanish = Language.choose("es")
    assert spanish.number(1234.5, 1) == written
    assert spanish.say("charts.plan.default") == f"umbral 0{written[-2]}5"


def test_errors_in_python_speak_the_language_and_name_keywords():
    with pytest.raises(acierto.InputError, match='Usa missing="drop"'):
        acierto.evaluate([0, 1], [0, None], lang="es")


def test_a_long_name_keeps_both_its_ends():
    path = "/data/" + "deep/" * 30 + "february.csv"
    shown = Language().quote(path)
    assert shown.startswith('"/data/deep/')
    assert shown.endswith('/february.csv"')
    assert len(shown) < 90
