"""Build the image in which a container runs a notebook, unless it is there already."""

import hashlib
import importlib.metadata
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from course_lib.classroom.errors import CourseError
from course_lib.classroom.running.caches import LIBRARY

PROJECT = "tree-ensembles-course"
REPOSITORY = "localhost/course-grader"
RECIPE = Path(__file__).parent / "Containerfile"
EXTRA = re.compile(r";.*\bextra ==.*")


def base_image() -> str:
    ours = f"python:{sys.version_info.major}.{sys.version_info.minor}-slim"
    return os.environ.get("COURSE_BASE_IMAGE") or ours


def built_image(engine: str) -> str:
    """The image's name, which changes with anything that goes into it."""
    base, files = base_image(), ingredients()
    sums = [(name, hashlib.sha256(content).hexdigest()) for name, content in files.items()]
    image = f"{REPOSITORY}:{hashlib.sha256(repr((base, sums)).encode()).hexdigest()[:16]}"
    if subprocess.run([engine, "image", "inspect", image], capture_output=True).returncode == 0:
        return image
    print(f"Building the grader's image from {base}. It can take minutes.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as context:
        for name, content in files.items():
            Path(context, name).parent.mkdir(parents=True, exist_ok=True)
            Path(context, name).write_bytes(content)
        # The machine's own network reaches whatever its package installers reach.
        options = ["--network", "host", "--build-arg", f"BASE={base}", "--tag", image]
        build = subprocess.run(
            [engine, "build", *options, context],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    if build.returncode:
        raise CourseError(
            f"{build.stdout[-2000:]}\nThe grader's image could not be built from {base}. Building "
            "needs the network. COURSE_BASE_IMAGE can name another base, with Debian and Python."
        )
    return image


def ingredients() -> dict[str, bytes]:
    """Every file that the builder is given, by its path."""
    requirements = _requirements()
    versions = sorted(f"{name}=={version}" for name, version in _versions(requirements).items())
    library = {
        path.relative_to(LIBRARY.parent).as_posix(): path.read_bytes()
        for path in sorted(LIBRARY.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    return library | {
        "Dockerfile": RECIPE.read_text(encoding="utf-8").encode(),  # the name that both look for
        "requirements.in": "\n".join(requirements).encode(),
        "versions.txt": "\n".join(versions).encode(),
    }


def _requirements() -> list[str]:
    """The project's dependencies, with those of its extras that are installed here."""
    declared = importlib.metadata.requires(PROJECT) or []
    return [EXTRA.sub("", line) for line in declared if not EXTRA.search(line) or _installed(line)]


def _versions(requirements: list[str]) -> dict[str, str]:
    """The versions here of those packages and of all that they need, as they computed the keys."""
    versions: dict[str, str] = {}
    pending = list(requirements)
    while pending:
        if (package := _installed(pending.pop())) and package.name not in versions:
            versions[package.name] = package.version
            pending += [line for line in package.requires or [] if not EXTRA.search(line)]
    return versions


def _installed(requirement: str) -> importlib.metadata.Distribution | None:
    try:
        return importlib.metadata.distribution(re.split(r"[^\w.-]", requirement)[0])
    except importlib.metadata.PackageNotFoundError:
        return None
