"""The page's other half: each student by name, and the instructor's decisions about them."""

from pathlib import Path
from typing import Any

from course_lib.classroom.decisions import deciding
from course_lib.classroom.decisions.standing import Standing
from course_lib.classroom.errors import CourseError
from course_lib.classroom.marks_folder.gradebook import open_gradebook


def class_list(folder: Path) -> dict[str, Any]:
    book = open_gradebook(folder)
    described = book.decisions()

    def decisions(standing: Standing) -> list[dict[str, str]]:
        whose = standing.student.uid, standing.row.student.uid
        return [
            {"id": decision.id, "text": described[decision.id]}
            for decision in book.ledger.in_force
            if decision.exercise == standing.exercise and decision.student in whose
        ]

    return {"students": [_shown(s) | {"decisions": decisions(s)} for s in book.people if s.key]}


def _shown(standing: Standing) -> dict[str, Any]:
    answers = standing.row.file.mark_ids if standing.row.file else {}
    facts = ("exercise", "status", "total", "out_of", "is_late", "waits_for", "notes", "alerts")
    of_a_mark = ("name", "title", "computed", "score", "out_of", "is_written")
    return {
        "uid": standing.student.uid,
        "label": standing.student.label,
        **{fact: getattr(standing, fact) for fact in facts},
        "to_review": standing.to_review,
        "marks": [
            {fact: getattr(mark, fact) for fact in of_a_mark}
            | {"answer": answers.get(f"{standing.exercise} {mark.name}")}
            for mark in standing.marks.values()
            if standing.row.result
        ],
    }


def decide(
    folder: Path,
    kind: str,
    uid: str = "",
    exercise: str = "",
    question: str = "",
    points: float = 0,
    reason: str = "",
    undoes: str = "",
) -> None:
    book = open_gradebook(folder)
    theirs = [s for s in book.people if (s.student.uid, s.exercise) == (uid, exercise)]
    if kind == "undo":
        deciding.undo(book, undoes)
    elif not theirs:
        raise CourseError("That student is no longer in the class.")
    elif kind == "override":
        deciding.override(book, theirs[0], question, points, reason)
    elif kind == "excuse":
        deciding.excuse(book, theirs[0], reason)
    elif kind == "waive":
        deciding.waive(book, theirs[0], None, reason)
    else:
        raise ValueError("a decision's kind")
