"""What the marking page is shown of a marks folder, and the changes that it may make."""

import re
from collections import Counter, defaultdict
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from course_lib.classroom.checking.key import add_points
from course_lib.classroom.decisions import ledger as decisions
from course_lib.classroom.errors import CourseError
from course_lib.classroom.marking.anonymity import without_name
from course_lib.classroom.marking.ledger import Change, Ledger
from course_lib.classroom.marking.rendering import render
from course_lib.classroom.marking.scheme import SHEET, Answer, Line, Scheme
from course_lib.classroom.marks_folder import snapshot
from course_lib.classroom.marks_folder.mark_sheet import MarkSheet
from course_lib.classroom.marks_folder.store import Store, digest
from course_lib.classroom.marks_folder.written_marks import list_answers
from course_lib.classroom.submissions.pictures import Picture
from course_lib.classroom.submissions.submission import pasted_pictures

LOTS = 60  # any number of markers up to six divides it
MAX_TEXT_CHARACTERS = 10_000
CHANGE_ID = re.compile(r"[0-9a-f]{32}")

_rendered = lru_cache(4096)(render)


class Desk:
    """Nothing that it gives the page names a student."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.questions: dict[str, list[Answer]] = {}
        self.trouble = ""
        self._stamps = self._stamp()
        self._read()
        self.ledger, self.decisions = Ledger(folder), decisions.Ledger(folder)

    @property
    def version(self) -> tuple:
        """Changes whenever a mark may have."""
        return len(self.ledger), self._stamps

    def _stamp(self) -> list[tuple[int, int]]:
        paths = (self.folder / name for name in (snapshot.NAME, SHEET, decisions.FOLDER))
        return [(s.st_mtime_ns, s.st_size) for s in (p.stat() for p in paths if p.exists())]

    def _read(self) -> None:
        rows, keys = snapshot.load_snapshot(Store(self.folder))
        questions = defaultdict(list)
        for answer in list_answers(MarkSheet(self.folder / SHEET), rows, keys, {}):
            questions[answer.heading].append(answer)
        # In the order of the ids, which gives no name away and differs from question to question.
        for answers in questions.values():
            answers.sort(key=lambda answer: (not answer.text, answer.id))
        self.questions = dict(questions)

    def refresh(self) -> None:
        """Take in other programs' changes. Marking goes on while a file waits to be mended."""
        try:
            self.ledger.refresh()
            if (stamps := self._stamp()) != self._stamps:
                self._read()
                self.decisions, self._stamps = decisions.Ledger(self.folder), stamps
            self.trouble = ""
        except CourseError as error:
            self.trouble = str(error)

    def _scheme(self, name: str) -> Scheme:
        if name not in self.questions:
            raise CourseError(f"There are no answers to {name!r} in this folder.")
        return Scheme(name, self.questions[name][0].question, self.ledger)

    def _edition(self, name: str) -> str:
        answers = self.questions[name]
        return digest(ascii([answers[0].question, *(answer.id for answer in answers)]).encode())

    def progress(self) -> list[dict[str, Any]]:
        """Each question, with the lots of the answers that have no mark yet."""
        listed = []
        for name, answers in self.questions.items():
            scheme = self._scheme(name)
            waiting = [_lot(a) for a in answers if scheme.standing(a).points is None]
            exercise, title = answers[0].row.exercise, scheme.question.title
            listed.append({"name": name, "exercise": exercise, "title": title, "waiting": waiting})
        return listed

    def paper(self, name: str) -> dict[str, Any]:
        """What stays the same while a question is marked."""
        scheme = self._scheme(name)
        texts = [(a, without_name(a.text, a.row.student)) for a in self.questions[name]]
        return {
            "name": name,
            "edition": self._edition(name),
            "out_of": scheme.question.points,
            "prompt": _rendered(scheme.question.prompt),
            "model": _rendered(scheme.question.model_answer),
            "notes": _rendered(scheme.rubric.notes),
            "answers": [
                {"id": answer.id, "lot": _lot(answer), "text": text, "html": _rendered(text)}
                for answer, text in texts
            ],
        }

    def picture(self, name: str) -> Picture | None:
        files = (a.row.file for q in self.questions.values() for a in q if name in a.text)
        pictures = (pasted_pictures(file.read()).get(name) for file in files if file)
        return next(filter(None, pictures), None)

    def marks(self, name: str) -> dict[str, Any]:
        """All that can change: the rubric, the marks and the comments."""
        scheme, answers = self._scheme(name), self.questions[name]
        marks = {answer.id: _mark(scheme, answer) for answer in answers}
        for answer in filter(self._is_overridden, answers):
            marks[answer.id]["note"] = "An override counts in its place"
        ticks = Counter(
            line
            for mark in marks.values()
            for line in {line for version in mark["versions"] for line in version["mark"]["ticks"]}
        )
        lines = [x for x in scheme.lines.values() if x.origin != "earlier" or ticks[x.id]]
        return {
            "name": name,
            "edition": self._edition(name),
            "questions": self.progress(),
            "start": scheme.rubric.start,
            "lines": [_line(line, ticks[line.id]) for line in lines],
            "marks": marks,
            "comments": self._comments(marks),
            "trouble": self.trouble,
        }

    def _is_overridden(self, answer: Answer) -> bool:
        subject = decisions.Kind.OVERRIDE, answer.row.exercise, answer.row.student.uid
        return any(self.decisions.find(*subject, part) for part in (answer.question.name, ""))

    def _comments(self, marks: dict[str, Any]) -> list[dict[str, Any]]:
        """Each line in use, oldest first, so that a new one does not move the others' keys."""
        uses = Counter(line for mark in marks.values() for line in _lines_of(mark["comment"]))
        changes = [c for answer in marks for c in self.ledger.history(f"comment {answer}")]
        changes.sort(key=lambda change: change.at)
        order = dict.fromkeys([*(x for c in changes for x in _lines_of(c.value or "")), *uses])
        return [{"text": text, "uses": uses[text]} for text in order if text in uses]

    def change(
        self, question: str, kind: str, target: str, value: Any, id: str, replaces: list, by: str
    ) -> None:
        """Store one change from the page. Sending it twice stores it once."""
        scheme = self._scheme(question)
        for answer in self.questions[question]:
            scheme.recall_lines(answer)
        if not all(CHANGE_ID.fullmatch(change) for change in (id, *replaces)):
            raise ValueError("a change's id")
        if kind == "line":
            subject, value = scheme.prefix + _text(target), _checked_line(scheme, target, value)
        elif not any(answer.id == target for answer in self.questions[question]):
            raise CourseError("That answer has been replaced, so the change was not saved.")
        elif kind == "mark":
            subject, value = f"mark {target}", _checked_mark(scheme, value)
        elif kind == "comment":
            subject, value = f"comment {target}", _text(value)
        else:
            raise ValueError("a change's kind")
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        self.ledger.add(Change(id, subject, value, _text(by) or "a marker", now, list(replaces)))


def _lot(answer: Answer) -> int:
    """Decides whose share an answer is in. Late work does not move it, and every copy agrees."""
    return int(answer.id[1:], 16) % LOTS


def _lines_of(comment: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, comment.splitlines()))))


def _line(line: Line, uses: int) -> dict[str, Any]:
    return {
        **{name: getattr(line, name) for name in ("id", "text", "worth", "origin", "given")},
        "html": _rendered(line.text),
        "points": line.worth[0] if len(line.worth) == 1 else None,
        "seen": [change.id for change in line.changes],
        "uses": uses,
    }


def _mark(scheme: Scheme, answer: Answer) -> dict[str, Any]:
    def version(change: Change) -> dict[str, Any]:
        mark = change.value and change.value | {"ticks": list(change.value["ticks"])}
        points = change.value and scheme.points(change.value)
        return {"mark": mark, "points": points, "by": change.by, "at": change.at}

    standing = scheme.standing(answer)
    versions = [version(change) for change in standing.marks if change.value]
    return {
        "points": standing.points,
        "mark": versions[-1]["mark"] if len({v["points"] for v in versions}) == 1 else None,
        "comment": standing.comment,
        "dispute": standing.dispute,
        "note": _note(standing.overruled, versions),
        "versions": versions,
        "history": [version(change) for change in scheme.ledger.history(f"mark {answer.id}")],
        "seen": {
            "mark": [change.id for change in standing.marks],
            "comment": [change.id for change in standing.comments],
        },
    }


def _note(overruled: float | None, versions: list[dict[str, Any]]) -> str:
    if overruled is not None:
        return f"It replaces the {overruled:g} in {SHEET}"
    is_typed = any(v["mark"]["ticks"] and v["mark"]["points"] is not None for v in versions)
    return "Typed, in place of the ticks" if is_typed else ""


def _text(value: str) -> str:
    if len(value) > MAX_TEXT_CHARACTERS:
        raise CourseError(f"Text of over {MAX_TEXT_CHARACTERS:,} characters is not saved.")
    return value.strip()


def _points(value: float, lowest: float, highest: float) -> float:
    if not lowest <= value <= highest:
        raise CourseError(f"Points must be from {lowest:g} to {highest:g}.")
    return add_points([value])


def _checked_mark(scheme: Scheme, mark: dict[str, Any] | None) -> dict[str, Any] | None:
    if mark is None:
        return None
    if any(line not in scheme.lines for line in mark["ticks"]):
        raise CourseError("That rubric line has been removed, so the mark was not saved.")
    lines = [scheme.lines[line] for line in mark["ticks"]]
    points = None if mark["points"] is None else _points(mark["points"], 0, scheme.question.points)
    return {
        "ticks": {x.id: {"text": x.text, "points": x.worth[0]} for x in lines},
        "points": points,
    }


def _checked_line(
    scheme: Scheme, line_id: str, line: dict[str, Any] | None
) -> dict[str, Any] | None:
    if line is None:
        return None
    limit = scheme.question.points
    is_added = line_id not in scheme.lines or scheme.lines[line_id].origin == "added"
    points = _points(line["points"], -limit, limit)
    return {"text": _text(line["text"]), "points": points, "is_added": is_added}
