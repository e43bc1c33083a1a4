"""The process in which a notebook runs. It gets code and inputs, and returns plain data.

Each request and each reply is one line of JSON. Nothing that this process says is trusted.
"""

import base64
import builtins
import contextlib
import gc
import json
import os
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any, BinaryIO

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course_lib.classroom.checking.attempt import (
    Attempt,
    attempt,
    guarded,
    refuse_input,
    repeatable_randomness,
)
from course_lib.classroom.checking.checker import Checker
from course_lib.classroom.checking.dependence import globals_of, names_used
from course_lib.classroom.limits import MAX_SCRATCH_BYTES, MEGABYTE
from course_lib.classroom.running.bridge import SolutionEnd, StudentEnd


class Shell(InteractiveShell):
    """IPython with nobody watching."""

    @classmethod
    def start(cls) -> "Shell":
        config = Config()
        config.HistoryManager.enabled = False
        config.DisplayFormatter.active_types = ["text/plain"]
        return cls.instance(config=config)

    def _do_nothing(self, *args: Any, **kwargs: Any) -> None:
        pass

    showtraceback = showsyntaxerror = showindentationerror = enable_gui = _do_nothing
    init_virtualenv = _do_nothing

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"

    def ask_exit(self) -> None:
        sys.exit()


class Worker:
    """Each public method but `pause` is a request that the grader can make."""

    def __init__(self, requests: BinaryIO, replies: BinaryIO, request_id: str) -> None:
        self._requests, self._replies, self._request_id = requests, replies, request_id
        self._shell = Shell.start()
        self._variables = self._shell.user_ns
        self._reported: dict[str, Any] = {}
        self._answers: list[str] = []
        self._stops: list[str] = []
        Checker.in_place_of_checks = self._at_check

    def pause(self, result: Any) -> Any:
        """Hand the grader a result, and serve its requests until it says to resume."""
        outcome = Attempt(result, "paused")
        while True:
            reply = {"id": self._request_id} | vars(outcome)
            self._replies.write(json.dumps(reply).encode() + b"\n")
            self._replies.flush()
            if not (line := self._requests.readline()):
                os._exit(0)  # without waiting for the student's threads
            request = json.loads(line)
            self._request_id = request.pop("id")
            ((action, arguments),) = request.items()
            if action == "resume":
                return arguments
            outcome = getattr(self, action)(*arguments)

    def run(self, source: str, answers: list[str], stops: list[str]) -> Attempt:
        """Run a cell, pausing at the checks of the questions in `stops`."""
        self._answers, self._stops = answers, stops
        outcome = guarded(lambda: self._shell.run_cell(source, store_history=True).raise_error())
        outcome.result = self._report()
        return outcome

    def _at_check(self, question: str) -> None:
        if question in self._stops:
            self._stops = self.pause(self._report() | {"check": question})

    def _report(self) -> dict[str, Any]:
        """The names that were set since the last report, and the names that each answer uses."""
        before, now = self._reported, dict(self._variables)
        self._reported = now
        answers = [name for name in self._answers if callable(now.get(name))]
        return {
            "set": [name for name in now if name not in before or before[name] is not now[name]],
            "uses": {name: sorted(names_used(now[name])) for name in answers},
        }

    def ask(self, name: str, replaced: list[str], *case: Any) -> Attempt:
        """Try an answer on one case, with the solution standing in for some other functions."""
        self._stops = []  # an answer may itself call `check`
        answer = self._variables.get(name)
        if not callable(answer):
            return Attempt(None, "unanswered", f"The notebook defines no function `{name}`.")
        if not replaced:
            return attempt(answer, *case)
        end, variables = StudentEnd(self.pause), globals_of(answer) or self._variables
        stand_ins = {other: end.stand_in(other) for other in replaced}
        originals = {other: variables[other] for other in replaced if other in variables}
        variables.update(stand_ins)
        try:
            return attempt(answer, *case)
        finally:
            variables.update(originals)

    def stand_in(self, names: list[str]) -> Attempt:
        """In the solution's process: take calls to these functions from a student's."""
        return guarded(SolutionEnd(self.pause, {n: self._variables[n] for n in names}).listen)


def _restrict(megabytes: int, seconds: float) -> None:
    """The kernel's limits, where there are any. The grader watches from outside as well."""
    if sys.platform != "linux":
        return
    import resource

    with contextlib.suppress(OSError):  # if memory runs out, Linux ends this and not the grader
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")
    for kind, limit in (
        (resource.RLIMIT_DATA, megabytes * MEGABYTE),
        (resource.RLIMIT_FSIZE, MAX_SCRATCH_BYTES),
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_CPU, int(600 + 50 * seconds)),  # in case the grader itself is killed
    ):
        hard = resource.getrlimit(kind)[1]
        if hard == resource.RLIM_INFINITY or limit < hard:
            resource.setrlimit(kind, (limit, limit))


def main() -> None:
    # Keep the pipes to ourselves, so that nothing a student prints is taken for a reply.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    settings = json.loads(requests.readline())
    if settings["caches"]:
        shutil.copytree(settings["caches"], "caches")
    for name, content in settings.pop("files").items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(base64.b64decode(content))
    worker = Worker(requests, replies, settings["id"])
    _restrict(settings["megabytes"], settings["seconds"])
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)

    # As in a kernel, the notebook's own modules come after Python's and before installed ones.
    installed = (n for n, entry in enumerate(sys.path) if entry.endswith("-packages"))
    sys.path.insert(next(installed, len(sys.path)), "")
    vars(builtins).update(input=refuse_input)
    warnings.simplefilter("ignore")
    gc.set_threshold(20_000)  # importing pandas would otherwise set off hundreds of collections
    with repeatable_randomness():
        worker.pause(None)
