"""Find the data files that an exercise reads, so that they can travel with it."""

import re
from collections.abc import Sequence
from pathlib import Path

from course_lib.classroom.errors import CourseError

QUOTED = re.compile(r"""(?=["']([^"'\n]{1,200})["'])""")  # overlapping, for quotes inside quotes
SECRET = ("checks", "quiz", "solutions")


def find_data(solutions: Path, code: str, patterns: Sequence[str]) -> tuple[Path, list[str]]:
    """The folder that the code's paths start from, and the files there that it names.

    A file counts if the code quotes its path, or quotes each part of a path under data/, or if it
    fits one of the patterns.
    """
    quoted = {text.removeprefix("./") for text in QUOTED.findall(code)}
    folders = (solutions, solutions.parent, solutions.parent / "exercises")
    for folder in folders:
        named = {text for text in quoted if "." in text and _is_file(folder / text)}
        under_data = (path.relative_to(folder) for path in folder.glob("data/**/*"))
        named |= {path.as_posix() for path in under_data if quoted >= set(path.parts)}
        for pattern in patterns:
            named |= {path.relative_to(folder).as_posix() for path in folder.glob(pattern)}
        if files := sorted(name for name in named if _is_file(folder / name)):
            _refuse_what_cannot_travel(files)
            return folder, files
    if patterns:
        raise CourseError(f"No file in {solutions} fits data={list(patterns)}.")
    return solutions, []


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):  # most quoted text is not a path at all
        return False


def _refuse_what_cannot_travel(files: list[str]) -> None:
    for name in files:
        path = Path(name)
        if path.is_absolute() or ".." in path.parts:
            raise CourseError(
                f"Students will have no {name}. Put the file in solutions/data/, and read it as "
                f"'data/{path.name}'."
            )
        if path.parts[0] in SECRET or path.suffix == ".ipynb":
            raise CourseError(
                f"{name} would be handed to students as data. Put data in solutions/data/, and "
                f"read it as 'data/{path.name}'."
            )
