"""`course decide`, on a class with no roster."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from course_lib.classroom.decisions import deciding
from course_lib.classroom.marks_folder.gradebook import open_gradebook
from course_lib.classroom.marks_folder.outputs import rewrite
from tests.grading import toy
from tests.grading.test_replaced_questions import replace_doubled
from tests.term.conftest import FIVE, FOUR, UNMARKED, table


@pytest.fixture
def download(desk, tmp_path):
    folder = tmp_path / "download"
    folder.mkdir()
    files = {"ana_1_11": FIVE, "bo_LATE_2_12": FOUR, "cy_3_13": UNMARKED, "di_4_14": b""}
    for name, content in files.items():
        (folder / f"{name}_x.ipynb").write_bytes(content)
    desk.grade(folder)
    return folder


def test_decisions_show_in_the_feedback_and_outlive_every_result(desk, download):
    desk.decide("override", "bo", "0.5", "--question", "5", "--reason", "<b>Half</b> right.")
    desk.decide("override", "4", "3", "--reason", "Shown on paper.")
    desk.decide("excuse", "Cy", "--reason", "=Ill.")
    totals = desk.decide("penalty", "10")
    assert totals == {"ana": "5", "bo": "3.8", "cy": "", "di": "3"}
    for name in ("results", "handed_in", "feedback"):
        shutil.rmtree(desk.out / name)
    assert desk.grade(download) == totals and "to mark" not in desk.said
    for shown in ("0.5 of 1, in place of 0", "&lt;b&gt;Half", "costs 10%", "Total: 3.8 of 7"):
        assert shown in desk.page("bo")
    assert "Excused. Reason: =Ill." in desk.page("cy") and "on paper" in desk.page("di")
    assert "Reason" not in desk.page("ana") and desk.column("status")["cy"] == "excused"
    scores = {(r["student"], r["question"]): r["score"] for r in table(desk.out / "questions.csv")}
    assert scores["bo", "doubled"] == "0.5"


def test_undoing_a_decision_brings_back_the_one_before(desk, download):
    desk.decide("override", "ana", "6", "--reason", "First.")
    assert desk.decide("excuse", "ana", "--reason", "Second.")["ana"] == ""
    for total in ("6", "5"):
        desk.decide()
        (line,) = desk.said.splitlines()
        assert desk.decide("undo", line.split()[0])["ana"] == total


def test_an_override_that_cannot_reach_the_total_is_pointed_out(desk, download):
    desk.decide("override", "bo", "6", "--reason", "Oral exam.")
    assert desk.decide("override", "bo", "1", "--question", "5", "--reason", "Fair.")["bo"] == "6"
    assert "override of doubled leaves the total as it is" in desk.said
    desk.decide("override", "bo", "7", "--reason", "Both.")
    assert "leaves the total" not in desk.said


def test_late_penalties_extensions_and_waivers(desk, download):
    assert desk.decide("penalty", "20", "--per-day", "--at-most", "50")["bo"] == ""
    assert "how late" in desk.said
    assert desk.decide("late", "bo", "2")["bo"] == "1.2"
    assert desk.decide("late", "bo", "3")["bo"] == "0.5"
    assert desk.decide("waive", "bo", "--days", "2", "--reason", "Away.")["bo"] == "2.6"
    assert desk.decide("penalty", "100")["bo"] == "0"
    assert desk.decide("waive", "bo", "--days", "3", "--reason", "Away.")["bo"] == "4"
    assert desk.decide("late", "ana", "1")["ana"] == "0"
    assert desk.decide("waive", "ana", "--reason", "Our fault.")["ana"] == "5"
    assert "waived. Reason: Our fault." in desk.page("ana")


@pytest.mark.parametrize("name", ["ana", "bo", "Ed Fox"], ids=["on time", "late", "no upload"])
def test_an_emailed_notebook_is_not_taken_to_be_on_time(desk, download, tmp_path, name):
    (tmp_path / "hw.ipynb").write_bytes(FIVE)
    assert desk.grade(tmp_path / "hw.ipynb", student=name)[name] == "5"
    assert desk.decide("penalty", "10")[name] == "" and "how late" in desk.said
    assert desk.grade(download)[name] == ""
    assert desk.decide("late", name, "1")[name] == "4.3"
    assert desk.decide("late", name, "0")[name] == "5"


def test_days_late_speak_of_one_notebook_only(desk, download, tmp_path):
    desk.decide("penalty", "10")
    assert desk.decide("late", "bo", "0")["bo"] == "4"
    (download / "bo_LATE_2_15_x.ipynb").write_bytes(FIVE)
    assert desk.grade(download)["bo"] == "4.3" and desk.column("late")["bo"] == "late"
    assert desk.decide("late", "bo", "0")["bo"] == "5"
    (tmp_path / "hw.ipynb").write_bytes(toy.notebook(written="", peak="return values.argmax()"))
    assert desk.grade(tmp_path / "hw.ipynb", student="bo")["bo"] == "" and "how late" in desk.said


def test_a_dropped_question_leaves_everybodys_total(desk, download):
    desk.decide("override", "di", "3.5", "--reason", "Half.")
    totals = desk.decide("drop", "w1", "--reason", "Unclear.")
    assert totals == {"ana": "5", "bo": "4", "cy": "5", "di": "2.5"}
    assert set(desk.column("total_max").values()) == {"5"} and "Unclear." in desk.page("cy")
    assert desk.decide("drop", "doubled", "--full-marks", "--reason", "Our slip.")["bo"] == "5"
    for question in "1234":
        desk.decide("drop", question, "--reason", "Also.")
    desk.decide("drop", "5", "--reason", "All.", fails=True)


def test_an_override_for_earlier_work_is_pointed_out(desk, download):
    desk.decide("override", "bo", "0.5", "--question", "5", "--reason", "Half.")
    assert "still holds" not in desk.said
    (download / "bo_2_15_x.ipynb").write_bytes(FIVE)
    assert desk.grade(download)["bo"] == "4.5" and "override of doubled still holds" in desk.said
    for path in download.glob("bo*"):
        path.unlink()
    (desk.out / "handed_in" / "bo.json").unlink()
    desk.grade(download)
    assert "is not counted, because its student" in desk.said


def test_a_student_who_is_in_no_download_can_be_added_and_excused(desk, download):
    desk.decide("excuse", "Ed Fox", "--reason", "Ill.", fails=True)
    desk.decide("add", "Ed Fox")
    desk.decide("add", "fox ed", fails=True)
    desk.decide("excuse", "Ed Fox", "--reason", "Ill.")
    desk.grade(download)
    assert desk.column("status")["Ed Fox"] == "excused"
    assert desk.decide("zero")["di"] == ""  # a file that cannot be read is not nothing


def test_the_summary_gives_a_shared_note_once(desk, tmp_path):
    blank = toy.notebook(**dict.fromkeys(toy.ALL, "raise NotImplementedError"))
    for name in ("ana", "bo"):
        (tmp_path / "blanks" / name).mkdir(parents=True)
        (tmp_path / "blanks" / name / "x.ipynb").write_bytes(blank)
    desk.grade(tmp_path / "blanks")
    assert "  ana, bo: x.ipynb has no code answers." in desk.said


def test_a_slip_is_named_and_nothing_is_recorded(desk, download, tmp_path):
    for arguments, cause in (
        (["override", "an", "1"], "must name one student"),
        (["override", "ana", "7.5"], "from 0 to 7"),
        (["override", "ana", "2", "--question", "1"], "from 0 to 1"),
        (["override", "ana", "1", "--question", "9"], "Choose from centre"),
        (["override", "ana", "1", "--question", ""], "Choose from centre"),
        (["override", "di", "1", "--question", "1"], "only the total"),
        (["excuse", "ana", "--exercise", "02"], "one of: 01_toy"),
    ):
        desk.decide(*arguments, "--reason", "Why.", fails=True)
        assert cause in desk.said
    for arguments in (["excuse", "ana", "--reason", " "], ["penalty", "101"], ["undo", "1"]):
        desk.decide(*arguments, fails=True)
    desk.run("decide", tmp_path, fails=True)
    assert not (desk.out / "decisions").exists()


def test_decisions_made_at_once_all_count(desk, download):
    def decide(index):
        book = open_gradebook(desk.out)
        deciding.override(book, book.people[index], "", index, "At once.")
        rewrite(desk.out)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(decide, range(4)))
    assert list(desk.column("total").values()) == ["0", "1", "2", "3"]
    assert not list(desk.out.glob("*.new*"))


def test_the_report_points_out_copies_and_changes_no_mark(desk, download):
    text = " ".join(first + second for first in "abcdef" for second in "ghijkl")
    for name in ("ed_5_15", "flo_6_16"):
        (download / f"{name}_x.ipynb").write_bytes(toy.notebook(written=text))
    desk.grade(download)
    _, _, looks = (desk.out / "report.html").read_text("utf-8").partition("Worth a look")
    assert 'ed</a>; <a href="feedback/flo.html">' in looks.partition("</table>")[0]
    assert desk.column("score")["ed"] == "5" and "flo" not in desk.page("ed").split("<body>")[1]


@pytest.mark.parametrize(
    ("decision", "total"),
    [(("drop", "doubled"), "4"), (("override", "ana", "0.5", "--question", "5"), "4.5")],
)
def test_a_decision_follows_a_question_that_is_replaced(desk, tmp_path, decision, total):
    (source := tmp_path / "ana.ipynb").write_bytes(FIVE)
    desk.grade(source)
    assert desk.decide(*decision, "--reason", "Unclear.") == {"ana": total}
    desk.solutions = replace_doubled(tmp_path / "later").notebook.path.parent
    assert desk.grade(source) == {"ana": total} and "not counted" not in desk.said
    assert desk.decide("drop", "doubled", "--full-marks", "--reason", "Kinder.") == {"ana": "5"}


def test_a_part_of_a_day_is_refused_as_such(desk, capsys):
    with pytest.raises(SystemExit):
        desk.decide("late", "Ana", 2.5)
    assert "DAYS: must be a whole number" in capsys.readouterr().err
