"""What a course site says about one assignment, as a marks folder remembers it in `roster.json`."""

import operator
from collections import Counter
from dataclasses import asdict, dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from itertools import accumulate
from pathlib import Path
from typing import Any

from course_lib.classroom.errors import CourseError
from course_lib.classroom.marks_folder.records import read_record, write_record
from course_lib.classroom.marks_folder.store import digest
from course_lib.classroom.submissions.students import Student

NAME = "roster.json"
EXCUSED_MARK, UNASSIGNED = "EX", "N/A"  # Canvas's


@dataclass
class Person:
    id: str
    name: str
    logins: list[str]
    cells: list[str]  # their row of the upload
    mark: str  # on the site
    groups: list[str] = field(default_factory=list)  # names, one of which may be their group's
    is_locked: bool = False
    has_submitted: bool | None = None  # None where the site does not say
    is_late: bool | None = None
    days_late: int | None = None
    since: str = ""  # when a roster first showed this mark


@dataclass
class Roster:
    site: str
    title: str  # of the column that takes our marks
    points: float
    head: list[list[str]]  # the upload's first rows
    mark_column: int  # in the upload
    people: dict[str, Person]  # by id
    decimal_sign: str = "."
    places: int = 2  # to which the site shows its marks
    exercise: str = ""
    saved: str = ""  # its file's time
    # By id, the marks that we have put in an upload. Any other mark is not ours.
    offered: dict[str, list[str]] = field(default_factory=dict)
    # The uploads from the last imported one on, each as the marks that changed. "" is left out.
    revisions: list[dict[str, str]] = field(default_factory=list)
    # By id and mark, a digest of the feedback that went with it, or "" if that has varied.
    feedback: dict[str, str] = field(default_factory=dict)

    def person(self, student: Student) -> Person | None:
        return self.people.get(student.id) if student.site == self.site else None

    def scaled(self, total: float, out_of: float) -> str:
        """Our total in the site's points."""
        exact = Decimal(str(total)) * Decimal(str(self.points)) / Decimal(str(out_of or 1))
        return f"{_rounded(exact, 2):f}"

    def shows(self, person: Person, mark: str) -> bool:
        """Whether the site has this mark for them, as far as its rounding lets us see."""
        if {person.mark, mark} & {"", EXCUSED_MARK, UNASSIGNED}:
            return person.mark == mark
        return _rounded(Decimal(person.mark), self.places) == _rounded(Decimal(mark), self.places)

    def is_ours(self, person: Person) -> bool:
        return any(self.shows(person, mark) for mark in self.offered.get(person.id, []))

    def offer(self, person: Person, mark: str) -> None:
        self.offered[person.id] = sorted({*self.offered.get(person.id, []), mark})

    def uploads(self) -> list[dict[str, str]]:
        """The marks of each, oldest first, after an empty one for importing none."""
        return list(accumulate(self.revisions, operator.or_, initial={}))

    def note_upload(self, marks: dict[str, str]) -> None:
        last = self.uploads()[-1]
        now = dict.fromkeys(last, "") | marks
        if revision := {id: mark for id, mark in now.items() if last.get(id) != mark}:
            self.revisions.append(revision)

    def has_only(self, person: Person, mark: str) -> bool:
        """Whether the site has this mark, and no other of ours can have reached it since."""
        return self.shows(person, mark) and self.offered.get(person.id) == [mark]

    def offer_feedback(self, person: Person, mark: str, content: bytes) -> bool:
        """Return whether it is any news to a site that took each upload with its feedback."""
        subject, current = f"{person.id} {mark}", digest(content)[:16]
        first = "" if self.shows(person, mark) else current  # a mark can arrive with no feedback
        if self.feedback.setdefault(subject, first) != current:
            self.feedback[subject] = ""
        return not (self.has_only(person, mark) and self.feedback[subject])

    def follow(self, earlier: "Roster | None", now: str) -> None:
        """Take over from an earlier download of the same assignment."""
        self.offered = dict(earlier.offered) if earlier else {}
        self.feedback = dict(earlier.feedback) if earlier else {}
        uploads = earlier.uploads() if earlier else []
        for id, person in self.people.items():
            before = earlier.people.get(id) if earlier else None
            if before and self.shows(person, before.mark):
                person.since = before.since  # the file may be older than the last import
                continue
            person.since = now
            # What we offered before the mark that has arrived can only come back by hand.
            sent = [upload[id] for upload in uploads if upload.get(id)]
            if shown := [n for n, mark in enumerate(sent) if self.shows(person, mark)]:
                self._keep_offered(id, sent[shown[0] :])
        if earlier:
            self._forget_drafts(earlier, uploads)

    def _forget_drafts(self, earlier: "Roster", uploads: list[dict[str, str]]) -> None:
        """Forget the marks that we had replaced by the time of the upload that was imported.

        Somebody who lifts a late penalty on the site types just such a mark. The upload is the one
        that explains most of the site's marks. Where several do, all must have replaced it.
        """
        explained = [
            sum(
                self.shows(self.people[id], upload.get(id) or earlier.people[id].mark)
                for id in self.people.keys() & earlier.people.keys()
            )
            for upload in uploads
        ]
        most = max(explained)
        likeliest = [n for n, count in enumerate(explained) if count == most]
        first = likeliest[0]
        self.revisions = list(filter(None, [uploads[first], *earlier.revisions[first:]]))
        for id in uploads[first]:
            if all(uploads[n][id] for n in likeliest):
                self._keep_offered(id, [upload[id] for upload in uploads[first:]])

    def _keep_offered(self, id: str, marks: list[str]) -> None:
        self.offered[id] = [mark for mark in self.offered[id] if mark in marks]

    def save(self, folder: Path) -> None:
        write_record(folder / NAME, asdict(self))


def stored_roster(folder: Path) -> Roster | None:
    def build(fields: dict[str, Any]) -> Roster:
        people = {id: Person(**person) for id, person in fields.pop("people").items()}
        return Roster(**fields, people=people)

    path, remedy = folder / NAME, "Delete it, and grade again with --roster."
    return read_record(path, build, remedy) if path.exists() else None


def by_id(people: list[Person], path: Path) -> dict[str, Person]:
    """Each person once, with the logins that are theirs alone."""
    found: dict[str, Person] = {}
    for person in people:
        if found.setdefault(person.id, person) != person:
            raise CourseError(f"{path} has two different rows with the id {person.id}.")
    if not found:
        raise CourseError(f"{path} lists no students.")
    uses = Counter(login for p in found.values() for login in {x.casefold() for x in p.logins})
    for person in found.values():
        logins = dict.fromkeys(login.casefold() for login in person.logins)
        person.logins = [login for login in logins if uses[login] == 1 and len(login) > 1]
    return found


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(10) ** -places, ROUND_HALF_UP)
