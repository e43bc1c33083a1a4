"""Compile the engine and list the fonts once, so that no submission spends its time on them."""

import hashlib
import importlib
import importlib.metadata
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs

import course_lib
from course_lib.classroom.errors import CourseError
from course_lib.engine.source import source_files

LIBRARY = Path(course_lib.__file__).resolve().parent
IMAGE_CACHES = Path("/opt/course/cache")
ANY_PROCESSOR = {"NUMBA_CPU_NAME": "generic"}
# Importing these writes their bytecode, which a confined process could not do.
COMMON_IMPORTS = (
    "course_lib.plots",
    "course_lib.datasets",
    "matplotlib.pyplot",
    "scipy.stats",
    "sklearn.ensemble",
    "sklearn.inspection",
    "sklearn.model_selection",
)


def warm_caches() -> Path:
    """A folder of caches. Each submission gets a private copy of it."""
    # numba's cache is tied to each source file's path and time of change.
    state = [(str(path), path.stat().st_mtime_ns) for path in source_files()]
    versions = [importlib.metadata.version(name) for name in ("numba", "matplotlib")]
    conditions = state, versions, sys.executable, sys.version, _processor()
    digest = hashlib.sha256(repr(conditions).encode()).hexdigest()[:16]
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("course_lib"))
    folder = root.resolve() / f"grading-{digest}"
    if not folder.is_dir():
        _compile(folder, {})
    return folder


def fill_image() -> None:
    """Make the caches of an image, which may be run on another processor than it is built on."""
    for path in source_files():
        # An image keeps only whole seconds, and numba would take the rounding for a change.
        seconds = int(path.stat().st_mtime)
        os.utime(path, (seconds, seconds))
    _compile(IMAGE_CACHES, ANY_PROCESSOR)


def _compile(folder: Path, settings: dict[str, str]) -> None:
    print("Getting ready to run notebooks. This happens once.", file=sys.stderr)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch).resolve() / "caches"
        # A submission has none of the user's settings, and would miss code compiled with them.
        environment = {
            name: value
            for name, value in os.environ.items()
            if name == "NUMBA_CACHE_DIR" or not name.startswith("NUMBA_")
        } | {"MPLCONFIGDIR": str(draft / "matplotlib"), "MPLBACKEND": "agg", "IPYTHONDIR": scratch}
        environment |= settings
        command = [sys.executable, "-m", __name__, str(draft / "numba")]
        run = subprocess.run(
            command, env=environment, cwd=LIBRARY.parent, capture_output=True, errors="replace"
        )
        if run.returncode:
            raise CourseError(f"course_lib does not compile:\n{run.stderr[-2000:]}")
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # otherwise another run has just made it
                raise


def _processor() -> tuple[str, str, str]:
    """What numba compiles for. An image or a home folder may be shared by several machines."""
    from llvmlite import binding

    try:
        features = binding.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every system
        features = ""
    return binding.get_process_triple(), binding.get_host_cpu_name(), features


def _fill(numba_folder: Path) -> None:
    from course_lib.classroom.running.worker import Shell
    from course_lib.engine import cache, warm_up

    warm_up()
    Shell.start().run_line_magic("time", "pass")  # IPython imports much of itself late
    for name in course_lib.__all__:
        getattr(course_lib, name)
    for module in COMMON_IMPORTS:
        importlib.import_module(module)
    if compiled := cache.CACHE_FOLDER:
        shutil.copytree(compiled, numba_folder / compiled.name)


if __name__ == "__main__":
    _fill(Path(sys.argv[1]))
