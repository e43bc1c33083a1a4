"""The student copy, the wheel, the sdist and the Gradescope autograder."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest

from course_lib.classroom.checking.key import public_key
from course_lib.classroom.cli import main
from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.notebook import BEGIN, SOLUTION
from course_lib.classroom.grading.gradescope import autograde
from course_lib.classroom.releases.contents import FILES, FOLDERS
from course_lib.classroom.releases.release import release
from course_lib.classroom.running.caches import warm_caches
from course_lib.classroom.running.confinement import mounts, visible_paths
from course_lib.classroom.running.session import Grader
from tests.grading import toy
from tests.grading.sets import NAMES, ROOT, SOLUTIONS, checks_of

KEY = public_key("02_bootstrap")


def squeezed(name, content):
    text = content.decode(errors="ignore")
    if name.endswith(".ipynb"):
        text = "".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    return "".join(text.split())


def leaks(files):
    """The files that are the instructor's, or that hold a solution, a rubric or a hidden check."""
    secrets = [BEGIN, "@checks.question"]
    for name in NAMES:
        for cell in checks_of(name).notebook.cells:
            # The library and the lectures do teach the same one-line formulas.
            secrets += [
                s for _, s in SOLUTION.findall(cell.source) if s.count("\n") > 2 or len(s) > 150
            ]
        secrets += [question.model_answer for question in checks_of(name).notebook.written()]
    secrets = ["".join(secret.split()) for secret in secrets]
    found = []
    for name, content in files.items():
        is_data = "datasets/files" in name or name.endswith(".png")
        text = "" if is_data else squeezed(name, content)
        is_private = {"solutions", "tests", ".git"} & set(name.split("/"))
        if is_private or any(secret in text for secret in secrets):
            found.append(name)
    return found


def test_the_search_for_leaks_finds_one():
    solution = (SOLUTIONS / "02_bootstrap.ipynb").read_bytes()
    files = {
        "unmarked.ipynb": solution.replace(BEGIN.encode(), b""),
        "cases.py": (SOLUTIONS / "checks" / "02_bootstrap.py").read_bytes(),
        ".git/HEAD": b"",
    }
    assert leaks(files) == list(files)


def build(project, target, folder):
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", folder]
    subprocess.run(command, cwd=project, check=True, capture_output=True)
    (built,) = folder.iterdir()
    return built


@pytest.mark.parametrize("target", ["wheel", "sdist"])
def test_the_wheel_and_the_sdist_hold_no_solutions(tmp_path, target):
    built = build(ROOT, target, tmp_path)
    if target == "wheel":
        with zipfile.ZipFile(built) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    else:
        with tarfile.open(built) as archive:
            files = {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}
    assert leaks(files) == []
    for name in NAMES:
        assert any(path.endswith(f"public/{name}.json") for path in files)


@pytest.fixture
def repository(tmp_path):
    """The repository with set 02 alone, and with what an instructor leaves lying about."""
    root = tmp_path / "repository"
    for name in (*FOLDERS, "exercises"):
        shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (*FILES, "README.md"):
        shutil.copy(ROOT / name, root)
    solved = SOLUTIONS / "02_bootstrap.ipynb"
    for folder in (
        "solutions/checks",
        "exercises",
        "notebooks/.ipynb_checkpoints",
        ".git",
        "marks",
    ):
        (root / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(solved, root / folder.removesuffix("/checks"))
    shutil.copy(SOLUTIONS / "checks" / "02_bootstrap.py", root / "solutions" / "checks")
    return root


def test_a_release_holds_no_solutions_and_its_wheel_runs(repository, tmp_path):
    copy = tmp_path / "students"
    assert main(["release", str(copy), "--solutions", str(repository / "solutions")]) == 0
    files = {p.relative_to(copy).as_posix(): p.read_bytes() for p in copy.rglob("*") if p.is_file()}
    assert leaks(files) == []
    assert "notebooks/02_bootstrap.ipynb" in files
    assert files["exercises/02_bootstrap.ipynb"].count(b"YOUR CODE HERE") == len(KEY.questions)
    assert not [name for name in files if "guide/" in name or name.endswith("instructors.md")]
    readme = files["README.md"].decode()
    for shown in ("uv run course start", "(docs/library.md)", "(exercises/02_bootstrap.ipynb)"):
        assert shown in readme
    assert "course grade" not in readme

    shutil.unpack_archive(build(copy, "wheel", tmp_path / "dist"), tmp_path / "installed", "zip")
    program = """
import course_lib
from course_lib.classroom.checking import Checker
from course_lib.classroom.cli import main
assert "installed" in course_lib.__file__
chance_drawn = lambda n, draws: 1 - ((n - 1) / n) ** draws
Checker("02_bootstrap")("chance_drawn")
main(["grade", ".", "--out", "marks"])"""
    command = [sys.executable, "-X", "utf8", "-c", program]
    run = subprocess.run(command, cwd=tmp_path / "installed", capture_output=True, encoding="utf-8")
    assert run.stdout == "✓ chance_drawn: correct (1/1)\n", run.stderr
    assert "Student copies and installed packages have none" in run.stderr


def test_a_release_overwrites_nothing_and_refuses_a_stray_solution(repository, tmp_path):
    solutions = repository / "solutions"
    with pytest.raises(CourseError, match="not empty"):
        release(solutions, repository / "marks", [])
    with pytest.raises(CourseError, match="inside a folder of the course"):
        release(solutions, repository / "docs" / "copy", [])
    shutil.copy(solutions / "02_bootstrap.ipynb", repository / "notebooks" / "02_worked.ipynb")
    with pytest.raises(CourseError, match="worked.ipynb holds a solution"):
        release(solutions, tmp_path / "students", [])
    assert not (tmp_path / "students").exists()


@pytest.mark.parametrize("has_git", [True, False])
def test_a_release_leaves_out_and_names_what_only_lies_about(repository, tmp_path, capsys, has_git):
    shutil.rmtree(repository / ".git")
    if has_git:
        (repository / "notebooks" / "hand-out é.csv").write_bytes(b"a")
        for arguments in (["init"], ["add", "."]):
            subprocess.run(["git", *arguments], cwd=repository, check=True, capture_output=True)
    strays = ["docs/midterm-answers.md", "notebooks/key.md", "notebooks/exam/key.ipynb"]
    for name in strays:
        (repository / name).parent.mkdir(exist_ok=True)
        (repository / name).write_bytes(toy.notebook())
    copy = tmp_path / "students"
    assert main(["release", str(copy), "--solutions", str(repository / "solutions")]) == 0
    said = capsys.readouterr().out
    assert all(name in said and not (copy / name).exists() for name in strays)
    assert (copy / "notebooks" / "hand-out é.csv").exists() == has_git
    assert (copy / "docs" / "library.md").exists() and "course_lib" not in said
    for target in ("wheel", "sdist") if has_git else ():
        built, unpacked = build(repository, target, tmp_path / target), tmp_path / "unpacked"
        shutil.unpack_archive(built, unpacked, "zip" if target == "wheel" else "gztar")
        assert not [path for name in strays for path in unpacked.rglob(name.split("/")[-1])]


def test_an_instructors_data_reaches_students_the_self_check_and_both_graders(
    repository, classroom, confinement, tmp_path
):
    shutil.rmtree(repository / "solutions")
    shutil.copytree(ROOT / "tests/released/format_1/own_questions", repository, dirs_exist_ok=True)
    solutions, data = repository / "solutions", (repository / "data/clinic.csv").read_bytes()
    answered = (solutions / "10_clinic.ipynb").read_bytes()
    classroom.solutions = solutions
    classroom.add({"ana.ipynb": answered})
    assert classroom.grade()["ana"]["score"] == "10"

    assert main(["exercises", "--solutions", str(solutions)]) == 0
    assert (repository / "exercises/data/clinic.csv").read_bytes() == data

    root = tmp_path / "autograder"
    assert main(["gradescope", "--solutions", str(solutions), "--out", f"{root}.zip"]) == 0
    shutil.unpack_archive(f"{root}.zip", root / "source")
    shutil.copytree(classroom.source, root / "submission")
    assert [test["score"] for test in autograde(root, Grader(confinement))["tests"]] == [2] * 5

    # The autograder holds a release. A student installs it, and checks from another folder.
    wheel = build(root / "source" / "course", "wheel", tmp_path / "dist")
    shutil.unpack_archive(wheel, tmp_path / "installed", "zip")
    program = f"""
from course_lib.classroom.cli import main
from course_lib.classroom.grading import self_check
from course_lib.classroom.start import *
assert "installed" in str(MATERIAL)
copy_missing(MATERIAL, Path("mine"))
self_check.warm_caches = lambda: None
main(["check", {str(classroom.source / "ana.ipynb")!r}])"""
    command = [sys.executable, "-X", "utf8", "-c", program]
    run = subprocess.run(command, cwd=tmp_path / "installed", capture_output=True, encoding="utf-8")
    assert "10 of 10 points" in run.stdout, run.stderr
    assert (tmp_path / "installed/mine/exercises/data/clinic.csv").read_bytes() == data


@pytest.fixture(scope="module")
def autograder(tmp_path_factory):
    path = tmp_path_factory.mktemp("gradescope") / "autograder.zip"
    assert main(["gradescope", "02", "--out", str(path)]) == 0
    return path


def test_the_autograder_has_gradescopes_two_scripts_at_its_root(autograder):
    with zipfile.ZipFile(autograder) as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
            assert archive.read(script).startswith(b"#!/usr/bin/env bash\n")
        installed = {n: archive.read(n) for n in archive.namelist() if n.startswith("course/")}
    assert leaks(installed) == []


def test_the_autograder_runs_in_gradescopes_layout_and_hides_its_checks(
    bubblewrap, autograder, tmp_path
):
    if os.geteuid() != 0:
        pytest.skip("the autograder changes user, which needs root")
    root = tmp_path / "autograder"
    shutil.unpack_archive(autograder, root / "source")
    shutil.copy(root / "source" / "run_autograder", root)
    for folder in ("submission", "results"):
        (root / folder).mkdir()
    snoop = """def oob_counts(rows, n):
    import os
    key, results = "/autograder/source/keys/02_bootstrap.json", "/autograder/results"
    return [os.getuid(), int(os.access(key, os.R_OK)), int(os.access(results, os.W_OK))]"""
    right = "def chance_drawn(n, draws): return 1 - ((n - 1) / n) ** draws"
    (root / "submission" / "mine.ipynb").write_bytes(toy.notebook([right, snoop]))

    # This environment stands in for the one that setup.sh would install.
    caches = warm_caches()
    (tmp_path / "python").write_text(f'#!/bin/sh\nexec {sys.executable} "$@"\n', encoding="utf-8")
    (tmp_path / "python").chmod(0o755)
    visible = visible_paths()
    layout = [
        *("--cap-add", "ALL", "--unshare-net", "--proc", "/proc", "--dev", "/dev"),
        *("--perms", "1777", "--tmpfs", "/tmp"),
        *(option for path in visible for option in ("--dir", path.parent)),
        *mounts(visible, []),
        *("--dir", "/opt/course", "--ro-bind", caches, "/opt/course/cache"),
        *("--ro-bind", tmp_path / "python", "/opt/course/env/bin/python"),
        *("--bind", root, "/autograder", "--chdir", "/autograder"),
    ]
    command = [bubblewrap.program, *layout, "bash", "run_autograder"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr

    results = json.loads((root / "results" / "results.json").read_bytes())
    assert "received mine.ipynb. This copy lacks “" in results["output"]
    assert [test["score"] for test in results["tests"]] == [1] + [0] * (len(KEY.questions) - 1)
    assert sum(test["max_score"] for test in results["tests"]) == KEY.points
    assert {test["visibility"] for test in results["tests"]} == {"after_published"}
    assert "[65534, 0, 0]" in results["tests"][2]["output"]
