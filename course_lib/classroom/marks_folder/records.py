"""The JSON files in which a marks folder remembers things. Each names its format."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import write_whole

FORMAT = 1
T = TypeVar("T")


def records_in(folder: Path) -> list[Path]:
    """Without the hidden twin that macOS gives each file on a network drive or a stick."""
    return list(folder.glob("[!.]*.json"))


def write_record(path: Path, fields: dict[str, Any], indent: int | None = None) -> None:
    write_whole(path, json.dumps({"format": FORMAT} | fields, indent=indent).encode())


def read_record(path: Path, build: Callable[[dict[str, Any]], T], remedy: str) -> T:
    """What `build` makes of the file's fields. If it can make nothing, the error gives `remedy`."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        fields = json.loads(path.read_bytes())
        if fields.pop("format") == FORMAT:
            return build(fields)
    raise CourseError(f"{path} is damaged, or is from another version of the grader. {remedy}")
