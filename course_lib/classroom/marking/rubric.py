"""Read a rubric, which is Markdown, as lines that can be ticked."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache

from course_lib.classroom.marks_folder.store import digest
from course_lib.classroom.submissions.written import squeezed

NUMBER = r"(?P<sign>[-−–+])?(?P<number>\d+/[1-9]\d*|\d*[½¼¾]|\d*[.,]?\d+|half(?: a)?|one|two|three)"
UNIT = r"[ ]?(?:points?|pts?|marks?)\b\.?"
WORDS = {"half": 0.5, "half a": 0.5, "one": 1, "two": 2, "three": 3}
LOSS = r"(?P<loss>(?:deduct|minus|lose|subtract|take off) )?"
FORMS = [
    re.compile(form, re.I | re.S)
    for form in (
        # "1 point: why", "**0.5 pt** for why", "Deduct 1 point if not", "(1) why", "-1: not"
        rf"[*_(\[]*{LOSS}(?:up to )?{NUMBER}{UNIT}[*_)\]]*[ :,.–—-]*(?:[*_]+ )?(?P<text>.*)",
        rf"[*_(\[]*{LOSS}{NUMBER}[*_]*[:)\]][*_:]* (?P<text>.+)",
        # "Why (1 point)", "Why: 1 point", "Why [1]"
        rf"(?P<text>.+?)[ :,–—]+[*_(\[]*{LOSS}{NUMBER}{UNIT}[*_)\].]*",
        rf"(?P<text>.+?) [*_]*[(\[]{LOSS}{NUMBER}[)\]][*_.]*",
    )
]
BULLET = re.compile(r"( *)(?:[-*+]|\d+[.)])[ \t]+(.*)")
NEXT_CLAUSE = re.compile(rf"(?:[;.,]|,? and)\s+(?=(?:deduct )?{NUMBER}{UNIT})", re.I)


@dataclass(frozen=True)
class RubricLine:
    id: str  # follows the wording, so that reordering the rubric moves no tick
    text: str
    points: float


@dataclass(frozen=True)
class Rubric:
    lines: tuple[RubricLine, ...]
    notes: str  # what carries no points
    start: float  # the mark with nothing ticked: full, if the rubric only deducts


@cache
def read_rubric(text: str, out_of: float) -> Rubric:
    items = _items(text.lstrip(":").strip())
    scored = [_with_points(item) for item, _ in items]
    pairs = [pair for pair in scored if pair]
    notes = [item for (item, _), pair in zip(items, scored, strict=True) if not pair]
    if not pairs:  # its bullets, or else the whole of it, share the points
        bullets = [item for item, is_bullet in items if is_bullet]
        parts = bullets or ["\n\n".join(notes) or "A right answer"]
        pairs = [(part, out_of / len(parts)) for part in parts]
        notes = [note for note in notes if bullets and note not in bullets]
    lines: list[RubricLine] = []
    for wording, points in pairs:
        line = RubricLine(digest(squeezed(wording).encode())[:12], wording, points)
        while any(line.id == other.id for other in lines):
            line = replace(line, id=digest(line.id.encode())[:12])
        lines.append(line)
    worth = [line.points for line in lines]
    only_deducts = min(worth) < 0 and max(worth) <= 0
    return Rubric(tuple(lines), "\n\n".join(notes), out_of if only_deducts else 0)


def _items(text: str) -> list[tuple[str, bool]]:
    """The bullets, table rows and clauses, each with whether it is a bullet."""
    items: list[tuple[str, bool]] = []
    is_open = False  # a further line would continue the last item
    for line in filter(lambda line: not re.fullmatch(r"[ |:-]*-[ |:-]*", line), text.split("\n")):
        bullet = BULLET.fullmatch(line)
        if line.lstrip().startswith("|"):
            items.append((_from_table(line), False))
        elif bullet and not (bullet[1] and is_open and _is_detail(bullet[2], items[-1][0])):
            items.append((bullet[2].strip(), True))
        elif line.strip() and is_open and (bullet or line[0] == " " or not _starts_anew(line)):
            items[-1] = f"{items[-1][0]}\n{line.strip()}", items[-1][1]
        elif line.strip():
            items.append((line.strip(), False))
        is_open = bool(line.strip()) and not line.lstrip().startswith("|")
    return [
        (clause, is_bullet)
        for item, is_bullet in items
        for clause in ([item] if is_bullet else NEXT_CLAUSE.split(item)[:: NEXT_CLAUSE.groups + 1])
        if clause
    ]


def _is_detail(nested: str, parent: str) -> bool:
    """Whether a nested bullet only spells out the line above it."""
    return bool(_with_points(parent)) and not _with_points(nested)


def _starts_anew(line: str) -> bool:
    return bool(FORMS[0].fullmatch(line))


def _from_table(row: str) -> str:
    """A row as "1 point: why". One without points is the header, and gives nothing."""
    cells = [cell.strip() for cell in row.strip().strip("|").split("|")]
    for cell in reversed(cells):
        if found := re.fullmatch(rf"({NUMBER})(?:{UNIT})?", cell, re.I):
            return f"{found[1]} points: {'; '.join(other for other in cells if other != cell)}"
    return ""


def _with_points(item: str) -> tuple[str, float] | None:
    found = next(filter(None, (form.fullmatch(item) for form in FORMS)), None)
    if not found:
        return None
    is_loss = found["loss"] or found["sign"] not in (None, "+")
    return found["text"].strip() or item, _number(found["number"]) * (-1 if is_loss else 1)


def _number(text: str) -> float:
    if text.lower() in WORDS:
        return WORDS[text.lower()]
    if text[-1] in "½¼¾":
        return int(text[:-1] or 0) + unicodedata.numeric(text[-1])
    above, _, below = text.replace(",", ".").partition("/")
    return float(above) / float(below or 1)
