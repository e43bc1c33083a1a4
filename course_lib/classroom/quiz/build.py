"""Write a quiz's folder: the printed exams, their keys, and the files for Canvas and Moodle."""

from itertools import islice
from pathlib import Path

from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import write_whole
from course_lib.classroom.quiz.bank import Entry, blaming
from course_lib.classroom.quiz.canvas import canvas_zip
from course_lib.classroom.quiz.moodle import moodle_xml
from course_lib.classroom.quiz.paper import paper_files
from course_lib.classroom.quiz.questions import ByHand, Worked
from course_lib.classroom.releases.contents import reaches_students
from course_lib.classroom.releases.edition import RECORD


def check_destination(folder: Path, course: Path) -> None:
    is_in_a_copy = any((parent / RECORD).exists() for parent in folder.resolve().parents)
    if is_in_a_copy or reaches_students(folder, course):
        raise CourseError(f"Students get {folder}, so keys must not go there. Choose another.")
    if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise CourseError(
            f"{folder} is not empty, and may hold the keys of a printed exam. Choose a new folder."
        )


def online_variants(entries: list[Entry], seed: int, count: int) -> dict[Entry, list[Worked]]:
    """Up to `count` different draws of each question that is worked by hand."""
    variants: dict[Entry, list[Worked]] = {entry: [] for entry in entries}
    for entry in entries:
        if isinstance(entry.question, ByHand):
            with blaming(entry.file, entry.name):
                drawn = islice(entry.question.draws(seed, "online"), count)
                variants[entry] = list({worked.text: worked for worked in drawn}.values())
    return variants


def write_quiz(
    entries: list[Entry],
    folder: Path,
    *,
    title: str,
    seed: int,
    n_versions: int,
    n_variants: int,
    command: str,
) -> None:
    """Nothing is written until every question has been drawn and rendered."""
    variants = online_variants(entries, seed, n_variants)
    files = paper_files(entries, title, seed, n_versions, command)
    files["canvas.zip"] = canvas_zip(variants, title, seed)
    files["moodle.xml"] = moodle_xml(variants, title)
    for name, content in files.items():
        write_whole(folder / name, content)
