"""The record of what a folder was given, which tells the course's cells from a student's.

Folders from version 0.1 have no record. `first_edition.json` stands in for theirs.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath

from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import read_notebook, write_whole

RECORD = ".edition.json"
FORMAT = 1


def digest(content: bytes) -> str:
    """Git on Windows may change the line endings, and that is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


@dataclass
class Edition:
    files: dict[str, str] = field(default_factory=dict)  # each one's digest, by path
    cells: dict[str, dict[str, str]] = field(default_factory=dict)  # by notebook: its cells' marks
    released: str = ""  # the time, in ISO 8601; only a student copy has one
    through: str | None = None  # its last lecture, if it stops early
    url: str | None = None  # its public address
    key_sources: dict[str, str] = field(default_factory=dict)  # a digest, for each self-check
    format: int = FORMAT

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> "Edition":
        # Imported here, since `course start` seldom needs it and it loads the exercises' tools.
        from course_lib.classroom.releases.merging import mark_cells

        cells = {
            name: mark_cells(read_notebook(content, name).cells)
            for name, content in files.items()
            if name.endswith(".ipynb")
        }
        return cls({name: digest(content) for name, content in files.items()}, cells)

    @classmethod
    def parse(cls, content: bytes, where: object) -> "Edition":
        try:
            # An update is run by the library that it replaces, which may not know every field.
            given = json.loads(content).items()
            edition = cls(**{k: v for k, v in given if k in cls.__dataclass_fields__})
            names = [*edition.files.keys(), *edition.cells.keys()]
        except (ValueError, TypeError, AttributeError) as error:
            raise CourseError(
                f"{RECORD} in {where} cannot be read ({error}). Restore it, or delete it: an "
                "update then keeps every cell that it does not know."
            ) from None
        if outside := [name for name in names if not _is_inside(name)]:
            raise CourseError(f"{RECORD} in {where} names {outside[0]}, which is outside it.")
        return edition

    @classmethod
    def read(cls, folder: Path) -> "Edition | None":
        record = folder / RECORD
        return cls.parse(record.read_bytes(), folder) if record.exists() else None

    @classmethod
    def first(cls) -> "Edition":
        return cls(**json.loads(Path(__file__).with_name("first_edition.json").read_bytes()))

    def adopt(self, other: "Edition", name: str) -> None:
        """Record one file as `other` has it."""
        if name in other.files:
            self.files[name] = other.files[name]
        if name in other.cells:
            self.cells[name] = other.cells[name]

    def write(self, folder: Path) -> None:
        text = json.dumps(asdict(self), sort_keys=True, separators=(",", ":"))
        write_whole(folder / RECORD, text.encode() + b"\n")


def _is_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not (path.is_absolute() or {"..", ".git"} & set(path.parts) or {"\\", ":"} & set(name))
