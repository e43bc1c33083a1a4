"""Join a roster to the class. A student is matched by the site's id, and a doubt stops the run."""

import re
from collections.abc import Iterator

from course_lib.classroom.course_site import canvas, moodle
from course_lib.classroom.course_site.roster import Roster
from course_lib.classroom.lists import grouped, listing
from course_lib.classroom.submissions.export import Entry
from course_lib.classroom.submissions.names import those_called, words
from course_lib.classroom.submissions.sites import sender_of
from course_lib.classroom.submissions.students import Student, labelled

TEST_STUDENT = ["student", "test"]  # Canvas lists its Student View


def enrol(
    students: list[Student], arrivals: list[Student], roster: Roster
) -> tuple[list[Student], list[Student], list[str]]:
    """The class with everyone on the roster, the arrivals with groups set apart, and the doubts."""
    problems = list(_doubts_about_groups(students + arrivals, roster))
    students, arrivals = _with_teams(students, roster), _with_teams(arrivals, roster)
    problems += _doubts_about_ids(students + arrivals, roster)

    # Whoever came from an earlier roster, handed in nothing and is not on this one has left.
    students = [s for s in students if s.files or not s.full_name or roster.person(s)]
    present = {student.id for student in students + arrivals if roster.person(student)}
    listed = [
        Student(person.name, person.id, roster.site, full_name=person.name, logins=person.logins)
        for person in roster.people.values()
        if person.id in present or roster.site != canvas.SITE or words(person.name) != TEST_STUDENT
    ]
    enrolled = {student.id for student in students if roster.person(student)}
    for student in students:
        found = [] if student.id or student.is_team else those_called(student.name, listed)
        if len(found) == 1 and found[0].id not in enrolled:
            student.id, student.site = found[0].id, roster.site
            enrolled.add(student.id)
    students += [student for student in listed if student.id not in enrolled]
    for student in students:
        if person := roster.person(student):
            student.full_name, student.logins = person.name, person.logins
    return labelled(students), arrivals, problems


def assign_teams(students: list[Student], roster: Roster) -> None:
    teams = {student.name: student.uid for student in students if student.is_team}
    for student in students:
        if person := roster.person(student):
            student.team = next((teams[name] for name in person.groups if name in teams), "")


def as_downloaded(name: str) -> str:
    """A name as Canvas puts it in a download."""
    return re.sub(r"[\W_]+", "", name.casefold())


def _groups_of(file: Entry, roster: Roster) -> set[str]:
    """The groups that the site's name for this file may mean."""
    sender = sender_of(file.parts)
    if sender is None or sender.site != roster.site:
        return set()
    person = roster.people.get(sender.id)
    if person and as_downloaded(person.name) == as_downloaded(sender.name):
        return set()
    # Canvas gives a member's id. Moodle gives the group's own, which may equal a participant's.
    members = roster.people.values() if roster.site == moodle.SITE else filter(None, [person])
    groups = {group for member in members for group in member.groups}
    return {group for group in groups if as_downloaded(group) == as_downloaded(sender.name)}


def _with_teams(students: list[Student], roster: Roster) -> list[Student]:
    """Give a group's files to the group, and not to whoever has the id in their names."""
    teams = {student.name: student for student in students if student.is_team}
    people = []
    for student in (student for student in students if not student.is_team):
        shared = {file: min(found) for file in student.files if (found := _groups_of(file, roster))}
        for file, name in shared.items():
            teams.setdefault(name, Student(name, "", roster.site, is_team=True)).files.append(file)
        student.files = [file for file in student.files if file not in shared]
        if student.files or not shared:
            people.append(student)
    return people + list(teams.values())


def _doubts_about_groups(students: list[Student], roster: Roster) -> Iterator[str]:
    files = [(f, _groups_of(f, roster)) for student in students for f in student.files]
    for alike in grouped((pair for pair in files if pair[1]), lambda pair: min(pair[1])):
        ids = {sender.id for file, _ in alike if (sender := sender_of(file.parts))}
        if len(alike[0][1]) > 1 or (roster.site == moodle.SITE and len(ids) > 1):
            yield (
                f"{listing([file.path for file, _ in alike])} may be from more than one group. "
                "Give the groups names that differ in a letter or a digit, and download again."
            )


def _doubts_about_ids(students: list[Student], roster: Roster) -> Iterator[str]:
    senders = [student for student in students if student.id and student.files]
    has_teams = any(student.is_team for student in students)
    if senders and not has_teams and not any(map(roster.person, senders)):
        causes = {
            moodle.SITE: "Moodle's ids differ from one assignment to the next, so it must be this "
            "assignment's own worksheet.",
            canvas.SITE: "It must be this course's, and an anonymous download has no ids to match.",
        }
        yield (
            f"The {roster.site} roster has none of the ids of {listing([s.label for s in senders])}"
            f". {causes[roster.site]}"
        )
        return
    ids = {student.id for student in senders}
    unclaimed = [words(person.name) for person in roster.people.values() if person.id not in ids]
    for student in (student for student in senders if student.site == roster.site == moodle.SITE):
        person, path = roster.person(student), student.files[0].path
        if person is None and words(student.name) in unclaimed:
            yield (
                f"{path} has the id {student.id}, and the roster gives that name another. Download "
                "the submissions and the worksheet from the same assignment."
            )
        elif person and not student.full_name and not _may_be_one(student.name, person.name):
            yield (
                f"{path} has the id that the roster gives {person.name}. Download the submissions "
                "and the worksheet afresh, from the same assignment."
            )
    for same_id in grouped((s for s in senders if roster.person(s)), lambda student: student.id):
        newcomers = [student for student in same_id if not student.uid]
        if len(newcomers) > 1 or len(same_id) - len(newcomers) > 1:
            yield (
                f"{listing([s.files[0].path for s in same_id])} have one id and different names. "
                "Keep the files of the student whom the roster means."
            )


def _may_be_one(downloaded: str, listed: str) -> bool:
    """Either may have more words. With blind marking, the download says only "Participant"."""
    one, other = as_downloaded(downloaded), as_downloaded(listed)
    first, second = set(words(downloaded)), set(words(listed))
    is_blind = one in ("participant", "teilnehmerin", "participante", "deelnemer", "partecipante")
    return is_blind or one in other or other in one or first <= second or second <= first
