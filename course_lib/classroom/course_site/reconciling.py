"""Bring what the course site knows into the students' marks: lateness, and marks typed there."""

from course_lib.classroom.checking.key import add_points
from course_lib.classroom.course_site import canvas, moodle
from course_lib.classroom.course_site.enrolment import as_downloaded
from course_lib.classroom.course_site.roster import EXCUSED_MARK, UNASSIGNED, Roster
from course_lib.classroom.decisions.ledger import Ledger
from course_lib.classroom.decisions.standing import Lateness, Standing
from course_lib.classroom.lists import listing
from course_lib.classroom.submissions.names import resembles, words
from course_lib.classroom.submissions.rows import MISSING, Row
from course_lib.classroom.submissions.sites import sender_of
from course_lib.classroom.submissions.students import Student


def tells_lateness(students: list[Student], roster: Roster | None) -> bool:
    """Whether the class's work came from a site that says which of it was late."""
    senders = (sender_of(file.parts) for s in students if s.site for file in s.files)
    sites = {canvas.SITE, roster.site if roster else ""}
    return any(sender.site in sites for sender in senders if sender)


def lateness(row: Row, students: list[Student], roster: Roster | None, is_told: bool) -> Lateness:
    """Canvas says so in a file's name, and Moodle in its worksheet. Neither knows of an email."""
    if row.sender is None:
        return Lateness(None if is_told else False)
    if roster is None or roster.site != moodle.SITE:
        return Lateness(row.is_late)
    authors = (s for s in students if s is row.student or s.team == row.student.uid)
    person = next(filter(None, map(roster.person, authors)), None)
    # The worksheet speaks of the latest upload, and an earlier one may be the one that counts.
    latest = max(file.run for file in row.student.files if sender_of(file.parts))
    if person is None or (person.is_late and row.file and row.file.run < latest):
        return Lateness(None)
    return Lateness(person.is_late, person.days_late)


def doubtful_absences(rows: list[Row], roster: Roster) -> dict[Student, str]:
    """Those who seem to have handed in nothing, but may have, and why."""
    senders = [row for row in rows if row.file and not row.student.is_team]
    strangers = [row.student for row in senders if not roster.person(row.student)]
    absent = {r.student: p for r in rows if r.status == MISSING and (p := roster.person(r.student))}
    unlike = sum(_is_named_unlike(row) for row in senders)
    may_be_groups = roster.site == canvas.SITE and 2 * min(unlike, len(absent)) > len(senders)
    doubts = {}
    for student, person in absent.items():
        if person.has_submitted:
            doubts[student] = "The worksheet shows a submission that the download lacks."
        elif alike := [s.label for s in strangers if not s.id and resembles(s.name, student)]:
            doubts[student] = f"The work of {alike[0]}, who is not on the roster, may be theirs."
        elif may_be_groups and not any(p.groups for p in roster.people.values()):
            doubts[student] = "The files seem to be named for groups. If so, give --groups."
    return doubts


def misnamed(rows: list[Row], roster: Roster) -> list[str]:
    """A warning, where Canvas's name for a file is not that of the student with its id."""
    listed = [row for row in rows if roster.site == canvas.SITE and roster.person(row.student)]
    names = [f"{row.file_name} ({row.student.label})" for row in listed if _is_named_unlike(row)]
    advice = "They are matched by id. If they are groups' work, give --groups."
    return [f"Named unlike their students: {listing(names)}. {advice}"] if names else []


def _is_named_unlike(row: Row) -> bool:
    sent = "".join(words(as_downloaded(row.sender.name))) if row.sender else None
    return sent is not None and not all(word in sent for word in words(row.student.full_name))


def our_mark(standing: Standing, roster: Roster) -> str:
    """As the site would take it, or "" if we have none."""
    if standing.is_excused:
        return EXCUSED_MARK
    return "" if standing.total is None else roster.scaled(standing.total, standing.out_of)


def reconcile(standing: Standing, roster: Roster, ledger: Ledger) -> None:
    """A mark that somebody typed on the site stands, until the instructor overrules it."""
    if (person := roster.person(standing.student)) is None or standing.exercise != roster.exercise:
        return
    is_overruled = any(
        roster.shows(person, decision.site_mark) and decision.time > person.since
        for decision in ledger.in_force
        if decision.site_mark and decision.student == standing.student.uid
    )
    ours = our_mark(standing, roster)
    if person.mark == UNASSIGNED:
        if standing.status == MISSING and not standing.total:
            standing.notes.clear()
            standing.settle(None, "This set is not assigned to you on the course site.")
    elif person.mark and not is_overruled and not roster.is_ours(person):
        standing.typed_on_site = person.mark
        if not roster.shows(person, ours):
            _let_stand(standing, roster, ours)
    if standing.total is not None and roster.points != standing.out_of:
        standing.on_site = f"{float(our_mark(standing, roster)):g} of {roster.points:g}"


def _let_stand(standing: Standing, roster: Roster, ours: str) -> None:
    typed = standing.typed_on_site
    if standing.row.status == MISSING:
        standing.notes.clear()
    if typed == EXCUSED_MARK:
        standing.settle(None, "Excused on the course site.")
    else:
        total = add_points([float(typed) * standing.out_of / roster.points])
        standing.settle(total, "The mark that was entered on the course site is final.")
    standing.alerts.append(
        f"{roster.site} has the mark {typed}, which is not ours, so it stands."
        + (f" To upload {ours} instead, use `course decide DIR overrule STUDENT`." if ours else "")
    )
