import csv

import pytest

from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.build import build_key, load_checks
from course_lib.classroom.grading.batch import grade_class
from course_lib.classroom.limits import Limits
from course_lib.classroom.running.confinement import Bubblewrap, Unconfined
from course_lib.classroom.running.session import Grader
from course_lib.classroom.submissions.submission import Submission
from tests.grading import toy


@pytest.fixture(scope="session")
def toy_solutions(tmp_path_factory):
    return toy.write_solutions(tmp_path_factory.mktemp("course") / "solutions")


@pytest.fixture(scope="session")
def toy_key(toy_solutions):
    return build_key(load_checks(toy_solutions, "01_toy"), seed=1)


@pytest.fixture(scope="session")
def confinement():
    """Bubblewrap where there is one. Most tests hold without it."""
    try:
        return Bubblewrap()
    except CourseError:
        return Unconfined()


@pytest.fixture
def bubblewrap(confinement):
    if not isinstance(confinement, Bubblewrap):
        pytest.skip("bubblewrap is not installed, or cannot start here")
    return confinement


@pytest.fixture
def grade(confinement, toy_key):
    """Grade toy cells, and return the result with `passed` and `by_name` added."""

    def run(cells, **limits):
        grader = Grader(confinement, Limits(**limits))
        result = grader.grade(Submission(toy.notebook(cells)), toy_key)
        result.by_name = {verdict.question: verdict for verdict in result.verdicts}
        result.passed = {name for name, verdict in result.by_name.items() if verdict.is_correct}
        return result

    return run


class Classroom:
    """A folder of submissions, and the output of grading it."""

    def __init__(self, folder, solutions, unconfined):
        self.source, self.out = folder / "submissions", folder / "out"
        self.solutions, self.unconfined = solutions, unconfined

    def add(self, files):
        for name, content in files.items():
            (self.source / name).parent.mkdir(parents=True, exist_ok=True)
            (self.source / name).write_bytes(content)

    def grade(self, **options):
        options = {"unconfined": self.unconfined, "caches": lambda: None} | options
        self.summary = "\n".join(grade_class(self.source, self.out, self.solutions, **options))
        return {row["student"]: row for row in self.table("gradebook.csv")}

    def table(self, name):
        with open(self.out / name, encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def page(self, name):
        return (self.out / name).read_text(encoding="utf-8")


@pytest.fixture
def classroom(tmp_path, toy_solutions, confinement):
    return Classroom(tmp_path, toy_solutions, not isinstance(confinement, Bubblewrap))
