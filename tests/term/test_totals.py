"""`course term`: who is who across the sets, and the arithmetic."""

import random
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

from course_lib.classroom.errors import CourseError
from course_lib.classroom.submissions.students import Student
from course_lib.classroom.term import totals
from course_lib.classroom.term.scores import Score
from tests.grading.sets import ROOT
from tests.term.conftest import ANA, BO, CY, FIVE, FOUR, UNMARKED, table


@pytest.fixture
def total(monkeypatch, tmp_path):
    """Total sets that are given as lists of (student, share or a Score's other fields)."""

    def run(*sets, **options):
        def read(folder):
            how = [
                (s, v if isinstance(v, dict) else {"share": v}) for s, v in sets[int(folder.name)]
            ]
            return [Score(s, folder, f"set{folder}", **fields) for s, fields in how], []

        monkeypatch.setattr(totals, "read_scores", read)
        totals.total_term([Path(str(n)) for n in range(len(sets))], tmp_path / "t.csv", **options)
        return [(row["student"], row["percent"]) for row in table(tmp_path / "t.csv")]

    return run


def ana():
    return Student("Ana", "")


def moodle(name, id, *logins):
    return Student(name, id, "Moodle", logins=list(logins))


def test_no_other_choice_of_sets_to_drop_is_better():
    rng = random.Random(0)
    for _ in range(200):
        shares = {str(n): Fraction(rng.randint(0, 10), 10) for n in range(rng.randint(1, 6))}
        weights, drop = {name: rng.randint(1, 9) for name in shares}, rng.randint(0, 3)
        mean, dropped = totals.best_mean(shares, weights, drop)
        # A mean is the best if and only if no set of that size has a weighted surplus over it.
        surpluses = sorted((shares[name] - mean) * weights[name] for name in shares)
        assert len(dropped) == min(drop, len(shares) - 1) and sum(surpluses[len(dropped) :]) == 0


def test_excused_missing_and_unfinished_sets(total):
    excused, waiting = {"is_excused": True}, {"waits_for": "its written marks"}
    for scores, options, percent in (
        ((0.5, 1, None), {}, "50"),
        ((0.5, 1, None), {"drop_lowest": 1}, "75"),
        ((0.5, 1, excused), {"weights": [3, 1, 9]}, "62.5"),
        ((0.5, 1, excused), {"drop_lowest": 2}, "100"),
        ((0.5, 0.4, 1), {"weights": [10, 1, 1], "drop_lowest": 1}, "70"),
        ((0.5, 1, waiting), {"drop_lowest": 1}, ""),
        ((0.5, 1, waiting), {"weights": [1, 1, 0]}, "75"),
        ((excused, excused), {}, ""),
    ):
        assert total(*([(ana(), score)] for score in scores), **options) == [("Ana", percent)]
    for options in ({"weights": [1]}, {"weights": [0, 0]}, {"drop_lowest": 2}):
        with pytest.raises(CourseError):
            total([(ana(), 1)], [(ana(), 1)], **options)


def test_moodles_ids_never_join_sets_and_logins_do(total):
    first = [(moodle("Jo Lee", "1", "a@x"), 1), (moodle("Jo Lee", "2", "b@x"), 0.2)]
    second = [(moodle("Jo Lee", "1", "b@x"), 0.4), (moodle("Jo Ray", "2", "a@x"), 0.8)]
    assert sorted(percent for _, percent in total(first, second)) == ["30", "90"]


def test_namesakes_and_look_alikes_stop_the_total_until_they_are_settled(total):
    first = [(moodle("Jo Lee", "1"), 1), (moodle("Jo Lee", "2"), 0.2), (moodle("Ana Xu", "3"), 1)]
    second = [(moodle("Jo Lee", "9"), 0.4), (ana(), 0.5)]
    with pytest.raises(CourseError) as refusal:
        total(first, second)
    assert str(refusal.value).count("\n  - ") == 3
    same, pair = [["Jo Lee (2)", "Jo Lee (9)"]], ["Ana", "Ana Xu (3)"]
    jos = [("Jo Lee", "50"), ("Jo Lee", "30")]
    assert total(first, second, same=[*same, pair]) == [("Ana Xu", "75"), *jos]
    assert total(first, second, same=same, apart=[pair]) == [("Ana", "25"), ("Ana Xu", "50"), *jos]
    with pytest.raises(CourseError, match="two students in 0"):
        total(first, second, same=[["Jo Lee (1)", "Jo Lee (2)"]])
    with pytest.raises(CourseError, match="No student of 0"):
        total(first, [(moodle("Participant 7", "7"), 1)])


def test_the_command_reads_folders_and_keeps_an_edited_table(desk, canvas):
    task = canvas.assign("Exercise 01", 20)
    for person, content in ((ANA, FIVE), (BO, FOUR), (CY, UNMARKED)):
        canvas.hand_in(task, person, content)
    desk.grade(canvas.download(task), canvas.roster())
    desk.run("term", desk.out)
    path = desk.out.parent / "term.csv"
    assert [row["percent"] for row in table(path)] == ["0", "0", "71.43", "57.14", ""]
    assert "No total yet" in desk.said and "Young, Cy" in desk.said
    path.write_bytes(edited := path.read_bytes().replace(b"57.14", b"60"))
    desk.run("term", desk.out)
    assert path.read_bytes() == edited and table(path.with_name("term.new.csv"))
    desk.run("term", desk.out, shutil.copytree(desk.out, desk.out.with_name("copy")), fails=True)
    assert "in both" in desk.said


def test_a_released_marks_folder_is_totalled_as_it_is(desk, tmp_path):
    folder = shutil.copytree(ROOT / "tests/released/format_1/marks", tmp_path / "old")
    desk.run("term", folder)
    rows = table(tmp_path / "term.csv")
    assert [(r["student_id"], r["percent"]) for r in rows] == [("101", "95"), ("102", "85")]
