"""One table, saved in random combinations of forms, and then damaged at random."""

import csv
import gzip
import io
import json
import random
from collections import Counter

import openpyxl
import pandas as pd
import pytest

from acierto._errors import InputError
from acierto._sources.files import read_matrix
from tests.sources.files.reading import read

HEADERS = [("truth", "predicted", "score"), ("Clase real", "Predicción", "Probabilidad")]
LABELS = ["sí", "no", "quizá, sí", 'el "otro"', "a;b"]
NOTES = ["plain", "one, two; three", 'said "no"', "two\nlines", ""]


def make_rows(rng, size):
    labels = LABELS[: rng.choice([2, 2, 5])]
    return [(*rng.choices(labels, k=2), rng.randrange(1, 1000) / 1000) for _ in range(size)]


def make_grid(rng, header, rows, number):
    grid = [list(header), *([truth, predicted, number(score)] for truth, predicted, score in rows)]
    if rng.random() < 0.4:
        notes = NOTES[: rng.choice([3, 5])]
        grid = [[*row, rng.choice(notes) if n else "note"] for n, row in enumerate(grid)]
    order = rng.sample(range(len(grid[0])), len(grid[0]))
    grid = [[row[n] for n in order] for row in grid]
    if rng.random() < 0.5:
        grid = [[n or rng.choice(["", "id"]), *row] for n, row in enumerate(grid)]
    blank = [""] * len(grid[0])
    if rng.random() < 0.3:
        grid.insert(rng.randrange(2, len(grid)), grid[0])
    if rng.random() < 0.3:
        grid.insert(rng.randrange(1, len(grid)), rng.choice([[], blank]))
    if rng.random() < 0.3:
        grid.append(["Total", *blank[2:], 31])
    if rng.random() < 0.3:
        grid[:0] = [["Campaña de otoño, 2024", *rng.choice([[], blank[1:]])], []]
    return grid


def as_text(rng, header, rows):
    delimiter, mark = rng.choice(",;\t|"), rng.choice(".,")
    style = rng.choice([repr, lambda x: f"{x * 100:.1f} %", "{:.2e}".format])
    grid = make_grid(rng, header, rows, lambda score: style(score).replace(".", mark))
    ends = rng.choice([["\n"], ["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"]])
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    trailing = delimiter * (rng.random() < 0.2)
    lines = [f"sep={delimiter}{ends[0]}"] * (rng.random() < 0.15)
    for row in grid:
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter, quoting=quoting).writerow(row)
        lines.append(line.getvalue()[:-2] + trailing + rng.choice(ends))
    return encode(rng, "".join(lines))


def encode(rng, text):
    return text.encode(rng.choice(["utf-8"] * 3 + ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"]))


def as_json(rng, header, rows):
    frame = pd.DataFrame(rows, columns=header)
    orient = rng.choice(["lines", "list", "records", "columns", "index", "split", "table"])
    if orient == "list":
        return encode(rng, json.dumps(frame.to_dict("list"), indent=1))
    options = {"orient": "records", "lines": True} if orient == "lines" else {"orient": orient}
    return encode(rng, frame.to_json(force_ascii=rng.random() < 0.5, **options))


def as_parquet(rng, header, rows):
    return pd.DataFrame(rows, columns=header).to_parquet(index=rng.random() < 0.5)


def as_workbook(rng, header, rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Cover"])
    sheet = book.create_sheet("rows")
    for row in make_grid(rng, header, rows, float):
        sheet.append(row)
    book.save(file)
    return file.getvalue()


def save(rng, header, rows, forms=(as_text,) * 6 + (as_json, as_json, as_parquet, as_workbook)):
    content = rng.choice(forms)(rng, header, rows)
    return gzip.compress(content, mtime=0) if rng.random() < 0.2 else content


@pytest.mark.parametrize("seed", range(32))
def test_every_combination_of_forms_gives_the_same_tally(write, seed):
    rng = random.Random(seed)
    header = rng.choice(HEADERS)
    parts = [make_rows(rng, rng.choice([4, 30, 30, 1300])) for _ in range(rng.choice([1, 1, 2]))]
    paths = [write(save(rng, header, rows), f"part{n}") for n, rows in enumerate(parts)]
    assert read(*paths) == Counter(row for rows in parts for row in rows)


def damage(rng, content):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 3, 20])):
        at = rng.randrange(len(content) + 1)
        noise = rng.choice([rng.randbytes(1), b"", b'"', b"\n", b"\r", b",", b"\0", b"[", b"\\"])
        content[at : at + rng.choice([0, 1, 1, 9, 10**6])] = noise
    return bytes(content)


@pytest.mark.parametrize("seed", range(32))
def test_damaged_bytes_give_a_result_or_a_refusal(write, seed):
    rng = random.Random(seed)
    path = write(damage(rng, save(rng, HEADERS[1], make_rows(rng, 12))))
    try:
        outcome = read(path)
    except InputError as error:
        outcome = str(error)
    assert path.name in outcome if isinstance(outcome, str) else sum(outcome.values()) > 0


@pytest.mark.parametrize("seed", range(15))
def test_a_damaged_matrix_gives_counts_or_a_refusal(write, seed):
    whole = b",cat,dog,Total\ncat,8,2,10\ndog,5,15,20\nTotal,13,17,30\n"
    path = write(damage(random.Random(seed), whole))
    try:
        matrix = read_matrix(path, transpose=False)
    except InputError as error:
        sound = path.name in str(error)
    else:
        sound = matrix.counts.shape == (len(matrix.truth), len(matrix.predicted))
    assert sound
