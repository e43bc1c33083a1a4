"""`course publish`."""

import argparse
from pathlib import Path
from typing import Any


def register(commands: Any) -> None:
    parser = commands.add_parser("publish", help=run.__doc__, description=run.__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR", help="new, empty or an earlier site")
    parser.add_argument(
        "--lecture", action="append", metavar="NUMBER", help="only this one, such as 03; repeatable"
    )
    parser.add_argument(
        "--saved-outputs",
        action="store_true",
        help="do not run the lectures: much quicker, but sliders stay still",
    )
    parser.add_argument("--url", help="the student copy's address on GitHub: adds Colab's links")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """build slide decks and a searchable site that work offline"""
    from course_lib.classroom.publishing.site import publish
    from course_lib.classroom.publishing.sources import choose_lectures

    publish(args.folder, choose_lectures(args.lecture), run=not args.saved_outputs, url=args.url)
    print(f"Open {args.folder / 'index.html'}")
    return 0
