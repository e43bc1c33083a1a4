"""Imports run one way: classroom and plots, the models, what they share, and its three bases."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import course_lib

LIBRARY = Path(course_lib.__file__).parent
FRONT_END = ("matplotlib", "IPython", "ipywidgets", "nbformat", "nbclient", "jupyter_client")
PEERS = ("sklearn.tree", "sklearn.ensemble", "xgboost", "lightgbm", "catboost", "shap")


def imports(pattern):
    files = sorted(LIBRARY.glob(pattern))
    assert files
    for file in files:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((file.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{file.name} has a relative import"
                yield from ((file.name, f"{node.module}.{alias.name}") for alias in node.names)


def within(name, packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


MODELS = [file.stem for file in LIBRARY.glob("[!_]*.py")]
BASES = ["algorithms", "engine", "tables"]
MAY_IMPORT = {
    "algorithms/**/*.py": ["algorithms"],
    "engine/**/*.py": ["engine"],
    "tables/**/*.py": ["tables"],
    "datasets/**/*.py": ["datasets"],
    "estimators/**/*.py": ["estimators", *BASES],
    "*.py": [*MODELS, "estimators", *BASES],
}


@pytest.mark.parametrize("pattern", MAY_IMPORT)
def test_the_library_imports_only_downwards(pattern):
    allowed = [f"course_lib.{name}" for name in MAY_IMPORT[pattern]]
    forbidden = ("course_lib", "tools", *FRONT_END, *PEERS)
    found = [(file, name) for file, name in imports(pattern) if within(name, forbidden)]
    assert [(file, name) for file, name in found if not within(name, allowed)] == []


@pytest.mark.parametrize(
    ("pattern", "forbidden"),
    [
        ("algorithms/**/*.py", ("numba", "sklearn", "joblib", "threading")),
        ("tables/**/*.py", ("numba",)),
        ("plots/**/*.py", ("course_lib.classroom", "tools")),
        ("classroom/**/*.py", ("tools", "playwright", "pytest")),
    ],
)
def test_no_layer_imports_what_it_must_do_without(pattern, forbidden):
    assert [(file, name) for file, name in imports(pattern) if within(name, forbidden)] == []


def test_one_file_uses_scikit_learns_private_constraints():
    users = {file for file, name in imports("**/*.py") if "_param_validation" in name}
    assert users == {"constraints.py"}


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "course_lib.classroom", "--help"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in loaded
    assert loaded.isdisjoint({"sklearn", "numba", "numpy", "pandas", "matplotlib", "jupyterlab"})
    for name in ("start", "check", "grade", "publish", "release", "gradescope"):
        assert f"    {name}" in done.stdout


def test_the_documented_modules_need_no_import_of_their_own():
    for name in ("algorithms", "datasets", "own_table", "plots", "pruning"):
        assert course_lib.__getattr__(name).__name__ == f"course_lib.{name}"
