"""On Gradescope a runaway answer costs only itself. The ten minutes are cut to seconds here."""

import json
import time
from dataclasses import replace

import psutil
import pytest

from course_lib.classroom.checking.key import KeyPart
from course_lib.classroom.grading import allowance, gradescope
from course_lib.classroom.grading.gradescope import autograde
from course_lib.classroom.running import session
from course_lib.classroom.running.session import Grader
from course_lib.classroom.submissions.submission import Submission
from tests.grading import toy

LOOP = "while True: pass"


@pytest.fixture
def hand_in(tmp_path, toy_key):
    def lay_out(**bodies):
        for folder in ("source/keys", "submission"):
            (tmp_path / folder).mkdir(parents=True)
        (tmp_path / "source/keys/01_toy.json").write_text(toy_key.to_json(), encoding="utf-8")
        (tmp_path / "submission/mine.ipynb").write_bytes(toy.notebook(**bodies))
        return tmp_path

    return lay_out


def scores(results):
    return [test["score"] for test in results["tests"]]


def test_a_run_that_is_out_of_time_keeps_its_marks_and_says_so(hand_in, confinement, monkeypatch):
    root, seen = hand_in(peak=LOOP), []
    grader, write = Grader(confinement), gradescope.write_whole

    def watch(path, content):
        write(path, content)
        seen.append(scores(json.loads((root / "results/results.json").read_bytes())))
        if sum(seen[-1]) == 2:
            grader.cancel.set()

    monkeypatch.setattr(gradescope, "write_whole", watch)
    results = autograde(root, grader)
    assert seen == [[0] * 5, [1, 0, 0, 0, 0], *[[1, 1, 0, 0, 0]] * 2]
    assert "received mine.ipynb" in results["output"] and "ran out of time" in results["output"]
    assert results["tests"][4]["output"].startswith("Not graded")


def test_grading_stops_itself_before_gradescope_would(hand_in, confinement, monkeypatch):
    # The tests' own process, which is the grader here, may alone be larger than 768 MB.
    monkeypatch.setattr(allowance, "container_megabytes", lambda: 100_000)
    results = autograde(hand_in(centre=LOOP), allowance.fitting_grader(confinement, 0.005))
    assert "ran out of time" in results["output"]


def test_the_limit_halves_twice_as_the_time_passes(confinement, monkeypatch):
    grader, started, limits = allowance.fitting_grader(confinement, 10), time.monotonic(), []
    for seconds in (0, 100, 130, 250, 530):
        monkeypatch.setattr(time, "monotonic", lambda seconds=seconds: started + seconds)
        limits.append(grader.pace())
    assert limits == [20, 20, 10, 5, 5]


def test_a_shorter_limit_stops_loops_and_spares_the_cells_that_have_run(confinement, toy_key):
    limit = [20]
    slow = "import time; time.sleep(0.8); two = 2"
    notebook = toy.notebook([slow, *toy.cells(peak=LOOP, doubled="return two * values")])

    def hurry(position, verdict):
        limit[0] = 0.4

    grader = Grader(confinement, pace=lambda: limit[0])
    result = grader.grade(Submission(notebook), toy_key, on_verdict=hurry)
    assert [verdict.score for verdict in result.verdicts] == [1, 1, 0, 1, 1]
    assert "limit of 0.4 seconds" in result.verdicts[2].detail


def test_loops_in_several_parts_of_an_answer_count_once_towards_the_notebooks_time(
    confinement, toy_key, monkeypatch
):
    monkeypatch.setattr(session, "SKIP_SCRATCH_AFTER", 1.5)
    monkeypatch.setattr(session, "SKIP_EVERYTHING_AFTER", 1.5)
    centre, *others = toy_key.questions
    parts = [KeyPart(name, 0.5, []) for name in "ab"]
    cases = [replace(case, part=name) for case, name in zip(centre.cases, "ab", strict=False)]
    key = replace(toy_key, questions=[replace(centre, parts=parts, cases=cases), *others[1:]])
    notebook = toy.notebook(centre="import os; os._exit(1)")
    assert Grader(confinement).grade(Submission(notebook), key).score == 3


@pytest.mark.parametrize(
    ("content", "megabytes"),
    [(None, 768), ("max\n", 768), (f"{2**63 - 4096}\n", 768), (f"{1536 * 2**20}\n", 1536)],
)
def test_the_notebook_and_the_grader_fit_the_container(
    confinement, tmp_path, monkeypatch, content, megabytes
):
    monkeypatch.setattr(allowance, "MEMORY_FILES", [tmp_path / "memory.max"])
    if content:
        (tmp_path / "memory.max").write_text(content, encoding="utf-8")
    notebook = allowance.fitting_grader(confinement, 10).limits.megabytes
    assert megabytes - 64 < notebook + psutil.Process().memory_info().rss / 2**20 < megabytes
