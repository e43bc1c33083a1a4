"""Read the bank's files, and choose questions from them."""

import re
import runpy
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from course_lib.classroom.errors import CourseError
from course_lib.classroom.quiz.drawing import Draw
from course_lib.classroom.quiz.questions import Bank, ByHand, Question

DEFAULT_COUNT = 10


@dataclass(eq=False)
class Entry:
    """A question, and where it was written."""

    file: Path
    question: Question

    @property
    def lecture(self) -> str:
        return self.file.name[:2]

    @property
    def name(self) -> str:
        return f"{self.lecture}.{self.question.name}"

    @property
    def kind(self) -> str:
        return "by-hand" if isinstance(self.question, ByHand) else "choice"


@contextmanager
def blaming(file: Path, question: str = "") -> Iterator[None]:
    """Turn whatever goes wrong in an instructor's file into a message that says where."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f"line {frame.lineno}" for frame in frames if frame.filename == str(file)]
        place = ", ".join(filter(None, [str(file), *lines[-1:], question]))
        raise CourseError(f"{place}: {type(error).__name__}: {error}") from error


def read_bank(folder: Path, lectures: Sequence[str] = ()) -> list[Entry]:
    """The questions of these lectures, such as "3" and "05-07", or of all."""
    files = sorted(folder.glob("[!._]*.py"))
    if not files:
        raise CourseError(f"There are no questions in {folder}.")
    for file in files:
        if not re.match(r"\d\d_", file.name):
            raise CourseError(f"Start the name of {file} with its lecture, as in 03_{file.name}.")
    wanted = _lecture_numbers(lectures, sorted({file.name[:2] for file in files}))
    entries: dict[str, Entry] = {}
    for file in (file for file in files if file.name[:2] in wanted):
        with blaming(file):
            bank = runpy.run_path(str(file)).get("bank")
        if not isinstance(bank, Bank) or not bank.questions:
            raise CourseError(f"{file} needs the line `bank = Bank()`, and then a question.")
        for entry in (Entry(file, question) for question in bank.questions):
            if entries.setdefault(entry.name, entry) is not entry:
                raise CourseError(f"{file} has a second question called {entry.name}. Rename it.")
    return list(entries.values())


def _lecture_numbers(wanted: Sequence[str], available: list[str]) -> set[str]:
    numbers: set[str] = set()
    for text in wanted:
        ends = [end.zfill(2) for end in text.split("-", 1)]
        if "" in text.split("-") or not set(ends) <= set(available) or ends != sorted(ends):
            raise CourseError(
                f"There is no lecture {text!r}. Choose from {', '.join(available)}, or give a "
                "range such as 01-05."
            )
        numbers |= {number for number in available if ends[0] <= number <= ends[-1]}
    return numbers or set(available)


def choose(
    entries: list[Entry],
    seed: int,
    count: int | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    kind: str | None = None,
) -> list[Entry]:
    """Spread `count` questions evenly over the two kinds and the lectures, in the bank's order."""
    for name in (*include, *exclude):
        if name not in {entry.name for entry in entries}:
            raise CourseError(f"These lectures have no question {name!r}. `--list` names them all.")
        if name in include and name in exclude:
            raise CourseError(f"{name} is both included and excluded.")
    chosen = [entry for entry in entries if entry.name in include]
    others = [e for e in entries if e.name not in (*include, *exclude) and kind in (None, e.kind)]
    available = len(chosen) + len(others)
    if count is None:
        count = max(len(chosen), min(DEFAULT_COUNT, available), 1)
    if count > available:
        raise CourseError(f"There are only {available} such questions, and {count} are needed.")
    if count < len(chosen):
        raise CourseError(f"{len(chosen)} questions are included, which is more than {count}.")
    others = Draw(seed, "questions").shuffled(others)
    while len(chosen) < count:
        chosen.append(_least_represented(others, chosen))
        others.remove(chosen[-1])
    return [entry for entry in entries if entry in chosen]


def _least_represented(others: list[Entry], chosen: list[Entry]) -> Entry:
    kinds, lectures = Counter(e.kind for e in chosen), Counter(e.lecture for e in chosen)
    both = Counter((e.lecture, e.kind) for e in chosen)
    return min(others, key=lambda e: (lectures[e.lecture], kinds[e.kind], both[e.lecture, e.kind]))
