"""Run an answer on one case's inputs. This is the only step that touches a student's code."""

import io
import random
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np

from course_lib.classroom.checking.library_watch import LibraryWatch
from course_lib.classroom.checking.matching import shorten
from course_lib.classroom.checking.plain import NotPlainData, plain
from course_lib.classroom.checking.source import define, evaluate

OUTPUT_LIMIT = 5_000_000  # characters, for each cell or case
SHOWN_OUTPUT = 300


@dataclass
class Attempt:
    """A result as plain data, or the reason why there is none."""

    result: Any = None
    problem: str = ""  # unanswered, library, error, time, memory, output or crash
    detail: str = ""
    printed: str = ""  # only the beginning


class TooMuchOutput(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


class _CountedOutput(io.TextIOBase):
    written = 0
    beginning = ""

    def write(self, text: str) -> int:
        self.beginning += text[: SHOWN_OUTPUT - len(self.beginning)]
        self.written += len(text) + 10  # a flood of tiny writes is a flood too
        if self.written > OUTPUT_LIMIT:
            raise TooMuchOutput
        return len(text)


@contextmanager
def repeatable_randomness() -> Iterator[None]:
    """Fix every unseeded source of randomness, so that a regrade gives the same marks."""
    seeding: Any = np.random.bit_generator
    saved = random.getstate(), np.random.get_state(), seeding.randbits  # noqa: NPY002
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    seeding.randbits = random.Random(0).getrandbits
    try:
        yield
    finally:
        random.setstate(saved[0])
        np.random.set_state(saved[1])  # noqa: NPY002
        seeding.randbits = saved[2]


def guarded(work: Callable[[], Any]) -> Attempt:
    """Do the work quietly, and turn whatever goes wrong into words."""
    output: Any = _CountedOutput()
    try:
        with redirect_stdout(output), redirect_stderr(output):
            outcome = Attempt(work())
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        outcome = _explain(error)
    outcome.printed = output.beginning.rstrip()
    return outcome


def _explain(error: BaseException) -> Attempt:
    frames = traceback.extract_tb(error.__traceback__)
    if isinstance(error, NotImplementedError) and not str(error):
        return Attempt(None, "unanswered", f"`{frames[-1].name}` is not written yet.")
    if isinstance(error, MemoryError):
        return Attempt(None, "memory", "It ran out of memory.")
    if isinstance(error, TooMuchOutput):
        return Attempt(None, "output", "It printed more than the limit on output allows.")
    if isinstance(error, SystemExit):
        return Attempt(None, "error", "It called sys.exit() or exit().")
    if isinstance(error, NotPlainData):
        return Attempt(None, "error", f"It returned {error}, not numbers, text or arrays of them.")
    if isinstance(error, SyntaxError) and error.text:
        # Python 3.13 has a private kind for code that ends too soon.
        kind = next(kind for kind in type(error).__mro__ if not kind.__name__.startswith("_"))
        place = f"\nat: {shorten(line, 200)}" if (line := error.text.strip()) else ""
        return Attempt(None, "error", f"{kind.__name__}: {shorten(error.msg)}{place}")
    # Quote the student's own line only: frames in files belong to libraries or to the checker.
    own = [f for f in frames if f.filename.startswith("<ipython") or "ipykernel_" in f.filename]
    place = f"\nat: {shorten(own[-1].line, 200)}" if own and own[-1].line else ""
    return Attempt(None, "error", f"{type(error).__name__}: {shorten(str(error))}{place}")


def attempt(answer: Callable, inputs: list[str], call: str | None, barred: list[str]) -> Attempt:
    """Call the answer on the inputs, directly or through the question's `call`."""
    watch = LibraryWatch(barred)

    def work() -> Any:
        arguments = [evaluate(expression) for expression in inputs]
        watched = watch.around(answer)
        return plain(define(call)(watched, *arguments) if call else watched(*arguments))

    with repeatable_randomness():
        outcome = guarded(work)
    if watch.used:
        advice = "This question asks you to write that part yourself, so it earns no marks."
        return Attempt(None, "library", f"It calls {watch.used}. {advice}")
    return outcome


def refuse_input(*args: Any, **kwargs: Any) -> str:
    """Stands in for `input`, which would wait for ever."""
    raise RuntimeError("input() waits for someone to type, and nobody can during a check.")
