import openpyxl

import acierto


def test_errors_go_to_a_workbook(tmp_path):
    (path := tmp_path / "in.csv").write_text("id;truth;score\n007;1;0,2\n008;0;0,1\n009;1;0,9\n")
    acierto.evaluate(data=path, errors=tmp_path / "out.XLSX")
    with (tmp_path / "out.XLSX").open("rb") as file:
        rows = list(openpyxl.load_workbook(file).active.values)
    assert rows == [("id", "truth", "score"), ("007", 1, 0.2)]
