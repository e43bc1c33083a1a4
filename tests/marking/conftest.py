import shutil

import pytest

from course_lib.classroom.running.confinement import Bubblewrap
from tests.grading import toy
from tests.grading.conftest import Classroom, confinement, toy_key, toy_solutions  # noqa: F401
from tests.marking.samples import CLASS, RUBRIC
from tests.publishing.conftest import browser  # noqa: F401


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory, confinement):  # noqa: F811
    folder = tmp_path_factory.mktemp("marking")
    solutions = toy.write_solutions(folder / "course" / "solutions")
    notebook = solutions / "01_toy.ipynb"
    notebook.write_bytes(notebook.read_bytes().replace(toy.RUBRIC.encode(), RUBRIC.encode()))
    classroom = Classroom(folder, solutions, not isinstance(confinement, Bubblewrap))
    classroom.add({f"{name}.ipynb": content for name, content in CLASS.items()})
    classroom.grade()
    return classroom


@pytest.fixture
def graded(graded_once, tmp_path):
    """A marks folder of the test's own. Everybody in it has 5 points for code."""
    classroom = Classroom(tmp_path, graded_once.solutions, graded_once.unconfined)
    shutil.copytree(graded_once.out, classroom.out)
    classroom.source = graded_once.source
    return classroom
