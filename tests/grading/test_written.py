"""Written answers in odd places, older copies of an exercise, and what version 0.1 stored."""

import csv
import random
import shutil
import subprocess

import nbformat
import pytest

from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.notebook import PLACEHOLDER
from course_lib.classroom.marking.desk import Desk
from course_lib.classroom.releases import colab, merging
from course_lib.classroom.submissions.submission import Submission
from course_lib.classroom.submissions.written import CUT, ELSEWHERE, find_answer
from tests.grading import toy
from tests.grading.sets import NAMES, ROOT, SOLUTIONS, key_of
from tests.marking.samples import png

RELEASED = ROOT / "tests" / "released" / "format_1"
LABEL = ("markdown", f"**Answer W1.**\n\n{PLACEHOLDER}")
PROMPT = ("markdown", toy.PROMPT)
MINE = "Signs would cancel out."


def answer(key, cells, index=0):
    return Submission(toy.notebook(cells)).written_answer(key, key.written[index])


@pytest.mark.parametrize(
    "ending",
    [
        [PROMPT, ("markdown", f"{MINE}\n\n{LABEL[1]}")],
        [PROMPT, ("markdown", MINE), LABEL],
        [("markdown", f"{toy.PROMPT} {MINE}"), LABEL],
        [PROMPT, LABEL, "def trial(x):\n    return x", ("markdown", MINE)],
        [PROMPT, LABEL, ("markdown", f"## My answer to W1\n\n{MINE}")],
        [("markdown", f"**W1:** {MINE}"), 'check("doubled")', PROMPT, LABEL],
        [PROMPT, LABEL, ("raw", MINE)],
        [PROMPT, ("code", f"**Answer W1.**\n\n{MINE}")],
    ],
)
def test_an_answer_near_its_question_or_under_its_name_is_found(toy_key, ending):
    assert answer(toy_key, [*toy.cells()[:-2], *ending]) == MINE


@pytest.mark.parametrize("name", NAMES)
def test_text_typed_anywhere_is_never_scored_zero_unseen(name):
    key, rng = key_of(name, 1), random.Random(0)
    exercise = Submission((ROOT / "exercises" / f"{name}.ipynb").read_bytes()).cells
    assert not any(answer(key, exercise, index) for index in range(len(key.written)))
    for place, (kind, text) in enumerate(exercise):
        typed = f"# {MINE}" if kind == "code" else MINE
        changed = rng.choice([f"{typed}\n{text}", f"{text}\n{typed}", f"{text} {typed}"])
        for cells in ([(kind, changed)], [("markdown", MINE), (kind, text)]):
            notebook = [*exercise[:place], *cells, *exercise[place + 1 :]]
            found = (find_answer(notebook, key, question) for question in key.written)
            assert any(MINE in text for text in found), cells


@pytest.mark.parametrize(
    ("line", "is_shown"),
    [
        ('changed["Gr Liv Area"] = area', False),
        ("""print(f"{X['Gr Liv Area'].mean()}")""", False),
        ('X["Gr Liv Area"]  # signs cancel', True),
        (f'print("Gr Liv Area", "{MINE}")', True),
    ],
)
def test_a_name_that_code_quotes_from_the_exercise_is_no_answer(line, is_shown):
    name = "09_explaining_and_choosing"
    key, exercise = key_of(name, 1), Submission((ROOT / "exercises" / f"{name}.ipynb").read_bytes())
    cells = [(kind, text.replace("# YOUR CODE HERE", line)) for kind, text in exercise.cells]
    assert answer(key, cells) == (f"{ELSEWHERE}\n\n{line}" if is_shown else "")


def test_colabs_set_up_cell_is_no_answer(toy_key):
    set_up = f"{colab.TITLE}\n# It installs the course.\nimport sys"
    assert answer(toy_key, [set_up, *toy.cells(written=PLACEHOLDER)]) == ""


@pytest.mark.parametrize("note", [merging.BOTH, merging.BOTH_TEXTS, merging.GONE])
def test_an_updates_note_is_no_answer(toy_key, note):
    assert answer(toy_key, [("markdown", note), *toy.cells(written=PLACEHOLDER)]) == ""


def test_stray_text_waits_for_a_marker_and_code_alone_does_not(classroom):
    blank = toy.cells(written=PLACEHOLDER)
    stray = toy.notebook([("markdown", f"### Thoughts\n{MINE}"), *blank])
    classroom.add({"ana.ipynb": stray, "bo.ipynb": toy.notebook(blank)})
    assert [row["total"] for row in classroom.grade().values()] == ["", "5"]
    shown = classroom.table("written_marks.csv")[0]["answer"]
    assert shown == f"{ELSEWHERE}\n\n### Thoughts\n{MINE}"


def test_an_older_copy_is_graded_and_everyone_is_told_what_it_lacks(classroom):
    older = [cell for cell in toy.cells(peak="return -1")[:-2] if "doubled" not in cell[1]]
    classroom.add({"ana.ipynb": toy.notebook(older), "bo.ipynb": toy.notebook()})
    book = classroom.grade()
    assert (book["ana"]["score"], book["ana"]["total"], book["bo"]["notes"]) == ("3", "3", "")
    pages = classroom.page("feedback/ana.html"), classroom.page("report.html")
    for shown in (book["ana"]["notes"], classroom.summary, *pages):
        assert "lacks “5. doubled”, “W1. Why squares”." in shown


def test_a_committed_earlier_wording_is_no_answer_and_is_pointed_out(classroom, tmp_path):
    root = tmp_path / "course"
    classroom.solutions = shutil.copytree(classroom.solutions, root / "solutions")
    earlier = [*toy.cells()[:-2], ("markdown", "## W1. Why squares (2 points)\n\nDiscuss."), LABEL]
    (root / "exercises").mkdir()
    (root / "exercises" / "01_toy.ipynb").write_bytes(toy.notebook(earlier))
    classroom.add({"ana.ipynb": toy.notebook(earlier)})
    assert classroom.grade()["ana"]["total"] == ""
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for arguments in (["init"], ["add", "exercises"], ["commit", "-m", "Hand out"]):
        subprocess.run([*git, *arguments], cwd=root, check=True, capture_output=True)
    row = classroom.grade()["ana"]
    assert row["total"] == "5" and "words “W1. Why squares” differently" in row["notes"]


@pytest.fixture
def released(classroom):
    shutil.copytree(RELEASED / "marks", classroom.out)
    classroom.source, classroom.solutions = RELEASED / "submissions.zip", SOLUTIONS
    return classroom


@pytest.mark.parametrize("is_reworded", [False, True])
def test_released_submissions_and_marks_open_whole(released, tmp_path, is_reworded):
    if is_reworded:  # and with no history from which to learn the earlier wording
        released.solutions = shutil.copytree(SOLUTIONS, tmp_path / "course" / "solutions")
        notebook = nbformat.read(released.solutions / "02_bootstrap.ipynb", as_version=4)
        for cell in notebook.cells:
            if cell.source.startswith("## W1."):
                cell.source = "## W1. Another title (2 points)\n\nWhy is coverage low?"
        nbformat.write(notebook, released.solutions / "02_bootstrap.ipynb")
    sheet = (released.out / "written_marks.csv").read_bytes()
    with open(RELEASED / "marks" / "questions.csv", encoding="utf-8-sig") as file:
        before = {(r["student"], r["question"], r["status"]) for r in csv.DictReader(file)}
    released.grade()
    released.grade()
    after = {(r["student"], r["question"], r["status"]) for r in released.table("questions.csv")}
    assert before <= after
    columns = ("student", "student_id", "late", "status", "written_score")
    assert [[row[c] for c in columns] for row in released.table("gradebook.csv")] == [
        ["studenta", "101", "", "graded", "3"],
        ["studentb", "102", "late", "graded", "2"],
    ]
    assert (released.out / "written_marks.csv").read_bytes().startswith(sheet)
    for page, comments in (("a", ("Good", "Say why")), ("b", ("Nearly", "See the lecture"))):
        assert all(f">{c}<" in released.page(f"feedback/student{page}.html") for c in comments)
    assert "not counted" not in released.summary
    on_the_page = Desk(released.out).marks("02_bootstrap W1")["marks"].values()
    assert {mark["comment"]: mark["points"] for mark in on_the_page} == {"Good": 2, "Nearly": 1.5}
    assert ("“W1. Another title” differently" in released.summary) == is_reworded


def test_one_notebook_never_replaces_a_released_class(released, tmp_path):
    released.source = shutil.copy(SOLUTIONS / "02_bootstrap.ipynb", tmp_path / "cy.ipynb")
    with pytest.raises(CourseError, match="studenta, studentb.*class's download"):
        released.grade()


def test_a_mark_from_version_0_1_follows_its_file_to_the_right_student(classroom):
    stem = "HW_ana_attempt_2024-09-24-21-26-03_x"
    classroom.add({f"{stem}.ipynb": toy.notebook(written=MINE)})
    classroom.out.mkdir()
    tables = {
        "gradebook.csv": f"student,status,file\n{stem},graded,{stem}.ipynb",
        "written_marks.csv": "exercise,question,student,mark,answer,id\n"
        f"01_toy,W1,{stem},2,{MINE},w0123456789ab",
    }
    for name, text in tables.items():
        (classroom.out / name).write_text(text, encoding="utf-8")
    for _ in range(2):
        classroom.grade()
        (row,) = classroom.table("gradebook.new.csv")
        assert (row["student"], row["total"]) == ("ana", "7")


def test_a_mark_from_version_0_1_stays_with_the_answer_that_it_was_for(classroom):
    pasted = f"{MINE}\n\n![a.png](data:image/png;base64,{png(200)})"
    then_and_now = {
        "ana": (pasted[:20_000] + CUT, toy.cells(written=pasted)),
        "bo": (MINE, [*toy.cells(written=MINE), ("markdown", "## W1\n\nThis was overlooked.")]),
        "cy": (MINE, toy.cells(written=f"{MINE} I have added this.")),
        "di": ("(no answer)", toy.cells(written=MINE)),
    }
    classroom.add({f"{name}.ipynb": toy.notebook(now) for name, (_, now) in then_and_now.items()})
    book, sheet = ["student,status,file"], ["exercise,question,student,mark,answer,id"]
    for number, (name, (then, _)) in enumerate(then_and_now.items()):
        book.append(f"{name},graded,{name}.ipynb")
        sheet.append(f'01_toy,W1,{name},1,"{then}",w{number:012}')
    classroom.out.mkdir()
    for name, lines in (("gradebook.csv", book), ("written_marks.csv", sheet)):
        (classroom.out / name).write_text("\n".join(lines), encoding="utf-8")
    classroom.grade()
    assert [row["total"] for row in classroom.table("gradebook.new.csv")] == ["6", "6", "", ""]
