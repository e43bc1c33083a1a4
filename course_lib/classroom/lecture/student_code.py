"""Run what a student typed in a turn, without disturbing the lecture's variables."""

import ast
import copy
import traceback
from contextlib import suppress
from itertools import takewhile
from typing import Any

from IPython.display import display

from course_lib.classroom.checking.matching import shorten
from course_lib.classroom.lecture.common_slips import advice_on_error

_FILE = "<your turn>"


class StudentCode:
    """The lines under `%%turn`. Code that cannot be parsed raises SyntaxError."""

    def __init__(self, source: str) -> None:
        self.tree = ast.parse(source, _FILE)

    @property
    def has_blanks(self) -> bool:
        return _has_blank(self.tree)

    def sets(self, name: str) -> bool:
        return any(
            (isinstance(node, ast.FunctionDef) and node.name == name)
            or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == name)
            for node in ast.walk(self.tree)
        )

    def run(self, lecture: dict[str, Any]) -> dict[str, Any]:
        """Run up to the first blank, on copies of what the code names. Returns its variables."""
        names = dict(lecture)
        used = {node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name)}
        for name in used & names.keys():
            with suppress(Exception):  # a module cannot be copied, and need not be
                names[name] = copy.deepcopy(names[name])
        for statement in takewhile(lambda each: not _has_blank(each), self.tree.body):
            if statement is self.tree.body[-1] and isinstance(statement, ast.Expr):
                value = eval(compile(ast.Expression(statement.value), _FILE, "eval"), names)
                if value is not None:
                    display(value)
            else:
                exec(compile(ast.Module([statement], []), _FILE, "exec"), names)
        return names


def _has_blank(node: ast.AST) -> bool:
    """The `...` in `X[..., 0]` is numpy's, and no blank."""
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Tuple):
        return _has_blank(node.value)
    is_blank = isinstance(node, ast.Constant) and node.value is Ellipsis
    return is_blank or any(map(_has_blank, ast.iter_child_nodes(node)))


def explain(error: BaseException, source: str) -> str:
    """The error, with the student's own line and none of a library's."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == _FILE]
    message = " ".join(str(error).split())  # scikit-learn's can hold a whole, indented pipeline
    if isinstance(error, SyntaxError) and error.filename == _FILE:
        lines, message = [error.lineno], error.msg
    found = [line for number, line in enumerate(source.split("\n"), 1) if [number] == lines[-1:]]
    place = "".join(f"\nIt stopped at `{shorten(line.strip())}`" for line in found)
    advice = f"\n{said}" if (said := advice_on_error(error)) else ""
    return f"{type(error).__name__}: {shorten(message)}{place}{advice}"
