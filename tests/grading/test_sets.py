"""What every exercise set must satisfy. `-k 02_` tests one set; GRADING_SEEDS=30 tries harder."""

import os

import nbformat
import numpy as np
import pytest

from course_lib.algorithms.impurity import gini
from course_lib.classroom.checking.key import public_key, public_names
from course_lib.classroom.checking.verdict import judge_function
from course_lib.classroom.exercises.generate import stale_files
from course_lib.classroom.exercises.notebook import SOLUTION
from course_lib.classroom.exercises.shortcuts import paid_shortcuts
from tests.grading.sets import (
    NAMES,
    ROOT,
    all_or_nothing,
    checks_of,
    each_case_once,
    key_of,
    other_answers,
    questions_of,
    with_the_keys_runs,
)

SEEDS = range(1, 1 + int(os.environ.get("GRADING_SEEDS", "3")))
each_set = pytest.mark.parametrize("name", NAMES)
each_seed = pytest.mark.parametrize(
    "seed", [SEEDS[0], *(pytest.param(seed, marks=pytest.mark.thorough) for seed in SEEDS[1:])]
)


@pytest.fixture(autouse=True)
def _each_case_once():
    with each_case_once():
        yield


def test_every_solution_has_checks_and_nothing_generated_is_left_over():
    for folder in ("solutions", "exercises"):
        assert sorted(path.stem for path in (ROOT / folder).glob("*.ipynb")) == NAMES
    assert public_names() == NAMES


@each_set
def test_generated_files_are_fresh(name):
    assert not list(stale_files(checks_of(name))), f"run: course exercises {name}"


@each_set
def test_the_set_has_its_share_of_questions(name):
    key = key_of(name, SEEDS[0])
    assert len(key.questions) >= 5
    assert key.written


@each_set
@each_seed
def test_the_solution_scores_full_marks(name, seed):
    for question in questions_of(name, seed):
        verdict = judge_function(question, getattr(checks_of(name).solution, question.answer))
        assert verdict.status == "correct", str(verdict)


@each_set
@each_seed
def test_the_blank_scores_zero(name, seed):
    blank = {}
    for cell in nbformat.read(ROOT / "exercises" / f"{name}.ipynb", as_version=4).cells:
        if cell.cell_type == "code" and ("YOUR CODE" in cell.source or "import " in cell.source):
            exec(cell.source, blank)
    for question in key_of(name, seed).questions:
        verdict = judge_function(question, blank[question.answer])
        assert (verdict.status, verdict.score) == ("unanswered", 0), str(verdict)


@each_set
@each_seed
def test_a_differently_written_right_answer_keeps_its_marks(name, seed):
    for question in questions_of(name, seed):
        answers = other_answers(name).get(("right", question.name))
        assert answers, f"add right_{question.name} to tests/grading/answers/{name}.py"
        for label, answer in answers.items():
            verdict = judge_function(question, answer)
            assert verdict.status == "correct", f"{label}\n{verdict}"


@each_set
@each_seed
@pytest.mark.filterwarnings("ignore")  # libraries rightly warn about wrong answers
def test_two_plausible_wrong_answers_lose_their_marks(name, seed):
    for question in questions_of(name, seed):
        mistakes = checks_of(name).questions[question.name].mistakes
        answers = mistakes | other_answers(name).get(("wrong", question.name), {})
        assert len(answers) >= 2, f"add wrong_{question.name} to tests/grading/answers/{name}.py"
        for label, answer in answers.items():
            with with_the_keys_runs():
                verdict = judge_function(question, answer)
            assert verdict.status == "wrong", f"{label}\n{verdict}"
            assert verdict.score < question.points, f"{label}\n{verdict}"
            assert verdict.score or label not in question.keeps, f"{label}\n{verdict}"


@each_set
@each_seed
def test_no_part_pays_for_hard_coding_a_constant_or_an_unchanged_input(name, seed):
    public, checks = public_key(name), checks_of(name)
    pairs = zip(
        [*public.questions, *public.earlier.values()], questions_of(name, seed), strict=True
    )
    with checks.in_folder():
        paid = [
            fault
            for seen, hidden in pairs
            for fault in paid_shortcuts(seen, hidden, getattr(checks.solution, hidden.answer))
        ]
    assert not paid, "\n".join(paid)


@each_set
def test_a_barred_call_costs_a_right_answer_every_part(name):
    for question in (q for q in questions_of(name, SEEDS[0]) if q.barred):
        solution = getattr(checks_of(name).solution, question.answer)

        def borrowing(*arguments, solution=solution):
            gini(np.array([0, 1]))
            return solution(*arguments)

        verdict = judge_function(question, borrowing)
        assert (verdict.status, verdict.score) == ("library", 0), str(verdict)


@each_set
def test_a_question_of_two_points_or_more_gives_partial_credit(name):
    questions = questions_of(name, SEEDS[0])
    without = {q.name for q in questions if q.points >= 2 and not (q.parts or q.keeps)}
    reasons = all_or_nothing(name)
    assert without == reasons.keys(), "give it parts, or a reason in the answers' ALL_OR_NOTHING"
    assert all(reasons.values())


@each_set
def test_every_other_answer_belongs_to_a_question(name):
    assert {question for _, question in other_answers(name)} <= checks_of(name).questions.keys()


@each_set
@each_seed
def test_hidden_cases_go_beyond_the_public_ones(name, seed):
    for hidden, public in zip(
        key_of(name, seed).questions, public_key(name).questions, strict=True
    ):
        seen = [case.inputs for case in public.cases]
        assert any(case.inputs not in seen for case in hidden.cases), hidden.name


@pytest.mark.thorough
def test_the_tuning_task_scores_settings_the_same_at_every_seed():
    def guess(X, y):
        return {"n_estimators": 5, "colsample_bytree": 0.6, "subsample": 0.8}

    keys = [key_of("07_xgboost_tuning", seed) for seed in (None, *SEEDS)]
    tasks = [question for key in keys for question in key.questions if question.name == "tune"]
    assert len({judge_function(task, guess).got for task in tasks}) == 1


@each_set
def test_students_get_no_solution_text(name):
    blank = nbformat.read(ROOT / "exercises" / f"{name}.ipynb", as_version=4)
    public = [cell.source for cell in blank.cells]
    for question in public_key(name).questions:
        public += [question.call or "", question.measure or "", *question.advice.values()]
    squeezed = "".join("".join(public).split())
    for cell in checks_of(name).notebook.cells:
        for _, solution in SOLUTION.findall(cell.source):
            assert "".join(solution.split()) not in squeezed, solution
