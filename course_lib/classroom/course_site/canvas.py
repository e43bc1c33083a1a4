"""Canvas: the gradebook's export, a group set's, and the files that it takes back as comments."""

import io
import re
import zipfile
from pathlib import Path

import nbformat

from course_lib.classroom.course_site.roster import EXCUSED_MARK, UNASSIGNED, Person, Roster, by_id
from course_lib.classroom.course_site.sheet import Cells, Sheet, plain_number, read_sheet
from course_lib.classroom.errors import CourseError
from course_lib.classroom.lists import listing
from course_lib.classroom.submissions.sites import Sender

SITE = "Canvas"
ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*\((?P<id>\d+)\)", re.S)
# The importer wants them in this order.
NAMES = ("Student", "LastName", "FirstName")
IDENTITY = (
    *NAMES,
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
)
LOGINS = ("SIS User ID", "SIS Login ID")
POINTS = "Points Possible"


def is_header(row: Cells, _below: Cells) -> bool:
    names = {cell.casefold() for cell in row}
    return {"id", "section"} <= names and bool(names & {"student", "lastname"})


def read_roster(sheet: Sheet, exercise: str, wanted: str | None) -> Roster:
    """`wanted` is a part of the assignment's title, or its id."""
    places = {name: n for name in IDENTITY if (n := sheet.column(name)) is not None}
    column = _assignment(sheet, exercise, wanted)
    points, people = None, []
    for number, row in sheet.rows.items():
        who = {name: row[n] for name, n in places.items()}
        name = ", ".join(who[part] for part in NAMES if who.get(part))
        if name.casefold() == POINTS.casefold():
            points = plain_number(row[column])
        elif who["ID"].isdecimal():
            logins = [who[login] for login in LOGINS if login in who]
            mark = _mark(sheet, number, row[column])
            people.append(Person(who["ID"], name, logins, [*who.values(), ""], mark))
        elif any(who.values()):  # the row that says how marks are posted names nobody
            raise sheet.fault(f"{name!r} has no student's ID, but {who['ID']!r}", number)
    title = sheet.header[column]
    if not points or not float(points):
        raise sheet.fault(f"its row {POINTS!r} gives {title!r} no points")
    head = [[*places, title], [f"    {POINTS}", *[""] * (len(places) - 1), points]]
    return Roster(SITE, title, float(points), head, len(places), by_id(people, sheet.path))


def _mark(sheet: Sheet, number: int, cell: str) -> str:
    if cell.upper() in ("", EXCUSED_MARK, UNASSIGNED):
        return cell.upper()
    if (mark := plain_number(cell)) is None:
        raise sheet.fault(f"the mark {cell!r} is not a number of points", number)
    return mark


def _assignment(sheet: Sheet, exercise: str, wanted: str | None) -> int:
    """The column that was asked for, or else the only one that is named for this very set."""
    found = {n: m for n, name in enumerate(sheet.header) if (m := ASSIGNMENT.fullmatch(name))}
    if wanted:
        text = wanted.strip().casefold()
        exact = [n for n, m in found.items() if text in map(str.casefold, (m[0], *m.groups()))]
        chosen = exact or [n for n, m in found.items() if text in m["title"].casefold()]
    else:
        # "Homework 2" may well be the second that was set, and not set 02.
        number = re.escape(exercise.partition("_")[0].lstrip("0"))
        named = rf"^(exercise[ _-]*0*|(ex|set|hw|homework|assignment)?[ _-]*0){number}(?![^\W_])"
        named += "(?!.*(quiz|exam|test))"
        chosen = [n for n, m in found.items() if re.search(named, m["title"], re.I)]
    if len(chosen) != 1:
        titles = listing([repr(sheet.header[n]) for n in chosen or found], most=40)
        raise CourseError(
            f"Say which assignment in {sheet.path} takes the marks for {exercise}: give --column "
            f"and its title or id. {f'There are {titles}.' if found else 'It has none.'}"
        )
    return chosen[0]


def assignment_id(title: str) -> str:
    found = ASSIGNMENT.fullmatch(title)
    return found["id"] if found else title


def add_groups(roster: Roster, path: Path) -> None:
    """From a group set's CSV, since the gradebook does not say who works with whom."""
    needed = ("canvas_user_id", "group_name")
    sheet = read_sheet(path, lambda row, _: set(needed) <= {cell.casefold() for cell in row})
    if roster.site != SITE or sheet is None:
        raise CourseError(
            f"--groups takes a Canvas group set's CSV, with the columns {' and '.join(needed)}, "
            "beside a Canvas roster. Moodle's worksheet names the groups itself."
        )
    user, group = (sheet.column(name) or 0 for name in needed)
    groups: dict[str, str] = {}
    for number, row in sheet.rows.items():
        if not row[user].isdecimal():
            raise sheet.fault(f"{row[user]!r} is not a student's ID", number)
        if groups.setdefault(row[user], row[group]) != row[group]:
            raise sheet.fault("this student is in two groups", number)
    for person in roster.people.values():
        person.groups = [groups[person.id]] if groups.get(person.id) else []


def feedback_file(downloaded: str, sender: Sender, page: bytes, body: str) -> tuple[str, bytes]:
    """Canvas may show it under the name of the file handed in, so it is of the same type."""
    # Canvas would take a number in the student's name for their id.
    name = downloaded.replace(sender.name, re.sub(r"(^|_)(?=\d+(_|$))", "-", sender.name), 1)
    if name.lower().endswith(".ipynb"):
        return name, _as_notebook(body)
    if name.lower().endswith(".zip"):
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as inner:
            inner.writestr(zipfile.ZipInfo("feedback.html"), page)
        return name, archive.getvalue()
    return f"{name}.html", page


def _as_notebook(body: str) -> bytes:
    """One line of HTML, in which Markdown and MathJax find nothing to act on."""
    html = re.sub(r"(</(?:p|h\d|dd|dl|li|ul|section)>|<(?:dl|ul|section[^>]*)>)\n", r"\1", body)
    html = html.strip().replace('class="text', 'style="white-space: pre-wrap" class="text')
    html = html.replace("</span> <span>", ": </span><span>")  # no style sheet sets them apart
    html = re.sub(r"[\n\r$\\`]", lambda found: f"&#{ord(found[0])};", html)
    cell = nbformat.v4.new_markdown_cell(f'<div class="tex2jax_ignore">{html}</div>', id="feedback")
    return nbformat.writes(nbformat.v4.new_notebook(cells=[cell])).encode(errors="replace")
