"""A table that a course site exported, and that a spreadsheet may have saved since."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from course_lib.classroom.errors import CourseError
from course_lib.classroom.limits import MEGABYTE
from course_lib.classroom.marks_folder.spreadsheets import read_text, readings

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
    for _, lines in readings(unicodedata.normalize("NFC", read_text(path))):
        stripped = ((number, [cell.strip() for cell in line]) for number, line in lines)
        rows = [(number, row) for number, row in stripped if any(row)]
        for place, ((_, row), (_, below)) in enumerate(pairwise(rows)):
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
