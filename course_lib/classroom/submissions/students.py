"""Work out whose each file is. Where that is in doubt, stop and name every doubt at once."""

import os
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from course_lib.classroom.checking.key import Key
from course_lib.classroom.errors import CourseError
from course_lib.classroom.lists import grouped, listing
from course_lib.classroom.submissions.export import Entry
from course_lib.classroom.submissions.layout import COPY, Layout, Node
from course_lib.classroom.submissions.sites import Sender, sender_of
from course_lib.classroom.submissions.submission import Unreadable


@dataclass(eq=False)
class Student:
    name: str
    id: str  # the course site's
    site: str = ""
    label: str = ""  # the name, with the id if a classmate has the same name
    files: list[Entry] = field(default_factory=list)
    is_nameless: bool = False  # known only as "02_bootstrap" or "Untitled"
    uid: str = ""  # what decisions call them: it outlasts a change of name, id or label
    full_name: str = ""  # the roster's
    logins: list[str] = field(default_factory=list)  # the roster's emails and student numbers
    is_team: bool = False  # a group that hands in together
    team: str = ""  # the uid of the group that hands in for them


def labelled(students: list[Student]) -> list[Student]:
    """The students in the gradebook's order, each with a label of their own."""
    namesakes = Counter(student.full_name or student.name for student in students)
    for student in students:
        name = student.full_name or student.name
        student.label = f"{name} ({student.id})" if namesakes[name] > 1 and student.id else name
    return sorted(students, key=lambda student: (student.label.casefold(), student.label))


def refuse(problems: list[str]) -> None:
    if problems:
        lines = "".join(f"\n  - {problem}" for problem in sorted(set(problems)))
        raise CourseError(
            f"Nothing was graded, because it is not clear whose these files are.{lines}\n"
            "To rename or remove a file in a zip, unpack it and grade the folder."
        )


def find_students(
    entries: list[Entry], keys: list[Key], is_zip: bool
) -> tuple[list[Student], list[str]]:
    """Everyone with a file or a folder in the export, once, and the doubts about that."""
    exercise_of = {}
    for entry in entries:
        if entry.load:
            with suppress(Unreadable):
                exercise_of[entry] = entry.submission.recognise(keys).name
    layout = Layout([key.name for key in keys], exercise_of, is_zip)
    senders = _senders(entries, layout)
    # The folders around a site's download are nobody's, and nor is its list of contents.
    around = {e.parts[:n] for e, sender in senders.items() for n in range(sender.depth + 1)}
    rest = [
        entry
        for entry in entries
        if entry not in senders
        and entry.parts not in around
        and not (entry.name == "index.html" and entry.parts[:-1] in around)
    ]
    students = _named_by_sites(senders, layout) + _named_by_people(rest, around, layout)
    return labelled(students), layout.problems


def _senders(entries: list[Entry], layout: Layout) -> dict[Entry, Sender]:
    """The entries that a course site named, without those that only look like Canvas's."""
    senders = {e: found for e in entries if (found := sender_of(e.parts, e.load is not None))}
    canvas = [entry for entry, sender in senders.items() if sender.site == "Canvas"]
    places = {entry.parts[: senders[entry].depth] for entry in canvas}
    places |= {entry.parts[:-1] for entry in layout.exercise_of if entry not in senders}
    places = {place for place in places if not place or layout.is_personal(place[-1])}
    names = {senders[entry].name for entry in canvas}
    in_own_folder = len(names) == 1 and len(places) > 1 and () not in places
    named = {entry: senders[entry] for entry in canvas if layout.words(senders[entry].name)}
    if in_own_folder and _may_be_downloads(named, places):
        layout.problems.append(
            f"{listing([entry.path for entry in canvas])} may be one Canvas student's, in several "
            "downloads. If so, move them into one folder. If the folders are students', give the "
            "files other names."
        )
    for entry in canvas:
        if in_own_folder or entry not in named:
            senders[entry] = replace(senders[entry], site="")  # as in hw_2_1001_ana.ipynb
    blackboard = [entry for entry, sender in senders.items() if sender.site == "Blackboard"]
    for download in grouped(blackboard, lambda entry: entry.parts[: senders[entry].depth]):
        usernames = _usernames({entry: senders[entry] for entry in download})
        for entry in download:
            username = usernames[senders[entry].name]
            senders[entry] = replace(senders[entry], name=username, id=username)
    return {entry: sender for entry, sender in senders.items() if sender.site}


def _may_be_downloads(canvas: dict[Entry, Sender], places: set[tuple[str, ...]]) -> bool:
    """Whether a few folders may each be a download with one student in it, and not a student's."""
    is_everywhere = {entry.parts[: sender.depth] for entry, sender in canvas.items()} >= places
    if len(places) > 3 or not is_everywhere or len({s.id for s in canvas.values()}) > 1:
        return False
    if len({(sender.when, sender.is_late) for sender in canvas.values()}) > 1:
        return True
    # One name in every folder is the set's own, unless it has a real upload's number and content.
    is_one_file = len({str(entry.content) for entry in canvas}) == 1
    return is_one_file and all(len(sender.when) > 2 for sender in canvas.values())


def _usernames(download: dict[Entry, Sender]) -> dict[str, str]:
    """Part Blackboard's titles from its usernames, though both may have underscores."""
    both = {sender.name: sender.name.split("_") for sender in download.values()}
    title = len(os.path.commonprefix([words[:-1] for words in both.values()]))
    usernames = {
        name: re.sub(r"^(\d{1,2}_)+", "", "_".join(words[title:])) for name, words in both.items()
    }
    for entry, sender in download.items():
        if not sender.file:  # a receipt, which starts "Name: Ana Núñez (a_nunez)"
            with suppress(Unreadable):
                found = re.match(r".*\((.+)\)", entry.raw()[:500].decode(errors="replace"))
                if found and sender.name.endswith(f"_{found[1]}"):
                    usernames[sender.name] = found[1]
    return usernames


def _named_by_sites(senders: dict[Entry, Sender], layout: Layout) -> list[Student]:
    students = []
    downloads = {entry: entry.parts[: sender.depth] for entry, sender in senders.items()}
    for same_id in grouped(senders, lambda entry: (senders[entry].site, senders[entry].id)):
        by_name = grouped(same_id, lambda entry: senders[entry].name)
        places = [place for own in by_name for place in {downloads[entry] for entry in own}]
        if len(by_name) > 1 and len(places) == len(set(places)):
            layout.problems.append(
                f"{listing([own[0].path for own in by_name])} have one id and different names. If "
                "they are one student's, remove the earlier. If not, rename each as NAME.ipynb."
            )
        for own in by_name:
            first = senders[own[0]]
            files = [e for e in own if e.load and (first.site != "Blackboard" or senders[e].file)]
            students.append(Student(first.name, first.id, first.site, files=files))
    for student in students:
        layout.problems += _doubts_about_uploads(student, senders, layout)
    moodle = [student for student in students if student.site == "Moodle" and student.files]
    for namesakes in grouped(moodle, lambda student: student.name):
        if len(namesakes) > max(Counter(downloads[s.files[0]] for s in namesakes).values()):
            layout.problems.append(
                f"{listing([s.files[0].path for s in namesakes])} may be one student's or "
                "namesakes': Moodle's ids differ from one assignment to the next. Grade each "
                "assignment into its own --out, or move one assignment's folders together."
            )
    return students


def _doubts_about_uploads(
    student: Student, senders: dict[Entry, Sender], layout: Layout
) -> Iterable[str]:
    notebooks = [entry for entry in student.files if entry in layout.exercise_of]
    for rivals in grouped(notebooks, layout.exercise_of.get):
        paths = listing([entry.path for entry in rivals])
        if student.site == "Canvas" and _may_not_be_canvas(student.name, rivals, senders, layout):
            yield (
                f"{paths} are named like one Canvas student's uploads, but may be several "
                "students'. If one's, keep the one that counts. If not, rename each as NAME.ipynb."
            )
        as_written = {sender.name for entry in rivals if (sender := sender_of(entry.parts))}
        downloads = {entry.parts[: senders[entry].depth] for entry in rivals}
        if student.site == "Blackboard" and len(as_written) > 1 and len(downloads) > 1:
            yield (
                f"{paths} may have one username or several. If one, keep the file that counts. "
                "If several, move them into one folder."
            )
        attempts = {senders[entry].when: entry for entry in rivals}
        if len(attempts) > 1 and not all(senders[entry].order for entry in rivals):
            first, second = sorted(entry.modified for entry in attempts.values())[-2:]
            if second - first < 60:
                yield f"{paths} do not show which attempt is the latest. Remove the earlier ones."


def _may_not_be_canvas(
    name: str, rivals: list[Entry], senders: dict[Entry, Sender], layout: Layout
) -> bool:
    """Whether these may be a class's files, such as cs_229_1001_ana and cs_229_1002_bo."""
    own_names = {layout.words(re.sub(r"-\d+\.", ".", senders[e].file)) for e in rivals} - {()}
    is_everyone = all(sender.name == name for sender in senders.values())
    has_capitals = name != name.lower() and not name.startswith("anon_")  # Canvas writes none
    if len(own_names) > 1 and (is_everyone or re.search(r"[a-z]\d", name)):
        return True
    uploads = len({senders[entry].when for entry in rivals})
    return uploads > (1 if has_capitals else 2 if is_everyone else max(3, len(senders) / 4))


def _named_by_people(
    entries: list[Entry], downloads: set[tuple[str, ...]], layout: Layout
) -> list[Student]:
    # What lies in or beside a site's download is judged from there, as if that were the export.
    def start(entry: Entry) -> tuple[str, ...]:
        outer = (entry.parts[:n] for n in reversed(range(len(entry.parts))))
        return next((parts for parts in outer if parts in downloads), ())

    def essence(node: Node) -> Hashable:
        return layout.words(layout.name(node)) or COPY.sub("", layout.name(node))

    roots = [Node(start(group[0]), group) for group in grouped(entries, start)]
    nodes = [node for root in roots for node in layout.students(root)]
    students = []
    for alike in grouped(nodes, essence):
        layout.problems += _doubts_about_namesakes(alike, layout)
        for own in grouped(alike, layout.name):
            name = layout.name(own[0])
            files = [entry for node in own for entry in node.entries if entry.load]
            has_work = any(entry in layout.exercise_of for entry in files)
            is_nameless = has_work and not layout.words(name)
            students.append(Student(name, "", files=files, is_nameless=is_nameless))
    return students


def _doubts_about_namesakes(nodes: list[Node], layout: Layout) -> Iterable[str]:
    """One name in two places, or in two spellings, with different work on the same exercise."""
    notebooks = [(node, e) for node in nodes for e in node.entries if e in layout.exercise_of]
    for rivals in grouped(notebooks, lambda pair: layout.exercise_of[pair[1]]):
        names = {layout.name(node) for node, _ in rivals}
        places = {node.parts[:-1] for node, _ in rivals}
        if len(names) > 1 or (len(places) > 1 and len({e.read() for _, e in rivals}) > 1):
            yield (
                f"{listing(list({node.path for node, _ in rivals}))} may be one student's or "
                "several students'. If one's, keep the one that counts. If not, give each its "
                "student's name."
            )
