"""Put a finished site in its folder, without touching a file that someone else put there."""

import shutil
from pathlib import Path

from course_lib.classroom.errors import CourseError

MANIFEST = "published-files.txt"


def check(folder: Path) -> None:
    """Refuse a folder that holds other things, before any work is done."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the site.")
    if any(folder.glob("[!.]*")) and not (folder / MANIFEST).is_file():
        raise CourseError(
            f"{folder} holds files that `course publish` did not write. Name a new or empty folder."
        )


def install(site: Path, folder: Path) -> None:
    """Copy `site` into `folder`, and remove what is left of an earlier build."""
    manifest = folder / MANIFEST
    old = set(manifest.read_text(encoding="utf-8").splitlines()) if manifest.is_file() else set()
    new = {file.relative_to(site).as_posix() for file in site.rglob("*") if file.is_file()}
    if taken := sorted(name for name in new - old if (folder / name).exists()):
        raise CourseError(f"{folder / taken[0]} is not from `course publish`. Move it away.")
    folder.mkdir(parents=True, exist_ok=True)
    # Listed before they are copied, so that an interrupted build can be run again.
    manifest.write_text("\n".join(sorted(old | new)) + "\n", encoding="utf-8")
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(site / name, folder / name)
    for name in old - new:
        if (folder / name).is_file() and (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink()
    manifest.write_text("\n".join(sorted(new)) + "\n", encoding="utf-8")
