"""`course check`: a student's whole notebook, run as the grader runs it, on the public cases."""

from pathlib import Path

from course_lib.classroom.checking.key import Key, public_key, public_names
from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.notebook import ANSWER_LABEL, PLACEHOLDER
from course_lib.classroom.limits import Limits
from course_lib.classroom.material import MATERIAL
from course_lib.classroom.running.caches import warm_caches
from course_lib.classroom.running.confinement import Unconfined
from course_lib.classroom.running.session import Grader
from course_lib.classroom.submissions.editions import edition_notes
from course_lib.classroom.submissions.submission import Submission, Unreadable


def _data(key: Key, notebook: Path) -> dict[str, Path]:
    """The exercise's data: the course's own copy, as the grader has, or else the student's."""
    folders = (notebook.parent, MATERIAL / "exercises")
    found = {n: folder / n for folder in folders for n in key.data if (folder / n).is_file()}
    if lacking := [name for name in key.data if name not in found]:
        raise CourseError(
            f"{', '.join(lacking)} must be beside {notebook.name}. Copy it from the course as you "
            "were given it."
        )
    return found


def check_notebook(path: Path, limits: Limits) -> tuple[str, bool]:
    """A report on the saved file, and whether every answer passed."""
    if not path.is_file():
        raise CourseError(f"There is no notebook at {path}.")
    try:
        submission = Submission(path.read_bytes())
        key = submission.recognise(map(public_key, public_names()))
    except Unreadable as problem:
        raise CourseError(f"{path}: {problem}.") from None
    # Less time than the grader gives, which has more cases and may have a slower machine.
    grader = Grader(Unconfined(warm_caches()), limits, all_cases=1)
    result = grader.grade(submission, key, _data(key, path))
    lines = [key.title, "", *map(str, result.verdicts), ""]
    if result.remarks:
        lines += ["About your cells, counted from the top:", *result.remarks, ""]
    lines += edition_notes(submission, key)
    lines.append(f"{result.score} of {key.points} points on the public cases.")
    labels = [ANSWER_LABEL.match(text) for _, text in submission.cells if PLACEHOLDER in text]
    if blank := ", ".join(label[1] for label in labels if label):
        lines.append(f"Still to write, in place of {PLACEHOLDER.strip('*.')!r}: {blank}.")
    return "\n".join(lines), result.score == key.points
