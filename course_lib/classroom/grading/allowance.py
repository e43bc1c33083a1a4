"""Limits that fit inside Gradescope's defaults: half a processor, 768 MB and ten minutes."""

import contextlib
import threading
import time
from pathlib import Path

import psutil

from course_lib.classroom.limits import MEGABYTE, Limits
from course_lib.classroom.running.confinement import Confinement
from course_lib.classroom.running.session import Grader

DEFAULT_MEGABYTES = 768
SPARE_MEGABYTES = 32
MEMORY_FILES = [
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
]
USABLE_SHARE = 0.9  # of the time-out, at which the whole submission would score 0
HALVING_SHARE = 0.2
MAX_HALVINGS = 2


def fitting_grader(confinement: Confinement, minutes: float) -> Grader:
    """A grader that hurries as the time passes, and is cancelled before it has run out."""
    room = container_megabytes() - psutil.Process().memory_info().rss // MEGABYTE - SPARE_MEGABYTES
    limits, started = Limits(megabytes=min(room, Limits.megabytes)), time.monotonic()

    def pace() -> float:
        """Endless loops would otherwise use up the time of the answers that come after them."""
        share = (time.monotonic() - started) / (60 * minutes)
        return limits.seconds / 2 ** min(share // HALVING_SHARE, MAX_HALVINGS)

    grader = Grader(confinement, limits, pace=pace)
    alarm = threading.Timer(USABLE_SHARE * 60 * minutes, grader.cancel.set)
    alarm.daemon = True
    alarm.start()
    return grader


def container_megabytes() -> int:
    """What the instructor has chosen in Gradescope, or its default where that cannot be read."""
    for path in MEMORY_FILES:
        with contextlib.suppress(OSError, ValueError):
            if (limit := int(path.read_bytes())) <= psutil.virtual_memory().total:
                return limit // MEGABYTE
    return DEFAULT_MEGABYTES
