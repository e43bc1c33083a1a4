"""A marks folder's decisions, kept apart from everything that is computed.

Each is a file that never changes. So two processes can decide at once, and two copies of a folder
are merged by copying the files that one lacks.
"""

import json
import secrets
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path

from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import write_whole

FOLDER = "decisions"
FORMAT = 1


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
    basis: str = ""  # a digest of the work and the mark that an override was made for
    undoes: str = ""
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    time: str = ""


class Ledger:
    def __init__(self, marks_folder: Path) -> None:
        self.folder = marks_folder / FOLDER
        self._all = sorted(map(_read, self.folder.glob("*.json")), key=lambda d: (d.time, d.id))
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
        text = json.dumps({"format": FORMAT} | asdict(decision), indent=1)
        write_whole(self.folder / f"{decision.id}.json", text.encode())
        self._all.append(decision)
        self._index()
        return decision


def _subject(kind: Kind, exercise: str, student: str, question: str) -> tuple[str, ...]:
    """Of the decisions on one subject, the latest holds."""
    rivals = {Kind.CREDIT: Kind.DROP, Kind.EXCUSE: Kind.OVERRIDE}
    return rivals.get(kind, kind), exercise, student, question


def _read(path: Path) -> Decision:
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format") == FORMAT and datetime.fromisoformat(fields["time"]):
            return Decision(**fields | {"kind": Kind(fields["kind"])})
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise CourseError(
        f"{path} is damaged, or is from another version of the grader. Put it back from a backup, "
        "or delete it and make that decision again."
    )
