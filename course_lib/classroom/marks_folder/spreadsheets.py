"""CSV that a spreadsheet opens correctly, and may have saved again since."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from course_lib.classroom.errors import CourseError

FORMULA = ("=", "+", "-", "@")  # a spreadsheet would run a cell that starts so
DELIMITERS = ",;\t|"  # Excel uses semicolons in many countries

Rows = list[tuple[int, list[str]]]  # each with its number, as a spreadsheet counts


def read_text(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not CSV in UTF-8. Save it again as 'CSV UTF-8'.") from None


def readings(text: str) -> Iterator[tuple[str, Rows]]:
    """The rows under each delimiter. The caller knows the right one by its headings."""
    for delimiter in DELIMITERS:
        lines = io.StringIO(text, newline="")
        with suppress(csv.Error):
            rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            yield delimiter, list(enumerate(rows, start=1))


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return f"{value:g}"
    # A dash by itself is how Moodle says "never".
    return f"'{value}" if value.lstrip().startswith(FORMULA) and value != "-" else value


def as_typed(cell: str) -> str:
    """A cell's text, without the quote that keeps it from being run."""
    return cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(FORMULA) else cell


def csv_text(lines: Iterable[Sequence[Any]], delimiter: str = ",", quote_all: bool = False) -> str:
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)  # type: ignore[arg-type]
    writer.writerows([_cell(value) for value in line] for line in lines)
    return text.getvalue()


def csv_bytes(lines: Iterable[Sequence[Any]]) -> bytes:
    """With the byte-order mark by which Excel knows UTF-8."""
    return csv_text(lines).encode("utf-8-sig", errors="replace")
