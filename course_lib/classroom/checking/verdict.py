"""Judge a question from the plain results of its cases. No student's code runs here."""

import inspect
from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from course_lib.classroom.checking.attempt import Attempt, attempt
from course_lib.classroom.checking.credit import PartScore, fits, scores_of, sign, tallies_for
from course_lib.classroom.checking.key import KeyCase, Question, add_points
from course_lib.classroom.checking.matching import Tolerance, difference, places_in, shorten, show
from course_lib.classroom.checking.plain import plain, restore_series
from course_lib.classroom.checking.source import define, evaluate

SHOWN_LINES = 40
SHARED_FAULT = "Every part needs the case below, so its fault costs even a part that is right."
HEADLINES = {
    "correct": "correct",
    "wrong": "wrong result",
    "unanswered": "not answered yet",
    "waiting": "cannot be checked yet",
    "library": "uses a library's version",
    "error": "stopped with an error",
    "time": "past the time limit",
    "memory": "past the memory limit",
    "output": "past the output limit",
    "crash": "Python crashed",
}


@dataclass
class Verdict:
    """What a question earns. Any status but "correct" comes with a case that failed."""

    question: str
    title: str
    points: float
    status: str
    detail: str = ""
    given: str = ""
    expected: str = ""
    got: str = ""
    misconception: str = ""
    advice: str = ""
    printed: str = ""
    earned: float = 0  # by an answer that is not correct
    parts: list[PartScore] = field(default_factory=list)
    has_shared_fault: bool = False  # or a part's ✗ would send the student after the wrong thing

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Verdict":
        parts = [PartScore(**part) for part in fields.get("parts", [])]
        return replace(cls(**fields), parts=parts)

    @property
    def is_correct(self) -> bool:
        return self.status == "correct"

    @property
    def score(self) -> float:
        return self.points if self.is_correct else self.earned

    @property
    def is_unexplained(self) -> bool:
        """Whether an attempt lost over half its points to a fault that the cases cannot name."""
        has_a_cause = self.misconception or self.status in ("unanswered", "library")
        return self.score < self.points / 2 and not has_a_cause

    @property
    def headline(self) -> str:
        is_partly_right = self.earned and self.status != "waiting"
        return "partly right" if is_partly_right else HEADLINES[self.status]

    @property
    def sign(self) -> str:
        if self.status in ("unanswered", "waiting"):
            return "…"
        return sign(self.score, self.points) if self.points else "✓" if self.is_correct else "✗"

    def rows(self) -> list[tuple[str, str]]:
        """The explanation, as labelled lines."""
        cause = f"{self.misconception}. {self.advice}" if self.misconception else ""
        remark = "Note" if self.status in ("correct", "waiting") else "Problem"
        lines = [*map(str, self.parts), *[SHARED_FAULT] * self.has_shared_fault]
        parts = "" if self.status == "unanswered" else "\n".join(lines)
        labels = ("Parts", "Input", "Expected", "Got", "Printed", remark, "Likely cause")
        texts = (parts, self.given, self.expected, self.got, self.printed, self.detail, cause)
        return [(label, text) for label, text in zip(labels, texts, strict=True) if text]

    def __str__(self) -> str:
        lines = [f"{self.question}: {self.headline} ({self.score}/{self.points})"]
        for label, text in self.rows():
            lines.append(f"  {label + ':':<14}" + text.replace("\n", "\n" + " " * 16))
        return "\n".join(lines)


@dataclass
class Result:
    """The outcome for one notebook. It depends on the notebook's content alone."""

    verdicts: list[Verdict]
    remarks: list[str]  # about cells, rather than answers
    written: dict[str, str] = field(default_factory=dict)  # by question: the student's text

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Result":
        return replace(cls(**fields), verdicts=list(map(Verdict.from_fields, fields["verdicts"])))

    @property
    def score(self) -> float:
        return add_points(verdict.score for verdict in self.verdicts)


def measured(question: Question, case: KeyCase, result: Any) -> Any:
    """What is compared: the result itself, or the question's measurements of it."""
    result = restore_series(result)
    if question.measure is None:
        return result
    facts = {name: evaluate(expression) for name, expression in case.facts.items()}
    with np.errstate(all="ignore"):
        return restore_series(plain(define(question.measure)(result, **facts)))


@dataclass
class _Finding:
    """How one case went."""

    case: KeyCase
    outcome: Attempt
    got: Any = None
    problem: str | None = None
    is_comparable: bool = False


def _problem(question: Question, case: KeyCase, got: Any, ignored: Container = ()) -> str | None:
    expected, tolerance = case.expected, Tolerance(question.rtol, question.atol)
    problem = difference(expected, got, tolerance, ignored=ignored)
    if not (problem and isinstance(expected, dict) and (question.call or question.measure)):
        return problem
    # An inspection may stop early. The dict is its report, and not what the student should return.
    if isinstance(got, str) and places_in(expected):
        return f"the result is {shorten(got)}"
    if isinstance(got, dict) and got.keys() < expected.keys():
        return difference({key: expected[key] for key in got}, got, tolerance) or problem
    return problem


def _examine(question: Question, case: KeyCase, outcome: Attempt) -> _Finding:
    if outcome.problem:
        return _Finding(case, outcome, problem=outcome.detail or outcome.problem)
    try:
        got = measured(question, case, outcome.result)
        return _Finding(case, outcome, got, _problem(question, case, got), is_comparable=True)
    except Exception:
        problem = "the result does not have the form that is asked for"
        return _Finding(case, outcome, outcome.result, problem)


def judge(question: Question, ask: Callable[[KeyCase], Attempt]) -> Verdict:
    """Ask for each case's result, unless it can change neither the marks nor the diagnosis."""
    verdict = Verdict(question.name, question.title, question.points, "correct")
    tallies = tallies_for(question)
    findings: list[_Finding] = []
    for case in question.cases:
        concerned = [tally for tally in tallies if tally.needs(case) and not tally.is_broken]
        if not concerned or (
            all(t.is_lost for t in concerned) and not _diagnose(question, findings)
        ):
            continue
        outcome = ask(case)
        if outcome.problem == "library":  # on any case, it costs every part
            return replace(verdict, status="library", detail=outcome.detail)
        findings.append(finding := _examine(question, case, outcome))
        for tally in concerned:
            if finding.is_comparable:
                tally.note_result(case, finding.got)
            else:
                tally.note_no_result()
    scores = scores_of(tallies)
    verdict.parts = scores if question.parts else []
    if failure := _first_failure(findings):
        verdict.earned = add_points(part.score for part in scores)
        shared = _shared_failure(question, findings) if len(verdict.parts) > 1 else None
        verdict.has_shared_fault = shared is not None
        _describe(verdict, question, shared or failure)
        if _lacks_return(question, findings):
            verdict.detail = "the function returned None. Is a `return` missing?"
        kept_by = next((part.misconception for part in scores if part.misconception), "")
        verdict.misconception = _diagnose(question, findings) or kept_by
        verdict.advice = question.advice.get(verdict.misconception, "")
    return verdict


def _shared_failure(question: Question, findings: list[_Finding]) -> _Finding | None:
    """The first failure in a case and a place that no part claims, told by that place."""
    claimed = {place for part in question.parts for place in part.of}
    for finding in (f for f in findings if f.problem and not f.case.part):
        if not finding.is_comparable:
            return finding
        if problem := _problem(question, finding.case, finding.got, ignored=claimed):
            return replace(finding, problem=problem)
    return None


def _describe(verdict: Verdict, question: Question, failure: _Finding) -> None:
    verdict.status, verdict.detail = failure.outcome.problem or "wrong", failure.problem or ""
    verdict.printed = failure.outcome.printed
    if verdict.status == "unanswered":
        if not verdict.earned:
            return
        verdict.status = "error"  # only a branch of it is blank
    verdict.given = _show_call(question, failure.case)
    verdict.expected = _show_by_line(failure.case.expected)
    verdict.got = "" if failure.outcome.problem else _show_by_line(failure.got)


def _first_failure(findings: list[_Finding]) -> _Finding | None:
    return next((finding for finding in findings if finding.problem), None)


def _diagnose(question: Question, findings: list[_Finding]) -> str:
    """The known mistake that gives the first wrong result, and contradicts none of the others."""
    failure = _first_failure(findings)
    if failure is None or failure.outcome.problem:
        return ""
    tolerance = Tolerance(question.rtol, question.atol)
    results = [(f.case, f.got) for f in findings if not f.outcome.problem]

    def is_suspect(name: str) -> bool:
        return all(fits(name, c, got, tolerance) for c, got in results if name in c.mistaken)

    def is_exact(name: str) -> bool:
        return not any(difference(c.mistaken.get(name), got, tolerance) for c, got in results)

    return max(filter(is_suspect, failure.case.mistaken), key=is_exact, default="")


def _lacks_return(question: Question, findings: list[_Finding]) -> bool:
    """Whether every result is None, in a question where that is never right."""
    gives_none = all(not f.outcome.problem and _only_none(f.outcome.result) for f in findings)
    return gives_none and all(case.expected is not None for case in question.cases)


def _only_none(result: Any) -> bool:
    """Whether there is nothing but None, even when a question's `call` has gathered many."""
    pending = [result]
    while pending:
        item = pending.pop()
        if isinstance(item, list) and item:
            pending += item
        elif item is not None:
            return False
    return True


def _show_call(question: Question, case: KeyCase) -> str:
    inputs = [shorten(expression, 400) for expression in case.inputs]
    if question.call is None:
        lines = [f"{question.answer}({', '.join(inputs)})"]
    else:
        call = define(question.call)
        names = call.__code__.co_varnames[1 : call.__code__.co_argcount]
        pairs = zip(names, inputs, strict=False)
        named = [f"{name} = {value}" for name, value in pairs if not name.startswith("_")]
        lines = [*named, *inputs[len(names) :], inspect.getdoc(call) or ""]
    # Unlabelled, a note reads as a diagnosis of the answer.
    return "\n".join(filter(None, [*lines, case.note and f"About this case: {case.note}"]))


def _show_by_line(value: Any) -> str:
    """Named measurements get a line each."""
    if isinstance(value, dict) and 1 < len(value) <= SHOWN_LINES:
        return "\n".join(f"{shorten(name, 80)}: {show(item)}" for name, item in value.items())
    return show(value)


def judge_function(question: Question, answer: Callable) -> Verdict:
    """Judge a function in this process, as the self-check does."""
    return judge(question, lambda c: attempt(answer, c.inputs, question.call, question.barred))
