"""Marks from the page's requests to the gradebook: alone, in pairs, and beside the spreadsheet."""

import csv
import itertools
import json
import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import Request

import pytest

from course_lib.classroom.cli import main
from course_lib.classroom.errors import CourseError
from course_lib.classroom.marking.anonymity import without_name
from course_lib.classroom.marking.ledger import Change, Ledger
from course_lib.classroom.marking.merging import merge
from course_lib.classroom.marks_folder.outputs import rewrite
from course_lib.classroom.submissions.students import Student
from tests.grading import toy
from tests.marking.markers import Marker, fetch, serving
from tests.marking.samples import CLASS, QUESTION, png, with_picture


def ids(marker):
    """By the answer's initial, which is also its student's."""
    return {answer["text"][0]: answer["id"] for answer in marker.answers(QUESTION)}


def written(classroom):
    return [row["written_score"] for row in classroom.table("gradebook.csv")]


def type_marks(folder, **cells):
    path = folder / "written_marks.csv"
    with open(path, encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(lines[0]))
        writer.writeheader()
        writer.writerows(line | cells.get(line["student"][0], {}) for line in lines)


def test_ticks_points_and_comments_reach_the_gradebook_and_feedback(graded):
    with serving(graded.out) as address:
        marker = Marker(address, "Kim")
        answer = ids(marker)
        marker.mark(QUESTION, answer["A"], ticks=[1, 2], comment="<b>Good</b>")
        marker.mark(QUESTION, answer["B"], ticks=[1])
        marker.mark(QUESTION, answer["C"], ticks=[1], points=0.25)
        rewrite(graded.out)
        assert written(graded) == ["2", "1.5", "0.25", "", "0"]
        marker.set_points(QUESTION, line=1, points=1)
    assert written(graded) == ["1.5", "1", "0.25", "", "0"]
    feedback = graded.page("feedback/Ana Núñez.html")
    assert "&lt;b&gt;Good" in feedback and "6.5 of 7" in feedback and "smooth" not in feedback


@pytest.mark.parametrize("way", ["one server", "one folder", "merged", "files copied"])
def test_two_markers_lose_nothing(graded, tmp_path, way):
    is_copy = way in ("merged", "files copied")
    home = shutil.copytree(graded.out, tmp_path / "home") if is_copy else graded.out
    with serving(graded.out) as first, serving(home) as second:
        kim, lee = Marker(first, "Kim"), Marker(first if way == "one server" else second, "Lee")
        answer = ids(kim)
        shares = [{a["id"] for a in m.answers(QUESTION, (n, 2))} for n, m in ((1, kim), (2, lee))]
        assert shares[0] ^ shares[1] == set(answer.values())

        def work(marker, own, ticks):
            marker.mark(QUESTION, answer[own], ticks)
            marker.mark(QUESTION, answer["C"], ticks, comment=f"From {marker.name}")
            marker.mark(QUESTION, answer["D"], [1, 2], comment=f"Also {marker.name}")

        with ThreadPoolExecutor() as pool:
            list(pool.map(work, (kim, lee), "AB", ([1], [2])))
    if way == "merged":
        assert "brought in from" in merge(graded.out, home)[0]
        assert merge(graded.out, home)[0].endswith(": 0.")
    elif way == "files copied":
        shutil.copytree(home, graded.out, dirs_exist_ok=True)
    summary = "\n".join(rewrite(graded.out))
    assert written(graded) == ["1.5", "0.5", "", "2", "0"]
    assert "Kim gives 1.5" in summary and "Lee gives 0.5" in summary
    assert all(f"Also {name}" in graded.page("feedback/Di Haddad.html") for name in ("Kim", "Lee"))
    with serving(graded.out) as address:
        Marker(address, "Kim").mark(QUESTION, answer["C"], [2])
    assert written(graded)[2] == "0.5"


def test_what_stands_is_what_nobody_saw_and_replaced_however_copies_are_pooled(tmp_path):
    rng = random.Random(0)
    copies = [Ledger(tmp_path / name) for name in "abc"]
    known = {}  # all that each change's author had been given
    for number in range(60):
        ours, theirs = rng.sample(copies, 2)
        if rng.random() < 0.3:
            for change in theirs.history("x"):
                ours.add(change)
        known[name := f"c{number}"] = {change.id for change in ours.history("x")}
        seen = [change.id for change in ours.standing("x")]
        ours.add(Change(name, "x", number, "", at=str(rng.random()), replaces=seen))
    for ours, theirs in itertools.permutations(copies, 2):
        shutil.copytree(theirs.folder, ours.folder, dirs_exist_ok=True)
    for name in "abc":
        standing = {change.id for change in Ledger(tmp_path / name).standing("x")}
        assert standing == set(known).difference(*known.values()) and len(standing) > 1


def test_a_line_with_two_values_holds_back_only_the_marks_that_use_it(graded):
    with serving(graded.out) as address:
        kim, lee = Marker(address, "Kim"), Marker(address, "Lee")
        answer = ids(kim) | ids(lee)
        kim.mark(QUESTION, answer["A"], [1])
        kim.mark(QUESTION, answer["B"], [2])
        kim.set_points(QUESTION, 1, 1)
        lee.set_points(QUESTION, 1, 2)
        assert "different points" in "".join(rewrite(graded.out))
        assert written(graded)[:2] == ["", "0.5"]
        lee.look(QUESTION)
        lee.set_points(QUESTION, 1, 2)
    assert written(graded)[:2] == ["2", "0.5"]


def test_the_sheet_and_the_page_never_replace_each_other_in_silence(graded, tmp_path):
    type_marks(graded.out, A={"mark": "2", "comment": "Typed."}, B={"mark": "1"})
    with serving(graded.out) as address:
        marker = Marker(address, "Kim")
        answer = ids(marker)
        assert marker.seen[QUESTION]["marks"][answer["A"]]["points"] == 2
        for initial in "BCD":
            marker.mark(QUESTION, answer[initial], [2])
    type_marks(graded.out, C={"mark": "0,5"}, D={"mark": "2"})
    sheet = (graded.out / "written_marks.csv").read_bytes()
    summary = "\n".join(rewrite(graded.out))
    assert written(graded) == ["2", "0.5", "0.5", "", "0"]
    assert f"Bo Li, {QUESTION}: the 1 in written_marks.csv is not counted" in summary
    assert "written_marks.csv gives 2 and Kim gives 0.5" in summary
    assert (graded.out / "written_marks.csv").read_bytes() == sheet

    home = shutil.copytree(graded.out, tmp_path / "home")
    type_marks(home, A={"mark": "1"}, E={"mark": "1", "comment": "It came by email."})
    type_marks(graded.out, B={"mark": "1.25"}, D={"mark": ""})
    summary = "\n".join(merge(graded.out, home))
    assert written(graded) == ["", "", "0.5", "", "1"]
    assert "written_marks.csv in home gives 1" in summary and "gives 1.25" in summary
    assert "It came by email." in graded.page("feedback/Ed Moreau.html")


def test_a_new_answer_or_picture_starts_unmarked_and_a_reworded_rubric_keeps_its_marks(
    graded, tmp_path
):
    with serving(graded.out) as address:
        marker = Marker(address, "Kim")
        before = ids(marker)
        for answer in before.values():
            marker.mark(QUESTION, answer, [1], comment="Old news.")
        graded.source = tmp_path / "again"
        picture = with_picture("Bananas: ![image.png](attachment:image.png)", png(31))
        again = {"Ana Núñez": toy.notebook(written="Apricots."), "Bo Li": picture}
        again["Di Haddad"] = toy.notebook(written="Dates: they would cancel.", peak="return 0")
        graded.add({f"{name}.ipynb": content for name, content in (CLASS | again).items()})
        graded.solutions = shutil.copytree(graded.solutions, tmp_path / "course" / "solutions")
        notebook = graded.solutions / "01_toy.ipynb"
        notebook.write_bytes(notebook.read_bytes().replace(b"signs cancel", b"no sign"))
        graded.grade()
        assert written(graded) == ["", "", "1.5", "1.5", "0"]
        assert "Ana Núñez, W1 is not counted" in graded.summary
        assert "Old news." not in graded.page("feedback/Bo Li.html")
        for page in map(graded.page, ("feedback/Bo Li.html", "report.html")):
            assert "Bananas: [A picture, shown to the marker]" in page
        with pytest.raises(HTTPError, match="400"):
            marker.mark(QUESTION, before["A"], [2])
        assert [line["uses"] for line in marker.look(QUESTION)["lines"]] == [0, 0, 2]
        marker.set_points(QUESTION, 3, 1)
    assert written(graded)[2:4] == ["1", "1"]


def test_only_the_whole_address_opens_anything_and_bad_changes_are_refused(graded):
    def status(address, body=None, **headers):
        try:
            return fetch(Request(address, body, headers)).status
        except HTTPError as refusal:
            return refusal.status

    with serving(graded.out) as address:
        root, token, _ = address.rsplit("/", 2)
        assert root.startswith("http://127.0.0.1:") and status(address) == 200
        for path in ("", "main.js", "api/class", "api/marks", f"picture/{'0' * 16}"):
            assert status(f"{root}/{token[:-1]}/{path}") == 403
        assert status(f"{root}/") == status(address, Host="example.org") == 403
        assert status(f"{address}..") == status(f"{address}../desk.py") == 404
        change = {"question": QUESTION, "id": "a" * 32, "kind": "mark", "replaces": [], "by": ""}
        change |= {"target": ids(Marker(address, ""))["A"], "value": {"ticks": [], "points": 1}}
        assert status(f"{root}/x/api/change", json.dumps(change).encode()) == 403
        slips = [{"value": {"ticks": [], "points": x}} for x in (3, -1, "1", float("nan"))]
        slips += [{"id": "../a"}, {"kind": "x"}, {"value": {"ticks": ["x"], "points": None}}]
        for slip in [*slips, {"question": "x"}, {"kind": "comment", "value": "x" * 20_000}]:
            assert status(f"{address}api/change", json.dumps(change | slip).encode()) == 400
        for _ in range(2):
            assert status(f"{address}api/change", json.dumps(change).encode()) == 200
    assert len(Ledger(graded.out)) == 1


def test_marking_goes_on_beside_a_broken_sheet_and_a_damaged_change_is_named(graded):
    with serving(graded.out) as address:
        marker = Marker(address, "Kim")
        type_marks(graded.out, B={"mark": "good"})
        marker.mark(QUESTION, ids(marker)["A"], [1])
        assert "the mark 'good'" in marker.look(QUESTION)["trouble"]
        type_marks(graded.out, B={"mark": "1"})
    assert written(graded)[:2] == ["1.5", "1"]
    (change,) = (graded.out / "marking").iterdir()
    change.write_bytes(change.read_bytes()[:-9])
    with pytest.raises(CourseError, match=f"{change.name} is damaged"):
        rewrite(graded.out)


def test_decisions_made_in_a_copy_are_merged_and_a_displaced_one_is_named(graded, tmp_path):
    home = shutil.copytree(graded.out, tmp_path / "home")
    for folder, points in ((graded.out, 3), (home, 4)):
        with serving(folder) as address:
            marker = Marker(address, "Kim")
            student = {key: marker.get("class")["students"][0][key] for key in ("uid", "exercise")}
            marker.post("decision", kind="override", points=points, reason="Ill.", **student)
    assert "replaces this one: Ana Núñez, 01_toy: 3 of 7" in "".join(merge(graded.out, home))
    assert graded.table("gradebook.csv")[0]["total"] == "4"


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_the_command_keeps_the_gradebook_fresh_and_stops_cleanly(graded):
    command = [sys.executable, "-m", "course_lib.classroom", "mark", graded.out, "--no-browser"]
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            marker = Marker(server.stdout.readline().split()[-1], "Kim")
            marker.mark(QUESTION, ids(marker)["A"], [1])
            deadline = time.monotonic() + 60
            while written(graded)[0] != "1.5":
                assert time.monotonic() < deadline
                time.sleep(0.1)
            marker.mark(QUESTION, ids(marker)["B"], [2])
        finally:
            server.send_signal(signal.SIGINT)
        assert "Written answers to mark: 2" in server.stdout.read()
    assert server.returncode == 0 and written(graded)[1] == "0.5"


def test_the_wrong_folder_is_refused(graded, tmp_path, capsys):
    for arguments in ([tmp_path], [graded.out, "--merge", tmp_path]):
        assert main(["mark", *map(str, arguments)]) == 2
        assert "is not a folder that `course grade` wrote" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("By Max Núñez, 20261234.", "By (name), (name)."),
        ("NUNEZ, max: the max of 0.20261234", "(name): the max of 0.20261234"),
        ("**Name:** Maxie\nMax depth is 3.", "**Name:** (name)\nMax depth is 3."),
    ],
)
@pytest.mark.parametrize(("name", "site"), [("Max Núñez", "Moodle"), ("nunezmax", "Canvas")])
def test_a_signature_is_hidden_and_the_answer_is_not(text, shown, name, site):
    assert without_name(text, Student(name, "20261234", site=site)) == shown
