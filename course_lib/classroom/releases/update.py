"""`course update`: bring a student's folder up to date, and keep all their work."""

import shutil
import time
from pathlib import Path

from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import read_notebook, write_whole
from course_lib.classroom.releases.edition import RECORD, Edition, digest
from course_lib.classroom.releases.merging import Merged, merge
from course_lib.classroom.releases.sources import Source

BACKUPS = "backups"
_MATERIAL = ("notebooks/", "exercises/")


def out_of_date(folder: Path, source: Source) -> list[str]:
    """The files that the source has changed since the folder got them."""
    had = (Edition.read(folder) or Edition()).files
    return [
        name
        for name, content in source.files.items()
        if (folder / name).is_file()
        and had.get(name, "") != source.edition.files.get(name, "")
        and digest((folder / name).read_bytes()) != digest(content)
    ]


def update(folder: Path, source: Source) -> list[str]:
    """Return what to tell the student. Nothing is written until every merge has been made."""
    had = _check(folder, source)
    is_whole_copy = source.has_library and (folder / "course_lib").is_dir()
    names = [name for name in source.files if is_whole_copy or name.startswith(_MATERIAL)]
    first, stale = Edition.first(), set(out_of_date(folder, source))
    known = first.files | had.files
    writes = {name: source.files[name] for name in names if not (folder / name).exists()}
    lines = [f"{name}: new" for name in writes if name.endswith(".ipynb")]
    for name in sorted(stale.intersection(names)):
        mine, new = (folder / name).read_bytes(), source.files[name]
        if digest(mine) == known.get(name):
            writes[name] = new
            lines += [f"{name}: updated"] * name.endswith(".ipynb")
        elif not name.endswith(".ipynb"):
            writes[name] = new
            lines += [f"{name}: updated. Your edits are in the backup."] * (name in had.files)
        else:
            try:
                given = had.cells.get(name) or first.cells.get(name, {})
                notebooks = read_notebook(mine, name), read_notebook(new, name)
                merged = merge(*notebooks, given, is_lecture=name.startswith("notebooks/"))
                writes[name] = _as_bytes(merged, name)
                lines.append(f"{name}: {_describe(merged)}")
            except CourseError as error:
                names.remove(name)
                lines.append(f"{error}, so it is left as it is. Rename it to get a fresh one.")
    # A notebook is never taken away, since it may hold work.
    dropped = sorted((had.files or first.files).keys() - source.files.keys()) * is_whole_copy
    gone = [n for n in dropped if not n.startswith(_MATERIAL) and (folder / n).is_file()]

    backup = _back_up(folder, [n for n in [*writes, *gone, RECORD] if (folder / n).is_file()])
    for name, content in writes.items():
        write_whole(folder / name, content)
    for name in gone:
        (folder / name).unlink()
        had.files.pop(name, None)
    for name in names:
        had.adopt(source.edition, name)
    had.released, had.through = source.edition.released, source.edition.through
    had.write(folder)
    if not (writes or gone):
        return lines or [f"{folder} is up to date."]
    if source.has_library and not is_whole_copy:
        lines.append("This folder has no library. Update the copy that you start the course from.")
    lines.append(f"Files updated in {folder}: {len(writes) + len(gone)}.")
    lines += [f"The earlier versions are in {backup}."] if backup else []
    return [*lines, "Close any notebook that is open without saving it, and restart its kernel."]


def _check(folder: Path, source: Source) -> Edition:
    if not any((folder / name).is_dir() for name in _MATERIAL):
        raise CourseError(f"{folder} is not a course folder. To make one, run `course start`.")
    if (folder / "solutions").is_dir():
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
    parts = [f"updated. Cells of yours that were kept: {merged.n_kept}."]
    if merged.n_in_both:
        parts.append(f"Those that now follow a changed version, to compare: {merged.n_in_both}.")
    if merged.n_left_over:
        parts.append(f"Those that answer a question which is gone: {merged.n_left_over}.")
    return " ".join(parts)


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
