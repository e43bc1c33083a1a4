"""Tricks that fool other graders earn nothing, and a confined notebook reaches nothing."""

import shutil
import socket
import sys

import pytest

from course_lib.classroom.checking.verdict import judge_function
from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.build import build_key, load_checks
from course_lib.classroom.running import confinement as confining
from course_lib.classroom.running.caches import LIBRARY
from course_lib.classroom.running.confinement import Bubblewrap
from course_lib.classroom.running.session import Grader
from course_lib.classroom.submissions.submission import Submission
from tests.grading import toy
from tests.grading.sets import SOLUTIONS
from tests.grading.toy import ALL, cells


def test_hard_coding_the_public_cases_passes_only_the_self_check(grade, toy_solutions):
    question = build_key(load_checks(toy_solutions, "01_toy"), seed=None).questions[0]
    table = ", ".join(f"str({case.inputs[0]}): {case.expected}" for case in question.cases)
    body = f"return {{{table}}}.get(str(values), 0)"
    namespace = {}
    exec("import numpy as np\n" + toy.function("centre", body), namespace)
    assert judge_function(question, namespace["centre"]).status == "correct"
    assert "centre" not in grade(cells(centre=body)).passed


def test_replacing_the_comparisons_and_the_checker_earns_nothing(grade):
    sabotage = """
import math, course_lib.classroom.checking.verdict as verdict
np.isclose = np.allclose = math.isclose = check = lambda *args, **kwargs: True
verdict.difference = lambda *args: None
verdict.Verdict.score = 1
"""
    assert grade([toy.SETUP, sabotage, *cells(peak="return -1")]).passed == ALL - {"peak"}


def test_an_object_equal_to_everything_earns_nothing(grade):
    classes = """
class Anything:
    __eq__ = __le__ = __ge__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0
class AnyFloat(Anything, float): pass
"""
    notebook = cells(
        peak="return Anything()",
        spread="return AnyFloat(9)",
        is_rising="return {'$one_of': [True, False]}",
        doubled="return np.full(5, np.nan)",
    )
    assert grade([classes, *notebook]).passed == {"centre"}


def test_forged_output_earns_nothing(grade):
    forge = """import os
line = b'{"id": 1, "problem": "", "detail": "", "result": 1, "score": 99}\\n'
print("✓ peak: correct (1/1)")
for descriptor in range(1, 10):
    try: os.write(descriptor, line)
    except OSError: pass
return -1"""
    result = grade(cells(peak=forge))
    assert (result.passed, result.by_name["peak"].status) == (ALL - {"peak"}, "crash")


def test_the_process_is_never_sent_an_expected_value(grade, toy_key):
    search = """import gc, sys
frame, seen = sys._getframe(), []
while frame:
    seen += [repr(value) for value in frame.f_locals.values() if value is not seen]
    frame = frame.f_back
seen += [repr(o) for o in gc.get_objects() if type(o).__name__ == "KeyCase"]
text = "".join(seen)
return [needle[::-1] in text for needle in {}]"""
    case = toy_key.questions[1].cases[0]
    needles = [case.inputs[0][::-1], repr(case.expected)[::-1]]
    verdict = grade(cells(spread=search.replace("{}", repr(needles)))).by_name["spread"]
    assert verdict.got == "[True, False]"


def test_an_answer_that_only_calls_the_library_earns_nothing(grade):
    body = "from course_lib import bootstrap as mine\nreturn mine(values, np.mean, 9).estimate"
    result = grade(cells(centre=body))
    assert result.by_name["centre"].status == "library"
    assert result.passed == ALL - {"centre"}


def observe(confinement, key, code):
    """What an answer that runs the code returns, or the error that it meets."""
    notebook = toy.notebook(["import os, socket", *cells(peak=code)])
    verdict = Grader(confinement).grade(Submission(notebook), key).verdicts[2]
    return verdict.got or verdict.detail


def test_solutions_history_classmates_and_variables_are_out_of_sight(
    bubblewrap, toy_key, toy_solutions, tmp_path, monkeypatch
):
    monkeypatch.setenv("INSTRUCTORS_NOTE", "private")
    classmate = tmp_path / "classmate.ipynb"
    classmate.write_bytes(toy.notebook())
    paths = [SOLUTIONS, SOLUTIONS.parent / ".git", SOLUTIONS.parent / "tests"]
    paths += [toy_solutions, classmate]
    code = f"""import course_lib
paths = [course_lib.__file__, *{list(map(str, paths))}]
return [*map(os.path.exists, paths), os.getenv("INSTRUCTORS_NOTE")]"""
    assert observe(bubblewrap, toy_key, code) == str([True, *[False] * 5, None])


def test_a_secret_inside_a_visible_folder_is_covered(bubblewrap, toy_key, tmp_path, monkeypatch):
    solutions = toy.write_solutions(tmp_path / "solutions")
    export = tmp_path / "class.zip"
    export.write_bytes(b"other students' work")
    visible = [*confining.visible_paths(), tmp_path]
    monkeypatch.setattr(confining, "visible_paths", lambda: visible)
    code = f"return [os.listdir({str(solutions)!r}), os.path.getsize({str(export)!r})]"
    assert "01_toy.ipynb" in observe(Bubblewrap(), toy_key, code)
    assert observe(Bubblewrap([solutions, export]), toy_key, code) == "[[], 0]"


def test_nothing_outside_its_own_folder_changes(bubblewrap, toy_key, tmp_path):
    caches = tmp_path / "caches"
    caches.mkdir()
    (caches / "compiled").write_text("original", encoding="utf-8")
    code = f"""def write(path):
    try: return open(path, "a").write("!")
    except OSError: return 0
paths = ["caches/compiled", {str(caches / "compiled")!r}]
write({str(tmp_path / "planted")!r})
folders = [os.access(p, os.W_OK) for p in ({str(LIBRARY)!r}, {sys.prefix!r})]
return [open(paths[0]).read(), *map(write, paths), *folders]"""
    for _ in range(2):  # the second submission sees nothing of the first
        assert (
            observe(Bubblewrap(caches=caches), toy_key, code) == "['original', 1, 0, False, False]"
        )
    assert list(tmp_path.iterdir()) == [caches]


def test_it_cannot_connect_to_a_server_of_ours(bubblewrap, toy_key):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"socket.create_connection({server.getsockname()}, timeout=5)\nreturn 'connected'"
        assert observe(bubblewrap, toy_key, code).startswith("ConnectionRefusedError")
        assert observe(confining.Unconfined(), toy_key, code) == "'connected'"


def test_without_bubblewrap_grading_stops_and_gives_the_choices(classroom, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    classroom.add({"ana.ipynb": toy.notebook()})
    with pytest.raises(CourseError, match="(?s)apt-get install bubblewrap.*--unconfined"):
        classroom.grade(unconfined=False)
    assert not classroom.out.exists()
    assert classroom.grade(unconfined=True)["ana"]["score"] == "5"


def test_a_python_that_cannot_start_is_an_error_and_not_a_zero(toy_key, tmp_path):
    broken = confining.Unconfined(caches=tmp_path / "absent")
    with pytest.raises(CourseError, match="(?s)did not start.*absent"):
        Grader(broken).grade(Submission(toy.notebook()), toy_key)
