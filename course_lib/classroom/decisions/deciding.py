"""Check a decision against the class, and record it."""

from dataclasses import replace

from course_lib.classroom.checking.key import Key, names_meant
from course_lib.classroom.decisions.ledger import Decision, Kind
from course_lib.classroom.decisions.standing import Standing
from course_lib.classroom.errors import CourseError
from course_lib.classroom.lists import listing
from course_lib.classroom.marks_folder.gradebook import Gradebook
from course_lib.classroom.submissions.names import resembles, those_called


def choose_exercise(book: Gradebook, start: str | None) -> Key:
    names = names_meant(start or "", book.keys)
    if len(names) != 1:
        raise CourseError(f"Give --exercise and one of: {', '.join(book.keys)}.")
    return book.keys[names[0]]


def choose_student(book: Gradebook, key: Key, name: str) -> Standing:
    """By label, id, whole name or login. A part of a name is never enough."""
    standings = {s.student: s for s in book.standings if s.exercise == key.name}
    found = those_called(name, list(standings))
    if len(found) == 1:
        return standings[found[0]]
    near = found or [student for student in standings if resembles(name, student)]
    advice = "Somebody who handed in nothing comes with --roster, or `course decide DIR add NAME`."
    if near:
        advice = f"Do you mean {listing([repr(student.label) for student in near])}?"
    raise CourseError(f"{name!r} must name one student, as gradebook.csv does. {advice}")


def choose_question(key: Key, text: str) -> str:
    """A question's name, given that, its number, or the name of one that it replaced."""
    titles = {q.name: q.title for q in key.questions} | {q.name: q.title for q in key.written}
    for name, title in titles.items():
        earlier = [question.name for question in key.forerunners(name)]
        if text.casefold() in map(str.casefold, (name, *earlier, title.partition(".")[0])):
            return name
    raise CourseError(f"{key.name} has no question {text!r}. Choose from {', '.join(titles)}.")


def override(
    book: Gradebook, standing: Standing, question: str, mark: float, reason: str
) -> Decision:
    """Set the mark for a question or, with "", the total."""
    whose = standing.row.student if question else standing.student
    if question and not standing.row.result:
        raise CourseError(f"{whose.label} has no graded notebook, so only the total can be set.")
    earlier = standing.marks[question].decision if question else None
    if earlier and earlier.kind is not Kind.OVERRIDE:
        raise CourseError(f"{question} is settled for the whole class. First undo {earlier.id}.")
    out_of = standing.marks[question].points if question else standing.out_of
    if not 0 <= mark <= out_of:
        raise CourseError(f"The mark must be from 0 to {out_of:g}, which {mark:g} is not.")
    decision = Decision(Kind.OVERRIDE, standing.exercise, whose.uid, question, mark, reason, out_of)
    site_mark = "" if question else standing.typed_on_site
    return _explained(book, replace(decision, basis=standing.basis(question), site_mark=site_mark))


def excuse(book: Gradebook, standing: Standing, reason: str) -> Decision:
    decision = Decision(Kind.EXCUSE, standing.exercise, standing.student.uid, reason=reason)
    return _explained(book, replace(decision, site_mark=standing.typed_on_site))


def set_penalty(
    book: Gradebook, key: Key, percent: float, per_day: bool, limit: float | None
) -> Decision:
    if not (0 <= percent <= 100 and (limit is None or 0 < limit <= 100)):
        raise CourseError("A penalty is a percentage, from 0 to 100, and its limit is above 0.")
    return book.ledger.add(
        Decision(Kind.PENALTY, key.name, value=percent, per_day=per_day, limit=limit)
    )


def set_days_late(book: Gradebook, standing: Standing, days: int) -> Decision:
    decision = Decision(Kind.LATE, standing.exercise, standing.row.student.uid, value=days)
    return book.ledger.add(replace(decision, basis=standing.work))


def waive(book: Gradebook, standing: Standing, days: int | None, reason: str) -> Decision:
    whose = standing.row.student.uid
    return _explained(book, Decision(Kind.WAIVE, standing.exercise, whose, "", days, reason))


def drop(book: Gradebook, key: Key, question: str, full_marks: bool, reason: str) -> Decision:
    marks = next(s.marks for s in book.standings if s.exercise == key.name)
    if not full_marks and not any(m.out_of for name, m in marks.items() if name != question):
        raise CourseError(f"Without {question}, the set would have no points left.")
    kind = Kind.CREDIT if full_marks else Kind.DROP
    return _explained(book, Decision(kind, key.name, question=question, reason=reason))


def zero_the_missing(book: Gradebook, key: Key) -> Decision:
    return book.ledger.add(Decision(Kind.ZERO, key.name))


def overrule(book: Gradebook, standing: Standing) -> Decision:
    """Let our mark replace the one that somebody typed on the course site."""
    if not standing.typed_on_site:
        raise CourseError(f"The roster shows no mark typed in for {standing.student.label}.")
    whose, typed = standing.student.uid, standing.typed_on_site
    return book.ledger.add(Decision(Kind.OVERRULE, standing.exercise, whose, site_mark=typed))


def undo(book: Gradebook, id: str) -> Decision:
    """Take a decision back. If it replaced an earlier one, that holds again."""
    if id not in {decision.id for decision in book.ledger.in_force}:
        raise CourseError(
            f"No decision in force has the id {id!r}. `course decide DIR` lists them."
        )
    return book.ledger.add(Decision(Kind.UNDO, undoes=id))


def _explained(book: Gradebook, decision: Decision) -> Decision:
    if not decision.reason.strip():
        raise CourseError("Give a reason. It is shown in the feedback.")
    return book.ledger.add(replace(decision, reason=decision.reason.strip()))
