"""Where the course's notebooks and exercises are."""

from pathlib import Path

import course_lib

LIBRARY = Path(course_lib.__file__).parent
# A wheel carries them inside the package; a checkout has them beside it.
IS_CHECKOUT = not (LIBRARY / "material").is_dir()
MATERIAL = LIBRARY.parent if IS_CHECKOUT else LIBRARY / "material"


def lectures(course: Path) -> list[Path]:
    """The lectures of a course folder, in order. Scratch notebooks have no number."""
    return sorted((course / "notebooks").glob("[0-9][0-9]_*.ipynb"))


def references(course: Path) -> list[Path]:
    """The notebook of terms, notation and algorithms that the lectures link to, if it is there."""
    return sorted((course / "notebooks").glob("reference.ipynb"))


def exercises(course: Path) -> list[Path]:
    """The exercise notebooks of a course folder, each followed by the data files that it reads."""
    # Imported here, so that opening the course's command line does not load numpy.
    from course_lib.classroom.checking.key import public_key, public_names

    files = []
    for notebook in sorted((course / "exercises").glob("[0-9][0-9]_*.ipynb")):
        data = public_key(notebook.stem).data if notebook.stem in public_names() else {}
        files += [notebook, *(notebook.parent / name for name in data)]
    return [path for path in dict.fromkeys(files) if path.exists()]
