"""Trees grown before the compiler has run are the compiled ones, to the bit."""

import threading

import numpy as np
import pytest
from filelock import FileLock

from course_lib.engine import cache, cold_start
from course_lib.engine.cold_start import COLD_START
from course_lib.engine.grower import Grower
from course_lib.engine.settings import NEWTON, VARIANCE, Settings


def random_tree(seed):
    """Every criterion and order of growth, with ties, gaps, categories and weights of any size."""
    rng = np.random.default_rng(seed)
    criterion, n_rows = seed % 5, int(rng.choice([2, 20, 60, 120]))
    n_categories = np.array([0, 0, 0, 3, rng.choice([2, 12, 70])])
    X = rng.normal(size=(n_rows, 5))
    X[:, 1], X[:, 2] = X[:, 1].round(), X[:, 2] * (rng.random(n_rows) < 0.3)
    X[:, 3:] = rng.integers(n_categories[3:], size=(n_rows, 2))
    X[rng.random(X.shape) < rng.choice([0, 0.1])] = np.nan
    is_number = criterion in (VARIANCE, NEWTON)
    n_outputs = 1 if is_number else int(rng.choice([2, 3, 11]))
    numbers = rng.normal(size=n_rows) * 10.0 ** rng.integers(-9, 9)
    y = numbers if is_number else rng.integers(n_outputs, size=n_rows)
    weights = [np.ones(n_rows), rng.poisson(1, n_rows), rng.lognormal(0, 4, n_rows)][seed % 3]
    weights[0] = 1
    settings = Settings(
        criterion,
        n_outputs,
        max_leaves=12,
        growth=rng.integers(3),
        min_rows=1 if criterion == NEWTON else rng.choice([1, 1, 3]),
        n_features=rng.choice([2, 5]),
        shuffle=rng.random() < 0.5,
        l2=rng.random() * (criterion == NEWTON),
    )
    with Grower(X, n_categories, settings) as grower:
        tree, leaves = grower.grow_and_place(y, weights, rng)
    fields = [tree.nodes[name] for name in tree.nodes.dtype.names]
    return [array.tobytes() for array in (*fields, tree.value, tree.subsets, leaves)]


def start_cold(monkeypatch, seconds):
    monkeypatch.setattr(cold_start, "is_compiled", lambda kernel: False)
    monkeypatch.setattr(COLD_START, "seconds_left", seconds)


@pytest.mark.parametrize("seed", range(45))
def test_python_grows_the_compiled_tree(seed, monkeypatch):
    monkeypatch.setattr(COLD_START, "seconds_left", 0)
    compiled = random_tree(seed)
    start_cold(monkeypatch, 1000.0)
    assert random_tree(seed) == compiled
    assert 0 < COLD_START.seconds_left < 1000


def test_the_kernel_takes_over_when_the_time_is_used_up(monkeypatch):
    compiled = random_tree(0)
    start_cold(monkeypatch, 1e-9)
    assert random_tree(0) == compiled
    assert not COLD_START.takes(1)


def test_a_large_table_goes_straight_to_the_compiler(monkeypatch):
    start_cold(monkeypatch, 3.0)
    assert COLD_START.takes(344 * 7) and not COLD_START.takes(4601 * 57)


def test_a_kernel_waits_for_whoever_is_compiling_it(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "CACHE_FOLDER", tmp_path)

    def double(x):
        return 2 * x

    kernel, results = cache.compile_once(double, {}), []
    caller = threading.Thread(target=lambda: results.append(kernel(4)))
    with FileLock(f"{kernel.stats.cache_path}/double.lock"):
        caller.start()
        caller.join(0.5)
        assert not (results or kernel.stats.cache_misses or cache.is_compiled(kernel))
    caller.join()
    assert results == [8]
    assert cache.is_compiled(cache.compile_once(double, {}))
