"""Whole processes that do next to nothing, with bytecode compiled on both sides."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Figure, Race

_CLIENTS = str(Path(__file__).parents[1] / "examples" / "clients.csv")


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="acierto-bench-") as bytecode:
        environment = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}

        def python(*arguments: str) -> partial[bytes]:
            job = partial(subprocess.check_output, [sys.executable, *arguments], env=environment)
            job()  # compiles
            return job

        numpy, scikit_learn = (python("-c", f"import {n}") for n in ("numpy", "sklearn.metrics"))
        first_result = python("-c", "import acierto; acierto.evaluate([0, 1], [0, 1])")
        shell = python("-m", "acierto", "evaluate", _CLIENTS)
        races = (
            ("`import acierto`", python("-c", "import acierto"), "`import numpy`", numpy, 1 / 1.5),
            ("The import and a first `evaluate`", first_result, "`import numpy`", numpy, None),
            ("A small file, from the shell", shell, "`import sklearn.metrics`", scikit_learn, 2),
        )
        for race in races:
            yield Race(*race).run()
