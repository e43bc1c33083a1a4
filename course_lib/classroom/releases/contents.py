"""Which of the repository's files go into a student copy."""

import os
import re
from fnmatch import fnmatch
from pathlib import Path

from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.generate import PUBLIC_FOLDER
from course_lib.classroom.material import lectures, references
from course_lib.classroom.repository import tracked_files

# A list of what goes in, so that nothing new in the repository is handed out by accident.
FOLDERS = ("course_lib", "notebooks", "docs")
FILES = (
    "LICENSE",
    "pyproject.toml",
    "environment.yml",
    ".gitignore",
    ".gitattributes",
    ".devcontainer.json",
)
FOR_STAFF = (
    *("guide", "instructors.md", "presenting.md", "grading.md", "grader.md"),
    *("contributing.md", "writing-*.md", "releasing.md", "marking.md", "quizzes.md"),
)
STUDENTS_PAGE = Path("docs", "students.md")


def reaches_students(path: Path, root: Path) -> bool:
    """Whether it is in a folder that is handed out from the repository at `root`."""
    return any(path.resolve().is_relative_to(root / name) for name in (*FOLDERS, "exercises"))


def choose_files(root: Path) -> tuple[list[Path], list[str]]:
    """What is tracked goes. A file that only lies about may be an exam's answers."""
    inside = (path.relative_to(root) for name in FOLDERS for path in (root / name).rglob("*"))
    present = [path for path in inside if (root / path).is_file() and _is_for_students(path)]
    known = tracked_files(root)
    reason = "git does not track them. To hand one out, `git add` it and release again"
    if known is None:
        known = _linked_or_numbered(root, present)
        reason = (
            "this is not a git repository, and no page links to them. To hand one out, link to "
            "it from docs/students.md and release again"
        )
    files = [path for path in present if path in known]
    files += [Path(name) for name in FILES if (root / name).exists()]
    if STUDENTS_PAGE not in files:
        raise CourseError(f"{STUDENTS_PAGE} becomes the README, so it must be there and tracked.")
    left_out = sorted(f"  {path.as_posix()}" for path in present if path not in known)
    return files, [f"These were left out, because {reason}:", *left_out] if left_out else []


def _is_for_students(path: Path) -> bool:
    patterns = (".*", "__pycache__", *FOR_STAFF)
    is_private = any(fnmatch(part, pattern) for part in path.parts for pattern in patterns)
    return not is_private and not path.is_relative_to(PUBLIC_FOLDER)


def _linked_or_numbered(root: Path, present: list[Path]) -> set[Path]:
    """Without git: the library, the lectures, and what the README and the docs lead to."""
    known = {path for path in present if path.parts[0] == "course_lib"}
    known |= {path.relative_to(root) for path in (*lectures(root), *references(root))}
    pages = [Path("README.md"), STUDENTS_PAGE]
    while pages:
        known.add(page := pages.pop())
        if page.suffix == ".md" and (root / page).exists():
            targets = re.findall(r"\]\(([^)#\s]+)", (root / page).read_text("utf-8", "replace"))
            linked = {Path(os.path.normpath(page.parent / target)) for target in targets}
            pages += (linked & set(present)) - known
    return known
