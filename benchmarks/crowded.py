"""The default number of threads against one, on a machine that has other work.

uv run --group benchmarks python -m benchmarks.crowded
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
from joblib.externals.loky import get_reusable_executor
from sklearn.model_selection import GridSearchCV

import course_lib
from benchmarks.cases import make_case

_SECONDS_EACH = 1.0
Work = Callable[[dict], Any]  # it is given {} or {"n_jobs": 1}


@contextmanager
def _busy_programs(count: int) -> Iterator[None]:
    programs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for program in programs:
            program.kill()
            program.wait()


def _ratio(work: Work) -> float:
    """The two take turns, and their total times are compared: the unlucky calls count too."""
    work({})
    seconds, n_turns = [0.0, 0.0], 0
    while n_turns < 4 or sum(seconds) < _SECONDS_EACH:
        for is_alone in (n_turns % 2, 1 - n_turns % 2):
            start = time.perf_counter()
            work({"n_jobs": 1} if is_alone else {})
            seconds[is_alone] += time.perf_counter() - start
        n_turns += 1
    return seconds[0] / seconds[1]


def measure_all(seed: int) -> pd.DataFrame:
    """Kinds of work × kinds of company: the default's time over that of `n_jobs=1`."""
    tall, many = make_case("nassCDS", seed), make_case("hpc_data", seed)
    booster = course_lib.NewtonBoostingClassifier
    fitted = booster().fit(tall.X, tall.y)
    works: dict[str, Work] = {
        "Newton fit, two classes": lambda jobs: booster(**jobs).fit(tall.X, tall.y),
        "Newton fit, four classes": lambda jobs: booster(**jobs).fit(many.X, many.y),
        "Booster, predict": lambda jobs: fitted.set_params(**{"n_jobs": None} | jobs).predict(
            tall.X_test
        ),
        "Shapley values": lambda jobs: course_lib.shapley_values(fitted, tall.X[:300], **jobs),
    }
    ratios = {}
    for count, company in enumerate(["Alone", "One busy program", "Two busy programs"]):
        with _busy_programs(count):
            ratios[company] = {name: _ratio(work) for name, work in works.items()}

    def search(jobs: dict) -> None:
        grid = {"max_depth": [4, 6]}
        GridSearchCV(booster(**jobs), grid, cv=2, n_jobs=-1, refit=False).fit(tall.X, tall.y)

    # joblib may restart a worker that earlier work left behind, and so in the middle of a timing.
    get_reusable_executor().shutdown()
    ratios["In `GridSearchCV(n_jobs=-1)`"] = {"Newton fit, two classes": _ratio(search)}
    return pd.DataFrame(ratios)


if __name__ == "__main__":
    print(measure_all(seed=2).round(2).to_string())
