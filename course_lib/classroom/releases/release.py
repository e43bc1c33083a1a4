"""Write or refresh a student copy of the repository: `course release`."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.build import select_names
from course_lib.classroom.exercises.notebook import BEGIN
from course_lib.classroom.files import read_notebook
from course_lib.classroom.material import lectures
from course_lib.classroom.releases import pages
from course_lib.classroom.releases.colab import Address, adapt_notebooks
from course_lib.classroom.releases.contents import choose_files, reaches_students
from course_lib.classroom.releases.edition import Edition, digest
from course_lib.classroom.releases.exercise_files import write_exercises


def release(
    solutions: Path,
    target: Path,
    wanted: list[str],
    through: str | None = None,
    url: str | None = None,
    report: Callable[[str], object] = lambda _: None,
) -> list[str]:
    """Copy the course into a folder, with blank exercises: those wanted, or all.

    `report` hears of each slow step. Return the lines that say where the copy stops, and which
    files were left out as unknown.
    """
    root, target = solutions.parent, target.resolve()
    before = _earlier_release(target)
    if reaches_students(target, root) or target.is_relative_to(solutions):
        raise CourseError(f"{target} is inside a folder of the course. Choose another.")
    if not all((root / name).exists() for name in ("course_lib", "pyproject.toml")):
        raise CourseError(f"{solutions} is not inside the course's repository.")
    through = _last_lecture(root, through or before.through)
    url = url or before.url
    address = Address.parse(url) if url else None
    names = [name for name in select_names(solutions, wanted) if not _is_after(name, through)]
    files, notes = choose_files(root)
    files = [p for p in files if p.parts[0] != "notebooks" or not _is_after(p.parts[1], through)]
    for path in files:
        if path.suffix == ".ipynb":  # before the slow part, and under its real name
            read_notebook(root / path)
    if through:
        notes.insert(0, f"It stops after lecture {through}, until you give another --through.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, "course")
        for path in files:
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / path, draft / path)
        _leave_bytecode_to_python(draft / "pyproject.toml")
        key_sources = write_exercises(solutions, names, draft, target, before.key_sources, report)
        if address:
            adapt_notebooks(draft, address)
        pages.write_readme(draft, address)
        _refuse_solutions(draft)
        pages.unlink_what_is_missing(draft)
        _put_in_place(draft, target, before, through=through, url=url, key_sources=key_sources)
    return notes


def _earlier_release(target: Path) -> Edition:
    """What was released into the folder before. Refuse one that holds anybody's work."""
    before = Edition.read(target) if target.is_dir() else None
    if before is None or not before.released:
        if target.exists() and (not target.is_dir() or {*os.listdir(target)} - {".git"}):
            raise CourseError(f"{target} is not empty, and is no earlier copy. Choose another.")
        return Edition()
    present = [name for name in before.files if (target / name).exists()]
    if edited := [n for n in present if digest((target / n).read_bytes()) != before.files[n]]:
        raise CourseError(
            f"These files in {target} were changed after the release: {', '.join(edited)}. Make "
            "any change that you want to keep in the repository, delete them, and release again."
        )
    return before


def _last_lecture(root: Path, number: str | None) -> str | None:
    numbers = [lecture.name[:2] for lecture in lectures(root)]
    if number and number.zfill(2)[:3].rstrip("_") not in numbers:
        raise CourseError(f"There is no lecture {number}. Choose from {', '.join(numbers)}.")
    return number and number.zfill(2)[:2]


def _is_after(name: str, through: str | None) -> bool:
    return bool(through and name[:2].isdigit() and name[:2] > through)


def _put_in_place(draft: Path, target: Path, before: Edition, **facts: Any) -> None:
    """Only the course's files are touched, so the copy may be a git repository of its own."""
    paths = {p.relative_to(draft).as_posix(): p for p in draft.rglob("*") if p.is_file()}
    edition = Edition.of({name: path.read_bytes() for name, path in paths.items()})
    if taken := [name for name in paths if name not in before.files and (target / name).exists()]:
        raise CourseError(f"{target} has its own {', '.join(taken)}. Move it, and release again.")
    is_same = edition.files == before.files
    now = datetime.now(UTC).isoformat(" ", "milliseconds")
    edition = replace(edition, released=before.released if is_same else now, **facts)
    for name, path in paths.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(path, target / name)
    for name in before.files.keys() - paths.keys():
        (target / name).unlink(missing_ok=True)
    edition.write(target)


def _leave_bytecode_to_python(project: Path) -> None:
    """Only the grader needs it in advance. uv would go through it all again on each `uv run`."""
    setting = rb"(?m)^(#.*\n)*compile-bytecode = true\r?\n"
    project.write_bytes(re.sub(setting, b"", project.read_bytes()))


def _refuse_solutions(draft: Path) -> None:
    for path in draft.rglob("*"):
        if path.is_file() and BEGIN.encode() in path.read_bytes():
            raise CourseError(f"{path.relative_to(draft)} holds a solution. Move it and try again.")
