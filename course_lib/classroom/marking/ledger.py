"""Every change made on the page, each in a file of its own that is never written again.

A change names the ones that its marker saw and meant to replace. Whatever nobody has replaced
stands, so work done unseen by another marker stands beside theirs. No clock or lock is involved,
and copies of the folder merge by pooling their files.
"""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from course_lib.classroom.marks_folder.records import read_record, records_in, write_record

FOLDER = "marking"


@dataclass(frozen=True)
class Change:
    id: str
    subject: str  # "mark ANSWER", "comment ANSWER" or "line EXERCISE QUESTION LINE"
    value: Any  # None takes the subject's value away
    by: str
    at: str = ""  # for people to read, and for a steady order
    replaces: list[str] = field(default_factory=list)


class Ledger:
    def __init__(self, marks_folder: Path) -> None:
        self.folder = marks_folder / FOLDER
        self.subjects: dict[str, dict[str, Change]] = defaultdict(dict)
        self._files: set[str] = set()
        self.refresh()

    def __len__(self) -> int:
        return len(self._files)

    def refresh(self) -> None:
        """Read what other programs have added."""
        for path in records_in(self.folder):
            if path.name not in self._files:
                self._take(path.name, _read(path))

    def add(self, change: Change) -> bool:
        """Store a change, unless it is here already."""
        if change.id in self.subjects.get(change.subject, {}):
            return False
        name = f"{change.id}.json"
        write_record(self.folder / name, asdict(change))
        self._take(name, change)
        return True

    def _take(self, name: str, change: Change) -> None:
        self._files.add(name)
        self.subjects[change.subject][change.id] = change

    def history(self, subject: str) -> list[Change]:
        return sorted(self.subjects.get(subject, {}).values(), key=lambda c: (c.at, c.id))

    def standing(self, subject: str, typed: Change | None = None) -> list[Change]:
        """The changes that nobody has replaced. `typed` is the spreadsheet's, if it has one."""
        changes = {c.id: c for c in [*([typed] if typed else []), *self.history(subject)]}
        replaced = {earlier for change in changes.values() for earlier in change.replaces}
        return [change for change in changes.values() if change.id not in replaced]


def _read(path: Path) -> Change:
    def build(fields: dict[str, Any]) -> Change:
        if not fields["id"].isalnum():  # a merge makes a file's name of it
            raise ValueError
        return Change(**fields)

    remedy = (
        "It holds one change to a mark, comment or rubric line. Copy it here again, or delete it "
        "to do without that change."
    )
    return read_record(path, build, remedy)
