"""The first small trees on a machine, which need not wait for the compiler.

The grower takes a hundred times longer to compile than Python takes to grow such a tree. So until
there is machine code, the same source runs as Python, to the same bits, for a few seconds in all.
"""

import time
from typing import Any

import numpy as np

from course_lib.engine.cache import CONFIG, is_compiled
from course_lib.engine.growth.main_loop import grow
from course_lib.engine.growth.team import Team

_MOST_CELLS = 20_000


class _Deadline:
    """Stands in for the `stop` that the grower watches."""

    def __init__(self, end: float) -> None:
        self._end = end

    def __getitem__(self, index: int) -> bool:
        return time.perf_counter() > self._end


class ColdStart:
    def __init__(self, seconds: float) -> None:
        self.seconds_left = seconds

    def takes(self, n_cells: int) -> bool:
        is_small = n_cells <= _MOST_CELLS and self.seconds_left > 0
        return is_small and not CONFIG.DISABLE_JIT and not is_compiled(grow)

    def grow(self, *arguments: Any) -> tuple[int, int]:
        """Like the kernel. It stops when the time is used up, and the kernel then starts again."""
        start = time.perf_counter()
        stop: Any = _Deadline(start + self.seconds_left)
        watchful = (a._replace(stop=stop) if isinstance(a, Team) else a for a in arguments)
        with np.errstate(all="ignore"):  # kernels divide by zero, and then ignore the result
            result = grow.py_func(*watchful)  # type: ignore[attr-defined]
        self.seconds_left -= time.perf_counter() - start
        return result


COLD_START = ColdStart(seconds=3.0)
