"""What spares work on long or wide files gives what the plain way gives."""

import numpy as np
import pandas as pd
import pytest

import acierto
from acierto._sources.files import drawn_rows, numbers, open_files
from acierto._sources.files.file_table import FileTable
from acierto._sources.memory.arrays import label_list
from acierto._tally.streams import Wanted, whole_columns

SCORED = {"truth": [0, 0, 1, 1] * 10, "score": [0.1, 0.2, 0.8, 0.9] * 10}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("distinct", [6000, 7])
def test_a_draw_from_part_of_the_ranks_is_the_draw_from_all(
    tmp_path, monkeypatch, suffix, distinct
):
    kinds = ["rare"] * 12 + [None] * 3 + ["cat", "dog", "bird"] * 1995
    path = tmp_path / f"rows.{suffix}"
    frame = pd.DataFrame({"kind": kinds, "size": np.arange(6000) % distinct})
    getattr(frame, f"to_{suffix}")(path, index=False)
    with open_files([path]) as table:
        whole = table.draw()
        monkeypatch.setattr(drawn_rows, "_GROUPED_BYTES", path.stat().st_size // 4)
        assert table.draw() == whole
    assert whole.table_rows == 6000
    assert {"rare", None} <= set(whole.values["kind"])


@pytest.mark.parametrize("values", [3, 300])
def test_texts_stream_from_parquet_as_they_were_written(tmp_path, values):
    texts = [None, "it's", "é", *(f"v{n % values}" for n in range(600))]
    pd.DataFrame({"kind": texts}).to_parquet(tmp_path / "rows.parquet")
    wanted = Wanted("kind", "category")
    with open_files([tmp_path / "rows.parquet"]) as table:
        assert label_list(whole_columns(table.stream([wanted]))[wanted]) == texts


def test_long_ids_that_differ_in_two_digits_are_told_apart(tmp_path):
    ids = [f"user{first:04}{second:08}" for first in range(100) for second in range(100)]
    pd.DataFrame({"id": ids, "score": 0.5}).to_csv(tmp_path / "rows.csv", index=False)
    with open_files([tmp_path / "rows.csv"]) as table:
        assert len(set(table.id_codes("id"))) == 10_000


def _wide(path, width):
    pd.DataFrame({"score": [0.95, 0.05]} | {f"x{n}": n for n in range(width)}).to_csv(
        path, index=False
    )
    return path


def test_the_cells_read_for_a_workbook_grow_with_its_columns(tmp_path, monkeypatch):
    cells, read = [], numbers.without_currency
    monkeypatch.setattr(numbers, "without_currency", lambda text: cells.append(text) or read(text))
    path = _wide(tmp_path / "new.csv", 200)
    acierto.decide(data=SCORED, apply=path, selected=tmp_path / "chosen.xlsx")
    assert 0 < len(cells) < 20 * 200


def test_too_many_columns_for_a_workbook_are_refused_before_a_row_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(FileTable, "stream", None)
    path = _wide(tmp_path / "new.csv", 16_390)
    with pytest.raises(acierto.InputError, match="16,384"):
        acierto.decide(data=SCORED, apply=path, selected=tmp_path / "chosen.xlsx")
