"""A student's cells in a new edition of their notebook."""

import random

import nbformat
import pytest

from course_lib.classroom.files import read_notebook
from course_lib.classroom.releases.merging import BOTH, mark_cells, merge
from tests.grading import toy

STUB = "# YOUR CODE HERE\nraise NotImplementedError"
BLANK = toy.cells("*Write your answer here.*", **dict.fromkeys(toy.BODIES, STUB))
ANSWERED = toy.cells()
CENTRE = ("code", toy.function("centre", toy.BODIES["centre"]))


def read(cells):
    return read_notebook(toy.notebook(cells), "toy")


def merged(mine, new, base=BLANK):
    notebook = merge(read(mine), read(new), mark_cells(read(base).cells) if base else {}).notebook
    nbformat.validate(notebook)
    assert len({cell.id for cell in notebook.cells}) == len(notebook.cells)
    return [(cell.cell_type, cell.source) for cell in notebook.cells]


def replaced(cells, old, new):
    assert any(old in text for _, text in cells)
    return [(kind, text.replace(old, new)) for kind, text in cells]


def test_a_reworded_question_arrives_and_the_answers_stay_in_their_places():
    def fix(cells):
        return replaced(
            replaced(cells, "2. spread (1", "2. The variance (2"), "Why sq", "So why sq"
        )

    assert merged(ANSWERED, fix(BLANK)) == fix(ANSWERED)


def test_a_new_question_arrives_blank_and_written_answers_follow_their_new_numbers():
    def add(cells):
        new = [("markdown", "## W1. First (1 point)"), BLANK[-1]]
        return [*cells[:-2], *new, *replaced(cells[-2:], "W1", "W2")]

    assert merged(ANSWERED, add(BLANK)) == add(ANSWERED)


def test_an_answer_whose_blank_changed_comes_after_it_and_so_still_counts():
    new = replaced(BLANK, "def centre(values):", 'def centre(values):\n    """The mean."""')
    once = merged(ANSWERED, new)
    assert once == [*ANSWERED[:3], new[3], ("markdown", BOTH), *ANSWERED[3:]]
    assert merged(once, new, new) == once


def test_notes_stay_by_their_cells_and_deleted_checks_come_back():
    mine = [("markdown", "Ana's"), *ANSWERED[:4], ("code", "centre([1])"), *ANSWERED[5:]]
    assert merged(mine, BLANK) == [
        *(("markdown", "Ana's"), *ANSWERED[:4], ("code", "centre([1])"), *ANSWERED[4:])
    ]


def test_a_blank_does_not_come_back_to_undo_an_answer_that_was_moved():
    together = ("code", f"{toy.SETUP}\ndef helper(): ...\n{CENTRE[1]}")
    result = merged([ANSWERED[0], together, ANSWERED[2], *ANSWERED[4:]], BLANK)
    assert [text for _, text in result if "def centre" in text] == [together[1]]


def test_a_cell_whose_first_line_was_edited_is_not_doubled():
    mine = replaced(ANSWERED, "import numpy", "import math\nimport numpy")
    assert merged(mine, BLANK) == mine


def test_an_answer_to_a_question_that_is_gone_is_not_taken_for_anothers():
    first = [("markdown", "## W1. Gone (1 point)"), BLANK[-1]]
    base = [*BLANK[:-2], *first, *replaced(BLANK[-2:], "W1", "W2")]
    mine = [
        *base[:-3],
        ("markdown", "**Answer W1.**\n\nOld."),
        *replaced(ANSWERED[-2:], "W1", "W2"),
    ]
    retired = ("markdown", "**Your answer to an earlier question, “Gone”.**\n\nOld.")
    assert merged(mine, BLANK, base) == [*BLANK[:-2], retired, *ANSWERED[-2:]]


def test_a_pasted_picture_and_the_students_outputs_are_kept():
    mine = read(ANSWERED)
    mine.cells[-1].attachments = {"a.png": {"image/png": "AAAA"}}
    mine.cells[3].outputs = [nbformat.v4.new_output("stream", name="stdout", text="mine")]
    cells = merge(mine, read(BLANK), mark_cells(read(BLANK).cells)).notebook.cells
    assert (cells[-1].attachments, cells[3].outputs[0].text) == (mine.cells[-1].attachments, "mine")


def test_a_lectures_outdated_code_is_kept_where_it_cannot_break_the_run():
    base = [("markdown", "# A"), ("code", "import old\nSEED = 0"), ("code", "%%turn t\nt = ...")]
    mine = [*replaced(replaced(base, "= 0", "= 7"), "...", "4"), ("code", "print(SEED)")]
    new = [base[0], ("code", "# Set-up\nimport new\nSEED = 0"), base[2]]
    cells = merge(read(mine), read(new), mark_cells(read(base).cells), True).notebook.cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    assert code == [new[1][1], mine[2][1], mine[3][1]]
    assert any(mine[1][1] in cell.source for cell in cells)


def edited(cells, rng, author):
    cells = list(cells)
    for number in range(rng.randrange(6)):
        i, words = rng.randrange(len(cells)), f"# {author} {number}"
        match rng.randrange(5):
            case 0:
                cells.insert(i, (rng.choice(["code", "markdown"]), words))
            case 1:
                del cells[i]
            case 2:
                cells[i] = cells[i][0], f"{cells[i][1]}\n{words}"
            case 3:
                cells[i] = cells[i][0], f"{words}\n{cells[i][1]}"
            case 4:
                cells.insert(rng.randrange(len(cells)), cells.pop(i))
    return cells


@pytest.mark.parametrize("has_record", [True, False])
def test_whatever_both_sides_did_no_work_and_no_fix_is_lost(has_record):
    for seed in range(150):
        rng = random.Random(seed)
        mine, new = edited(ANSWERED, rng, "student"), edited(BLANK, rng, "teacher")
        result = merged(mine, new, BLANK if has_record else None)
        own = [text.split("**")[-1] for kind, text in mine if (kind, text) not in BLANK]
        assert all(any(text in kept for _, kept in result) for text in own), seed
        fixes = [cell for cell in new if cell not in BLANK and "Answer W1" not in cell[1]]
        assert all(cell in result or STUB[:16] in cell[1] for cell in fixes), seed
        for name in toy.BODIES:  # the last definition is the one that runs
            last = [text for _, text in result if f"def {name}(" in text][-1:]
            if any(f"def {name}(" in text for _, text in mine):
                assert "YOUR CODE" not in last[0], seed
