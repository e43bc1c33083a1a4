"""A right answer that calls the student's wrong earlier function keeps its marks."""

import base64
import os
import pickle
import queue
import re
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from course_lib.classroom.checking import Checker
from course_lib.classroom.exercises.notebook import SOLUTION
from course_lib.classroom.running.bridge import SolutionEnd, StudentEnd
from course_lib.classroom.running.caches import warm_caches
from course_lib.classroom.running.session import Grader
from course_lib.classroom.submissions.statements import split_cell
from course_lib.classroom.submissions.submission import Submission
from tests.grading import toy
from tests.grading.sets import NAMES, key_of
from tests.grading.toy import ALL, cells

MEDIAN = "return np.median(values)"


@pytest.mark.parametrize("slip", [MEDIAN, "raise NotImplementedError", "return ("])
def test_the_slip_costs_its_own_question_only(grade, slip):
    helper = "def distances(values): return values - centre(values)"
    notebook = cells(centre=slip, spread="return np.mean(distances(values) ** 2)")
    result = grade([helper, *notebook, "distances = None"])
    assert result.passed == ALL - {"centre"}
    assert "Judged with a right `centre`" in result.by_name["spread"].detail


def test_a_second_slip_is_charged_too(grade):
    result = grade(cells(centre=MEDIAN, spread="return np.mean(abs(values - centre(values)))"))
    assert result.passed == ALL - {"centre", "spread"}
    assert "did not pass with a right `centre` either" in result.by_name["spread"].detail


def test_neither_the_answer_itself_nor_a_later_one_is_replaced(grade):
    notebook = cells(
        centre="return np.mean(doubled(values)) / 2",
        spread="return spread(values) + 0 * centre(values)",
        doubled="return values",
    )
    assert grade(notebook).passed == {"peak", "is_rising"}


def test_a_stand_in_serves_no_other_function_and_holds_none_of_the_solution(grade, toy_key):
    other = "return centre.__closure__[-1].cell_contents.call(NAME, values)"
    assert "spread" not in grade(["NAME = 'spread'", *cells(centre=MEDIAN, spread=other)]).passed
    allowed = other.replace("return", "middle =") + "\nreturn np.mean((values - middle) ** 2)"
    assert "spread" in grade(["NAME = 'centre'", *cells(centre=MEDIAN, spread=allowed)]).passed
    search = """import gc, linecache
centre(values)
texts = [str(lines) for lines in linecache.cache.values()]
texts += [repr(o) for o in gc.get_objects() if type(o) is dict and "id" in o]
names = {n for f in gc.get_objects() if type(f) is type(spread) and f.__name__ == "centre"
         for n in f.__code__.co_names}
if "sum" in names or "np.sum(" + "values) / len" in "".join(texts): return None
return np.mean((values - centre(values)) ** 2)"""
    assert "np.sum(values) / len" in "".join(toy_key.solution)
    assert "spread" in grade(cells(centre=MEDIAN, spread=search)).passed
    assert "spread" not in grade(cells(spread=search)).passed  # the search finds what is there


def test_without_the_solution_the_answer_waits(confinement, toy_key):
    submission = Submission(toy.notebook(centre=MEDIAN))
    verdict = Grader(confinement).grade(submission, replace(toy_key, solution=[])).verdicts[1]
    assert verdict.status == "waiting" and "one slip is charged once" in verdict.detail


def test_the_self_check_says_which_function_to_mend(capsys):
    source = """def stratified_resample(y, rng): return {}
def standard_error(values, statistic, B, rng):
    rows = [stratified_resample(0 * values, rng) for _ in range(B)]
    return np.std([statistic(values[own]) for own in rows], ddof=1) {}
check("standard_error")"""

    def shown(*parts):
        exec(source.format(*parts), {"np": np, "check": Checker("02_bootstrap")})
        return capsys.readouterr().out

    waiting = shown("rng.permutation(len(y))", "")
    assert waiting.startswith("… standard_error: cannot be checked yet")
    assert "uses `stratified_resample`" in waiting and "Likely cause" not in waiting
    right = "np.array([rng.choice(np.flatnonzero(y == label)) for label in y])"
    assert shown(right, "* 2").startswith("◐ standard_error: partly right (2/3)")


@pytest.mark.parametrize("name", NAMES if os.getenv("GRADING_NOTEBOOKS") else ["02_bootstrap"])
def test_every_answer_of_a_set_stands_without_those_that_it_calls(confinement, name):
    key = key_of(name, 1)
    statements = [s for cell in key.solution for s in split_cell(0, cell) if s.is_definition]
    answers = {question.answer for question in key.questions}
    called = {n for s in statements if s.binds & answers for n in s.reads & answers - s.binds}
    if not called:
        pytest.skip("no answer of this set calls another")
    code = [
        SOLUTION.sub(r"\1return 0", cell) if called & set(re.findall(r"def (\w+)", cell)) else cell
        for cell in key.solution
    ]
    involved = called.union(*(s.binds for s in statements if s.reads & called))
    key = replace(key, questions=[q for q in key.questions if q.answer in involved])
    grader = Grader(type(confinement)(caches=warm_caches()))
    verdicts = grader.grade(Submission(toy.notebook(code)), key).verdicts
    assert {q.answer for q, v in zip(key.questions, verdicts, strict=True) if not v.score} == called
    assert any("Judged with" in verdict.detail for verdict in verdicts)


def stand_in_for(function):
    """The function behind a bridge, with a thread for the solution's process."""
    there, back = queue.Queue(), queue.Queue()
    solution = SolutionEnd(lambda m: back.put(m) or there.get(), {"f": function})
    threading.Thread(target=solution.listen, daemon=True).start()
    back.get()
    return StudentEnd(lambda m: there.put(m) or back.get(timeout=60)).stand_in("f")


def test_data_crosses_unchanged_and_other_objects_act_where_they_are():
    table = pd.DataFrame(
        {"x": [1.5, np.nan], "text": ["a", "b"], "size": pd.Categorical(["s", "l"], ["s", "l"])},
        index=[7, 3],
    )
    pd.testing.assert_frame_equal(stand_in_for(lambda t: t.iloc[::-1])(table), table.iloc[::-1])
    for value in (np.eye(3)[:, 1:], np.float32(2), np.array(["a", None]), range(3), {"a": (1,)}):
        assert repr(stand_in_for(lambda v: v)(v=value)) == repr(value)
    rng, twin = np.random.default_rng(0), np.random.default_rng(0)
    draw = stand_in_for(lambda rng, f: f(rng.random(3)))
    assert [draw(rng, np.max), rng.random()] == [twin.random(3).max(), twin.random()]
    with pytest.raises(ZeroDivisionError, match="^$"):
        stand_in_for(lambda x: 1 / x)(0)


def test_the_solutions_end_loads_no_code():
    message = base64.b64encode(pickle.dumps(("call", ("f", (os.getcwd,), {})))).decode()
    with pytest.raises(pickle.UnpicklingError, match="data only"):
        SolutionEnd(lambda reply: message, {"f": lambda f: f()}).listen()
