"""Try a solution's mutants on the self-check's cases and on the grader's, in this process."""

import ast
import numbers
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from types import FrameType
from typing import Any

from course_lib.classroom.checking.attempt import attempt
from course_lib.classroom.checking.key import KeyCase
from course_lib.classroom.checking.verdict import judge
from course_lib.classroom.exercises.authoring import AS_THE_SOLUTION, Case, Checks
from course_lib.classroom.exercises.build import bare_question, build_case, draw_cases
from tools.mutants.changes import Mutant, mutants_of

Seed = int | None  # None is the self-check's
SPARE_SECONDS = 3  # of CPU for a case, beyond five times what the solution takes for them all


@dataclass
class Report:
    n_mutants: int
    n_right: int
    faults: list[str]


class Trial:
    """One question's cases. Each is drawn when first needed, and its result is worked out once.

    A seed is tried without the self-check's cases, which the grader adds, so that each draw has to
    be telling by itself.
    """

    def __init__(self, checks: Checks, name: str) -> None:
        self.checks, self.name = checks, name
        self.spec = replace(checks.questions[name], mistakes={})
        self.question = replace(bare_question(checks, name), advice={}, keeps={})
        self._drawn: dict[Seed, list[Case]] = {}
        self._built: dict[str, KeyCase] = {}
        self._seconds = 0.0

    def run(self, seeds: Sequence[int], right: dict[str, str], right_seeds: int | None) -> Report:
        """Every key must reject each mutant, or accept it if a pattern in `right` fits its label.

        Passing takes every case, so those mutants are tried on the first `right_seeds` only, and
        with None not at all.
        """
        faults, unused, n_right = [], set(right), 0
        with self.checks.in_folder(), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            mutants = self._mutants()
            for mutant in mutants:
                patterns = {pattern for pattern in right if _fits(mutant.label, pattern)}
                unused -= patterns
                n_right += bool(patterns)
                if patterns and right_seeds is None:
                    continue
                tried: list[Seed] = [None, *(seeds[:right_seeds] if patterns else seeds)]
                if fault := self._fault(mutant, tried, is_right=bool(patterns)):
                    faults.append(f"{self.name}: {mutant.label}   [{fault}]")
        faults += [f"{self.name}: {pattern}   [fits no mutant]" for pattern in sorted(unused)]
        return Report(len(mutants), n_right, faults)

    def _mutants(self) -> list[Mutant]:
        statements = (s for source in self.checks.notebook.code() for s in ast.parse(source).body)
        functions = {s.name: s for s in statements if isinstance(s, ast.FunctionDef)}
        function = functions[self.spec.answer]
        # A run of the solution shows what its variables hold, and how long the cases take.
        started = time.process_time()
        with _noting_kinds(f"<{self.checks.notebook.name}>", function) as kinds:
            for case in self._cases(None):
                built = self._build(case)
                if case.expect is not AS_THE_SOLUTION:  # or building the case has run it
                    attempt(self._solution, built.inputs, self.question.call, [])
        self._seconds = SPARE_SECONDS + 5 * (time.process_time() - started)
        return list(mutants_of(function, kinds))

    @property
    def _solution(self) -> Callable:
        return getattr(self.checks.solution, self.spec.answer)

    def _cases(self, seed: Seed) -> list[Case]:
        if seed not in self._drawn:
            self._drawn[seed] = draw_cases(self.checks, self.name, seed)
        return self._drawn[seed]

    def _build(self, case: Case) -> KeyCase:
        if case.identity not in self._built:
            self._built[case.identity] = build_case(self.question, self.spec, self._solution, case)
        return self._built[case.identity]

    def _fault(self, mutant: Mutant, seeds: list[Seed], is_right: bool) -> str | None:
        """What is amiss at the first seed that misjudges the mutant."""
        namespace = dict(vars(self.checks.solution))
        exec(compile(ast.Module([mutant.function], []), "<mutant>", "exec"), namespace)
        passed: dict[str, bool] = {}
        telling = 0  # the place of the case that rejected it last, which is tried first

        def fails(case: Case) -> bool:
            if case.identity not in passed:
                passed[case.identity] = self._passes(namespace[self.spec.answer], case)
            return not passed[case.identity]

        for seed in seeds:
            cases = self._cases(seed)
            order = sorted(range(len(cases)), key=lambda place: place != telling)
            place = next((place for place in order if fails(cases[place])), None)
            if (place is None) != is_right:
                where = "the self-check" if seed is None else f"seed {seed}"
                return f"listed as right, but fails {where}" if is_right else f"passes {where}"
            telling = place or 0
        return None

    def _passes(self, answer: Callable, case: Case) -> bool:
        built = self._build(case)
        with _cpu_limit(self._seconds):
            outcome = attempt(answer, built.inputs, self.question.call, [])
        return judge(replace(self.question, cases=[built]), lambda _: outcome).is_correct


def _fits(label: str, pattern: str) -> bool:
    """Only … is special in a pattern, since code is full of brackets and stars."""
    escaped = "".join(f"[{c}]" if c in "[*?" else c for c in pattern)
    return fnmatchcase(label, escaped.replace("…", "*"))


@contextmanager
def _noting_kinds(filename: str, function: ast.FunctionDef) -> Iterator[dict[str, str]]:
    kinds: dict[str, str] = {}
    # From Python 3.12, a comprehension's variables are gone by the time of a return.
    loops = (node.target for node in ast.walk(function) if isinstance(node, ast.comprehension))
    fleeting = {node.id for loop in loops for node in ast.walk(loop) if isinstance(node, ast.Name)}

    def note(frame: FrameType, event: str, argument: Any) -> Any:
        if frame.f_code.co_filename != filename:
            return None
        variables, frame.f_trace_lines = frame.f_locals, bool(fleeting)
        for name in variables.keys() if event == "return" else fleeting.intersection(variables):
            value = variables[name]
            fleeting.discard(name)
            if isinstance(value, bool) or str(getattr(value, "dtype", "")) == "bool":
                kinds[name] = "mask"
            elif isinstance(value, numbers.Integral):
                kinds[name] = "count"
        return note

    previous = sys.gettrace()
    sys.settrace(note)
    try:
        yield kinds
    finally:
        sys.settrace(previous)


@contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    def stop(number: int, frame: FrameType | None) -> None:
        raise TimeoutError

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
