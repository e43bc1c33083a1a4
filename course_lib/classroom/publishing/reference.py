"""The library's reference pages, from its signatures, docstrings and source."""

import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import course_lib
from course_lib.classroom.publishing.cells import code, fenced, prose


def pages() -> Iterator[tuple[str, str, str]]:
    """Each page's file name, title and text."""
    for name, title, module in (
        ("models", "Models and functions", course_lib),
        ("datasets", "Data sets", course_lib.datasets),
        ("plots", "Figures", course_lib.plots),
    ):
        yield name, title, "\n\n".join([f"# {title}", *_entries(module)])
    yield "source", "The algorithms' source", "\n\n".join(["# The algorithms' source", *_files()])


def _entries(module: ModuleType) -> Iterator[str]:
    yield prose(f"Import these names from `{module.__name__}`.")
    for name in module.__all__:
        member = getattr(module, name)
        if not callable(member):
            continue
        yield f"## `{name}` {{#{name}}}"
        yield code(_call(name, member))
        yield _docstring(member)
        if inspect.isclass(member):
            yield from _methods(member)


def _methods(cls: type) -> Iterator[str]:
    """The methods written in this library; those inherited from scikit-learn are its to explain."""
    lines = []
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if not name.startswith("_") and method.__module__.startswith("course_lib"):
            summary = " ".join((inspect.getdoc(method) or "").split("\n\n")[0].split())
            call = " ".join(_call(name, method).split())
            lines.append(f"- `{call}`" + (f": {summary}" if summary else ""))
    if lines:
        yield prose("\n".join(["**Methods**", "", *lines]))


def _call(name: str, member: Any) -> str:
    signature = inspect.signature(member)
    bare = [
        parameter.replace(annotation=parameter.empty, default=_shown(parameter.default))
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    call = f"{name}{inspect.Signature(bare)}"
    return textwrap.fill(call, 80, subsequent_indent="    ", break_on_hyphens=False)


class _Name(str):
    def __repr__(self) -> str:
        return str(self)


def _shown(default: Any) -> Any:
    """A function as a default value goes by its name, not its address."""
    return _Name(default.__name__) if inspect.isroutine(default) else default


def _docstring(member: Any) -> str:
    """Paragraphs as prose; sections and tables, whose layout carries meaning, as they are typed."""
    blocks = []
    for paragraph in (inspect.getdoc(member) or "").split("\n\n"):
        is_laid_out = "\n " in f"\n{paragraph}" or "\n---" in paragraph or " : " in paragraph
        if is_laid_out and not paragraph.startswith("- "):
            blocks.append(fenced(paragraph, ".docstring shortcodes=false"))
        else:
            blocks.append(prose(paragraph))
    return "\n\n".join(blocks)


def _files() -> Iterator[str]:
    yield prose(
        "The lectures print these files of `course_lib/algorithms/`, and the models run them."
    )
    for file in sorted(Path(course_lib.algorithms.__file__).parent.glob("[a-z]*.py")):
        yield f"## `{file.name}` {{#{file.stem}}}"
        yield code(file.read_text(encoding="utf-8"))
