"""A code question's answers, for a person who wants to judge them beside the solution."""

from pathlib import Path
from typing import Any

from course_lib.classroom.decisions.standing import Standing
from course_lib.classroom.exercises.notebook import SOLUTION
from course_lib.classroom.marks_folder.gradebook import open_gradebook
from course_lib.classroom.submissions.statements import code_behind
from course_lib.classroom.submissions.submission import read_cells


def answers_to(folder: Path, question: str) -> dict[str, Any]:
    """By student, for a question such as "02_bootstrap resample"."""
    exercise, _, name = question.rpartition(" ")
    graded = (s for s in open_gradebook(folder).people if s.exercise == exercise and s.row.result)
    return {standing.student.uid: _answer(standing, name) for standing in graded}


def _answer(standing: Standing, name: str) -> dict[str, Any]:
    key, file, verdict = standing.key, standing.row.file, standing.marks[name].verdict
    assert key and file and verdict
    versions = [*key.questions, *key.earlier.values()]
    function = next(version.answer for version in versions if version.name == verdict.question)
    cells = [text for kind, text in read_cells(file.read()) if kind == "code"]
    solution = [SOLUTION.sub(lambda block: block[2].rstrip(), cell) for cell in key.solution]
    return {
        "code": code_behind(cells, function),
        "solution": code_behind(solution, function),
        "headline": verdict.headline,
        "feedback": verdict.rows(),
    }
