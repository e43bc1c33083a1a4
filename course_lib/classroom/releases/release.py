"""Write or refresh a student copy of the repository: `course release`."""

import filecmp
import os
import re
import shutil
import tempfile
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path

import nbformat

from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.authoring import Checks
from course_lib.classroom.exercises.build import load_checks, select_names
from course_lib.classroom.exercises.generate import PUBLIC_FOLDER, public_key_text
from course_lib.classroom.exercises.notebook import BEGIN
from course_lib.classroom.material import lectures, references
from course_lib.classroom.releases.colab import Address, adapt
from course_lib.classroom.releases.edition import Edition, digest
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
LINK = re.compile(r"(?<!!)\[([^\]]+)\]\((?!\w+:|#)([^)#\s]+)[^)]*\)")


def release(
    solutions: Path,
    target: Path,
    wanted: list[str],
    through: str | None = None,
    url: str | None = None,
) -> list[str]:
    """Copy the course into a folder, with blank exercises: those wanted, or all.

    Return the lines that say where it stops, and which files were left out as unknown.
    """
    root, target = solutions.parent, target.resolve()
    before = _earlier_release(target)
    if any(target.is_relative_to(root / name) for name in (*FOLDERS, "exercises", solutions.name)):
        raise CourseError(f"{target} is inside a folder of the course. Choose another.")
    if not all((root / name).exists() for name in ("course_lib", "pyproject.toml")):
        raise CourseError(f"{solutions} is not inside the course's repository.")
    through = _last_lecture(root, through or before.through)
    url = url or before.url
    address = Address.parse(url) if url else None
    names = [name for name in select_names(solutions, wanted) if not _is_after(name, through)]
    files, notes = _choose_files(root)
    files = [p for p in files if p.parts[0] != "notebooks" or not _is_after(p.parts[1], through)]
    if through:
        notes.insert(0, f"It stops after lecture {through}, until you give another --through.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, "course")
        for path in files:
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / path, draft / path)
        _write_exercises(solutions, names, draft)
        if address:
            _adapt_for_colab(draft, address)
        _write_readme(draft, address)
        _refuse_solutions(draft)
        _unlink_what_is_missing(draft)
        _put_in_place(draft, target, before, through, url)
    return notes


def _earlier_release(target: Path) -> Edition:
    """What was released into the folder before. Refuse one that holds anybody's work."""
    before = Edition.read(target) if target.is_dir() else None
    if before is None or not before.released:
        if target.exists() and (not target.is_dir() or {*os.listdir(target)} - {".git"}):
            raise CourseError(f"{target} is not empty, and is no earlier copy. Choose another.")
        return Edition()
    present = [name for name in before.files if (target / name).exists()]
    if edited := [n for n in present if digest((target / n).read_bytes()) != before.files[n]]:
        raise CourseError(
            f"These files in {target} were changed after the release: {', '.join(edited)}. Make "
            "any change that you want to keep in the repository, delete them, and release again."
        )
    return before


def _last_lecture(root: Path, number: str | None) -> str | None:
    numbers = [lecture.name[:2] for lecture in lectures(root)]
    if number and number.zfill(2)[:3].rstrip("_") not in numbers:
        raise CourseError(f"There is no lecture {number}. Choose from {', '.join(numbers)}.")
    return number and number.zfill(2)[:2]


def _is_after(name: str, through: str | None) -> bool:
    return bool(through and name[:2].isdigit() and name[:2] > through)


def _put_in_place(
    draft: Path, target: Path, before: Edition, through: str | None, url: str | None
) -> None:
    """Only the course's files are touched, so the copy may be a git repository of its own."""
    paths = {p.relative_to(draft).as_posix(): p for p in draft.rglob("*") if p.is_file()}
    edition = Edition.of({name: path.read_bytes() for name, path in paths.items()})
    if taken := [name for name in paths if name not in before.files and (target / name).exists()]:
        raise CourseError(f"{target} has its own {', '.join(taken)}. Move it, and release again.")
    is_same = edition.files == before.files
    now = datetime.now(UTC).isoformat(" ", "milliseconds")
    edition.released = before.released if is_same else now
    edition.through, edition.url = through, url
    for name, path in paths.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(path, target / name)
    for name in before.files.keys() - paths.keys():
        (target / name).unlink(missing_ok=True)
    edition.write(target)


def _choose_files(root: Path) -> tuple[list[Path], list[str]]:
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
            targets = re.findall(r"\]\(([^)#\s]+)", (root / page).read_text(encoding="utf-8"))
            linked = {Path(os.path.normpath(page.parent / target)) for target in targets}
            pages += (linked & set(present)) - known
    return known


def place_data(sets: list[Checks], folder: Path) -> list[Path]:
    """Put the sets' data files beside the exercises in `folder`, and return those written."""
    originals: dict[str, Path] = {}
    for checks in sets:
        for name, path in checks.data_files().items():
            if not filecmp.cmp(originals.setdefault(name, path), path, shallow=False):
                raise CourseError(f"{originals[name]} and {path} would both be {name}. Rename one.")
    written = []
    for name, path in originals.items():
        if not (copy := folder / name).exists() or not filecmp.cmp(path, copy, shallow=False):
            copy.parent.mkdir(parents=True, exist_ok=True)
            written.append(shutil.copyfile(path, copy))
    return written


def _write_exercises(solutions: Path, names: list[str], draft: Path) -> None:
    """Generate them afresh: the instructor may have tried out answers in exercises/."""
    for folder in ("exercises", PUBLIC_FOLDER):
        (draft / folder).mkdir(parents=True)
    sets = [load_checks(solutions, name) for name in names]
    place_data(sets, draft / "exercises")
    for name, checks in zip(names, sets, strict=True):
        nbformat.write(checks.blank(), draft / "exercises" / f"{name}.ipynb")
        (draft / PUBLIC_FOLDER / f"{name}.json").write_text(public_key_text(checks), "utf-8")


def _adapt_for_colab(draft: Path, address: Address) -> None:
    names = [path.relative_to(draft).as_posix() for path in sorted(draft.glob("*/*.ipynb"))]
    for name in names:
        notebook = nbformat.read(draft / name, as_version=4)
        adapt(notebook, name, address, names)
        nbformat.write(notebook, draft / name)


def _write_readme(draft: Path, address: Address | None) -> None:
    """The students' page and the lectures. The repository's README speaks to its owner."""
    page = (draft / STUDENTS_PAGE).read_text(encoding="utf-8")
    page = LINK.sub(lambda found: found[0].replace("](", "](docs/"), page.partition("\n")[2])
    lines = ["# Tree ensembles", page, "## The lectures", "", "| Lecture | Exercise |", "|---|---|"]

    def link(label: str, name: str) -> str:
        on_colab = f" ([Colab]({address.on_colab(name)}))" if address else ""
        return f"[{label}]({name}){on_colab}" if (draft / name).exists() else ""

    for lecture in lectures(draft):
        title = nbformat.read(lecture, as_version=4).cells[0].source.partition("\n")[0].lstrip("# ")
        exercise = link(lecture.stem, f"exercises/{lecture.name}")
        lines.append(f"| {link(title, f'notebooks/{lecture.name}')} | {exercise} |")
    for path in references(draft):
        lines += [
            "",
            f"Terms and algorithms are in {link('the reference', f'notebooks/{path.name}')}.",
        ]
    (draft / "README.md").write_text("\n".join([*lines, ""]), encoding="utf-8", newline="\n")


def _refuse_solutions(draft: Path) -> None:
    for path in draft.rglob("*"):
        if path.is_file() and BEGIN.encode() in path.read_bytes():
            raise CourseError(f"{path.relative_to(draft)} holds a solution. Move it and try again.")


def _unlink_what_is_missing(draft: Path) -> None:
    """Turn links to the instructor's files into plain words."""
    for page in (
        draft / "README.md",
        *(p for name in FOLDERS for p in (draft / name).rglob("*.md")),
    ):
        text = page.read_text(encoding="utf-8")
        for link in LINK.finditer(text):
            if not (page.parent / link[2]).exists():
                text = text.replace(link[0], link[1])
        page.write_text(text, encoding="utf-8", newline="\n")
