"""Each student's mark for each set, read from a marks folder."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from course_lib.classroom.errors import CourseError
from course_lib.classroom.marks_folder import snapshot
from course_lib.classroom.marks_folder.gradebook import open_gradebook
from course_lib.classroom.marks_folder.spreadsheets import as_typed
from course_lib.classroom.marks_folder.store import Store
from course_lib.classroom.submissions.rows import MISSING
from course_lib.classroom.submissions.sites import sender_of
from course_lib.classroom.submissions.students import Student


@dataclass
class Score:
    student: Student
    folder: Path
    exercise: str
    share: float | None = None  # of the set's points
    is_excused: bool = False
    waits_for: str = ""

    @property
    def is_missing(self) -> bool:
        return self.share is None and not self.is_excused and not self.waits_for


def read_scores(folder: Path) -> tuple[list[Score], list[str]]:
    """The scores, and the folder's own warnings."""
    store = Store(folder)
    is_released_format = store.exists and not store.record.get("has_register")
    if is_released_format and not (folder / snapshot.NAME).exists():
        return list(_from_gradebook(folder / "gradebook.csv")), []
    book = open_gradebook(folder)
    scores = [
        Score(s.student, folder, s.exercise, _share(s.total, s.out_of), s.is_excused, s.waits_for)
        for s in book.people
        if s.key
    ]
    alerts = [f"{s.student.label}: {alert}" for s in book.people for alert in s.alerts]
    return scores, [f"{folder}: {line}" for line in book.warnings + alerts]


def _share(total: float | None, out_of: float) -> float | None:
    return None if total is None else total / out_of if out_of else 1


def _from_gradebook(path: Path) -> Iterator[Score]:
    """Version 0.1 kept its totals nowhere else."""
    students: dict[str, Student] = {}
    try:
        for line in csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))):
            label, id, status = as_typed(line["student"]), line["student_id"], line["status"]
            student = students.setdefault(label, Student(label.removesuffix(f" ({id})"), id))
            student.label = label
            if sender := sender_of(tuple(as_typed(line["file"]).split("/"))):
                student.site = sender.site
            score = Score(student, path.parent, line["exercise"])
            if line["total"]:
                score.share = _share(float(line["total"]), float(line["total_max"]))
            elif status != MISSING:
                score.waits_for = f"a total in {path}"
            if score.exercise:
                yield score
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise CourseError(
            f"{path} is not as the grader wrote it. Grade the class's download into {path.parent} "
            "once more; its marks are kept."
        ) from None
