"""Notebooks as students really hand them in: a fault costs only what depends on it."""

import shutil

import pytest

from course_lib.classroom.submissions.statements import idle_cells, split_cell
from course_lib.classroom.submissions.submission import Submission
from tests.grading import toy
from tests.grading.toy import ALL, cells, function

TIGHT = {"seconds": 0.4, "megabytes": 512}
DISASTERS = {
    "endless loop": ("while True: pass", "time limit"),
    "endless sleep": ("import time; time.sleep(10**6)", "time limit"),
    "memory hog": ("hog = [np.zeros(10**7) for _ in range(10**4)]", "memory"),
    "sys.exit": ("import sys; sys.exit(0)", "sys.exit"),
    "dead kernel": ("import os; os._exit(0)", "crashed"),
    "flood": ("while True: print('x' * 1000)", "output"),
    "input": ("input('Name? ')", "input()"),
}


def grade_disaster(grade, name, notebook):
    # Only the two endless cases wait for the time limit, so only they get a short one.
    return grade(notebook, **TIGHT | ({} if "endless" in name else {"seconds": 20}))


@pytest.mark.parametrize("name", DISASTERS)
def test_a_disaster_in_an_answer_costs_that_answer_only(grade, name):
    code, cause = DISASTERS[name]
    result = grade_disaster(grade, name, cells(centre=code))
    assert result.passed == ALL - {"centre"}
    assert cause in result.by_name["centre"].detail


@pytest.mark.parametrize("name", DISASTERS)
def test_a_disaster_between_two_answers_in_one_cell_costs_nothing(grade, name):
    code, cause = DISASTERS[name]
    functions = [function(*answer) for answer in toy.BODIES.items()]
    notebook = [toy.SETUP, "\n".join([*functions[:2], code, *functions[2:]])]
    result = grade_disaster(grade, name, notebook)
    assert result.passed == ALL
    assert [remark.startswith("Cell 2:") and cause in remark for remark in result.remarks] == [True]


def test_a_slow_right_answer_has_three_limits_for_all_its_cases(grade):
    # The grader has six cases of `centre`, twice as many as the self-check.
    def pausing(seconds):
        body = f"import time\nend = time.process_time() + {seconds}\n"
        body += f"while time.process_time() < end: pass\n{toy.BODIES['centre']}"
        return grade(cells(centre=body), seconds=0.5).by_name["centre"]

    assert pausing(0.12).is_correct
    assert "the time limit of 1.5 seconds" in pausing(0.35).detail


def test_a_flood_past_python_and_a_huge_result_are_stopped(grade):
    flood = "import os\nwhile True: os.write(1, b'x' * 10**5)"
    assert grade(cells(peak=flood), seconds=0.4).passed == ALL - {"peak"}
    result = grade(cells(peak="return 'x' * 10**7"))
    assert (result.passed, result.by_name["peak"].status) == (ALL - {"peak"}, "output")


def test_too_many_processes_are_stopped(grade):
    body = """import subprocess, time
children = [subprocess.Popen(["sleep", "60"]) for _ in range(40)]
time.sleep(60)"""
    if not shutil.which("sleep"):
        pytest.skip("this system has no `sleep` program to start")
    result = grade(cells(peak=body))
    assert result.passed == ALL - {"peak"}
    assert "more than 32 processes" in result.by_name["peak"].detail


def test_many_fatal_cells_do_not_hold_up_the_class(grade):
    result = grade([toy.SETUP, *["__import__('os')._exit(1)"] * 200, *cells()])
    assert result.passed == ALL
    assert len(result.remarks) < 10


def test_a_syntax_error_costs_its_own_function_and_is_named(grade):
    broken = function("peak", "return np.argmax(values")
    shared_cell = broken + "\n\n" + function("doubled", toy.BODIES["doubled"])
    notebook = [c for c in cells() if not c[1].startswith(("def peak", "def doubled"))]
    result = grade([*notebook, shared_cell])
    assert result.passed == ALL - {"peak"}
    assert "SyntaxError" in result.by_name["peak"].detail


def test_magics_shell_commands_and_scratch_cells_cost_nothing(grade):
    notebook = [
        "%pip install seaborn\n%matplotlib inline\n!ls\nfiles = !ls\n" + toy.SETUP,
        "pip install seaborn",
        "%%bash\ndef centre\n",
        "np.mean?",
        "from google.colab import drive",
        "%%time\n" + function("centre", "!echo hi\nreturn np.mean(values)"),
        "%time two = 2",
        "  " + function("doubled", "return two * values").replace("\n", "\n  "),
        "display(undefined_name)",
        "(" * 5000,
        *[c for c in cells() if not c[1].startswith(("def centre", "def doubled"))],
    ]
    assert grade(notebook).passed == ALL


def test_an_error_quotes_the_students_line(grade):
    detail = grade(cells(peak="return values[1000]")).by_name["peak"].detail
    assert detail.startswith("IndexError") and "return values[1000]" in detail


def test_reordered_and_copied_cells_get_the_same_grade(grade):
    notebook = [*cells(doubled="return TWO * values"), "TWO = np.sqrt(FOUR)", "FOUR = 4"]
    assert grade(notebook[::-1]).passed == ALL
    assert grade(notebook + notebook).passed == ALL
    assert grade([*notebook, function("peak", "raise NotImplementedError")]).passed == ALL


def test_the_last_of_two_versions_counts_and_the_feedback_says_so(grade):
    result = grade([*cells(centre="return 0"), function("centre", "return np.mean(values)")])
    assert result.passed == ALL
    assert "several versions" in result.remarks[0]


def test_names_reused_later_change_nothing(grade):
    notebook = [
        "factor = 2\ndef helper(values): return np.argmax(values)",
        *cells(doubled="return factor * values", peak="return helper(values)"),
        "centre = centre(np.ones(3))\nprint(f'{centre:.1f}')",
        "factor = 3\nhelper = None\nlen = 4\ndel spread\nnp = 'no problem'",
    ]
    result = grade(notebook)
    assert (result.passed, result.remarks) == (ALL, [])


def test_equivalent_results_get_full_marks(grade):
    notebook = cells(
        centre="return np.mean(values, dtype=np.float32)",
        spread="return np.array(np.var(values))",
        peak="return len(values) - 1 - np.argmax(values[::-1])",
        is_rising="return np.all(np.diff(values) > 0)",
        doubled="print('debugging')\nvalues *= 2\nreturn list(values)",
    )
    assert grade(notebook).passed == ALL


def test_an_unseeded_answer_gets_the_same_verdict_each_time(grade):
    notebook = cells(peak="return np.random.default_rng().random() + np.random.rand()")
    assert grade(notebook).by_name["peak"] == grade(notebook).by_name["peak"]


@pytest.mark.parametrize(
    ("last_cells", "expected"),
    [
        (["**Answer W1.**\n\nMine."], "Mine."),
        (["**Answer W1.** Mine.\n\n*Write your answer here.*"], "Mine."),
        (["Mine."], "Mine."),
        (["**Answer W1.**", "One.", "Two."], "One.\n\nTwo."),
        (["**Answer W1.**\n\n*Write your answer here.*", "**Answer W1.**\n\nMine."], "Mine."),
        (["**Answer W1.**\n\n*Write your answer here.*"], ""),
        ([], ""),
    ],
)
def test_a_written_answer_is_found_wherever_it_was_typed(toy_key, last_cells, expected):
    notebook = toy.notebook([*cells()[:-1], *[("markdown", text) for text in last_cells]])
    assert Submission(notebook).written_answer(toy_key, toy_key.written[0]) == expected


@pytest.mark.parametrize(
    ("in_prompt", "under_label", "expected"),
    [("", "Mine.", "Mine."), ("\n\nFirst.", "Mine.", "First.\n\nMine.")],
)
def test_a_prompt_reworded_after_release_is_no_part_of_the_answer(
    toy_key, in_prompt, under_label, expected
):
    earlier = ("markdown", toy.PROMPT.replace("the distances", "these distances") + in_prompt)
    notebook = toy.notebook([earlier, ("markdown", f"**Answer W1.** {under_label}")])
    assert Submission(notebook).written_answer(toy_key, toy_key.written[0]) == expected


def test_a_written_answer_is_found_after_reordering(toy_key):
    notebook = toy.notebook(cells(written="Mine.")[::-1])
    assert Submission(notebook).written_answer(toy_key, toy_key.written[0]) == "Mine."


@pytest.mark.parametrize(
    ("other", "idle"),
    [
        ("def f(scale, base):\n    return scale * base", {1, 2}),
        ("def f(x):\n    return [base * value for value in x]", {2}),
        ("def f(x):\n    def g(scale): ...\n    return scale", set()),
        ("def f(x, by=scale): ...", set()),
        ("scale += 1", set()),
        ("%time print(scale)", set()),
    ],
)
def test_a_demonstration_is_skipped_only_if_nothing_reads_its_variables(other, idle):
    sources = {1: "base = 2", 2: "with check.when_answered():\n    scale = f(base)", 3: other}
    assert idle_cells({n: split_cell(n, code) for n, code in sources.items()}, {1, 2}) == idle
