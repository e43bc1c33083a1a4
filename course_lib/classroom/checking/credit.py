"""Partial credit: what each part of a question earns, from an answer's results."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from course_lib.classroom.checking.key import KeyCase, KeyPart, Question, add_points
from course_lib.classroom.checking.matching import Tolerance, difference, recentre


@dataclass
class PartScore:
    name: str
    points: float
    score: float
    misconception: str = ""  # the known mistake that keeps it a share

    def __str__(self) -> str:
        cause = f": {self.misconception}" if self.misconception else ""
        return f"{sign(self.score, self.points)} {self.name} ({self.score}/{self.points}){cause}"


def sign(score: float, points: float) -> str:
    return "✓" if score == points else "◐" if score else "✗"


def fits(
    misconception: str, case: KeyCase, got: Any, tolerance: Tolerance, ignored: Container = ()
) -> bool:
    """Whether the known mistake gives this result, but for the noise that the case allows."""
    if misconception not in case.mistaken:
        return False
    mistaken = recentre(case.expected, case.mistaken[misconception])
    return not difference(mistaken, got, tolerance, ignored=ignored)


class Tally:
    """One part's standing as the cases come in."""

    def __init__(self, question: Question, part: KeyPart) -> None:
        self._part, self._tolerance = part, Tolerance(question.rtol, question.atol)
        self._others_places = {p for other in question.parts for p in other.of} - set(part.of)
        self._keeps = dict(question.keeps)  # of the mistakes that have fitted every wrong result
        self._at_fault: set[str] = set()  # the mistakes that are wrong where the answer is
        self._ruled_out: set[str] = set()  # those that are wrong where the answer is right
        self._is_right = True
        self.is_broken = False

    @property
    def is_lost(self) -> bool:
        return self.is_broken or not (self._is_right or self._keeps)

    def needs(self, case: KeyCase) -> bool:
        return case.part in ("", self._part.name)

    def note_result(self, case: KeyCase, got: Any) -> None:
        # A part's own case is judged whole, since no other part looks at it.
        ignored = set() if case.part else self._others_places
        if not difference(case.expected, got, self._tolerance, ignored=ignored):
            self._ruled_out |= {
                name
                for name in self._keeps.keys() & case.mistaken
                if not fits(name, case, got, self._tolerance, ignored)
            }
            return
        self._is_right = False
        self._keeps = {
            name: share
            for name, share in self._keeps.items()
            if fits(name, case, got, self._tolerance, ignored)
        }
        self._at_fault |= {
            name
            for name in self._keeps
            if difference(case.expected, case.mistaken[name], self._tolerance, ignored=ignored)
        }

    def note_no_result(self) -> None:
        self.is_broken = True

    def score(self) -> PartScore:
        name, points = self._part.name, self._part.points
        if self.is_lost:
            return PartScore(name, points, 0)
        if self._is_right:
            return PartScore(name, points, points)
        # Noise lets a wrong result fit a mistake that is right in this part, and explains nothing.
        causes = [cause for cause in self._keeps if cause in self._at_fault]
        if not causes:
            return PartScore(name, points, 0)
        mistake = max(causes, key=lambda cause: (cause not in self._ruled_out, self._keeps[cause]))
        # An answer that is wrong less often than a mistake deserves its share, but not its name.
        cause = "" if mistake in self._ruled_out else mistake
        return PartScore(name, points, points * self._keeps[mistake], cause)


def scores_of(tallies: list[Tally]) -> list[PartScore]:
    """In hundredths. What rounding takes from one share goes to the next, so the total is true."""
    scores, owed = [tally.score() for tally in tallies], 0.0
    for part in scores:
        if 0 < part.score < part.points:
            due = round(100 * part.score + owed, 6)
            hundredths = max(0, min(round(due), round(100 * part.points) - 1))  # never the whole
            part.score, owed = add_points([hundredths / 100]), due - hundredths
    return scores


def tallies_for(question: Question) -> list[Tally]:
    """A question without parts is scored as one part."""
    return [Tally(question, part) for part in question.parts or [KeyPart("", question.points, [])]]
