"""A student's mark for a set: what was computed and marked, with the decisions applied."""

from dataclasses import dataclass, field

from course_lib.classroom.checking.key import Key, add_points
from course_lib.classroom.checking.verdict import Verdict
from course_lib.classroom.decisions.ledger import Decision, Kind, Ledger
from course_lib.classroom.lists import counted
from course_lib.classroom.marks_folder.store import digest
from course_lib.classroom.submissions.rows import MISSING, Row
from course_lib.classroom.submissions.students import Student

EXCUSED = "excused"


@dataclass(frozen=True)
class Lateness:
    is_late: bool | None = False  # None where the course site's files leave it open
    days: float | None = None  # a day that has begun counts whole


@dataclass
class Mark:
    """For one question."""

    name: str
    title: str
    points: float
    is_written: bool
    computed: float | None = None  # by the grader or a marker
    decision: Decision | None = None  # an override, a drop or a credit
    verdict: Verdict | None = None  # for code

    @property
    def is_dropped(self) -> bool:
        return self.decision is not None and self.decision.kind is Kind.DROP

    @property
    def is_overridden(self) -> bool:
        return self.decision is not None and self.decision.kind is Kind.OVERRIDE

    @property
    def out_of(self) -> float:
        return 0 if self.is_dropped else self.points

    @property
    def score(self) -> float | None:
        if self.decision is None:
            return self.computed
        return _rescaled(self.decision, self.points) if self.is_overridden else self.out_of

    @property
    def note(self) -> str:
        """The decision, as the student is told it."""
        if self.decision is None:
            return ""
        if self.is_overridden:
            before = "" if self.computed is None else f", in place of {self.computed:g}"
            what = f"is set to {self.score:g} of {self.points:g}{before}"
        else:
            what = "is dropped from the total" if self.is_dropped else "gives everyone full marks"
        return with_reason(f"“{self.title}” {what}.", self.decision)


@dataclass
class Standing:
    student: Student
    row: Row  # the work: the student's own, or their group's
    key: Key | None
    marks: dict[str, Mark] = field(default_factory=dict)
    total: float | None = None  # None while something is open, and when excused
    final: Decision | None = None  # an excusal, or an override of the total
    penalty: float = 0
    is_excused: bool = False
    is_late: bool = False
    waits_for: str = ""  # why there is no total
    typed_on_site: str = ""  # a mark on the course site that did not come from us
    on_site: str = ""  # the total in the course site's points, as in "85 of 100"
    notes: list[str] = field(default_factory=list)  # the student reads these
    alerts: list[str] = field(default_factory=list)  # for the instructor alone

    @property
    def exercise(self) -> str:
        return self.row.exercise

    @property
    def status(self) -> str:
        return EXCUSED if self.is_excused else self.row.status

    @property
    def out_of(self) -> float:
        return add_points(mark.out_of for mark in self.marks.values())

    @property
    def to_review(self) -> list[str]:
        """The code questions where the grader may have been harsh, and nobody has decided."""
        undecided = (m for m in self.marks.values() if not (m.decision or self.final))
        return [mark.name for mark in undecided if mark.verdict and mark.verdict.is_unexplained]

    def part(self, is_written: bool) -> tuple[float | None, float]:
        """The score for the code or for the written answers, and what it is out of."""
        marks = [mark for mark in self.marks.values() if mark.is_written == is_written]
        scores = [mark.score for mark in marks if mark.score is not None]
        is_whole = self.row.result is not None and len(scores) == len(marks)
        return add_points(scores) if is_whole else None, add_points(m.out_of for m in marks)

    @property
    def work(self) -> str:
        """Changes when the graded notebook does. Empty if there is none."""
        return digest(self.row.file.read())[:16] if self.row.file and self.row.result else ""

    def basis(self, question: str) -> str:
        """Changes when the work does, or what the grader and the markers gave it."""
        marks = [self.marks[question]] if question else self.marks.values()
        work = self.row.file.read() if self.row.file and self.row.result else b""
        given = [None if mark.computed is None else float(mark.computed) for mark in marks]
        return digest(work, repr(given).encode())[:16]

    def settle(self, total: float | None, note: str) -> None:
        """Put a total, or with None an excusal, in place of the sum."""
        self.total, self.is_excused = total, total is None
        self.penalty, self.waits_for = 0, ""
        self.notes.append(note)


def with_reason(sentence: str, decision: Decision) -> str:
    return f"{sentence} Reason: {decision.reason}" if decision.reason else sentence


def stand(
    student: Student, row: Row, key: Key | None, ledger: Ledger, lateness: Lateness, doubt: str
) -> Standing:
    """Questions and lateness are decided for the work, and so for a whole group.

    `doubt` is a reason to think that a student with no file did hand something in.
    """
    standing = Standing(student, row, key, is_late=bool(lateness.is_late))
    if key is None:
        return standing
    standing.marks = {mark.name: mark for mark in _marks(row, key, ledger)}
    if said := _about(standing, ledger, Kind.LATE):
        if said.basis in ("", standing.work):
            lateness = Lateness(bool(said.value), said.value)
        elif not lateness.is_late:  # it spoke of an earlier notebook
            lateness = Lateness(None)
        standing.is_late = bool(lateness.is_late)
    if row.student is not student:
        standing.notes.append(f"Handed in by the group {row.student.label}.")
    if row.result:
        standing.notes += [mark.note for mark in standing.marks.values() if mark.note]

    if final := _about(standing, ledger, Kind.EXCUSE, Kind.OVERRIDE):
        total = None if final.kind is Kind.EXCUSE else _rescaled(final, standing.out_of)
        what = "Excused." if total is None else f"The total is set to {total:g}."
        standing.final = final
        standing.settle(total, with_reason(what, final))
        if total is not None:
            standing.alerts += [
                f"The override of {mark.name} leaves the total as it is, since that was set by "
                f"hand. Set the total again, or undo {final.id}."
                for mark in standing.marks.values()
                if mark.is_overridden and mark.decision and mark.decision.time > final.time
            ]
    elif row.result:
        _add_up(standing, ledger, lateness)
    elif row.status != MISSING:
        standing.waits_for = f"a file that can be graded ({row.status}), or an override"
    elif doubt:
        standing.waits_for = "work that may have been handed in, or an override"
        standing.alerts.append(doubt)
    elif zero := ledger.find(Kind.ZERO, key.name):
        standing.settle(0, with_reason("Nothing was handed in, which counts as 0.", zero))

    overrides = [mark.decision for mark in standing.marks.values()]
    overrides.append(final if final and final.student == student.uid else None)
    standing.alerts += [
        f"The override of {override.question or 'the total'} still holds, though the work or its "
        f"marks have changed since. Make it again, or undo {override.id}."
        for override in overrides
        if override and override.basis and override.basis != standing.basis(override.question)
    ]
    return standing


def _marks(row: Row, key: Key, ledger: Ledger) -> list[Mark]:
    code = [Mark(q.name, q.title, q.points, is_written=False) for q in key.questions]
    written = [Mark(q.name, q.title, q.points, is_written=True) for q in key.written]
    if row.result:
        for mark, verdict in zip(code, row.result.verdicts, strict=True):
            mark.computed, mark.verdict = verdict.score, verdict
        for mark in written:
            mark.computed = row.marks[mark.name][0]
    for mark in code + written:
        mark.decision = (
            ledger.find(Kind.DROP, key.name, "", mark.name)
            or ledger.find(Kind.CREDIT, key.name, "", mark.name)
            or ledger.find(Kind.OVERRIDE, key.name, row.student.uid, mark.name)
        )
    return code + written


def _about(standing: Standing, ledger: Ledger, *kinds: Kind) -> Decision | None:
    """The student's own decision, or else their group's."""
    found = (
        ledger.find(kind, standing.exercise, whose.uid)
        for whose in (standing.student, standing.row.student)
        for kind in kinds
    )
    return next(filter(None, found), None)


def _rescaled(override: Decision, points: float) -> float:
    """An override keeps its share if the points change, as when a question is dropped."""
    assert override.value is not None
    return add_points([override.value * points / override.out_of if override.out_of else 0])


def _add_up(standing: Standing, ledger: Ledger, lateness: Lateness) -> None:
    (code, _), (written, _) = standing.part(is_written=False), standing.part(is_written=True)
    percent = _late_percent(standing, ledger, lateness)
    if code is None or written is None:
        standing.waits_for = standing.waits_for or "its written marks"
    elif percent is not None:
        standing.penalty = add_points([min(code + written, standing.out_of * percent / 100)])
        standing.total = add_points([code, written, -standing.penalty])


def _late_percent(standing: Standing, ledger: Ledger, lateness: Lateness) -> float | None:
    """The penalty, or None if that depends on something that only the instructor can say."""
    policy = ledger.find(Kind.PENALTY, standing.exercise)
    waiver = _about(standing, ledger, Kind.WAIVE)
    if policy is None or not policy.value or lateness.is_late is False:
        return 0
    if waiver and waiver.value is None:
        standing.notes.append(with_reason("The late penalty is waived.", waiver))
        return 0
    if lateness.is_late is None or (lateness.days is None and (policy.per_day or waiver)):
        standing.waits_for = "the number of days late"
        standing.alerts.append(
            "The course site's files do not say how late this is, so it has no total. Give the "
            "days, or 0, with `course decide DIR late STUDENT DAYS`."
        )
        return None
    days = lateness.days or 1
    late = f"Late by up to {counted(days, 'day')}" if lateness.days else "Late"
    if waiver and waiver.value:
        standing.notes.append(
            with_reason(f"An extension of {counted(waiver.value, 'day')}.", waiver)
        )
        days = max(0, days - waiver.value)
    percent = min(policy.value * (days if policy.per_day else min(days, 1)), policy.limit or 100)
    cost = f"{percent:g}% of the set's {standing.out_of:g} points" if percent else "nothing"
    standing.notes.append(with_reason(f"{late}, which costs {cost}.", policy))
    return percent
