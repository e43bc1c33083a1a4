"""Where machine code is kept between runs, and how processes share it."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs

from course_lib.engine.source import source_digest

CONFIG: Any = numba.config
_LONGEST_WAIT = 120  # seconds: the other process may have been suspended


def _cache_folder() -> Path | None:
    """A folder for this exact engine, or None where nothing can be written.

    numba notices an edit only in a kernel's own file, and not in the files that it calls into.
    Naming the folder after all of the source makes every edit take effect.
    """
    version = source_digest() + ("-checked" if CONFIG.BOUNDSCHECK else "")
    folder = Path(CONFIG.CACHE_DIR or platformdirs.user_cache_dir("course_lib")) / version
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


CACHE_FOLDER = _cache_folder()


def compile_once(function: Callable, options: dict[str, Any]) -> Any:
    """`numba.njit`, with its machine code in our folder."""
    if CACHE_FOLDER is None:
        return numba.njit(**options)(function)
    users_folder, CONFIG.CACHE_DIR = CONFIG.CACHE_DIR, str(CACHE_FOLDER)
    try:
        kernel: Any = numba.njit(cache=True, **options)(function)
    finally:
        CONFIG.CACHE_DIR = users_folder
    load_or_compile = kernel.compile

    def compile_in_turn(signature: Any) -> Any:
        """If another process has begun, waiting for its result is quicker than starting afresh."""
        with ExitStack() as turn:
            if not is_compiled(kernel):
                from filelock import FileLock  # slow to import, and seldom needed

                lock = Path(kernel.stats.cache_path, f"{kernel.__name__}.lock")
                with suppress(OSError, NotImplementedError):  # without it, we only lose time
                    turn.enter_context(FileLock(lock, timeout=_LONGEST_WAIT))
            return load_or_compile(signature)

    kernel.compile = compile_in_turn
    return kernel


def is_compiled(kernel: Any) -> bool:
    """Whether its machine code is in memory or on disk."""
    if kernel.overloads or CACHE_FOLDER is None:
        return bool(kernel.overloads)
    files = f"*.{kernel.__name__}-*.py{sys.version_info.major}{sys.version_info.minor}*.nbc"
    return any(Path(kernel.stats.cache_path).glob(files))
