"""Run the named parts, or every part about speed, and print Markdown tables. Exits 1 on a miss."""

import importlib
import os
import platform
import sys

from acierto._kernel import kernel_name

SPEED = (
    "core",
    "calls",
    "drop_in",
    "peers",
    "start_up",
    "paths",
    "scale",
    "explore",
    "policies",
    "jobs",
    "entities",
    "growth",
    "spark",
    "numpy_kernel",
)
COVERAGE = ("coverage",)


def main(asked: list[str]) -> int:
    if unknown := set(asked) - {*SPEED, *COVERAGE}:
        sys.exit(f"No part is called {min(unknown)}. Choose among: {' '.join(SPEED + COVERAGE)}")
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores,",
        f"Python {platform.python_version()}, {kernel_name()} kernel",
    )
    missed = 0
    for part in asked or SPEED:
        print(f"\n### {part}\n\n| Work | Measure | Value | Target |\n|---|---|--:|---|")
        for figure in importlib.import_module(f"benchmarks.{part}").figures():
            print(figure, flush=True)
            missed += not figure.met
    print(f"\nTargets missed: {missed}")
    return int(missed > 0)


sys.exit(main(sys.argv[1:]))
