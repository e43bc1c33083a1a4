"""The output folder: finished results, the recorded seed, and files not to be overwritten."""

import hashlib
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock

from course_lib.classroom.checking.verdict import Result, Verdict
from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import write_whole

FORMAT = 1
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


def result_from(fields: dict[str, Any]) -> Result:
    verdicts = [Verdict(**verdict) for verdict in fields.pop("verdicts")]
    return Result(verdicts, **fields)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._record_path = folder / "run.json"
        self.record: dict[str, Any] = {"format": FORMAT, "tables": []}
        self._read_record()

    @property
    def exists(self) -> bool:
        return self._record_path.exists()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from writing. The lock goes when its holder does."""
        if not self.exists:
            raise CourseError(f"{self.folder} is not a folder that `course grade` wrote.")
        with FileLock(self.folder / ".lock"):
            self._read_record()
            yield

    def _read_record(self) -> None:
        if self.exists:
            try:
                self.record = json.loads(self._record_path.read_bytes())
                is_ours = self.record["format"] == FORMAT
            except (ValueError, KeyError, TypeError):
                is_ours = False
            if not is_ours:
                raise CourseError(
                    f"{self._record_path} is damaged, or is from another version of the grader. "
                    "Choose another folder for --out."
                )

    def note(self, **facts: Any) -> None:
        """Record how the marks were reached."""
        self.record |= facts
        write_whole(self._record_path, json.dumps(self.record, indent=1).encode())

    def _result_path(self, identity: str) -> Path:
        return self.folder / "results" / f"{identity[:32]}.json"

    def load(self, identity: str) -> Result | None:
        """A finished result, or None if it has to be worked out."""
        try:
            fields = json.loads(self._result_path(identity).read_bytes())
            return result_from(fields) if fields.pop("format") == FORMAT else None
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def save(self, identity: str, result: Result) -> None:
        content = json.dumps({"format": FORMAT} | asdict(result))
        write_whole(self._result_path(identity), content.encode())

    def write_table(self, name: str, content: bytes) -> Path:
        """Write a table, beside the old one if somebody has edited that."""
        self.note(tables=sorted({*self.record["tables"], digest(content)}))
        path = unedited(self.folder / f"{name}.csv", self.record["tables"])
        write_whole(path, content)
        return path
