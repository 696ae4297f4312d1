"""The repair of text files and the matrix reader are complete, so little may depend on them."""

import re
from pathlib import Path

import acierto

ROOT = Path(acierto.__file__).parent
FILES = ROOT / "_sources" / "files"


def imports_of(folder):
    texts = (path.read_text(encoding="utf-8") for path in folder.rglob("*.py"))
    return {name for text in texts for name in re.findall(r"from acierto\.([\w.]+) import", text)}


def test_repair_knows_nothing_of_readers_or_tallies():
    of_numbers = {"_sources.files.numbers"}
    packages = {name.rpartition(".")[0] for name in imports_of(FILES / "repair") - of_numbers}
    assert packages == {"_sources.columns", "_sources.files.repair"}


def test_only_the_file_readers_use_repair_or_the_matrix_reader():
    inner = re.compile(r"_sources\.files\.(repair|matrix)\b")
    users = (path for path in ROOT.rglob("*.py") if inner.search(path.read_text(encoding="utf-8")))
    assert [path for path in users if FILES not in path.parents] == []
