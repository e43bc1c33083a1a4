"""How a submission's process is started: inside bubblewrap, as another user, or plainly."""

import os
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from course_lib.classroom.errors import CourseError
from course_lib.classroom.limits import MAX_SCRATCH_BYTES
from course_lib.classroom.running.caches import ANY_PROCESSOR, LIBRARY

SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/fonts")
HOME = "/tmp/work"  # inside the sandbox
THREAD_COUNTS = ("OMP", "OPENBLAS", "MKL", "NUMBA")
SYSTEM_VARIABLES = (
    *("PATH", "LD_LIBRARY_PATH"),
    *("DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"),  # macOS
    *("SYSTEMROOT", "WINDIR", "PROCESSOR_ARCHITECTURE"),  # Windows
)
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
APPARMOR_REMEDY = """AppArmor blocks it, as on Ubuntu 24.04. To allow /usr/bin/bwrap alone:
      sudo apt-get install bubblewrap apparmor-profiles
      sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
      sudo apparmor_parser --replace /etc/apparmor.d/bwrap-userns-restrict"""
NAMESPACE_REMEDY = """It needs user namespaces. Most containers forbid them, as does a machine
    on which `sysctl user.max_user_namespaces` or `kernel.unprivileged_userns_clone` is 0."""


class Unavailable(CourseError):
    """Why one kind of confinement cannot be used on this machine."""


def _package_folders() -> list[str]:
    return [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]


class Confinement:
    """A way to keep a submission's process from the rest of the machine."""

    name: str  # as the report gives it

    def apart(self) -> "Confinement":
        """The confinement for a process that a submission must not be able to look into."""
        return self


class Local(Confinement, ABC):
    """A process that the grader starts and watches itself, with a copy of the folder `caches`."""

    variables: Mapping[str, str] = {}

    def __init__(self, caches: Path | None = None) -> None:
        self.caches = caches

    @abstractmethod
    def start(self, scratch: Path) -> subprocess.Popen: ...

    def _spawn(self, prefix: list[str], home: Path, **options: Any) -> subprocess.Popen:
        search = [str(LIBRARY.parent), *_package_folders()]
        program = (
            f"import sys; sys.path.insert(0, {search[0]!r}); import course_lib; del sys.path[0]; "
            f"sys.path += {search[1:]!r}; "
            "from course_lib.classroom.running.worker import main; main()"
        )
        return subprocess.Popen(
            [*prefix, sys.executable, "-P", "-X", "utf8", "-c", program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**_environment(home), **self.variables},
            start_new_session=True,
            **options,
        )


def _environment(home: Path) -> dict[str, str]:
    """None of the instructor's variables but those that Python and its libraries need to load."""
    return (
        {name: os.environ[name] for name in SYSTEM_VARIABLES if name in os.environ}
        | dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(home))
        | {f"{library}_NUM_THREADS": "1" for library in THREAD_COUNTS}
        | {
            "LOKY_MAX_CPU_COUNT": "1",
            "PYTHONHASHSEED": "0",
            "ARROW_DEFAULT_MEMORY_POOL": "system",  # its own reserves 1 GB of the memory limit
            "PIP_NO_INDEX": "1",  # `%pip install` gives up at once, and downloads nothing
            "UV_OFFLINE": "1",
            "CONDA_OFFLINE": "1",
            "MPLBACKEND": "agg",
            "MPLCONFIGDIR": str(home / "caches" / "matplotlib"),
            "NUMBA_CACHE_DIR": str(home / "caches" / "numba"),
        }
    )


class Unconfined(Local):
    """A process of the grader's own user, in a scratch folder."""

    name = "unconfined"

    def start(self, scratch: Path) -> subprocess.Popen:
        return self._spawn([], scratch, cwd=scratch)


class AnotherUser(Local):
    """For a disposable container, in which the grader is root and its files are root's alone."""

    name = "another user"
    variables = ANY_PROCESSOR  # as the image's caches were compiled
    NOBODY = 65534

    def __init__(self, caches: Path | None = None, user: int = NOBODY) -> None:
        super().__init__(caches)
        self.user = user

    def apart(self) -> Confinement:
        return AnotherUser(self.caches, self.user - 1)

    def start(self, scratch: Path) -> subprocess.Popen:
        shutil.chown(scratch, self.user, self.user)
        identity = {"user": self.user, "group": self.user, "extra_groups": []}
        return self._spawn([], scratch, cwd=scratch, **identity)


class Bubblewrap(Local):
    """No network, no other processes, and no files but the system's, Python's and the library's."""

    name = "bubblewrap"

    def __init__(self, secrets: Iterable[Path] = (), caches: Path | None = None) -> None:
        super().__init__(caches)
        program = shutil.which("bwrap")
        if program is None:
            raise Unavailable(
                "bubblewrap is not installed. On Linux: `apt-get install bubblewrap`, or from "
                "conda-forge."
            )
        self.program = program
        self.secrets = [path.resolve() for path in secrets]
        usage = subprocess.run([program, "--help"], capture_output=True, text=True).stdout
        self.size = ["--size", str(MAX_SCRATCH_BYTES)] if "--size" in usage else []
        trial = [*self._prefix(), sys.executable, "-S", "-c", ""]
        run = subprocess.run(trial, capture_output=True, errors="replace")
        if run.returncode:
            raise Unavailable(f"bubblewrap fails to start ({run.stderr.strip()}).\n    {_remedy()}")

    def start(self, scratch: Path) -> subprocess.Popen:
        return self._spawn(self._prefix(), Path(HOME))

    def _prefix(self) -> list[str]:
        isolation = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        basics = ["--proc", "/proc", "--dev", "/dev"]
        scratch = [*self.size, "--tmpfs", "/dev/shm", *self.size, "--tmpfs", "/tmp"]
        closing = ["--remount-ro", "/", "--remount-ro", "/dev", "--dir", HOME, "--chdir", HOME]
        visible = visible_paths() + ([self.caches] if self.caches else [])
        return [
            self.program,
            *isolation,
            *basics,
            *scratch,
            *mounts(visible, self.secrets),
            *closing,
        ]


def _remedy() -> str:
    is_restricted = APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_bytes().strip() == b"1"
    return APPARMOR_REMEDY if is_restricted else NAMESPACE_REMEDY


def visible_paths() -> list[Path]:
    """What Python needs. Of an editable install's repository, that is course_lib alone."""
    python = [sys.prefix, sys.base_prefix, *_package_folders()]
    paths = [LIBRARY, *map(Path, (*SYSTEM, *python))]
    paths += [Path(path).resolve() for path in python]
    link = Path(sys.executable)
    while link.is_symlink():  # a virtual environment's python may lead through several links
        link = Path(os.path.normpath(link.parent / link.readlink()))
        paths.append(link)
    return [path for path in paths if path.exists()]


def mounts(visible: list[Path], secrets: list[Path]) -> list[str]:
    """Options that show each path read-only, and cover any secret that lies inside one."""
    roots = {path for path in visible if not any(other in path.parents for other in visible)}
    options = [option for path in sorted(roots) for option in ("--ro-bind", str(path), str(path))]
    covered: list[Path] = []
    for secret in sorted(path for path in secrets if path.exists()):
        for root in sorted(roots):
            if not secret.is_relative_to(root.resolve()):
                continue
            place = root / secret.relative_to(root.resolve())
            if any(place.is_relative_to(other) for other in covered):
                continue
            covered.append(place)
            if secret.is_dir():
                options += ["--tmpfs", str(place), "--remount-ro", str(place)]
            else:
                options += ["--ro-bind", os.devnull, str(place)]
    return options
