"""What a notebook's code defines and reads, statement by statement. None of it is run here."""

import ast
import re
import symtable
import threading
import warnings
from dataclasses import dataclass, field, replace

BLOCK_START = re.compile(r"^(?!(?:else|elif|except|finally)\b)(?=[\w@%!])", re.M)
_PARSING = threading.Lock()  # neither ast.parse nor catch_warnings is safe across threads


@dataclass(eq=False)
class Statement:
    cell: int  # counted from 1, over all cells
    source: str
    binds: set[str] = field(default_factory=set)
    alters: set[str] = field(default_factory=set)  # as `C[0] = 5` and `C.append(5)` do
    reads: set[str] = field(default_factory=set)
    is_definition: bool = False  # def or class
    is_import: bool = False
    is_stub: bool = False
    syntax_error: str = ""  # as plain Python: IPython may still make sense of it


def split_cell(number: int, source: str) -> list[Statement]:
    """A code cell's top-level statements or, if it is not plain Python, those of its pieces."""
    statements = _parse(number, source)
    if not any(statement.syntax_error for statement in statements):
        return statements
    return [s for block in _blocks(source) if block.strip() for s in _parse(number, block)]


def names_answered(statements: list[Statement]) -> set[str]:
    """The names that something other than a blank function sets."""
    return {name for s in statements if not s.is_stub for name in s.binds}


def names_needed(statements: list[Statement], names: set[str]) -> set[str]:
    """The names, and all that the statements which set them read in turn."""
    sources: dict[str, list[Statement]] = {}
    for statement in statements:
        for name in statement.binds | statement.alters:
            sources.setdefault(name, []).append(statement)
    needed, pending = set(names), list(names)
    while pending:
        for statement in sources.get(pending.pop(), []):
            pending += statement.reads - needed
            needed |= statement.reads
    return needed


def code_behind(cells: list[str], name: str) -> str:
    """The statements that define the name, and then the others that those rely on."""
    statements = [
        replace(statement, reads=_globals_read(statement))
        for number, cell in enumerate(cells, start=1)
        for statement in split_cell(number, cell)
        if not statement.is_import
    ]
    needed = names_needed(statements, {name})
    relevant = [s for s in statements if needed & (s.binds | s.alters)]
    relevant.sort(key=lambda statement: name not in statement.binds)
    return "\n\n".join(statement.source.rstrip() for statement in relevant)


def idle_cells(cells: dict[int, list[Statement]], candidates: set[int]) -> set[int]:
    """Those of the candidates that set no variable which any other cell reads."""
    others = (s for number, cell in cells.items() if number not in candidates for s in cell)
    read, idle = {name for statement in others for name in _globals_read(statement)}, set()
    for number in sorted(candidates, reverse=True):
        if any((statement.binds | statement.alters) & read for statement in cells[number]):
            read.update(*map(_globals_read, cells[number]))
        else:
            idle.add(number)
    return idle


def _globals_read(statement: Statement) -> set[str]:
    """`reads`, without the arguments and other local variables of functions."""
    if not statement.is_definition:
        return statement.reads
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            scopes = [symtable.symtable(statement.source, "<cell>", "exec")]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return statement.reads
    for scope in scopes:
        scopes += scope.get_children()
    return {name.get_name() for scope in scopes for name in scope.get_symbols() if name.is_global()}


def _blocks(source: str) -> list[str]:
    """The text cut before each unindented line, with decorators kept on their functions."""
    blocks = [""]
    for piece in BLOCK_START.split(source):
        if blocks[-1].startswith("@") and not re.search(r"^(def|class) ", blocks[-1], re.M):
            blocks[-1] += piece
        else:
            blocks.append(piece)
    return blocks


def _parse(number: int, source: str) -> list[Statement]:
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            nodes = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        guess = Statement(number, source, syntax_error=f"{type(error).__name__}: {error}")
        guess.binds = set(re.findall(r"^[ \t]*def +(\w+)", source, re.M))
        guess.is_definition = bool(guess.binds)
        guess.binds.update(re.findall(r"^(?:%time +)?(\w+) *=", source))
        guess.reads = set(re.findall(r"\w+", source))
        return [guess]
    lines = source.split("\n")
    statements: list[Statement] = []
    previous_end = 0
    for node in nodes:
        start = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
        end = node.end_lineno or start
        if start > previous_end:
            statements.append(Statement(number, "\n".join(lines[start - 1 : end])))
        else:  # after a semicolon
            statements[-1].source = "\n".join([statements[-1].source, *lines[previous_end:end]])
        previous_end = end
        _describe(statements[-1], node)
    return statements


def _describe(statement: Statement, top: ast.stmt) -> None:
    statement.is_definition = isinstance(top, ast.FunctionDef | ast.ClassDef)
    statement.is_import = isinstance(top, ast.Import | ast.ImportFrom)
    statement.is_stub = isinstance(top, ast.FunctionDef) and _is_stub(top)
    statement.reads |= {node.id for node in ast.walk(top) if isinstance(node, ast.Name)}
    pending: list[ast.AST] = [top]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef() | ast.ClassDef():
                statement.binds.add(node.name)
                continue
            case ast.alias():
                statement.binds.add(node.asname or node.name.partition(".")[0])
            case ast.Name(ctx=ast.Store() | ast.Del()):
                statement.binds.add(node.id)
            case (
                ast.Subscript(ast.Name(name), ctx=ast.Store())
                | ast.Attribute(ast.Name(name), ctx=ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
            ):
                statement.alters.add(name)
        pending += ast.iter_child_nodes(node)


def _is_stub(function: ast.FunctionDef) -> bool:
    """Whether the first way out of the function is still `raise NotImplementedError`."""
    exits = [n for n in ast.walk(function) if isinstance(n, ast.Return | ast.Raise | ast.Yield)]
    first = min(exits, key=lambda node: node.lineno, default=None)
    if not isinstance(first, ast.Raise):
        return False
    return getattr(getattr(first.exc, "func", first.exc), "id", "") == "NotImplementedError"
