import bz2
import gzip
import io
import lzma
import math
import os
import subprocess
import sys
import threading
import zipfile
from collections import Counter

import pytest

from acierto._errors import InputError
from acierto._messages import Language
from acierto._sources.files import duckdb_session, limits, local_copy, open_files, read_matrix, scan
from acierto._sources.table import Request
from acierto._tally.schema import Columns, Role
from acierto._tally.streams import Wanted
from tests.sources.files.reading import counted, listed, read

PLAIN = "truth,predicted\na,a\na,b\nb,b\nb,b\n"
PAIRS = {("a", "a"): 1, ("a", "b"): 1, ("b", "b"): 2}
LABELS = Columns("truth", ("predicted",))
MANY = 30_000  # enough that the middle of a file is far from both ends


def buried(middle, row="7,a,b\n", header="id,truth,predicted\n"):
    return (header + row * MANY).encode() + middle + (row * MANY).encode()


@pytest.mark.parametrize(
    "text",
    [
        "truth predicted\na a\na b\nb b\nb b\n",
        '"truth" "predicted"\n"1" "a" "a"\n"2" "a" "b"\n"3" "b" "b"\n"4" "b" "b"\n',
        '"truth" , "predicted"\n"a" , "a"\n"a" , "b"\n"b" , "b"\n"b" , "b"\n',
        "'truth','predicted'\n'a','a'\n'a','b'\n'b','b'\n'b','b'\n",
        'text\ttruth\tpredicted\n"so\ta\ta\n"x" y\ta\tb\nz\tb\tb\nz\tb\tb\n',
        'text,truth,predicted\n"say \\"x\\", y",a,a\nz,a,b\nz,b,b\nz,b,b\n',
        'text,truth,predicted\n"Great" film,a,a\nz,a,b\nz,b,b\nz,b,b\n',
        '"truth,predicted"\n"a,a"\n"a,""b"""\n"b,b"\n"b,b"\n',
        "|truth|predicted|\n|---|---|\n|a|a|\n|a|b|\n|b|b|\n|b|b|\n",
        "Predictions, true labels\n" + PLAIN + "\nAccuracy,0.75\n",
        "Model:,forest\nDate:,today\n\n" + PLAIN,
        "# written by a script\n" + PLAIN + "\n(4 rows)\n",
        PLAIN + "  \n\x1a",
        "```csv\n" + PLAIN + "```\n",
        "+---+---+\n|truth|predicted|\n+---+---+\n|a|a|\n|a|b|\n|b|b|\n|b|b|\n+---+---+\n",
        "|truth|predicted|\n|-|-|\n|a|a|\n|a|b|\n|b|b|\n|b|b|\n",
        "  truth predicted\n0     a         a\n1     a         b\n2     b  b\n3     b  b\n",
        ",m,m\n,truth,predicted\nid,,\n0,a,a\n1,a,b\n2,b,b\n3,b,b\n",
        PLAIN + "\nCorrect,3\nWrong,1\n",
        PLAIN + "Model:,forest\n",
        "truth,predicted\na,a\na,b\n\ufeffpredicted,truth\nb,b\nb,b",
        "truth,predicted\na,a\nb,b\npredicted,truth\nb,a\nb,b",
    ],
)
def test_unusual_forms_give_the_same_rows(write, text):
    assert read(write(text)) == PAIRS


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_known_by_content(write, pack):
    assert read(write(pack(PLAIN.encode()))) == read(write(PLAIN, "plain.csv.gz")) == PAIRS


def test_a_zip_of_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", PLAIN)
    assert read(tmp_path / "a.zip") == PAIRS


def test_a_bad_checksum_is_refused(write):
    packed = bytearray(gzip.compress(PLAIN.encode()))
    packed[-6] ^= 1
    with pytest.raises(InputError, match="damaged"):
        read(write(bytes(packed)))


@pytest.mark.skipif(os.name == "nt", reason="these names are not allowed")
@pytest.mark.parametrize("name", ["n[1].csv", "n?.csv", "n*", "truth=x/n.csv", "n'\\[1].csv"])
def test_a_name_is_never_a_pattern(write, name):
    write("truth,predicted\nx,x\n", "n1.csv")
    assert read(write(PLAIN, name)) == PAIRS


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(PLAIN.encode()))))
    assert read("-") == PAIRS


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_pipe_loses_no_rows(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[buried(b"")]).start()
    assert read(tmp_path / "pipe") == {("a", "b"): 2 * MANY}


def test_labels_come_as_typed(write):
    found = read(write("truth,predicted\nyes, no\n1.10,1.1\nNA,\n"))
    assert found == {("yes", " no"): 1, ("1.10", "1.1"): 1, ("NA", None): 1}


@pytest.mark.parametrize(
    ("middle", "extra", "skipped"),
    [
        ("7,sí,b\n".encode("cp1252"), {("sí", "b"): 1}, {}),
        (b"7,b,b\r\n", {("b", "b"): 1}, {}),
        (b"7,b,b\r7,b,b\n", {("b", "b"): 2}, {}),
        (b"\n,,\n   \n", {}, {}),
        (b"7,,\n", {(None, None): 1}, {}),
        (b"id,truth,predicted\n", {}, {"header": 1}),
        (b"predicted,id,truth\nc,7,b\nid,truth,predicted\n", {("b", "c"): 1}, {"header": 2}),
        (b"---,---,---\n", {}, {"title": 1}),
        (b"...,...,...\n", {}, {"title": 1}),
        (b"Subtotal,,\n", {}, {"total": 1}),
        (b"Subtotal,12,14\n", {}, {"total": 1}),
    ],
)
def test_what_first_shows_deep_in_a_file(write, middle, extra, skipped):
    with open_files([write(buried(middle))]) as table:
        assert counted(table, LABELS) == {("a", "b"): 2 * MANY} | extra
        assert table.skipped() == skipped


@pytest.mark.parametrize(
    ("middle", "words"),
    [(b"7,a\n", "2 cells"), (b"7,a,b,c\n", "4 cells"), (b'7,"a,b\n', "quotation mark")],
)
def test_a_broken_row_is_named_by_its_line(write, middle, words):
    with pytest.raises(InputError, match=f"line {MANY + 2}: .*{words}"):
        read(write(buried(middle)))


def test_stray_quotes_in_an_unused_column_swallow_no_rows(write):
    content = buried(b'"x,a,b\nx,a,b\nx",a,b\n', "x,a,b\n", "text,truth,predicted\n")
    with pytest.raises(InputError, match=f"line {MANY + 2}: a stray"):
        read(write(content))


@pytest.mark.parametrize("last", ["b", "7", "sea lion", "a,b,c"])
def test_a_cut_last_row_is_no_footnote(write, last):
    with pytest.raises(InputError, match="line 6"):
        read(write(PLAIN + last))


@pytest.mark.parametrize("word", ["total", "Total loss", "media", "average"])
def test_a_class_may_be_called_like_a_summary(write, word):
    found = read(write(f"truth,score\n{word},0.9\nnone,0.1\n{word},0.8\nnone,0.2\n{word},0.7\n"))
    assert {score for label, score in found if label == word} == {0.9, 0.8, 0.7}


@pytest.mark.parametrize("label", ["no compra", "total"])
def test_a_last_row_with_no_prediction_is_no_footnote(write, label):
    found = read(write(f"truth,predicted\nx,{label}\nx,x\n{label},\n"))
    assert found[label, None] == 1


@pytest.mark.parametrize(
    "notes",
    [
        ",-,-",
        ",(0/1),(0/1)",
        "int,string,string",
        "Number,Seen,Guess",
        ",old,new",
        "Number,What was it?,What did it say?\n{id},{q1},{q2}",
    ],
)
@pytest.mark.parametrize(("a", "b"), ["ab", "01"])
def test_rows_of_units_under_the_header_are_no_class(write, notes, a, b):
    rows = f"1,{a},{a}\n2,{a},{b}\n3,{b},{b}\n4,{b},{b}\n"
    with open_files([write(f"id,truth,predicted\n{notes}\n{rows}")]) as table:
        assert counted(table, LABELS) == {(a, a): 1, (a, b): 1, (b, b): 2}
        assert table.skipped() == {"title": len(notes.splitlines())}


@pytest.mark.parametrize(
    "rows",
    [
        "-,- +,+ +,+ +,+ +,+",
        "+++,+++ +,+ +,++ +,+ ++,++",
        "---,--- -,- +,+ ---,--- +,- ---,---",
        "int,int float,float string,float float,float",
        "<unk>,<unk> a,a b,b a,<unk> b,b",
        "zebra,horse a,a b,b a,b b,b",
        "other,1 0,0 1,1 0,1 1,1",
        "NA,NA 0,0 1,1 0,1 1,1",
        "0,0 1,1 0,1 1,1 other,1",
        "a,a b,b a,b b,b note:,b",
    ],
)
def test_odd_classes_at_either_end_are_data(write, rows):
    found = read(write("\n".join(["truth,predicted", *rows.split()])))
    assert found == Counter(tuple(row.split(",")) for row in rows.split())


def test_a_fence_is_no_label_and_keeps_the_lines_numbers(write):
    fenced = write("```\n1\n0\n```\n")
    assert read(fenced, truth_file=write("1\n1\n", "truth.txt")) == {("1", "1"): 1, ("1", "0"): 1}
    with pytest.raises(InputError, match="line 7"):
        read(write(f"```csv\n{PLAIN}a,b,c\n```"))


def test_a_total_with_no_caption_is_no_class(write):
    found = read(write("id,truth,predicted\n1,1,1\n2,0,1\n3,1,1\n4,0,0\n,2,3\n"))
    assert found == {("1", "1"): 2, ("0", "1"): 1, ("0", "0"): 1}


def test_totals_under_numeric_labels_are_skipped(write):
    text = "name,truth,predicted\n" + "ana,1,0\nluis,1,1\n" + "Total,2,1\nMean,1,0.5\n"
    with open_files([write(text)]) as table:
        assert counted(table, LABELS) == {("1", "0"): 1, ("1", "1"): 1}
        assert table.skipped() == {"total": 2}


@pytest.mark.parametrize(
    "text", ["0,1\n1,1\n0,0\n", "cat,dog\ndog,dog\nbird,cat\n", "1 0\n1 1\n0 0"]
)
def test_a_file_with_no_header_keeps_its_first_row(write, text):
    assert sum(read(write(text), request=Request(1, (2,))).values()) == 3


def test_a_blank_line_between_the_values_of_one_column_is_missing(write):
    found = read(write("1\n\n0\n\n\n"), truth_file=write("0\n1\n0\n", "truth.txt"))
    assert found == {("0", "1"): 1, ("1", None): 1, ("0", "0"): 1}


def test_places_count_the_lines_of_the_users_own_file(write):
    text = 'Title\n\nnote;truth;score\n"two\nlines";a;0,5\n\nx;;0,5\nx;b;high\nx;NA;\n'
    with open_files([write(text.encode("utf-16"))]) as table:
        spots = [
            table.find_labels("truth", [None, "NA"]),
            table.find_bad_number("score", Role.SCORE),
        ]
    found = [(Language().show(s.place).partition(", ")[2], s.value, s.rows) for s in spots]
    assert found == [("line 7", None, 2), ("line 8", "high", 2)]


def numbers(write, cells, role, delimiter="\t"):
    rows = "".join(f'{n}{delimiter}a{delimiter}"{cell}"\n' for n, cell in enumerate(cells))
    with open_files([write(f"truth{delimiter}predicted{delimiter}x\n{rows}")]) as table:
        columns = Columns("truth", ("predicted",), **{role: ("x",) if role == "score" else "x"})
        [batch] = table.aggregate(columns)
        values = getattr(batch, "scores" if role == "score" else role)
        if any(map(math.isnan, values)):
            return table.find_bad_number("x", Role(role)).value
        return values[batch.keys[0].codes.argsort()].tolist()


@pytest.mark.parametrize(
    ("role", "cells", "expected"),
    [
        ("score", ["0,25", "1,234", "-1,5E-3", "−2"], [0.25, 1.234, -0.0015, -2]),
        ("score", ["1.234", " 7 ", "-inf", "1e-320"], [1.234, 7, -math.inf, 1e-320]),
        ("score", ["0.1000000000000000055511151231257827", "57.7%"], [0.1, 0.577]),
        ("score", ["0.5", "NaN"], "NaN"),
        ("score", ["0.5", "+-1"], "+-1"),
        ("score", ["0.5", "1,2,3"], "1,2,3"),
        ("count", ["1,234", "70", "1,000,000", "2 500"], [1234, 70, 10**6, 2500]),
        ("count", ["1.234", "1.000", "5"], [1234, 1000, 5]),
        ("count", ["5.0", "1.000"], [5, 1]),
        ("count", ["5", "2.5"], "2.5"),
        ("weight", ["1.234,5", "1.234", "0,5"], [1234.5, 1234, 0.5]),
        ("weight", ["1,234.5", "1,234", "1.234"], [1234.5, 1234, 1.234]),
        ("weight", ["1", "-1"], "-1"),
        ("weight", ["1", "inf"], "inf"),
    ],
)
def test_numbers_as_people_write_them(write, role, cells, expected):
    assert numbers(write, cells, role) == expected


@pytest.mark.parametrize(
    ("role", "cells"),
    [("weight", ["1,234", "2"]), ("count", ["1.000", "2.000"]), ("score", ["1,000", "0.5"])],
)
def test_an_ambiguous_number_is_never_guessed(write, role, cells):
    with pytest.raises(InputError, match=r"line 2: .* thousands separator"):
        numbers(write, cells, role)


def test_counts_multiply_weights(write):
    with open_files([write("truth,predicted,n,w\na,a,2,3\na,a,5,0.5\n")]) as table:
        [batch] = table.aggregate(Columns("truth", ("predicted",), weight="w", count="n"))
    assert (*batch.count, *batch.weight, *batch.weight_squared) == (7, 8.5, 19.25)


def test_a_clean_file_is_scanned_once(write, monkeypatch):
    queries, taken = [], []
    rows, lines = duckdb_session.DuckDBSession.rows, local_copy.lines
    monkeypatch.setattr(
        duckdb_session.DuckDBSession, "rows", lambda *a: queries.append(a[1]) or rows(*a)
    )
    monkeypatch.setattr(local_copy, "lines", lambda *a: (taken.append(x) or x for x in lines(*a)))
    assert read(write(buried(b""))) == {("a", "b"): 2 * MANY}
    assert sum("read_csv" in query for query in queries) == 1
    assert len(taken) < MANY / 10


def test_reading_imports_no_frame_library(write):
    script = (
        "import sys; from acierto._sources.files import open_files;"
        "from acierto._tally.schema import Columns\n"
        "with open_files(sys.argv[1:]) as t: list(t.aggregate(Columns('truth', (), ('score',))))\n"
        "print({'pandas', 'pyarrow', 'python_calamine'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, write("truth,score\na,0.5\n")]
    assert subprocess.check_output(command, text=True).strip() == "set()"


def test_binned_scores_come_in_bounded_batches(write, monkeypatch):
    monkeypatch.setattr("acierto._sources.files.file_table.BOUNDED_BATCH", 4)
    path = write("truth,score\n" + "".join(f"{n % 2},0.{n}\n" for n in range(10)))
    with open_files([path]) as table:
        batches = list(table.aggregate(Columns("truth", score=("score",)), bounded=True))
    assert [len(batch.scores) for batch in batches] == [4, 4, 2]
    assert sorted(x for batch in batches for x in batch.scores) == [n / 10 for n in range(10)]


def test_scores_that_would_not_fit_name_the_flag(write, monkeypatch):
    monkeypatch.setattr(scan, "_BYTES_PER_SCORE", 2**60)
    with pytest.raises(InputError, match="max_bins"):
        read(write("truth,score\n0,0.1\n1,0.2\n"))


@pytest.mark.parametrize(
    ("limit", "words"),
    [("LINE_BYTES", "longer than"), ("COLUMNS", "columns"), ("DISTINCT_LABELS", "ids or scores")],
)
def test_limits_are_refusals(write, monkeypatch, limit, words):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match=words):
        read(write(PLAIN))


def test_an_interrupted_read_reports_progress_and_cleans_up(write):
    def progress(name, share):
        raise KeyboardInterrupt(name)

    path = write(gzip.compress(buried(b"") * 4))
    with pytest.raises(KeyboardInterrupt, match=path.name):
        read(path, progress=progress)


@pytest.mark.parametrize(
    ("options", "words"), [({"sheet": "a"}, "workbooks"), ({"id": "id"}, "truth_file")]
)
def test_options_with_no_effect_are_refused(write, options, words):
    with pytest.raises(InputError, match=words):
        read(write(PLAIN), **options)


def test_listing_gives_stored_cells_then_keys_then_scores(write):
    with open_files([write("id;truth;score\n01; a;0,5\n02;;x\nTotal;;1\n")]) as table:
        wanted = Wanted("truth", Role.TRUTH), Wanted("score", Role.SCORE)
        names, (first, second) = listed(table, *wanted)
    assert names == ["id", "truth", "score"]
    assert first == ("01", " a", "0,5", " a", 0.5)
    assert second[:4] == ("02", None, "x", None)
    assert math.isnan(second[4])


REVIEWS = "text,truth,predicted,stars\n" + "fine,1,1,4.5\nbad,0,0,1.5\n" * 5


@pytest.mark.parametrize("below", ["", "fine,1,1,4.5\n", "Sum,5,6,30\n"])
@pytest.mark.parametrize(
    "row", ["Total waste of money,0,1,0.5", "Total rubbish,0,1,", "Total,0,1,1", "Subtotals!,0,1,9"]
)
def test_a_text_that_opens_like_a_total_is_data(write, row, below):
    with open_files([write(f"{REVIEWS}{row}\n{below}")]) as table:
        found = counted(table, LABELS)
    assert found == {("1", "1"): 5 + below.startswith("fine"), ("0", "0"): 5, ("0", "1"): 1}


@pytest.mark.parametrize(
    "row", ["Total,5,5,30", "Total of all reviews,5,5,", "Total errors,,1,", "Total,0.5,0.5,3"]
)
def test_a_total_under_texts_is_skipped(write, row):
    with open_files([write(f"{REVIEWS}{row}\n")]) as table:
        assert counted(table, LABELS) == {("1", "1"): 5, ("0", "0"): 5}
        assert table.skipped() == {"total": 1}


def test_a_figure_under_named_classes_is_a_total(write):
    text = "truth,predicted,score\n" + "a,a,0.9\nb,b,0.2\n" * 3 + "Total accuracy,,0.8\n"
    assert read(write(text)) == {("a", "a", 0.9): 3, ("b", "b", 0.2): 3}


def test_a_total_of_one_is_a_total_where_the_column_adds_up_to_one(write):
    found = read(write("name,truth,predicted\nana,1,1\nluis,0,0\neva,0,0\nTotal,1,1\n"))
    assert found == {("1", "1"): 1, ("0", "0"): 2}


@pytest.mark.parametrize(("encoding", "assumed"), [("utf-8", None), ("shift_jis", "Windows-1252")])
@pytest.mark.parametrize(
    "text",
    [
        "truth,predicted\n犬,犬\n",
        "```\ntruth,predicted\n犬,犬\n```\n",
        "truth,predicted\n" + "a,b\n" * 30_000 + "犬,犬\n" + "a,b\n" * 30_000,
        '{"truth": "犬", "predicted": "犬"}\n' * 2,
        '[{"truth": "犬", "predicted": "犬"}]',
    ],
    ids=["plain", "fenced", "deep", "lines", "document"],
)
def test_an_encoding_that_was_assumed_is_told(write, text, encoding, assumed):
    with open_files([write(text.encode(encoding))]) as table:
        counted(table, LABELS)
        assert table.file_notes()[0].assumed_encoding == assumed


def test_an_encoding_is_told_for_a_truth_file_and_a_matrix(write):
    key = write("truth\nsí\nno\n".encode("cp1252"), "key.csv")
    with open_files([write("predicted\nsí\nno\n".encode("utf-16"))], truth_file=key) as table:
        counted(table, LABELS)
        assert [file.assumed_encoding for file in table.file_notes()] == [None, "Windows-1252"]
    for encoding, assumed in (("cp1252", "Windows-1252"), ("utf-16", None)):
        matrix = write(",sí,no\nsí,3,1\nno,2,4\n".encode(encoding))
        assert read_matrix(matrix, transpose=False).assumed_encoding == assumed


@pytest.mark.parametrize("comments", [0, 500])
def test_arff_is_refused_by_name(write, comments):
    text = "% about the data\n\n" * comments + "@RELATION run\n@attribute truth {a,b}\n@data\na\n"
    with pytest.raises(InputError, match="ARFF"):
        read(write(text))


def test_a_table_needs_no_truth(write):
    with open_files([write("id,p,pred\n1,0.2,a\n2,0.7,a\nTotal,0.9,\n")]) as table:
        assert counted(table, Columns(None, ("pred",))) == {("a",): 2}
    with open_files([write("id,p\n1,0.2\n2,0.7\nTotal,0.9\n")]) as table:
        [batch] = table.aggregate(Columns(None, score=("p",)))
    assert (batch.keys, batch.scores.tolist()) == ((), [0.2, 0.7])
