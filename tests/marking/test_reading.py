"""Rubrics as instructors write them, and answers as students write them."""

import json
import random
import time

import pytest
from bs4 import BeautifulSoup

from course_lib.classroom.exercises.notebook import SolutionNotebook
from course_lib.classroom.marking.rendering import render
from course_lib.classroom.marking.rubric import read_rubric
from course_lib.classroom.submissions.submission import Submission, pasted_pictures, without_outputs
from tests.grading import toy
from tests.grading.sets import NAMES, SOLUTIONS
from tests.marking.samples import HOSTILE, png, with_picture


@pytest.mark.parametrize("name", NAMES)
def test_each_of_the_courses_rubrics_is_a_line_for_each_bullet_and_adds_up(name):
    for question in SolutionNotebook(SOLUTIONS / f"{name}.ipynb").written():
        rubric = read_rubric(question.rubric, question.points)
        assert len(rubric.lines) == f"\n{question.rubric}".count("\n- ")
        assert sum(line.points for line in rubric.lines) == question.points


@pytest.mark.parametrize(
    "text",
    [
        "- 1.5 points: bias\n- 0.5 point: variance",
        ":\n\n* **1,5 pts:** bias\n* **½ pt**: variance",
        "1. bias (1.5 points)\n2. variance (.5 marks)",
        "- bias: 1½ points\n\n- variance [0.5]",
        "- (1.5) bias\n- +1/2: variance",
        "1.5 points: bias\n0.5 points: variance",
        "1.5 points: bias; half a point: variance",
        "| For | Points |\n|---|--:|\n| bias | 1.5 |\n| variance | 0.5 |",
        "- Either order will do.\n  - 1.5 points – bias\n  - 0.5 points – variance",
    ],
)
def test_a_rubric_gives_the_same_lines_however_it_is_written(text):
    lines = read_rubric(text, 2).lines
    assert [(line.text, line.points) for line in lines] == [("bias", 1.5), ("variance", 0.5)]


@pytest.mark.parametrize(
    ("text", "points", "start", "notes"),
    [
        ("- 2 points: bias,\n  as in\n  - 3 trees\n\nBe kind.", [2], 0, "Be kind."),
        ("- 63% are in the bag\n- 2 reasons", [1, 1], 0, ""),
        ("Anything sensible.", [2], 0, ""),
        ("", [2], 0, ""),
        ("- -0.5 points: no units\n- Deduct 1 point if it is wrong", [-0.5, -1], 2, ""),
        ("- 2 points: both\n- 1 point: one\n- 0 points: neither", [2, 1, 0], 0, ""),
        ("- 1 point: a reason\n- 1 point: a reason", [1, 1], 0, ""),
        ("- 2 points: near 0.63 (1)\n- −1: rude", [2, -1], 0, ""),
    ],
)
def test_every_rubric_can_be_ticked(text, points, start, notes):
    rubric = read_rubric(text, 2)
    assert ([line.points for line in rubric.lines], rubric.start) == (points, start)
    assert rubric.notes == notes and len({line.id for line in rubric.lines}) == len(points)


@pytest.mark.parametrize(
    "formula",
    [
        *("$x_i^2$", "$ x_i^2 $", "$$x_i^2$$", "\n\n$$\nx_i^2\n$$\n\n", r"\(x_i^2\)"),
        *(r"\\[x_i^2\\]", "\\begin{align}\ny &= x_i^2 \\\\\nz &= 1\n\\end{align}"),
        r"$$\begin{aligned} y &= x_i^2 \end{aligned}$$",
    ],
)
def test_formulas_are_drawn_with_any_delimiters(formula):
    html = render(f"**So** {formula} it is")
    assert "<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup>" in html
    assert "<strong>So</strong>" in html and "it is" in html and "&amp;" not in html


@pytest.mark.parametrize(
    "text",
    [
        *("if a <b and c> d", "<!-- an aside -->", "costs $5 and $10", "[1]: Breiman"),
        *("<div>\nin a box\n</div>", "<script>alert(1)</script>", "2*3*4, p*(1-p)*n, 2**3**2"),
    ],
)
def test_nothing_that_was_typed_disappears(text):
    assert BeautifulSoup(render(text), "html.parser").text.strip() == text


def test_formulas_with_signs_or_slips_can_be_read():
    shown = BeautifulSoup(render(r"$a<b$, $\text{x <i> y}$, $x^$, $63% of 8$"), "html.parser").text
    assert "a<b" in shown and "<i>" in shown and "x^" in shown and "8" in shown


def test_no_mixture_of_markup_gives_a_script_a_link_or_a_fetch():
    rng = random.Random(0)
    pieces = [*HOSTILE, "$", "$$", "\n\n", "`", "\\text{", "}", "> ", "- ", "\ud800", "|a|\n|-|\n"]
    for text in [*HOSTILE, *("".join(rng.choices(pieces, k=6)) for _ in range(150))]:
        for element in BeautifulSoup(render(text), "html.parser").find_all():
            assert element.name not in ("script", "style", "a", "iframe", "link", "svg", "img")
            assert not [a for a in element.attrs if a.startswith(("on", "style", "href", "id"))]


@pytest.mark.parametrize(
    "piece", ["[", "*a ", "> ", "$", "${", r"\(", "![a](", "<img ", r"\begin{a}"]
)
def test_the_longest_answer_is_rendered_quickly(piece, toy_key):
    started = time.process_time()
    notebook = toy.notebook(written=piece * (20_000 // len(piece)))
    assert render(Submission(notebook).written_answer(toy_key, toy_key.written[0]))
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    "reference",
    [
        "![a](attachment:my plot (1).png)",
        "![a](<attachment:my plot (1).png>)",
        '![](attachment:my%20plot%20(1).png "title")',
        '<img width="9" src="attachment:my plot (1).png">',
        f"![image.png](data:image/png;base64,{png(200)})",
    ],
    ids=range(5),
)
def test_a_pasted_picture_is_kept_and_takes_no_room_in_the_answer(reference, toy_key):
    notebook = without_outputs(with_picture(f"See {reference} there", png(200), "my plot (1).png"))
    ((name, picture),) = pasted_pictures(notebook).items()
    answer = Submission(notebook).written_answer(toy_key, toy_key.written[0])
    assert (answer, picture.base64) == (f"See ![picture](attachment:{name}) there", png(200))
    assert f'<img src="picture/{name}"' in render(answer)


@pytest.mark.parametrize("attachments", [None, [], {"a": 1}, {"a": {"image/png": 1}}])
def test_a_damaged_attachment_costs_only_its_picture(attachments, toy_key):
    notebook = json.loads(toy.notebook(written="See ![](attachment:a)"))
    notebook["cells"][-1]["attachments"] = attachments
    answer = Submission(json.dumps(notebook).encode()).written_answer(toy_key, toy_key.written[0])
    assert "cannot be shown" in render(answer)
