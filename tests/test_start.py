import json
import os
import subprocess
import sys
import sysconfig
import tarfile
import urllib.error
import urllib.request
import zipfile
from pathlib import Path

import pytest
import websocket
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder
from nbformat.v4 import new_code_cell, new_notebook, new_output

from course_lib.classroom import start
from course_lib.classroom.cli import main
from course_lib.classroom.material import MATERIAL, lectures
from course_lib.classroom.releases.edition import RECORD
from tools.hygiene import WIDGET
from tools.server import course_server

FIRST = lectures(MATERIAL)[0].name
EVERYTHING = {
    path.relative_to(MATERIAL)
    for folder in ("notebooks", "exercises")
    for path in (MATERIAL / folder).glob("*.ipynb")
}


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()} - {
        Path(RECORD)
    }


def test_a_students_files_are_never_overwritten(tmp_path):
    start.copy_missing(MATERIAL, tmp_path)
    assert files_in(tmp_path) == EVERYTHING
    edited, emptied, deleted = (tmp_path / name for name in sorted(EVERYTHING)[:3])
    edited.write_bytes(b"my work")
    emptied.write_bytes(b"")
    deleted.unlink()
    assert start.copy_missing(MATERIAL, tmp_path) == [deleted]
    assert (edited.read_bytes(), emptied.read_bytes()) == (b"my work", b"")
    assert deleted.read_bytes() == (MATERIAL / deleted.relative_to(tmp_path)).read_bytes()


def test_a_file_in_place_of_the_folder_is_explained(tmp_path, capsys):
    (tmp_path / "notes").write_bytes(b"mine")
    assert main(["start", str(tmp_path / "notes")]) == 2
    assert "notes is a file" in capsys.readouterr().err


def test_without_a_folder_it_prefers_the_copy_that_we_are_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert start.default_folder() == MATERIAL
    start.copy_missing(MATERIAL, tmp_path)
    assert start.default_folder().samefile(tmp_path)


def test_jupyterlab_opens_the_first_lecture_and_keeps_its_token(tmp_path):
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with course_server(tmp_path / "my course é", tmp_path / "home") as (origin, token):
        with fetch(f"{origin}/?token={token}") as response:
            assert f"/lab/tree/notebooks/{FIRST}" in response.url
        with fetch(f"{origin}/api/contents/notebooks/{FIRST}?token={token}") as response:
            assert response.status == 200
        with pytest.raises(urllib.error.HTTPError, match="403"):
            fetch(f"{origin}/api/contents")


@pytest.mark.skipif(os.name == "nt", reason="the command is a POSIX shell's")
def test_jupyterlabs_terminal_finds_the_command_without_activation(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.setenv("SHELL", "/bin/sh")
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with course_server(tmp_path / "course", tmp_path / "home") as (origin, token):
        with fetch(f"{origin}/api/terminals?token={token}", b"{}") as response:
            name = json.load(response)["name"]
        address = f"ws{origin[4:]}/terminals/websocket/{name}?token={token}"
        terminal = websocket.create_connection(address, 60, http_no_proxy=["127.0.0.1"])
        terminal.send(json.dumps(["stdin", 'echo "$(command -v course)" $((6 * 7))nd\n']))
        shown = ""
        while "42nd" not in shown:
            shown += str(json.loads(terminal.recv())[1])
        terminal.close()
    assert f"{sysconfig.get_path('scripts')}/course 42nd" in shown


def test_any_jupyter_server_saves_a_slider_without_its_dead_widget(tmp_path):
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    shown = {WIDGET: {"model_id": "1"}, "text/plain": "Shown at depth = 3."}
    outputs = [
        new_output("display_data", shown, metadata={"slider_handles": True}),
        new_output("display_data", {"image/png": "AAAA"}),
    ]
    model = {"type": "notebook", "content": new_notebook(cells=[new_code_cell(outputs=outputs)])}
    with course_server(tmp_path, tmp_path / "home", plain=True) as (origin, token):
        address = f"{origin}/api/contents/a.ipynb?token={token}"
        fetch(urllib.request.Request(address, json.dumps(model).encode(), method="PUT")).close()
    saved = json.loads((tmp_path / "a.ipynb").read_bytes())["cells"][0]["outputs"]
    assert [list(output["data"]) for output in saved] == [["text/plain"], ["image/png"]]


def test_a_wheel_built_from_the_sdist_starts_the_course_and_holds_no_answers(tmp_path):
    (sdist,) = SdistBuilder(str(MATERIAL)).build(directory=str(tmp_path))
    with tarfile.open(sdist) as archive:
        archive.extractall(tmp_path / "sdist", filter="data")
    (source,) = (tmp_path / "sdist").iterdir()
    folders = {path.name for path in source.iterdir() if path.is_dir()}
    assert folders == {"course_lib", "docs", "exercises", "notebooks"}

    (wheel,) = WheelBuilder(str(source)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
    library = {name for name in files_in(MATERIAL / "course_lib") if name.suffix != ".pyc"}
    shipped = {"material" / name for name in EVERYTHING}
    assert files_in(tmp_path / "installed" / "course_lib") == library | shipped

    script = "from course_lib.classroom.start import *; copy_missing(MATERIAL, default_folder())"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "installed")}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert files_in(tmp_path / start.NEW_FOLDER) == EVERYTHING
