"""A small lecture that keeps every convention, and then the same with one fault at a time."""

import inspect
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from course_lib.algorithms.bagging import bag
from tools import hygiene, run, teaching
from tools.reference import Reference


def cell(new, source, kind, tags=(), **more):
    return new(source, metadata={"slideshow": {"slide_type": kind}, "tags": list(tags)}, **more)


def text(source, kind="slide"):
    return cell(new_markdown_cell, source, kind)


def code(source, kind="", *tags, shows=None):
    outputs = [new_output("display_data", data=shows)] if shows else []
    return cell(new_code_cell, source, kind, tags, outputs=outputs)


def turn(name):
    return [
        text("## Your turn"),
        code(f"# The check\nTurn('{name}', 4, hint='Add.')", "skip", "hide-code"),
        code(f"%%turn {name}\n{name} = ...", shows={"text/plain": "Not tried yet."}),
        text(f"<details><summary>Solution</summary>\n\n```python\n{name} = 2 + 2\n```", ""),
    ]


def clicker(right, *wrong):
    answer = f"**{right}.** Not **{wrong[0]}** or **{wrong[1]}**."
    return text(f"## Clicker\n- **A.** a\n- **B.** b\n- **C.** c\n<details>{answer}</details>")


def listing(source):
    return code(
        "show_source(f)", shows={"text/html": 'class="course-source"', "text/plain": source}
    )


REFERENCE = [
    '<div class="algorithm">\n\n**Algorithm 3.1** Draw with replacement.\n\n</div>',
    '<div class="algorithm">\n\n**Algorithm 4.1** Draw features.\n\n</div>',
    "#### base learner\n\nOne of many.",
    "#### leaf\n\nAn end.",
    "#### log loss\n\nA loss. *Also: deviance, cross-entropy.*",
]
SET_UP = "# Set-up\nfrom course_lib.classroom.lecture import *\nSEED = 0"
PRACTICE = """import matplotlib.pyplot as plt
from course_lib import datasets
figure, ax = plt.subplots()
figure.set_label("Empty axes.")
plt.show()"""
CLAIMS = """# The claims
check_claims({"The seed is {0}.": lambda: SEED, "It is small.": lambda: SEED < 2})"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "notebooks").mkdir()
    reference = new_notebook(cells=[new_markdown_cell(source) for source in REFERENCE])
    nbformat.write(reference, tmp_path / "notebooks" / "reference.ipynb")
    return tmp_path / "notebooks" / "03_small.ipynb"


@pytest.fixture
def cells():
    return [
        text("# 03 · Small\nThe seed is 0. We meet **base learners**."),
        code(SET_UP, "skip", "hide-code"),
        text('## A box\n\n<div class="algorithm">Algorithm 3.1</div>'),
        *(*turn("a"), *turn("b"), *turn("c")),
        *(clicker(*"ABC"), clicker(*"BAC"), clicker(*"CAB")),
        text("## In practice"),
        code(PRACTICE),
        text("## Take-aways"),
        code(CLAIMS, "skip", "claims"),
    ]


def report(cells, path):
    hygiene.tidy_lecture(nbformat.NotebookNode(cells=cells), path.parent)
    return "\n".join(teaching.problems(cells, path))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("**base learners**", "**jury**", "**jury** is bold"),
        ("Algorithm 3.1", "Algorithm 3.9", "3.9 is not as"),
        ("Algorithm 3.1", "Algorithm 4.1", "3.1 is in the reference"),
        ("# Set-up\n", "", "must be a comment"),
        ("%%turn c\n", "", "2 turns"),
        ("%%turn c", "%%turn b", "also named b"),
        ("Turn('a'", "print('a'", "call Turn"),
        ("<summary>Solution", "<summary>Hint", "folded solution"),
        ("**B.** Not **A**", "**A.** Not **B**", "A A C, are not spread"),
        ("Not **B** or", "Not", "says nothing of B"),
        ("## In practice", "## At work", "no code between"),
        ("import datasets", "import plots", "imports course_lib.plots"),
        ("plt.show()", "[forest.fit() for _ in 'ab']", "its own forest"),
        ("## Your turn", "# Class 2: more", "class 1 has no `## Take-aways`"),
        ("# The claims\n", "# The claims\nshare = 1 / SEED\n", "could raise"),
        ("The seed is 0.", "The seed is 0.5.", "quotes 0, and the text does not"),
    ],
)
def test_a_changed_word_is_caught(cells, path, old, new, words):
    for each in cells:
        each.source = each.source.replace(old, new)
    assert words in report(cells, path)


@pytest.mark.parametrize(
    ("added", "words"),
    [
        ([code("plots.bars(errors)", shows={"image/png": ""})], "needs the tag"),
        ([code("import os", "skip")], "needs the tag"),
        ([listing(inspect.getsource(report))], "not in course_lib.algorithms"),
        ([text("## More") for _ in range(23)], "class 1 has 33 slides"),
        ([code("n = 1"), code("[n for _ in 'ab']"), text("## On"), code("n = 2")], "4 reads n"),
    ],
)
def test_an_added_cell_is_caught(cells, path, added, words):
    assert words in report([*cells[:3], *added, *cells[3:]], path)


def test_a_long_lecture_in_two_classes_passes(cells, path):
    more = [listing(inspect.getsource(bag)), *(text("## More") for _ in range(28))]
    halfway = [text("## Take-aways"), text("# Class 2: the rest")]
    assert report([*cells[:3], *more, *halfway, *cells[3:]], path) == ""


def test_a_box_or_a_collapsed_cell_that_was_edited_by_hand_is_caught(cells, path):
    assert report(cells, path) == ""
    cells[1].metadata.jupyter = {}
    cells[2].source = cells[2].source.replace("with replacement", "without replacement")
    found = "\n".join(teaching.problems(cells, path))
    assert "cell 1: a cell is collapsed" in found and "cell 2: Algorithm 3.1 is not as" in found


def test_terms_are_linked_once_and_only_in_prose(path):
    reference = Reference.read(path.parent)
    linked = reference.applied_to("**Leaves**, **cross-entropy**, **A.** `a**leaf**b` $x**leaf**y$")
    assert linked == (
        "[**Leaves**](reference.ipynb#leaf), [**cross-entropy**](reference.ipynb#log-loss), "
        "**A.** `a**leaf**b` $x**leaf**y$"
    )
    assert reference.applied_to(linked) == linked
    (problem,) = hygiene.cell_problems(text("[**x**](reference.ipynb#jury)", "notes"), path.parent)
    assert "no heading for #jury" in problem


def test_a_run_tidies_and_saves_and_other_seeds_report_their_failures(
    cells, path, monkeypatch, capsys
):
    nbformat.write(new_notebook(cells=cells), path)
    assert run.run(path, None, False, None) == []
    saved = nbformat.read(path, as_version=4).cells
    assert saved[5].source == "%%turn a\na = ..."
    assert saved[5].outputs[0].data["text/plain"].startswith("Not tried yet.")
    assert [output.metadata["image/png"]["alt"] for output in saved[-3].outputs] == ["Empty axes."]

    before = path.read_bytes()
    monkeypatch.setattr(sys, "argv", ["run", str(path), "--seed", "1", "2"])
    assert run.main() == 1 and path.read_bytes() == before
    printed = capsys.readouterr().out
    assert "1 of 2 seeds pass\n  with seed 2: claim: It is small.\n" in printed
    assert "other digits: The seed is 0. (In this run: 1.)" in printed
