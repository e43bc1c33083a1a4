"""The lines of gradebook.csv and questions.csv."""

from collections.abc import Iterator, Sequence
from typing import Any

from course_lib.classroom.decisions.standing import Standing


def gradebook(standings: list[Standing]) -> Iterator[Sequence[Any]]:
    yield (
        *("student", "exercise", "score", "max_score", "status"),
        *("written_score", "written_max", "total", "total_max"),
        *("student_id", "late", "file", "notes", "late_penalty", "decisions"),
    )
    for standing in standings:
        student, row = standing.student, standing.row
        code, written = (
            standing.part(is_written) if standing.key else (None, None)
            for is_written in (False, True)
        )
        yield (
            *(student.label, row.exercise, *code, standing.status),
            *(*written, standing.total, standing.key and standing.out_of),
            *(student.id, "late" if standing.is_late else "", row.file and row.file.path),
            *(" ".join(row.notes), standing.penalty or None, " ".join(standing.notes)),
        )


def by_question(standings: list[Standing]) -> Iterator[Sequence[Any]]:
    yield "student", "exercise", "question", "score", "max_score", "status", "misconception"
    for standing in standings:
        who, result = (standing.student.label, standing.exercise), standing.row.result
        for v, mark in zip(
            result.verdicts if result else [], standing.marks.values(), strict=False
        ):
            status = mark.decision.kind if mark.decision else v.status
            yield *who, v.question, mark.score, mark.out_of, status, v.misconception
