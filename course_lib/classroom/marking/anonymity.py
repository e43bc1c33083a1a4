"""Hide a student's name where they have signed their answer."""

import re

from course_lib.classroom.submissions.names import words
from course_lib.classroom.submissions.students import Student

HIDDEN = "(name)"
SIGNATURE = re.compile(
    r"^([#*_ ]*(?:name|student|author)[*_]*:[*_ ]*)\S+(?: \S+){0,4} *$", re.I | re.M
)
WORD = re.compile(r"[^\W\d_]+")


def without_name(text: str, student: Student) -> str:
    """Only a whole name goes: Max, Mark and Forest may be what the answer is about."""
    names = [words(name) for name in (student.name, student.full_name) if name]
    found = list(WORD.finditer(text))
    plain = ["".join(words(word[0])) for word in found]
    spans: list[tuple[int, int]] = []
    for start in range(len(found) - 1):
        for end in range(min(start + 5, len(found)), start + 1, -1):
            run = plain[start:end]
            # Canvas joins the names, with the last one first.
            joined = ["".join(run[cut:] + run[:cut]) for cut in range(len(run))]
            if sorted(run) in names or (student.site == "Canvas" and student.name in joined):
                if not spans or spans[-1][1] <= found[start].start():
                    spans.append((found[start].start(), found[end - 1].end()))
                break
    for start, end in reversed(spans):
        text = text[:start] + HIDDEN + text[end:]
    for login in (student.id, *student.logins):
        if len(login) > 5 and not login.isalpha():
            text = re.sub(rf"(?<![\w.]){re.escape(login)}\b", HIDDEN, text, flags=re.I)
    return SIGNATURE.sub(rf"\1{HIDDEN}", text)
