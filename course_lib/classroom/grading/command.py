"""`course check`, `course grade`, `course exercises` and `course gradescope`."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from course_lib.classroom.limits import GRADESCOPE_MINUTES, Limits
from course_lib.classroom.terminal import at_least, say

Command = Callable[[argparse.Namespace], int]


def register(subparsers: Any) -> None:
    """Add the commands to `course`."""

    def add(name: str, run: Command) -> argparse.ArgumentParser:
        parser = subparsers.add_parser(name, help=run.__doc__, description=run.__doc__)
        parser.set_defaults(run=run)
        return parser

    check = add("check", run_check)
    check.add_argument("notebook", type=Path, metavar="NOTEBOOK")

    grade = add("grade", run_grade)
    grade.add_argument(
        "submissions", type=Path, metavar="SUBMISSIONS", help="a folder, zip or notebook"
    )
    grade.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the results")
    grade.add_argument(
        "--exercise", action="append", metavar="NAME", help="grade only this one; may be repeated"
    )
    grade.add_argument(
        "--student",
        metavar="NAME",
        help="whose the files are: a name or id in the class, or a new one",
    )
    grade.add_argument(
        "--roster",
        type=Path,
        metavar="FILE",
        help="Canvas's gradebook export or Moodle's grading worksheet; upload/ is written for it",
    )
    grade.add_argument("--column", metavar="TITLE", help="the Canvas assignment's title or id")
    grade.add_argument("--groups", type=Path, metavar="FILE", help="a Canvas group set's CSV")
    grade.add_argument("--jobs", type=at_least(1), help="notebooks at once (default: one a core)")
    grade.add_argument("--unconfined", action="store_true", help="run with no sandbox")

    exercises = add("exercises", run_exercises)
    exercises.add_argument("names", nargs="*", metavar="NAME", help="such as 02 (default: all)")

    gradescope = add("gradescope", run_gradescope)
    gradescope.add_argument("names", nargs="*", metavar="NAME", help="such as 02 (default: all)")
    gradescope.add_argument("--out", type=Path, default=Path("autograder.zip"), metavar="ZIP")
    gradescope.add_argument(
        "--minutes", type=at_least(1), default=GRADESCOPE_MINUTES, help="its time-out there"
    )

    for parser in (grade, gradescope):
        parser.add_argument("--seed", type=at_least(0), help="for the hidden inputs")
    for parser in (check, grade):
        parser.add_argument(
            "--time-limit",
            type=at_least(0.1, float),
            default=Limits.seconds,
            metavar="SECONDS",
            help="for each cell and each case of a question (default: %(default)s)",
        )
        parser.add_argument(
            "--memory-limit",
            type=at_least(512),
            default=Limits.megabytes,
            metavar="MB",
            help="for each notebook (default: %(default)s)",
        )
    for parser in (grade, exercises, gradescope):
        parser.add_argument("--solutions", type=Path, metavar="DIR", help="default: solutions/")


def run_check(args: argparse.Namespace) -> int:
    """check an exercise notebook from a fresh start, as the grader will"""
    from course_lib.classroom.grading.self_check import check_notebook

    report, all_correct = check_notebook(args.notebook, Limits(args.time_limit, args.memory_limit))
    say(report)
    return 0 if all_correct else 1


def run_grade(args: argparse.Namespace) -> int:
    """grade a class, and write a gradebook, feedback pages and a report"""
    import joblib

    from course_lib.classroom.course_site.reading import RosterFiles
    from course_lib.classroom.exercises.build import find_solutions
    from course_lib.classroom.grading.batch import grade_class

    summary = grade_class(
        args.submissions,
        args.out,
        find_solutions(args.solutions),
        seed=args.seed,
        limits=Limits(float(args.time_limit), args.memory_limit),
        exercises=args.exercise,
        student=args.student,
        roster_files=RosterFiles(args.roster, args.column, args.groups),
        jobs=args.jobs or joblib.cpu_count(),
        unconfined=args.unconfined,
    )
    say("\n".join(summary))
    return 0


def run_exercises(args: argparse.Namespace) -> int:
    """regenerate exercises/ and the self-checks from solutions/"""
    from course_lib.classroom.exercises.build import find_solutions, load_checks, select_names
    from course_lib.classroom.exercises.generate import regenerate
    from course_lib.classroom.releases.exercise_files import place_data

    solutions = find_solutions(args.solutions)
    for name in select_names(solutions, args.names):
        checks = load_checks(solutions, name)
        changed = regenerate(checks) + place_data([checks], solutions.parent / "exercises")
        files = ", ".join(path.relative_to(solutions.parent).as_posix() for path in changed)
        say(f"{name}: wrote {files}" if changed else f"{name}: up to date")
    return 0


def run_gradescope(args: argparse.Namespace) -> int:
    """build an autograder zip for Gradescope"""
    from course_lib.classroom.exercises.build import DEFAULT_SEED, find_solutions, select_names
    from course_lib.classroom.grading.gradescope import build_autograder

    solutions = find_solutions(args.solutions)
    seed = DEFAULT_SEED if args.seed is None else args.seed
    names = select_names(solutions, args.names)
    say("\n".join(build_autograder(solutions, names, seed, args.out, args.minutes)))
    return 0
