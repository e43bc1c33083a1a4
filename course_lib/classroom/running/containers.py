"""Run a submission's process in a container of its own, with Docker or Podman.

Nothing is mounted, and all that passes goes through standard input and output. So the engine may be
in a virtual machine, as it is on macOS and Windows.
"""

import contextlib
import json
import shutil
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import asdict
from functools import cached_property
from typing import Any

from course_lib.classroom.checking.attempt import Attempt
from course_lib.classroom.errors import CourseError
from course_lib.classroom.limits import MAX_SCRATCH_BYTES, MAX_THREADS, MEGABYTE, Limits
from course_lib.classroom.running.confinement import Confinement, Local, Unavailable
from course_lib.classroom.running.image import built_image
from course_lib.classroom.running.process import (
    CRASHED,
    POLL_SECONDS,
    Cancelled,
    Files,
    Process,
    encoded,
    failure_to_start,
)

ENGINES = ("podman", "docker")
ENGINE_SECONDS = 60  # for an engine to answer, or to remove a container
RELAY_BYTES = 256 * MEGABYTE
# The relay needs these to start another user's process, to stop it and to clear up after it.
CAPABILITIES = ("SETUID", "SETGID", "CHOWN", "DAC_OVERRIDE", "KILL")


class Container(Confinement):
    """No network, no other processes, and no files but the image's."""

    def __init__(self, engine: str) -> None:
        self.name = engine
        program = shutil.which(engine)
        if program is None:
            raise Unavailable(f"{engine} is not installed.")
        self.program = program
        self.check_engine()

    def check_engine(self) -> None:
        """The client alone can do nothing, and listing containers needs the engine."""
        command = [self.program, "ps", "--quiet"]
        try:
            run = subprocess.run(command, capture_output=True, timeout=ENGINE_SECONDS)
        except subprocess.TimeoutExpired:
            raise Unavailable(f"{self.name} is installed, but does not answer.") from None
        if run.returncode:
            said = run.stderr.decode(errors="replace").strip()
            raise Unavailable(f"{self.name} is installed, but reaches no engine ({said}).")

    @cached_property
    def image(self) -> str:
        return built_image(self.program)

    def command(self, limits: Limits) -> list[str]:
        # The engine's limits are a backstop to the relay's. Files in memory count towards them.
        memory = limits.megabytes * MEGABYTE + 2 * MAX_SCRATCH_BYTES + RELAY_BYTES
        return [
            *(self.program, "run", "--rm", "--interactive", "--pull=never", "--log-driver=none"),
            *("--network=none", "--read-only", "--security-opt=no-new-privileges", "--user=0"),
            *("--cap-drop=ALL", *(f"--cap-add={name}" for name in CAPABILITIES)),
            *(f"--memory={memory}", f"--memory-swap={memory}", f"--pids-limit={MAX_THREADS}"),
            f"--tmpfs=/tmp:exec,mode=1777,size={MAX_SCRATCH_BYTES}",
            f"--shm-size={MAX_SCRATCH_BYTES}",
            *("--entrypoint=python", self.image, "-m", "course_lib.classroom.running.relay"),
        ]


class ContainedProcess:
    """Stands for the `Process` that the relay holds inside a container."""

    def __init__(
        self, container: Container, limits: Limits, files: Files, cancel: threading.Event
    ) -> None:
        self.limits, self.cancel, self._container = limits, cancel, container
        self._clock, self.alive = 0.0, True
        self._exchanges = ThreadPoolExecutor(1)
        with tempfile.TemporaryFile() as errors:  # a pipe that nobody reads could fill up
            # Ctrl-C must reach the grader alone: a container that it ended would count as a crash.
            self._popen: Any = subprocess.Popen(
                container.command(limits),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            if self._exchange([asdict(limits), encoded(files)]) is None:
                errors.seek(0)
                raise failure_to_start(f"It was to run in {container.name}.", errors.read())

    def clock(self) -> float:
        return self._clock

    def request(self, message: dict[str, Any], deadline: float) -> Attempt:
        if not self.alive:
            return Attempt(None, "crash", CRASHED)
        if outcome := self._exchange([message, deadline]):
            return outcome
        try:
            self._container.check_engine()
        except Unavailable as reason:  # no fault of the notebook's, so it must not become a mark
            raise CourseError(f"Grading stopped: {reason} Run the command again.") from None
        return Attempt(None, "crash", CRASHED)

    def _exchange(self, request: list[Any]) -> Attempt | None:
        """The relay's reply, or None if the container has gone."""

        def talk() -> Any:
            self._popen.stdin.write(json.dumps(request).encode() + b"\n")
            self._popen.stdin.flush()
            return json.loads(self._popen.stdout.readline())

        reply = self._exchanges.submit(talk)
        try:
            while not self.cancel.is_set():
                if wait([reply], POLL_SECONDS).done:
                    fields, self._clock, is_alive = reply.result()
                    if not is_alive:
                        self.close()
                    return Attempt(**fields)
            raise Cancelled
        except (OSError, ValueError, RecursionError):
            self.close()
            return None
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if not self.alive:
            return
        self.alive = False
        with contextlib.suppress(OSError):
            self._popen.stdin.close()  # which ends the relay
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._popen.wait(ENGINE_SECONDS)
        self._popen.kill()
        self._popen.wait()
        self._exchanges.shutdown()
        self._popen.stdout.close()


AnyProcess = Process | ContainedProcess


def start_process(
    confinement: Confinement, limits: Limits, files: Files, cancel: threading.Event
) -> AnyProcess:
    if isinstance(confinement, Container):
        return ContainedProcess(confinement, limits, files, cancel)
    assert isinstance(confinement, Local)
    return Process(confinement, limits, files, cancel)
