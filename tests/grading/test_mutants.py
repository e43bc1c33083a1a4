"""The cases tell each solution from its near misses. `python -m tools.mutants` tries harder."""

import ast
import signal

import pytest

from course_lib.classroom.checking.verdict import judge_function
from course_lib.classroom.exercises.build import build_key, load_checks
from tests.grading import toy
from tests.grading.sets import NAMES, SOLUTIONS, checks_of
from tools.mutants.__main__ import right_mutants
from tools.mutants.changes import mutants_of
from tools.mutants.trial import Trial

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a CPU timer")


@pytest.mark.thorough
@pytest.mark.parametrize("name", NAMES)
def test_every_mutant_is_rejected_everywhere_or_is_right(name):
    checks, right = checks_of(name), right_mutants(SOLUTIONS, name)
    assert right.keys() <= checks.questions.keys()
    assert all(reason for reasons in right.values() for reason in reasons.values())
    faults = []
    for question, spec in checks.questions.items():
        trial, listed = Trial(checks, question), right.get(question, {})
        if spec.slow:
            report = trial.run([], listed, right_seeds=None)
        else:
            report = trial.run(range(1, 21), listed, right_seeds=2)
        assert report.n_mutants > report.n_right, question
        faults += report.faults
    assert not faults, "\n".join(faults)


def test_each_kind_of_slip_is_made():
    source = "def f(x, n):\n    return np.std(x[:n] - g(x, n), ddof=1) / len(x) < 0.5"
    mutants = list(mutants_of(ast.parse(source).body[0], {"n": "count"}))
    made = [ast.unparse(mutant.function) for mutant in mutants]
    assert len(set(made)) == len({mutant.label for mutant in mutants}) == len(mutants)
    for slip in (
        *("x[:n] + g", "x[:n] ** 2 - g", "x[:n + 1]", "(len(x) - 1)", "g(n, x)", "g(x, n) - x[:n]"),
        *("std(x[:n], ddof", "ddof=0", "n)) / len", "np.var", "<= 0.5", "< 1.0"),
    ):
        assert any(slip in text for text in made), slip


@pytest.fixture
def weak(tmp_path):
    """The toy set, in which `doubled` has one case, and that is 2 at about half of the seeds."""
    solutions = toy.write_solutions(tmp_path / "solutions")
    start = toy.CHECKS[: toy.CHECKS.index("def doubled")]
    cases = "def doubled(rng):\n    yield Case(np.array([rng.choice([2.0, 3.0])]))\n"
    (solutions / "checks" / "01_toy.py").write_text(start + cases, encoding="utf-8")
    return load_checks(solutions, "01_toy")


def test_a_weak_case_and_a_wrong_listing_are_reported(weak):
    listed = {"… → 3 * values": "It is not.", "… → nothing": "There is no such mutant."}
    faults = "\n".join(Trial(weak, "doubled").run(range(1, 21), listed, 20).faults)
    assert "2 * values → 2 + values   [passes" in faults
    assert "3 * values   [listed as right, but fails the self-check]" in faults
    assert "nothing   [fits no mutant]" in faults
    assert "2 / values" not in faults


def test_the_grader_repeats_the_cases_of_the_self_check(weak):
    public = build_key(weak, None).questions[-1]
    (seen,) = public.cases[0].expected

    def wrong_only_there(values):
        return 2 * values + (2 * values == seen)

    for seed in [None, *range(1, 6)]:
        assert judge_function(build_key(weak, seed).questions[-1], wrong_only_there).score == 0
