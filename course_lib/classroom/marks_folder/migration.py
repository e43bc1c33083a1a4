"""Carry marks over from a folder of version 0.1, which kept no copy of the notebooks."""

import csv
import io
import re

from course_lib.classroom.marking.scheme import Answer
from course_lib.classroom.marks_folder.mark_sheet import NO_ANSWER, MarkSheet
from course_lib.classroom.marks_folder.spreadsheets import as_typed
from course_lib.classroom.marks_folder.store import Store
from course_lib.classroom.submissions.pictures import without_pictures
from course_lib.classroom.submissions.rows import GRADED
from course_lib.classroom.submissions.submission import read_cells
from course_lib.classroom.submissions.written import CUT, squeezed


def former_labels(store: Store) -> dict[str, str]:
    """Whose each graded file was, by a gradebook that was written without `handed_in/`."""
    path = store.folder / "gradebook.csv"
    if store.record.get("has_register") or not path.exists():
        return {}
    lines = csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig", errors="replace")))
    return {
        as_typed(line.get("file") or ""): as_typed(line.get("student") or "")
        for line in lines
        if line.get("status") == GRADED
    }


def former_id(sheet: MarkSheet, label: str, answer: Answer) -> str:
    """The marked line that version 0.1 wrote for a file, whose owner or text it read otherwise."""
    whose = label, answer.row.exercise, answer.question.name
    for line in reversed(sheet.lines):
        if (line["student"], line["exercise"], line["question"]) == whose:
            is_marked = line["mark"] or line["comment"]
            return line.id if is_marked and _was_read_as(answer, line["answer"]) else ""
    return ""


def _was_read_as(answer: Answer, former: str) -> bool:
    """Version 0.1 overlooked text in odd places, but none that followed the answer's label."""
    assert answer.row.file is not None
    then = "" if former == NO_ANSWER else squeezed(without_pictures(former.removesuffix(CUT)))
    now = squeezed(without_pictures(answer.text))
    label = re.compile(rf"^\W*Answer {answer.question.name}\b[.:*]*(.*)", re.M | re.S)
    labelled = filter(None, (label.search(text) for _, text in read_cells(answer.row.file.read())))
    lines = (squeezed(x) for found in labelled for x in without_pictures(found[1]).split("\n"))
    is_added_to = any(line in now and line not in then for line in lines)
    return then in now and (former.endswith(CUT) or not is_added_to)
