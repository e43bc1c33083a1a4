"""What a written answer's mark is, given the rubric, the page's changes and the spreadsheet."""

from dataclasses import dataclass
from typing import Any

from course_lib.classroom.checking.key import WrittenQuestion, add_points
from course_lib.classroom.marking.ledger import Change, Ledger
from course_lib.classroom.marking.rubric import read_rubric
from course_lib.classroom.marks_folder.store import digest
from course_lib.classroom.submissions.rows import Row

SHEET = "written_marks.csv"


@dataclass
class Answer:
    id: str  # changes with the text, so that a new answer starts unmarked
    row: Row
    question: WrittenQuestion
    text: str
    typed_mark: float | None = None  # in the spreadsheet
    typed_comment: str = ""

    @property
    def heading(self) -> str:
        return f"{self.row.exercise} {self.question.name}"


def typed_changes(answer_id: str, mark: float | None, comment: str) -> list[Change | None]:
    """The spreadsheet's mark and comment, as if it were a marker. A new value is a new change."""

    def change(subject: str, value: Any) -> Change:
        return Change(digest(ascii((subject, value)).encode())[:32], subject, value, SHEET)

    return [
        None if mark is None else change(f"mark {answer_id}", {"ticks": {}, "points": mark}),
        change(f"comment {answer_id}", comment) if comment else None,
    ]


@dataclass
class Line:
    """A line of the rubric, as it stands."""

    id: str
    text: str
    worth: list[float]  # more than one while markers disagree
    origin: str  # "solutions", "added" on the page, or "earlier": ticked, and since reworded
    changes: list[Change]
    given: float | None = None  # the points that the solutions give it


@dataclass
class Standing:
    points: float | None
    comment: str
    marks: list[Change]
    comments: list[Change]
    dispute: str = ""  # why it has no points, though it was marked
    overruled: float | None = None  # the spreadsheet's mark, if it was changed on the page


class Scheme:
    """One question's rubric, and the marks that follow from it."""

    def __init__(self, heading: str, question: WrittenQuestion, ledger: Ledger) -> None:
        self.question, self.ledger = question, ledger
        self.rubric = read_rubric(question.rubric, question.points)
        self.prefix = f"line {heading} "
        self.lines: dict[str, Line] = {}
        for line in self.rubric.lines:
            self._add_line(line.id, line.text, line.points, "solutions").given = line.points
        subjects = [subject for subject in ledger.subjects if subject.startswith(self.prefix)]
        for subject in sorted(subjects, key=lambda subject: ledger.history(subject)[0].at):
            for change in ledger.standing(subject):
                if change.value and change.value["is_added"]:
                    text, points = change.value["text"], change.value["points"]
                    self._add_line(subject.removeprefix(self.prefix), text, points, "added")

    def _add_line(self, line_id: str, text: str, points: float, origin: str) -> Line:
        if line_id not in self.lines:
            changes = self.ledger.standing(self.prefix + line_id)
            worth = sorted({change.value["points"] for change in changes if change.value})
            self.lines[line_id] = Line(line_id, text, worth or [points], origin, changes)
        return self.lines[line_id]

    def ticked(self, mark: dict[str, Any]) -> list[Line]:
        """A mark keeps a copy of its lines, and so outlives a rewording of the rubric."""
        return [
            self._add_line(line_id, copy["text"], copy["points"], "earlier")
            for line_id, copy in mark["ticks"].items()
        ]

    def recall_lines(self, answer: Answer) -> None:
        """Make known the lines that this answer has ever had ticked."""
        for change in self.ledger.history(f"mark {answer.id}"):
            if change.value:
                self.ticked(change.value)

    def points(self, mark: dict[str, Any]) -> float | None:
        """None while the points of one of its lines are in dispute."""
        lines, points = self.ticked(mark), mark["points"]
        if points is None:
            if any(len(line.worth) > 1 for line in lines):
                return None
            points = self.rubric.start + sum(line.worth[0] for line in lines)
        return add_points([min(max(points, 0), self.question.points)])

    def standing(self, answer: Answer) -> Standing:
        mark, comment = typed_changes(answer.id, answer.typed_mark, answer.typed_comment)
        marks = self.ledger.standing(f"mark {answer.id}", mark)
        comments = self.ledger.standing(f"comment {answer.id}", comment)
        # Comments that were written unseen by each other are all kept.
        remarks = [line for change in comments for line in (change.value or "").splitlines()]
        remarks = list(dict.fromkeys(remarks)) if len(comments) > 1 else remarks
        standing = Standing(None, "\n".join(remarks), marks, comments)
        given = [(change.by, self.points(change.value)) for change in marks if change.value]
        values = {points for _, points in given}
        if None in values:
            standing.dispute = "markers gave one of its rubric lines different points"
        elif len(values) > 1:
            standing.dispute = " and ".join(f"{by} gives {points:g}" for by, points in given)
        else:
            standing.points = next(iter(values), None if answer.text else 0)
        if mark and all(change.id != mark.id for change in marks):
            standing.overruled = None if answer.typed_mark in values else answer.typed_mark
        return standing
