"""Read a submitted notebook: which exercise it is, its code and its written answers."""

import json
import re
import sys
from collections.abc import Iterable
from typing import Any

from course_lib.classroom.checking.key import Key, WrittenQuestion
from course_lib.classroom.limits import MAX_CODE_CHARACTERS
from course_lib.classroom.submissions.pictures import (
    MAX_PICTURE_CHARACTERS,
    Picture,
    attached,
    name_pictures,
)
from course_lib.classroom.submissions.statements import names_answered, split_cell
from course_lib.classroom.submissions.written import find_answer

DECLARATION = re.compile(r"""Checker\(["'](\w+)""")
NOT_CODE = "in Raw or Markdown cells, which are not run. Select them, and choose Code as their type"


class Unreadable(Exception):
    """A file that cannot be graded. `status` is its word in the gradebook."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def read_cells(content: bytes) -> list[tuple[str, str]]:
    """Each cell's type and text."""
    return [(kind, text) for kind, text, _ in _read(content)]


def _read(content: bytes) -> list[tuple[str, str, dict[str, Picture]]]:
    """Each cell's type, text and pictures. Nothing else is needed, or has to be valid."""
    if not content.strip():
        raise Unreadable("empty file", "the file is empty")
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        if b'"cells"' in content or b'"nbformat"' in content:
            raise Unreadable("damaged", f"the notebook is cut short or damaged ({error})") from None
        notebook = None
    try:
        sheets = [notebook] if "cells" in notebook else notebook["worksheets"]  # nbformat 4, or 3
        cells = [(*_kind_and_text(c), attached(c)) for sheet in sheets for c in sheet["cells"]]
    except (TypeError, KeyError, AttributeError):
        raise Unreadable("not a notebook", "the file is not a Jupyter notebook") from None
    return [
        (kind, re.sub(r"\r\n?", "\n", text).lstrip("\ufeff"), pictures)
        for kind, text, pictures in cells
    ]


def _kind_and_text(cell: dict) -> tuple[str, str]:
    # nbformat 3 calls code "input", and has a kind of cell for headings.
    text = "".join(cell.get("source") or cell.get("input") or "")
    if cell["cell_type"] == "heading":
        return "markdown", f"{'#' * min(cell.get('level', 1), 6)} {text}"
    return str(cell["cell_type"]), text


def without_outputs(content: bytes) -> bytes:
    """The notebook, cut down to what grading reads."""
    cells: list[dict[str, Any]] = []
    room = MAX_PICTURE_CHARACTERS
    for kind, text, pictures in _read(content):
        cells.append({"cell_type": kind, "source": text})
        for name, picture in pictures.items():
            if len(picture.base64) <= room:
                room -= len(picture.base64)
                cells[-1].setdefault("attachments", {})[name] = {picture.type: picture.base64}
    return json.dumps({"cells": cells}).encode()


def pasted_pictures(content: bytes) -> dict[str, Picture]:
    """A notebook's pictures, by the names that its written answers give them."""
    cells = (name_pictures(text, pictures)[1] for _, text, pictures in _read(content))
    return {picture.name: picture for pictures in cells for picture in pictures}


class Submission:
    def __init__(self, content: bytes) -> None:
        self._with_pictures = _read(content)
        self.cells = [(kind, text) for kind, text, _ in self._with_pictures]
        code = [(n, text) for n, (kind, text) in enumerate(self.cells, start=1) if kind == "code"]
        if sum(len(text) for _, text in code) > MAX_CODE_CHARACTERS:
            raise Unreadable("too large", f"it has over {MAX_CODE_CHARACTERS:,} characters of code")
        self.statements = [s for cell in code for s in split_cell(*cell)]

    def require_python(self) -> None:
        """Refuse to mark down a function for an f-string that Python 3.12 made legal."""
        doubtful = [s for s in self.statements if s.binds and "f-string" in s.syntax_error]
        if doubtful and sys.version_info < (3, 12):
            raise Unreadable(
                "needs newer Python",
                f"cell {doubtful[0].cell} has an f-string that Python 3.11 cannot read. "
                "Grade with a later one, as in `uv run --python 3.13 course grade`",
            )

    def answered(self, key: Key) -> int:
        """How many of the exercise's functions are no longer blank."""
        written = names_answered(self.statements)
        return sum(question.answer in written for question in key.for_copy(written).questions)

    def recognise(self, keys: Iterable[Key]) -> Key:
        """The exercise whose functions the notebook defines."""
        defined = {name for s in self.statements if not s.is_import for name in s.binds}
        code = "\n".join(statement.source for statement in self.statements)
        declared = DECLARATION.findall(code)

        def evidence(key: Key) -> float:
            questions = key.for_copy(defined).questions
            share = sum(q.answer in defined for q in questions) / (len(questions) or 1)
            titled = any(text.startswith(f"# {key.title}") for _, text in self.cells)
            return share + 0.3 * (key.name in declared) + 0.2 * titled

        best = max(keys, key=evidence)
        # A lecture may define one of these names, so a single one is not enough on its own.
        if evidence(best) < 0.25:
            reason = "the notebook is none of the course's exercises"
            if any(DECLARATION.search(text) for kind, text in self.cells if kind != "code"):
                reason = f"its code is {NOT_CODE}"
            raise Unreadable("unrecognised", reason)
        return best

    def written_answer(self, key: Key, question: WrittenQuestion) -> str:
        cells = [
            (kind, name_pictures(text, pictures, key.given_cells)[0])
            for kind, text, pictures in self._with_pictures
        ]
        return find_answer(cells, key, question)
