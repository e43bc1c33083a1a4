"""What `course publish` refuses, and what it leaves alone. Quarto is not needed."""

import base64
import inspect

import nbformat
import pytest

from course_lib.algorithms import impurity
from course_lib.classroom.cli import main
from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import read_notebook
from course_lib.classroom.publishing import destination, reference, sources
from course_lib.classroom.publishing.cells import Converter
from course_lib.classroom.publishing.sources import choose_lectures
from course_lib.classroom.publishing.toolchain import Toolchain


def make(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def contents(folder):
    files = [file for file in folder.iterdir() if file.name != destination.MANIFEST]
    return {file.name: file.read_text("utf-8") for file in files}


def test_without_the_tools_it_says_how_to_get_them(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["publish", str(tmp_path / "site")]) == 2
    assert "-c conda-forge quarto katex" in capsys.readouterr().err
    assert not (tmp_path / "site").exists()


def test_an_unknown_lecture_is_named(tmp_path, capsys):
    assert main(["publish", str(tmp_path), "--lecture", "77"]) == 2
    assert "no lecture '77'. Choose from" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["1", "01", "01_cart", "notebooks/01_cart.ipynb"])
def test_a_lecture_can_be_named_in_several_ways(name):
    assert [path.stem for path in choose_lectures([name])] == ["01_cart"]


def test_a_folder_of_other_files_is_refused(tmp_path):
    make(tmp_path, thesis="mine")
    with pytest.raises(CourseError, match="did not write"):
        destination.check(tmp_path)
    with pytest.raises(CourseError, match="is a file"):
        destination.check(tmp_path / "thesis")


def test_a_new_build_replaces_only_the_last_one(tmp_path):
    site = tmp_path / "site"
    destination.install(make(tmp_path / "first", page="old", gone="old"), site)
    make(site, CNAME="mine")
    destination.check(site)
    destination.install(make(tmp_path / "second", page="new"), site)
    assert contents(site) == {"page": "new", "CNAME": "mine"}
    with pytest.raises(CourseError, match="CNAME"):
        destination.install(make(tmp_path / "third", page="newer", CNAME="theirs"), site)
    assert contents(site) == {"page": "new", "CNAME": "mine"}


def test_a_failing_lecture_is_named_and_nothing_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Toolchain, "find", lambda: None)
    monkeypatch.chdir(tmp_path)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 / 0")])
    nbformat.write(notebook, make(tmp_path / "notebooks") / "42_broken.ipynb")
    assert main(["publish", "site"]) == 2
    message = capsys.readouterr().err
    assert "42_broken.ipynb did not run" in message and "ZeroDivisionError" in message
    assert not (tmp_path / "site").exists()


def test_an_exercise_that_was_worked_in_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MATERIAL", tmp_path)
    cells = [nbformat.v4.new_code_cell("answer = 42", execution_count=1)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), make(tmp_path / "exercises") / "a.ipynb")
    with pytest.raises(CourseError, match="may hold answers"):
        sources.blank_exercise("a.ipynb")


@pytest.mark.parametrize("text", ["", '{"cells": [', "[1, 2]", "{}"])
def test_a_damaged_notebook_is_named(tmp_path, text):
    with pytest.raises(CourseError, match="lecture is not a whole notebook"):
        read_notebook(make(tmp_path, lecture=text) / "lecture")


def test_links_point_only_at_what_is_published(tmp_path):
    convert = Converter(tmp_path / "a.ipynb", "notebooks", tmp_path, ["exercises/a.ipynb"])
    cell = nbformat.v4.new_markdown_cell(
        "[do](../exercises/a.ipynb#Q1) [key](../solutions/a.ipynb) `f[i](x)` $E[x](y)$ [w](https://w)"
    )
    expected = "[do](../exercises/a.html#Q1) key `f[i](x)` $E[x](y)$ [w](https://w)"
    assert convert.markdown(cell).splitlines()[1] == expected


def test_pictures_pasted_into_a_cell_or_kept_beside_it_are_published(tmp_path):
    convert = Converter(tmp_path / "a.ipynb", "notebooks", tmp_path / "figures", [])
    (tmp_path / "my photo.jpg").write_bytes(b"beside")
    cell = nbformat.v4.new_markdown_cell("![one](attachment:a.png) ![two](my%20photo.jpg)")
    cell.attachments = {"a.png": {"image/png": base64.b64encode(b"pasted").decode()}}
    text = convert.markdown(cell)
    saved = {file.read_bytes(): file.name for file in (tmp_path / "figures").iterdir()}
    assert f"![one](../figures/{saved[b'pasted']}) ![two](../figures/{saved[b'beside']})" in text
    with pytest.raises(CourseError, match="lost.png, which is missing"):
        convert.markdown(cell, "![three](lost.png)")


def test_the_page_of_source_holds_the_algorithms():
    (text,) = (text for name, _, text in reference.pages() if name == "source")
    assert inspect.getsource(impurity).rstrip() in text
