"""Write what students get from a solution: the blank notebook and the self-check's public key."""

import fnmatch
import importlib.util
import inspect
import math
import pkgutil
import re
from dataclasses import replace
from pathlib import Path

import nbformat

from course_lib.classroom.checking.attempt import Attempt
from course_lib.classroom.checking.barring import ALGORITHMS, READY_MADE, package, split_rules
from course_lib.classroom.checking.key import Key, KeyCase, Question
from course_lib.classroom.checking.verdict import Verdict, judge, judge_function
from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.authoring import Checks
from course_lib.classroom.exercises.build import DEFAULT_SEED, build_key, build_question
from course_lib.classroom.exercises.notebook import REPLACED
from course_lib.classroom.exercises.shortcuts import paid_shortcuts

PUBLIC_FOLDER = Path("course_lib", "classroom", "checking", "public")
FLOAT = re.compile(r"(-?\d+(?:\.\d+(?:e[-+]?\d+)?|e[-+]?\d+))")


def public_key_text(checks: Checks) -> str:
    key = build_key(checks, seed=None)
    with checks.in_folder():
        _prove(checks, key)
    return key.to_json()


def stale_files(checks: Checks) -> dict[Path, str]:
    """The generated files that are missing or out of date, with the text they should have."""
    notebook = checks.notebook
    root = notebook.path.parent.parent
    notebook.written()  # refuses a written question without a rubric
    files = {
        root / "exercises" / notebook.path.name: (nbformat.writes(checks.blank()) + "\n", 0.0),
        root / PUBLIC_FOLDER / f"{notebook.name}.json": (public_key_text(checks), 1e-7),
    }
    return {
        path: text
        for path, (text, tolerance) in files.items()
        if not path.exists() or not same_text(path.read_text(encoding="utf-8"), text, tolerance)
    }


def regenerate(checks: Checks) -> list[Path]:
    """Bring the generated files up to date, and return those that changed."""
    stale = stale_files(checks)
    with checks.in_folder():
        _refuse_free_points(checks)
    for path, text in stale.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    return list(stale)


def same_text(old: str, new: str, tolerance: float) -> bool:
    """Equal but for the last digits of floats, which differ from one machine to the next."""
    old_parts, new_parts = FLOAT.split(old), FLOAT.split(new)
    return old_parts[::2] == new_parts[::2] and all(
        math.isclose(float(a), float(b), rel_tol=tolerance, abs_tol=tolerance / 100)
        for a, b in zip(old_parts[1::2], new_parts[1::2], strict=True)
    )


def _can_be_watched(rule: str) -> bool:
    """A misspelt name, or a function written in C, would bar nothing."""
    if importlib.util.find_spec(package(rule)) is None:
        return False
    path, _, last = rule.rpartition(".")
    try:
        if "*" in last:
            return bool(fnmatch.filter(dir(pkgutil.resolve_name(path)), last))
        found = pkgutil.resolve_name(rule)
    except (ImportError, AttributeError, ValueError):
        return False
    found = inspect.unwrap(found)
    return inspect.ismodule(found) or inspect.isclass(found) or inspect.isfunction(found)


def _refuse_free_points(checks: Checks) -> None:
    """Partial credit must not reward an answer that does none of the work."""
    for name, spec in checks.questions.items():
        if not (spec.parts or spec.keeps):
            continue
        public, hidden = (build_question(checks, name, seed) for seed in (None, DEFAULT_SEED))
        if paid := paid_shortcuts(public, hidden, getattr(checks.solution, spec.answer)):
            raise CourseError(
                f"{checks.notebook.name}: {paid[0]}\nGive that part more cases that are drawn from "
                "rng and have different results, or let the mistake keep nothing."
            )


def _judge_mistake(question: Question, label: str) -> Verdict:
    """From the measured results in the key: running it again would take as long as making that."""

    def recorded(case: KeyCase) -> Attempt:
        return Attempt(case.mistaken[label]) if label in case.mistaken else Attempt(None, "error")

    return judge(replace(question, measure=None), recorded)


def _prove(checks: Checks, key: Key) -> None:
    """Refuse an unhidden answer, and a self-check that misjudges the solution or a mistake."""
    given = [source for _, source in checks.notebook.blank_cells()]
    stubs = [source for source in given if "# YOUR CODE" in source]
    for question in key.earlier.values():
        if any(f"def {question.answer}(" in source for source in given):
            raise CourseError(
                f"{key.name}: the cell of `{question.answer}` needs the tag {REPLACED!r}."
            )
    for question in [*key.questions, *key.earlier.values()]:
        if question in key.questions and not any(
            f"def {question.answer}(" in source for source in stubs
        ):
            raise CourseError(
                f"{key.name}: `{question.answer}` lacks the markers, so it would reach students."
            )
        for rule in split_rules(question.barred)[0]:
            if rule not in ALGORITHMS + READY_MADE and not _can_be_watched(rule):
                raise CourseError(
                    f"{key.name}: {question.name} bars {rule!r}, which is no module, class or "
                    "Python function. Give its full name, as in 'sklearn.utils.resample'."
                )
        verdict = judge_function(question, getattr(checks.solution, question.answer))
        if not verdict.is_correct:
            raise CourseError(f"{key.name}: the solution fails its own check.\n{verdict}")
        for label, mistake in checks.questions[question.name].mistakes.items():
            verdict = _judge_mistake(question, label)
            if verdict.misconception != label:
                raise CourseError(
                    f"{key.name}: the public cases do not single out the mistake {label!r}. "
                    f"It gets:\n{judge_function(question, mistake)}"
                )
            if label in question.keeps and not verdict.score:
                raise CourseError(
                    f"{key.name}: the mistake {label!r} cannot keep a share, since it stops with "
                    "an error on some case."
                )
