"""Carry a student's cells into a new edition of their notebook.

A cell that the course gave gives way to the new edition. Any other is the student's, and its text
is kept. Only the number on a written answer follows its question's.
"""

import difflib
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from course_lib.classroom.checking.key import POINTS
from course_lib.classroom.exercises.notebook import ANSWER_LABEL

Cell = Any  # nbformat's NotebookNode
CHANGED = "An update changed"  # for the student to search for
BOTH = (
    f"*{CHANGED} the cell above. Your version follows: it runs last, so it is the one "
    "that counts. Compare the two, and delete the one that you do not need.*"
)
BOTH_TEXTS = f"*{CHANGED} the cell above. Your version follows.*"
GONE = (
    "*An update removed this question. Your answer follows. If a new question replaces it, this "
    "answer counts in its place until you answer the new one.*"
)
EXERCISE_NOTES = (BOTH, BOTH_TEXTS, GONE)
SET_ASIDE = f"*{CHANGED} a cell that you had edited. This was your version:*"
_HEADING = re.compile(rf"#+ (?:W?\d+\. )?(.*?)(?: {POINTS})? *$", re.M)
_DEFINITION = re.compile(r"^(?:def|%%turn) +(\w+)", re.M)
_ALIKE = 0.7


@dataclass
class Merged:
    notebook: Any
    n_kept: int  # the student's cells
    n_in_both: int  # of them, those that stand beside a new version
    n_left_over: int  # and answers to questions that are gone


def mark_cells(cells: list[Cell]) -> dict[str, str]:
    """For each cell, a digest of its text, and of its role."""
    return {_mark(cell): _short(role) for cell, role in zip(cells, _roles(cells), strict=True)}


def merge(mine: Any, new: Any, given: Mapping[str, str], is_lecture: bool = False) -> Merged:
    """`given` marks the cells that `mine` began with, as far as they are known."""
    the_courses = {*given, *map(_mark, new.cells)}
    is_own = [_is_written(cell) and _mark(cell) not in the_courses for cell in mine.cells]
    roles, places = list(_roles(mine.cells)), _find_places(mine.cells, is_own, new.cells, given)
    # Roles that the folder was given, whose cells the student has since edited or deleted.
    vacant = set(given.values()) - {_short(r) for i, r in enumerate(roles) if not is_own[i]}
    instead: dict[int, Cell] = {}
    after: dict[int, list[Cell]] = defaultdict(list)
    place, n_in_both, n_left_over = -1, 0, 0
    for i, (cell, role) in enumerate(zip(mine.cells, roles, strict=True)):
        place, is_code = places.get(i, place), cell.cell_type == "code"
        if not is_own[i]:
            continue
        if i in places and (label := ANSWER_LABEL.match(new.cells[place].source)):
            instead[place] = _with_text(cell, ANSWER_LABEL.sub(label[0], cell.source, count=1))
        elif i in places and _mark(new.cells[place]) in given:
            instead[place] = cell
        elif is_lecture and is_code and (i in places or _short(role) in vacant):
            n_in_both += 1  # a lecture's old code may not run beside its new code
            after[place].append(_note(f"{SET_ASIDE}\n\n``````python\n{cell.source}\n``````"))
        elif i in places:
            n_in_both += 1
            after[place] += [_note(BOTH if is_code else BOTH_TEXTS), cell]
        elif _short(role) in vacant and _is_gone(role, new.cells):
            n_left_over += 1
            after[place] += [_note(GONE), cell] if is_code else [_retired(cell, role)]
        else:
            after[place].append(cell)

    # A blank must not undo an answer that the student has moved into another cell.
    own_code = (c.source for c, own in zip(mine.cells, is_own, strict=True) if own)
    moved = {name for source in own_code for name in re.findall(r"(?m)^def (\w+)", source)}
    cells = after[-1]
    for j, cell in enumerate(new.cells):
        is_blank = "# YOUR CODE HERE" in cell.source and j not in places.values()
        if not (is_blank and set(_DEFINITION.findall(cell.source)) & moved):
            cells.append(instead.get(j, cell))
        cells += after[j]
    return Merged(_as_notebook(cells, new, mine), sum(is_own), n_in_both, n_left_over)


def _find_places(
    mine: list[Cell], is_own: list[bool], new: list[Cell], given: Mapping[str, str]
) -> dict[int, int]:
    """For each of the student's cells that has one, its counterpart in the new edition."""
    roles, new_roles = list(_roles(mine)), list(_roles(new))
    free = dict(enumerate(new_roles))
    places: dict[int, int] = {}

    def take(i: int, candidates: list[int]) -> None:
        if candidates and i not in places:
            del free[places.setdefault(i, candidates[0])]

    # Untouched cells go first: a copy that the student made of one is then an addition.
    for i in sorted(range(len(mine)), key=is_own.__getitem__):
        take(i, [j for j, role in free.items() if role == roles[i]])
    for i, cell in enumerate(mine):
        if i in places or not is_own[i]:
            continue
        if label := ANSWER_LABEL.match(cell.source):  # its question may have a new title
            unknown = [j for j, role in free.items() if _short(role) not in given.values()]
            take(i, [j for j in unknown if new[j].source.startswith(label[0])])
        elif not _DEFINITION.search(cell.source):  # its first line may have been edited
            texts = {new[j].source: j for j in free if new[j].cell_type == cell.cell_type}
            take(i, [texts[t] for t in difflib.get_close_matches(cell.source, texts, 1, _ALIKE)])
    return places


def _roles(cells: list[Cell]) -> Iterator[str]:
    """What each cell is for, in words that outlast rewording, renumbering and answering."""
    section, is_in_question = "", False
    for cell in cells:
        is_code, text = cell.cell_type == "code", cell.source.strip()
        if is_code and (defined := _DEFINITION.search(text)):
            yield f"defines {defined[1]}"
        elif not is_code and ANSWER_LABEL.match(text):
            yield f"answers {section}"
        elif not is_code and (heading := _HEADING.match(text)):
            # A student's own heading, inside a question, starts no section.
            if heading[2] or not is_in_question:
                section, is_in_question = heading[1], bool(heading[2])
            yield f"opens {heading[1]}"
        else:
            yield f"starts {text.partition(chr(10))[0]}" + ("" if is_code else f" in {section}")


def _is_gone(role: str, cells: list[Cell]) -> bool:
    return role.startswith(("defines", "answers")) and role not in _roles(cells)


def _retired(cell: Cell, role: str) -> Cell:
    """Its number may now be another question's."""
    label = f"**Your answer to an earlier question, “{role.removeprefix('answers ')}”.**"
    return _with_text(cell, ANSWER_LABEL.sub(lambda _: label, cell.source, count=1))


def _with_text(cell: Cell, source: str) -> Cell:
    cell = deepcopy(cell)
    cell.source = source
    return cell


def _note(text: str) -> Cell:
    from nbformat.v4 import new_markdown_cell

    return new_markdown_cell(text, id="note")


def _is_written(cell: Cell) -> bool:
    return bool(cell.source.strip() or cell.get("attachments"))


def _short(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]


def _mark(cell: Cell) -> str:
    return _short("\n".join(line.rstrip() for line in cell.source.strip().splitlines()))


def _as_notebook(cells: list[Cell], new: Any, mine: Any) -> Any:
    notebook, uses = deepcopy(new), Counter[str]()
    notebook.cells, notebook.metadata = deepcopy(cells), mine.metadata
    notebook.nbformat_minor = max(5, new.nbformat_minor)  # from here on, cells have ids
    taken = {cell.get("id") for cell in cells}
    for cell in notebook.cells:
        name = cell.setdefault("id", "own")
        while uses[cell.id] or (cell.id != name and cell.id in taken):
            uses[name] += 1
            cell.id = f"{name[:50]}-{uses[name]}"
        uses[cell.id] += 1
    return notebook
