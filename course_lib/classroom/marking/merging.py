"""Bring in the work that was done in a copy of a marks folder. Nothing is overwritten."""

from dataclasses import replace
from pathlib import Path

from course_lib.classroom.decisions import ledger as decisions
from course_lib.classroom.decisions.wording import describe
from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import write_whole
from course_lib.classroom.marking.desk import Desk
from course_lib.classroom.marking.ledger import Change
from course_lib.classroom.marking.scheme import SHEET, typed_changes
from course_lib.classroom.marks_folder.gradebook import open_gradebook
from course_lib.classroom.marks_folder.outputs import rewrite
from course_lib.classroom.marks_folder.records import records_in


def merge(folder: Path, copy: Path) -> list[str]:
    """Write the tables again, and return a summary's lines. The copy is only read."""
    ours, theirs = Desk(folder), Desk(copy)
    if folder.samefile(copy):
        raise CourseError(f"{copy} is the same folder as {folder}.")
    if theirs.questions and not _answers(ours) & _answers(theirs):
        raise CourseError(f"{copy} is not a copy of {folder}: they have no answer in common.")
    rivals = [decisions.Ledger(path) for path in (folder, copy)]
    typed_here = _typed(ours)
    changes = [change for changes in theirs.ledger.subjects.values() for change in changes.values()]
    changes += [
        replace(change, by=f"{SHEET} in {copy.resolve().name}")
        for change in _typed(theirs)
        if change not in typed_here
    ]
    added = sum(map(ours.ledger.add, changes))
    return [
        f"Changes brought in from {copy}: {added}.",
        *_decide(folder, *rivals),
        *rewrite(folder),
    ]


def _answers(desk: Desk) -> set[str]:
    return {answer.id for answers in desk.questions.values() for answer in answers}


def _typed(desk: Desk) -> list[Change]:
    return [
        change
        for answers in desk.questions.values()
        for answer in answers
        for change in typed_changes(answer.id, answer.typed_mark, answer.typed_comment)
        if change
    ]


def _decide(folder: Path, ours: decisions.Ledger, theirs: decisions.Ledger) -> list[str]:
    """Copy the decisions, and name any that was made in one folder and is overridden by another."""
    here, there = ({path.name for path in records_in(one.folder)} for one in (ours, theirs))
    for name in there - here:
        write_whole(ours.folder / name, (theirs.folder / name).read_bytes())
    book = open_gradebook(folder)
    labels = {standing.student.uid: standing.student.label for standing in book.standings}
    return [f"Decisions brought in: {len(there - here)}."] * bool(there - here) + [
        f"A later decision in the other folder replaces this one: {describe(decision, labels)}"
        for decision in [*ours.in_force, *theirs.in_force]
        if f"{decision.id}.json" in here ^ there and decision.id not in book.decisions()
    ]
