"""Read a solution notebook: its questions, its functions, and the blank copy for students."""

import contextlib
import io
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from course_lib.classroom.checking.key import POINTS, WrittenQuestion, add_points
from course_lib.classroom.errors import CourseError
from course_lib.classroom.submissions.pictures import with_pictures_inline

# Spelt in pieces, so that a search of a student copy for the marker finds only real leaks.
BEGIN, END = (f"### {edge} SOLUTION" for edge in ("BEGIN", "END"))
SOLUTION = re.compile(rf"^([ \t]*){BEGIN} *\n(.*?)^[ \t]*{END} *$", re.M | re.S)
STRAY_MARKER = re.compile(r"(BEGIN|END)\s+(SOLUTION|HIDDEN)", re.I)
HEADING = re.compile(rf"^#+ (.+) {POINTS} *$", re.M)
CHECK_CELL = re.compile(r"""check\(["'](\w+)["']\)""")
ANSWER_LABEL = re.compile(r"\*\*Answer (W\d+)\.\*\*")
RUBRIC_LABEL = "**Rubric**"
REPLACED = "replaced"  # the tag of a cell that solves a question which only older copies have
PLACEHOLDER = "*Write your answer here.*"
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def _points(heading: re.Match) -> float:
    return add_points([float(heading[2])])


class SolutionNotebook:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.stem
        # Not through nbformat, whose import takes longer than grading a notebook.
        self.cells = [
            SimpleNamespace(**cell | {"source": with_pictures_inline(cell)})
            for cell in json.loads(path.read_bytes())["cells"]
        ]
        self.title = self.cells[0].source.splitlines()[0].lstrip("# ")

    def code(self) -> list[str]:
        """The code cells, except for checks and demonstrations."""
        sources = (
            re.sub(f"(?m)^{CHECK_CELL.pattern}", "", cell.source)
            for cell in self.cells
            if cell.cell_type == "code"
            and "when_answered" not in cell.source
            and "demo" not in cell.metadata.get("tags", [])
        )
        return [source for source in sources if source.strip()]

    def run(self) -> dict[str, Any]:
        """Execute that code, and return what it defines."""
        namespace: dict[str, Any] = {"__name__": "solution"}
        for source in self.code():
            with contextlib.redirect_stdout(io.StringIO()):
                exec(compile(source, f"<{self.name}>", "exec"), namespace)
        return namespace

    def _under_headings(self, label: re.Pattern) -> Iterator[tuple[str, re.Match, Any]]:
        """Each cell that starts with the label, with the heading that gives its points."""
        heading = None
        for cell in self.cells:
            if cell.cell_type == "markdown":
                heading = HEADING.search(cell.source) or heading
            if found := label.match(cell.source):
                if heading is None:
                    raise CourseError(
                        f"{self.path.name}: {found[0]} needs a heading of its own above it, "
                        "such as '## 1. Resample (2 points)'."
                    )
                yield found[1], heading, cell
                heading = None

    def headings(self) -> dict[str, tuple[str, float]]:
        """The title and points of each autograded question, in the notebook's order."""
        return {name: (h[1], _points(h)) for name, h, _ in self._under_headings(CHECK_CELL)}

    def written(self) -> list[WrittenQuestion]:
        questions = []
        for name, heading, cell in self._under_headings(ANSWER_LABEL):
            solution = SOLUTION.search(cell.source)
            if not solution or RUBRIC_LABEL not in solution[2]:
                raise CourseError(
                    f"{self.path.name}: answer {name} needs a model answer and {RUBRIC_LABEL} "
                    "between the solution markers."
                )
            model, _, rubric = (part.strip() for part in solution[2].partition(RUBRIC_LABEL))
            prompt = heading.string[heading.end() :].strip()
            questions.append(
                WrittenQuestion(name, heading[1], _points(heading), prompt, model, rubric)
            )
        return questions

    def blank_cells(self, notes: Sequence[tuple[str, str]] = ()) -> list[tuple[str, str]]:
        """The type and text of each cell of the student's copy, with no solution or explanation.

        Each note, a function's name and some Markdown, goes above the cell with that function.
        """
        cells = []
        for number, cell in enumerate(self.cells, start=1):
            if REPLACED in cell.metadata.get("tags", []):
                continue
            if cell.cell_type == "code":
                stub = r"\1# YOUR CODE HERE\n\1raise NotImplementedError"
            else:
                stub = PLACEHOLDER if ANSWER_LABEL.match(cell.source) else ""
            source = SOLUTION.sub(stub, cell.source).strip()
            nested = any(STRAY_MARKER.search(inside) for _, inside in SOLUTION.findall(cell.source))
            if nested or STRAY_MARKER.search(source) or RUBRIC_LABEL in source:
                raise CourseError(
                    f"{self.path.name}, cell {number}: a solution would reach students. Put it "
                    f"between the lines '{BEGIN}' and '{END}'."
                )
            for answer, note in notes:
                if cell.cell_type == "code" and f"def {answer}(" in source:
                    cells.append(("markdown", note))
            if source:
                cells.append((cell.cell_type, source))
        return cells


def as_notebook(cells: list[tuple[str, str]]) -> Any:
    from nbformat import v4

    new_cell = {"code": v4.new_code_cell}
    made = [
        new_cell.get(kind, v4.new_markdown_cell)(source, id=f"cell-{number}")
        for number, (kind, source) in enumerate(cells, start=1)
    ]
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return v4.new_notebook(cells=made, metadata=metadata)
