"""Talk to one submission's process, and stop it when it passes a limit."""

import base64
import contextlib
import json
import os
import secrets
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import psutil

from course_lib.classroom.checking.attempt import Attempt
from course_lib.classroom.checking.matching import shorten
from course_lib.classroom.errors import CourseError
from course_lib.classroom.limits import MAX_PROCESSES, MAX_RESULT_BYTES, MEGABYTE, Limits
from course_lib.classroom.running.confinement import Local

POLL_SECONDS = 0.1
CENSUS_SECONDS = 1  # finding child processes means reading all of the machine's
START_SECONDS = 120
# Windows and macOS report a sleeping process as running, so there the wall clock ends a long sleep.
WALL_CLOCK_FACTOR = 200 if sys.platform == "linux" else 10
BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
PROBLEMS = ("", "unanswered", "library", "error", "memory", "output", "paused")
CRASHED = "Python crashed or was made to exit, as a dead kernel is."

Files = Mapping[str, Path | bytes]  # by their paths in the notebook's working folder


class Cancelled(Exception):
    """The instructor has interrupted grading."""


def encoded(files: Files) -> dict[str, str]:
    contents = {n: f if isinstance(f, bytes) else f.read_bytes() for n, f in files.items()}
    return {name: base64.b64encode(content).decode() for name, content in contents.items()}


def failure_to_start(detail: str, errors: bytes) -> CourseError:
    reason = errors.decode(errors="replace")[-2000:]
    return CourseError(f"Python did not start for a submission. {detail}\n{reason}")


class Process:
    """A worker. Its clock counts computing and sleeping, but not waiting for a busy processor."""

    def __init__(
        self, confinement: Local, limits: Limits, files: Files, cancel: threading.Event
    ) -> None:
        self.limits, self.cancel = limits, cancel
        self._scratch = tempfile.TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True)
        popen: Any = confinement.start(Path(self._scratch.name))
        self._popen = popen
        self._family = [psutil.Process(self._popen.pid)]
        self._computing = self._sleeping = self._next_census = self._next_reading = 0.0
        self._exchange = threading.Thread()
        self.alive = True
        caches = confinement.caches and str(confinement.caches)
        settings = asdict(limits) | {"files": encoded(files), "caches": caches}
        outcome = self._await_reply(settings, START_SECONDS)
        if outcome.problem != "paused":  # no student's code has run, so this must not become a mark
            self._kill()
            reason = popen.stderr.read()
            self.close()
            raise failure_to_start(outcome.detail or outcome.problem, reason)
        self._find_family()

    def clock(self) -> float:
        """The seconds charged so far."""
        total, self._next_reading = 0.0, time.monotonic() + POLL_SECONDS
        for member in self._family:
            with contextlib.suppress(psutil.Error):
                total += sum(member.cpu_times()[:4])
        self._computing = max(self._computing, total)
        return self._computing + self._sleeping

    def request(self, message: dict[str, Any], deadline: float) -> Attempt:
        """The worker's reply. If a limit is passed or the worker fails, it is closed."""
        outcome = self._await_reply(message, deadline)
        if outcome.problem == "memory":
            outcome.detail = (
                f"It needed more than the {self.limits.megabytes} MB of memory allowed."
            )
        if outcome.problem in ("time", "memory", "crash"):
            self.close()
        return outcome

    def _await_reply(self, message: dict[str, Any], deadline: float) -> Attempt:
        request_id = secrets.token_hex(8)
        lines: list[bytes] = []

        def exchange() -> None:
            with contextlib.suppress(OSError, ValueError):
                self._popen.stdin.write(json.dumps(message | {"id": request_id}).encode() + b"\n")
                self._popen.stdin.flush()
                lines.append(self._popen.stdout.readline(MAX_RESULT_BYTES))

        if time.monotonic() > self._next_reading:  # a reading takes longer than a quick reply
            self.clock()
        if (left := deadline - self._computing - self._sleeping) < 0:
            return Attempt(None, "time")
        give_up = time.monotonic() + WALL_CLOCK_FACTOR * max(left, 1)
        self._exchange = threading.Thread(target=exchange, daemon=True)
        self._exchange.start()
        while True:
            if self.cancel.is_set():
                self.close()
                raise Cancelled
            self._exchange.join(POLL_SECONDS)
            if not self._exchange.is_alive():
                return self._read(b"".join(lines), request_id)
            if breach := self._breach(deadline if time.monotonic() < give_up else -1):
                return breach

    def _find_family(self) -> None:
        self._next_census = time.monotonic() + CENSUS_SECONDS
        with contextlib.suppress(psutil.Error):
            self._family[1:] = self._family[0].children(recursive=True)

    def _breach(self, deadline: float) -> Attempt | None:
        if time.monotonic() > self._next_census:
            self._find_family()
        memory, busy = 0, False
        for member in self._family:
            with contextlib.suppress(psutil.Error):
                memory += member.memory_info().rss
                busy |= any(status in BUSY for status in _statuses(member))
        if not busy:
            self._sleeping += POLL_SECONDS
            self._find_family()  # it may be waiting for a new child
        if memory > self.limits.megabytes * MEGABYTE:
            return Attempt(None, "memory")
        if len(self._family) > MAX_PROCESSES:
            return Attempt(None, "crash", f"It started more than {MAX_PROCESSES} processes.")
        return Attempt(None, "time") if self.clock() > deadline else None

    def _read(self, line: bytes, request_id: str) -> Attempt:
        if not line:
            return Attempt(None, "crash", CRASHED)
        if len(line) >= MAX_RESULT_BYTES:
            self.close()
            return Attempt(None, "output", f"Its result is over {MAX_RESULT_BYTES // MEGABYTE} MB.")
        with contextlib.suppress(ValueError, RecursionError, KeyError, TypeError):
            reply = json.loads(line)
            if reply["id"] == request_id and reply["problem"] in PROBLEMS:
                return Attempt(
                    reply["result"], reply["problem"], shorten(str(reply["detail"]), 900)
                )
        return Attempt(None, "crash", "It wrote to the grader's own channel.")

    def _kill(self) -> None:
        self._find_family()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self._popen.pid, signal.SIGKILL)
        for member in self._family:
            with contextlib.suppress(psutil.Error):
                member.kill()

    def close(self) -> None:
        if not self.alive:
            return
        self.alive = False
        self._kill()
        self._popen.wait()
        if self._exchange.is_alive():
            self._exchange.join(1)
        if not self._exchange.is_alive():  # closing a pipe that is being read would block
            for pipe in (self._popen.stdin, self._popen.stdout, self._popen.stderr):
                with contextlib.suppress(OSError):
                    pipe.close()
        self._scratch.cleanup()


def _statuses(process: psutil.Process) -> list[str]:
    """The state of each thread. On Linux a process's own is only that of its first thread."""
    if sys.platform != "linux":
        return [process.status()]
    return [psutil.Process(thread.id).status() for thread in process.threads()]
