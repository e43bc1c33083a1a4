"""Whose file it is: doubts stop the run, later files join the class, and odd files are graded."""

import io
import json
import random
import shutil

import nbformat
import pytest

from course_lib.classroom.errors import CourseError
from course_lib.classroom.grading import batch
from course_lib.classroom.submissions import export
from course_lib.classroom.submissions.students import find_students
from course_lib.classroom.submissions.submission import Submission
from tests.grading import toy
from tests.grading.test_exports import BLANK, LAYOUTS, RIGHT, make_zip, roster
from tests.grading.test_outputs import save_marks

WRONG = toy.notebook(doubled="return values")
DOUBTS = {
    "sections with namesakes": ["sec1/ana/a.ipynb", "sec2/ana/a.ipynb"],
    "a section or a student": ["mon/ana/a.ipynb", "mon/bo/a.ipynb", "tue/cy/a.ipynb"],
    "one student in each section": ["mon/ana/a.ipynb", "tue/cy/a.ipynb"],
    "flat sections or students": ["mon/an.ipynb", "mon/bo.ipynb", "tue/cy.ipynb", "tue/di.ipynb"],
    "like canvas": ["trees_2_1001_ana.ipynb", "trees_2_1002_bo.ipynb"],
    "like canvas, by number": [f"cs_229_{number}_hw.ipynb" for number in (1001, 1002, 1003)],
    "like canvas, in capitals": ["CS_229_1001_hw.ipynb", "CS_229_1002_hw.ipynb"],
    "alone in two downloads": ["mon/al_7_98_x.ipynb", "tue/al_7_99_x.ipynb"],
    "two in one of several folders": ["pair/cy.ipynb", "pair/di.ipynb"]
    + [f"{name}/a.ipynb" for name in ("ana", "bo", "ed")],
    "two in a section": ["morning/ana.ipynb", "morning/bo.ipynb", "evening/cy.ipynb"],
    "usernames that end alike": [
        f"{initial}/HW_{initial}_lee_attempt_2024-09-24-21-26-03_a.ipynb" for initial in "jk"
    ],
    "google classroom": ["01_toy.ipynb", "01_toy (1).ipynb"],
    "a copy or a namesake": ["ana.ipynb", "ana(1).ipynb"],
    "a draft or a namesake": ["ana.ipynb", "Ana_final.ipynb"],
    "no name": ["Untitled3.ipynb", "bo.ipynb"],
    "two moodle assignments": [
        "a/Ana_1_assignsubmission_file/a.ipynb",
        "b/Ana_7_assignsubmission_file/a.ipynb",
    ],
    "attempts in no known order": [
        "1-9 - Ana - 24 septembre 2024 21h26/a.ipynb",
        "1-9 - Ana - 2 octobre 2024 9h26/a.ipynb",
    ],
}


def distinct(names):
    return {name: toy.notebook(written=f"From {name}.") for name in names}


def zipped(files):
    return make_zip(io.BytesIO(), files).getvalue()


def scores(book):
    return {name: row["score"] for name, row in book.items()}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_doubt_stops_the_run_before_anything_is_written(classroom, doubt):
    classroom.add(distinct(DOUBTS[doubt]))
    with pytest.raises(CourseError, match="not clear whose") as refusal:
        classroom.grade()
    assert DOUBTS[doubt][0].removesuffix("/a.ipynb") in str(refusal.value)
    assert not classroom.out.exists()


def test_every_doubt_is_named_at_once_and_the_remedies_work(classroom):
    names = ["sec1/ana/a.ipynb", "sec2/ana/a.ipynb", "mon/bo/a.ipynb", "mon/cy/a.ipynb", "hw.ipynb"]
    classroom.add(distinct(names))
    with pytest.raises(CourseError) as refusal:
        classroom.grade()
    assert str(refusal.value).count("\n  - ") == 3
    for old, new in (
        ("sec2/ana", "sec2/ana lee"),
        ("mon", "section mon"),
        ("hw.ipynb", "di.ipynb"),
    ):
        (classroom.source / old).rename(classroom.source / new)
    assert list(classroom.grade()) == ["ana", "ana lee", "bo", "cy", "di"]


@pytest.mark.parametrize("names", [*(n for n, _ in LAYOUTS.values()), *DOUBTS.values()])
def test_the_order_of_files_changes_nothing(toy_key, tmp_path, names):
    def outcome(entries):
        students, problems = find_students(entries, [toy_key], is_zip=True)
        return [(s.label, s.id, sorted(f.path for f in s.files)) for s in students], set(problems)

    with export.open_export(make_zip(tmp_path / "a.zip", distinct(names))) as entries:
        for seed in range(3):
            assert outcome(random.Random(seed).sample(entries, len(entries))) == outcome(entries)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("T_al_attempt_2024-09-24-21-26-03_z.ipynb", "T_al_attempt_2024-10-02-08-00-00_a.ipynb"),
        ("1-9 - Al - Sep 24, 2024 926 PM/z.ipynb", "1-9 - Al - Oct 2, 2024 800 AM/a.ipynb"),
        ("1-9 - Al - Sep 2, 2024 1259 PM - z.ipynb", "1-9 - Al - Sep 2, 2024 101 PM - a.ipynb"),
        ("1-9 - Al - 9 May, 2024 1126 AM/z.ipynb", "1-9 - Al - 10 May, 2024 126 AM/a.ipynb"),
        ("anon_a1B2c_99_x.ipynb", "LATE_anon_a1B2c_100_x-1.ipynb"),
        ("second/al_1_99_x.ipynb", "first/al_1_100_x.ipynb"),
    ],
)
def test_repeated_attempts_are_one_student_and_the_latest_counts(toy_key, tmp_path, earlier, later):
    files = distinct([earlier, later, "zed_5_6_x.ipynb"])
    row, _ = roster(make_zip(tmp_path / "a.zip", files), toy_key)
    assert row.file.path == later and earlier in row.notes[0]


def test_canvas_entries_keep_their_ids_and_lateness(toy_key, tmp_path):
    files = {
        "LATE_anon_a1B2c_456_x.ipynb": RIGHT,
        "bo_LATE_12_text.html": b"<p>Sorry</p>",
        "cy_13_link.html": b"<a>",
        "cy_13_457_x.ipynb": RIGHT,
    }
    rows = roster(make_zip(tmp_path / "a.zip", files), toy_key)
    assert [(r.student.label, r.student.id, r.is_late, r.status) for r in rows] == [
        ("anon_a1B2c", "a1B2c", True, "graded"),
        ("bo", "12", True, "not a notebook"),
        ("cy", "13", False, "graded"),
    ]
    assert "typed into Canvas" in rows[1].notes[0]


def test_a_blackboard_receipt_settles_where_the_username_starts(toy_key, tmp_path):
    stem = "HW_2_a_lee_attempt_2024-09-24-21-26-03"
    files = {f"{stem}_x.ipynb": RIGHT, f"{stem}.txt": b"Name: Ana Lee (a_lee)\nAssignment: HW 2"}
    (row,) = roster(make_zip(tmp_path / "a.zip", files), toy_key)
    assert (row.student.id, row.notes) == ("a_lee", [])


def test_notebooks_in_zips_and_old_formats_are_graded(classroom):
    whole = nbformat.reads(RIGHT.decode(), as_version=4)
    files = {
        "ana_1_2_work.zip": zipped({"hw/a.ipynb": RIGHT, "hw/data.csv": b"", "__MACOSX/b": b""}),
        "bo.zip": zipped({"inner.zip": zipped({"Untitled.ipynb": RIGHT})}),
        "cy.ipynb": nbformat.writes(whole, version=3).encode(),
        "di.ipynb": RIGHT,
        "ed.zip": zipped({"a.pdf": b""}),
        "fay.zip": zipped({"a.ipynb": RIGHT})[:200],
        "gil.zip": zipped({"../a.ipynb": RIGHT}),
    }
    classroom.add(files)
    book = classroom.grade()
    assert [(name, row["score"] or row["status"]) for name, row in book.items()] == [
        *((name, "5") for name in ("ana", "bo", "cy", "di")),
        *(("ed", "not a notebook"), ("fay", "damaged"), ("gil", "damaged")),
    ]
    assert {line["answer"] for line in classroom.table("written_marks.csv")} == {
        "To stop them cancelling."
    }
    assert not any(book[name]["notes"] for name in ("ana", "bo", "cy", "di"))
    assert Submission(files["cy.ipynb"]).cells[0] == toy.cells()[0]


def test_saved_output_of_60_megabytes_is_graded_and_not_kept(classroom):
    huge = json.loads(RIGHT)
    huge["cells"][1]["outputs"] = [{"output_type": "stream", "text": "x" * 60 * 2**20}]
    classroom.add({"ana.ipynb": json.dumps(huge).encode()})
    assert scores(classroom.grade()) == {"ana": "5"}
    assert (classroom.out / "handed_in" / "ana.json").stat().st_size < 10_000


def test_a_file_that_vanishes_has_a_status_or_is_graded_as_it_was(classroom, monkeypatch):
    def after_listing(*args, **options):
        (classroom.source / "ana.ipynb").unlink()
        return find_students(*args, **options)

    classroom.add({"ana.ipynb": RIGHT, "bo.ipynb": RIGHT})
    monkeypatch.setattr(batch, "find_students", after_listing)
    book = classroom.grade(caches=lambda: shutil.rmtree(classroom.source))
    assert [(r["status"], r["score"]) for r in book.values()] == [("vanished", ""), ("graded", "5")]


@pytest.fixture
def emailed(classroom, tmp_path):
    """Grade one notebook into the folder of a Canvas class, whose download is gone."""
    classroom.add({"nunezana_1_2_x.ipynb": WRONG, "leebo_3_4_x.ipynb": RIGHT})
    classroom.grade()
    save_marks(classroom, {"leebo": {"mark": "2"}, "nunezana": {"mark": "1"}})

    def grade(name, content=RIGHT, **options):
        download, classroom.source = classroom.source, tmp_path / name
        classroom.source.write_bytes(content)
        try:
            return classroom.grade(**options)
        finally:
            classroom.source = download

    return grade


def test_an_emailed_notebook_joins_the_class_and_stays(classroom, emailed):
    shutil.move(classroom.source, classroom.source.with_name("moved"))
    book = emailed("cy.ipynb", seed=5)
    assert {name: row["total"] for name, row in book.items()} == {
        "cy": "",
        "leebo": "7",
        "nunezana": "5",
    }
    assert "Added to the class: cy." in classroom.summary and "not counted" not in classroom.summary
    classroom.source = classroom.source.with_name("moved")
    assert classroom.grade() == book
    (classroom.out / "handed_in" / "cy.json").unlink()
    assert list(classroom.grade()) == ["leebo", "nunezana"]
    assert not (classroom.out / "feedback" / "cy.html").exists()


@pytest.mark.parametrize("name", ["01_toy.ipynb", "ana_hw2.ipynb"])
def test_an_emailed_notebook_of_unclear_owner_needs_its_student(classroom, emailed, name):
    before = {path: path.read_bytes() for path in classroom.out.rglob("*.*")}
    with pytest.raises(CourseError, match="--student"):
        emailed(name)
    assert {path: path.read_bytes() for path in classroom.out.rglob("*.*")} == before
    assert scores(emailed(name, student="1")) == {"leebo": "5", "nunezana": "5"}
    # The download is older news, however often it is graded again.
    assert classroom.grade()["nunezana"]["total"] == "6"
    classroom.add({"nunezana_1_9_x.ipynb": toy.notebook(peak="return -1", doubled="return 0")})
    assert classroom.grade()["nunezana"]["score"] == "3"


def test_two_students_may_email_files_of_one_name(emailed):
    emailed("01_toy.ipynb", BLANK, student="Cy")
    book = emailed("01_toy.ipynb", student="Di")
    assert scores(book) == {"Cy": "0", "Di": "5", "leebo": "5", "nunezana": "4"}


def test_a_student_who_changes_name_stays_one_and_a_class_is_nobodys(classroom, emailed):
    (classroom.source / "leebo_3_4_x.ipynb").rename(classroom.source / "raybo_3_4_x.ipynb")
    assert [row["total"] for row in classroom.grade().values()] == ["7", "5"]
    with pytest.raises(CourseError, match="one student's work"):
        classroom.grade(student="cy")


def test_sections_graded_in_turn_keep_namesakes_apart(classroom):
    names = ["a/jo lee/x.ipynb", "a/al/x.ipynb", "b/al/x.ipynb", "b/ann lee/x.ipynb", "b/jo.ipynb"]
    classroom.add(distinct(names))
    root = classroom.source

    def grade(path, **options):
        classroom.source = root / path
        return list(classroom.grade(**options))

    grade("a")
    with pytest.raises(CourseError, match="(?s)al/x.ipynb may be.*jo.ipynb may be from jo lee"):
        grade("b")
    grade("b/al", student="al")
    grade("b/jo.ipynb", student="jo lee")
    assert grade("b") == grade("b") == ["al", "ann lee", "jo lee"]


def test_a_second_moodle_assignment_does_not_double_the_class(classroom):
    classroom.add({"Ana_1_assignsubmission_file/a.ipynb": RIGHT})
    classroom.grade()
    shutil.rmtree(classroom.source)
    classroom.add({"Ana_7_assignsubmission_file/a.ipynb": RIGHT})
    with pytest.raises(CourseError, match="its own --out"):
        classroom.grade()
