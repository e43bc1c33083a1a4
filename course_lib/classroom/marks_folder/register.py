"""The class that a marks folder remembers, so that later files join it and replace nobody."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from course_lib.classroom.errors import CourseError
from course_lib.classroom.lists import listing
from course_lib.classroom.marks_folder.handed_in import FOLDER, HandedIn, stored
from course_lib.classroom.marks_folder.migration import former_labels
from course_lib.classroom.marks_folder.store import Store
from course_lib.classroom.submissions.export import Entry
from course_lib.classroom.submissions.names import resembles, those_called, words
from course_lib.classroom.submissions.students import Student, labelled


class Register:
    def __init__(self, store: Store) -> None:
        self.store, self.handed_in = store, HandedIn(store.folder)
        self.students = self.handed_in.read()
        self.former_labels = former_labels(store)
        self.problems: list[str] = []
        self._earlier = list(self.students)
        self._seen: list[Student] = []

    def named(self, name: str) -> Student:
        """The classmate with this label, id or name, or else a new student."""
        name = unicodedata.normalize("NFC", name.strip())
        found = those_called(name, self.students)
        if len(found) > 1 or not name:
            choices = listing([student.label for student in found])
            raise CourseError(f"--student {name!r} must name one student. {choices}".strip())
        return replace(found[0], files=[]) if found else Student(name, "")

    def admit(self, arrivals: list[Student], source: Path, is_certain: bool = False) -> None:
        """Add an export's students. What the same export held before gives way to what it holds."""
        origin = str(source.resolve())
        run = 1 + max((file.run for s in self.students for file in s.files), default=0)
        here = {(student.name, student.id) for student in arrivals}
        absent = [student for student in self.students if (student.name, student.id) not in here]
        known = {(student.name, student.id): student for student in self.students}
        for file in (file for arrival in arrivals for file in arrival.files):
            file.source, file.run = origin, run
        if not is_certain:
            self._doubt_namesakes_in_another_section(arrivals, known, origin)
        for arrival in arrivals:
            student = known.get((arrival.name, arrival.id))
            if student is None and not (is_certain or arrival.is_team):
                student = self._recognise(arrival, absent, origin)
            if student is None:
                student = replace(arrival, files=[])
                self.students.append(student)
            if student in self._seen:
                student.files += arrival.files
            else:
                student.files = _merged(student.files, arrival.files, origin)
                self._seen.append(student)
        self.students = labelled(self.students)
        self._give_uids()
        self._doubt_the_nameless(origin)
        self._doubt_an_unrecorded_class()

    def add(self, name: str) -> Student:
        """A student who has handed in nothing."""
        if found := those_called(name, self.students):
            raise CourseError(f"{listing([s.label for s in found])} is in the class already.")
        self.students = labelled([*self.students, student := self.named(name)])
        self._give_uids()
        return student

    def _give_uids(self) -> None:
        """A site's id where there is one, so that a student who is added afresh gets the same."""
        taken = {student.uid for student in self.students}
        for student in self.students:
            if not student.uid:
                student.uid = f"{student.site} {student.id}" if student.id else student.name
                while student.uid in taken:
                    student.uid += f" {student.name}"
                taken.add(student.uid)

    def _recognise(self, arrival: Student, absent: list[Student], origin: str) -> Student | None:
        """The classmate that this is, under another spelling."""
        if arrival.id:
            same = [s for s in absent if (s.site, s.id) == (arrival.site, arrival.id)]
            alike = [s for s in absent if s.name == arrival.name and s.site == "Moodle"]
            if alike and not same:
                self.problems.append(
                    f"{arrival.name} is in the class with the id {alike[0].id}, and here with "
                    f"{arrival.id}. Moodle's ids differ from one assignment to the next, so give "
                    "each assignment its own --out. For namesakes, download the whole class."
                )
            same = same or [s for s in absent if not s.id and words(s.name) == words(arrival.name)]
            if len(same) == 1:
                same[0].id, same[0].site = arrival.id, arrival.site
                if same[0].full_name and not same[0].files:  # as if the download had come first
                    same[0].name = arrival.name
                absent.remove(same[0])
            return same[0] if len(same) == 1 else None
        for student in absent:  # placed there earlier, by --student
            if _whereabouts(arrival) and _whereabouts(arrival) <= _whereabouts(student):
                return student
        others = [s for s in absent if any(file.source != origin for file in s.files)]
        others += [s for s in self.students if s.full_name and s not in others]  # a roster's
        same = those_called(arrival.name, others)
        alike = same or [student for student in others if resembles(arrival.name, student)]
        if len(same) == 1:
            return same[0]
        if alike and arrival.files and not arrival.is_nameless:
            self.problems.append(
                f"{arrival.files[0].path} may be from {listing([s.label for s in alike])}, or from "
                "a new student. Grade it by itself with --student and the classmate's name, or "
                f"with --student {arrival.name!r} for a new student."
            )
        return None

    def _doubt_namesakes_in_another_section(
        self, arrivals: list[Student], known: dict[tuple[str, str], Student], origin: str
    ) -> None:
        """Among mostly new names, a known one with no id may be somebody else."""
        familiar = [(s, known[s.name, s.id]) for s in arrivals if (s.name, s.id) in known]
        if 2 * len(familiar) > len(arrivals):
            return
        for arrival, student in familiar:
            seen = [stored(file) for file in student.files]
            is_other_work = any(stored(file) not in seen for file in arrival.files)
            is_from_here = any(file.source == origin for file in student.files)
            if seen and is_other_work and not (arrival.id or arrival.is_team or is_from_here):
                self.problems.append(
                    f"{arrival.files[0].path} may be from the {student.label} who is in the class, "
                    f"or from a namesake. Grade it by itself with --student {student.label!r}, or "
                    "give it a fuller name."
                )

    def _doubt_the_nameless(self, origin: str) -> None:
        """A file that names nobody will do for a trial, but not in a class."""
        has_class = any(
            file.source != origin or (not s.is_nameless and file.has_suffix(".ipynb"))
            for s in self.students
            for file in s.files
        )
        self.problems += [
            f"{student.files[-1].path} does not name its student. Rename it as NAME.ipynb, or "
            "grade it by itself with --student NAME."
            for student in self._seen
            if student.is_nameless and has_class
        ]

    def _doubt_an_unrecorded_class(self) -> None:
        """Version 0.1 kept no copy of the notebooks, so its class has to be given once more."""
        here = {file.path for student in self.students for file in student.files}
        here |= {student.label for student in self.students}
        former = self.former_labels.items()
        if lost := {label for path, label in former if path not in here and label not in here}:
            self.problems.append(
                f"{self.store.folder} has marks for {listing(list(lost))}, but no copy of their "
                "notebooks. Grade the class's download into it first. If they have left the "
                "class, delete their lines from gradebook.csv."
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the folder, unless saving this class would undo another command's work."""
        with self.store.locked():
            if self.handed_in.has_changed():
                raise CourseError(
                    f"Another command has changed the class in {self.store.folder} meanwhile. Run "
                    "this one again; its finished results are kept."
                )
            yield

    def save(self) -> None:
        self.handed_in.write(self.students)

    def changes(self) -> list[str]:
        """For the summary: who joined a class that was there already, and who was only kept."""
        new = [s.label for s in self.students if s not in self._earlier]
        kept = [
            s.label for s in self.students if s not in self._seen and (s.files or not s.full_name)
        ]
        lines = [f"Added to the class: {listing(new)}."] if new and self._earlier else []
        if kept:
            lines.append(
                f"Kept from earlier runs: {listing(kept)}. To drop a student, delete their file "
                f"in {FOLDER}/."
            )
        return lines


def _whereabouts(student: Student) -> set[tuple[Path, str]]:
    """Where each of a student's files lay, and what it held."""
    return {
        (Path(f.source, *([] if f.source.endswith(".ipynb") else f.parts)), str(stored(f)))
        for f in student.files
    }


def _merged(old: list[Entry], new: list[Entry], origin: str) -> list[Entry]:
    """A student's files. One that was seen before keeps its place in the order of arrival."""
    kept = []
    for file in old:
        again = [n for n in new if _upload(n) == _upload(file) and stored(n) == stored(file)]
        for twin in again:
            twin.run, twin.mark_ids = file.run, file.mark_ids
        if not again and file.source != origin:
            kept.append(file)
    return kept + new


def _upload(file: Entry) -> str:
    """Its name, without the LATE that Canvas takes out when an extension is granted."""
    return file.name.replace("LATE_", "", 1)
