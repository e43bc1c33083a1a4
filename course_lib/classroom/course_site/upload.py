"""`upload/`: the marks and the feedback, as the course site imports them."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator

from course_lib.classroom.course_site import canvas, moodle
from course_lib.classroom.course_site.reconciling import our_mark
from course_lib.classroom.course_site.roster import EXCUSED_MARK, UNASSIGNED, Person, Roster
from course_lib.classroom.decisions.standing import Standing
from course_lib.classroom.files import write_whole
from course_lib.classroom.lists import counted, listing
from course_lib.classroom.marks_folder.gradebook import Gradebook
from course_lib.classroom.marks_folder.pages import feedback_page, render
from course_lib.classroom.marks_folder.spreadsheets import csv_text
from course_lib.classroom.submissions.rows import MISSING
from course_lib.classroom.submissions.sites import Sender, sender_of

FOLDER = "upload"
CHANGES = "feedback-changes.zip"


def write_upload(book: Gradebook, roster: Roster) -> list[str]:
    """Write both files, and say who is left out of them and why."""
    left_out: dict[str, list[str]] = defaultdict(list)
    files: dict[str, bytes] = {}
    news: dict[str, bytes] = {}
    marks: dict[str, str] = {}  # by id
    changed, unchanged = [], 0
    for standing in (s for s in book.people if s.exercise == roster.exercise):
        label, person = standing.student.label, roster.person(standing.student)
        if person is None:
            left_out["Not on the roster, so nothing is uploaded"].append(label)
            continue
        mark = our_mark(standing, roster)
        if obstacle := _obstacle(standing, person, roster, mark):
            left_out[obstacle].append(label)
        elif roster.has_only(person, mark):
            unchanged += 1  # sending it again could undo what was typed since the download
        else:
            roster.offer(person, mark)
            marks[person.id] = mark
            if person.mark and not roster.shows(person, mark):
                changed.append(f"{label} from {person.mark} to {mark}")
        if _has_feedback(standing):
            if found := _feedback(book, standing, person, roster):
                files.setdefault(*found)
                if roster.offer_feedback(person, mark, found[1]):
                    news.setdefault(*found)
            else:
                left_out["No upload on Canvas to attach feedback to; see feedback/"].append(label)

    folder = book.store.folder / FOLDER
    lines = [_line(roster, id, mark) for id, mark in marks.items()]
    roster.note_upload(marks)
    roster.save(book.store.folder)  # first, so that no mark is ever sent and not remembered
    write_whole(folder / "grades.csv", csv_text([*roster.head, *lines]).encode(errors="replace"))
    write_whole(folder / "feedback.zip", _zipped(files))
    changes = ""
    if news == files:
        (folder / CHANGES).unlink(missing_ok=True)
    else:  # Canvas adds a comment for every file, new or not
        write_whole(folder / CHANGES, _zipped(news))
        changes = f" If you have imported some before, {CHANGES} has what may be new: {len(news)}."
    same = f", leaving out {unchanged} that it has already" if unchanged else ""
    return [
        f"For {roster.site}'s {roster.title!r}, out of {roster.points:g}: {FOLDER}/grades.csv has "
        f"{counted(len(lines), 'mark')}{same}, and {FOLDER}/feedback.zip has "
        f"{counted(len(files), 'file')}.{changes}",
        f"  The roster is from {roster.saved}. If a mark has been typed or imported since, "
        "grade with a fresh one before you import.",
        *([f"  It changes marks on the site: {listing(changed)}."] if changed else []),
        *(f"  {why}: {listing(labels)}." for why, labels in left_out.items()),
    ]


def _line(roster: Roster, id: str, mark: str) -> list[str]:
    cells = list(roster.people[id].cells)
    cells[roster.mark_column] = mark.replace(".", roster.decimal_sign)
    return cells


def _obstacle(standing: Standing, person: Person, roster: Roster, mark: str) -> str:
    """Why no mark of ours can go to the site, if none can."""
    if standing.typed_on_site:
        return "Marked on the site, and left alone"
    if person.mark == UNASSIGNED or person.is_locked:
        return "The site takes no mark for them"
    kept = ""
    if person.mark:
        kept = ", and the site keeps an earlier mark"
    elif person.id in roster.offered:
        kept = ", and any mark that you imported earlier stays"
    if mark == EXCUSED_MARK and roster.site == moodle.SITE:
        return f"Excused, which Moodle cannot import{kept}. Tick 'Excluded' in its gradebook for"
    if standing.waits_for:
        return f"Waiting for {standing.waits_for}{kept}"
    return "" if mark else f"Nothing handed in{kept}. `course decide DIR zero` gives 0 to"


def _has_feedback(standing: Standing) -> bool:
    """Half-marked work waits. A file that cannot be graded is explained at once."""
    if standing.row.status == MISSING:
        return standing.final is not None  # for its reason
    return not (standing.row.result and standing.waits_for)


def _feedback(
    book: Gradebook, standing: Standing, person: Person, roster: Roster
) -> tuple[str, bytes] | None:
    row, page = standing.row, feedback_page([standing])
    # If the graded file came by email, any of their uploads will do.
    senders = list(_uploads(standing, roster))
    if roster.site == moodle.SITE:
        is_own = senders and row.student is standing.student
        return moodle.feedback_name(person, senders[0][0] if is_own else ""), page
    if not senders or not senders[0][1].when:
        return None
    if row.student.is_team:  # Canvas shows one comment to the whole group
        standing = next(s for s in book.standings if s.row is row and s.student.is_team)
        page = feedback_page([standing])
    body = render("standings.html", standings=[standing]).decode()
    return canvas.feedback_file(*senders[0], page, body)


def _uploads(standing: Standing, roster: Roster) -> Iterator[tuple[str, Sender]]:
    """The site's name for each of their files: the graded one, and then the latest first."""
    found = [
        (file, sender)
        for file in standing.row.student.files
        if (sender := sender_of(file.parts)) and sender.site == roster.site
        if standing.row.student.is_team or sender.id == standing.student.id
    ]
    found.sort(key=lambda pair: (pair[0] is standing.row.file, pair[1].order), reverse=True)
    return ((file.parts[sender.depth], sender) for file, sender in found)


def _zipped(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()
