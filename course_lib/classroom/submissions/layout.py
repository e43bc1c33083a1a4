"""Tell students' folders and files from the folders around them, where people chose the names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from course_lib.classroom.lists import listing
from course_lib.classroom.submissions.export import Entry

# Words for a piece of work, and for a part of a class. Neither is anybody's name.
WORK = (
    "hw|homework|ex|exercises?|assignments?|lab|ps|pset|set|week|notebooks?|untitled|work|answers?"
    "|solutions?|submission|my|copy|of|final|draft|old|new|backup|v|version|attempt|try|ipynb"
    "|first|second|last|latest|earlier|later|blank|mine|scratch|done|fixed|updated|resubmission"
    "|docs|data|course_lib|tree.ensembles"
)
GROUP = "sec|sections?|class|cohort|students|submissions|downloads?|export|late"
COPY = re.compile(r" ?\(\d{1,2}\)$")


@dataclass
class Node:
    """A file or a folder, with every entry at or below it."""

    parts: tuple[str, ...]
    entries: list[Entry] = field(default_factory=list)

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_file(self) -> bool:
        return any(entry.load and entry.parts == self.parts for entry in self.entries)

    def children(self) -> list["Node"]:
        below: dict[tuple[str, ...], Node] = {}
        for entry in self.entries:
            if (parts := entry.parts[: len(self.parts) + 1]) != self.parts:
                below.setdefault(parts, Node(parts)).entries.append(entry)
        return [below[parts] for parts in sorted(below)]


class Layout:
    """`exercise_of` has the notebooks that are recognised. Doubts gather in `problems`."""

    def __init__(self, exercises: list[str], exercise_of: dict[Entry, str], is_zip: bool) -> None:
        self.exercises, self.exercise_of, self.is_zip = exercises, exercise_of, is_zip
        self.problems: list[str] = []

    def name(self, node: Node) -> str:
        """The student's name, as a file or a folder gives it."""
        name = node.parts[-1]
        if not node.is_file and not name.lower().endswith(".zip"):
            return name
        stem = PurePosixPath(name).stem
        for exercise in self.exercises:
            rest = re.sub(rf"[ _.-]*{re.escape(exercise)}[ _.-]*", " ", stem).strip()
            stem = rest if COPY.sub("", rest) else stem
        return stem

    def words(self, name: str) -> tuple[str, ...]:
        """What is left of a name without the words that anybody might use."""
        text = re.sub(r"\.(ipynb|zip)\b.*|\(\d\d?\)", "", name.casefold())
        for exercise in self.exercises:
            text = text.replace(exercise.casefold(), " hw ")
        topics = "".join(f"|{re.escape(e.partition('_')[2] or e)}" for e in self.exercises)
        common = rf"(?<![^\W_])(?:{WORK}{topics})(?:[ _-]?\d\d?(?!\d))*(?![^\W_])"
        return tuple(re.findall(r"[^\W_]+", re.sub(common, " ", text)))

    def is_personal(self, name: str) -> bool:
        """Whether a folder's name could be a student's, unlike `sec1` or `hw 2`."""
        words = self.words(name)
        return bool(words) and not re.fullmatch(rf"({GROUP})(\d+[a-z]?)?", words[0])

    def students(self, folder: Node) -> Iterator[Node]:
        """The files and folders below this one that each belong to one student."""
        children = folder.children()
        # A list of marks may lie beside the class's folder.
        rivals = [c for c in children if not c.is_file or c.entries[0].has_suffix(".ipynb")]
        self._doubt_which_level_is_the_student(rivals)
        for node in children:
            people, is_alone = self._people(node), len(rivals) == 1
            if node.is_file:
                yield node
            elif self._is_group(node) or (is_alone and self._wraps_class(node)):
                yield from self.students(node)
            elif people <= 1 or is_alone or self._holds_drafts(node):
                yield node
            else:
                self.problems.append(
                    f"{node.path} may hold one student's work or several students': "
                    f"{listing([e.path for e in node.entries if e in self.exercise_of])}. "
                    "If one's, leave one notebook for each exercise in it. If several, put "
                    "'section ' in front of its name."
                )

    def _doubt_which_level_is_the_student(self, rivals: list[Node]) -> None:
        """As in monday/ana and tuesday/cy: each folder holds one more, with a name of its own."""
        inner = [
            {words if is_subfolder else () for _, words, is_subfolder in self._signatures(node)}
            for node in rivals
            if not node.is_file and not self._is_group(node)
        ]
        names = set().union(*inner) - {()}
        if len(rivals) == len(inner) == len(names) > 1 and all(len(own) == 1 for own in inner):
            self.problems.append(
                f"{listing([e.path for n in rivals for e in n.entries if e in self.exercise_of])} "
                "may be named for their students by the outer folders or by the inner ones. If "
                "the outer, move the notebooks up. If the inner, put 'section ' before the outer."
            )

    def _signatures(self, folder: Node) -> Iterator[tuple[Entry, tuple[str, ...], bool]]:
        """Each notebook, the words that may name its owner, and whether a subfolder gave them."""
        own = set(self.words(folder.parts[-1]))
        for entry in folder.entries:
            if entry in self.exercise_of or (entry.load and entry.has_suffix(".ipynb")):
                inner = entry.parts[len(folder.parts) :]
                for depth, part in enumerate(inner, start=1):
                    if words := tuple(word for word in self.words(part) if word not in own):
                        yield entry, words, depth < len(inner)
                        break

    def _people(self, folder: Node) -> int:
        """How many people's names a folder seems to hold. Subfolders are strong evidence."""
        by_exercise, subfolders = defaultdict(set), set()
        signatures = list(self._signatures(folder))
        for entry, words, is_subfolder in signatures:
            is_initial = len("".join(words)) == 1 and words[0].isalpha() and words[0].isascii()
            is_draft = is_initial and not is_subfolder and len(signatures) <= 2  # a.ipynb, b.ipynb
            if entry in self.exercise_of and not is_draft:
                by_exercise[self.exercise_of[entry]].add(words)
                subfolders |= {words} if is_subfolder else set()
        people = max(map(len, by_exercise.values()), default=0)
        return len(subfolders) + 1 if len(subfolders) > 1 else people

    def _holds_drafts(self, folder: Node) -> bool:
        """Whether its names only add to one another, as `trees` and `trees_tuesday` do."""
        names = sorted({words for _, words, _ in self._signatures(folder)}, key=len)
        return len(names) == 2 and set(names[0]) <= set(names[1])

    def _is_group(self, folder: Node) -> bool:
        """Whether it is named as a section or an assignment is, and has a person's name inside."""
        name = folder.parts[-1]
        return name in self.exercises or (
            not self.is_personal(name) and any(self._signatures(folder))
        )

    def _wraps_class(self, folder: Node) -> bool:
        """Whether the only folder is around the whole class, and not a single student's."""
        names = {words for _, words, _ in self._signatures(folder)}
        inner = [child for child in folder.children() if not child.is_file]
        folders = [child for child in inner if self.words(child.parts[-1])]
        # Zipping a folder wraps it. A folder that is named directly needs more evidence.
        is_zipped = self.is_zip and len(folder.parts) == 1 and len(names) + len(folders) > 1
        is_passage = len(inner) == 1 and self._wraps_class(inner[0])
        return is_zipped or is_passage or len(folders) > 1 or self._people(folder) > 1
