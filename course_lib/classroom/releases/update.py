"""`course update`: bring a student's folder up to date, and keep all their work."""

import shutil
import time
from pathlib import Path

from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import read_notebook, write_whole
from course_lib.classroom.releases.edition import RECORD, Edition, digest
from course_lib.classroom.releases.merging import CHANGED, Merged, merge
from course_lib.classroom.releases.sources import Source, out_of_date

BACKUPS = "backups"
_MATERIAL = ("notebooks/", "exercises/")


def update(folder: Path, source: Source) -> list[str]:
    """Return what to tell the student. Nothing is written until every merge has been made."""
    had, first = _check(folder, source), Edition.first()
    is_whole_copy = source.has_library and (folder / "course_lib").is_dir()
    files = {n: c for n, c in source.files.items() if is_whole_copy or n.startswith(_MATERIAL)}
    writes = {name: content for name, content in files.items() if not (folder / name).exists()}
    lines = [f"{name}: new" for name in writes if name.endswith(".ipynb")]
    for name in sorted(out_of_date(folder, files, source.edition.files.get)):
        given = had if name in had.files else first
        try:
            writes[name], news = _renewed(name, (folder / name).read_bytes(), files[name], given)
        except CourseError as error:
            del files[name]
            lines.append(f"{error}, so it is left as it is. Rename it to get a fresh one.")
        else:
            lines += [f"{name}: {news}"] if news else []
    # A notebook is never taken away, since it may hold work.
    dropped = (had.files or first.files).keys() - source.files.keys() if is_whole_copy else set()
    gone = [n for n in sorted(dropped) if not n.startswith(_MATERIAL) and (folder / n).is_file()]

    backup = _back_up(folder, [n for n in [*writes, *gone, RECORD] if (folder / n).is_file()])
    for name, content in writes.items():
        write_whole(folder / name, content)
    for name in gone:
        (folder / name).unlink()
        had.files.pop(name, None)
    for name in files:
        had.adopt(source.edition, name)
    had.released, had.through = source.edition.released, source.edition.through
    had.write(folder)
    if not (writes or gone):
        return lines or [f"{folder} is up to date."]
    if source.has_library and not is_whole_copy:
        lines.append("This folder has no library. Update the copy that you start the course from.")
    lines.append(f"Files updated in {folder}: {len(writes) + len(gone)} in all.")
    lines += [f"The earlier versions are in {backup}."] if backup else []
    return [
        *lines,
        "If a notebook is still open, do not save it. Reopen it and restart its kernel.",
    ]


def _renewed(name: str, mine: bytes, new: bytes, given: Edition) -> tuple[bytes, str]:
    """What an outdated file becomes, and what to say about it, if anything."""
    is_untouched = digest(mine) == given.files.get(name)
    if not name.endswith(".ipynb"):
        return new, "" if is_untouched else "updated. Your version is in the backup."
    if is_untouched and name in given.cells:  # or else it may have come with answers in it
        return new, "updated"
    notebooks = read_notebook(mine, name), read_notebook(new, name)
    marks = given.cells.get(name, {})
    merged = merge(*notebooks, marks, is_lecture=name.startswith("notebooks/"))
    return _as_bytes(merged, name), _describe(merged)


def _check(folder: Path, source: Source) -> Edition:
    if not any((folder / name).is_dir() for name in _MATERIAL):
        raise CourseError(f"{folder} is not a course folder. To make one, run `course start`.")
    if (folder / "solutions" / "checks").is_dir():
        raise CourseError(f"{folder} is an instructor's repository. Update it with `git pull`.")
    had = Edition.read(folder) or Edition()
    if "" < source.edition.released < had.released:
        raise CourseError(
            f"That copy is from {source.edition.released}, but {folder} already has the one from "
            f"{had.released}. Download the latest."
        )
    return had


def _as_bytes(merged: Merged, name: str) -> bytes:
    import nbformat

    content = nbformat.v4.writes(merged.notebook).encode(errors="backslashreplace") + b"\n"
    read_notebook(content, name)
    return content


def _describe(merged: Merged) -> str:
    text = f"updated, with all your cells kept ({merged.n_kept})."
    if merged.n_in_both:
        text += f' The update changed {merged.n_in_both} of them too: search for "{CHANGED}".'
    if merged.n_left_over:
        text += f" It removed the question for {merged.n_left_over} of them."
    return text


def _back_up(folder: Path, names: list[str]) -> Path | None:
    if not set(names) - {RECORD}:
        return None
    stamp, number = time.strftime("%Y-%m-%d"), 1
    while (backup := folder / BACKUPS / f"{stamp}-{number}").exists():
        number += 1
    for name in names:
        (backup / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / name, backup / name)
    return backup
