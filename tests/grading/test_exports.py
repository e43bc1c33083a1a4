"""Folders and zips as course sites export them: the right student, once."""

import codecs
import os
import sys
import zipfile

import pytest

from course_lib.classroom.errors import CourseError
from course_lib.classroom.submissions import export
from course_lib.classroom.submissions.rows import draw_up
from course_lib.classroom.submissions.students import find_students, refuse
from tests.grading import toy
from tests.grading.sets import key_of

RIGHT = toy.notebook()
BLANK = toy.notebook(**dict.fromkeys(toy.ALL, "raise NotImplementedError"))
LAYOUTS = {
    "canvas": (
        [
            "nunezana_LATE_123_456_name-1.ipynb",
            "leejo_7_88_01_toy.ipynb",
            "leejo_9_89_01_toy.ipynb",
            "__MACOSX/._leejo_7_88_01_toy.ipynb",
        ],
        ["leejo (7)", "leejo (9)", "nunezana"],
    ),
    "moodle": (
        [
            "Ana Nu\u0301n\u0303ez_789_assignsubmission_file/work.ipynb",
            "Jo Lee_1_assignsubmission_file_/01_toy.ipynb",
            "Jo Lee_2_assignsubmission_file/01_toy.ipynb",
        ],
        ["Ana Núñez", "Jo Lee (1)", "Jo Lee (2)"],
    ),
    "folders": (
        [
            "ana/01_toy.ipynb",
            "ana/.ipynb_checkpoints/01_toy-checkpoint.ipynb",
            "bo_1_2_x/deep/Untitled3.ipynb",
        ],
        ["ana", "bo_1_2_x"],
    ),
    "flat": (
        ["ana.ipynb", "bo_01_toy.ipynb", "01_toy - cy.ipynb", ".DS_Store"],
        ["ana", "bo", "cy"],
    ),
    "wrapped folders": (["class/ana/a.ipynb", "class/bo/a.ipynb"], ["ana", "bo"]),
    "wrapped flat": (["all/ana.ipynb", "all/bo.ipynb", "all/cy.ipynb"], ["ana", "bo", "cy"]),
    "wrapped canvas": (["submissions/ana_1_2_a.ipynb"], ["ana"]),
    "folders by exercise": (["01_toy/ana.ipynb", "01_toy/bo.ipynb"], ["ana", "bo"]),
    "blackboard": (
        [
            f"HW_2_{user}_attempt_2024-09-24-21-26-03{end}"
            for user in ("20231234", "20231235", "a_lee", "b_lee")
            for end in ("_my_1_2_work.ipynb", ".txt")
        ],
        ["20231234", "20231235", "a_lee", "b_lee"],
    ),
    "blackboard, one student": (["HW_2_77_attempt_2024-09-24-21-26-03_a.ipynb"], ["77"]),
    "brightspace": (
        [
            "11-900 - Ana Núñez - Sep 24, 2024 926 PM/work.ipynb",
            "12-900 - Jo Lee-Ray - Sep 24, 2024 1126 AM - my - work.ipynb",
            "13-900 - Jo Lee-Ray - 24 septembre 2024 21h26/work.ipynb",
            "index.html",
        ],
        ["Ana Núñez", "Jo Lee-Ray (12)", "Jo Lee-Ray (13)"],
    ),
    "canvas, anonymous": (
        ["anon_a1B2c_456_x.ipynb", "LATE_anon_12345_457_3_x.ipynb"],
        ["anon_12345", "anon_a1B2c"],
    ),
    "canvas, names that end in a year": (
        ["ana_2024_11_456_x.ipynb", "ana_2024_12_457_x.ipynb", "bo_2024_LATE_13_458_x.ipynb"],
        ["ana_2024 (11)", "ana_2024 (12)", "bo_2024"],
    ),
    "only like canvas": (
        ["hw_2_1001_ana.ipynb", "hw_2_1002_bo.ipynb"],
        ["hw_2_1001_ana", "hw_2_1002_bo"],
    ),
    "only like canvas, in folders": (
        ["ana/trees_1_2_x.ipynb", "bo/trees_1_2_x.ipynb"],
        ["ana", "bo"],
    ),
    "sections": (["sec1/ana/a.ipynb", "sec1/bo/a.ipynb", "sec2/cy/a.ipynb"], ["ana", "bo", "cy"]),
    "sections of one": (["sec1/ana/01_toy.ipynb", "sec2/cy/01_toy.ipynb"], ["ana", "cy"]),
    "flat sections": (["x/Section A/ana.ipynb", "x/Section B/bo.ipynb"], ["ana", "bo"]),
    "numbers for names": (["hw2/1001/hw.ipynb", "hw2/1002/hw.ipynb"], ["1001", "1002"]),
    "two downloads": (
        ["mon/ana_1_2_x.ipynb", "mon/bo_3_4_x.ipynb", "tue/cy_5_6_x.ipynb", "dee.ipynb"],
        ["ana", "bo", "cy", "dee"],
    ),
    "two moodle downloads": (
        ["mon/Ana_1_assignsubmission_file/a.ipynb", "tue/Bo_2_assignsubmission_file/a.ipynb"],
        ["Ana", "Bo"],
    ),
    "a whole course folder": (["ana/tree-ensembles/exercises/01_toy.ipynb"], ["ana"]),
    "numbered namesakes": (["Lee (101)/a.ipynb", "Lee (102)/a.ipynb"], ["Lee (101)", "Lee (102)"]),
    "one student": (["ana/homework.ipynb"], ["ana"]),
    "one student's course folder": (["ana/exercises/01_toy.ipynb"], ["ana"]),
}


def make_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def roster(source, *keys, wanted=()):
    with export.open_export(source) as entries:
        students, problems = find_students(entries, list(keys), source.is_file())
        refuse(problems)
        return draw_up(students, list(keys), list(wanted))


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_student_appears_once(classroom, toy_key, tmp_path, layout, zipped):
    names, students = LAYOUTS[layout]
    files = dict.fromkeys(names, RIGHT)
    classroom.add(files)
    rows = roster(make_zip(tmp_path / "a.zip", files) if zipped else classroom.source, toy_key)
    assert [(row.student.label, row.status, row.notes) for row in rows] == [
        (student, "graded", []) for student in students
    ]


def test_a_zipped_folder_of_flat_files_is_a_class(toy_key, tmp_path):
    source = make_zip(tmp_path / "a.zip", {"week/ana.ipynb": RIGHT, "week/bo.ipynb": RIGHT})
    assert [row.student.label for row in roster(source, toy_key)] == ["ana", "bo"]


def test_a_file_beside_the_class_folder_hides_nobody(toy_key, tmp_path):
    files = {"class/ana/a.ipynb": RIGHT, "class/bo/a.ipynb": RIGHT, "cy.pdf": b"%PDF"}
    rows = roster(make_zip(tmp_path / "a.zip", files), toy_key)
    assert [row.student.label for row in rows] == ["ana", "bo", "cy"]


def test_a_canvas_zip_is_graded_from_end_to_end(classroom, tmp_path):
    files = {"ana_LATE_123_456_x-1.ipynb": RIGHT, "bo_124_457_x.ipynb": BLANK}
    classroom.source = make_zip(tmp_path / "submissions.zip", files)
    book = classroom.grade(jobs=2)
    columns = ("exercise", "score", "max_score", "status", "student_id", "late")
    assert [book["ana"][c] for c in columns] == ["01_toy", "5", "5", "graded", "123", "late"]
    assert [book["bo"][c] for c in columns] == ["01_toy", "0", "5", "graded", "124", ""]
    assert "has no code answers" in book["bo"]["notes"] and not book["ana"]["notes"]


@pytest.mark.parametrize(
    ("loser", "winner"),
    [
        (("ana_1_9_x.ipynb", BLANK), ("ana_1_2_x.ipynb", RIGHT)),
        (("ana_1_9_x.ipynb", RIGHT), ("ana_1_10_x.ipynb", RIGHT)),
        (("ana/x.ipynb", RIGHT), ("ana/x (2).ipynb", RIGHT)),
    ],
)
def test_of_two_files_the_fuller_and_then_the_later_counts(classroom, toy_key, loser, winner):
    classroom.add(dict([winner, loser]))
    (row,) = roster(classroom.source, toy_key)
    assert row.file.path == winner[0]
    assert "2 files" in row.notes[0] and loser[0] in row.notes[0]


def test_every_bad_file_has_a_row_with_its_own_status_and_no_score(classroom):
    files = {
        "empty/01_toy.ipynb": (b"", "empty file"),
        "cut/01_toy.ipynb": (RIGHT[:900], "damaged"),
        "pdf/answers.pdf": (b"%PDF-1.7 \xff\xfe", "not a notebook"),
        "json/x.ipynb": (b'{"cells": 3}', "not a notebook"),
        "other/x.ipynb": (toy.notebook(["print(1)"]), "unrecognised"),
        "huge/x.ipynb": (toy.notebook(["x = 1\n" * 100_000]), "too large"),
    }
    classroom.add({name: content for name, (content, _) in files.items()})
    classroom.add({"bom/x.ipynb": codecs.BOM_UTF8 + RIGHT, "bom/data.csv": b"a,b"})
    classroom.add({"crlf/x.ipynb.txt": RIGHT.replace(b"\n", b"\r\n").replace(b"\\n", b"\\r\\n")})
    (classroom.source / "nothing").mkdir()
    expected = {name.split("/")[0]: (status, "") for name, (_, status) in files.items()}
    expected |= {"bom": ("graded", "5"), "crlf": ("graded", "5"), "nothing": ("missing", "")}
    book = classroom.grade()
    assert {name: (row["status"], row["score"]) for name, row in book.items()} == expected
    assert [row["exercise"] for row in classroom.table("gradebook.csv")] == ["01_toy"] * 9
    assert "cut short" in classroom.page("feedback/cut.html")
    assert "Not received" in classroom.page("feedback/nothing.html")
    report = classroom.page("report.html")
    assert 'Missing 01_toy:</strong> <a href="feedback/nothing.html">nothing</a>.' in report
    assert "<td>damaged</td>" in report and "<td>missing</td>" not in report


def test_syntax_from_a_newer_python_never_costs_marks(classroom):
    line = """print(f"{", ".join("ab")}")"""
    in_an_answer = toy.notebook(doubled=f"{line}\nreturn 2 * values")
    classroom.add({"ana.ipynb": in_an_answer, "bo.ipynb": toy.notebook([*toy.cells(), line])})
    ana = ("needs newer Python", "") if sys.version_info < (3, 12) else ("graded", "5")
    outcomes = [(row["status"], row["score"]) for row in classroom.grade().values()]
    assert outcomes == [ana, ("graded", "5")]


@pytest.mark.skipif(os.name == "nt", reason="making links needs privileges on Windows")
def test_a_link_to_the_solution_is_not_followed(classroom, toy_key):
    classroom.source.mkdir()
    (classroom.source / "ana.ipynb").symlink_to(classroom.solutions / "01_toy.ipynb")
    assert [row.status for row in roster(classroom.source, toy_key)] == ["not a notebook"]


def test_exercises_are_told_apart_by_content(classroom, toy_key):
    bootstrap = key_of("02_bootstrap", 1)
    other = toy.notebook([f"def {question.answer}(): return 1" for question in bootstrap.questions])
    classroom.add({"ana/01_toy.ipynb": other, "ana/02_bootstrap.ipynb": RIGHT, "bo/a.ipynb": other})

    def listed(**options):
        rows = roster(classroom.source, toy_key, bootstrap, **options)
        return [(row.student.label, row.exercise, row.status, row.file_name) for row in rows]

    assert listed() == [
        ("ana", "01_toy", "graded", "02_bootstrap.ipynb"),
        ("ana", "02_bootstrap", "graded", "01_toy.ipynb"),
        ("bo", "01_toy", "missing", ""),
        ("bo", "02_bootstrap", "graded", "a.ipynb"),
    ]
    assert listed(wanted=["01_toy"]) == [
        ("ana", "01_toy", "graded", "02_bootstrap.ipynb"),
        ("bo", "01_toy", "other exercise", "a.ipynb"),
    ]


@pytest.mark.parametrize(
    "name", ["../ana.ipynb", "a/../../ana.ipynb", "..\\ana.ipynb", "/ana.ipynb"]
)
def test_a_zip_with_a_path_outside_it_is_refused(classroom, tmp_path, name):
    classroom.source = make_zip(tmp_path / "a.zip", {"bo.ipynb": RIGHT, name: RIGHT})
    with pytest.raises(CourseError, match="leads outside it.*ana.ipynb"):
        classroom.grade()
    assert not classroom.out.exists()


def test_a_zip_past_the_size_limit_is_refused_without_unpacking(classroom, tmp_path):
    classroom.source = tmp_path / "a.zip"
    with zipfile.ZipFile(classroom.source, "w") as archive:
        archive.writestr("ana.ipynb", RIGHT)
        archive.filelist[0].file_size = 3 * 2**30
    with pytest.raises(CourseError, match="3,072 MB; the size limit is 2,048 MB"):
        classroom.grade()


def test_a_source_that_is_absent_empty_or_cut_short_is_named(classroom, tmp_path):
    with pytest.raises(CourseError, match="no folder or zip"):
        classroom.grade()
    classroom.source.mkdir()
    with pytest.raises(CourseError, match="no submissions"):
        classroom.grade()
    classroom.source = make_zip(tmp_path / "a.zip", {"ana.ipynb": RIGHT})
    classroom.source.write_bytes(classroom.source.read_bytes()[:200])
    with pytest.raises(CourseError, match="complete zip"):
        classroom.grade()


def test_code_in_cells_of_another_type_is_named_as_the_cause(classroom):
    def turned_raw(start):
        cells = toy.cells()
        return toy.notebook([("raw" if text.startswith(start) else k, text) for k, text in cells])

    everything = turned_raw(("def ", "import ", "check"))
    classroom.add({"ana.ipynb": everything, "bo.ipynb": turned_raw("def peak")})
    ana, bo = classroom.grade().values()
    assert ana["status"] == "unrecognised" and "choose Code" in ana["notes"]
    assert bo["score"] == "4" and "`peak`" in bo["notes"] and "choose Code" in bo["notes"]
