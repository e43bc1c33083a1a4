"""Choose the file to grade for each student and exercise, and account for all the others."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from course_lib.classroom.checking.key import Key
from course_lib.classroom.checking.verdict import Result
from course_lib.classroom.submissions.export import Entry
from course_lib.classroom.submissions.sites import Sender, sender_of
from course_lib.classroom.submissions.students import Student
from course_lib.classroom.submissions.submission import Unreadable

GRADED, MISSING = "graded", "missing"
RULE = "the one with the most answers counts, and among those the latest"
CANVAS_ENTRY = re.compile(r"_(text|link)\.html$")
COPY_NUMBER = re.compile(r"(?:-(\d{1,2})|\((\d{1,2})\))\.\w+$")


@dataclass
class Row:
    """A line of the gradebook."""

    student: Student
    exercise: str  # empty when a file cannot be placed
    status: str
    file: Entry | None = None
    notes: list[str] = field(default_factory=list)
    answered: int = 0
    result: Result | None = None
    marks: dict[str, tuple[float | None, str]] = field(default_factory=dict)  # with comments

    @property
    def file_name(self) -> str:
        return self.file.parts[-1] if self.file else ""

    @property
    def is_late(self) -> bool:
        return bool(self.sender and self.sender.is_late)

    @property
    def sender(self) -> Sender | None:
        """What the course site's name for the file says."""
        return sender_of(self.file.parts) if self.file and self.student.site else None


def draw_up(students: list[Student], keys: list[Key], wanted: list[str]) -> list[Row]:
    """A row for each student and each exercise that is wanted or, by default, handed in."""
    files = [[_inspect(student, file, keys) for file in _in_order(student)] for student in students]
    handed_in = {row.exercise for rows in files for row in rows if row.status == GRADED}
    exercises = wanted or sorted(handed_in)
    return [
        row
        for student, rows in zip(students, files, strict=True)
        for row in _settle(student, rows, exercises)
    ]


def _in_order(student: Student) -> list[Entry]:
    return sorted(student.files, key=lambda file: (file.parts, file.run))


def _inspect(student: Student, file: Entry, keys: list[Key]) -> Row:
    try:
        submission = file.submission
        key = submission.recognise(keys)
        submission.require_python()
    except Unreadable as problem:
        named = next((key.name for key in keys if key.name in file.path), "")
        if CANVAS_ENTRY.search(file.name) and student.site == "Canvas":
            problem = Unreadable(problem.status, "it is text or a link that was typed into Canvas")
        return Row(student, named, problem.status, file, [f"{file.parts[-1]}: {problem}."])
    answered = submission.answered(key) if key.questions else 1  # an essay needs no code
    return Row(student, key.name, GRADED, file, answered=answered)


def _best_first(rows: list[Row]) -> list[Row]:
    attempts = {id(row): row.sender.order if row.sender else 0 for row in rows}
    # A site's own order holds among its files, in whatever order its downloads were graded.
    site_run = max((row.file.run for row in rows if row.file and attempts[id(row)]), default=0)

    def preference(row: Row) -> tuple:
        assert row.file is not None
        attempt, copy = attempts[id(row)], COPY_NUMBER.search(row.file_name)
        recency = (
            site_run if attempt else row.file.run,
            attempt,
            int(copy[1] or copy[2]) if copy else 0,
            row.file.modified,
        )
        is_notebook = row.file.has_suffix(".ipynb")
        return row.status == GRADED, row.answered, is_notebook, *recency, row.file.path

    return sorted(rows, key=preference, reverse=True)


def _settle(student: Student, files: list[Row], exercises: list[str]) -> list[Row]:
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in files:
        if row.status == GRADED and row.exercise not in exercises:
            row.status, row.notes = "other exercise", [f"{row.file_name} is {row.exercise}."]
            row.exercise, row.answered = "", 0
        groups[row.exercise].append(row)
    absent = [exercise for exercise in exercises if exercise not in groups]
    strays = groups.pop("", [])
    # A file that cannot be placed stands for the exercise that is lacking, or gets its own row.
    is_broken = any(r.file_name.lower().endswith(".ipynb") for r in strays) and len(exercises) > 1
    if strays and (absent or is_broken or not groups):
        groups[absent[0] if len(absent) == 1 else ""], strays = strays, []
    rows = [_choose(exercise, group) for exercise, group in groups.items()]
    for row in rows:
        row.notes += [note for stray in strays[:5] for note in stray.notes]
    lacking = [exercise for exercise in exercises if exercise not in groups]
    rows += [Row(student, exercise, MISSING) for exercise in lacking]
    return sorted(rows, key=lambda row: row.exercise) or [Row(student, "", MISSING)]


def _choose(exercise: str, files: list[Row]) -> Row:
    chosen, *others = _best_first(files)
    chosen.exercise = exercise
    paths = [row.file.path for row in others if row.file and row.status == GRADED]
    assert chosen.file is not None
    if rivals := [f"another {path}" if path == chosen.file.path else path for path in paths]:
        chosen.notes.append(
            f"{len(rivals) + 1} files for this exercise: {RULE}. "
            f"Graded {chosen.file.path}, not {', '.join(rivals)}."
        )
    if chosen.status == GRADED and not chosen.answered:
        chosen.notes.append(f"{chosen.file_name} has no code answers. It may be the wrong file.")
    chosen.notes += [note for row in others[:5] for note in row.notes]
    return chosen
