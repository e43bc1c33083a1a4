"""The real notebooks, through the real grader and commands."""

import csv
import shutil

import nbformat
import pytest

from course_lib.classroom.checking.key import public_key
from course_lib.classroom.cli import main
from course_lib.classroom.limits import Limits
from course_lib.classroom.running.caches import warm_caches
from course_lib.classroom.running.session import Grader
from course_lib.classroom.submissions.submission import Submission, Unreadable
from tests.grading import toy
from tests.grading.sets import NAMES, ROOT, SOLUTIONS, key_of

POINTS = str(public_key("02_bootstrap").points)


@pytest.fixture(scope="module")
def grader(confinement):
    return Grader(type(confinement)(caches=warm_caches()))


@pytest.mark.parametrize("name", NAMES)
def test_the_solution_notebook_gets_full_marks(grader, name):
    submission = Submission((SOLUTIONS / f"{name}.ipynb").read_bytes())
    key = key_of(name, 1)
    result = grader.grade(submission, key)
    assert (result.score, result.remarks) == (key.points, []), "\n".join(map(str, result.verdicts))
    for question in key.written:
        assert question.model_answer in submission.written_answer(key, question)


@pytest.mark.parametrize("name", NAMES)
def test_a_blank_is_recognised_by_its_functions_and_a_lecture_is_not(name):
    keys = [public_key(other) for other in NAMES]
    cells = nbformat.read(ROOT / "exercises" / f"{name}.ipynb", as_version=4).cells
    blank = Submission(toy.notebook([(cell.cell_type, cell.source) for cell in cells]))
    bare = Submission(toy.notebook([cell.source for cell in cells if "YOUR CODE" in cell.source]))
    key = key_of(name, 1)
    assert blank.recognise(keys).name == bare.recognise(keys).name == name
    assert blank.answered(key) == 0
    assert not any(blank.written_answer(key, question) for question in key.written)
    with pytest.raises(Unreadable, match="none of the course's exercises"):
        Submission((ROOT / "notebooks" / f"{name}.ipynb").read_bytes()).recognise(keys)


def test_no_kernel_compiles_on_a_students_time(grader, toy_key):
    body = """import gc, importlib, pkgutil, numba, course_lib.engine as engine
for module in pkgutil.walk_packages(engine.__path__, "course_lib.engine."):
    importlib.import_module(module.name)
kernels = [o for o in gc.get_objects() if type(o) is numba.core.registry.CPUDispatcher]
kernels = [k for k in kernels if k.__module__.startswith("course_lib")]
engine.warm_up()
late = [k.__name__ for k in kernels if k.stats.cache_misses or not k.stats.cache_hits]"""
    notebook = toy.notebook([body, *toy.cells(peak="return [len(kernels) > 0, late]")])
    patient = Grader(grader.confinement, Limits(seconds=120))
    assert patient.grade(Submission(notebook), toy_key).verdicts[2].got == "[True, []]"


def student_notebook(path):
    """Set 02 with one right answer, one known mistake and one borrowed answer."""
    answers = [
        "def chance_drawn(n, draws): return 1 - ((n - 1) / n) ** draws",
        "def stratified_resample(y, rng): return rng.choice(len(y), len(y), replace=False)",
        "import course_lib as c\n"
        "def cluster_standard_error(v, g, f, B, rng): return c.bootstrap(v, f).bias",
    ]
    notebook = nbformat.read(ROOT / "exercises" / "02_bootstrap.ipynb", as_version=4)
    notebook.cells += [nbformat.v4.new_code_cell(answer) for answer in answers]
    path.parent.mkdir(exist_ok=True)
    nbformat.write(notebook, path)
    return path


def test_course_check(tmp_path, capsys):
    assert main(["check", str(student_notebook(tmp_path / "renamed.ipynb"))]) == 1
    report = capsys.readouterr().out
    for line in (
        "chance_drawn: correct (1/1)",
        "Likely cause: Sampling without replacement.",
        "cluster_standard_error: uses a library's version (0/3)",
        "oob_counts: not answered yet",
        f"1 of {POINTS} points",
        "W1, W2",
    ):
        assert line in report
    (tmp_path / "empty.ipynb").touch()
    assert main(["check", str(tmp_path / "empty.ipynb")]) == 2
    assert "the file is empty" in capsys.readouterr().err


def test_course_grade(bubblewrap, tmp_path):
    student_notebook(tmp_path / "ana" / "work.ipynb")
    shutil.copytree(tmp_path / "ana", tmp_path / "bo")
    (tmp_path / "bo" / "work.ipynb").write_bytes(b"")
    command = ["grade", str(tmp_path), "--out", str(tmp_path / "out")]
    assert main(command) == main(command) == 0  # the output folder is not taken for a student
    with open(tmp_path / "out" / "gradebook.csv", encoding="utf-8-sig") as file:
        assert [line[:5] for line in csv.reader(file)][1:] == [
            ["ana", "02_bootstrap", "1", POINTS, "graded"],
            ["bo", "02_bootstrap", "", POINTS, "empty file"],
        ]
