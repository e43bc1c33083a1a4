"""Run one notebook as Jupyter would, and judge each answer where the student checked it."""

import builtins
import contextlib
import functools
import math
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import groupby

from course_lib.classroom.checking.attempt import Attempt
from course_lib.classroom.checking.dependence import built_on, wait_for
from course_lib.classroom.checking.key import Key, Question
from course_lib.classroom.checking.verdict import Result, Verdict
from course_lib.classroom.limits import (
    ALL_CASES,
    MAX_SECOND_TRIALS,
    MAX_TRIALS,
    SKIP_EVERYTHING_AFTER,
    SKIP_SCRATCH_AFTER,
    Limits,
)
from course_lib.classroom.running.confinement import Confinement
from course_lib.classroom.running.containers import AnyProcess, start_process
from course_lib.classroom.running.kernel import Kernel, Report
from course_lib.classroom.running.process import Files
from course_lib.classroom.submissions.statements import (
    Statement,
    idle_cells,
    names_answered,
    names_needed,
)
from course_lib.classroom.submissions.submission import Submission

MAX_REMARKS = 20
DEMO = "with check.when_answered():"
CHECK_CALL = re.compile(r"""^check\(["'](\w+)""", re.M)


@dataclass
class Grader:
    confinement: Confinement
    limits: Limits = Limits()
    cancel: threading.Event = field(default_factory=threading.Event)
    pace: Callable[[], float] = lambda: math.inf  # a shorter time limit, when time is running out
    all_cases: int = ALL_CASES

    def grade(
        self,
        submission: Submission,
        key: Key,
        files: Files | None = None,
        on_verdict: Callable[[int, Verdict], None] = lambda place, verdict: None,
    ) -> Result:
        """Grade a notebook that finds `files` in its working folder.

        `on_verdict` is given a question's place and its best verdict so far, after each trial.
        """
        defined = {name for s in submission.statements for name in s.binds}
        key = key.for_copy(defined, names_answered(submission.statements))
        with contextlib.ExitStack() as running:

            def start(confinement: Confinement) -> AnyProcess:
                process = start_process(confinement, self.limits, files or {}, self.cancel)
                running.callback(process.close)
                return process

            @functools.cache
            def solution() -> Kernel:
                kernel = Kernel(lambda: start(self.confinement.apart()), self.pace)
                kernel.go_to(key.solution)
                return kernel

            answers = [question.answer for question in key.questions]
            kernel = Kernel(lambda: start(self.confinement), self.pace, answers, self.all_cases)
            session = _Session(kernel, submission, key, on_verdict)
            session.run()
            verdicts: dict[str, Verdict] = {}
            for place, question in enumerate(key.questions):
                verdicts[question.name] = session.verdict(question, verdicts, solution)
                on_verdict(place, verdicts[question.name])
        return Result(list(verdicts.values()), session.remarks())


@dataclass
class _Trial:
    verdict: Verdict
    history: list[str]  # the code that had run
    uses: set[str]
    at_check: bool
    rank: tuple  # the feedback describes the highest


class _Session:
    def __init__(
        self,
        kernel: Kernel,
        submission: Submission,
        key: Key,
        on_verdict: Callable[[int, Verdict], None],
    ) -> None:
        self.kernel, self.key, self.on_verdict = kernel, key, on_verdict
        everything = submission.statements
        self.statements = {n: list(cell) for n, cell in groupby(everything, lambda s: s.cell)}
        cells = {n: submission.cells[n - 1][1] for n in self.statements}
        demos = {n for n, code in cells.items() if DEMO in code and code.strip() in key.given_cells}
        idle = idle_cells(self.statements, demos)
        self.cells = {n: code for n, code in cells.items() if n not in idle}
        self.binders = {
            q.answer: [s for s in everything if q.answer in s.binds] for q in key.questions
        }
        self.needed = names_needed(everything, {*self.binders, "check"})
        self.cell = 0
        self.bound = set(vars(builtins))
        self.uses: dict[str, set[str]] = {}
        self.open = {question.name: question for question in key.questions}  # not yet passed
        self.changed: set[str] = set()  # questions whose answers have not been tried as they are
        self.trials: dict[str, list[_Trial]] = {name: [] for name in self.open}
        self.left_out: list[Statement] = []
        self.failures: dict[int | Statement, str] = {}  # of cells, and of statements run alone

    def run(self) -> None:
        following = [*list(self.cells.values())[1:], ""]
        for number, next_cell in zip(self.cells, following, strict=False):
            if not self.open:
                return
            self.cell = number
            self._run_cell()
            unchecked = [n for n in self._stops() if n not in CHECK_CALL.findall(next_cell)]
            self._try_changed([name for name in unchecked if self._counts_unchecked(name)])
        # No check is left to disturb. What still fails may only be a matter of the cells' order.
        self._try_changed(self._stops())
        while self.open and self._run_left_out():
            pass
        for answer, binders in self.binders.items():
            if self.open and len(binders) > 1:  # as after `coverage = coverage(...)`
                for definition in self._versions(answer)[-1:]:
                    self._run_alone(definition)
        self._try_changed(list(self.open))

    def _run_cell(self) -> None:
        """Run the cell whole or, failing that, those of its statements that an answer may need."""
        statements = self.statements[self.cell]
        done: set[str] = set()
        is_undone = self._has_spent(SKIP_SCRATCH_AFTER)
        if not is_undone:
            outcome, done = self._run(self.cells[self.cell], statements)
            if not outcome.problem:
                return
            is_undone = not self.kernel.process.alive
            if outcome.problem != "unanswered":
                self.failures[self.cell] = outcome.detail
        for statement in statements:
            is_needed = statement.is_import or (statement.binds | statement.alters) & self.needed
            if not is_needed or statement.binds & done:
                continue
            # Jupyter stops at an error. Setting a new name cannot spoil what would pass there.
            is_harmless = statement.binds and not statement.binds & self.bound
            if not ((is_undone or is_harmless) and self._run_alone(statement)):
                self.left_out.append(statement)

    def _run_left_out(self) -> bool:
        """Give each statement that was left out another turn, and say whether any ran."""
        waiting, self.left_out = self.left_out, []
        for statement, following in zip(waiting, [*waiting[1:], None], strict=False):
            failure = self.failures.get(statement, "NameError")
            if not (failure.startswith("NameError") and self._run_alone(statement)):
                self.left_out.append(statement)
            if following is None or following.cell != statement.cell:
                self._try_changed(self._stops())
        return len(self.left_out) < len(waiting)

    def _run_alone(self, statement: Statement) -> bool:
        if self._has_spent(SKIP_EVERYTHING_AFTER):
            outcome = Attempt(None, "time", "It was not run: earlier cells used up the time.")
        else:
            outcome, _ = self._run(statement.source, [statement])
        self.failures.pop(statement, None)
        if outcome.problem:
            self.failures[statement] = outcome.detail
        return not outcome.problem

    def _run(self, source: str, statements: list[Statement]) -> tuple[Attempt, set[str]]:
        """Run code, trying each answer that it checks. Return the outcome and the names it set."""
        fatal: set[str] = set()
        names_set: set[str] = set()
        altered = {name for statement in statements for name in statement.alters}
        outcome = self.kernel.run(source, self._stops())
        while self.kernel.process.alive:
            report = Report.read(outcome.result)
            names_set |= report.names_set
            self._note(report, report.names_set | altered)
            if outcome.problem != "paused":
                self.bound |= names_set
                return outcome, names_set
            if report.check in set(self._stops()) - fatal:
                self._try(report.check, at_check=True)
            if self.kernel.process.alive:
                outcome = self.kernel.resume([n for n in self._stops() if n not in fatal])
            else:  # the answer ended Python, so the cell starts again without that check
                fatal.add(report.check)
                self.kernel.history.pop()
                outcome = self.kernel.run(source, [n for n in self._stops() if n not in fatal])
        return outcome, set()

    def _note(self, report: Report, touched: set[str]) -> None:
        self.uses = report.uses
        for name, question in self.open.items():
            if touched & {question.answer, *self.uses.get(question.answer, ())}:
                self.changed.add(name)

    def _has_spent(self, limits: int) -> bool:
        return self.kernel.spent > limits * self.kernel.seconds

    def _stops(self) -> list[str]:
        """The questions that may be tried before the notebook ends."""
        allowed = 1 if self._has_spent(SKIP_SCRATCH_AFTER) else MAX_TRIALS
        return [name for name in self.open if len(self.trials[name]) < allowed]

    def _versions(self, answer: str) -> list[Statement]:
        return [s for s in self.binders[answer] if s.is_definition and not s.is_stub]

    def _counts_unchecked(self, name: str) -> bool:
        """A draft that is replaced before any check does not count."""
        is_draft = any(s.cell > self.cell for s in self._versions(self.open[name].answer))
        return not is_draft or any(trial.at_check for trial in self.trials[name])

    def _try_changed(self, names: list[str]) -> None:
        for name in names:
            if name in self.changed and self.open[name].answer in self.uses:
                self._try(name, at_check=False)

    def _try(self, name: str, at_check: bool) -> None:
        question, trials = self.open[name], self.trials[name]
        verdict = self.kernel.judge(question)
        rank = (
            verdict.score,
            verdict.status != "unanswered",
            sum(s.cell <= self.cell for s in self._versions(question.answer)),
            not verdict.detail.startswith("NameError"),
            len(trials) + 1 if at_check else -len(trials),  # the last check, or else the first try
        )
        uses = self.uses.get(question.answer, set())
        trials.append(_Trial(verdict, list(self.kernel.history), uses, at_check, rank))
        self.on_verdict(
            self.key.questions.index(question), max(trials, key=lambda t: t.rank).verdict
        )
        self.changed.discard(name)
        if verdict.is_correct:
            del self.open[name]

    def verdict(
        self, question: Question, earlier: dict[str, Verdict], solution: Callable[[], Kernel]
    ) -> Verdict:
        """Call this in the questions' order, so that no answer can learn from its own stand-in."""
        trials = sorted(self.trials[question.name], key=lambda trial: trial.rank, reverse=True)
        verdict = trials[0].verdict if trials else self.kernel.judge(question)
        if verdict.is_correct:
            return verdict
        broken = [s for s in self.binders[question.answer] if s in self.failures]
        if verdict.status == "unanswered" and broken:
            verdict.status = "error"
            verdict.detail = f"Cell {broken[-1].cell}: {self.failures[broken[-1]]}"
        culprits: list[str] = []
        is_lifted = False
        for trial in trials[:MAX_SECOND_TRIALS]:
            helpers = built_on(self.key, question, trial.uses)
            if not (failed := [q.answer for q in helpers if not earlier[q.name].is_correct]):
                continue
            culprits = list(dict.fromkeys(failed))
            if not self.key.solution:
                wait_for(verdict, culprits[0])
                return verdict
            self.kernel.go_to(trial.history)
            second = self.kernel.judge(question, solution(), culprits)
            if second.is_correct or second.score > verdict.score:
                verdict, is_lifted = _without_results(second, culprits), True
            if verdict.is_correct:
                break
        if culprits and not is_lifted:
            verdict.detail += f"\nIt did not pass with a right {_listed(culprits)} either."
        return verdict

    def remarks(self) -> list[str]:
        remarks = [
            f"Cell {place if isinstance(place, int) else place.cell}: {failure}"
            for place, failure in self.failures.items()
            if isinstance(place, int) or place.cell not in self.failures
        ]
        for answer in self.binders:
            if len({statement.source for statement in self._versions(answer)}) > 1:
                remarks.append(
                    f"`{answer}` has several versions. Each one that is checked counts, and so "
                    f"does the last, in cell {self._versions(answer)[-1].cell}."
                )
        return list(dict.fromkeys(remarks))[:MAX_REMARKS]


def _without_results(second: Verdict, culprits: list[str]) -> Verdict:
    """The marks and the case that failed, and nothing that the solution may have returned."""
    detail = f"Judged with a right {_listed(culprits)}: one slip is charged once."
    if not second.is_correct:
        detail += " It has a slip of its own too, and so fails this case."
    return replace(second, detail=detail, got="", printed="")


def _listed(names: list[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)
