"""Time `course grade` against nbgrader, and from 30 to 300 submissions.

    python -m benchmarks.grading [peer] [scaling]

Needs bubblewrap and the `benchmarks` dependency group.
"""

import contextlib
import csv
import json
import os
import platform
import sys
import tempfile
import time
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import nbformat
import psutil

from course_lib.classroom.checking.key import Key
from course_lib.classroom.exercises.build import DEFAULT_SEED, build_key, load_checks
from course_lib.classroom.exercises.notebook import BEGIN, CHECK_CELL
from course_lib.classroom.running.caches import warm_caches
from tests.grading import toy

SOLUTIONS = Path(__file__).parent.parent / "solutions"
EXERCISE = "02_bootstrap"
PEER_CLASS = 8
SCRIPTS = Path(sys.executable).parent
ENVIRONMENT = os.environ | {
    "PATH": os.pathsep.join([str(SCRIPTS), os.environ["PATH"]]),  # nbgrader calls alembic
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
# The same cases and comparisons as ours, without the watch on library calls.
TEST_CELL = """import json
from course_lib.classroom.checking.key import Question
from course_lib.classroom.checking.verdict import judge_function
fields = json.loads({fields!r}) | {{"barred": []}}
assert judge_function(Question.read(fields), {answer}).is_correct"""


def run(folder: Path, program: str, *arguments: object) -> tuple[float, float, float]:
    """Seconds, and the peak megabytes of the command's own process and of all its processes."""
    command = [str(SCRIPTS / program), *map(str, arguments)]
    own = everything = 0
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = psutil.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                sizes = [p.memory_info().rss for p in [process, *process.children(recursive=True)]]
                own, everything = max(own, sizes[0]), max(everything, sum(sizes))
            with contextlib.suppress(psutil.TimeoutExpired):
                if process.wait(0.25):
                    log.seek(0)
                    sys.exit(log.read().decode())
        return time.perf_counter() - started, own / 2**20, everything / 2**20


def hand_in(notebook: nbformat.NotebookNode, folder: Path, count: int, name: str) -> None:
    """Write copies whose cells differ, because the grader would grade identical ones only once."""
    notebook.cells.append(nbformat.v4.new_markdown_cell())
    for student in range(count):
        notebook.cells[-1].source = f"Student {student}"
        path = folder / f"student{student:03}" / name
        path.parent.mkdir(parents=True)
        nbformat.write(notebook, path)


def expect_scores(path: Path, score: int, count: int) -> None:
    with path.open(encoding="utf-8-sig") as file:
        scores = [float(row["score"]) for row in csv.DictReader(file)]
    assert scores == [score] * count, (path, scores)


def for_nbgrader(key: Key) -> nbformat.NotebookNode:
    """The solution notebook, with each check cell turned into one of nbgrader's test cells."""
    notebook = nbformat.read(SOLUTIONS / f"{EXERCISE}.ipynb", as_version=4)
    notebook.cells = [c for c in notebook.cells if c.cell_type == "code" or BEGIN not in c.source]
    questions = {question.name: question for question in key.questions}
    for number, cell in enumerate(notebook.cells):
        role = {"schema_version": 3, "grade_id": f"cell{number}", "locked": False, "task": False}
        if found := CHECK_CELL.fullmatch(cell.source):
            question = questions[found[1]]
            fields = json.dumps(asdict(question))
            cell.source = TEST_CELL.format(fields=fields, answer=question.answer)
            cell.metadata.nbgrader = role | {"grade": True, "solution": False}
            cell.metadata.nbgrader["points"] = question.points
        elif BEGIN in cell.source:
            cell.metadata.nbgrader = role | {"grade": False, "solution": True}
    return notebook


def against_nbgrader(folder: Path) -> None:
    key = build_key(load_checks(SOLUTIONS, EXERCISE), DEFAULT_SEED)
    theirs = for_nbgrader(key)
    (folder / "source" / "set").mkdir(parents=True)
    nbformat.write(theirs, folder / "source" / "set" / "work.ipynb")
    run(folder, "nbgrader", "generate_assignment", "set")
    hand_in(theirs, folder / "submitted", PEER_CLASS, "set/work.ipynb")
    peer, *_ = run(folder, "nbgrader", "autograde", "set")
    run(folder, "nbgrader", "export")
    expect_scores(folder / "grades.csv", key.points, PEER_CLASS)

    ours = nbformat.read(SOLUTIONS / f"{EXERCISE}.ipynb", as_version=4)
    hand_in(ours, folder / "class", PEER_CLASS, "work.ipynb")
    print(f"{EXERCISE}, {PEER_CLASS} submissions. Seconds for each:")
    print(f"  nbgrader {version('nbgrader')}: {peer / PEER_CLASS:.2f}")
    for out, jobs in (("one", ["--jobs", "1"]), ("default", [])):
        options = ("--out", out, *jobs, "--solutions", SOLUTIONS)
        own, *_ = run(folder, "course", "grade", "class", *options)
        expect_scores(folder / out / "gradebook.csv", key.points, PEER_CLASS)
        command = " ".join(["course grade", *jobs])
        print(f"  {command}: {own / PEER_CLASS:.2f} ({peer / own:.1f} times as fast)")


def scaling(folder: Path) -> None:
    solutions = toy.write_solutions(folder / "solutions")
    notebook = nbformat.reads(toy.notebook().decode(), as_version=4)
    print("A five-question exercise in plain numpy, two at a time:")
    print("  submissions  seconds  each  grader MB  all processes MB")
    for count in (30, 300):
        hand_in(notebook, folder / f"class{count}", count, "work.ipynb")
        options = ("--out", f"out{count}", "--jobs", 2, "--solutions", solutions)
        seconds, own, total = run(folder, "course", "grade", f"class{count}", *options)
        expect_scores(folder / f"out{count}" / "gradebook.csv", len(toy.ALL), count)
        print(f"  {count:11}  {seconds:7.1f}  {seconds / count:4.2f}  {own:9.0f}  {total:16.0f}")


if __name__ == "__main__":
    parts = {"peer": against_nbgrader, "scaling": scaling}
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}")
    warm_caches()
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
