"""Which notebooks are published."""

from collections.abc import Sequence
from pathlib import Path

from nbformat import NotebookNode

from course_lib.classroom.exercises.build import load_checks
from course_lib.classroom.files import read_notebook
from course_lib.classroom.material import MATERIAL, lectures, references
from course_lib.classroom.publishing.errors import PublishError


def choose_lectures(numbers: Sequence[str] | None) -> list[Path]:
    """The lectures of the course folder that we are in, or else the installed ones."""
    available = lectures(Path.cwd()) or lectures(MATERIAL)
    if not numbers:
        return available
    starts = tuple(Path(number).name.zfill(2) for number in numbers)
    for number, start in zip(numbers, starts, strict=True):
        if not any(path.name.startswith(start) for path in available):
            names = ", ".join(path.stem for path in available)
            raise PublishError(f"There is no lecture {number!r}. Choose from {names}.")
    return [path for path in available if path.name.startswith(starts)]


def references_for(chosen: Sequence[Path]) -> list[Path]:
    """The reference notebook that lies beside these lectures."""
    return references(chosen[0].parent.parent) if chosen else []


def blank_exercise(name: str) -> NotebookNode | None:
    """An exercise as students first get it. The copy in a course folder may hold answers."""
    if (solution := MATERIAL / "solutions" / name).is_file():
        return load_checks(solution.parent, solution.stem).blank()
    shipped = MATERIAL / "exercises" / name
    if not shipped.is_file():
        return None
    exercise = read_notebook(shipped)
    # In a repository made by `course release`, these are the very files that one works in.
    if any(cell.get("execution_count") for cell in exercise.cells):
        raise PublishError(
            f"{shipped} has been worked in, and may hold answers. Publish from a fresh copy."
        )
    return exercise
