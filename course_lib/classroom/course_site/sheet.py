"""A table that a course site exported, and that a spreadsheet may have saved since."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from course_lib.classroom.errors import CourseError
from course_lib.classroom.limits import MEGABYTE

MAX_BYTES = 20 * MEGABYTE
NUMBER = re.compile(r"\d+([.,٫]\d+)?")

Cells = list[str]


@dataclass
class Sheet:
    path: Path
    header: Cells
    rows: dict[int, Cells]  # by number, as a spreadsheet counts; each as long as the header

    def column(self, pattern: str) -> int | None:
        """The one column whose heading is this, in any case."""
        found = [n for n, name in enumerate(self.header) if re.fullmatch(pattern, name, re.I)]
        if len(found) > 1:
            raise self.fault(f"it has {len(found)} columns named {self.header[found[0]]!r}")
        return found[0] if found else None

    def cells(self, column: int) -> Cells:
        return [row[column] for row in self.rows.values()]

    def fault(self, what: str, row: int | None = None) -> CourseError:
        where = f", row {row}" if row else ""
        return CourseError(f"{self.path}{where}: {what}. Use the file as the site gives it.")


def read_sheet(path: Path, is_header: Callable[[Cells, Cells], bool]) -> Sheet | None:
    """The table under the first row that `is_header` accepts, given it and the next one."""
    if not path.is_file():
        raise CourseError(f"There is no file at {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"{path} is over {MAX_BYTES // MEGABYTE} MB, so it is not a roster.")
    try:
        text = unicodedata.normalize("NFC", path.read_bytes().decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise CourseError(
            f"{path} is not CSV in UTF-8. Use the file as the site gives it, or save it as "
            "'CSV UTF-8'."
        ) from None
    for delimiter in ",;\t|":
        with suppress(csv.Error):
            lines = csv.reader(
                io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
            )
            stripped = ([cell.strip() for cell in line] for line in lines)
            rows = [(n, row) for n, row in enumerate(stripped, start=1) if any(row)]
            for place, ((_, row), (_, below)) in enumerate(zip(rows, rows[1:], strict=False)):
                if is_header(row, below):
                    return _squared(Sheet(path, row, dict(rows[place + 1 :])))
    return None


def _squared(sheet: Sheet) -> Sheet:
    """A row of another length may have its cells under the wrong headings."""
    whole = sheet.header
    while not sheet.header[-1]:
        sheet.header = sheet.header[:-1]
    width = len(sheet.header)
    for number, row in sheet.rows.items():
        if len(row) < width or any(row[width:]):
            raise sheet.fault(f"it has {len(row)} cells, under {width} headings", number)
    sheet.rows = {number: row[:width] for number, row in sheet.rows.items() if row != whole}
    return sheet


def plain_number(cell: str) -> str | None:
    """A number in any locale, with a point for its decimals. The sites group no thousands."""
    return re.sub(r"[,٫]", ".", cell) if NUMBER.fullmatch(cell) else None
