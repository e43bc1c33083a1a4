"""Which names a lecture's cells make, and which they take from other cells."""

import ast
import builtins
import symtable
from collections.abc import Iterator
from itertools import accumulate

from nbformat import NotebookNode

from course_lib.classroom.lecture_cells import defines_turn, solution_after, turn_name
from course_lib.classroom.publishing.cells import slide_type


def borrowed_in_practice(cells: list[NotebookNode], practice: range) -> Iterator[str]:
    """A student can copy "In practice" to a new notebook, and needs only the course's data."""
    known = {"SEED", "display", *dir(builtins)}
    for number in practice:
        cell = cells[number]
        if cell.cell_type != "code" or defines_turn(cell):
            continue
        code = (solution_after(cells, number) or "") if turn_name(cell) else cell.source
        for name in _imports(code):
            if name.startswith("course_lib") and not name.startswith("course_lib.datasets"):
                yield f"cell {number}: In practice imports {name}"
        table = symtable.symtable(code, "cell", "exec")
        bound = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
        if borrowed := sorted(_globals_read(table) - known - bound):
            yield f"cell {number}: In practice must import or make its own {', '.join(borrowed)}"
        if not turn_name(cell):
            known |= bound


def reused_between_slides(cells: list[NotebookNode]) -> Iterator[str]:
    """A presenter may run a slide again after any other, so its inputs must have one source."""
    slides = list(accumulate(slide_type(cell) == "slide" for cell in cells))
    tables = {
        number: symtable.symtable(cell.source, "cell", "exec")
        for number, cell in enumerate(cells)
        if cell.cell_type == "code" and not turn_name(cell)
    }
    made = {
        number: {s.get_name() for s in table.get_symbols() if s.is_assigned()}
        for number, table in tables.items()
    }
    for number, table in tables.items():
        if defines_turn(cells[number]):  # it keeps its own copy of the variables
            continue
        for name in sorted(_globals_read(table) - made[number]):
            sources = [other for other in made if name in made[other]]
            if len({slides[other] for other in sources}) > 1:
                yield f"cell {number} reads {name}, which cells {sources} set on different slides"


def _imports(code: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _globals_read(table: symtable.SymbolTable) -> set[str]:
    read = {s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()}
    return read.union(*map(_globals_read, table.get_children()))
