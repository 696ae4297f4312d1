"""Imports go one way, and the light ones stay light."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import acierto

ROOT = Path(acierto.__file__).parent
COMMON = {"_errors", "_messages", "_output", "_types", "_version"}
ARROWS = {
    "_cli": {"_api"},
    "_api": {"_reading", "_report"},
    "_reading": {"_sources", "_analysis"},
    "_report": {"_analysis"},
    "_analysis": {"_policy"},
    "_policy": {"_measures"},
    "_sources": {"_policy"},
    "sklearn": {"_sources", "_measures"},
    "_measures": {"_tally"},
    "_tally": {"_labels", "_kernel"},
    "_labels": set(),
    "_kernel": set(),
}


def under(layer):
    return ARROWS[layer].union(*map(under, ARROWS[layer]))


def module_name(path):
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_name(path): path for path in ROOT.rglob("*.py")}


def imported_modules(path):
    """Those imported inside a function, or only for their types, count too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            names = [name if name in MODULES else node.module for name in names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name for name in names if name.split(".")[0] == "acierto")


def imported_layers(path):
    return ([*name.split("."), "__init__"][1] for name in imported_modules(path))


def test_no_module_imports_itself_through_others():
    # The C kernel has no Python source, so its package seems to import itself.
    graph = {name: set(imported_modules(path)) - {name} for name, path in MODULES.items()}
    assert set(TopologicalSorter(graph).static_order()) >= set(MODULES)  # or CycleError names one


@pytest.mark.parametrize("layer", ARROWS)
def test_a_layer_imports_only_those_under_it(layer):
    allowed = under(layer) | COMMON | {layer}
    paths = list((ROOT / layer).rglob("*.py"))
    assert paths
    assert {
        (path.name, found)
        for path in paths
        for found in imported_layers(path)
        if found not in allowed
    } == set()


def test_every_module_is_in_a_layer():
    entries = {
        path.stem
        for path in ROOT.iterdir()
        if path.suffix == ".py" or (path / "__init__.py").exists()
    }
    assert entries - {"__init__", "__main__"} == COMMON | set(ARROWS)


@pytest.mark.parametrize("module", sorted(COMMON))
def test_common_modules_import_no_layer(module):
    path = (
        ROOT / f"{module}.py" if (ROOT / f"{module}.py").exists() else ROOT / module / "__init__.py"
    )
    assert set(imported_layers(path)) <= COMMON


def test_evaluating_arrays_loads_nothing_but_numpy():
    script = "import sys, acierto; acierto.evaluate([0, 1], [0, 1]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    heavy = {"duckdb", "jinja2", "matplotlib", "narwhals", "pandas", "rich", "scipy", "click"}
    assert "numpy" in loaded.stdout.split()
    assert not heavy & set(loaded.stdout.split())


def test_a_plain_evaluation_loads_nothing_of_comparisons_clusters_or_policies():
    script = "import sys, acierto; acierto.evaluate([0, 1], [0, 1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    needless = ("paired", "clustered", "sliced_scores", "uncertainty.runs", "_policy.rules")
    assert [name for name in loaded if name.endswith(needless)] == []
