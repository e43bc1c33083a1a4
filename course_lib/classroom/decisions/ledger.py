"""A marks folder's decisions, kept apart from everything that is computed.

Each is a file that never changes. So two processes can decide at once, and two copies of a folder
are merged by copying the files that one lacks.
"""

import secrets
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Any

from course_lib.classroom.checking.key import Key
from course_lib.classroom.marks_folder.records import read_record, records_in, write_record

FOLDER = "decisions"


class Kind(StrEnum):
    OVERRIDE = "override"  # `value` of `out_of` for a question or, with none, for the total
    EXCUSE = "excuse"
    PENALTY = "penalty"  # `value` percent, once or `per_day`, and at most `limit`
    LATE = "late"  # by `value` days
    WAIVE = "waive"  # `value` days or, with none, the whole penalty
    DROP = "drop"  # a question leaves the total
    CREDIT = "credit"  # everyone who handed in gets a question's points
    ZERO = "zero"  # for everyone who has handed in nothing
    OVERRULE = "overrule"  # `site_mark` gives way to ours
    UNDO = "undo"  # takes back `undoes`


@dataclass(frozen=True)
class Decision:
    kind: Kind
    exercise: str = ""
    student: str = ""  # a Student's `uid`; empty for the whole class
    question: str = ""
    value: float | None = None
    reason: str = ""
    out_of: float | None = None
    per_day: bool = False
    limit: float | None = None
    site_mark: str = ""  # what somebody had typed on the course site, and this replaces
    basis: str = ""  # a digest of the work that it was made for, and for an override of the mark
    undoes: str = ""
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    time: str = ""


class Ledger:
    def __init__(self, marks_folder: Path, keys: Iterable[Key] = ()) -> None:
        """A decision about a question that the `keys` have replaced passes to the new one."""
        self.folder = marks_folder / FOLDER
        heirs = {
            (key.name, old.name): new.name
            for key in keys
            for new in key.questions
            for old in key.forerunners(new.name)
        }
        self._all = [
            replace(d, question=heirs.get((d.exercise, d.question), d.question))
            for d in sorted(map(_read, records_in(self.folder)), key=lambda d: (d.time, d.id))
        ]
        self._index()

    def _index(self) -> None:
        undone = {decision.undoes for decision in self._all}
        self._latest = {
            _subject(d.kind, d.exercise, d.student, d.question): d
            for d in self._all
            if d.kind is not Kind.UNDO and d.id not in undone
        }

    @property
    def in_force(self) -> list[Decision]:
        """Those that were neither undone nor replaced by a later one, oldest first."""
        return sorted(self._latest.values(), key=lambda decision: decision.time)

    def find(
        self, kind: Kind, exercise: str, student: str = "", question: str = ""
    ) -> Decision | None:
        found = self._latest.get(_subject(kind, exercise, student, question))
        return found if found and found.kind is kind else None

    def add(self, decision: Decision) -> Decision:
        # It must come last, even if an earlier one was made on a computer whose clock is ahead.
        latest = [datetime.fromisoformat(d.time) + timedelta(seconds=1e-6) for d in self._all[-1:]]
        time = max([datetime.now(UTC), *latest]).isoformat(timespec="microseconds")
        decision = replace(decision, time=time)
        write_record(self.folder / f"{decision.id}.json", asdict(decision), indent=1)
        self._all.append(decision)
        self._index()
        return decision


def _subject(kind: Kind, exercise: str, student: str, question: str) -> tuple[str, ...]:
    """Of the decisions on one subject, the latest holds."""
    rivals = {Kind.CREDIT: Kind.DROP, Kind.EXCUSE: Kind.OVERRIDE}
    return rivals.get(kind, kind), exercise, student, question


def _read(path: Path) -> Decision:
    def build(fields: dict[str, Any]) -> Decision:
        datetime.fromisoformat(fields["time"])  # refuses a time that cannot be read
        return Decision(Kind(fields.pop("kind")), **fields)

    remedy = "Put it back from a backup, or delete it and make that decision again."
    return read_record(path, build, remedy)
