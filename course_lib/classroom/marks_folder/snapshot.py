"""`graded.json`: the last finished run, from which every table and page can be written again."""

import json
from dataclasses import asdict, replace
from typing import Any

from course_lib.classroom.checking.key import Key, Question, WrittenQuestion
from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import write_whole
from course_lib.classroom.marks_folder.register import fields_of, student_from
from course_lib.classroom.marks_folder.store import FORMAT, Store, result_from
from course_lib.classroom.submissions.rows import Row

NAME = "graded.json"


def save_snapshot(store: Store, rows: list[Row], keys: dict[str, Key]) -> None:
    students = list(dict.fromkeys(row.student for row in rows))
    fields = {
        "format": FORMAT,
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
    write_whole(store.folder / NAME, json.dumps(fields).encode())


def load_snapshot(store: Store) -> tuple[list[Row], dict[str, Key]]:
    """The rows, without their written marks, and the keys, without their cases."""
    path = store.folder / NAME
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] == FORMAT:
            return _rows(fields), {key["name"]: _key(key) for key in fields["keys"]}
    except (FileNotFoundError, NotADirectoryError):
        if not store.exists:
            raise CourseError(
                f"{store.folder} is not a folder that `course grade` wrote."
            ) from None
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise CourseError(
        f"{store.folder} has no finished run from this version of the grader. Grade the class's "
        "download into it once more; its marks and decisions are kept."
    )


def _without_cases(key: Key) -> Key:
    return replace(
        key,
        questions=[replace(question, cases=[]) for question in key.questions],
        earlier={name: replace(question, cases=[]) for name, question in key.earlier.items()},
    )


def _key(fields: dict[str, Any]) -> Key:
    fields["questions"] = list(map(Question.read, fields["questions"]))
    fields["earlier"] = {name: Question.read(q) for name, q in fields["earlier"].items()}
    fields["written"] = [WrittenQuestion(**question) for question in fields["written"]]
    return Key(**fields)


def _rows(fields: dict[str, Any]) -> list[Row]:
    students = list(map(student_from, fields["students"]))
    for student, label in zip(students, fields["labels"], strict=True):
        student.label = label
    for row in fields["rows"]:
        row["student"] = student = students[row["student"]]
        row["file"] = None if row["file"] is None else student.files[row["file"]]
        row["result"] = row["result"] and result_from(row["result"])
    return [Row(**row) for row in fields["rows"]]
