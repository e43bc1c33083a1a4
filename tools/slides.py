"""Build a lecture's deck from its saved outputs, check every slide, and write contact sheets."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser

from course_lib.classroom.errors import CourseError
from course_lib.classroom.publishing import documents
from course_lib.classroom.publishing.cells import Converter
from course_lib.classroom.publishing.project import Project
from course_lib.classroom.publishing.sources import gather
from course_lib.classroom.publishing.toolchain import Toolchain
from tools.audit import Findings, audit_deck
from tools.browser import PROJECTORS, chromium
from tools.lab import audit_live
from tools.server import course_server
from tools.sheets import write_sheets


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.slides", description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--sheets", type=Path, metavar="DIR", help="write contact sheets to DIR")
    parser.add_argument("--live", action="store_true", help="present in JupyterLab instead")
    parser.add_argument("--run", action="store_true", help="with --live: run it, and use 1024×768")
    args = parser.parse_args()

    n_problems = 0
    audit = partial(_live, run=args.run) if args.live else _published
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        findings = audit(args.notebooks, Path(scratch), browser, bool(args.sheets))
        for path, found in zip(args.notebooks, findings, strict=True):
            print(f"== {path}: {found.n_slides} slides, {len(found.problems)} problems")
            for problem in found.problems:
                print(problem)
            n_problems += len(found.problems)
            if args.sheets:
                stem = args.sheets / f"{path.stem}-{'live' if args.live else 'slides'}"
                sheets = write_sheets(found.pictures, stem, tile=(640, 360), columns=3, rows=4)
                print("wrote", *sheets)
    return 1 if n_problems else 0


def _published(
    notebooks: list[Path], scratch: Path, browser: Browser, pictures: bool
) -> Iterator[Findings]:
    try:
        site = _build_decks(notebooks, scratch)
    except CourseError as error:
        raise SystemExit(str(error)) from error
    for path in notebooks:
        yield audit_deck(browser, site / "slides" / f"{path.stem}.html", pictures=pictures)


def _live(
    notebooks: list[Path], scratch: Path, browser: Browser, pictures: bool, *, run: bool
) -> Iterator[Findings]:
    copies = scratch / "course" / "notebooks"
    copies.mkdir(parents=True)
    for path in notebooks:
        shutil.copy(path, copies)
    screen = PROJECTORS[1 if run else 0]
    with course_server(copies.parent, scratch / "home") as address:
        for path in notebooks:
            yield audit_live(browser, address, path.name, pictures=pictures, run=run, screen=screen)


def _build_decks(notebooks: list[Path], scratch: Path) -> Path:
    project = Project(scratch, Toolchain.find())
    sources = gather([path.resolve() for path in notebooks])
    names = [source.name for source in sources]
    for lecture in sources[: len(notebooks)]:
        convert = Converter(lecture.path, lecture.folder, project.figures, names)
        project.add_deck(
            lecture.path.stem, lecture.title, documents.deck(lecture.notebook, convert)
        )
    return project.render()


if __name__ == "__main__":
    sys.exit(main())
