from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from course_lib.classroom.lecture import Turn, at_least, turns


@pytest.fixture
def notebook(monkeypatch):
    """The variables of a lecture."""
    names = {"np": np, "pd": pd, "w": np.ones(2), "gini": 0.375}
    monkeypatch.setattr(turns, "get_ipython", lambda: SimpleNamespace(user_ns=names))
    monkeypatch.setattr(turns, "_TURNS", {})
    return names


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        ("gini = 1 - (9 + 1) / 16", "right", "✓"),
        ("gini = 0.38", "right", "✓"),
        ("gini = np.array([[0.375]])[..., 0].item()", "right", "✓"),
        ("gini = ...", "untried", "Replace each"),
        ("p = ...\ngini = 1 - p**2", "untried", "Replace each"),
        ("gini = 0.63", "wrong", "Subtract from 1."),
        ("gini = 0.39", "wrong", "`gini` is 0.39. Square the shares."),
        ("gini = np.nan", "wrong", "Square the shares."),
        ("gini = [0.1, 0.2]", "wrong", "a single value"),
        ("gini = '0.4'", "wrong", "quotation marks"),
        ("gini = np.mean", "wrong", "not numbers or text"),
        ("answer = 0.375", "wrong", "the name `gini`"),
        ("p = 0\ngini = 1 / p", "raised", "division by zero\nIt stopped at `gini = 1 / p`"),
        ("gini = np.ones(2).reshape(3)", "raised", "It stopped at `gini = np.ones(2).reshape(3)`"),
        ("gini = 37.5%", "raised", "SyntaxError: invalid syntax\nIt stopped at `gini = 37.5%`"),
        ("gini = 0,4", "wrong", "A comma separates"),
        ("gini = 0,04", "raised", "A comma separates"),
        ("gini = 37.5", "wrong", "not a percentage"),
        ("gini = 45", "wrong", "Square the shares."),
        ("gini = 1 - 0.75^2", "raised", "with `**`"),
        ("gini = 1 - np.ones(2)^2", "raised", "with `**`"),
        ("gini = 1 - (3^2 + 1) / 16", "wrong", "with `**`"),
        ("gini = 0.5  # 1 - p^2", "wrong", "Square the shares."),
        ("gini = 1 − 0.625", "raised", "Type `-`"),
        ("gini = w.best_score_", "raised", "Did you fit"),
        ("gini = 0 < w < 1", "raised", "`(a < b) & (b < c)`"),
        ("raise ValueError('a\\n   ' * 900 + 'end')", "raised", "a a end\nIt stopped at `raise"),
        ("raise SystemExit", "raised", "SystemExit"),
    ],
)
def test_feedback_on_a_value(notebook, source, status, words):
    slips = {"Subtract from 1.": 0.625}
    turn = Turn("gini", 0.375, within=0.005, hint="Square the shares.", slips=slips)
    feedback = turn.attempt(source)
    assert feedback.status == status and words in repr(feedback)
    assert "0.375" not in repr(feedback)


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("v -= v.mean(); return pd.Series(v)", "right", "✓"),
        ("return ...", "untried", "Replace"),
        ("return v - 2", "wrong", "`centre([0.0, 1.0, 5.0, 6.0])` gives [-2.0, -1.0, 3.0, 4.0]"),
        ("return v.mean() - v", "wrong", "Mind the sign."),
        ("v - v.mean()", "wrong", "`return` missing"),
        ("return v[1:]", "wrong", "should be 2 values"),
        ("return v.maen()", "raised", "It stopped at `return v.maen()`"),
    ],
)
def test_feedback_on_a_function(notebook, body, status, words):
    inputs = [(np.array([1.0, 3]),), (np.array([0.0, 1, 5, 6]),)]
    slips = {"Mind the sign.": lambda v: v.mean() - v}
    turn = Turn("centre", lambda v: v - v.mean(), inputs=inputs, slips=slips, hint="Subtract.")
    for _ in range(2):
        feedback = turn.attempt(f"def centre(v):\n    {body}")
        assert feedback.status == status and words in repr(feedback)


def test_a_turn_leaves_the_lectures_variables_alone(notebook):
    turn = Turn("w", [2, 2], hint="Double.")
    assert [turn.attempt("w *= 2\ngini = 0").status for _ in range(2)] == ["right", "right"]
    assert notebook["w"].tolist() == [1, 1] and notebook["gini"] == 0.375


def test_a_turn_still_works_after_later_cells_have_reused_its_names(notebook):
    exec("def total(scale): return scale * w.sum()", notebook)
    turn = Turn("scale", at_least(6), measure=notebook["total"], hint="More.")
    notebook.update(w=np.ones(100), own_helper=lambda: 1)
    assert turn.attempt("scale = len(w) + own_helper()").status == "right"
    assert "`scale` gives 4.0. More." in repr(turn.attempt("scale = len(w)"))


def test_words_are_judged_without_their_case_and_stay_text(notebook):
    turn = Turn("verdict", "spam", hint="Look again.")
    assert turn.attempt("verdict = ' Spam'").status == "right"
    assert "<img" not in turn.attempt("verdict = '<img src=x>'")._repr_html_()


def test_the_lines_before_a_blank_run_so_that_they_can_print(notebook, capsys):
    Turn("a", 1, hint="One.").attempt("print(w.sum())\na = ...\nprint(a)")
    assert capsys.readouterr().out == "2.0\n"


@pytest.mark.parametrize(
    ("blank", "solution", "slip", "words"),
    [
        ("a = 1", "a = 1", 2, "The blank"),
        ("a = ...", "a = 2", 2, "The solution"),
        ("a = ...", "a = 1", 1.05, "its own slip"),
    ],
)
def test_a_rehearsal_finds_an_authors_mistake(notebook, blank, solution, slip, words):
    Turn("a", 1, within=0.1, hint="One.", slips={"Not that.": slip})
    with pytest.raises(AssertionError, match=words):
        turns.rehearse("a", blank, solution)


def test_a_function_needs_its_inputs(notebook):
    with pytest.raises(TypeError, match="needs inputs"):
        Turn("f", abs, hint="Drop the sign.")
