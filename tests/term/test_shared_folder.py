"""A marks folder that several commands, or a Mac's network drive, write to."""

import pytest

from course_lib.classroom.errors import CourseError
from course_lib.classroom.grading import batch
from tests.term.conftest import FIVE, FOUR


@pytest.fixture
def source(desk, tmp_path):
    (folder := tmp_path / "submissions").mkdir()
    (folder / "ana.ipynb").write_bytes(FIVE)
    desk.grade(folder)
    return folder


def meanwhile(monkeypatch, step, action):
    """Do something else just before a step of the next `course grade`."""
    really = getattr(batch, step)

    def interrupted(*args, **options):
        monkeypatch.setattr(batch, step, really)
        action()
        return really(*args, **options)

    monkeypatch.setattr(batch, step, interrupted)


def test_a_gradebook_rewritten_during_a_run_is_not_taken_for_edited(desk, source, monkeypatch):
    override = ("override", "ana", "6", "--reason", "Oral exam.")
    meanwhile(monkeypatch, "find_students", lambda: desk.decide(*override))
    (source / "bo.ipynb").write_bytes(FOUR)
    assert desk.grade(source) == {"ana": "6", "bo": "4"}


@pytest.mark.parametrize("step", ["draw_up", "ready_grader"])
def test_a_notebook_graded_during_another_run_is_not_lost(desk, source, monkeypatch, step):
    (emailed := source.parent / "hw.ipynb").write_bytes(FOUR)
    meanwhile(monkeypatch, step, lambda: desk.grade(emailed, student="cy"))
    with pytest.raises(CourseError, match="Another command"):
        desk.grade(source)
    assert desk.grade(source) == {"ana": "5", "cy": "4"}


def test_the_hidden_files_that_macos_adds_are_passed_over(desk, source):
    desk.decide("override", "ana", "6", "--reason", "Oral exam.")
    for path in list(desk.out.rglob("*.json")):
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7\0\2\0\0Mac OS X")
    assert desk.grade(source) == {"ana": "6"}
