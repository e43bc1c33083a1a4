"""Mutate the exercises' solutions, and list the mutants that their cases misjudge."""

import argparse
import runpy
import sys
import time
from pathlib import Path

from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.build import find_solutions, load_checks, select_names
from tools.mutants.trial import Trial


def right_mutants(solutions: Path, name: str) -> dict[str, dict[str, str]]:
    """By question, the patterns of the mutants that are right too, each with its reason."""
    path = solutions.parent / "tests" / "grading" / "answers" / f"{name}.py"
    return runpy.run_path(str(path)).get("RIGHT_MUTANTS", {}) if path.exists() else {}


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.mutants", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as 02 (default: all)")
    parser.add_argument("-q", "--question", action="append", help="only this; may be repeated")
    parser.add_argument("--seeds", type=int, default=20, help="of the grader (default: 20)")
    parser.add_argument("--right-seeds", type=int, help="fewer for the mutants that are right")
    parser.add_argument("--solutions", type=Path, metavar="DIR", help="default: solutions/")
    args = parser.parse_args(arguments)
    solutions = find_solutions(args.solutions)
    seeds = range(1, args.seeds + 1)
    right_seeds = args.seeds if args.right_seeds is None else args.right_seeds
    reports = []
    for name in select_names(solutions, args.names):
        checks, right = load_checks(solutions, name), right_mutants(solutions, name)
        for question in (q for q in checks.questions if q in (args.question or [q])):
            started = time.process_time()
            report = Trial(checks, question).run(seeds, right.get(question, {}), right_seeds)
            print(
                f"{name} {question}: {report.n_mutants} mutants, {report.n_right} of them right, "
                f"{len(report.faults)} faults ({time.process_time() - started:.1f} s of CPU)",
                *report.faults,
                sep="\n  ",
                flush=True,
            )
            reports.append(report)
    if not reports:
        raise CourseError(f"There is no question {' or '.join(args.question)} in these sets.")
    return int(any(report.faults for report in reports))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CourseError as error:
        sys.exit(str(error))
