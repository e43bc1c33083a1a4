"""Questions that an instructor writes, now or by the released docs."""

import shutil

import nbformat
import numpy as np
import pytest
from sklearn.ensemble import BaggingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.preprocessing import scale

from course_lib.classroom.checking.key import Key
from course_lib.classroom.checking.verdict import judge_function
from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.build import build_key, load_checks, select_names
from course_lib.classroom.exercises.data_files import find_data
from course_lib.classroom.exercises.generate import regenerate
from course_lib.classroom.submissions.submission import Submission
from tests.grading import toy
from tests.grading.sets import ROOT

RELEASED = ROOT / "tests/released/format_1/own_questions"
NOTEBOOK, CHECKS = "solutions/10_clinic.ipynb", "solutions/checks/10_clinic.py"


@pytest.fixture
def course(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "course")


def load(course):
    return load_checks(course / "solutions", "10_clinic")


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def test_a_released_set_builds_and_tells_students_what_is_barred(course):
    regenerate(load(course))
    cells = nbformat.read(course / "exercises/10_clinic.ipynb", as_version=4).cells
    notes = [cell.source for cell in cells if "Write it yourself" in cell.source]
    assert len(notes) == 4
    assert "You may call `DecisionTreeRegressor`, `sklearn.metrics`" in notes[3]


@pytest.mark.parametrize("stored", [False, True])
def test_a_released_set_bars_the_work_and_not_the_small_steps(stored):
    checks = load(RELEASED)
    key = Key.read(RELEASED / "public_key.json") if stored else build_key(checks, 1)
    questions = {question.name: question for question in key.questions}

    def status(name, answer):
        return judge_function(questions[name], answer).status

    assert {status(name, getattr(checks.solution, name)) for name in questions} == {"correct"}
    assert status("squared_error", mean_squared_error) == "library"
    assert status("squared_error", lambda y, p: float(mean_squared_error(p, y))) == "library"
    assert status("slope", lambda x, y: LinearRegression().fit(x[:, None], y).coef_[0]) == "library"
    assert status("slope", lambda x, y: np.mean(scale(x) * y) / x.std()) == "correct"
    assert status("stump_error", lambda m, X, y: BaggingRegressor(m).fit(X, y)) == "library"


@pytest.mark.parametrize("home", [".", "solutions", "exercises"])
@pytest.mark.parametrize(
    "path", ['\\"data/clinic.csv\\"', "'./data/clinic.csv'", "'data' + '/' + 'clinic.csv'"]
)
def test_data_is_found_wherever_it_was_put(course, home, path):
    edit(course / NOTEBOOK, '\\"data/clinic.csv\\"', path)
    (course / "data/labels.csv").write_text("7")
    (course / home).mkdir(exist_ok=True)
    (course / "data").rename(course / home / "data")
    edit(course / CHECKS, "rng.integers(30, 60)", "30 + np.loadtxt('data/labels.csv').item()")
    checks = load(course)
    assert checks.data_files() == {"data/clinic.csv": course / home / "data/clinic.csv"}
    key = build_key(checks, 1)
    assert list(key.data) == ["data/clinic.csv"]
    assert key.questions[-1].cases[0].expected == pytest.approx(17 / 3)


def test_data_can_be_named_by_an_input_or_a_pattern(course):
    for name in ("input.csv", "2023.csv", "2024.csv", "labels.csv"):
        (course / "data" / name).write_text("40")
    edit(course / CHECKS, "rng.integers(30, 60)", "Code(\"np.loadtxt('data/input.csv')\")")
    edit(course / CHECKS, "Checks(__file__)", "Checks(__file__, data=['data/20*.csv'])")
    names = [path.stem for path in load(course).data_files().values()]
    assert names == ["2023", "2024", "clinic", "input"]


@pytest.mark.parametrize("path", ["../data/clinic.csv", "checks/10_clinic.py"])
def test_a_file_that_cannot_travel_is_refused(course, path):
    edit(course / NOTEBOOK, "data/clinic.csv", path)
    with pytest.raises(CourseError, match="solutions/data/"):
        load(course)


@pytest.mark.parametrize(
    "name", ["sklearn.utils.resmple", "resample", "numpy.bincount", "sklearn.X*"]
)
def test_a_name_that_would_bar_nothing_is_refused(course, name):
    edit(course / CHECKS, "question()", f"question(barred=[{name!r}])")
    with pytest.raises(CourseError, match="squared_error bars"):
        regenerate(load(course))


def test_points_may_be_fractional(course):
    for points in ("4.5", "0.1", ".2", "1.0"):
        edit(course / NOTEBOOK, "(2 points)", f"({points} points)")
    checks = load(course)
    key = build_key(checks, 1)
    assert [str(question.points) for question in key.questions] == ["4.5", "0.1", "0.2", "1", "2"]
    assert key.points == 7.8
    verdict = judge_function(key.questions[0], checks.solution.squared_error)
    assert str(verdict) == "squared_error: correct (4.5/4.5)"


@pytest.mark.parametrize("folder", ["checks", "quiz"])
def test_hidden_files_cannot_travel_as_data(tmp_path, folder):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "01_cart.py").touch()
    with pytest.raises(CourseError, match="would be handed to students"):
        find_data(tmp_path, "", ["*/*.py"])


@pytest.mark.parametrize("ending", ["\\n", "  # Run this."])
def test_a_check_cell_may_have_a_last_line_break_or_a_comment(course, ending):
    edit(course / NOTEBOOK, 'check(\\"slope\\")', f'check(\\"slope\\"){ending}')
    assert "slope" in [question.name for question in build_key(load(course), 1).questions]


def test_a_picture_pasted_into_a_question_reaches_students_and_is_not_their_answer(tmp_path):
    solutions = toy.write_solutions(tmp_path / "solutions")
    notebook = nbformat.read(solutions / "01_toy.ipynb", as_version=4)
    prompt, answer = notebook.cells[-2:]
    prompt.source += "\n\n![A plot](attachment:image.png)"
    prompt.attachments = {"image.png": {"image/png": "UXVlc3Rpb24="}}
    answer.source = answer.source.replace("**Rubric**", "![](attachment:image.png)\n\n**Rubric**")
    answer.attachments = {"image.png": {"image/png": "U2VjcmV0"}}
    nbformat.write(notebook, solutions / "01_toy.ipynb")
    checks = load_checks(solutions, "01_toy")
    blank, key = nbformat.writes(checks.blank()), build_key(checks, 1)
    assert "![A plot](data:image/png;base64,UXVlc3Rpb24=)" in blank and "U2VjcmV0" not in blank
    assert Submission(blank.encode()).written_answer(key, key.written[0]) == ""


def test_a_set_of_written_questions_alone_is_graded(classroom, tmp_path):
    classroom.solutions = toy.write_solutions(tmp_path / "course" / "solutions")

    def essay(answer):
        setup = toy.SETUP.replace("01_toy", "20_essay")
        cells = [("markdown", "# An essay"), setup, ("markdown", toy.PROMPT)]
        return toy.notebook([*cells, ("markdown", f"**Answer W1.**\n\n{answer}")])

    model = f"### BEGIN SOLUTION\nSigns.\n\n**Rubric**\n\n{toy.RUBRIC}\n### END SOLUTION"
    (classroom.solutions / "20_essay.ipynb").write_bytes(essay(model))
    (classroom.solutions / "checks/20_essay.py").write_text(toy.CHECKS.partition("@")[0])
    classroom.add({"ana.ipynb": essay("They would cancel.")})
    row = classroom.grade()["ana"]
    assert (row["exercise"], row["status"], row["notes"]) == ("20_essay", "graded", "")
    assert classroom.table("written_marks.csv")[0]["answer"] == "They would cancel."


def test_a_mistake_that_stops_with_an_error_is_refused_with_that_error(tmp_path):
    solutions = toy.write_solutions(tmp_path / "solutions")
    edit(solutions / "checks/01_toy.py", "np.median(", "np.middle(")
    with pytest.raises(CourseError, match="(?s)single out the mistake 'The median'.*'middle'"):
        regenerate(load_checks(solutions, "01_toy"))


def test_a_number_without_its_zero_means_that_set():
    assert select_names(ROOT / "solutions", ["1", "12"]) == ["01_cart", "12_case_study"]
