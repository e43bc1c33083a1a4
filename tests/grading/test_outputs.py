"""The gradebook, the pages, written marks, and running again."""

import codecs
import csv
import json
import subprocess
import sys
import time

import pytest

from course_lib.classroom.errors import CourseError
from course_lib.classroom.marks_folder.pages import page_names
from course_lib.classroom.running.session import Grader
from tests.grading import toy

RIGHT = toy.notebook()
MEDIAN = toy.notebook(centre="return np.median(values)", spread="return 0", written="No idea.")


def test_tables_feedback_and_report(classroom):
    classroom.add({"Núñez/a.ipynb": RIGHT, "bo/a.ipynb": MEDIAN, "cy/a.ipynb": MEDIAN})
    book = classroom.grade()
    assert {name: row["score"] for name, row in book.items()} == {
        "Núñez": "5",
        "bo": "3",
        "cy": "3",
    }
    raw = (classroom.out / "gradebook.csv").read_bytes()
    assert raw.startswith(codecs.BOM_UTF8 + b"student,exercise,score,max_score,status,")
    assert list(classroom.table("questions.csv")[0].values()) == [
        *("bo", "01_toy", "centre", "0", "1", "wrong", "The median")
    ]
    feedback, report = classroom.page("feedback/bo.html"), classroom.page("report.html")
    for shown in ("3 of 5", "centre(np.array([", "Expected", "That is the middle value."):
        assert shown in feedback
    for secret in (toy.MODEL_ANSWER, "cancellation", "np.sum(values)", "Núñez"):
        assert secret not in feedback
    assert "<td>The median</td><td>1. centre</td><td>2</td>" in report
    assert "<td>1. centre</td><td>33%</td>" in report
    for shown in (toy.MODEL_ANSWER, "mentions cancellation", "No idea.", "Mean 3.7"):
        assert shown in report
    assert "<msub><mi>x</mi><mi>i</mi></msub>" in report and "\\mu" not in report


def test_feedback_says_when_an_answer_was_judged_with_a_right_helper(classroom):
    classroom.add({"bo.ipynb": toy.notebook(centre="return np.median(values)")})
    assert classroom.grade()["bo"]["score"] == "4"
    assert "a right `centre`" in classroom.page("feedback/bo.html")


def test_fractional_points_reach_the_tables_and_pages(classroom, tmp_path):
    classroom.solutions = toy.write_solutions(tmp_path / "course" / "solutions")
    path = classroom.solutions / "01_toy.ipynb"
    path.write_bytes(path.read_bytes().replace(b"(1 point)", b"(0.7 points)"))
    classroom.add({"ana.ipynb": RIGHT})
    classroom.grade()
    save_marks(classroom, {"ana": {"mark": "0.1"}})
    assert classroom.grade()["ana"]["total"] == "3.6"
    assert "Total: 3.6 of 5.5." in classroom.page("feedback/ana.html")


def test_students_text_stays_text(classroom):
    script = "<script>alert(1)</script>"
    notebook = toy.notebook(
        written=f"=1+1 {script}",
        peak=f"raise ValueError('{script}\\ud800')",
        doubled=f"return '{script}'",
    )
    classroom.add({"=SUM(1,2)/@a.ipynb": notebook, "bo/a.ipynb": b""})
    assert classroom.grade()["'=SUM(1,2)"]["score"] == "3"
    for name in ("gradebook.csv", "questions.csv", "written_marks.csv"):
        cells = [cell for row in classroom.table(name) for cell in row.values()]
        assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    for page, count in (("feedback/_SUM(1_2).html", 4), ("report.html", 1)):
        assert "<script" not in classroom.page(page)
        assert classroom.page(page).count("&lt;script&gt;") >= count


def test_every_student_gets_a_page_of_their_own():
    names = page_names(["Ana", "ana", "a:b", "a*b", "con", "..", "x" * 300])
    assert len({name.casefold() for name in names.values()}) == 7
    assert not {"con.html", "...html"} & set(names.values())
    assert max(map(len, names.values())) < 100


def test_the_seed_is_recorded_reused_and_changeable(classroom, toy_key):
    public = ", ".join(f"list({case.inputs[0]})" for case in toy_key.questions[0].cases[:3])
    right_in_public = f"return np.mean(values) if list(values) in [{public}] else 0"
    classroom.add({"bo.ipynb": toy.notebook(centre=right_in_public)})
    pages = []
    for seed in (7, None, 8):
        classroom.grade(seed=seed)
        assert json.loads(classroom.page("run.json"))["seed"] == (seed or 7)
        pages.append(classroom.page("feedback/bo.html"))
    assert pages[0] == pages[1] != pages[2]


def save_marks(classroom, marks, delimiter=",", encoding="utf-8-sig"):
    """Fill in the sheet, and save it sorted differently, as a spreadsheet might."""
    lines = classroom.table("written_marks.csv")[::-1]
    with open(classroom.out / "written_marks.csv", "w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(lines[0])[::-1], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(line | marks.get(line["student"], {}) for line in lines)


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "1.5"), (";", "1,5")])
def test_written_marks_reach_the_totals_and_survive_late_work(classroom, delimiter, mark):
    classroom.add({"ana.ipynb": RIGHT, "bo.ipynb": RIGHT})
    assert classroom.grade()["ana"]["total"] == ""
    save_marks(classroom, {"ana": {"mark": mark, "comment": "Say why."}}, delimiter)
    saved = (classroom.out / "written_marks.csv").read_bytes()
    classroom.add({"cy.ipynb": toy.notebook(written="")})
    for _ in range(2):
        book = classroom.grade()
        assert [(r["total"], r["total_max"]) for r in book.values()] == [
            *(("6.5", "7"), ("", "7"), ("5", "7"))
        ]
    now = (classroom.out / "written_marks.csv").read_bytes()
    assert now.startswith(saved) and now.count(b"(no answer)") == 1
    assert "Say why." in classroom.page("feedback/ana.html")


def test_a_mark_for_an_answer_that_has_changed_is_not_counted(classroom):
    classroom.add({"ana.ipynb": RIGHT})
    classroom.grade()
    save_marks(classroom, {"ana": {"mark": "2"}})
    classroom.add({"ana.ipynb": toy.notebook(written="Something else.")})
    assert classroom.grade()["ana"]["written_score"] == ""
    assert "an earlier mark for ana, W1 is not counted" in classroom.summary
    save_marks(classroom, {"ana": {"mark": "1"}})
    assert classroom.grade()["ana"]["written_score"] == "1"
    assert "not counted" not in classroom.summary


def test_a_bad_mark_or_encoding_is_named(classroom):
    classroom.add({"Núñez.ipynb": RIGHT})
    classroom.grade()
    for mark in ("3", "-1", "good", "nan"):
        save_marks(classroom, {"Núñez": {"mark": mark}})
        with pytest.raises(CourseError, match=f"Núñez, 01_toy W1: the mark '{mark}'"):
            classroom.grade()
    save_marks(classroom, {}, encoding="cp1252")
    with pytest.raises(CourseError, match="CSV UTF-8"):
        classroom.grade()


def test_every_slip_in_the_sheet_is_named_at_once(classroom):
    classroom.add({f"{name}.ipynb": RIGHT for name in ("ana", "bo", "cy", "di", "ed")})
    classroom.grade()
    ids = {line["student"]: line["id"] for line in classroom.table("written_marks.csv")}
    slips = {"ana": {"mark": "1_0"}, "bo": {"mark": "2", "id": ""}, "cy": {"id": ids["di"]}}
    save_marks(classroom, slips)
    sheet = classroom.out / "written_marks.csv"
    sheet.write_bytes(saved := sheet.read_bytes().replace(b"\nw", b"\n1,w", 1))
    with pytest.raises(CourseError) as refusal:
        classroom.grade()
    causes = ("row 2: its cells", "row 4: its id belongs to di", "row 5: the mark for bo has no id")
    for cause in (*causes, "row 6, ana, 01_toy W1: the mark '1_0'"):
        assert cause in str(refusal.value)
    assert sheet.read_bytes() == saved


@pytest.mark.parametrize("layout", ["{0}, {1}, {2}", "{0};{1};{2};", '"{0}"\t"{1}"\t"{2}"'])
def test_a_sheet_with_titles_totals_and_spaces_gives_the_same_mark(classroom, layout):
    classroom.add({"ana.ipynb": RIGHT})
    classroom.grade()
    (line,) = classroom.table("written_marks.csv")
    rows = [("Week 2", "", ""), ("Mark", "Comment ", "ID"), ("1.50", "Ok", line["id"].upper())]
    text = "\r".join(layout.format(*row) for row in [*rows, ("1.5", "Total", "")])
    (classroom.out / "written_marks.csv").write_text(text, encoding="utf-8", newline="")
    assert classroom.grade()["ana"]["total"] == "6.5" and "not counted" not in classroom.summary


def test_an_edited_gradebook_is_never_overwritten(classroom):
    classroom.add({"ana.ipynb": RIGHT})
    classroom.grade()
    edited = (classroom.out / "gradebook.csv").read_bytes().replace(b",5,5,", b",4,5,")
    (classroom.out / "gradebook.csv").write_bytes(edited)
    classroom.add({"bo.ipynb": RIGHT})
    classroom.grade()
    assert (classroom.out / "gradebook.csv").read_bytes() == edited
    assert [row["score"] for row in classroom.table("gradebook.new.csv")] == ["5", "5"]
    assert "gradebook.new.csv" in classroom.summary


def test_results_of_another_format_are_not_trusted(classroom):
    classroom.add({"bo.ipynb": MEDIAN})
    classroom.grade()
    (stored,) = (classroom.out / "results").iterdir()
    text = stored.read_text(encoding="utf-8").replace('"wrong"', '"correct"')
    stored.write_text(text.replace('"format": 1', '"format": 0'), encoding="utf-8")
    assert classroom.grade()["bo"]["score"] == "3"
    (classroom.out / "run.json").write_text('{"format": 0}', encoding="utf-8")
    with pytest.raises(CourseError, match="another version"):
        classroom.grade()


def test_a_killed_run_keeps_its_finished_work(classroom, monkeypatch):
    slow = toy.notebook([*toy.cells(), "import time; time.sleep(2)"])
    classroom.add({"ana.ipynb": RIGHT, "bo.ipynb": MEDIAN, "cy.ipynb": slow})
    program = (
        "import sys, pathlib; from course_lib.classroom.grading.batch import grade_class; "
        "grade_class(*map(pathlib.Path, sys.argv[1:]), caches=lambda: None, "
        f"unconfined={classroom.unconfined})"
    )
    folders = (classroom.source, classroom.out, classroom.solutions)
    with subprocess.Popen([sys.executable, "-c", program, *folders]) as run:
        while len(list(classroom.out.glob("results/*.json"))) < 2 and run.poll() is None:
            time.sleep(0.02)
        run.kill()
    assert not (classroom.out / "gradebook.csv").exists()

    regraded, grade = [], Grader.grade
    monkeypatch.setattr(Grader, "grade", lambda *args: regraded.append(1) or grade(*args))
    assert [row["score"] for row in classroom.grade().values()] == ["5", "3", "5"]
    assert len(regraded) == 1
