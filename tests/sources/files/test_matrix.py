import openpyxl
import pytest

from acierto._errors import InputError
from acierto._sources.files import read_matrix

COUNTS = [[8, 2], [5, 15]]
PETS, NUMBERS = ["cat", "dog"], ["0", "1"]


@pytest.fixture
def matrix(tmp_path):
    def read(text, transpose=False):
        (tmp_path / "m.csv").write_text(text, encoding="utf-8")
        return read_matrix(tmp_path / "m.csv", transpose=transpose)

    return read


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (",cat,dog\ncat,8,2\ndog,5,15\n", PETS),
        (",cat,dog,Total\ncat,8,2,10\ndog,5,15,20\nTotal,13,17,30\n", PETS),
        (",cat,dog,Total\ncat,8,2,10\ndog,5,15,20\nTotal,13,17,\n", PETS),
        ("actual,0,1,All\n0,8,2,10\n1,5,15,20\nAll,13,17,30\n", NUMBERS),
        (",Total,cat,dog\nTotal,30,13,17\ncat,10,8,2\ndog,20,5,15\n", PETS),
        (",partial,total\npartial,8,2\ntotal,5,15\n", ["partial", "total"]),
        ("y,0,1\n0,8,2\n1,5,15\n", NUMBERS),
        (";pred_cat;pred_dog\ntrue_cat;8;2\ntrue_dog;5;15\n", PETS),
        (",Predicted: 0,Predicted: 1\nActual: 0,8,2\nActual: 1,5,15\n", NUMBERS),
        (",cat (pred),dog (pred)\ncat (real),8,2\ndog (real),5,15\n", PETS),
        (
            "Results,,,\n,,,\n,,Predicted,\n,,cat,dog\nActual,cat,8,2\n,dog,5,15\nSource: me,,,",
            PETS,
        ),
        ('"cat","dog"\n"cat",8,2\n"dog",5,15\n', PETS),
        ("cat,dog\n8,2\n5,15\n", PETS),
        ("pred_cat,pred_dog\n8,2\n5,15\n", PETS),
        ("cat,8,2\ndog,5,15\n", PETS),
        ("8,2\n5,15\n", NUMBERS),
        ("0,1\n8,2\n5,15\n", NUMBERS),
        (",0,1\n0,8,2\n1,5,15\n", NUMBERS),
        ("8.0e+00 2.0e+00\n5.0e+00 1.5e+01\n", NUMBERS),
        ("[[ 8  2]\n [ 5 15]]\n", NUMBERS),
        ("[[8, 2], [5, 15]]", NUMBERS),
        ("pred  cat  dog\nactual\ncat  8  2\ndog  5  15\n", PETS),
        ("cat,dog,actual\n8,2,cat\n5,15,dog\n", PETS),
        ("0,1,actual\n8,2,0\n5,15,1\n", NUMBERS),
        (",actual,0,1\n0,0,8,2\n1,1,5,15\n", NUMBERS),
        ("notes,actual,cat,dog\nchecked,cat,8,2\nredo,dog,5,15\n", PETS),
        ("actual,pred_cat,pred_dog,Remarks\ncat,8,2,checked\ndog,5,15,\n", PETS),
        (",cat,dog,Recall (%)\ncat,8,2,80\ndog,5,15,75\nPrecision,0.62,0.88,\n", PETS),
        (",cat,dog,n\ncat,8,2,10\ndog,5,15,20\n", PETS),
        (",support,cat,dog\ncat,10,8,2\ndog,20,5,15\n", PETS),
        (",cat,dog,Total actual\ncat,8,2,10\ndog,5,15,20\nTotal predicted,13,17,\n", PETS),
        ("| | **cat** | dog |\n|---|--:|--:|\n| **cat** | **8** | 2 |\n| dog | 5 | 15 |\n", PETS),
        ("```\n[[ 8  2]\n [ 5 15]]\n```\n", NUMBERS),
        ("array([[ 8,  2],\n       [ 5, 15]])\n", NUMBERS),
        (",precision,recall\nprecision,8,2\nrecall,5,15\n", ["precision", "recall"]),
        (",cat,dog,All\ncat,8,2,10\ndog,5,15,20\nAll,13,17,\n", PETS),
        (",AML,ALL\nAML,8,2\nALL,5,15\n", ["AML", "ALL"]),
        (",real,fake\nreal,8,2\nfake,5,15\n", ["real", "fake"]),
        (",False,True\nFalse,8,2\nTrue,5,15\n", ["False", "True"]),
    ],
)
def test_every_layout_gives_the_same_counts(matrix, text, labels):
    found = matrix(text)
    assert (found.truth, found.predicted, found.truth_in) == (labels, labels, "rows")
    assert found.counts.tolist() == COUNTS


@pytest.mark.parametrize(
    ("text", "transpose"),
    [
        (",cat,dog\ncat,8,5\ndog,2,15\n", True),
        (",true_cat,true_dog\npred_cat,8,5\npred_dog,2,15\n", False),
        (",true_cat,true_dog\npred_cat,8,5\npred_dog,2,15\n", True),
        ("predicted\\actual,cat,dog\ncat,8,5\ndog,2,15\n", False),
        ("          Reference\nPrediction cat dog\n  cat 8 5\n  dog 2 15\n", False),
    ],
)
def test_the_truth_may_be_in_the_columns(matrix, text, transpose):
    found = matrix(text, transpose)
    assert (found.truth, found.counts.tolist(), found.truth_in) == (PETS, COUNTS, "columns")


def test_axes_may_differ_and_empty_cells_are_zero(matrix):
    found = matrix(";b;a\na;;1.234\nb;7;\nc;1;2\n")
    assert (found.truth, found.predicted) == (["a", "b", "c"], ["b", "a"])
    assert found.counts.tolist() == [[0, 1234], [7, 0], [1, 2]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (",a,b\na,0.8,0.2\nb,0.25,0.75\n", "normalising"),
        (",a,b\na,80%,20%\nb,25%,75%\n", "normalising"),
        (",a,b,Total\na,8,2,11\nb,5,15,20\n", "line 2: the total is 11.* 10"),
        (",a,b\na,8,2\nb,5,15\nTotal,13,18\n", "line 4: the total is 18.* 17"),
        (",a,b\na,8,-2\nb,5,15\n", 'line 2: "-2" is not a count'),
        (",a,b\na,8,x\nb,5,15\n", 'line 2: "x" is not a count'),
        (",a,b\na,8\nb,5,15\n", "line 2"),
        (",a,a\na,8,2\nb,5,15\n", "twice"),
        ("8,2,1\n5,15,1\n", "not a confusion matrix"),
        ("8,2,10\n5,15,20\n13,17,30\n", "like totals"),
        (",a,b,Gesamt\na,8,2,10\nb,5,15,20\n", '"Gesamt" adds up'),
        (",a,b,Summe\na,8,2,10\nb,5,15,20\nSumme,13,17,30\n", '"Summe" adds up'),
        (",a,b,Total actual\na,8,2,11\nb,5,15,20\n", "the total is 11"),
        (",a,b,c\na,8,two,1\nb,5,ten,1\n", '"two" is not a count'),
        ("truth,predicted,n\n0,0,8\n0,1,2\n1,0,5\n1,1,15\n", "prediction and count"),
        ("", "empty"),
    ],
)
def test_what_is_not_a_matrix_of_counts_is_refused(matrix, text, words):
    with pytest.raises(InputError, match=words):
        matrix(text)


@pytest.mark.parametrize("name", ["error", "N", "F1", "10%", "product recall", "support"])
def test_a_class_that_is_only_predicted_keeps_its_column(matrix, name):
    found = matrix(f",cat,dog,{name}\ncat,8,-,1\ndog,5,15,3\n")
    assert (found.predicted, found.counts.tolist()) == ([*PETS, name], [[8, 0, 1], [5, 15, 3]])


def test_transposing_against_the_names_is_refused(matrix):
    with pytest.raises(InputError, match="contradicts"):
        matrix(",pred_a,pred_b\na,8,2\nb,5,15\n", transpose=True)


def test_a_matrix_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Cover"])
    sheet = book.create_sheet("counts")
    for row in ([], [None, None, 0, 1], [None, 0, 8, 2], [None, 1, 5, 15]):
        sheet.append(row)
    book.save(tmp_path / "m.xlsx")
    found = read_matrix(tmp_path / "m.xlsx", transpose=False)
    assert (found.truth, found.counts.tolist()) == (NUMBERS, COUNTS)


def test_columns_may_be_named_predicted_as(write):
    found = read_matrix(write(",predicted.as.a,predicted.as.b\na,3,1\nb,2,4\n"), transpose=False)
    assert (found.predicted, found.counts.tolist()) == (["a", "b"], [[3, 1], [2, 4]])
