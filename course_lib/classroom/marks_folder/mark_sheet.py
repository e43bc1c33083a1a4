"""written_marks.csv. The instructor types into it, so the grader only ever appends to it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import write_whole
from course_lib.classroom.marking.scheme import Answer
from course_lib.classroom.marks_folder.spreadsheets import (
    Rows,
    as_typed,
    csv_text,
    read_text,
    readings,
)

COLUMNS = ("exercise", "question", "student", "mark", "out_of", "comment", "answer", "id")
TYPED = ("mark", "comment")
NO_ANSWER = "(no answer)"
ID = re.compile(r"w[0-9a-f]{12}")
MARK = re.compile(r"\+?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.I)


@dataclass
class Line:
    number: int  # as a spreadsheet counts its rows
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return as_typed(self.cells.get(column, "")).strip()

    @property
    def id(self) -> str:
        return self["id"].lstrip("'").lower()


class MarkSheet:
    """The file as the instructor saved it."""

    def __init__(self, path: Path) -> None:
        self.path, self.problems = path, list[str]()
        self.text = read_text(path) if path.exists() else csv_text([COLUMNS])
        self.delimiter, self.header, body = self._split()
        self.lines = [
            Line(number, dict(zip(self.header, cells, strict=False))) for number, cells in body
        ]
        for line, (_, cells) in zip(self.lines, body, strict=True):
            self._check(line, cells)
        self.by_id: dict[str, list[Line]] = defaultdict(list)
        for line in self.lines:
            if ID.fullmatch(line.id):
                self.by_id[line.id].append(line)

    def _split(self) -> tuple[str, list[str], Rows]:
        for delimiter, numbered in readings(self.text):
            for number, row in numbered:
                header = [name.strip().lower() for name in row]
                if header.count("mark") == header.count("id") == 1:
                    return delimiter, header, [pair for pair in numbered[number:] if pair[1] != row]
        raise CourseError(f"{self.path} must keep one column named 'mark' and one named 'id'.")

    def _check(self, line: Line, cells: list[str]) -> None:
        """A line that has lost its id, or swallowed others, would lose marks without a word."""
        has_swallowed = any("\n" in line[column] and ID.search(line[column]) for column in TYPED)
        if ID.fullmatch(line.id) and not has_swallowed:
            return
        if any(ID.search(cell.lower()) for cell in cells):
            self.problems.append(
                f"row {line.number}: its cells are not under their headings. Look for a stray "
                f"quote, or for a {self.delimiter!r} in a mark or comment that is not in quotes."
            )
        elif line["mark"] and re.fullmatch(r"W\d+", line["question"], re.I):
            self.problems.append(
                f"row {line.number}: the mark for {line['student']} has no id. Put its id back, "
                "or delete the row to get a new one."
            )

    def mark(self, lines: list[Line], points: float, whose: str) -> float | None:
        """The mark that one answer's lines give it."""
        marks = {}
        for line in lines:
            text = line["mark"].lstrip("'")
            if MARK.fullmatch(text) and (mark := float(text.replace(",", "."))) <= points:
                marks[mark] = line.number
            elif text:
                self.problems.append(
                    f"row {line.number}, {whose}: the mark {text!r} is not a number from 0 to "
                    f"{points:g}."
                )
        if len(marks) > 1:
            rows = " and ".join(map(str, marks.values()))
            self.problems.append(f"rows {rows}, {whose}: the marks differ. Keep one.")
        return next(iter(marks), None)

    def fill_in(self, answer: Answer) -> None:
        """Give an answer the mark and comment that are typed here."""
        lines = self.by_id.get(answer.id, [])
        whose = f"{answer.row.student.label}, {answer.heading}"
        answer.typed_mark = self.mark(lines, answer.question.points, whose)
        answer.typed_comment = " ".join(dict.fromkeys(filter(None, (x["comment"] for x in lines))))

    def refuse_problems(self) -> None:
        if self.problems:
            problems = "".join(f"\n  - {problem}" for problem in self.problems)
            raise CourseError(f"Mend {self.path}, and run this again.{problems}")

    def append(self, answers: list[Answer]) -> None:
        if answers or not self.path.exists():
            additions = map(_new_line, answers)
            rows = [[new.get(column, "") for column in self.header] for new in additions]
            self.text += "" if self.text.endswith(("\n", "\r")) else "\r\n"
            self.text += csv_text(rows, self.delimiter, quote_all=True)
            write_whole(self.path, self.text.encode("utf-8-sig", errors="replace"))


def _new_line(answer: Answer) -> dict[str, str | float]:
    row, question = answer.row, answer.question
    values = (row.exercise, question.name, row.student.label, "", question.points, "")
    return dict(zip(COLUMNS, (*values, answer.text or NO_ANSWER, answer.id), strict=True))
