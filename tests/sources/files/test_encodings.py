"""A named encoding holds for every file of a call, and an assumed one is told for each."""

import pytest

import acierto

OLD = "truth,score\n" + "犬,0.2\n猫,0.9\n犬,0.6\n猫,0.7\n" * 5
NEW = "client,score\n山田,0.95\n佐藤,0.1\n"


def told(result, code):
    return [finding for finding in result.to_dict()["findings"] if finding["code"] == code]


@pytest.mark.parametrize("encoding", ["shift_jis", "GBK", "iso2022_jp", "utf-32-le", "utf-8-sig"])
@pytest.mark.parametrize(
    "text",
    [
        "truth,pred\n犬,犬\n猫,犬\n",
        '[{"truth": "犬", "pred": "犬"}, {"truth": "猫", "pred": "犬"}]',
    ],
)
def test_a_named_encoding_is_used(write, text, encoding):
    result = acierto.evaluate(data=write(text.encode(encoding)), encoding=encoding)
    assert result.to_dict()["labels"] == ["犬", "猫"]
    assert not told(result, "encoding_assumed")


def test_it_holds_for_a_matrix_a_truth_file_and_a_reference(write):
    old, named = write(OLD.encode("sjis"), "old.csv"), {"encoding": "sjis", "positive": "猫"}
    matrix = write(",犬,猫\n犬,3,1\n猫,2,4\n".encode("sjis"), "matrix.csv")
    assert acierto.evaluate(matrix=matrix, **named)["recall"].value == pytest.approx(4 / 6)
    answers = write("pred\n" + "犬\n猫\n" * 10, "utf8.csv")
    assert acierto.evaluate(data=answers, truth_file=old, **named)["accuracy"].value == 1
    assert acierto.monitor(data=write(OLD), reference=old, **named).to_dict()["rows"] == 20


@pytest.mark.parametrize("encoding", [None, "shift_jis"])
def test_the_text_of_new_rows_is_written_out_whole_or_its_encoding_is_told(
    write, tmp_path, encoding
):
    new, calls = write(NEW.encode("shift_jis"), "new.csv"), tmp_path / "calls.csv"
    result = acierto.decide(
        data=write(OLD), positive="猫", apply=new, selected=calls, encoding=encoding
    )
    files = [finding["values"]["files"] for finding in told(result, "encoding_assumed")]
    assert files == ([] if encoding else [[str(new)]])
    assert ("山田" in calls.read_text(encoding="utf-8")) == bool(encoding)


def test_an_assumed_encoding_is_told_for_both_sides_of_monitor(write):
    text = OLD.replace("犬", "no").replace("猫", "sí").encode("cp1252")
    new, old = write(text, "new.csv"), write(text, "old.csv")
    found = told(acierto.monitor(data=new, reference=old), "encoding_assumed")
    assert [finding["values"]["files"] for finding in found] == [[str(new)], [str(old)]]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8", "line 3: the text is not valid utf-8"),
        ("base64", "not a known"),
        (8, "not a known"),
    ],
)
def test_a_wrong_encoding_is_refused(write, encoding, words):
    with pytest.raises(acierto.InputError, match=words):
        acierto.evaluate(
            data=write("truth,pred\nno,no\nsí,no\n".encode("cp1252")), encoding=encoding
        )


def test_an_encoding_is_refused_for_arrays():
    with pytest.raises(acierto.InputError, match="there are none here"):
        acierto.evaluate([0, 1], [0, 1], encoding="gbk")


def test_a_skipped_total_is_told_with_its_file_and_line(write, tmp_path):
    new = write(NEW + "Total,1.05\n", "new.csv")
    result = acierto.decide(data=write(OLD), positive="猫", apply=new, selected=tmp_path / "c.csv")
    [finding] = told(result, "rows_skipped")
    assert finding["values"]["skipped_at"] == [{"source": str(new), "line": 4}]
    assert finding["message"].endswith("new.csv, line 4.")


def test_a_file_in_utf8_stays_so_beside_one_in_the_named_encoding(write):
    answers, key = write("pred\nёж\nпыж\n"), write("truth\nёж\nпыж\n".encode("cp1251"), "key.csv")
    result = acierto.evaluate(data=answers, truth_file=key, encoding="cp1251")
    assert result["accuracy"].value == 1
