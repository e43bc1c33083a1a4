"""The `check` that follows each question in an exercise notebook."""

import inspect
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from course_lib.classroom.checking.dependence import built_on, names_used, wait_for
from course_lib.classroom.checking.key import Question, public_key
from course_lib.classroom.checking.verdict import judge_function
from course_lib.classroom.errors import CourseError
from course_lib.classroom.limits import Limits

SLOW_SECONDS = 0.8 * Limits.seconds


class Checker:
    """`check = Checker("02_bootstrap")`, then `check("coverage")` after that answer."""

    in_place_of_checks: Callable[[str], None] | None = None  # the grader tries its own cases

    def __init__(self, exercise: str) -> None:
        self.exercise = exercise

    def __call__(self, name: str) -> None:
        """Try the notebook's answer on the public cases, and print what happened."""
        if Checker.in_place_of_checks:
            Checker.in_place_of_checks(name)
            return
        variables = inspect.stack(0)[1].frame.f_globals
        key = public_key(self.exercise).for_copy({*variables, name}, answered={name})
        questions = {question.name: question for question in key.questions}
        if name not in questions:
            raise CourseError(f"There is no question {name!r}. Choose from {', '.join(questions)}.")
        question = questions[name]
        answer = variables.get(question.answer)
        if not callable(answer):
            print(f"✗ `{question.answer}` is not a function now. Run the cell that defines it.")
            return
        started = time.monotonic()
        verdict = judge_function(question, answer)
        seconds = time.monotonic() - started
        if not verdict.is_correct:
            earlier = built_on(key, question, names_used(answer))
            if culprit := next((q.answer for q in earlier if not _passes(q, variables)), None):
                wait_for(verdict, culprit)
        print(verdict.sign, verdict)
        if verdict.score and seconds > SLOW_SECONDS:
            print(
                f"That took {seconds:.0f} seconds. If it is as slow when you check again, make it "
                "quicker: the grader has a time limit, and may be slower than this computer."
            )

    @contextmanager
    def when_answered(self) -> Iterator[None]:
        """Run a demonstration that needs the student's functions, or say that it must wait."""
        try:
            yield
        except NotImplementedError:
            print("… This cell runs once the questions above it are answered.")


def _passes(question: Question, variables: dict[str, Any]) -> bool:
    answer = variables.get(question.answer)
    return callable(answer) and judge_function(question, answer).is_correct
