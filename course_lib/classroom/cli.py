"""The `course` command. Each subcommand imports what it needs, so that `--help` is quick."""

import argparse
import sys
from collections.abc import Sequence

from course_lib.classroom import start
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

    start.register(commands)
    grading_commands.register(commands)
    marking_command.register(commands)
    decision_commands.register(commands)
    term_commands.register(commands)
    quiz_command.register(commands)
    release_commands.register(commands)
    publish_command.register(commands)
    return parser
