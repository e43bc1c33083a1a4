"""How the engine is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba.extending import register_jitable

from course_lib.engine.cache import CONFIG, compile_once

Function = TypeVar("Function", bound=Callable[..., Any])
Array = np.ndarray[Any, Any]

# numba tests every signed index for being negative; `array[at(i)]` spares it that.
at: Any = np.uintp
# Arithmetic that mixes signed and unsigned integers gives floats, so widen with this first.
signed: Any = np.int64

# Kernels allocate nothing, so they can do without numba's reference counting (`_nrt`).
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, so threads run it together."""
    if CONFIG.DISABLE_JIT:  # kernels divide by zero, and then ignore the result
        return np.errstate(all="ignore")(function)
    return compile_once(function, _OPTIONS)


def inner(function: Function) -> Function:
    """Compile a function that only kernels call, straight into its callers."""
    if CONFIG.DISABLE_JIT:
        return function
    # Unlike njit, this compiles once for all callers, whichever constants they pass.
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def unchecked(function: Any) -> Callable[..., Any]:
    """A kernel that has just been called, for more calls with arguments of the very same types.

    numba works out every argument's type at every call, which can take longer than a small tree.
    """
    # An OrderedDict's own `values` would hash every signature, which takes as long.
    versions: list = list(dict.values(getattr(function, "overloads", {})))
    return versions[0].entry_point if len(versions) == 1 else function


def compact(values: Any, dtype: Any = np.float64) -> Array:
    """The one kind of array that kernels take: any other kind would compile them again."""
    array = np.ascontiguousarray(values, dtype)
    return array if array.flags.carray else array.copy()
