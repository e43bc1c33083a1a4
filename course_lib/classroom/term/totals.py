"""A term's totals: the weighted mean of each student's sets, without the lowest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

from course_lib.classroom.decisions.standing import EXCUSED
from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import write_whole
from course_lib.classroom.lists import counted, listing
from course_lib.classroom.marks_folder.spreadsheets import csv_bytes
from course_lib.classroom.marks_folder.store import digest, unedited
from course_lib.classroom.term.matching import Member, match
from course_lib.classroom.term.scores import Score, read_scores


@dataclass
class Total:
    member: Member
    cells: dict[str, float | str | None] = field(default_factory=dict)  # by set
    dropped: tuple[str, ...] = ()
    percent: float | None = None
    notes: list[str] = field(default_factory=list)


def total_term(
    folders: list[Path],
    out: Path,
    *,
    weights: Sequence[float] = (),
    drop_lowest: int = 0,
    same: Sequence[list[str]] = (),
    apart: Sequence[list[str]] = (),
) -> list[str]:
    """Write the table, and return a summary's lines."""
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise CourseError("A folder is given twice.")
    if out.suffix.lower() != ".csv":
        raise CourseError(f"--out must be a .csv file, which {out} is not.")
    scores, warnings = [], []
    for folder in folders:
        found, lines = read_scores(folder)
        if not found:
            raise CourseError(f"{folder} holds no graded set.")
        scores += found
        warnings += lines
    weight_of = _weights(list(dict.fromkeys(s.exercise for s in scores)), weights, drop_lowest)
    members = match(scores, list(same), list(apart))
    _require_a_common_class(members, folders)
    totals = [_total(member, weight_of, drop_lowest) for member in members]

    path = _write(out, csv_bytes(_table(totals, list(weight_of))))
    shares = [f"{name} {100 * w / sum(weight_of.values()):.3g}%" for name, w in weight_of.items()]
    dropping = f" Each student drops {drop_lowest}." if drop_lowest else ""
    students = counted(len(totals), "student")
    lines = [f"{students} in {path}. Weights: {', '.join(shares)}.{dropping}"]
    if path != out:
        lines.append(f"{out} is not as this command left it, so it is kept.")
    if waiting := [total.member.name for total in totals if total.percent is None]:
        lines.append(f"No total yet, for the reason under `notes`: {listing(waiting)}.")
    if absent := [t.member.name for t in totals if len(t.member.scores) < len(weight_of)]:
        lines.append(f"Not in the class for some set, which counts as 0: {listing(absent)}.")
    return lines + warnings


def _weights(sets: list[str], weights: Sequence[float], drop_lowest: int) -> dict[str, float]:
    if weights and (len(weights) != len(sets) or not any(weights)):
        raise CourseError(
            f"--weights needs {len(sets)} numbers, not all 0: one each for {', '.join(sets)}."
        )
    weight_of = dict(zip(sets, weights or [1] * len(sets), strict=True))
    if drop_lowest >= sum(map(bool, weight_of.values())):
        raise CourseError(f"--drop-lowest {drop_lowest} would leave no set.")
    return weight_of


def _require_a_common_class(members: list[Member], folders: list[Path]) -> None:
    """Another course's folder, or an anonymous one, would give everybody a 0."""
    for folder in folders:
        own = [member for member in members if folder in member.folders]
        sets = {score.exercise for member in own for score in member.scores}
        has_others = any(s.exercise not in sets for member in members for s in member.scores)
        if has_others and all(len(member.folders) == 1 for member in own):
            raise CourseError(
                f"No student of {folder} is in any other folder. If it was marked anonymously, "
                "reveal the names and grade it with its --roster."
            )


def _total(member: Member, weight_of: dict[str, float], drop_lowest: int) -> Total:
    shares: dict[str, float] = {}
    total, is_open = Total(member), False
    for name, weight in weight_of.items():
        score = _score(member, name)
        if score and score.is_excused:
            total.cells[name] = EXCUSED
        elif score and score.waits_for:
            total.cells[name] = None
            total.notes.append(f"{name} waits for {score.waits_for}.")
            is_open |= weight > 0
        else:
            share = (score and score.share) or 0
            total.cells[name] = round(100 * share, 2)
            shares |= {name: share} if weight else {}
            if score is None or score.is_missing:
                total.notes.append(f"{name}: {'missing' if score else 'not in the class'}.")
    if shares and not is_open:
        mean, total.dropped = best_mean(shares, weight_of, drop_lowest)
        total.percent = round(100 * mean + 1e-9, 2)  # a half goes up
    elif not is_open:
        total.notes.append("Excused from every set.")
    return total


def _score(member: Member, exercise: str) -> Score | None:
    """Sections may be graded into folders of their own."""
    scores = [score for score in member.scores if score.exercise == exercise]
    if len(given := [score for score in scores if not score.is_missing]) > 1:
        places = " and ".join(str(score.folder) for score in given)
        raise CourseError(f"{member.name} has a mark for {exercise} in both {places}.")
    return next(iter(given + scores), None)


def best_mean(
    shares: dict[str, float], weight_of: dict[str, float], drop: int
) -> tuple[float, tuple[str, ...]]:
    """The mean, and the sets dropped. With unequal weights, those may not be the lowest."""

    def mean(dropped: tuple[str, ...]) -> float:
        kept = [name for name in shares if name not in dropped]
        return sum(shares[n] * weight_of[n] for n in kept) / sum(weight_of[n] for n in kept)

    dropped = max(combinations(shares, min(drop, len(shares) - 1)), key=mean)
    return mean(dropped), dropped


def _table(totals: list[Total], sets: list[str]) -> Iterator[Sequence[Any]]:
    yield "student", "student_id", "logins", *sets, "dropped", "percent", "notes"
    for total in totals:
        member = total.member
        yield (
            *(member.name, next(iter(member.ids.values()), ""), " ".join(member.logins)),
            *total.cells.values(),
            *(" ".join(total.dropped), total.percent, " ".join(total.notes)),
        )


def _write(out: Path, content: bytes) -> Path:
    """Beside the old table, if somebody has edited that."""
    record = out.with_name(f".{out.name}.written")
    known = record.read_text(encoding="utf-8").split() if record.exists() else []
    write_whole(record, "\n".join({*known, digest(content)}).encode())
    path = unedited(out, known)
    write_whole(path, content)
    return path
