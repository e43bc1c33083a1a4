"""Write a marks folder's tables, pages and uploads from what the folder holds."""

from pathlib import Path

from course_lib.classroom.course_site.upload import write_upload
from course_lib.classroom.marking.scheme import SHEET
from course_lib.classroom.marks_folder import tables
from course_lib.classroom.marks_folder.gradebook import Gradebook, open_gradebook
from course_lib.classroom.marks_folder.pages import write_pages
from course_lib.classroom.marks_folder.spreadsheets import csv_bytes
from course_lib.classroom.marks_folder.store import Store


def rewrite(folder: Path) -> list[str]:
    """Bring everything up to date, and return what the instructor should know."""
    with Store(folder).locked():
        return write_outputs(open_gradebook(folder))


def write_outputs(book: Gradebook) -> list[str]:
    """Call this with the folder locked."""
    store, warnings = book.store, list(book.warnings)
    for name, table in (("gradebook", tables.gradebook), ("questions", tables.by_question)):
        path = store.write_table(name, csv_bytes(table(book.people)))
        if path.stem != name:
            warnings.append(
                f"{name}.csv has been edited, so it is kept. The new one is {path.name}."
            )
    uploaded = write_upload(book, book.roster) if book.roster else []
    write_pages(book, uploaded + warnings)
    lines = [f"  {s.student.label}: {alert}" for s in book.people for alert in s.alerts]
    lines.append(f"In {store.folder}: gradebook.csv, questions.csv, report.html and feedback/.")
    unmarked = {
        (standing.row.student, standing.exercise, mark.name)
        for standing in book.people
        for mark in standing.marks.values()
        if standing.row.result and standing.waits_for and mark.score is None
    }
    if unmarked:
        lines.append(
            f"Written answers to mark: {len(unmarked)}. Run `course mark {store.folder}`, or fill "
            f"in {SHEET} and run this again."
        )
    if book.n_to_review:
        lines.append(
            f"Code answers that got under half marks for no known reason: {book.n_to_review}. "
            "To judge them yourself, see the Overrides tab of `course mark`."
        )
    return lines + uploaded + warnings
