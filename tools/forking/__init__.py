"""Start Jupyter kernels as forks of one process that has imported the large libraries.

Those imports take longer than most exercises do. Each kernel still imports course_lib for itself.
"""

import multiprocessing
import os
import sys
import threading
from contextlib import AbstractContextManager, nullcontext
from multiprocessing.connection import Connection
from typing import Any
from unittest import mock


def forked_kernels() -> AbstractContextManager:
    if sys.platform != "linux":  # Windows cannot fork, and on macOS it is not safe
        return nullcontext()
    return mock.patch("jupyter_client.provisioning.local_provisioner.launch_kernel", _launch)


def _launch(command: list[str], env: dict[str, str], cwd: str, **_: Any) -> mock.Mock:
    """Like jupyter_client's own, it returns what passes for a `Popen`."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([f"{__name__}.libraries"])
    ours, theirs = context.Pipe()
    options = command[command.index("-f") :]
    kernel = context.Process(target=_serve, args=(options, env, cwd, theirs))
    kernel.start()
    theirs.close()
    ours.recv()  # until it has a process group of its own, which Jupyter will kill
    process = mock.Mock(pid=kernel.pid, wait=kernel.join, kill=kernel.kill)
    process.poll = lambda: kernel.exitcode
    return process


def _serve(options: list[str], env: dict[str, str], cwd: str, started: Connection) -> None:
    from ipykernel.kernelapp import IPKernelApp

    os.setsid()
    started.send(None)
    os.environ.update(env)
    os.chdir(cwd)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    IPKernelApp.launch_instance(options)
    os._exit(0)  # a fork skips the exit handlers that would stop the kernel's threads


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
