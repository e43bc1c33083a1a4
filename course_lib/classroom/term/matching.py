"""Find the same student in several marks folders, or stop and name every doubt."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from course_lib.classroom.course_site import moodle
from course_lib.classroom.errors import CourseError
from course_lib.classroom.lists import grouped
from course_lib.classroom.submissions.names import resembles, words
from course_lib.classroom.submissions.students import Student
from course_lib.classroom.term.scores import Score


@dataclass(eq=False)
class Member:
    """One person, with their scores from every folder."""

    scores: list[Score]

    @property
    def students(self) -> list[Student]:
        """As each folder knows them, a roster's first."""
        return sorted({s.student: 0 for s in self.scores}, key=lambda s: not s.full_name)

    @property
    def name(self) -> str:
        return self.students[0].full_name or self.students[0].name

    @property
    def folders(self) -> set[Path]:
        return {score.folder for score in self.scores}

    @property
    def ids(self) -> dict[str, str]:
        """By site. Moodle's belong to one assignment, so they say nothing about another."""
        return {s.site: s.id for s in self.students if s.id and s.site not in ("", moodle.SITE)}

    @property
    def logins(self) -> list[str]:
        return list(dict.fromkeys(login for s in self.students for login in s.logins))

    def is_apart_from(self, other: "Member") -> bool:
        ids = other.ids
        has_other_id = any(ids.get(site, id) != id for site, id in self.ids.items())
        return has_other_id or bool(self.folders & other.folders)


def handle(student: Student) -> str:
    """How --same and --apart name a student."""
    name = student.full_name or student.name
    return f"{name} ({student.id})" if student.id else name


def match(scores: list[Score], same: list[list[str]], apart: list[list[str]]) -> list[Member]:
    members = [Member(own) for own in grouped(scores, lambda score: score.student)]
    handles = {handle(score.student) for score in scores}
    if unknown := [name for names in same + apart for name in names if name not in handles]:
        raise CourseError(f"Nobody is called {unknown[0]!r}. Add their id, as in 'Jo Lee (12)'.")

    def named_in(member: Member, lists: list[list[str]]) -> set[int]:
        own = set(map(handle, member.students))
        return {n for n, names in enumerate(lists) if own & set(names)}

    def are_apart(one: Member, other: Member) -> bool:
        is_said = named_in(one, apart) & named_in(other, apart)
        is_namesake = handle(one.students[0]) == handle(other.students[0])
        return one.is_apart_from(other) or (bool(is_said) and not is_namesake)

    def may_join(one: Member, other: Member) -> bool:
        return not are_apart(one, other) and not (one.logins and other.logins)

    members = _joined(members, lambda m: [*m.ids.items(), *m.logins, *named_in(m, same)])
    for spelling in (lambda m: m.name, lambda m: tuple(words(m.name)) or m.name):
        for alike in grouped(members, spelling):
            if all(may_join(*pair) for pair in combinations(alike, 2)):
                members = _merged(members, alike)
    doubts = [
        " and ".join(repr(handle(member.students[0])) for member in pair)
        for pair in combinations(members, 2)
        if not are_apart(*pair) and (_look_alike(*pair) or _look_alike(*reversed(pair)))
    ]
    if doubts:
        raise CourseError(
            "Nothing was totalled, because each of these may be one student or two."
            + "".join(f"\n  - {doubt}" for doubt in doubts)
            + "\nGrade each set with its --roster, or give --same A B or --apart A B for each."
        )
    return sorted(members, key=lambda member: (member.name.casefold(), handle(member.students[0])))


def _look_alike(one: Member, other: Member) -> bool:
    return any(resembles(one.name, student) for student in other.students)


def _joined(members: list[Member], keys: Callable[[Member], Iterable[Hashable]]) -> list[Member]:
    """Those who share a key are one."""
    done: dict[Member, set[Hashable]] = {}
    for member in members:
        own = set(keys(member))
        for other in [other for other, theirs in done.items() if own & theirs]:
            if other.folders & member.folders:
                names = " and ".join(repr(handle(m.students[0])) for m in (other, member))
                raise CourseError(
                    f"{names} are two students in {min(other.folders & member.folders)}, but an "
                    "id, a login or --same makes them one."
                )
            member, own = Member(other.scores + member.scores), own | done.pop(other)
        done[member] = own
    return list(done)


def _merged(members: list[Member], alike: list[Member]) -> list[Member]:
    whole = Member([score for member in alike for score in member.scores])
    return [member for member in members if member not in alike] + [whole]
