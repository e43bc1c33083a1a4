"""The vocabulary of the files in solutions/checks/. See docs/writing-exercises.md."""

import contextlib
import inspect
import itertools
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from course_lib.classroom.checking.barring import describe, rules_for
from course_lib.classroom.checking.key import KeyPart, add_points
from course_lib.classroom.checking.source import Code, to_source
from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.data_files import find_data
from course_lib.classroom.exercises.notebook import SolutionNotebook, as_notebook

AS_THE_SOLUTION = object()
CODE_INPUT = re.compile(r"\bCode\(\s*(f?([\"']).*\2)")


class Case:
    """One call of an answer. `facts` go to the question's `measure`, not to the student's code."""

    def __init__(
        self,
        *inputs: Any,
        expect: Any = AS_THE_SOLUTION,
        facts: dict[str, Any] | None = None,
        note: str = "",
        part: str = "",
    ) -> None:
        self.inputs, self.expect, self.facts, self.note = inputs, expect, facts or {}, note
        self.part = part

    @cached_property
    def identity(self) -> str:
        """The same for two cases that ask the same."""
        return to_source([self.inputs, self.facts])


class Part:
    """A share of a question's points, in proportion to `weight`.

    It is judged on the cases that name it, on the positions or keys of the result in `of`, and on
    all the cases, positions and keys that belong to no part.
    """

    def __init__(
        self, name: str, weight: float = 1, of: int | str | Sequence[int | str] = ()
    ) -> None:
        if not name or not 0 < weight < math.inf:
            raise CourseError(f"A part needs a name and a weight above 0, not {name!r}, {weight}.")
        self.name, self.weight = name, weight
        self.of = [of] if isinstance(of, int | str) else list(of)


def generator(rng: np.random.Generator) -> Code:
    """An input that is a newly seeded random generator."""
    return Code(f"np.random.default_rng({rng.integers(1_000_000)})")


@dataclass
class QuestionChecks:
    """How one question is tried and judged."""

    cases: Callable[[np.random.Generator], Iterable[Case]]
    answer: str
    barred: list[str]
    call: Callable | None
    measure: Callable | None
    rtol: float
    atol: float
    slow: bool
    replaced_by: str | None
    parts: Sequence[Part] = ()
    mistakes: dict[str, Callable] = field(default_factory=dict)
    keeps: dict[str, float] = field(default_factory=dict)

    def share_out(self, points: float) -> list[KeyPart]:
        """The parts with their points, in hundredths that add up to the question's."""
        weights = np.cumsum([0, *(part.weight for part in self.parts)])
        ends = [round(points * float(weight / weights[-1]), 2) for weight in weights[1:-1]]
        spans = itertools.pairwise([0, *ends, points])
        return [
            KeyPart(part.name, add_points([end, -start]), part.of)
            for part, (start, end) in zip(self.parts, spans, strict=False)
        ]

    def mistake(self, name: str, keeps: float = 0) -> Callable[[Callable], Callable]:
        """Register a wrong answer under a misconception's name. Its docstring is the advice.

        An answer with the same results keeps the share `keeps` of each part that it spoils.
        """
        if not 0 <= keeps < 1:
            raise CourseError(
                f"The mistake {name!r} keeps {keeps}. Give a share from 0 to below 1."
            )

        def register(function: Callable) -> Callable:
            if not inspect.getdoc(function):
                raise ValueError(f"The mistake {name!r} needs a docstring with advice.")
            self.mistakes[name] = function
            if keeps:
                self.keeps[name] = keeps
            return function

        return register


def _as_list(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


class Checks:
    """The checks of one exercise: `checks = Checks(__file__)`.

    `data` holds patterns, such as "data/*.csv", for files whose names the notebook works out.
    """

    def __init__(self, file: str | Path, data: Sequence[str] = ()) -> None:
        path = Path(file).resolve()
        self.notebook = SolutionNotebook(path.parent.parent / f"{path.stem}.ipynb")
        self.questions: dict[str, QuestionChecks] = {}
        # The rest of the checks file may read hidden labels, which must not travel.
        inputs = [found[1] for found in CODE_INPUT.finditer(path.read_text(encoding="utf-8"))]
        cells = [cell.source for cell in self.notebook.cells if cell.cell_type == "code"]
        code = "\n".join(cells + inputs)
        self.folder, self._data = find_data(path.parent.parent, code, _as_list(data))

    def data_files(self) -> dict[str, Path]:
        """The files that students need, by the paths that the notebook reads them from."""
        return {name: self.folder / name for name in self._data}

    def in_folder(self) -> contextlib.chdir:
        """Work where those paths lead to the files."""
        return contextlib.chdir(self.folder)

    def blank(self) -> Any:
        """The student's notebook."""
        return as_notebook(self.blank_cells())

    def blank_cells(self) -> list[tuple[str, str]]:
        """Its cells, which say what each question bars, and what its parts are."""
        headings = self.notebook.headings()
        notes: dict[str, list[str]] = {}
        for name, question in self.questions.items():
            lines = notes.setdefault(question.answer, [])
            if question.parts and name in headings:
                parts = question.share_out(headings[name][1])
                lines.append(f"**Points:** {'; '.join(f'{p.name} ({p.points})' for p in parts)}.")
            if question.barred:
                lines.append(describe(question.barred))
        joined = [
            (name, "\n\n".join(dict.fromkeys(lines))) for name, lines in notes.items() if lines
        ]
        return self.notebook.blank_cells(joined)

    @cached_property
    def solution(self) -> SimpleNamespace:
        """Everything that the solution notebook defines."""
        with self.in_folder():
            return SimpleNamespace(**self.notebook.run())

    def question(
        self,
        *,
        answer: str | None = None,
        barred: Sequence[str] | None = None,
        allow: Sequence[str] = (),
        call: Callable | None = None,
        measure: Callable | None = None,
        rtol: float = 1e-4,
        atol: float = 1e-6,
        slow: bool = False,
        replaced_by: str | None = None,
        parts: Sequence[Part] = (),
    ) -> Callable[[Callable], QuestionChecks]:
        """Register a function that yields cases. It is named after the student's function."""
        rules = rules_for(None if barred is None else _as_list(barred), _as_list(allow))

        def register(cases: Callable) -> QuestionChecks:
            name = cases.__name__
            checks = QuestionChecks(
                cases, answer or name, rules, call, measure, rtol, atol, slow, replaced_by, parts
            )
            self.questions[name] = checks
            return checks

        return register
