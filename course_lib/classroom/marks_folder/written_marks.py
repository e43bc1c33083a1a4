"""How written marks reach the totals, from written_marks.csv and from the marking page.

The instructor types into the file, so the grader only ever appends to it.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from course_lib.classroom.checking.key import Key, WrittenQuestion
from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import write_whole
from course_lib.classroom.marking.ledger import Ledger
from course_lib.classroom.marking.scheme import Answer, Scheme
from course_lib.classroom.marks_folder.spreadsheets import as_typed, csv_bytes, csv_text
from course_lib.classroom.marks_folder.store import digest
from course_lib.classroom.submissions.pictures import without_pictures
from course_lib.classroom.submissions.rows import Row
from course_lib.classroom.submissions.submission import read_cells
from course_lib.classroom.submissions.written import CUT, squeezed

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


class Sheet:
    """The file as the instructor saved it. Excel uses semicolons in many countries."""

    def __init__(self, path: Path) -> None:
        self.path, self.problems = path, list[str]()
        try:
            self.text = (path.read_bytes() if path.exists() else csv_bytes([COLUMNS])).decode(
                "utf-8-sig"
            )
        except UnicodeDecodeError:
            raise CourseError(f"{path} is not in UTF-8. Save it again as 'CSV UTF-8'.") from None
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

    def _split(self) -> tuple[str, list[str], list[tuple[int, list[str]]]]:
        for delimiter in ",;\t|":
            text = io.StringIO(self.text, newline="")
            try:
                rows = list(csv.reader(text, delimiter=delimiter, skipinitialspace=True))
            except csv.Error:
                continue
            numbered = list(enumerate(rows, start=1))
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

    def append(self, additions: list[dict[str, str | float]]) -> None:
        if additions or not self.path.exists():
            rows = [[new.get(column, "") for column in self.header] for new in additions]
            self.text += "" if self.text.endswith(("\n", "\r")) else "\r\n"
            self.text += csv_text(rows, self.delimiter, quote_all=True)
            write_whole(self.path, self.text.encode("utf-8-sig", errors="replace"))


def _answers(rows: list[Row], keys: dict[str, Key]) -> Iterator[tuple[Row, WrittenQuestion, str]]:
    for key in keys.values():
        for question in key.written:
            for row in rows:
                if row.result and row.exercise == key.name:
                    yield row, question, row.result.written[question.name]


def _new_id(row: Row, question: WrittenQuestion, answer: str) -> str:
    """An id that survives a spreadsheet, and changes when the answer does."""
    identity = ascii((row.student.name, row.student.id, row.exercise, question.name, answer))
    return f"w{digest(identity.encode())[:12]}"


def _former_id(sheet: Sheet, label: str, answer: Answer) -> str:
    """The marked line that version 0.1 wrote for a file, whose owner or text it read otherwise."""
    whose = label, answer.row.exercise, answer.question.name
    for line in reversed(sheet.lines):
        if (line["student"], line["exercise"], line["question"]) == whose:
            is_marked = line["mark"] or line["comment"]
            return line.id if is_marked and _was_read_as(answer, line["answer"]) else ""
    return ""


def _was_read_as(answer: Answer, former: str) -> bool:
    """Version 0.1 overlooked text in odd places, but none that followed the answer's label."""
    assert answer.row.file is not None
    then = "" if former == NO_ANSWER else squeezed(without_pictures(former.removesuffix(CUT)))
    now = squeezed(without_pictures(answer.text))
    label = re.compile(rf"^\W*Answer {answer.question.name}\b[.:*]*(.*)", re.M | re.S)
    labelled = filter(None, (label.search(text) for _, text in read_cells(answer.row.file.read())))
    lines = (squeezed(x) for found in labelled for x in without_pictures(found[1]).split("\n"))
    is_added_to = any(line in now and line not in then for line in lines)
    return then in now and (former.endswith(CUT) or not is_added_to)


def list_answers(
    sheet: Sheet, rows: list[Row], keys: dict[str, Key], former_labels: dict[str, str]
) -> list[Answer]:
    """Every written answer, with its id and with what the sheet has for it."""
    answers = []
    labels = {row.student.label for row in rows}
    for row, question, text in _answers(rows, keys):
        assert row.file is not None
        answer = Answer(_new_id(row, question, text), row, question, text)
        former_label = former_labels.get(row.file.path)
        if answer.id not in sheet.by_id and former_label:
            answer.id = _former_id(sheet, former_label, answer) or answer.id
        # A file keeps its lines, even if rewording the exercise changes what is read as an answer.
        answer.id = row.file.mark_ids.setdefault(answer.heading, answer.id)
        sheet.problems += [
            f"row {line.number}: its id belongs to {row.student.label}, {answer.heading}. If one "
            "column was sorted by itself, undo that."
            for line in sheet.by_id.get(answer.id, [])
            if line["student"] in labels - {row.student.label, former_label}
            or line["question"].upper() not in ("", question.name)
        ]
        sheet.fill_in(answer)
        answers.append(answer)
    sheet.refuse_problems()
    return answers


def apply_marks(
    path: Path, rows: list[Row], keys: dict[str, Key], former_labels: dict[str, str]
) -> list[str]:
    """Give the rows their marks, add new answers to the sheet, and return any warnings."""
    sheet, ledger = Sheet(path), Ledger(path.parent)
    answers = list_answers(sheet, rows, keys, former_labels)
    sheet.append([_new_line(answer) for answer in answers if answer.id not in sheet.by_id])
    lacks_comments = "comment" not in sheet.header
    warnings = [f"{path.name} has no 'comment' column, so it gives no comments."] * lacks_comments
    questions = {answer.heading: answer.question for answer in answers}
    schemes = {name: Scheme(name, question, ledger) for name, question in questions.items()}
    for answer in answers:
        standing = schemes[answer.heading].standing(answer)
        answer.row.marks[answer.question.name] = standing.points, standing.comment
        whose = f"{answer.row.student.label}, {answer.heading}"
        if standing.dispute:
            warnings.append(
                f"{whose} has no mark yet, because {standing.dispute}. Choose in `course mark`."
            )
        elif standing.overruled is not None:
            warnings.append(
                f"{whose}: the {standing.overruled:g} in {path.name} is not counted, because it "
                "was changed in `course mark`."
            )
    return warnings + _uncounted(sheet, ledger, {answer.id for answer in answers})


def _new_line(answer: Answer) -> dict[str, str | float]:
    row, question = answer.row, answer.question
    values = (row.exercise, question.name, row.student.label, "", question.points, "")
    return dict(zip(COLUMNS, (*values, answer.text or NO_ANSWER, answer.id), strict=True))


def _uncounted(sheet: Sheet, ledger: Ledger, current: set[str]) -> list[str]:
    """A warning for each mark whose answer is gone."""
    gone = {
        identity: f"{line['student'] or identity}, {line['question']}"
        for identity, lines in sheet.by_id.items()
        for line in lines
        if line["mark"] or any(change.value for change in ledger.standing(f"mark {identity}"))
    }
    for subject in ledger.subjects:
        if subject.startswith("mark ") and any(c.value for c in ledger.standing(subject)):
            gone.setdefault(subject.removeprefix("mark "), f"the answer {subject.split()[1]}")
    return [
        f"Written answers: the mark for {whose} is not counted, because that answer has changed "
        "or is not among these submissions."
        for identity, whose in gone.items()
        if identity not in current
    ]
