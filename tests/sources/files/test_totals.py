"""A row is a total only if its numbers are one, and a row of empty cells may be a row."""

import pandas as pd
import pytest

import acierto
from acierto._sources.files import open_files
from acierto._tally.schema import Columns
from tests.sources.files.reading import counted

CLIENTS = "client,city,score,margin\nAcme,Lyon,0.8,100\nBeta,Nice,0.1,250\nCora,Metz,0.45,40\n"
MANY = "".join(f"c{n},Lyon,0.{n % 9 + 1},{n % 90 + 10}\n" for n in range(1500))


def names_and_totals(path):
    with open_files([path]) as table:
        names = {name for (name,) in counted(table, Columns("client"))}
        return names, table.file_notes()[0].totals


@pytest.mark.parametrize("above", ["", MANY], ids=["short", "long"])
@pytest.mark.parametrize("below", ["", "Zeta,Pau,0.3,70\n"], ids=["last", "inside"])
@pytest.mark.parametrize(
    "row",
    [
        "Total Energies,,0.9,",
        "Total Energies,,0.99,5000",
        "Total Energies,,,",
        "Total,,0.9,5000",
        "Suma,,0.2,80",
        "Total Wine,,0.9,120 €",
    ],
)
def test_a_client_named_like_a_total_is_a_client(write, above, row, below):
    names, totals = names_and_totals(write(f"{CLIENTS}{above}{row}\n{below}"))
    assert row.split(",")[0] in names
    assert totals == ()


@pytest.mark.parametrize(
    "row",
    [
        "Total,,1.35,390",
        "Total,,0.45,130",
        "Total,,,",
        "Total north,,,390",
        "Total north,,0.45,390.00 €",
        "Total north,,1.35,",
        "Subtotal north,,,",
        "Total:,,,9000",
    ],
)
def test_sums_and_means_make_a_total(write, row):
    assert names_and_totals(write(f"{CLIENTS}{row}\n")) == ({"Acme", "Beta", "Cora"}, (5,))


def test_a_blank_line_does_not_make_a_total_of_the_client_below_it(write):
    names, totals = names_and_totals(write(f"{CLIENTS}\nTotal Energies,,0.9,80\n"))
    assert ("Total Energies" in names, totals) == (True, ())


def test_a_subtotal_adds_up_its_own_group(write):
    text = "client,margin\na,600\nb,634\nTotal north,1 234\nc,700\nd,800\nTotal south,1500\ne,5\n"
    assert names_and_totals(write(text)) == (set("abcde"), (4, 7))


@pytest.mark.parametrize("title", ["", "Clients in May\n\n"])
@pytest.mark.parametrize("row", ["Total,,750.9,81000", "Total north,,,81000"])
def test_the_line_of_a_total_far_down_is_known(write, title, row):
    _, totals = names_and_totals(write(f"{title}{CLIENTS}{MANY}\n{row}\n"))
    assert totals == (1506 + title.count("\n"),)


@pytest.mark.parametrize("form", ["csv", "xlsx"])
@pytest.mark.parametrize(("last", "dropped"), [([None, 1], 4), ([1, 1], 1)])
def test_empty_rows_count_where_every_column_has_gaps(tmp_path, form, last, dropped):
    rows = [[1, 1], [None, None], [None, None], [0, None], *[[0, 0]] * 1200, last, [None, None]]
    frame, path = pd.DataFrame(rows, columns=["truth", "predicted"]), tmp_path / f"rows.{form}"
    (frame.to_csv if form == "csv" else frame.to_excel)(path, index=False)
    assert acierto.evaluate(data=path, missing="drop").to_dict()["dropped"] == dropped
