"""Rosters in and uploads out, judged by what the stand-in sites end up showing."""

import csv
import io
import random
import zipfile
from decimal import Decimal

import mistune
import nbformat
import pytest
from bs4 import BeautifulSoup

from course_lib.classroom.course_site.reading import read_roster
from course_lib.classroom.course_site.roster import Person as Listed
from course_lib.classroom.course_site.roster import Roster
from course_lib.classroom.errors import CourseError
from tests.grading import toy
from tests.term.conftest import ANA, BO, CY, FIVE, FOUR, JO, OTHER_JO, PEOPLE, UNMARKED
from tests.term.sites import Canvas, Moodle


def set_up(site, points=7):
    task = site.assign("Exercise 01", points)
    for person, content in ((ANA, FIVE), (BO, FOUR)):
        site.hand_in(task, person, content)
    return task


def round_trip(desk, site, task, **options):
    desk.grade(site.download(task), site.roster(task), **options)
    return site.take(task, desk.out)


def test_marks_and_feedback_reach_their_owners_in_the_sites_points(desk, site):
    other = site.assign("Quiz 1", 10)
    other.marks[ANA] = Decimal(3)
    task = set_up(site, points=100)
    site.hand_in(task, OTHER_JO, FOUR)
    site.hand_in(task, CY, UNMARKED)
    task.comments[ANA] = "Typed on the site."
    round_trip(desk, site, task)
    assert task.marks == {ANA: Decimal("71.43"), BO: Decimal("57.14"), OTHER_JO: Decimal("57.14")}
    assert other.marks == {ANA: 3} and task.comments == {ANA: "Typed on the site."}
    assert set(task.feedback) == {ANA, BO, OTHER_JO}
    assert "Total: 5 of 7" in task.feedback[ANA] and "71.43 of 100" in task.feedback[ANA]
    assert sorted(desk.column("status").values()) == ["graded"] * 4 + ["missing"]
    assert f"Waiting for its written marks: {site.label(CY)}." in desk.said

    desk.decide("zero")
    site.take(task, desk.out)
    assert task.marks[JO] == 0 and CY not in task.marks
    site.hand_in(task, JO, FIVE)
    assert round_trip(desk, site, task) == 1  # the others are there already
    assert task.marks[JO] == Decimal("71.43")
    desk.decide("override", BO.email, "1", "--question", "1", "--reason", "The same mark.")
    with zipfile.ZipFile(desk.out / "upload" / "feedback-changes.zip") as archive:
        assert {p for name in archive.namelist() for p in site.addressees(task, name)} == {BO, JO}


def test_feedback_that_had_no_upload_to_go_with_is_still_news(desk, site, tmp_path):
    task = set_up(site)
    round_trip(desk, site, task)
    (tmp_path / "hw.ipynb").write_bytes(FIVE)
    desk.grade(tmp_path / "hw.ipynb", student=CY.email)
    site.take(task, desk.out)
    had_feedback = CY in task.feedback
    site.hand_in(task, CY, FIVE)
    desk.grade(site.download(task), site.roster(task))
    with zipfile.ZipFile(desk.out / "upload" / "feedback-changes.zip") as archive:
        sent = {p for name in archive.namelist() for p in site.addressees(task, name)}
    assert task.marks[CY] == 5 and had_feedback == isinstance(site, Moodle) and sent == {CY}


def test_a_mark_typed_on_the_site_stands_until_it_is_overruled(desk, site):
    task = set_up(site, points=14)
    task.marks |= {BO: Decimal(13), CY: Decimal(7)}
    round_trip(desk, site, task)
    desk.decide("zero")
    desk.decide("override", BO.email, "1", "--question", "doubled", "--reason", "Fair.")
    site.take(task, desk.out)
    assert [task.marks[p] for p in (ANA, BO, CY)] == [10, 13, 7]
    totals = desk.column("total")
    assert (totals[site.label(BO)], totals[site.label(CY)]) == ("6.5", "3.5")

    desk.decide("overrule", BO.email)
    site.take(task, desk.out)
    assert [task.marks[p] for p in (BO, CY)] == [10, 7]
    round_trip(desk, site, task)
    task.marks[BO] = Decimal(13)  # typed again, after the decision had done its work
    round_trip(desk, site, task)
    assert task.marks[BO] == 13
    desk.decide("override", BO.email, "6", "--reason", "Agreed.")
    site.take(task, desk.out)
    assert task.marks[BO] == 12


def test_an_earlier_mark_of_ours_that_is_typed_back_in_is_not_ours(desk, site):
    task = set_up(site)
    round_trip(desk, site, task)
    desk.decide("override", BO.email, "6", "--reason", "Regrade.")
    site.take(task, desk.out)
    round_trip(desk, site, task)
    task.marks[BO] = Decimal(4)
    round_trip(desk, site, task)
    assert task.marks[BO] == 4


def test_a_penalty_that_is_lifted_on_the_site_stays_lifted(desk, site):
    """The mark without the penalty was in an upload too, but in one that nobody imported."""
    task = set_up(site)
    for person in (BO, JO, OTHER_JO):
        site.hand_in(task, person, FOUR, hours_late=3)
    desk.grade(site.download(task), site.roster(task))
    desk.decide("penalty", "10")
    site.take(task, desk.out)
    task.marks[BO] = Decimal(4)
    desk.decide("waive", JO.email, "--reason", "Away.")
    round_trip(desk, site, task)
    assert [task.marks[p] for p in (BO, JO, OTHER_JO)] == [4, 4, Decimal("3.3")]
    assert f"changes marks on the site: {site.label(JO)} (" in desk.said
    assert "from 3.30 to 4.00." in desk.said and desk.said.count("not ours") == 1


@pytest.mark.parametrize("gives_roster", [True, False])
def test_an_imported_mark_can_be_taken_back_without_a_fresh_roster(desk, site, gives_roster):
    task = set_up(site)
    round_trip(desk, site, task)
    download, roster = site.download(task), site.roster(task)
    desk.grade(download, roster)
    desk.decide("override", BO.email, "6", "--reason", "A slip of ours.")
    site.take(task, desk.out)
    desk.decide()
    desk.decide("undo", desk.said.split()[0])
    desk.grade(download, roster if gives_roster else None)
    site.take(task, desk.out)
    assert task.marks[BO] == 4


def test_marks_stay_ours_in_any_order_of_changing_importing_and_downloading():
    def read(marks):
        people = {id: Listed(id, id, [], [], mark) for id, mark in marks.items()}
        return Roster("Canvas", "Exercise 01", 7, [], 0, people)

    for rng in map(random.Random, range(100)):
        on_site = downloaded = dict.fromkeys("abcde", "")
        roster, ours, upload = read(downloaded), {}, {}
        for step in rng.choices(["change", "import", "download", "grade"], [3, 1, 1, 1], k=40):
            if step == "change":
                ours |= {id: rng.choice("0123") for id in rng.sample("abcde", rng.choice([1, 4]))}
            elif step == "import":
                on_site = on_site | upload
                assert on_site.items() >= ours.items()
            elif step == "download":
                downloaded = on_site
            else:
                earlier, roster = roster, read(downloaded)
                roster.follow(earlier, "")
                assert all(roster.is_ours(p) for p in roster.people.values() if p.mark)
            upload = {id: m for id, m in ours.items() if not roster.has_only(roster.people[id], m)}
            for id, mark in upload.items():
                roster.offer(roster.people[id], mark)
            roster.note_upload(upload)


def test_an_absentee_is_sent_the_reason_for_their_mark(desk, site):
    task = set_up(site)
    round_trip(desk, site, task)
    desk.decide("zero")
    desk.decide("override", CY.email, "6", "--reason", "Shown on paper.")
    site.take(task, desk.out)
    if isinstance(site, Canvas):
        assert f"see feedback/: {site.label(CY)}." in desk.said
    else:
        assert "Shown on paper." in task.feedback[CY] and JO not in task.feedback


def test_going_back_to_the_mark_that_a_stale_roster_shows_is_uploaded(desk, site):
    task = set_up(site)
    round_trip(desk, site, task)
    round_trip(desk, site, task)
    for mark in (6, 4):
        desk.decide("override", BO.email, mark, "--reason", "Regrade.")
        site.take(task, desk.out)
        assert task.marks[BO] == mark


def test_a_moodle_that_shows_no_decimals_still_knows_our_marks(desk, tmp_path):
    site = Moodle(tmp_path / "moodle", PEOPLE, places=0)
    task = set_up(site, points=10)
    round_trip(desk, site, task)
    site.hand_in(task, BO, FIVE)
    round_trip(desk, site, task)
    assert task.marks[BO] == Decimal("7.14") and "not ours" not in desk.said


def test_excusals_go_as_far_as_the_site_allows(desk, site):
    task = set_up(site)
    round_trip(desk, site, task)
    desk.decide("excuse", CY.email, "--reason", "Ill.")
    site.take(task, desk.out)
    if isinstance(site, Canvas):
        assert task.marks[CY] == "EX"
        task.marks |= {BO: "EX", JO: "N/A"}
        round_trip(desk, site, task)
        assert list(desk.column("status").values()).count("excused") == 3
        assert (task.marks[BO], task.marks[JO]) == ("EX", "N/A")
    else:
        assert CY not in task.marks and "Moodle cannot import" in desk.said


@pytest.mark.parametrize("name", ["moodle", "german"])
def test_moodles_worksheet_gives_the_days_late(desk, request, name):
    site = request.getfixturevalue(name)
    task = set_up(site)
    site.hand_in(task, ANA, FIVE, hours_late=3)
    site.hand_in(task, CY, FIVE, hours_late=51)
    before = site.roster(task)
    site.hand_in(task, JO, FIVE, hours_late=30)
    desk.grade(site.download(task), before)
    desk.decide("penalty", "10", "--per-day")
    site.take(task, desk.out)
    assert task.marks == {ANA: Decimal("4.3"), BO: 4, CY: Decimal("2.9")}  # Jo's delay is unknown
    round_trip(desk, site, task)
    assert task.marks[JO] == Decimal("3.6")
    # The earlier, fuller notebook counts, and the worksheet no longer says when that came.
    site.hand_in(task, BO, toy.notebook(peak="raise NotImplementedError"), hours_late=30)
    round_trip(desk, site, task)
    assert task.marks[BO] == 4 and "do not say how late" in desk.said


@pytest.mark.parametrize(
    ("heading", "status", "lateness"),
    [
        ("Status", "Submitted for grading - 1 day 2 hours late - Graded -  - ", (True, 2)),
        ("Status", "Submitted for grading - Extension granted until: 3 May 2024", (False, None)),
        ("Statut", "Remis pour évaluation - En retard de 2 jours 1 heure", (True, 3)),
        ("Estado", "Enviado para calificar - 3 minutos 5 segundos después", (True, 1)),
        ("Estado", "Submetido - '1 dia 4 horas' atrasado", (True, 2)),
        ("Stato", "Consegnato - 5 ore 2 min. in ritardo", (True, 1)),
        ("Status", "Ingestuurd - 4 dagen 1 uur laat", (True, 5)),
        ("状态", "已提交 - 2 天 3 小时之后", (None, None)),
        ("Állapot", "Leadva", (None, None)),
    ],
)
def test_a_delay_that_cannot_be_read_is_never_guessed(german, heading, status, lateness):
    path = german.roster(set_up(german))
    text = path.read_text("utf-8").replace("Status", heading)
    path.write_text(text.replace("Zur Bewertung abgegeben", status), "utf-8")
    ana = read_roster(path, "01_toy").people["2"]
    assert (ana.is_late, ana.days_late) == lateness


def test_an_extension_on_canvas_lifts_the_penalty(desk, canvas):
    task = set_up(canvas)
    canvas.hand_in(task, ANA, FIVE, hours_late=3)
    round_trip(desk, canvas, task)
    assert desk.decide("penalty", "10")["Núñez, Ana"] == "4.3"
    task.uploads = [(*upload[:3], 0) for upload in task.uploads]
    round_trip(desk, canvas, task)
    assert task.marks[ANA] == 5 and not desk.column("notes")["Núñez, Ana"]


def test_no_zero_for_work_that_the_download_lacks(desk, german):
    task = set_up(german)
    download = german.download(task)
    german.hand_in(task, CY, FIVE)
    desk.grade(download, german.roster(task))
    desk.decide("zero")
    german.take(task, desk.out)
    assert CY not in task.marks and task.marks[JO] == 0 and "the download lacks" in desk.said


@pytest.mark.parametrize("is_told_later", [False, True])
def test_a_group_is_marked_once_and_each_member_gets_the_mark(desk, site, is_told_later):
    """Moodle's ids for these groups are also the participant ids of Ana and of nobody."""
    task = site.assign("Exercise 01", 7)
    task.groups = {ANA: "Group A", BO: "Group A", CY: "Group B", JO: "Group B"}
    site.hand_in(task, BO, UNMARKED)
    site.hand_in(task, CY, FOUR, hours_late=1)
    groups = site.group_set(task) if isinstance(site, Canvas) else None
    if is_told_later:
        desk.grade(site.download(task), groups and site.roster(task))
        assert desk.decide("zero").get(site.label(ANA), "") == ""
        assert ("give --groups" in desk.said) == isinstance(site, Canvas)
    round_trip(desk, site, task, groups=groups)
    assert "Written answers to mark: 1." in desk.said
    desk.decide("override", ANA.email, "2", "--question", "W1", "--reason", "Right.")
    desk.decide("override", BO.email, "1", "--reason", "Took no part.")
    desk.decide("penalty", "10")
    site.take(task, desk.out)
    assert [task.marks[p] for p in (ANA, BO, CY, JO)] == [7, 1, Decimal("3.3"), Decimal("3.3")]
    assert "Right." in task.feedback[ANA] and "Took no part" not in task.feedback[ANA]
    assert "Right." not in task.feedback[CY] and len(desk.column("total")) == 5

    site.hand_in(task, JO, FIVE)
    round_trip(desk, site, task)
    assert [task.marks[p] for p in (CY, JO)] == [5, 5]


def test_a_roster_that_is_not_this_assignments_changes_nothing(desk, moodle, canvas):
    task, other = set_up(moodle), set_up(moodle)
    moodle.people += [type(ANA)(number, "Di", f"Xu{number}") for number in (8, 9)]
    set_up(canvas)
    for download, roster, cause in (
        (moodle.download(task), moodle.roster(other), "own worksheet"),
        (moodle.download(other), moodle.roster(task), "the id that the roster gives Di"),
        (moodle.download(task), canvas.roster(), "none of the ids"),
        (moodle.download(task), canvas.group_set(task), "neither Canvas's gradebook"),
        (moodle.download(task), moodle.download(task), "not CSV"),
    ):
        with pytest.raises(CourseError, match=cause):
            desk.grade(download, roster)
    assert not desk.out.exists()


@pytest.mark.parametrize(
    ("titles", "column", "chosen"),
    [
        (["Quiz 01", "Exercise 1: Toy", "Exercise 10"], None, 1),
        (["HW 01", "Exercise 01 quiz"], None, 0),
        (["Homework 1"], None, None),
        (["Exercise 01", "Exercise 01 (again)"], None, None),
        (["Homework 1", "Homework 10"], "homework 1", 0),
        (["Homework 1", "Homework 10"], "701", 1),
        (["Homework 1", "Homework 10"], "Home", None),
    ],
)
def test_canvass_column_is_never_guessed(canvas, titles, column, chosen):
    tasks = [canvas.assign(title, 5) for title in titles]
    if chosen is None:
        with pytest.raises(CourseError, match="--column.*700"):
            read_roster(canvas.roster(), "01_toy", column)
    else:
        assert read_roster(canvas.roster(), "01_toy", column).title == canvas.column(tasks[chosen])


def test_a_roster_that_a_spreadsheet_saved_reads_the_same(site):
    task = set_up(site, points=20)
    task.marks[ANA] = Decimal("17.5")
    clean = site.roster(task)
    rows = list(csv.reader(io.StringIO(clean.read_text("utf-8-sig"))))
    rows = [[cell.replace("17.50", "17,5").replace("17,50", "17,5") for cell in r] for r in rows]
    saved = site.save([["Autumn term"], [], *([*row, ""] for row in rows), [""] * 4], ";")

    def facts(path):
        roster = read_roster(path, "01_toy")
        people = roster.people.values()
        return roster.points, [(p.id, p.name, p.logins, float(p.mark or -1)) for p in people]

    assert facts(saved) == facts(clean)
    for slip, cause in (
        ([*rows, rows[-2][:-1]], r"row \d+: it has \d+ cells"),
        ([*rows, [rows[-2][0], *rows[-2][1:2], "x@y", *rows[-2][3:]]], "two different rows"),
    ):
        with pytest.raises(CourseError, match=cause):
            read_roster(site.save(slip), "01_toy")


def test_files_without_ids_join_the_roster_only_by_a_whole_name_or_login(desk, site, tmp_path):
    task, folder = site.assign("Exercise 01", 7), tmp_path / "emailed"
    folder.mkdir()
    for name in ("nunez_ana", "s2", "Jo Lee", "cy", "Visitor"):
        (folder / f"{name}.ipynb").write_bytes(FIVE)
    roster = site.roster(task).rename(folder / "roster.csv")
    with pytest.raises(CourseError, match="(?s)Jo Lee.ipynb may be.*cy.ipynb may be"):
        desk.grade(folder, roster)
    for name in ("Jo Lee", "cy"):
        (folder / f"{name}.ipynb").rename(tmp_path / f"{name}.ipynb")
    for _ in range(2):
        desk.grade(folder, roster)
    desk.grade(tmp_path / "Jo Lee.ipynb", student=OTHER_JO.email)
    site.take(task, desk.out)
    assert task.marks == {ANA: 5, BO: 5, OTHER_JO: 5}
    assert "Not on the roster, so nothing is uploaded: Visitor." in desk.said


def test_a_roster_may_come_late_and_keeps_marks_and_decisions(desk, site):
    task = set_up(site)
    site.hand_in(task, CY, UNMARKED)
    label = next(name for name in desk.grade(site.download(task)) if "young" in name.lower())
    sheet = desk.out / "written_marks.csv"
    sheet.write_bytes(sheet.read_bytes().replace(f'{label}",""'.encode(), f'{label}","1"'.encode()))
    desk.decide("override", label, "0", "--question", "3", "--reason", "Copied.")
    site.people.remove(JO)
    round_trip(desk, site, task)
    assert task.marks[CY] == 5 and "not counted" not in desk.said
    site.people.remove(OTHER_JO)
    round_trip(desk, site, task)
    assert len(desk.column("total")) == 3


def test_canvas_gets_feedback_of_the_uploads_own_type_under_a_safe_name(desk, canvas, tmp_path):
    task, folder = canvas.assign("Exercise 01", 7), tmp_path / "download"
    text = "<script>alert(1)</script>\n\n# [a](http://example.org) `$x$`"
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w") as archive:
        archive.writestr("a.ipynb", FIVE)
    files = {
        "nunez_2024_5001_11_a.ipynb": toy.notebook(written=text),
        "oneilbo_5002_12_a.zip": inner.getvalue(),
        "youngcy_5003_13_a.pdf": b"%PDF",
    }
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    desk.grade(folder, canvas.roster(task))
    desk.decide("override", ANA.email, "0", "--question", "W1", "--reason", text)
    with zipfile.ZipFile(desk.out / "upload" / "feedback.zip") as archive:
        sent = {name.split("_")[1]: archive.read(name) for name in archive.namelist()}
    notebook = nbformat.reads(sent["5001"].decode(), 4)
    nbformat.validate(notebook)
    shown = BeautifulSoup(mistune.html(notebook.cells[0].source), "html.parser")
    assert shown.get_text().count(text) == 2 and not shown.select("script, a, h1, code")
    assert b"Total: 5 of 7" in zipfile.ZipFile(io.BytesIO(sent["5002"])).read("feedback.html")
    assert b"Not graded" in sent["5003"]
