"""Parts and kept shares, from the author's vocabulary to each place that shows a mark."""

import json
from dataclasses import replace

import numpy as np
import pytest

from course_lib.classroom.checking import Checker, checker
from course_lib.classroom.checking.key import Key, KeyCase, KeyPart
from course_lib.classroom.checking.verdict import SHARED_FAULT, judge_function
from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises import Part, near
from course_lib.classroom.exercises.build import build_key, load_checks
from course_lib.classroom.exercises.generate import regenerate
from course_lib.classroom.grading.gradescope import autograde
from course_lib.classroom.limits import Limits
from course_lib.classroom.marks_folder.store import Store
from course_lib.classroom.running.kernel import Kernel
from course_lib.classroom.running.session import Grader
from course_lib.classroom.submissions.submission import Submission
from tests.grading import toy
from tests.grading.sets import ROOT

CHECKS = (
    toy.CHECKS.replace("Checks, one_of", "Checks, Part, one_of")
    + '''
@checks.question(parts=[Part("short"), Part("medium"), Part("long", 2)])
def spread(rng):
    for part, n in [("short", 3), ("medium", 5), ("long", 9), ("long", 10)]:
        yield Case(rng.normal(size=n).round(2), part=part)

@spread.mistake("Dividing by n - 1", keeps=0.5)
def _(values):
    """Divide by n."""
    return np.var(values, ddof=1)

@checks.question(parts=[Part("first", of=0), Part("second", of=1), Part("huge", 2)])
def doubled(rng):
    yield Case(rng.normal(size=3).round(2))
    yield Case(np.full(3, 1e6), part="huge")
'''
)
RIGHT = "return np.var(values)"


def write_checks(folder, text):
    solutions = toy.write_solutions(folder / "solutions")
    (solutions / "checks" / "01_toy.py").write_text(text, encoding="utf-8")
    return load_checks(solutions, "01_toy")


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    return write_checks(tmp_path_factory.mktemp("parts"), CHECKS)


@pytest.fixture(scope="module")
def key(checks):
    return build_key(checks, seed=1)


def defined(name, body):
    namespace = {"np": np}
    exec(toy.function(name, body), namespace)
    return namespace


def scores(verdict):
    return [part.score for part in verdict.parts]


@pytest.mark.parametrize(
    ("name", "body", "expected"),
    [
        ("spread", RIGHT, [0.25, 0.25, 0.5]),
        ("spread", "return np.var(values[:9])", [0.25, 0.25, 0]),
        ("spread", f"values[3]\n{RIGHT}", [0, 0.25, 0.5]),
        ("spread", f"if len(values) < 4: raise NotImplementedError\n{RIGHT}", [0, 0.25, 0.5]),
        ("spread", "return np.var(values, ddof=1)", [0.12, 0.13, 0.25]),
        ("spread", "return np.var(values, ddof={3: 0, 5: 2}.get(len(values), 1))", [0.25, 0, 0.25]),
        ("spread", "return np.var(values, ddof=len(values) == 9)", [0.25, 0.25, 0.25]),
        ("spread", "return np.var(values, ddof=len(values) - 8)", [0, 0, 0]),
        ("doubled", "return [None, *2 * values[1:]]", [0, 0.25, 0]),
        ("doubled", "return np.minimum(2 * values, 99)", [0.25, 0.25, 0]),
        ("doubled", "return values * [2, 2, 3]", [0, 0, 0]),  # every part needs the third
        ("doubled", "return np.full(3, 2e6)", [0, 0, 0]),  # and the shared case
    ],
)
def test_each_part_is_judged_on_what_it_needs(key, name, body, expected):
    (question,) = (question for question in key.questions if question.name == name)
    verdict = judge_function(question, defined(name, body)[name])
    assert scores(verdict) == expected
    assert verdict.score == pytest.approx(sum(expected))
    assert verdict.is_correct == (body == RIGHT)
    assert (verdict.headline == "partly right") == (0 < verdict.score < 1)
    assert bool(verdict.given) != verdict.is_correct


@pytest.mark.parametrize(
    ("name", "body", "is_shared"),
    [
        ("doubled", "return values * [2, 2, 3]", True),
        ("doubled", "return values * [3, 3, 2]", False),  # each part is wrong by itself
        ("doubled", "return np.minimum(2 * values, 99)", False),
        ("doubled", "return 2 * values if values[0] == 1e6 else 1 / 0", True),
        ("spread", "return -1", False),
    ],
)
def test_a_part_that_is_lost_to_a_shared_fault_is_not_left_to_take_the_blame(
    key, name, body, is_shared
):
    (question,) = (question for question in key.questions if question.name == name)
    verdict = judge_function(question, defined(name, body)[name])
    assert (SHARED_FAULT in str(verdict)) == is_shared


def test_the_fault_that_costs_every_part_is_the_one_that_is_told(key):
    (question,) = (question for question in key.questions if question.name == "doubled")
    question = replace(question, cases=question.cases[::-1])  # a part's own case comes first
    verdict = judge_function(question, lambda values: 3 * values)
    assert verdict.detail.startswith("result[2] is") and "1000000" not in verdict.given


@pytest.mark.parametrize(
    ("points", "keeps", "total"),
    [((0.75, 0.25, 1), 0.5, 1), ((2.5, 0.5, 1), 0.75, 3), ((0.01, 0.02, 1), 0.99, 1)],
)
def test_rounding_a_kept_share_neither_adds_up_nor_gives_the_whole(key, points, keeps, total):
    (question,) = (question for question in key.questions if question.name == "spread")
    parts = [replace(part, points=p) for part, p in zip(question.parts, points, strict=True)]
    question = replace(question, parts=parts, keeps=dict.fromkeys(question.keeps, keeps))
    verdict = judge_function(question, lambda values: np.var(values, ddof=1))
    assert verdict.score == total


@pytest.mark.parametrize(
    ("result", "expected", "cause"), [([0.85, 1], [0, 1], ""), ([1.05, 2], [1, 0.5], "Doubled")]
)
def test_noise_lays_no_blame_on_a_mistake_that_is_right_in_that_part(key, result, expected, cause):
    question = replace(
        key.questions[1],
        cases=[KeyCase([], {}, "", [near(1, 0.1), 1], {"Doubled": [0.92, 2]})],
        parts=[KeyPart("noisy", 1, [0]), KeyPart("exact", 1, [1])],
        keeps={"Doubled": 0.5},
    )
    verdict = judge_function(question, lambda: result)
    assert (scores(verdict), verdict.misconception) == (expected, cause)


@pytest.mark.parametrize(
    ("results", "score", "cause"),
    [([9, 9, 9], 0.75, "Always"), ([9, 2, 9], 0.5, "When odd"), ([1, 2, 9], 0.75, "")],
)
def test_a_mistake_is_not_named_if_a_right_result_rules_it_out(key, results, score, cause):
    question = replace(
        key.questions[1],
        cases=[
            KeyCase([str(n)], {}, "", n, {"Always": 9, "When odd": 9 if n % 2 else n})
            for n in (1, 2, 3)
        ],
        parts=[KeyPart("all", 1, [])],
        keeps={"Always": 0.75, "When odd": 0.5},
    )
    verdict = judge_function(question, lambda n: results[n - 1])
    assert (verdict.score, verdict.misconception, verdict.parts[0].misconception) == (
        (score, cause, cause)
    )


def test_a_barred_call_in_the_last_part_costs_the_earlier_ones(key):
    body = "import course_lib\nif len(values) == 10: course_lib.bootstrap(values, np.mean, 9)\n"
    verdict = judge_function(key.questions[1], defined("spread", body + RIGHT)["spread"])
    assert (verdict.status, verdict.score, verdict.parts) == ("library", 0, [])


def test_the_parts_add_up_to_any_heading(checks):
    rng = np.random.default_rng(0)
    for _ in range(200):
        weights, points = rng.uniform(0.1, 5, rng.integers(1, 7)), rng.integers(1, 40) / 4
        spec = replace(checks.questions["spread"], parts=[Part("p", w) for w in weights])
        shares = [part.points for part in spec.share_out(points)]
        assert sum(shares) == pytest.approx(points)
        assert shares == pytest.approx(points * weights / weights.sum(), abs=0.0101)


def test_the_notebook_the_self_check_and_the_grader_show_the_same_parts(
    checks, key, confinement, monkeypatch, capsys
):
    assert any("short (0.25); medium (0.25); long (0.5)" in s for _, s in checks.blank_cells())
    body, public = "return np.var(values[:9])", build_key(checks, None)
    monkeypatch.setattr(checker, "public_key", lambda name: public)
    exec('check("spread")', defined("spread", body) | {"check": Checker("01_toy")})
    shown = capsys.readouterr().out
    assert shown.startswith("◐ spread: partly right (0.5/1)") and "✗ long (0/0.5)" in shown
    for cases in (public, key):
        result = Grader(confinement).grade(Submission(toy.notebook(spread=body)), cases)
        assert (f"◐ {result.verdicts[1]}\n", result.score) == (shown, 4.5)


@pytest.mark.parametrize("accident", ["while True: pass", "__import__('os')._exit(1)"])
def test_an_endless_loop_or_a_crash_costs_only_its_part(key, confinement, accident):
    notebook = toy.notebook(spread=f"if len(values) == 3:\n    {accident}\n{RIGHT}")
    result = Grader(confinement, Limits(seconds=1)).grade(Submission(notebook), key)
    assert (scores(result.verdicts[1]), result.score) == ([0, 0.25, 0.5], 4.75)


@pytest.mark.parametrize("slip", ["return np.median(values)", "raise NotImplementedError"])
def test_a_half_right_answer_is_not_charged_for_an_earlier_slip(key, confinement, slip):
    body = "return np.sum((values - centre(values)) ** 2) / min(len(values), 8)"
    result = Grader(confinement).grade(Submission(toy.notebook(centre=slip, spread=body)), key)
    verdict = result.verdicts[1]
    assert (scores(verdict), verdict.headline, result.score) == (
        [0.25, 0.25, 0],
        "partly right",
        3.5,
    )
    assert "Judged with a right `centre`" in str(verdict) and "✓ short" in str(verdict)
    long = next(case for case in key.questions[1].cases if case.part == "long")
    assert (verdict.given, verdict.got) == (f"spread({long.inputs[0]})", "")


def test_none_is_taken_for_a_missing_return_only_if_nothing_else_is_returned(key):
    def detail(body, question=key.questions[1]):
        return judge_function(question, defined("spread", body)["spread"]).detail

    assert "`return` missing" in detail("np.var(values)")
    assert detail(f"if len(values) > 3: {RIGHT}").startswith("the result is None, not")
    *cases, last = key.questions[1].cases
    may_be_none = replace(key.questions[1], cases=[*cases, replace(last, expected=None)])
    assert detail("return None", may_be_none).startswith("the result is None, not")


def test_the_best_version_that_was_checked_counts(key, confinement):
    worse = toy.function("spread", "return np.var(values[:3])")
    cells = [*toy.cells(spread="return np.var(values[:9])"), worse, 'check("spread")']
    assert Grader(confinement).grade(Submission(toy.notebook(cells)), key).verdicts[1].score == 0.5


def test_gradescope_has_the_marks_so_far_if_the_run_dies(key, confinement, tmp_path, monkeypatch):
    for folder in ("source/keys", "submission"):
        (tmp_path / folder).mkdir(parents=True)
    path = tmp_path / "source/keys/01_toy.json"
    path.write_text(key.to_json(), encoding="utf-8")
    assert Key.read(path) == key
    (tmp_path / "submission/a.ipynb").write_bytes(toy.notebook(spread="return np.var(values[:9])"))

    def written():
        return json.loads((tmp_path / "results/results.json").read_bytes())

    assert autograde(tmp_path, Grader(confinement)) == written()
    assert [test["score"] for test in written()["tests"]] == [1, 0.5, 1, 1, 1]
    assert "✗ long (0/0.5)" in written()["tests"][1]["output"]

    judge = Kernel.judge
    monkeypatch.setattr(Kernel, "judge", lambda k, q: 1 / 0 if q.name == "peak" else judge(k, q))
    with pytest.raises(ZeroDivisionError):
        autograde(tmp_path, Grader(confinement))
    assert [test["score"] for test in written()["tests"]] == [1, 0.5, 0, 0, 0]
    assert "stopped" in written()["tests"][2]["output"]


def test_a_class_gets_its_partial_marks_again_from_the_stored_results(
    classroom, checks, monkeypatch
):
    classroom.solutions = checks.notebook.path.parent
    classroom.add({"ana.ipynb": toy.notebook(spread="return np.var(values, ddof=1)")})
    assert classroom.grade()["ana"]["score"] == "4.5"
    page = classroom.page("feedback/ana.html")
    assert "◐ long (0.25/0.5): Dividing by n - 1" in page
    monkeypatch.delattr(Grader, "grade")
    assert classroom.grade()["ana"]["score"] == "4.5"
    assert classroom.page("feedback/ana.html") == page


def test_released_results_keep_their_marks():
    folder = ROOT / "tests/released/format_1/marks"
    paths = list(folder.glob("results/*.json"))
    assert paths
    for path in paths:
        stored = json.loads(path.read_bytes())["verdicts"]
        marks = [v["points"] * (v["status"] == "correct") for v in stored]
        assert [verdict.score for verdict in Store(folder).load(path.stem).verdicts] == marks


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('part="huge"', 'part="hugh"', "names 'hugh'"),
        ('Part("medium")', 'Part("medium"), Part("spare")', "'spare' has no cases"),
        ('Part("medium")', 'Part("medium"), Part("short")', "two parts are called 'short'"),
        (" of=1", " of=7", "'second' is of 7"),
        ('", of=0), Part("second", of=1', '"), Part("second"', "nothing tells 'first'"),
        ('Part("long", 2)', 'Part("long", -2)', "weight above 0"),
        ("keeps=0.5", "keeps=1", "share from 0 to below 1"),
        ("size=3).round(2))", 'size=3).round(2), part="first")', "no shared case"),
        (
            "Case(rng.normal(size=n)",
            "Case((np.arange(3.0) if n == 3 else rng.normal(size=n))",
            "hard-codes",
        ),
        ("np.var(values, ddof=1)", "0", "returns 0 earns"),
        ("np.var(values, ddof=1)", "values", "returns its argument 1 earns"),
    ],
)
def test_an_authors_slip_is_refused_and_nothing_is_written(tmp_path, old, new, message):
    assert CHECKS.count(old) == 1
    with pytest.raises(CourseError, match=message):
        regenerate(write_checks(tmp_path, CHECKS.replace(old, new)))
    assert [path.name for path in tmp_path.iterdir()] == ["solutions"]


def test_sound_parts_are_accepted(tmp_path):
    assert len(regenerate(write_checks(tmp_path, CHECKS))) == 2
