"""The engine under bounds checks and without the JIT, and its cache under edits and read-only."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import course_lib

HERE = Path(__file__).parent
ENGINE_TESTS = ["../algorithms/test_splitting.py", "test_engine_paths.py", "test_derivatives.py"]


def run(*arguments, folder=HERE.parents[1], **variables):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST")} | variables
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout.strip()


def pass_with(variable, files, *options):
    paths = [str(HERE / name) for name in files]
    return " passed" in run("-m", "pytest", "-n0", "-q", "-x", *options, *paths, **{variable: "1"})


def test_engine_tests_pass_with_bounds_checks():
    more = ["../test_newton.py", "../estimators/test_properties.py", "../test_shapley.py"]
    assert pass_with("NUMBA_BOUNDSCHECK", ENGINE_TESTS + more)


def test_engine_tests_pass_without_the_jit():
    """test_cold_start.py shows that Python draws the very features that the machine code draws."""
    assert pass_with("NUMBA_DISABLE_JIT", ENGINE_TESTS, "-k", "not draws_features_as_often")


AFTER_WARM_UP = """
import gc, sys, numba, course_lib.engine
loaded = set(sys.modules)
course_lib.engine.warm_up()
assert all(".engine." in m for m in sys.modules.keys() - loaded if m.startswith("course_lib"))
def compiled():
    kernels = [o for o in gc.get_objects() if type(o) is numba.core.registry.CPUDispatcher]
    return {k: len(k.signatures) for k in kernels if k.__module__.startswith("course_lib")}
before = compiled()

import pickle, numpy as np, course_lib as cl
X, _ = cl.datasets.load_penguins()
for name in [name for name in cl.__all__ if name[0].isupper()]:
    if not name.startswith(("Voting", "Stacking")):
        for y in np.arange(len(X)) // 200, np.arange(len(X)) // 120:
            model = getattr(cl, name)()
            model.set_params(**dict.fromkeys(model.get_params().keys() & {"n_estimators"}, 3))
            model = pickle.loads(pickle.dumps(model.fit(X, y)))
            cl.shapley_values(model, X[:2]), cl.permutation_importance(model, X, y, n_repeats=1)
cl.DecisionTreeRegressor(cp=0.01).fit(X, y).apply(X)
print([k.__name__ for k, count in compiled().items() if not count == before.get(k) == 1])
"""


def test_the_models_compile_nothing_after_warm_up():
    assert run("-c", AFTER_WARM_UP) == "[]"


def test_the_source_is_named_without_numba():
    script = "import sys, course_lib.engine.source as s; s.source_digest(); print(*sys.modules)"
    assert "numba" not in run("-c", script).split()


# A kernel that compiles quickly, and calls into another file.
ROUTE = """
import numpy as np
from course_lib.engine import records, tree
from course_lib.engine.prediction import lockstep
nodes = np.zeros(3, records.NODE)
nodes["left"], nodes["is_subset"][0] = [1, -1, -1], True
subset_of_code_99 = np.array([0, 1, 99])  # low codes are routed without that call
print(tree.Tree(nodes, np.zeros((3, 1)), subset_of_code_99).apply(np.full((1, 1), 99.0))[0],
      sum(lockstep.find_leaves.stats.cache_hits.values()))
"""


@pytest.fixture
def copy(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__", "datasets", "plots", "classroom")
    shutil.copytree(Path(course_lib.__file__).parent, tmp_path / "course_lib", ignore=ignore)
    return tmp_path


def test_editing_a_callee_in_another_file_takes_effect(copy):
    def route():
        return run("-c", ROUTE, folder=copy, NUMBA_CACHE_DIR=str(copy / "cache"))

    assert [route(), route()] == ["1 0", "1 1"]
    subsets = copy / "course_lib" / "engine" / "split_search" / "subsets.py"
    subsets.write_text(subsets.read_text("utf-8").replace("] == code", "] != code"), "utf-8")
    assert route() == "2 0"


def test_it_works_where_no_cache_can_be_written(copy):
    """A file stands wherever a cache folder would go, which stops even root."""
    (copy / "course_lib" / "engine" / "__pycache__").touch()
    (copy / "wall").touch()
    blocked = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME"], str(copy / "wall" / "cache"))
    assert run("-c", ROUTE, folder=copy, **blocked) == "1 0"


FIRST_TREE = """
import numpy as np
from course_lib.engine import grower, settings
X = np.arange(4.0)[:, None]
with grower.Grower(X, np.zeros(1, int), settings.Settings()) as first:
    tree = first.grow(X[:, 0] > 2, np.ones(4), np.random.default_rng(0))
print(tree.threshold[0], len(grower.grow.overloads))
"""


def test_a_first_small_tree_does_not_wait_for_the_grower_to_compile(tmp_path):
    assert run("-c", FIRST_TREE, NUMBA_CACHE_DIR=str(tmp_path)) == "2.5 0"
