"""Find a written answer, wherever in the notebook it was typed.

An answer is empty, and so scores 0 unread, only if the notebook has no text that could be it.
"""

import difflib
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from course_lib.classroom.checking.key import Key, WrittenQuestion
from course_lib.classroom.exercises.notebook import PLACEHOLDER
from course_lib.classroom.limits import MAX_WRITTEN_CHARACTERS
from course_lib.classroom.releases.colab import TITLE as COLAB_SETUP
from course_lib.classroom.releases.merging import EXERCISE_NOTES

ELSEWHERE = "[Nothing is under this question. This text is elsewhere in the notebook.]"
CUT = "\n[The rest is in the notebook.]"
HEADING = r"#+ (?P<title>.+) \([\d.]+ points?\)"
ANCHOR = re.compile(
    rf"^{HEADING}"
    r"|^[^\w\n]*Answer (?P<label>W\d+)\b[.:*]*"
    # The student's own: "## My answer to W1", "**W1:**"
    r"|^[#*_ ]*(?i:(?:my |answer |to |for |question )*(?P<own>W\d+))[*_]*(?:[.:)][*_]*| *$)",
    re.M,
)
DEFINITION = re.compile(r"^def (\w+)", re.M)
QUOTED = re.compile(r"""(?<=["'`])[^"'`]+(?=["'`])""")


class Place(Enum):
    PROMPT = auto()  # in the cell that asks the question
    LABEL = auto()  # in a cell that names the question
    BELOW = auto()  # in a further cell


@dataclass
class Passage:
    question: str  # empty outside the written questions
    place: Place
    text: str


def squeezed(text: str) -> str:
    return "".join(text.split())


def find_answer(cells: list[tuple[str, str]], key: Key, question: WrittenQuestion) -> str:
    passages = list(_passages(cells, key))
    own = [passage for passage in passages if passage.question == question.name]
    # With nothing else to go on, an altered prompt may well hold the answer.
    if any(passage.place is not Place.PROMPT for passage in own):
        is_reworded = not any(question.prompt in text for _, text in cells)
        for passage in own:
            if is_reworded and passage.place is Place.PROMPT:
                passage.text = _without_earlier_wording(passage.text, question.prompt)
    answer = _joined(own)
    if not answer:
        loose = [p for p in passages if not p.question or p.place is Place.BELOW]
        answer = f"{ELSEWHERE}\n\n{_joined(loose)}" if loose else ""
    if len(answer) > MAX_WRITTEN_CHARACTERS:
        return answer[:MAX_WRITTEN_CHARACTERS] + CUT
    return answer


def _joined(passages: list[Passage]) -> str:
    """Copies of a cell may differ, and the marker should see them all."""
    texts = list(dict.fromkeys(passage.text for passage in passages if passage.text))
    return "\n\n".join(a for a in texts if not any(b.startswith(a) and b != a for b in texts))


def _passages(cells: list[tuple[str, str]], key: Key) -> Iterator[Passage]:
    """All the text that the blank notebook lacks, with the question that it stands under."""
    given = {squeezed(line) for cell in key.given_cells for line in cell.splitlines()}
    for passage in _sections(cells, key):
        text = passage.text.replace(PLACEHOLDER, "")
        for question in key.written if passage.place is Place.PROMPT else []:
            text = text.replace(question.prompt, "")
        lines = text.split("\n")
        if not all(squeezed(line) in given for line in lines if line.strip()):
            # An answer may quote a line of the exercise.
            if not passage.question or passage.place is Place.PROMPT:
                lines = [line for line in lines if not line.strip() or squeezed(line) not in given]
            yield Passage(passage.question, passage.place, "\n".join(lines).strip())


def _sections(cells: list[tuple[str, str]], key: Key) -> Iterator[Passage]:
    """Cut the notebook at each heading, label and cell that the exercise came with."""
    given = {squeezed(cell) for cell in key.given_cells}
    answers = {question.answer for question in [*key.questions, *key.earlier.values()]}
    wording, current = "\n".join(key.given_cells), ""
    for kind, text in cells:
        if text.strip() in EXERCISE_NOTES or (kind == "code" and text.startswith(COLAB_SETUP)):
            continue
        anchors = list(ANCHOR.finditer(text))
        defined = set(DEFINITION.findall(text)) if kind == "code" else set()
        if defined & answers or (squeezed(text) in given and not anchors):
            current = ""
        if kind == "code" and (defined or not (current or anchors)):
            prose = [line for line in text.split("\n") if _is_prose(line, wording)]
            yield Passage("", Place.BELOW, "\n".join(prose))
            continue
        before, *rests = ANCHOR.split(text)[:: ANCHOR.groups + 1]
        if anchors and anchors[0]["label"]:
            yield Passage(_question_at(anchors[0], key), Place.LABEL, before)
        else:
            yield Passage(current, Place.BELOW, before)
        for anchor, rest in zip(anchors, rests, strict=True):
            current = _question_at(anchor, key)
            yield Passage(current, Place.PROMPT if anchor["title"] else Place.LABEL, rest)


def _question_at(anchor: re.Match, key: Key) -> str:
    """The written question that starts here, if it is one of the key's."""
    name = anchor["label"] or anchor["own"] or anchor["title"].partition(".")[0]
    titled = [question.name for question in key.written if question.title == anchor["title"]]
    named = [question.name for question in key.written if question.name == name.upper()]
    return next(iter(titled + named), "")


def _is_prose(line: str, wording: str) -> bool:
    """Whether a line of a code cell has a comment, or three words in a row that are not Python."""
    # What it quotes from the exercise's wording, such as a column's name, is not the student's.
    own = QUOTED.sub(lambda quoted: "" if quoted[0] in wording else quoted[0], line)
    words = ["." if keyword.iskeyword(word) else word for word in own.split()]
    return bool(re.search(r"#.*\w", line) or re.search(r"\w \w+ \w", " ".join(words)))


def _without_earlier_wording(text: str, prompt: str) -> str:
    """Drop the paragraphs that are the prompt as it stood before the instructor reworded it."""
    current = [paragraph.split() for paragraph in prompt.split("\n\n")]

    def is_given(words: list[str]) -> bool:
        return any(difflib.SequenceMatcher(None, words, p).ratio() > 0.6 for p in current)

    return "\n\n".join(part for part in text.split("\n\n") if not is_given(part.split())).strip()
