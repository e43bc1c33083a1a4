"""Choose how `course grade` confines submissions on this machine, and get that ready."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from course_lib.classroom.checking.key import Key
from course_lib.classroom.errors import CourseError
from course_lib.classroom.limits import Limits
from course_lib.classroom.running.confinement import Bubblewrap, Confinement, Local, Unavailable
from course_lib.classroom.running.containers import ENGINES, Container
from course_lib.classroom.running.process import Files
from course_lib.classroom.running.session import Grader
from course_lib.classroom.submissions.submission import Submission

CHOICES = """Your choices:
  - Install Docker or Podman, and start it: open Docker Desktop, or run `podman machine start`.
  - Use Gradescope: `course gradescope` builds the autograder.
  - Pass --unconfined. Submissions can then read the solutions, use the network, and read or
    change any file that you can."""


def choose_confinement(secrets: Iterable[Path]) -> Confinement:
    """Bubblewrap, which is the quickest, or else a container."""
    candidates: list[Callable[[], Confinement]] = [partial(Bubblewrap, secrets)]
    candidates += [partial(Container, engine) for engine in ENGINES]
    reasons = []
    for candidate in candidates:
        try:
            return candidate()
        except Unavailable as reason:
            reasons.append(f"  - {reason}")
    opening = "Submissions are other people's code, and they cannot be confined here:"
    raise CourseError("\n".join([opening, *reasons, CHOICES]))


def ready_grader(
    confinement: Confinement,
    limits: Limits,
    caches: Callable[[], Path | None],
    keys: Mapping[str, Key],
    data: Mapping[str, Files],
) -> Grader:
    """A grader that has nothing left to compile or to build."""
    if isinstance(confinement, Container):
        for name, key in keys.items():
            _rehearse(confinement, limits, key, data[name])
    if isinstance(confinement, Local):
        confinement.caches = caches()
    return Grader(confinement, limits)


def _rehearse(container: Container, limits: Limits, key: Key, files: Files) -> None:
    """The key was computed by another Python. If the two disagree, right answers would fail."""
    ample = Limits(max(limits.seconds, Limits.seconds), max(limits.megabytes, Limits.megabytes))
    cells = [{"cell_type": "code", "source": source} for source in key.solution]
    solution = Submission(json.dumps({"cells": cells}).encode())
    result = Grader(container, ample).grade(solution, key, files)
    if failures := [str(verdict) for verdict in result.verdicts if not verdict.is_correct]:
        opening = (
            f"The solution to {key.name} does not get full marks in the grader's container, so "
            "nobody was graded. If it needs another package, add that to the project's "
            "dependencies: `uv add NAME`."
        )
        raise CourseError("\n".join([opening, *result.remarks, *failures]))
