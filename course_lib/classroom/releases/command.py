"""The arguments of `course release` and `course update`."""

import argparse
from pathlib import Path
from typing import Any

from course_lib.classroom.errors import CourseError
from course_lib.classroom.terminal import say


def register(commands: Any) -> None:
    release = commands.add_parser("release", help=_release.__doc__, description=_release.__doc__)
    release.add_argument("folder", type=Path, metavar="DIR", help="new, empty or an earlier copy")
    release.add_argument(
        "--through",
        metavar="NUMBER",
        help="the last lecture, such as 03 (default: as in DIR, or else all)",
    )
    release.add_argument(
        "--url", help="where the copy will be public on GitHub: adds Colab's links and set-up"
    )
    release.add_argument("--solutions", type=Path, metavar="DIR", help="default: solutions/")
    release.set_defaults(run=_release)

    update = commands.add_parser("update", help=_update.__doc__, description=_update.__doc__)
    update.add_argument(
        "folder", nargs="?", type=Path, metavar="DIR", help="default: as for `course start`"
    )
    update.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="COPY",
        help="a newer student copy, as a zip or folder (default: the git remote, or the "
        "installed course)",
    )
    update.set_defaults(run=_update)


def _release(args: argparse.Namespace) -> int:
    """write or refresh a student copy, without solutions, hidden checks or history"""
    from course_lib.classroom.exercises.build import find_solutions
    from course_lib.classroom.releases.release import release

    solutions = find_solutions(args.solutions)
    notes = release(solutions, args.folder, [], args.through, args.url, report=say)
    say("\n".join([f"The student copy is in {args.folder}.", *notes]))
    return 0


def _update(args: argparse.Namespace) -> int:
    """bring your course folder up to date, and keep your answers and notes"""
    from course_lib.classroom.material import MATERIAL
    from course_lib.classroom.releases import sources
    from course_lib.classroom.releases.update import update
    from course_lib.classroom.start import default_folder

    folder = (args.folder or default_folder()).expanduser().resolve()
    if folder.is_file():
        raise CourseError(f"DIR is your own folder. Try `course update --from {args.folder}`.")
    if args.source:
        source = sources.from_download(args.source.expanduser())
    elif (folder / "course_lib").is_dir():
        source = sources.from_remote(folder)
    else:
        source = sources.from_installed(MATERIAL)
    say("\n".join(update(folder, source)))
    return 0
