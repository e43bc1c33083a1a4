"""The output folder: finished results, the recorded seed, and files not to be overwritten."""

import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock

from course_lib.classroom.checking.verdict import Result
from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import write_whole
from course_lib.classroom.marks_folder.records import read_record, write_record

WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.I)


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def file_stems(labels: list[str]) -> dict[str, str]:
    """A file name for each student that is safe, and distinct even where case is ignored."""
    stems = {label: re.sub(r"[^\w() -]+", "_", label)[:60].strip() for label in labels}
    uses = Counter(stem.casefold() for stem in stems.values())
    for label, stem in stems.items():
        if not stem or uses[stem.casefold()] > 1 or WINDOWS_DEVICES.fullmatch(stem):
            stems[label] = f"{stem}-{digest(label.encode())[:6]}"
    return stems


def unedited(path: Path, ours: list[str]) -> Path:
    """This path or, if it holds something with none of our digests, a free one beside it."""
    suffixes = itertools.chain(["", ".new"], (f".new-{n}" for n in itertools.count(2)))
    paths = (path.with_stem(path.stem + suffix) for suffix in suffixes)
    return next(p for p in paths if not p.exists() or digest(p.read_bytes()) in ours)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._record_path = folder / "run.json"
        self.record: dict[str, Any] = {"tables": []}
        self._read_record()

    @property
    def exists(self) -> bool:
        return self._record_path.exists()

    def create(self) -> None:
        if not self.exists:
            self.note()

    def require(self) -> None:
        if not self.exists:
            raise CourseError(f"{self.folder} is not a folder that `course grade` wrote.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from writing. The lock goes when its holder does."""
        self.require()
        with FileLock(self.folder / ".lock"):
            self._read_record()
            yield

    def _read_record(self) -> None:
        if self.exists:
            self.record = read_record(self._record_path, dict, "Choose another folder for --out.")

    def note(self, **facts: Any) -> None:
        """Record how the marks were reached. Call this with the folder locked."""
        self.record |= facts
        write_record(self._record_path, self.record, indent=1)

    def _result_path(self, identity: str) -> Path:
        return self.folder / "results" / f"{identity[:32]}.json"

    def load(self, identity: str) -> Result | None:
        """A finished result, or None if it has to be worked out."""
        with suppress(FileNotFoundError, CourseError):
            return read_record(self._result_path(identity), Result.from_fields, "")
        return None

    def save(self, identity: str, result: Result) -> None:
        write_record(self._result_path(identity), asdict(result))

    def write_table(self, name: str, content: bytes) -> Path:
        """Write a table, beside the old one if somebody has edited that."""
        self.note(tables=sorted({*self.record["tables"], digest(content)}))
        path = unedited(self.folder / f"{name}.csv", self.record["tables"])
        write_whole(path, content)
        return path
