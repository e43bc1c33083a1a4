"""Read `--roster`, and carry over what the marks folder knew from the last one."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from course_lib.classroom.course_site import canvas, moodle
from course_lib.classroom.course_site.roster import Roster, stored_roster
from course_lib.classroom.course_site.sheet import read_sheet
from course_lib.classroom.errors import CourseError


@dataclass(frozen=True)
class RosterFiles:
    roster: Path | None = None
    column: str | None = None
    groups: Path | None = None


def read_roster(path: Path, exercise: str, column: str | None = None) -> Roster:
    if sheet := read_sheet(path, canvas.is_header):
        roster = canvas.read_roster(sheet, exercise, column)
    elif sheet := read_sheet(path, moodle.is_header):
        roster = moodle.read_roster(sheet)
    else:
        raise CourseError(
            f"{path} is neither Canvas's gradebook (Grades, Export) nor the grading worksheet of a "
            "Moodle assignment (Download grading worksheet), with its headings and students."
        )
    roster.exercise = exercise
    roster.saved = f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%d %H:%M}"
    return roster


def roster_for(folder: Path, files: RosterFiles, exercises: list[str]) -> Roster | None:
    """The given roster, or else the remembered one. Nothing is written."""
    earlier = stored_roster(folder)
    if earlier and exercises not in ([], [earlier.exercise]):
        raise CourseError(
            f"{folder} holds the site's assignment for {earlier.exercise}. Give each set its own "
            "--out."
        )
    if files.roster is None:
        if files.column or files.groups:
            raise CourseError("--column and --groups go with --roster.")
        return earlier
    if not earlier and len(exercises) != 1:
        raise CourseError(
            "A roster is for one set. Say which with --exercise, as in --exercise 02."
        )
    exercise = earlier.exercise if earlier else exercises[0]
    known = canvas.assignment_id(earlier.title) if earlier and earlier.site == canvas.SITE else None
    roster = read_roster(files.roster, exercise, files.column or known)
    if files.groups:
        canvas.add_groups(roster, files.groups)
    elif earlier and known and roster.site == canvas.SITE:
        for id in roster.people.keys() & earlier.people.keys():
            roster.people[id].groups = earlier.people[id].groups
    return roster


def remember(roster: Roster, folder: Path) -> None:
    """Call this with the folder locked, since each rewriting of the upload adds to the record."""
    earlier = stored_roster(folder)
    if earlier and canvas.assignment_id(earlier.title) != canvas.assignment_id(roster.title):
        earlier = earlier if roster.site == moodle.SITE else None  # Moodle's is a language's word
    roster.follow(earlier, datetime.now(UTC).isoformat(timespec="microseconds"))
    roster.save(folder)
