"""Grading in Podman, for real. `.ci/run` makes a base image and runs these."""

import json
import os
import shutil
import subprocess
import threading
from dataclasses import replace

import pytest

from course_lib.classroom.errors import CourseError
from course_lib.classroom.grading.gradescope import SCRIPTS
from course_lib.classroom.limits import Limits
from course_lib.classroom.running import choice
from course_lib.classroom.running.caches import warm_caches
from course_lib.classroom.running.confinement import Bubblewrap, Unavailable
from course_lib.classroom.running.containers import ContainedProcess, Container
from course_lib.classroom.running.process import Cancelled
from course_lib.classroom.running.session import Grader
from course_lib.classroom.submissions.submission import Submission
from tests.grading import test_accidents, test_cheating, test_whole_sets, toy
from tests.grading.sets import SOLUTIONS, key_of
from tests.grading.test_cheating import observe
from tests.grading.toy import cells

pytestmark = pytest.mark.skipif(
    not os.environ.get("COURSE_BASE_IMAGE"), reason="COURSE_BASE_IMAGE names no image for Podman"
)
HOG = "hog = [np.ones(10**7) for _ in range(10**4)]"
LOOP = {"run": ["while True: pass", [], []]}


@pytest.fixture(scope="module")
def confinement():
    return Container("podman")


@pytest.fixture
def bubblewrap(confinement):
    """The tests that ask for bubblewrap get a container here."""
    return confinement


@pytest.fixture
def grader(confinement):
    return Grader(confinement)


test_out_of_sight = test_cheating.test_solutions_history_classmates_and_variables_are_out_of_sight
test_no_network = test_cheating.test_it_cannot_connect_to_a_server_of_ours
test_forged_output = test_cheating.test_forged_output_earns_nothing
test_no_expected_value = test_cheating.test_the_process_is_never_sent_an_expected_value
test_disasters = test_accidents.test_a_disaster_in_an_answer_costs_that_answer_only
test_floods = test_accidents.test_a_flood_past_python_and_a_huge_result_are_stopped
test_processes = test_accidents.test_too_many_processes_are_stopped
test_magics = test_accidents.test_magics_shell_commands_and_scratch_cells_cost_nothing
test_no_compiling = test_whole_sets.test_no_kernel_compiles_on_a_students_time


def test_only_scratch_files_change_and_the_next_notebook_sees_none(confinement, toy_key):
    code = """import course_lib, shutil, sys
was_there = os.path.exists("/tmp/note")
open("/tmp/note", "w").close()
folders = [os.access(p, os.W_OK) for p in (*course_lib.__path__, sys.prefix, "/opt/course/cache")]
return [was_there, any(folders), os.getuid(), shutil.disk_usage(".").total // 2**20]"""
    for _ in range(2):
        assert observe(confinement, toy_key, code) == "[False, False, 65534, 256]"


def test_a_class_gets_the_marks_and_the_folder_that_bubblewrap_gives(classroom, monkeypatch):
    notebooks = {
        "right": {},
        "wrong": {"centre": "return np.median(values)"},  # `spread` then needs the solution's
        "looping": {"peak": "while True: pass"},
        "hungry": {"doubled": HOG},
    }
    classroom.add({f"{name}.ipynb": toy.notebook(**bodies) for name, bodies in notebooks.items()})

    def outcome(confined_by):
        classroom.out = classroom.out.with_name(confined_by)
        marks = classroom.grade(unconfined=False, limits=Limits(2, 512), jobs=2)
        assert json.loads(classroom.page("run.json"))["confinement"] == confined_by
        results = sorted(path.read_bytes() for path in classroom.out.glob("results/*"))
        files = {p.relative_to(classroom.out) for p in classroom.out.rglob("*")}
        return marks, results, {path for path in files if path.parent.name != "results"}

    def absent(secrets):
        raise Unavailable("bubblewrap is not installed.")

    expected = outcome("bubblewrap")
    monkeypatch.setattr(choice, "Bubblewrap", absent)
    assert outcome("podman") == expected
    scores = {name: row["score"] for name, row in expected[0].items()}
    assert scores == {"right": "5", "wrong": "4", "looping": "4", "hungry": "4"}


def test_a_real_set_gets_the_verdicts_that_bubblewrap_gives(grader):
    name = "07_xgboost_tuning"
    submission, key = Submission((SOLUTIONS / f"{name}.ipynb").read_bytes()), key_of(name, 1)
    result = grader.grade(submission, key)
    assert result.score == key.points
    assert result == Grader(Bubblewrap(caches=warm_caches())).grade(submission, key)


def test_a_package_that_the_image_lacks_stops_grading(confinement, toy_key):
    solution = [
        code.replace("return 2 *", "import pytest; return 2 *") for code in toy_key.solution
    ]
    keys = {"01_toy": replace(toy_key, solution=solution)}
    with pytest.raises(CourseError, match="(?s)uv add.*No module named 'pytest'"):
        choice.ready_grader(confinement, Limits(), warm_caches, keys, {"01_toy": {}})


def containers_of(confinement):
    listing = ["podman", "ps", "--all", "--quiet", "--filter", f"ancestor={confinement.image}"]
    return set(subprocess.run(listing, capture_output=True, text=True, check=True).stdout.split())


def test_an_interruption_leaves_no_container(confinement):
    before, cancel = containers_of(confinement), threading.Event()
    process = ContainedProcess(confinement, Limits(), {}, cancel)
    assert len(containers_of(confinement) - before) == 1
    threading.Timer(0.3, cancel.set).start()
    with pytest.raises(Cancelled):
        process.request(LOOP, 1000)
    assert containers_of(confinement) <= before


def test_an_engine_that_stops_is_an_error_and_not_a_zero(confinement, monkeypatch):
    before = containers_of(confinement)
    process = ContainedProcess(confinement, Limits(), {}, threading.Event())
    (ours,) = containers_of(confinement) - before
    subprocess.run(["podman", "kill", ours], capture_output=True, check=True)
    monkeypatch.setattr(confinement, "program", shutil.which("false"))
    with pytest.raises(CourseError, match="reaches no engine"):
        process.request(LOOP, 1000)


def test_a_memory_hog_costs_only_itself_at_gradescopes_limits(confinement, toy_key, tmp_path):
    for folder in ("source/keys", "submission", "results"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "source/keys/01_toy.json").write_text(toy_key.to_json(), encoding="utf-8")
    (tmp_path / "submission/mine.ipynb").write_bytes(toy.notebook(cells(centre=HOG)))
    (tmp_path / "source/minutes.txt").write_bytes(b"10")
    shutil.copy(SCRIPTS / "run_autograder", tmp_path)
    limits = ["--cpus=0.5", "--memory=768m", "--memory-swap=768m", "--timeout=600"]
    command = ["podman", "run", "--rm", "--network=none", *limits, f"-v={tmp_path}:/autograder"]
    subprocess.run([*command, confinement.image, "bash", "/autograder/run_autograder"], check=True)
    tests = json.loads((tmp_path / "results/results.json").read_bytes())["tests"]
    assert [test["score"] for test in tests] == [0, 1, 1, 1, 1]
    assert "past the memory limit" in tests[0]["output"]
