"""The exercises of a student copy: blank notebooks, their data and their self-checks."""

import filecmp
import importlib.metadata
import shutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import nbformat

from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.authoring import Checks
from course_lib.classroom.exercises.build import exercise_names, load_checks
from course_lib.classroom.exercises.generate import PUBLIC_FOLDER, public_key_text
from course_lib.classroom.material import LIBRARY
from course_lib.classroom.releases.edition import digest


def write_exercises(
    solutions: Path,
    names: list[str],
    draft: Path,
    earlier: Path,
    earlier_sources: Mapping[str, str],
    report: Callable[[str], object],
) -> dict[str, str]:
    """Generate them afresh: the instructor may have tried out answers in exercises/.

    Making a self-check runs the solution and every known mistake, so the `earlier` copy's is kept
    if nothing that it was made from has changed. Return a digest of those sources, for each set.
    """
    for folder in ("exercises", PUBLIC_FOLDER):
        (draft / folder).mkdir(parents=True)
    sets = {name: load_checks(solutions, name) for name in names}
    place_data(sets.values(), draft / "exercises")
    shared, sources = _shared_sources(solutions), {}
    for number, (name, checks) in enumerate(sets.items(), 1):
        own = [checks.notebook.path, solutions / "checks" / f"{name}.py"]
        sources[name] = _digest_of([*own, *checks.data_files().values()], shared)
        key = PUBLIC_FOLDER / f"{name}.json"
        if sources[name] == earlier_sources.get(name) and (earlier / key).exists():
            shutil.copyfile(earlier / key, draft / key)
        else:
            report(f"Making the self-check of {name} ({number} of {len(sets)})")
            (draft / key).write_text(public_key_text(checks), "utf-8")
        nbformat.write(checks.blank(), draft / "exercises" / f"{name}.ipynb")
    return sources


def _shared_sources(solutions: Path) -> str:
    """A digest of what any set may run: the library, the packages and the instructor's modules."""
    keys = LIBRARY.parent / PUBLIC_FOLDER
    library = [p for p in LIBRARY.rglob("*") if p.parent != keys and "__pycache__" not in p.parts]
    names = exercise_names(solutions)
    modules = [path for path in solutions.rglob("*.py") if path.stem not in names]
    packages = sorted(f"{each.name} {each.version}" for each in importlib.metadata.distributions())
    return _digest_of(sorted(filter(Path.is_file, [*library, *modules])), repr(packages))


def _digest_of(files: Iterable[Path], other: str) -> str:
    return digest(repr([other, *(digest(path.read_bytes()) for path in files)]).encode())


def place_data(sets: Iterable[Checks], folder: Path) -> list[Path]:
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
