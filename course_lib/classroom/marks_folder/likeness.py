"""Work that is the same as a classmate's or as the solutions: for a person to look at.

Only what is long enough to be unlikely by chance is compared, and no mark depends on it.
"""

import ast
import itertools
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from course_lib.classroom.checking.key import Key
from course_lib.classroom.submissions.rows import Row
from course_lib.classroom.submissions.statements import split_cell
from course_lib.classroom.submissions.submission import read_cells
from course_lib.classroom.submissions.written import ELSEWHERE

LONG_CODE = 100  # names, constants and operators that the student wrote, in all the answers
LONG_FUNCTION = 30  # in one answer
LONG_TEXT = 15  # runs of words that are not in the question
RUN = 4  # words
SHARED = 0.7  # of a text's runs


@dataclass
class Likeness:
    exercise: str
    rows: list[Row]
    what: str


@dataclass(frozen=True)
class Shape:
    """A function without its comments, layout and variables' names."""

    parts: tuple[str, ...]
    size: int


def look_alikes(rows: list[Row], keys: dict[str, Key]) -> list[Likeness]:
    """One entry for each group of students who have something in common."""
    found = []
    for key in keys.values():
        graded = [row for row in rows if row.result and row.file and row.exercise == key.name]
        groups: dict[tuple[int, ...], list[str]] = defaultdict(list)
        for members, what in itertools.chain(_alike_code(graded, key), _alike_text(graded, key)):
            groups[tuple(sorted(members))].append(what)
        for group, sentences in sorted(groups.items()):
            found.append(Likeness(key.name, [graded[i] for i in group], " ".join(sentences)))
    return found


def _alike_code(rows: list[Row], key: Key) -> Iterator[tuple[list[int], str]]:
    titles = {question.answer: question.title for question in key.questions}
    given, ours = _shapes(key.given_cells, titles), _shapes(key.solution, titles)
    every_version = [*titles, *(question.answer for question in key.earlier.values())]

    def written(name: str, shape: Shape) -> int:
        return shape.size - (given[name].size if name in given else 0)

    long = [name for name, shape in ours.items() if written(name, shape) >= LONG_FUNCTION]
    copiers, classmates = defaultdict(list), defaultdict(list)
    for index, row in enumerate(rows):
        assert row.file is not None
        code = [text for kind, text in read_cells(row.file.read()) if kind == "code"]
        theirs = _shapes(code, titles)
        answers = _shapes(code, every_version).items() - given.items()
        same = [name for name, shape in theirs.items() if shape == ours.get(name)]
        same_long = [name for name in long if name in same]
        is_much = sum(written(name, ours[name]) for name in same) >= LONG_CODE
        if is_much and len(same) == len(ours):
            copiers["All the code is that of the solutions."].append(index)
        elif is_much and len(same_long) > max(1, len(long) / 2):
            which = ", ".join(f"“{titles[name]}”" for name in same_long)
            copiers[f"The code is that of the solutions in {which}."].append(index)
        elif sum(itertools.starmap(written, answers)) >= LONG_CODE:
            classmates[frozenset(answers)].append(index)
    yield from ((members, what) for what, members in copiers.items())
    for members in classmates.values():
        if len(members) > 1:
            yield members, "Their code is the same in every answer."


def _shapes(cells: Iterable[str], names: Collection[str]) -> dict[str, Shape]:
    """The last definition of each of these functions."""
    definition = re.compile(rf"^def (?:{'|'.join(names)})\(", re.M)
    defined = (pair for cell in filter(definition.search, cells) for pair in _functions(cell))
    return {name: shape for name, shape in defined if name in names}


@lru_cache(8192)  # the report is written again and again while a class is marked
def _functions(cell: str) -> list[tuple[str, Shape]]:
    sources = [s.source for s in split_cell(0, cell) if s.is_definition and not s.syntax_error]
    with warnings.catch_warnings(action="ignore"):
        functions = [ast.parse(source).body[0] for source in sources]
    return [(f.name, _shape(f)) for f in functions if isinstance(f, ast.FunctionDef)]


def _shape(function: ast.FunctionDef) -> Shape:
    body = function.body[ast.get_docstring(function) is not None :]
    nodes = [node for statement in body for node in ast.walk(statement)]
    own = [argument.arg for argument in function.args.args]
    own += [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    numbers = {name: str(number) for number, name in enumerate(dict.fromkeys(own))}
    words = []
    for node in nodes:
        if isinstance(node, ast.Name):
            words.append(numbers.get(node.id, node.id))
        elif isinstance(node, ast.Attribute):
            words.append(node.attr)
        elif isinstance(node, ast.Constant):
            words.append(hex(node.value) if isinstance(node.value, int) else ascii(node.value))
        elif isinstance(node, ast.operator | ast.cmpop):
            words.append(type(node).__name__)
    return Shape((*words, *(type(node).__name__ for node in nodes)), len(words))


def _alike_text(rows: list[Row], key: Key) -> Iterator[tuple[list[int], str]]:
    for question in key.written:
        asked, model = _runs(f"{ELSEWHERE} {question.prompt}"), _runs(question.model_answer)
        groups: list[tuple[set[str], list[int]]] = []
        copiers = []
        for index, row in enumerate(rows):
            assert row.result is not None
            runs = _runs(row.result.written[question.name]) - asked
            if len(runs) < LONG_TEXT:
                continue
            if _are_alike(runs, model - asked):
                copiers.append(index)
            elif group := next((m for first, m in groups if _are_alike(runs, first)), None):
                group.append(index)
            else:
                groups.append((runs, [index]))
        if copiers:
            yield copiers, f"{question.name} is the model answer, or nearly."
        for _, members in groups:
            if len(members) > 1:
                yield members, f"Their answers to {question.name} are the same, or nearly."


def _runs(text: str) -> set[str]:
    words = re.findall(r"[^\W\d_]+", text.casefold())  # right answers share their numbers
    return {" ".join(words[start : start + RUN]) for start in range(len(words) - RUN + 1)}


def _are_alike(first: set[str], second: set[str]) -> bool:
    return len(first & second) >= max(LONG_TEXT, SHARED * min(len(first), len(second)))
