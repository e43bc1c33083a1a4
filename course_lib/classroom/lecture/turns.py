"""Your turn: a cell that starts with `%%turn NAME` is run, and its NAME is checked at once."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display
from IPython.utils.capture import capture_output

from course_lib.classroom.checking.matching import Tolerance, difference, shorten, show
from course_lib.classroom.checking.plain import NotPlainData, plain, restore_series
from course_lib.classroom.lecture.common_slips import advice_on_answer, from_percentages
from course_lib.classroom.lecture.feedback import Feedback
from course_lib.classroom.lecture.student_code import StudentCode, explain
from course_lib.plots.snapshot import Snapshot

_EXACT = Tolerance(relative=1e-6, absolute=1e-9)
_TURNS: dict[str, "Turn"] = {}


class Turn:
    """The check on the cell that starts with `%%turn name`.

    `right` is the value that `name` should have, give or take `within`. With `inputs`, a list of
    tuples of arguments, it is a function that the student's must agree with. With `measure`, it
    is what `measure(answer)` should be. `slips` maps a hint to the wrong value, or function, that
    earns it, and `hint` is for any other wrong answer.
    """

    def __init__(
        self,
        name: str,
        right: Any,
        *,
        hint: str,
        slips: Mapping[str, Any] | None = None,
        within: float | None = None,
        inputs: Sequence[tuple] = (),
        measure: Callable[[Any], Any] | None = None,
    ) -> None:
        if callable(right) != bool(inputs) or not all(isinstance(each, tuple) for each in inputs):
            raise TypeError("A function, and only a function, needs inputs=[(argument, ...), ...].")
        if inputs and measure:
            raise TypeError("A turn takes inputs= or measure=, not both.")
        shell = get_ipython()
        self._live = shell.user_ns if shell else {}
        self._lecture = Snapshot(self._live)
        self.name, self._hint, self._inputs = name, hint, copy.deepcopy(inputs)
        self._measure = self._lecture.rebound(measure)
        self._tolerance = _EXACT if within is None else Tolerance(0, *[within * (1 + 1e-9)] * 2)
        self._right = self._results(right)
        self._slips = {advice: self._results(slip) for advice, slip in (slips or {}).items()}
        _TURNS[name] = self

    def _ipython_display_(self) -> None:
        """A cell that ends with a Turn shows nothing."""

    def attempt(self, source: str) -> Feedback:
        """Run a student's code, and judge what it leaves in the turn's name."""
        try:
            code = StudentCode(source)
            names = code.run(self._live | self._lecture.names)
            if code.has_blanks:
                return Feedback("untried", "Replace each `...`, then press Shift+Enter.")
            if not code.sets(self.name) or self.name not in names:
                return Feedback("wrong", f"Give your answer the name `{self.name}`.")
            return self._judge(names[self.name], source)
        except NotPlainData as error:
            return Feedback("wrong", f"`{self.name}` gives {error}, not numbers or text.")
        except (Exception, SystemExit) as error:
            return Feedback("raised", explain(error, source))

    def _results(self, answer: Any) -> list[Any]:
        """The answer as plain data: a function's result for each input, or else the one value."""
        results = [answer(*copy.deepcopy(each)) for each in self._inputs] or [answer]
        return [_without_case(restore_series(plain(result))) for result in results]

    def _agree(self, expected: Any, got: Any) -> bool:
        return not difference(expected, got, self._tolerance)

    def _judge(self, answer: Any, source: str) -> Feedback:
        if self._inputs and not callable(answer):
            return Feedback("wrong", f"`{self.name}` should be a function.")
        got = self._results(self._measure(answer) if self._measure else answer)
        wrong = [i for i, right in enumerate(self._right) if not self._agree(right, got[i])]
        if not wrong:
            return Feedback("right", "Open the solution to compare your reasoning.")
        known = (advice for advice, slip in self._slips.items() if self._agree(slip, got))
        case = wrong[0]
        advice = next(known, None) or self._advice(self._right[case], got[case], source)
        return Feedback("wrong", f"{self._describe(case, got[case])} {advice}")

    def _advice(self, right: Any, got: Any, source: str) -> str:
        if (shares := from_percentages(got)) and not self._measure and self._agree(right, shares):
            return "Give a share, such as 0.1 for 10%, and not a percentage."
        return advice_on_answer(right, got, source) or self._hint

    def _describe(self, case: int, got: Any) -> str:
        """A function's right result on one input is a clue. A value's would be the answer."""
        if self._inputs:
            call = f"{self.name}({', '.join(map(_argument, self._inputs[case]))})"
            return f"`{call}` gives {show(got)}, and should give {show(self._right[case])}."
        return f"`{self.name}` {'gives' if self._measure else 'is'} {show(got)}."


def _without_case(result: Any) -> Any:
    return result.strip().lower() if isinstance(result, str) else result


def _argument(value: Any) -> str:
    try:
        return shorten(show(restore_series(plain(value))), 80)
    except NotPlainData:
        return getattr(value, "__name__", type(value).__name__)


def _turn_magic(line: str, cell: str) -> None:
    """Run this cell, and check the name that follows %%turn."""
    if turn := _TURNS.get(line.strip()):
        display(turn.attempt(cell))
    else:
        advice = "This turn is not set up yet. Choose Run ▸ Run All Above Selected Cell."
        display(Feedback("untried", advice))


if _shell := get_ipython():
    _shell.register_magic_function(_turn_magic, "cell", "turn")


def rehearse(name: str, blank: str, solution: str) -> None:
    """For the tests: raise unless the solution passes, and neither the blank nor a slip does."""
    if name not in _TURNS:
        raise AssertionError(f'No cell above has Turn("{name}", ...).')
    turn = _TURNS[name]
    for what, source, status in (("blank", blank, "untried"), ("solution", solution, "right")):
        with capture_output(stderr=False):  # a solution's warnings are still reported
            feedback = turn.attempt(source)
        if feedback.status != status:
            raise AssertionError(f"The {what} of turn {name} gets: {feedback}")
    for advice, slip in turn._slips.items():
        if turn._agree(turn._right, slip):
            raise AssertionError(f"Turn {name} accepts its own slip: {advice}")
