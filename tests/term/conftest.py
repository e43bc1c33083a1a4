import csv

import pytest

from course_lib.classroom.cli import main
from course_lib.classroom.course_site.reading import RosterFiles
from course_lib.classroom.grading.batch import grade_class
from course_lib.classroom.running.session import Grader
from tests.grading import toy
from tests.term.sites import GERMAN, Canvas, Moodle, Person

ANA, BO, CY = Person(1, "Ana", "Núñez"), Person(2, "Bo", "O'Neil"), Person(3, "Cy", "Young")
JO, OTHER_JO = Person(4, "Jo", "Lee"), Person(5, "Jo", "Lee")
PEOPLE = [ANA, BO, CY, JO, OTHER_JO]
# Of 7 points. A blank written answer is 0, so these two have their totals at once.
FIVE = toy.notebook(written="")
FOUR = toy.notebook(written="", doubled="return values")
UNMARKED = toy.notebook()


def table(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="session")
def solutions(tmp_path_factory):
    return toy.write_solutions(tmp_path_factory.mktemp("term") / "solutions")


@pytest.fixture(scope="session")
def results():
    return {}


class Desk:
    """An instructor with one marks folder."""

    def __init__(self, out, solutions, capsys):
        self.out, self.solutions, self.capsys = out, solutions, capsys

    def grade(self, source, roster=None, column=None, groups=None, **options):
        options |= {"roster_files": RosterFiles(roster, column, groups), "caches": lambda: None}
        lines = grade_class(source, self.out, self.solutions, unconfined=True, **options)
        self.said = "\n".join(lines)
        return self.column("total")

    def run(self, *arguments, fails=False):
        assert main(list(map(str, arguments))) == (2 if fails else 0), self.capsys.readouterr()
        self.said = "".join(self.capsys.readouterr())

    def decide(self, *arguments, fails=False):
        self.run("decide", self.out, *arguments, fails=fails)
        return self.column("total")

    def column(self, name):
        return {row["student"]: row[name] for row in table(self.out / "gradebook.csv")}

    def page(self, stem):
        return (self.out / "feedback" / f"{stem}.html").read_text(encoding="utf-8")


@pytest.fixture
def desk(tmp_path, solutions, results, capsys, monkeypatch):
    """Each distinct program is really run once, and its result serves every test here."""
    really_grade = Grader.grade

    def grade(grader, submission, key, data):
        code = key.to_json(), *(text for kind, text in submission.cells if kind == "code")
        if code not in results:
            results[code] = really_grade(grader, submission, key, data)
        return results[code]

    monkeypatch.setattr(Grader, "grade", grade)
    return Desk(tmp_path / "marks" / "01", solutions, capsys)


@pytest.fixture
def canvas(tmp_path):
    return Canvas(tmp_path / "canvas", PEOPLE)


@pytest.fixture
def moodle(tmp_path):
    return Moodle(tmp_path / "moodle", PEOPLE)


@pytest.fixture
def german(tmp_path):
    return Moodle(tmp_path / "moodle", PEOPLE, GERMAN)


@pytest.fixture(params=["canvas", "moodle", "german"])
def site(request):
    return request.getfixturevalue(request.param)
