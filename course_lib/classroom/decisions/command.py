"""`course decide`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from course_lib.classroom.terminal import at_least, say

if TYPE_CHECKING:
    from course_lib.classroom.decisions.ledger import Decision
    from course_lib.classroom.marks_folder.gradebook import Gradebook


def register(commands: Any) -> None:
    parser = commands.add_parser("decide", help=run.__doc__, description=run.__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR", help="what `course grade` wrote")
    parser.set_defaults(run=run)
    actions = parser.add_subparsers(
        dest="action", metavar="ACTION", help="with none, your decisions are listed"
    )

    def add(name: str, help: str, student: bool = False, reason: bool = False) -> Any:
        action = actions.add_parser(name, help=help, description=help)
        if student:
            action.add_argument("student", metavar="STUDENT", help="a name, id or login")
        if reason:
            action.add_argument("--reason", required=True, help="shown in the feedback")
        action.add_argument("--exercise", metavar="NAME", help="if the folder holds several")
        return action

    override = add("override", "set a student's total, or one mark", student=True, reason=True)
    override.add_argument("mark", type=at_least(0, float), metavar="MARK", help="in our points")
    override.add_argument("--question", help="its name or number, such as 3 or W1")
    add("excuse", "leave the set out of a student's term", student=True, reason=True)
    penalty = add("penalty", "set what late work loses")
    penalty.add_argument(
        "percent", type=at_least(0, float), metavar="PERCENT", help="of the set's points"
    )
    penalty.add_argument("--per-day", action="store_true", help="for each day that has begun")
    penalty.add_argument("--at-most", type=at_least(0, float), metavar="PERCENT")
    late = add("late", "say how late a student was", student=True)
    late.add_argument("days", type=at_least(0), metavar="DAYS", help="days begun; 0 for on time")
    waive = add("waive", "lift a student's late penalty", student=True, reason=True)
    waive.add_argument("--days", type=at_least(1), help="only this many: an extension")
    drop = add("drop", "take a question out of everyone's total", reason=True)
    drop.add_argument("question", metavar="QUESTION", help="its name or number, such as 3 or W1")
    drop.add_argument("--full-marks", action="store_true", help="give everyone its points instead")
    add("zero", "give 0 to everyone who has handed in nothing")
    overrule = add("overrule", "upload our mark over one that was typed on the course site")
    whose = overrule.add_mutually_exclusive_group(required=True)
    whose.add_argument("student", nargs="?", metavar="STUDENT", help="a name, id or login")
    whose.add_argument("--all", action="store_true", help="every such mark in the roster")
    newcomer = actions.add_parser("add", help="list a student who is in no download or roster")
    newcomer.add_argument("name", metavar="NAME")
    undo = actions.add_parser("undo", help="take a decision back")
    undo.add_argument("id", metavar="ID", help="as `course decide DIR` lists it")


def run(args: argparse.Namespace) -> int:
    """override a mark, excuse a student, penalise late work or drop a question"""
    from course_lib.classroom.decisions.deciding import undo
    from course_lib.classroom.marks_folder.gradebook import add_student, open_gradebook
    from course_lib.classroom.marks_folder.outputs import rewrite

    book = open_gradebook(args.folder)
    if args.action is None:
        lines = [f"{id}  {text}" for id, text in book.decisions().items()]
        say("\n".join(lines or ["No decisions so far."]))
        return 0
    if args.action == "add":
        add_student(args.folder, args.name)
    elif args.action == "undo":
        described = book.decisions()
        say(f"Undone: {described[undo(book, args.id).undoes]}")
    else:
        for decision in _decide(book, args):
            say(f"{decision.id}  {book.decisions()[decision.id]}")
    say("\n".join(rewrite(args.folder)))
    return 0


def _decide(book: "Gradebook", args: argparse.Namespace) -> list["Decision"]:
    from course_lib.classroom.decisions import deciding

    key = deciding.choose_exercise(book, args.exercise)
    question = getattr(args, "question", None)
    question = "" if question is None else deciding.choose_question(key, question)
    match args.action:
        case "penalty":
            return [deciding.set_penalty(book, key, args.percent, args.per_day, args.at_most)]
        case "drop":
            return [deciding.drop(book, key, question, args.full_marks, args.reason)]
        case "zero":
            return [deciding.zero_the_missing(book, key)]
        case "overrule" if args.all:
            return [deciding.overrule(book, s) for s in book.people if s.typed_on_site]
    standing = deciding.choose_student(book, key, args.student)
    match args.action:
        case "override":
            return [deciding.override(book, standing, question, args.mark, args.reason)]
        case "excuse":
            return [deciding.excuse(book, standing, args.reason)]
        case "late":
            return [deciding.set_days_late(book, standing, args.days)]
        case "waive":
            return [deciding.waive(book, standing, args.days, args.reason)]
    return [deciding.overrule(book, standing)]
