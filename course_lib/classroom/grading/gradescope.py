"""Build an autograder for Gradescope, and be that autograder when run as a module."""

import json
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from course_lib.classroom.checking.key import Key, add_points, public_key, public_names
from course_lib.classroom.checking.verdict import Verdict
from course_lib.classroom.exercises.build import build_key, load_checks
from course_lib.classroom.files import write_whole
from course_lib.classroom.grading.allowance import fitting_grader
from course_lib.classroom.limits import GRADESCOPE_MINUTES
from course_lib.classroom.releases.release import release
from course_lib.classroom.running.caches import IMAGE_CACHES
from course_lib.classroom.running.confinement import AnotherUser
from course_lib.classroom.running.process import Cancelled
from course_lib.classroom.running.session import Grader
from course_lib.classroom.submissions.editions import edition_notes
from course_lib.classroom.submissions.export import open_export
from course_lib.classroom.submissions.rows import GRADED, Row, draw_up
from course_lib.classroom.submissions.students import Student
from course_lib.classroom.submissions.submission import Submission

SCRIPTS = Path(__file__).parent / "templates"


def build_autograder(
    solutions: Path, names: list[str], seed: int, target: Path, minutes: int = GRADESCOPE_MINUTES
) -> list[str]:
    """Zip two scripts, a student copy to install and the hidden keys. Return a summary."""
    keys = [build_key(load_checks(solutions, name), seed) for name in names]
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        course = Path(scratch, "course")
        left_out = release(solutions, course, names)
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for script in ("setup.sh", "run_autograder"):
                member = zipfile.ZipInfo(script)
                member.create_system, member.external_attr = 3, 0o100755 << 16  # executable
                archive.writestr(member, (SCRIPTS / script).read_text(encoding="utf-8"))
            for key in keys:
                archive.writestr(f"keys/{key.name}.json", key.to_json())
            archive.writestr("seed.txt", f"{seed}\n")
            archive.writestr("minutes.txt", f"{minutes}\n")
            for path in sorted(course.rglob("*")):
                archive.write(path, path.relative_to(scratch))
    points = add_points(key.points for key in keys)
    return [
        f"Wrote {target} with seed {seed}. Set the autograder's points to {points}.",
        f"Its time-out must be {minutes} minutes or more.",
        "It holds the hidden checks, so keep it from students.",
        *left_out,
    ]


def autograde(root: Path, grader: Grader) -> dict[str, Any]:
    """Write results.json in Gradescope's folder layout, and return its content.

    It is written again after each answer, so a run that is cut short leaves the marks so far.
    """
    keys = {path.stem: Key.read(path) for path in sorted(root.glob("source/keys/*.json"))}
    known = {name: public_key(name) for name in public_names()} | keys
    with open_export(root / "submission") as entries:
        student = Student("", "", files=[entry for entry in entries if entry.load])
        rows = draw_up([student], list(known.values()), list(keys))
        to_grade = {
            row.exercise: Submission(row.file.read())
            for row in rows
            if row.file and row.status == GRADED and row.exercise in keys
        }
    results = _Results(root / "results" / "results.json")
    for row in rows:
        if row.exercise in to_grade:  # shown at once, so not based on the result
            row.notes += edition_notes(to_grade[row.exercise], keys[row.exercise])
        results.add(row, keys.get(row.exercise))
    results.write()
    for name, submission in to_grade.items():
        key = keys[name]
        data = {file: root / "source/course/exercises" / file for file in key.data}
        try:
            result = grader.grade(submission, key, data, partial(results.note, name))
        except Cancelled:
            results.stop()
            break
        for place, verdict in enumerate(result.verdicts):
            results.note(name, place, verdict, [] if verdict.is_correct else result.remarks)
    return results.content()


class _Results:
    """Gradescope's results, with a test for each question."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._messages: list[str] = []
        self._tests: dict[str, list[dict[str, Any]]] = {}

    def add(self, row: Row, key: Key | None) -> None:
        received = f"received {row.file_name}" if row.status == GRADED else row.status
        self._messages.append(
            " ".join([f"{row.exercise or 'Other files'}: {received}.", *row.notes])
        )
        if key is None:
            return
        reason = "the autograder was stopped first" if row.status == GRADED else row.status
        self._tests[key.name] = [
            {
                "name": f"{key.name}: {question.title}",
                "score": 0,
                "max_score": question.points,
                "output": f"Not graded: {reason}.",
                "output_format": "text",
                # Students can hand in again and again, and would otherwise collect hidden cases.
                "visibility": "after_published",
            }
            for question in key.questions
        ]

    def note(self, name: str, place: int, verdict: Verdict, remarks: Sequence[str] = ()) -> None:
        output = "\n".join([str(verdict), *remarks])
        self._tests[name][place].update(score=verdict.score, output=output)
        self.write()

    def stop(self) -> None:
        self._messages.append(
            "The autograder ran out of time, and kept the marks that it had given. Look for "
            "endless loops and slow cells with `course check`, and hand in again."
        )
        self.write()

    def content(self) -> dict[str, Any]:
        closing = "Marks appear when they are published. Until then, use `course check`."
        tests = [test for of_set in self._tests.values() for test in of_set]
        return {
            "output": "\n".join([*self._messages, closing]),
            "output_format": "text",
            "tests": tests,
        }

    def write(self) -> None:
        write_whole(self._path, json.dumps(self.content()).encode())


if __name__ == "__main__":
    autograder = Path(sys.argv[1])
    time_out = int((autograder / "source" / "minutes.txt").read_bytes())
    autograde(autograder, fitting_grader(AnotherUser(IMAGE_CACHES), time_out))
