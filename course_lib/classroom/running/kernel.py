"""IPython in a confined process, started again whenever a notebook ends it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from course_lib.classroom.checking.attempt import Attempt
from course_lib.classroom.checking.key import KeyCase, Question
from course_lib.classroom.checking.verdict import Verdict, judge
from course_lib.classroom.limits import SKIP_EVERYTHING_AFTER
from course_lib.classroom.running.containers import AnyProcess


@dataclass
class Report:
    """What a cell has done, when it ends or reaches a check."""

    names_set: set[str] = field(default_factory=set)
    uses: dict[str, set[str]] = field(default_factory=dict)  # for each answer that is a function
    check: str = ""

    @classmethod
    def read(cls, sent: Any) -> "Report":
        try:
            uses = {answer: set(names) for answer, names in sent["uses"].items()}
            return cls(set(sent["set"]), uses, str(sent.get("check", "")))
        except (TypeError, KeyError, AttributeError):
            return cls()


class Kernel:
    def __init__(
        self,
        start: Callable[[], AnyProcess],
        pace: Callable[[], float],
        answers: Sequence[str] = (),
        all_cases: int = 1,
    ) -> None:
        self._start, self._pace, self._answers = start, pace, list(answers)
        self._all_cases = all_cases  # how many time limits an answer's cases have together
        self.process = start()
        self.seconds = self.process.limits.seconds
        self.history: list[str] = []  # the code that a new process must repeat
        self.spent = self._used = 0.0  # seconds: in all, and by the current cell

    def run(self, source: str, stops: list[str]) -> Attempt:
        """Run code until it ends, or is paused at the check of a question in `stops`."""
        self._revive()
        self._used = 0.0
        self.history.append(source)
        return self._advance({"run": [source, self._answers, stops]})

    def resume(self, stops: list[str]) -> Attempt:
        return self._advance({"resume": stops})

    def _advance(self, message: dict[str, Any]) -> Attempt:
        started = self.process.clock()
        outcome = self._request(message, started - self._used, self._allowed())
        if outcome.problem == "output":  # like any other limit, it undoes the cell
            self.process.close()
        if self.process.alive:
            used = self.process.clock() - started
            self.spent, self._used = self.spent + used, self._used + used
        else:
            self.spent += self.seconds
            self.history.pop()
        return outcome

    def _allowed(self) -> float:
        """The limit for new code. Code that is only repeated always has the whole limit."""
        return min(self.seconds, self._pace())

    def _request(self, message: dict[str, Any], since: float, allowed: float) -> Attempt:
        outcome = self.process.request(message, since + allowed)
        if outcome.problem == "time":
            limit = f"the time limit of {allowed:g} seconds"
            outcome.detail = f"It ran past {limit}. Is there an endless loop, or a very slow one?"
        return outcome

    def go_to(self, history: Sequence[str]) -> None:
        """Bring Python to the state in which just this code has run."""
        if list(history[: len(self.history)]) != self.history or not self.process.alive:
            self.process.close()
            self.process, self.history = self._start(), []
        pending, lost = list(history[len(self.history) :]), 0
        while pending:
            source = pending.pop(0)
            self.process.request({"run": [source, [], []]}, self.process.clock() + self.seconds)
            if self.process.alive:
                self.history.append(source)
                continue
            self.spent, lost = self.spent + self.seconds, lost + 1
            pending = self.history + pending if lost < SKIP_EVERYTHING_AFTER else []
            self.process, self.history = self._start(), []

    def _revive(self) -> None:
        self.go_to(self.history)

    def judge(
        self, question: Question, solution: "Kernel | None" = None, replaced: Sequence[str] = ()
    ) -> Verdict:
        """Try an answer as it is now, or with the solution's functions in place of some others."""
        self._revive()
        first, history = self.process, list(self.history)
        relay = solution.offer(replaced) if solution else None
        started, allowed = self.process.clock(), self._allowed()

        def ask(case: KeyCase) -> Attempt:
            nonlocal relay, started, allowed
            if not self.process.alive:  # an endless loop in one part leaves the others their turn
                self._revive()
                relay = solution.offer(replaced) if solution else None
                started, allowed = self.process.clock(), self._allowed()
            request = [question.answer, list(replaced), case.inputs, question.call, question.barred]
            for_this, for_all = (
                (self.process.clock(), allowed),
                (started, self._all_cases * allowed),
            )
            period = min(for_this, for_all, key=sum)  # whichever ends first
            outcome = self._request({"ask": request}, *period)
            while outcome.problem == "paused":
                if relay is None or (reply := relay(outcome.result)).problem != "paused":
                    self.process.close()
                    return Attempt(None, "crash", "It wrote to the grader's own channel.")
                outcome = self._request({"resume": reply.result}, *period)
            return outcome

        verdict = judge(question, ask)
        # A trial counts as one limit at most, or a few answers could use up the others' time.
        self.spent += min(first.clock() - started, self.seconds) if first.alive else self.seconds
        if self.process is not first:  # it is not paused where the caller left the first one
            self.process.close()
            self.history = history
        return verdict

    def offer(self, names: Sequence[str]) -> Callable[[Any], Attempt]:
        """Take calls to these functions, and return the way to pass on a caller's messages."""
        self._revive()
        deadline = self.process.clock() + self._allowed()
        self.process.request({"stand_in": [list(names)]}, deadline)
        return lambda message: self.process.request({"resume": message}, deadline)
