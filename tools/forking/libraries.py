"""Importing this makes a process ready to be forked into kernels."""

import gc
import importlib
import os

os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"  # as a kernel sets it
gc.set_threshold(50_000)
for name in ("ipykernel.kernelapp", "matplotlib.figure", "pandas", "sklearn.ensemble"):
    importlib.import_module(name)
importlib.import_module("numba.core.registry").cpu_target.target_context.refresh()
gc.freeze()
