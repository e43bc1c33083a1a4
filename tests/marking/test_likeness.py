"""What the report points out, on the course's own sets."""

import random
import re
from functools import partial

import pytest

from course_lib.classroom.checking.key import Key, public_key
from course_lib.classroom.checking.verdict import Result
from course_lib.classroom.exercises.notebook import SolutionNotebook
from course_lib.classroom.marks_folder.likeness import look_alikes
from course_lib.classroom.submissions.export import Entry
from course_lib.classroom.submissions.rows import GRADED, Row
from course_lib.classroom.submissions.students import Student
from tests.grading import toy
from tests.grading.sets import NAMES, SOLUTIONS

ESSAY = (
    "When I ran it again with another seed the picture hardly moved, so I think that what we see "
    "is a property of the method itself and no accident of these particular rows."
)


def key_for(name):
    notebook = SolutionNotebook(SOLUTIONS / f"{name}.ipynb")
    given = [text for _, text in notebook.blank_cells()]
    return Key(name, "", public_key(name).questions, notebook.written(), given, notebook.code())


def found(key, **students):
    rows = []
    for name, (code, text) in students.items():
        file = Entry((name,), partial(toy.notebook, code))
        result = Result([], [], {question.name: "" for question in key.written} | {"W1": text})
        rows.append(Row(Student(name, ""), key.name, GRADED, file, result=result))
    alike = look_alikes(rows, {key.name: key})
    return {" ".join(row.student.name for row in entry.rows): entry.what for entry in alike}


def own_way(key, number):
    """Code that differs from the solutions, and from anybody else's, in every answer."""
    return [re.sub(r"(?m)^( +)return ", rf"\1_ = {number}\n\1return ", c) for c in key.solution]


@pytest.mark.parametrize("name", NAMES)
def test_copies_are_pointed_out_and_blanks_and_short_answers_are_not(name):
    key = key_for(name)
    disguised = [re.sub(r"(?m)^ *#.*\n", "\n", cell) + "  # mine" for cell in own_way(key, 1)]
    asked = f"{key.written[0].prompt} It overfits."
    assert found(
        key,
        ana=(key.solution, f"I think: {key.written[0].model_answer.upper()}"),
        bo=(own_way(key, 1), ESSAY),
        cy=(disguised, ESSAY.replace("particular", "very")),
        di=(own_way(key, 2), asked),
        ed=(own_way(key, 3), asked),
        fay=(key.given_cells, ""),
        gil=(key.given_cells, ""),
    ) == {
        "ana": "All the code is that of the solutions. W1 is the model answer, or nearly.",
        "bo cy": "Their code is the same in every answer. "
        "Their answers to W1 are the same, or nearly.",
    }


def test_renaming_variables_hides_nothing():
    key = key_for("02_bootstrap")
    renamed = [re.sub(r"\brng\b", "generator", cell) for cell in key.solution]
    assert renamed != key.solution and list(
        found(key, ana=(renamed, ""), bo=(key.solution, ""))
    ) == ["ana bo"]


def test_a_class_that_writes_short_things_alike_gives_nothing(toy_key):
    rng = random.Random(0)
    texts = [toy.MODEL_ANSWER, "So that the positive and the negative distances do not cancel out."]
    assert not found(toy_key, **{f"s{n}": (toy.cells(), rng.choice(texts)) for n in range(120)})


def test_only_the_report_tells_of_it_and_no_mark_changes(graded, tmp_path):
    graded.source = tmp_path / "late"
    graded.add({f"{name}.ipynb": toy.notebook(written=ESSAY) for name in ("Fay Wu", "Gil Roy")})
    book = graded.grade()
    assert [book[name]["score"] for name in ("Fay Wu", "Gil Roy")] == ["5", "5"]
    assert graded.page("report.html").count("are the same, or nearly") == 1
    for name in ("gradebook.csv", "feedback/Fay Wu.html"):
        assert "are the same" not in graded.page(name)


def test_answers_to_a_replaced_question_are_compared_too():
    key = key_for("02_bootstrap")
    key.earlier = public_key(key.name).earlier
    new, old = key.questions[5].answer, key.earlier[key.questions[5].name].answer
    others = [cell for cell in own_way(key, 1) if not re.search(f"def ({new}|{old})\\(", cell)]
    blank = [cell for cell in key.given_cells if f"def {new}(" in cell]
    one, another = (f"def {old}(x):\n    return x {sign} 1" for sign in "+-")
    assert found(
        key, ana=([*others, one], ""), bo=([*others, *blank, one], ""), cy=([*others, another], "")
    ) == {"ana bo": "Their code is the same in every answer."}
