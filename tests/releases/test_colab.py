"""A student copy for Colab. `python -m tools.colab` runs it on Colab's versions."""

import json

import nbformat
import pytest

from course_lib.classroom.errors import CourseError
from course_lib.classroom.releases.colab import TITLE, Address
from tests.grading import toy
from tests.grading.conftest import classroom, confinement, toy_solutions  # noqa: F401
from tests.releases.test_update import ANSWER, EXERCISE, LECTURE, Course, answer, contents

URL = "https://github.com/uni/trees"
ON_COLAB = "https://colab.research.google.com/github/uni/trees/blob/main/"


@pytest.mark.parametrize(
    "url", [URL, f"{URL}/", f"{URL}.git", f" {URL}/tree/main ", "git@github.com:uni/trees.git"]
)
def test_an_address_is_read_as_people_copy_it(url):
    assert Address.parse(url) == Address("uni/trees", "main")


@pytest.mark.parametrize(
    "url",
    ["https://gitlab.com/uni/trees", "https://github.com/uni", f"{URL}; rm", f"{URL}/tree/$x"],
)
def test_any_other_address_is_refused(url):
    with pytest.raises(CourseError, match="only from GitHub"):
        Address.parse(url)


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path)
    lecture = nbformat.read(course.root / LECTURE, 4)
    hidden = {"jupyter": {"source_hidden": True}}
    lecture.cells.append(nbformat.v4.new_code_cell("# Draw it\n1", metadata=hidden))
    del lecture.cells[-1]["id"]
    (course.root / LECTURE).write_text(json.dumps(lecture), "utf-8")
    assert course.release("--url", URL) == 0
    return course


def test_a_release_writes_the_links_and_the_set_up_and_folds_drawing_cells(course):
    readme = (course.copy / "README.md").read_text("utf-8")
    assert f"({ON_COLAB}{LECTURE})" in readme and f"({ON_COLAB}{EXERCISE})" in readme
    lecture = nbformat.read(course.copy / LECTURE, 4)
    nbformat.validate(lecture)
    _, links, set_up, shown, folded = lecture.cells
    assert ON_COLAB + EXERCISE in links.source
    assert f"--no-deps {URL}/archive/refs/heads/main.zip" in set_up.source
    assert (folded.source, folded.metadata.cellView) == ("# @title Draw it\n1", "form")
    assert "cellView" not in shown.metadata
    first = contents(course.copy)
    assert course.release() == 0 and contents(course.copy) == first


def test_a_notebook_downloaded_from_colab_grades_the_same(course, classroom):  # noqa: F811
    answer(course.copy)
    notebook = json.loads((course.copy / EXERCISE).read_bytes())
    assert "".join(notebook["cells"][1]["source"]).startswith(TITLE)
    for cell in notebook["cells"]:
        cell["metadata"] = {"id": cell.pop("id")}
    notebook |= {"nbformat_minor": 0, "metadata": {"colab": {"provenance": []}}}
    stubs = dict.fromkeys(toy.BODIES, "raise NotImplementedError") | {"centre": ANSWER.strip()}
    plain = toy.notebook(written="*Write your answer here.*", **stubs)
    classroom.add({"ana.ipynb": json.dumps(notebook).encode(), "bo.ipynb": plain})
    rows = classroom.grade()
    assert rows["ana"]["score"] == "1"
    assert [rows["ana"][key] for key in ("total", "notes")] == [rows["bo"]["total"], ""]
