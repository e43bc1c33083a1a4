"""Make an answer key by running the solution and the known mistakes on an exercise's cases."""

import hashlib
import inspect
import runpy
import textwrap
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

import course_lib
from course_lib.classroom.checking.attempt import attempt
from course_lib.classroom.checking.key import Key, KeyCase, Question, names_meant
from course_lib.classroom.checking.matching import places_in
from course_lib.classroom.checking.plain import plain, restore_series
from course_lib.classroom.checking.source import to_source
from course_lib.classroom.checking.verdict import measured
from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.authoring import AS_THE_SOLUTION, Case, Checks, QuestionChecks

DEFAULT_SEED = 1


def find_solutions(folder: Path | None = None) -> Path:
    """The given folder, or solutions/ here or beside the library."""
    nearby = [Path.cwd() / "solutions", Path(course_lib.__file__).parent.parent / "solutions"]
    for candidate in [folder] if folder else nearby:
        if exercise_names(candidate):
            return candidate.resolve()
    raise CourseError(
        f"There are no solutions and checks in {folder or nearby[0]}. Student copies and installed "
        "packages have none: run this in the instructor's repository, or give --solutions DIR."
    )


def exercise_names(solutions: Path) -> list[str]:
    """The sets that have both a notebook and checks."""
    names = (path.stem for path in solutions.glob("[!.]*.ipynb"))
    return sorted(name for name in names if (solutions / "checks" / f"{name}.py").exists())


def select_names(solutions: Path, wanted: list[str]) -> list[str]:
    """The exercises whose names start with any of `wanted`, or all of them."""
    names = exercise_names(solutions)
    for start in wanted:
        if not names_meant(start, names):
            raise CourseError(f"There is no exercise {start!r}. Choose from {', '.join(names)}.")
    return sorted({name for start in wanted or [""] for name in names_meant(start, names)})


def load_checks(solutions: Path, name: str) -> Checks:
    checks = runpy.run_path(str(solutions / "checks" / f"{name}.py"))["checks"]
    current = {name for name, spec in checks.questions.items() if not spec.replaced_by}
    if unmatched := current ^ checks.notebook.headings().keys():
        raise CourseError(
            f"{name}: each question needs both a check cell and cases in checks/{name}.py. "
            f"These have only one: {', '.join(sorted(unmatched))}."
        )
    older = {spec.replaced_by: question for question, spec in checks.questions.items()}
    placed = set()
    for question in current:
        answers = set()
        while question and (answer := checks.questions[question].answer) not in answers:
            answers.add(answer)
            placed.add(question)
            question = older.get(question, "")
    if stray := checks.questions.keys() - placed:
        raise CourseError(
            f"{name}: {min(stray)} must be replaced by a later question that has "
            "another function's name and replaces nothing else."
        )
    return checks


def build_key(checks: Checks, seed: int | None) -> Key:
    """The hidden key for a seed, or the public key for None."""
    notebook = checks.notebook
    with checks.in_folder():
        questions = [build_question(checks, name, seed) for name in notebook.headings()]
        earlier = {
            spec.replaced_by: build_question(checks, name, seed)
            for name, spec in checks.questions.items()
            if spec.replaced_by
        }
    files = checks.data_files().items()
    data = {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in files}
    if seed is None:
        return Key(notebook.name, notebook.title, questions, data=data, earlier=earlier)
    given = [source for _, source in checks.blank_cells()]
    return Key(
        notebook.name,
        notebook.title,
        questions,
        notebook.written(),
        given,
        notebook.code(),
        data,
        earlier,
    )


def _source(function: Callable | None) -> str | None:
    return textwrap.dedent(inspect.getsource(function)) if function else None


def bare_question(checks: Checks, name: str) -> Question:
    """A question without its cases."""
    spec, current = checks.questions[name], name
    while later := checks.questions[current].replaced_by:
        current = later
    title, points = checks.notebook.headings()[current]
    if spec.replaced_by:
        title = f"{title} (its earlier version, {name})"
    advice = {label: " ".join(str(f.__doc__).split()) for label, f in spec.mistakes.items()}
    how = _source(spec.call), _source(spec.measure), spec.rtol, spec.atol
    credit = spec.share_out(points), spec.keeps
    return Question(name, spec.answer, title, points, spec.barred, *how, advice, [], *credit)


def draw_cases(checks: Checks, name: str, seed: int | None) -> list[Case]:
    # Each question has its own stream, so that editing one leaves the others' cases alone.
    rng = np.random.default_rng([zlib.crc32(name.encode()), 0 if seed is None else seed + 1])
    if not (cases := list(checks.questions[name].cases(rng))):
        raise CourseError(f"The question {name} has no cases.")
    return cases


def build_question(checks: Checks, name: str, seed: int | None) -> Question:
    question, spec = bare_question(checks, name), checks.questions[name]
    solution = getattr(checks.solution, spec.answer)
    cases = draw_cases(checks, name, seed)
    if seed is not None and not spec.slow:  # what fails the self-check must fail the grader
        public = draw_cases(checks, name, None)
        seen = {case.identity for case in public}
        cases = public + [case for case in cases if case.identity not in seen]
    question.cases = [build_case(question, spec, solution, case) for case in cases]
    _check_parts(question)
    return question


def _check_parts(question: Question) -> None:
    """Refuse parts that would be given away, and cases or places that no part would judge."""
    names = [part.name for part in question.parts]
    named = {case.part for case in question.cases}
    places = set().union(*(places_in(case.expected) for case in question.cases if not case.part))
    faults = [f"a case names {name!r}, which is not in parts=" for name in named - {"", *names}]
    faults += [f"two parts are called {name!r}" for name in names if names.count(name) > 1]
    for part in question.parts:
        if not named & {"", part.name}:
            faults.append(f"the part {part.name!r} has no cases")
        for place in set(part.of) - places:
            faults.append(
                f"the part {part.name!r} is of {place!r}, which no shared case's result has"
            )
    bare = [part.name for part in question.parts if not part.of and part.name not in named]
    if len(bare) > 1:
        faults.append(f"nothing tells {bare[0]!r} from {bare[1]!r}: give one of them cases or of=")
    if faults:
        raise CourseError(f"In the question {question.name}, {faults[0]}.")


def build_case(question: Question, spec: QuestionChecks, solution: Callable, case: Case) -> KeyCase:
    inputs = [to_source(value) for value in case.inputs]
    facts = {name: to_source(fact) for name, fact in case.facts.items()}
    built = KeyCase(inputs, facts, case.note, part=case.part)
    if case.expect is AS_THE_SOLUTION:
        outcome = attempt(solution, inputs, question.call, [])
        if outcome.problem:
            raise CourseError(f"The solution to {question.name} fails: {outcome.detail}")
        built.expected = measured(question, built, outcome.result)
    else:
        built.expected = restore_series(plain(case.expect))
    for label, mistake in spec.mistakes.items():
        outcome = attempt(mistake, inputs, question.call, [])
        if not outcome.problem:
            built.mistaken[label] = measured(question, built, outcome.result)
    return built
