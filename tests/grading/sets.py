"""The exercise sets, loaded once for all the grading tests."""

import runpy
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest import mock

from course_lib.classroom.checking import verdict
from course_lib.classroom.checking.attempt import attempt
from course_lib.classroom.exercises import build
from course_lib.classroom.exercises.build import build_key, exercise_names, load_checks

ROOT = Path(__file__).parents[2]
SOLUTIONS = ROOT / "solutions"
NAMES = exercise_names(SOLUTIONS)


@cache
def checks_of(name):
    return load_checks(SOLUTIONS, name)


def solution_of(name):
    """What the solution notebook defines, for answers that build on an earlier question."""
    return checks_of(name).solution


def _remembering():
    outcomes = {}

    def attempt_once(answer, inputs, call, barred):
        asked = answer, tuple(inputs), call, tuple(barred)
        if asked not in outcomes:
            outcomes[asked] = attempt(answer, inputs, call, barred)
        return outcomes[asked]

    return attempt_once


# They are kept apart, so that a solution is never judged by the very run that made its key.
_for_keys, _for_verdicts = _remembering(), _remembering()


@contextmanager
def each_case_once():
    """Every key repeats the public cases, and an answer would give the same result each time."""
    with (
        mock.patch.object(build, "attempt", _for_keys),
        mock.patch.object(verdict, "attempt", _for_verdicts),
    ):
        yield


def with_the_keys_runs():
    """Building a key has run the known mistakes. With no calls to watch for, those runs serve."""
    return mock.patch.object(verdict, "attempt", _for_keys)


@cache
def key_of(name, seed):
    with each_case_once():
        return build_key(checks_of(name), seed)


def questions_of(name, seed):
    """The set's questions, and those that only older copies have."""
    key = key_of(name, seed)
    return [*key.questions, *key.earlier.values()]


@cache
def _answers_file(name):
    return runpy.run_path(str(ROOT / f"tests/grading/answers/{name}.py"))


def all_or_nothing(name):
    """The questions that give no partial credit, each with its reason."""
    return _answers_file(name).get("ALL_OR_NOTHING", {})


@cache
def other_answers(name):
    """The right_* and wrong_* functions in tests/grading/answers/, by (kind, question)."""
    found = {}
    for label, function in _answers_file(name).items():
        kind, _, question = label.partition("__")[0].partition("_")
        if kind in ("right", "wrong") and callable(function):
            found.setdefault((kind, question), {})[label] = function
    return found
