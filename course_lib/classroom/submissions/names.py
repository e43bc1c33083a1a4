"""Compare people's names, as different systems and people write them."""

import re
import unicodedata

from course_lib.classroom.submissions.layout import WORK
from course_lib.classroom.submissions.students import Student


def words(name: str) -> list[str]:
    """A name's words, whatever their order, case and accents."""
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return sorted(re.findall(r"[^\W_]+", "".join(letters).casefold()))


def those_called(name: str, students: list[Student]) -> list[Student]:
    """Whose label, whole name, id or login this is. More than one means that it is not clear."""
    name = unicodedata.normalize("NFC", name.strip())
    if labelled := [student for student in students if name and name == student.label]:
        return labelled
    given, login = words(name), name.casefold()
    named = [s for s in students if (s.id and name == s.id) or given in _spellings(s)]
    by_login = [s for s in students if any(login in (x, x.partition("@")[0]) for x in s.logins)]
    # Somebody's login may be a classmate's first name.
    alike = [s for s in students if resembles(name, s)] if by_login and not named else []
    return list(dict.fromkeys(named + by_login + alike))


def _spellings(student: Student) -> list[list[str]]:
    return [found for own in (student.name, student.full_name) if (found := words(own))]


def resembles(name: str, student: Student) -> bool:
    """Whether `ana_hw2` could be Ana Núñez, or Canvas's `nunezana`."""
    whole = words(student.full_name or student.name)
    theirs = [*whole, *words(student.name), student.id, *student.logins]
    given = [word for word in words(name) if not re.fullmatch(rf"({WORK})?\d{{0,2}}", word)]

    def is_theirs(word: str) -> bool:
        joined = student.name if student.site == "Canvas" and len(word) > 2 else ""
        return word in theirs or joined.startswith(word) or joined.endswith(word)

    is_shorter = bool(given) and all(map(is_theirs, given))
    is_longer = set(whole) <= set(given) or student.id in given
    return is_shorter or is_longer
