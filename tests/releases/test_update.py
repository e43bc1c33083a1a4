"""Releasing week by week, and a student's folder following along."""

import json
import os
import shutil
import subprocess
import tomllib
import zipfile
from pathlib import Path

import nbformat
import pytest

from course_lib.classroom import start
from course_lib.classroom.cli import main
from course_lib.classroom.material import MATERIAL
from course_lib.classroom.releases import sources
from course_lib.classroom.releases.edition import RECORD
from course_lib.classroom.releases.update import update
from tests.grading import toy

EXERCISE, LECTURE = "exercises/01_toy.ipynb", "notebooks/01_toy.ipynb"
ANSWER = "    return np.sum(values) / len(values)"
PROJECT = (MATERIAL / "pyproject.toml").read_bytes()


def git(folder, *arguments):
    command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *map(str, arguments)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def answer(folder):
    notebook = nbformat.read(folder / EXERCISE, 4)
    (cell,) = [cell for cell in notebook.cells if cell.source.startswith("def centre")]
    cell.source = f"def centre(values):\n{ANSWER}"
    nbformat.write(notebook, folder / EXERCISE)


class Course:
    def __init__(self, folder):
        self.root, self.copy, self.mine = (folder / name for name in ("ours", "copy", "mine é"))
        toy.write_solutions(self.root / "solutions")
        files = {"docs/students.md": b"# Students\n", "pyproject.toml": PROJECT}
        files |= {f"course_lib/{name}.py": b"x = 1\n" for name in ("kept", "mended", "dropped")}
        for name in ("00_first", "01_toy", "02_later"):
            files[f"notebooks/{name}.ipynb"] = toy.notebook([("markdown", f"# {name}"), "SEED = 0"])
        for name, content in files.items():
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / name).write_bytes(content)

    def release(self, *options):
        solutions = str(self.root / "solutions")
        return main(["release", str(self.copy), "--solutions", solutions, *options])

    def mend(self):
        edit(self.root / "solutions/01_toy.ipynb", "Why square the", "Why do we square the")
        (self.root / "course_lib/mended.py").write_bytes(b"x = 2\n")
        (self.root / "course_lib/dropped.py").unlink()
        assert self.release("--through", "2") == 0

    def update(self, source=None):
        return main(["update", str(self.mine), "--from", str(source or self.copy)])


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path)
    assert course.release("--through", "01") == 0
    shutil.copytree(course.copy, course.mine)
    answer(course.mine)
    return course


def assert_up_to_date_and_answered(folder):
    text = (folder / EXERCISE).read_text("utf-8")
    assert ANSWER in text and "Why do we square" in text and text.count("def centre") == 1
    assert (folder / "notebooks/02_later.ipynb").exists()


def test_a_release_stops_at_its_lecture_until_it_is_told_otherwise(course, capsys):
    first = contents(course.copy)
    assert EXERCISE in first and not [name for name in first if "later" in name]
    ours, theirs = (tomllib.loads(text.decode()) for text in (PROJECT, first["pyproject.toml"]))
    assert ours["tool"]["uv"].pop("compile-bytecode") and theirs == ours
    assert course.release() == 0 and contents(course.copy) == first
    assert "stops after lecture 01" in capsys.readouterr().out
    assert course.release("--through", "00") == 0
    assert not [name for name in contents(course.copy) if "toy" in name]
    assert course.release("--through", "7") == 2
    assert "no lecture 7" in capsys.readouterr().err


def test_a_refresh_keeps_other_files_and_refuses_to_touch_work(course, capsys):
    (course.copy / "timetable.txt").write_bytes(b"Monday")
    course.mend()
    assert (course.copy / "timetable.txt").exists()
    assert not (course.copy / "course_lib/dropped.py").exists()
    answer(course.copy)
    before = contents(course.copy)
    assert course.release() == 2 and contents(course.copy) == before
    assert EXERCISE in capsys.readouterr().err


@pytest.mark.parametrize("form", ["folder", "zip", "zip with a folder"])
def test_an_update_brings_the_fix_and_keeps_the_work_and_a_backup(course, form, capsys):
    (course.mine / "course_lib/kept.py").write_bytes(b"x = 'mine'\n")
    (course.mine / "course_lib/mended.py").write_bytes(b"x = 'mine too'\n")
    before, source = contents(course.mine), course.copy
    course.mend()
    if form != "folder":
        inside = (course.copy, ".") if form == "zip" else (course.copy.parent, "copy")
        source = shutil.make_archive(course.copy.parent / "download", "zip", *inside)
    assert course.update(source) == 0
    assert "mended.py: updated. Your version is in the backup" in capsys.readouterr().out
    assert_up_to_date_and_answered(course.mine)
    library = contents(course.mine / "course_lib")
    assert (library["kept.py"], library["mended.py"]) == (b"x = 'mine'\n", b"x = 2\n")
    assert "dropped.py" not in library
    (backup,) = (course.mine / "backups").iterdir()
    after = contents(course.mine)
    assert {n: c for n, c in before.items() if after.get(n) != c} == contents(backup)
    assert course.update(source) == 0 and contents(course.mine) == after


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_clone_updates_from_its_remote_although_its_notebooks_are_edited(course):
    git(course.copy, "init")
    git(course.copy, "add", ".")
    git(course.copy, "commit", "-m", "Week 1")
    shutil.rmtree(course.mine)
    git(course.copy, "clone", ".", course.mine)
    answer(course.mine)
    course.mend()
    git(course.copy, "add", ".")
    git(course.copy, "commit", "-m", "Week 2")
    assert main(["update", str(course.mine)]) == 0
    assert_up_to_date_and_answered(course.mine)


def test_start_says_when_a_folder_is_behind_and_answers_copied_into_it_stay(course, tmp_path):
    apart = tmp_path / "apart"
    start.copy_missing(course.mine, apart)  # with the answer that was written there
    assert start.staleness(course.mine, apart) == ""
    course.mend()
    assert EXERCISE in start.staleness(course.copy, apart)
    assert LECTURE not in start.staleness(course.copy, apart)
    update(apart, sources.from_installed(course.copy))
    assert_up_to_date_and_answered(apart)
    assert start.staleness(course.copy, apart) == ""


def test_a_broken_notebook_is_left_alone_and_the_rest_is_updated(course, capsys):
    whole = (course.mine / EXERCISE).read_bytes()
    (course.mine / EXERCISE).write_bytes(whole[:200])
    course.mend()
    course.update()
    assert "not a whole notebook" in capsys.readouterr().out
    assert (course.mine / EXERCISE).read_bytes() == whole[:200]
    (course.mine / EXERCISE).write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n"))
    course.update()
    assert_up_to_date_and_answered(course.mine)


def test_an_update_that_is_cut_short_can_be_run_again(course, monkeypatch):
    course.mend()
    replace = os.replace

    def stop_at_the_record(source, target):
        if Path(target).name == RECORD:
            raise KeyboardInterrupt
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", stop_at_the_record)
        assert course.update() == 130
    assert course.update() == 0
    assert_up_to_date_and_answered(course.mine)


def test_what_is_no_newer_copy_is_refused_and_nothing_changes(course, tmp_path, capsys):
    older = shutil.copytree(course.copy, tmp_path / "older")
    course.mend()
    course.update()
    outside = shutil.copytree(course.copy, tmp_path / "outside")
    (outside / RECORD).write_text(json.dumps({"files": {"../mine.txt": ""}}), "utf-8")
    (tmp_path / "half.zip").write_bytes(b"PK")
    (course.copy / LECTURE).unlink()
    before = contents(course.mine)
    for source, words in {
        older: "Download the latest",
        outside: "outside it",
        tmp_path / "half.zip": "not a whole zip",
        course.root: "not one student copy",
        course.copy: f"such as {LECTURE}",
    }.items():
        assert course.update(source) == 2 and words in capsys.readouterr().err
    assert main(["update", str(course.mine)]) == 2 and "--from" in capsys.readouterr().err
    assert contents(course.mine) == before


def test_a_notebook_answered_with_the_first_release_keeps_its_answers_alone(tmp_path):
    name = "exercises/02_bootstrap.ipynb"
    with zipfile.ZipFile(MATERIAL / "tests/released/format_1/submissions.zip") as archive:
        old = archive.read(archive.namelist()[0])
    (tmp_path / "exercises").mkdir()
    (tmp_path / name).write_bytes(old)
    update(
        tmp_path,
        sources.Source(files := {name: (MATERIAL / name).read_bytes()}, sources.Edition.of(files)),
    )
    now = [cell.source for cell in nbformat.read(tmp_path / name, 4).cells]
    was = [cell.source for cell in nbformat.reads(old.decode(), 4).cells]
    answers = [text for text in was if text.startswith(("def ", "**Answer"))]
    assert answers and all(any(a.split("**")[-1] in text for text in now) for a in answers)
    new = nbformat.read(MATERIAL / name, 4).cells
    assert [t for t in now if t.startswith("## ")] == [
        c.source for c in new if c.source[:3] == "## "
    ]


def test_a_refresh_makes_a_self_check_again_only_if_its_sources_changed(course, capsys):
    def is_made_again():
        capsys.readouterr()
        assert course.release() == 0
        return "Making the self-check of 01_toy (1 of 1)" in capsys.readouterr().out

    assert not is_made_again()
    for name in ("01_toy.ipynb", "checks/01_toy.py", "checks/helpers.py"):
        with (course.root / "solutions" / name).open("a") as file:
            file.write("\n")
        assert is_made_again(), name
    whole = contents(course.copy)
    (key,) = course.copy.rglob("01_toy.json")
    key.unlink()
    assert is_made_again() and contents(course.copy) == whole


def test_pages_and_lectures_as_people_save_them_are_released(course, capsys):
    page = "# Students\n![Café](plan.png) [staff](grading.md)\n".encode("cp1252")
    (course.root / "docs/students.md").write_bytes(page)
    (course.root / "docs/plan.png").write_bytes(b"")
    (course.root / LECTURE).write_bytes(b"\xef\xbb\xbf" + toy.notebook([]))
    assert course.release("--url", "https://github.com/a/b") == 0
    assert b"![Caf\xe9](docs/plan.png) staff\n" in (course.copy / "README.md").read_bytes()
    (course.root / LECTURE).write_bytes(b"<<<<<<< HEAD")
    assert course.release() == 2
    assert f"{course.root / LECTURE} is not a whole notebook" in capsys.readouterr().err


def test_a_download_of_the_repository_updates_a_folder_and_keeps_what_came_with_it(course):
    apart = course.root.parent / "apart"
    (course.mine / RECORD).unlink()  # so it has neither a record nor git, and holds an answer
    start.copy_missing(course.mine, apart)
    assert start.staleness(course.mine, apart) == ""
    course.mend()
    (course.copy / RECORD).unlink()
    assert EXERCISE in start.staleness(course.copy, apart)
    update(apart, sources.from_installed(course.copy))
    text = (apart / EXERCISE).read_text("utf-8")
    assert ANSWER in text and "Why do we square" in text
    assert start.staleness(course.copy, apart) == ""


def test_a_students_own_folder_and_file_do_not_stop_an_update_or_go_unnamed(course, capsys):
    (course.mine / "solutions").mkdir()
    (course.mine / "course_lib/extra.py").write_bytes(b"mine")
    (course.root / "course_lib/extra.py").write_bytes(b"ours")
    course.mend()
    assert course.update() == 0
    assert "extra.py: updated. Your version is in the backup" in capsys.readouterr().out


def test_a_zip_that_is_damaged_inside_is_named(course, tmp_path, capsys):
    with zipfile.ZipFile(path := tmp_path / "copy.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(course.copy / RECORD, RECORD)
    content = bytearray(path.read_bytes())
    content[30 + len(RECORD)] = 0xFF  # the first byte after the header: no such kind of block
    path.write_bytes(content)
    assert course.update(path) == 2 and "not a whole zip" in capsys.readouterr().err


def test_a_copy_whose_record_has_a_later_versions_field_still_updates(course):
    course.mend()
    edit(course.copy / RECORD, '"format":', '"later":1,"format":')
    assert course.update() == 0
    assert_up_to_date_and_answered(course.mine)
