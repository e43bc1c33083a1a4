"""An answer key: an exercise's cases and expected results, as data.

The public key ships with the library for the self-check. A hidden key has the same shape, other
cases and the written questions' rubrics, and exists only where grading is done.
"""

import json
from collections.abc import Collection, Container, Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from course_lib.classroom.checking.barring import rules_for
from course_lib.classroom.errors import CourseError

FORMAT = 2
POINTS = r"\((\d*\.?\d+) points?\)"  # as a heading gives them
PUBLIC_KEYS = Path(__file__).parent / "public"


def add_points(points: Iterable[float]) -> float:
    """A total as people write it: 0.3 for 0.1 and 0.2, and 9 for 4.5 and 4.5."""
    total = round(sum(points), 6)
    return int(total) if total == int(total) else total


@dataclass
class KeyCase:
    inputs: list[str]  # Python expressions
    facts: dict[str, str]  # for `measure` alone; never sent to a submission
    note: str
    expected: Any = None
    mistaken: dict[str, Any] = field(default_factory=dict)  # each misconception's result
    part: str = ""  # the only part that needs this case; with none, they all do


@dataclass
class KeyPart:
    name: str
    points: float
    of: list[int | str]  # the positions or keys of a result that this part alone needs


@dataclass
class Question:
    name: str
    answer: str  # the function that the student writes
    title: str
    points: float
    barred: list[str]  # rules, as barring.py describes them
    call: str | None
    measure: str | None
    rtol: float
    atol: float
    advice: dict[str, str]  # by misconception
    cases: list[KeyCase]
    parts: list[KeyPart] = field(default_factory=list)
    keeps: dict[str, float] = field(default_factory=dict)  # by misconception: a share of a part

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Question":
        cases = [KeyCase(**case) for case in fields["cases"]]
        parts = [KeyPart(**part) for part in fields.get("parts", [])]
        return replace(cls(**fields), cases=cases, parts=parts)


@dataclass
class WrittenQuestion:
    name: str
    title: str
    points: float
    prompt: str
    model_answer: str
    rubric: str


@dataclass
class Key:
    name: str
    title: str
    questions: list[Question]
    written: list[WrittenQuestion] = field(default_factory=list)
    given_cells: list[str] = field(default_factory=list)  # the blank exercise's sources
    solution: list[str] = field(default_factory=list)  # its code cells; hidden keys only
    data: dict[str, str] = field(default_factory=dict)  # each data file's path, and its SHA-256
    earlier: dict[str, Question] = field(default_factory=dict)  # by the question that replaced it

    def forerunners(self, name: str) -> list[Question]:
        """The question that this one replaced, the one that that replaced, and so on."""
        earlier = self.earlier.get(name)
        return [earlier, *self.forerunners(earlier.name)] if earlier else []

    def for_copy(self, defined: Container[str], answered: Container[str] = ()) -> "Key":
        """The key for a notebook that defines these names, which may have earlier questions.

        An update may bring a new question's blank beside an earlier one that is `answered`.
        """

        def version(question: Question) -> Question:
            for earlier in self.forerunners(question.name):
                if any(
                    earlier.answer in names and question.answer not in names
                    for names in (defined, answered)
                ):
                    question = earlier
            return question

        return replace(self, questions=list(map(version, self.questions)))

    @property
    def points(self) -> float:
        return add_points(question.points for question in self.questions)

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT} | asdict(self), ensure_ascii=False) + "\n"

    @classmethod
    def read(cls, path: Path) -> "Key":
        fields = json.loads(path.read_text(encoding="utf-8"))
        version = fields.pop("format")
        if version not in (1, FORMAT):
            raise CourseError(f"{path} was written by another version of the course.")
        if version == 1:  # an instructor's own set, as version 0.1 generated it
            for question in fields["questions"]:
                question["barred"] = rules_for(None, question.pop("allow"))
        return cls.from_fields(fields)

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Key":
        key = cls(**fields)
        key.questions = list(map(Question.from_fields, fields["questions"]))
        key.earlier = {n: Question.from_fields(q) for n, q in fields.get("earlier", {}).items()}
        key.written = [WrittenQuestion(**written) for written in fields["written"]]
        return key


def names_meant(typed: str, names: Collection[str]) -> list[str]:
    """The exercises whose names start as typed. "1" is set 01, and not sets 10 to 12."""
    numbered = [name for name in names if name.startswith(f"0{typed}_")]
    return numbered or [name for name in names if name.startswith(typed)]


def public_names() -> list[str]:
    """The exercises that have a self-check."""
    return sorted(path.stem for path in PUBLIC_KEYS.glob("[!.]*.json"))


def public_key(name: str) -> Key:
    if name not in public_names():
        raise CourseError(
            f"There is no exercise {name!r}. Choose from {', '.join(public_names())}."
        )
    return Key.read(PUBLIC_KEYS / f"{name}.json")
