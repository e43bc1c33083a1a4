"""`handed_in/`: a file for each student, with the text of their notebooks.

So a new seed or a mended check reaches everybody, wherever their files have gone.
"""

from pathlib import Path
from typing import Any

from course_lib.classroom.marks_folder.records import read_record, records_in, write_record
from course_lib.classroom.marks_folder.store import digest, file_stems
from course_lib.classroom.submissions.export import Entry, settled
from course_lib.classroom.submissions.students import Student, labelled
from course_lib.classroom.submissions.submission import Unreadable

FOLDER = "handed_in"
KEPT = ("parts", "modified", "source", "run", "mark_ids")  # of each file
KNOWN = ("name", "id", "site", "uid", "full_name", "logins", "is_team", "team")  # of each student


class HandedIn:
    def __init__(self, marks_folder: Path) -> None:
        self.folder = marks_folder / FOLDER
        self._known = self._digests()

    def _digests(self) -> set[str]:
        return {digest(path.read_bytes()) for path in records_in(self.folder)}

    def has_changed(self) -> bool:
        """Whether anything else has written here since this was opened."""
        return self._digests() != self._known

    def read(self) -> list[Student]:
        remedy = "Delete it, and grade that student's file again."
        return labelled([read_record(p, student_from, remedy) for p in records_in(self.folder)])

    def write(self, students: list[Student]) -> None:
        stems = file_stems([student.label for student in students])
        paths = {self.folder / f"{stems[s.label]}.json": s for s in students}
        for path, student in paths.items():
            write_record(path, fields_of(student), indent=1)
        for path in set(records_in(self.folder)) - set(paths):
            if not any(map(path.samefile, paths)):  # a label has changed
                path.unlink()
        self._known = self._digests()


def stored(file: Entry) -> dict[str, Any]:
    if isinstance(file.content, Unreadable):
        return {"status": file.content.status, "reason": str(file.content)}
    return {"notebook": file.content.decode()}


def fields_of(student: Student) -> dict[str, Any]:
    files = [{name: getattr(f, name) for name in KEPT} | stored(f) for f in student.files]
    return {name: getattr(student, name) for name in KNOWN} | {"files": files}


def student_from(fields: dict[str, Any]) -> Student:
    def entry(file: dict[str, Any]) -> Entry:
        if "notebook" in file:
            load = settled(file["notebook"].encode())
        else:
            load = settled(Unreadable(file["status"], file["reason"]))
        kept: dict[str, Any] = {name: file[name] for name in KEPT}
        return Entry(tuple(kept.pop("parts")), load, **kept)

    files = list(map(entry, fields.pop("files")))
    return Student(**fields, files=files)
