"""Which notebooks are published."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.build import load_checks
from course_lib.classroom.files import read_notebook
from course_lib.classroom.material import MATERIAL, lectures, references


@dataclass
class Source:
    group: str  # its heading in the site's navigation
    path: Path
    notebook: NotebookNode

    @property
    def name(self) -> str:
        """Its place in a course folder and in the site, such as "exercises/01_cart.ipynb"."""
        return f"{self.folder}/{self.path.name}"

    @property
    def folder(self) -> str:
        return "exercises" if self.group == "Exercises" else "notebooks"

    @property
    def title(self) -> str:
        for cell in self.notebook.cells:
            if cell.cell_type == "markdown" and (found := re.search(r"(?m)^# +(.+)", cell.source)):
                return re.sub(r"[`*]", "", found[1]).strip()
        return self.path.stem


def choose_lectures(numbers: Sequence[str] | None) -> list[Path]:
    """The lectures of the course folder that we are in, or else the installed ones."""
    available = lectures(Path.cwd()) or lectures(MATERIAL)
    if not numbers:
        return available
    starts = tuple(Path(number).name.zfill(2) for number in numbers)
    for number, start in zip(numbers, starts, strict=True):
        if not any(path.name.startswith(start) for path in available):
            names = ", ".join(path.stem for path in available)
            raise CourseError(f"There is no lecture {number!r}. Choose from {names}.")
    return [path for path in available if path.name.startswith(starts)]


def gather(chosen: Sequence[Path]) -> list[Source]:
    """These lectures, the reference notebook that lies beside them, and their exercises."""
    sources = [Source("Lectures", path, read_notebook(path)) for path in chosen]
    for path in references(chosen[0].parent.parent) if chosen else []:
        sources.append(Source("Reference", path, read_notebook(path)))
    for path in chosen:
        if exercise := blank_exercise(path.name):
            sources.append(Source("Exercises", MATERIAL / "exercises" / path.name, exercise))
    return sources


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
        raise CourseError(
            f"{shipped} has been worked in, and may hold answers. Publish from a fresh copy."
        )
    return exercise
