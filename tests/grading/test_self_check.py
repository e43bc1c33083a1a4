"""The `check` cell, the comparison behind it, and the generator's guards."""

import json

import numpy as np
import pandas as pd
import pytest

from course_lib.classroom.checking import Checker
from course_lib.classroom.checking.attempt import Attempt
from course_lib.classroom.checking.key import public_key, public_names
from course_lib.classroom.checking.matching import Tolerance, difference, places_in
from course_lib.classroom.checking.plain import plain, restore_series
from course_lib.classroom.checking.source import evaluate, to_source
from course_lib.classroom.checking.verdict import judge
from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises import at_least, near, one_of
from course_lib.classroom.exercises.build import build_key, load_checks
from course_lib.classroom.exercises.generate import regenerate, same_text, stale_files
from tests.grading import toy


def check_cell(source, capsys, name="02_bootstrap"):
    exec(source, {"np": np, "check": Checker(name)})
    return capsys.readouterr().out


def test_a_failure_shows_input_expected_got_and_the_misconception(capsys):
    shown = check_cell("oob_rows = lambda rows, n: np.unique(rows)\ncheck('oob_rows')", capsys)
    assert [" ".join(line.split()) for line in shown.splitlines()] == [
        "✗ oob_rows: wrong result (0/2)",
        "Input: oob_rows(np.array([0, 2, 2, 0, 3]), 5)",
        "Expected: [1, 4]",
        "Got: [0, 2, 3]",
        "Problem: the result has length 3, not 2",
        "Likely cause: The in-bag rows. These are the rows that were drawn. "
        "Out of bag means never drawn.",
    ]


@pytest.mark.parametrize("name", public_names())
def test_every_measurement_that_a_case_expects_is_shown(name):
    for question in public_key(name).questions:
        if question.measure and isinstance(expected := question.cases[0].expected, dict):
            shown = judge(question, lambda case: Attempt(problem="error")).expected
            assert [key for key in places_in(expected) if f"{key}: " not in shown] == []


def test_a_coincidence_on_one_case_names_no_misconception(capsys):
    shown = check_cell("in_bag_share = lambda n: 0.25\ncheck('in_bag_share')", capsys)
    assert "wrong result" in shown and "Likely cause" not in shown


def test_of_two_misconceptions_within_the_noise_the_exact_one_is_named(capsys):
    source = """def standard_error(values, statistic, B, rng):
    return np.std([statistic({}) for _ in range(B)]) {}
check("standard_error")"""
    shuffled = source.format("rng.permutation(values)", "")
    assert "Sampling without replacement" in check_cell(shuffled, capsys)
    divided = source.format("rng.choice(values, len(values))", "/ B**0.5")
    assert "Dividing by the square root" in check_cell(divided, capsys)


@pytest.mark.parametrize(
    ("name", "function", "result", "problem"),
    [
        ("02_bootstrap", "stratified_resample", "[-1]", "'all are row numbers' is False, not True"),
        ("03_bagging", "bagging_by_fold", "[], [], []", "the result is something other than three"),
        ("05_oob_and_importance", "shuffle_importance", "0.0", "'different shuffles' is 0"),
    ],
)
def test_an_inspection_that_stops_early_says_why(name, function, result, problem, capsys):
    source = f"def {function}(*inputs): return {result}\ncheck('{function}')"
    assert f"Problem:      {problem}" in check_cell(source, capsys, name)


def test_a_slip_is_not_named_for_another_with_much_the_same_results(capsys):
    source = """def choose_size(leaves, errors):
    margin = errors.std(axis=1, ddof=1).mean() / errors.shape[1] ** 0.5
    return leaves[errors.mean(axis=1) <= errors.mean(axis=1).min() + margin].min()
check("choose_size")"""
    shown = check_cell(source, capsys, "01_cart")
    assert "partly right" in shown and "ddof" not in shown


@pytest.mark.parametrize("spare_draws", range(4))
def test_a_reversed_interval_keeps_its_share_whatever_it_draws(spare_draws, capsys):
    source = f"""def gap_interval(X, y, column, first, second, rng):
    rng.random({spare_draws})
    a, b = (X.loc[y == species, column].dropna() for species in (second, first))
    means = [rng.choice(values, (2000, len(values))).mean(axis=1) for values in (a, b)]
    return np.quantile(np.subtract(*means), [0.025, 0.975])
check("gap_interval")"""
    assert "(2.25/3)" in check_cell(source, capsys)


def test_what_a_failing_case_printed_is_shown(capsys):
    shown = check_cell("in_bag_share = lambda n: print('n is', n)\ncheck('in_bag_share')", capsys)
    assert "Printed:      n is 2\n" in shown and shown.count("n is") == 1


def test_a_missing_function_or_return_is_explained(capsys):
    assert "Run the cell that defines it" in check_cell("check('resample')", capsys)
    shown = check_cell("def resample(n, rng): pass\ncheck('resample')", capsys)
    assert "returned None" in shown
    with pytest.raises(CourseError, match="Choose from chance_drawn"):
        check_cell("check('resampel')", capsys)


def test_a_check_leaves_the_students_random_state_alone(capsys):
    source = (
        "np.random.seed(5)\nin_bag_share = lambda n: np.random.rand()\n{}\nprint(np.random.rand())"
    )
    after_check = check_cell(source.format("check('in_bag_share')"), capsys)
    assert after_check.endswith(check_cell(source.format(""), capsys))


def test_a_right_answer_that_may_be_too_slow_for_the_grader_is_told_so(capsys, monkeypatch):
    source = "def chance_drawn(n, m): return 1 - (1 - 1 / n) ** m\ncheck('chance_drawn')"
    assert "time limit" not in check_cell(source, capsys)
    monkeypatch.setattr("course_lib.classroom.checking.checker.SLOW_SECONDS", -1)
    said = check_cell(source, capsys)
    assert said.startswith("✓") and "time limit" in said


def agrees(expected, result):
    got = restore_series(json.loads(json.dumps(plain(result))))
    return difference(plain(expected), got, Tolerance(1e-4, 1e-6)) is None


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (True, np.True_, np.False_),
        (1 / 3, np.float32(1 / 3), 0.333),
        (np.array([1.5, np.nan]), [1.5, float("nan")], [1.5, 0]),
        ([1, 2], pd.Series([1, 2], index=[7, 3]), pd.Series([2, 1])),
        ({"a": 1, "b": 2}, pd.Series({"b": 2, "a": 1}), pd.Series({"b": 1, "a": 2})),
        (np.eye(2), pd.DataFrame(np.eye(2)), np.eye(2).ravel()),
        ([1.0, 2.0], (v for v in (1, 2)), np.array([[1.0], [2.0]])),
        (["a", "b"], pd.Categorical(["a", "b"]), "ab"),
        (0.3, np.array([0.3]), np.array([0.3, 0.3])),
        ((near(0.3, 0.01), at_least(2)), (np.array([[0.3]]), 2), (0.3, [1])),
        ([[1], [2]], np.array([[1], [2]]), [1, 2]),
        (100_000, 100_000.0, 100_001),
        (np.inf, np.inf, 10**400),
        (one_of((0, 1.5), (1, 2.5)), [np.int8(1), 2.5], (0, 2.5)),
        (near([1, 2], 0.1), [1.05, 1.95], [1, 2.2]),
        (near(0.25, 0.002), 0.248, 0.24799),
        ({"score": at_least(0.9)}, {"score": 0.9}, {"score": np.nan}),
    ],
)
def test_equivalent_forms_agree_and_near_misses_do_not(expected, right, wrong):
    assert agrees(expected, right)
    assert not agrees(expected, wrong)


def test_a_wrong_shape_is_named():
    assert "shape (2, 1), not (2,)" in difference([1, 2], [[1], [2]], Tolerance(0, 0))
    assert "wrapped in a tuple" in difference([1, 2], [[1, 2]], Tolerance(0, 0))
    assert difference([[1, 2], [3, 4]], [[1, 2]], Tolerance(0, 0)).endswith("length 1, not 2")


@pytest.mark.parametrize(
    ("expected", "got", "shown"),
    [
        (1, 0.99999998, "0.99999998"),
        (near(1, 0), 0.9999999996, "0.9999999996"),
        (at_least(0.74), 0.73999991, "0.73999991"),
        (at_least(0.74), 0.7312345678, "0.731235"),
        (1.0, float("nan"), "nan"),
    ],
)
def test_a_wrong_number_is_rounded_unless_it_would_then_look_right(expected, got, shown):
    assert f"is {shown}, not" in difference(expected, got, Tolerance(1e-4, 1e-6))


def test_a_table_survives_its_journey_as_source():
    table = pd.DataFrame(
        {
            "x": [0.1 + 0.2, np.nan, -np.inf],
            "text": ["it's", "é", "\\"],
            "size": pd.Categorical(["small", None, "big"], ["small", "big"], ordered=True),
        }
    )
    pd.testing.assert_frame_equal(evaluate(to_source(table)), table, check_exact=True)


def test_staleness_overlooks_rounding_but_no_real_change():
    assert same_text("[0.30000000000000004, 1e-17]", "[0.3, 0.0]", 1e-7)
    for changed in ("[0.3001, 0.0]", "[0.3, 0.0, 1.0]", "(0.3, 0.0)"):
        assert not same_text("[0.3, 0.0]", changed, 1e-7)


def edited_toy(folder, old, new):
    path = toy.write_solutions(folder / "solutions") / "01_toy.ipynb"
    regenerate(load_checks(path.parent, "01_toy"))
    assert not stale_files(load_checks(path.parent, "01_toy"))
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    return path.parent


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [(b"2 * values", b"3 * values", ["01_toy.json"]), (b"Why square", b"Why", ["01_toy.ipynb"])],
)
def test_editing_a_solution_makes_its_generated_file_stale(tmp_path, old, new, stale):
    checks = load_checks(edited_toy(tmp_path, old, new), "01_toy")
    assert [path.name for path in stale_files(checks)] == stale


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"### BEGIN SOLUTION", b"## begin solution", "would reach students"),
        (b"### END SOLUTION", b"", "would reach students"),
        (b" (1 point)", b"", "needs a heading"),
        (b'check(\\"peak\\")', b"", "only one: peak"),
        (b"**Rubric**", b"", "Rubric"),
        (b"np.argmax", b"np.argmin", "fails its own check"),
    ],
)
def test_a_slip_in_a_solution_is_refused(tmp_path, old, new, message):
    with pytest.raises(CourseError, match=message):
        regenerate(load_checks(edited_toy(tmp_path, old, new), "01_toy"))


def test_an_answer_without_markers_is_refused(tmp_path):
    solutions = toy.write_solutions(tmp_path / "solutions")
    path = solutions / "01_toy.ipynb"
    unmarked = path.read_bytes().replace(b"### BEGIN SOLUTION", b"", 1)
    path.write_bytes(unmarked.replace(b"### END SOLUTION", b"", 1))
    with pytest.raises(CourseError, match="centre.*would reach students"):
        regenerate(load_checks(solutions, "01_toy"))


def test_the_public_key_holds_no_rubric_or_mistakes_code(toy_solutions):
    text = build_key(load_checks(toy_solutions, "01_toy"), seed=None).to_json()
    assert "That is the middle value." in text
    for secret in (toy.MODEL_ANSWER, "cancellation", "np.median", "rng.normal"):
        assert secret not in text
