"""`graded.json`: the last finished run, from which every table and page can be written again."""

from dataclasses import asdict, replace
from typing import Any

from course_lib.classroom.checking.key import Key
from course_lib.classroom.checking.verdict import Result
from course_lib.classroom.errors import CourseError
from course_lib.classroom.marks_folder.handed_in import fields_of, student_from
from course_lib.classroom.marks_folder.records import read_record, write_record
from course_lib.classroom.marks_folder.store import Store
from course_lib.classroom.submissions.rows import Row

NAME = "graded.json"


def save_snapshot(store: Store, rows: list[Row], keys: dict[str, Key]) -> None:
    students = list(dict.fromkeys(row.student for row in rows))
    fields = {
        "keys": [asdict(_without_cases(key)) for key in keys.values()],
        "students": [fields_of(student) for student in students],
        "rows": [
            {
                "student": students.index(row.student),
                "file": row.file and row.student.files.index(row.file),
                "result": row.result and asdict(row.result),
            }
            | {name: getattr(row, name) for name in ("exercise", "status", "notes", "answered")}
            for row in rows
        ],
        "labels": [student.label for student in students],
    }
    write_record(store.folder / NAME, fields)


def load_snapshot(store: Store) -> tuple[list[Row], dict[str, Key]]:
    """The rows, without their written marks, and the keys, without their cases."""
    store.require()
    path = store.folder / NAME
    remedy = "Grade the class's download into the folder once more, which keeps its marks."
    if not path.exists():
        raise CourseError(
            f"{store.folder} has no finished run from this version of the grader. {remedy}"
        )
    return read_record(path, lambda fields: (_rows(fields), _keys(fields)), remedy)


def _without_cases(key: Key) -> Key:
    return replace(
        key,
        questions=[replace(question, cases=[]) for question in key.questions],
        earlier={name: replace(question, cases=[]) for name, question in key.earlier.items()},
    )


def _keys(fields: dict[str, Any]) -> dict[str, Key]:
    return {key["name"]: Key.from_fields(key) for key in fields["keys"]}


def _rows(fields: dict[str, Any]) -> list[Row]:
    students = list(map(student_from, fields["students"]))
    for student, label in zip(students, fields["labels"], strict=True):
        student.label = label
    for row in fields["rows"]:
        row["student"] = student = students[row["student"]]
        row["file"] = None if row["file"] is None else student.files[row["file"]]
        row["result"] = row["result"] and Result.from_fields(row["result"])
    return [Row(**row) for row in fields["rows"]]
