"""A marks folder as it stands: results, written marks and decisions, put together."""

from dataclasses import dataclass
from pathlib import Path

from course_lib.classroom.checking.key import Key
from course_lib.classroom.course_site.reconciling import (
    doubtful_absences,
    lateness,
    misnamed,
    reconcile,
    tells_lateness,
)
from course_lib.classroom.course_site.roster import Roster, stored_roster
from course_lib.classroom.decisions.ledger import Kind, Ledger
from course_lib.classroom.decisions.standing import Standing, stand
from course_lib.classroom.decisions.wording import describe
from course_lib.classroom.marking.scheme import SHEET
from course_lib.classroom.marks_folder.register import Register
from course_lib.classroom.marks_folder.snapshot import load_snapshot, save_snapshot
from course_lib.classroom.marks_folder.store import Store
from course_lib.classroom.marks_folder.written_marks import apply_marks
from course_lib.classroom.submissions.rows import MISSING, Row


@dataclass
class Gradebook:
    store: Store
    keys: dict[str, Key]
    rows: list[Row]  # the work, once for a group
    standings: list[Standing]  # for each group, and each student
    ledger: Ledger
    roster: Roster | None
    warnings: list[str]

    @property
    def people(self) -> list[Standing]:
        return [standing for standing in self.standings if not standing.student.is_team]

    @property
    def n_to_review(self) -> int:
        """A group's answer counts once."""
        return len({(s.row.student, s.exercise, q) for s in self.people for q in s.to_review})

    def decisions(self) -> dict[str, str]:
        """Those in force, in words, by their ids."""
        labels = {s.student.uid: s.student.label for s in self.standings}
        return {decision.id: describe(decision, labels) for decision in self.ledger.in_force}


def open_gradebook(folder: Path) -> Gradebook:
    """It needs neither the submissions nor the solutions, and runs no notebook."""
    store = Store(folder)
    return assemble(store, *load_snapshot(store), former_labels={})


def add_student(folder: Path, name: str) -> None:
    """Without a roster, a student who has handed in nothing is in no download."""
    store = Store(folder)
    with store.locked():
        rows, keys = load_snapshot(store)
        register = Register(store)
        student = register.add(name)
        register.save()
        rows += [Row(student, exercise, MISSING) for exercise in keys]
        save_snapshot(store, sorted(rows, key=lambda row: row.student.label.casefold()), keys)


def assemble(
    store: Store, rows: list[Row], keys: dict[str, Key], former_labels: dict[str, str]
) -> Gradebook:
    work = [row for row in rows if row.result or not row.student.team]
    warnings = apply_marks(store.folder / SHEET, work, keys, former_labels)
    ledger, roster = Ledger(store.folder, keys.values()), stored_roster(store.folder)
    students = [row.student for row in rows]
    teams = {(row.student.uid, row.exercise): row for row in rows if row.student.is_team}
    doubts = doubtful_absences(rows, roster) if roster else {}
    doubts |= {
        row.student: f"{row.file_name} cannot be placed, and may be this set."
        for row in rows
        if row.file and not row.exercise
    }
    standings, is_told = [], tells_lateness(students, roster)
    for own in rows:
        row = own if own.result else teams.get((own.student.team, own.exercise), own)
        late, doubt = lateness(row, students, roster, is_told), doubts.get(own.student, "")
        standings.append(stand(own.student, row, keys.get(row.exercise), ledger, late, doubt))
        if roster:
            reconcile(standings[-1], roster, ledger)
    book = Gradebook(store, keys, work, standings, ledger, roster, warnings)
    book.warnings += _idle_decisions(book) + (misnamed(rows, roster) if roster else [])
    if not is_told and any(decision.kind is Kind.PENALTY for decision in ledger.in_force):
        book.warnings.append(
            "Only Canvas's download and Moodle's worksheet say who was late. Name the late "
            "students with `course decide DIR late STUDENT DAYS`."
        )
    return book


def _idle_decisions(book: Gradebook) -> list[str]:
    """Decisions about a student, a set or a question that is no longer there."""
    subjects = {
        (standing.exercise, student, question)
        for standing in book.standings
        for student in ("", standing.row.student.uid)
        for question in ("", *standing.marks)
    } | {(standing.exercise, standing.student.uid, "") for standing in book.standings}
    described = book.decisions()
    return [
        f"Decision {d.id} is not counted, because its student, set or question is not among "
        f"those graded: {described[d.id]}"
        for d in book.ledger.in_force
        if (d.exercise, d.student, d.question) not in subjects
    ]
