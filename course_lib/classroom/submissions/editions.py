"""An exercise changes during its life, and students hand in the copy that they were given."""

import re
from pathlib import Path

from course_lib.classroom.checking.key import Key
from course_lib.classroom.checking.verdict import Result
from course_lib.classroom.lists import listing
from course_lib.classroom.repository import committed_versions
from course_lib.classroom.submissions.statements import names_answered
from course_lib.classroom.submissions.submission import NOT_CODE, Submission, Unreadable, read_cells
from course_lib.classroom.submissions.written import DEFINITION, HEADING, squeezed


def earlier_cells(root: Path, name: str) -> list[str]:
    """The cells of the blank notebook's committed versions. They are no student's writing."""
    versions = committed_versions(root, f"exercises/{name}.ipynb")
    cells = (text for version in versions for _, text in _cells_if_whole(version))
    return list(dict.fromkeys(cells))


def _cells_if_whole(content: bytes) -> list[tuple[str, str]]:
    try:
        return read_cells(content)
    except Unreadable:  # committed in the middle of a merge, say
        return []


def edition_notes(submission: Submission, key: Key, result: Result | None = None) -> list[str]:
    """Which questions the copy lacks or cannot run and, given its result, words otherwise."""
    text = "\n".join(source for _, source in submission.cells)
    in_code = {name for statement in submission.statements for name in statement.binds}
    defined = in_code | set(re.findall(r"def (\w+)", text))
    headings = {_unnumbered(title) for title in re.findall(f"^{HEADING}", text, re.M)}
    labels = set(re.findall(r"^[^\w\n]*(?:Answer )?(W\d+)\b", text, re.M))
    questions = key.for_copy(defined, names_answered(submission.statements)).questions
    lacking = [question.title for question in questions if question.answer not in defined]
    lacking += [
        question.title
        for question in key.written
        if question.name not in labels and _unnumbered(question.title) not in headings
    ]
    notes = []
    prose = "\n".join(source for kind, source in submission.cells if kind != "code")
    unrun = (set(DEFINITION.findall(prose)) - in_code) & {q.answer for q in questions}
    if unrun:
        notes.append(f"The code of {listing([f'`{name}`' for name in unrun])} is {NOT_CODE}.")
    if lacking:
        notes.append(
            f"This copy lacks {_quoted(lacking)}. It may be an older copy of the exercise. "
            "The score is still out of all the questions."
        )
    if result and headings:
        # The wording matters only where it may have cost marks.
        titles = [verdict.title for verdict in result.verdicts if not verdict.is_correct]
        titles += [question.title for question in key.written]
        if other := [
            t for t in titles if t not in lacking and _wording(key, t) not in squeezed(text)
        ]:
            notes.append(f"This copy words {_quoted(other)} differently from the current one.")
    return notes


def _quoted(titles: list[str]) -> str:
    return ", ".join(f"“{title}”" for title in titles)


def _unnumbered(title: str) -> str:
    return re.sub(r"^W?\d+\. ", "", title)


def _wording(key: Key, title: str) -> str:
    """What follows the question's heading in the current blank notebook."""
    heading = re.compile(rf"^#+ {re.escape(title)} \(.*", re.M)
    found = next(filter(None, map(heading.search, key.given_cells)), None)
    return squeezed(found.string[found.end() :]) if found else ""
