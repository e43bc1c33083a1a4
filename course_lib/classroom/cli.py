"""The `course` command. Each subcommand imports what it needs, so that `--help` is quick."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from course_lib.classroom.decisions import command as decision_commands
from course_lib.classroom.errors import CourseError
from course_lib.classroom.grading import command as grading_commands
from course_lib.classroom.marking import command as marking_command
from course_lib.classroom.publishing import command as publish_command
from course_lib.classroom.quiz import command as quiz_command
from course_lib.classroom.releases import command as release_commands
from course_lib.classroom.term import command as term_commands


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        return args.run(args)
    except CourseError as error:
        print(error, file=sys.stderr)
        return 2
    except OSError as error:
        print(f"course {args.command}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="course", description="A course on tree ensembles.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    start = commands.add_parser("start", help=_start.__doc__, description=_start.__doc__)
    start.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="copy the notebooks and exercises here first; no file is ever overwritten",
    )
    start.add_argument("--no-browser", action="store_true", help="only print the address")
    start.add_argument("--port", type=int, help="8888, or the next free one, by default")
    start.set_defaults(run=_start)

    grading_commands.register(commands)
    marking_command.register(commands)
    decision_commands.register(commands)
    term_commands.register(commands)
    quiz_command.register(commands)
    release_commands.register(commands)
    publish_command.register(commands)
    return parser


def _start(args: argparse.Namespace) -> int:
    """open the course in JupyterLab"""
    from course_lib.classroom.start import start

    start(args.folder, browser=not args.no_browser, port=args.port)
    return 0
