"""How a lecture teaches: the conventions of docs/writing-lectures.md that a program can check."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode

import course_lib
from course_lib.classroom.lecture.claims import QUOTED
from course_lib.classroom.lecture_cells import defines_turn, solution_after, turn_name
from course_lib.classroom.publishing.cells import is_listing, slide_type
from tools.names import borrowed_in_practice, reused_between_slides
from tools.reference import BOX, Reference

MIN_TURNS = MIN_CLICKERS = 3
MAX_SLIDES_IN_A_CLASS = 32
ALGORITHMS = Path(course_lib.__file__).parent / "algorithms"
Cells = list[NotebookNode]


def is_hidden(cell: NotebookNode) -> bool:
    """Whether the cell's tags ask for its code to be collapsed."""
    return bool({"hide-code", "claims"} & set(cell.metadata.get("tags", [])))


def problems(cells: Cells, path: Path) -> Iterator[str]:
    is_introduction = path.name.startswith("00")
    practice = _in_practice(cells)
    if not is_introduction:
        yield from _enough_to_do(cells, practice)
    yield from _classes(cells)
    yield from _clickers(cells)
    yield from _claims(cells)
    yield from borrowed_in_practice(cells, practice)
    yield from reused_between_slides(cells)
    reference = Reference.read(path.parent)
    shown = {box[1] for cell in cells for box in BOX.finditer(cell.source)}
    for box in sorted(reference.boxes.keys() - shown):
        if box.partition(".")[0].zfill(2) == path.name[:2]:
            yield f"Algorithm {box} is in the reference, and not in its lecture"
    for number, cell in enumerate(cells):
        if cell.cell_type == "markdown":
            found = list(reference.problems(cell.source))
        else:
            found = [*_collapsing(cell, number in practice), *_listings(cell)]
        found += _turn(cells, number) if turn_name(cell) else []
        yield from (f"cell {number}: {problem}" for problem in found)


def _enough_to_do(cells: Cells, practice: range) -> Iterator[str]:
    if (turns := sum(bool(turn_name(cell)) for cell in cells)) < MIN_TURNS:
        yield f"{turns} turns; {MIN_TURNS} are needed"
    if not any(cells[number].cell_type == "code" for number in practice):
        yield "no code between a headline `## In practice…` and the last take-aways"


def _classes(cells: Cells) -> Iterator[str]:
    classes: list[list[str]] = [[]]
    for cell in cells:
        if slide_type(cell) == "slide":
            if re.match(r"# Class \d", cell.source):
                classes.append([])
            classes[-1].append(cell.source)
    for number, slides in enumerate(classes, 1):
        if len(slides) > MAX_SLIDES_IN_A_CLASS:
            yield (
                f"class {number} has {len(slides)} slides; the limit is {MAX_SLIDES_IN_A_CLASS}. "
                f"A slide `# Class {number + 1}: …` starts another"
            )
        if not any(slide.startswith("## Take-aways") for slide in slides):
            yield f"class {number} has no `## Take-aways`"


def clickers(cells: Cells) -> Cells:
    return [c for c in cells if c.source.startswith("## Clicker") and "<details>" in c.source]


def _clickers(cells: Cells) -> Iterator[str]:
    right = []
    for cell in clickers(cells):
        question, _, answer = cell.source.partition("<details>")
        discussed = re.findall(r"\*\*([A-E])\.?\*\*", answer)
        right += discussed[:1]
        if missing := sorted(set(re.findall(r"(?m)^- \*\*([A-E])\.", question)) - set(discussed)):
            yield f"{question.splitlines()[0]}: the answer says nothing of {', '.join(missing)}"
    counts = Counter(right)
    if len(right) > 1 and (
        len(counts) < min(len(right), 3) or max(counts.values()) > len(right) / 2
    ):
        yield f"the clickers' right answers, {' '.join(right)}, are not spread over the letters"


def _claims(cells: Cells) -> Iterator[str]:
    tree = ast.parse(cells[-1].source if cells[-1].cell_type == "code" else "")
    if not all(isinstance(statement, ast.FunctionDef) for statement in tree.body[:-1]):
        yield "the claims cell could raise: it may only define functions and call check_claims"
    prose = "\n".join(BOX.sub("", c.source) for c in cells if c.cell_type == "markdown")
    texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    for digits in QUOTED.findall(" ".join(map(str, texts))):
        if not re.search(rf"(?<![\d.]){re.escape(digits)}(?!\.?\d)", prose):
            yield f"a claim quotes {digits}, and the text does not"


def _collapsing(cell: NotebookNode, is_practice: bool) -> Iterator[str]:
    draws = any("image/png" in output.get("data", {}) for output in cell.outputs)
    only_serves = slide_type(cell) == "skip" or defines_turn(cell) or (draws and not is_practice)
    if only_serves and not is_hidden(cell):
        yield "a cell that draws or sets up needs the tag `hide-code`"
    if is_hidden(cell) != bool(cell.metadata.get("jupyter", {}).get("source_hidden")):
        yield "a cell is collapsed if it has the tag `hide-code`, and only then; tools.run does it"
    if is_hidden(cell) and not cell.source.startswith("# "):
        yield "a collapsed cell shows its first line, which must be a comment on what it does"


def _listings(cell: NotebookNode) -> Iterator[str]:
    for output in filter(is_listing, cell.outputs):
        files = [file.read_text(encoding="utf-8") for file in ALGORITHMS.glob("*.py")]
        known = {line.strip() for file in files for line in file.splitlines()}
        for line in output.data["text/plain"].splitlines():
            if line.strip() and line.strip() not in known:
                yield f"a listing has a line that is not in course_lib.algorithms: {line.strip()}"
                break


def _turn(cells: Cells, number: int) -> Iterator[str]:
    cell = cells[number]
    if any(turn_name(earlier) == turn_name(cell) for earlier in cells[:number]):
        yield f"an earlier turn is also named {turn_name(cell)}"
    if is_hidden(cell) or slide_type(cell) not in ("", "fragment"):
        yield "a turn must be in view on its slide"
    if not defines_turn(cells[number - 1]) or slide_type(cells[number - 1]) != "skip":
        yield "the cell before a turn must be `skip`, and call Turn(...)"
    if solution_after(cells, number) is None:
        yield "the cell after a turn must be its folded solution, with a python block"
    if len(cell.outputs) != 1:
        yield "a blank turn should show its feedback and nothing else"


def _in_practice(cells: Cells) -> range:
    """The cells from the first such headline to the last take-aways."""
    starts = [n for n, cell in enumerate(cells) if cell.source.startswith("## In practice")]
    ends = [n for n, cell in enumerate(cells) if cell.source.startswith("## Take-aways")]
    return range(starts[0], ends[-1]) if starts and ends else range(0)
