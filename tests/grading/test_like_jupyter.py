"""What passes its check in a real kernel, run from top to bottom, passes in the grader."""

import os
import random
import re

import pytest
from jupyter_client.manager import start_new_kernel

from course_lib.classroom.exercises.build import build_key, load_checks
from course_lib.classroom.running.session import Grader
from course_lib.classroom.submissions.submission import Submission
from tests.grading import toy
from tests.grading.toy import ALL, BODIES, cells, function

NOTEBOOKS = int(os.environ.get("GRADING_NOTEBOOKS", 8))
# An expression that an answer reads, and ordinary ways to give it the value @.
STATE = {
    "k": ["k = @", "k = %time @", "%time k = @", "%%time\nk = @", "%%capture\nk = @", "  k = @"],
    "C[0]": ["C = [@]", "C = [7]\nC[0] = @", "C[0] = @", "C.insert(0, @)", "for C[0] in [@]: pass"],
    "helper()": [
        "def helper(): return @",
        "helper = lambda k=@: k",
        "from __future__ import annotations\ndef helper() -> Unknown: return @",
        "%%time\ndef helper():\n    !echo working\n    return @",
    ],
    "m.k": ["%%writefile m#.py\nk = @|import m# as m", "m.k = @"],
    "int(open('k.txt').read())": ["%%writefile k.txt\n@", "!echo @ > k.txt"],
    "r": ["%%writefile r.py\nr = @|%run r.py", "r = !echo @\nr = int(r[0])", "exec('r = @')"],
    "draw": ["np.random.seed(3)|draw = np.random.randint(1000) - 874 + @", "@|draw = _"],
}
ERRORS = ["1 / 0", "undefined_name", "from google.colab import drive", "x = (", "%nonsense"]
SCRATCH = ["%matplotlib inline", "ls", "np.mean?", "display(k)", "%load_ext autoreload", "# later"]
PROBE = "return str([{}])".format(", ".join(STATE))


def generate(rng):
    """Cells, and the questions that have no right version. `peak` only reports what it sees."""

    def setting(expression, value, ways=slice(None)):
        way = rng.choice(STATE[expression][ways]).replace("#", str(rng.randrange(10**9)))
        return way.replace("@", str(value)).split("|")

    def accident():
        *before, last = setting(rng.choice(list(STATE)), rng.randrange(1, 100))
        error, answer = rng.choice(ERRORS), rng.choice(list(BODIES))
        return rng.choice(
            [
                [*before, last],
                [*before, last],
                [*before, f"{error}\n{last}"],
                [*before, f"{last}\n{error}"],
                [rng.choice(SCRATCH)],
                [rng.choice([f"{answer} = 3", f"from math import sqrt as {answer}"])],
                [function(answer, "raise NotImplementedError")],
            ]
        )

    def accidents(most):
        return [cell for _ in range(rng.randint(0, most)) for cell in accident()]

    code = [toy.SETUP, *[cell for name in STATE for cell in setting(name, 1, slice(1))]]
    wrong = set(rng.sample(["is_rising", "doubled"], rng.randint(0, 1))) | {"peak"}
    for name in rng.sample(list(BODIES), 5) if rng.random() < 0.3 else BODIES:
        expression = rng.choice(list(STATE))
        body = f"if {expression} != 0: return None\n{BODIES[name]}"
        body = PROBE if name == "peak" else "return -1" if name in wrong else body
        draft = [function(name, "return -2")] * rng.randint(0, 1)
        parts = [function(name, body), f'check("{name}")']
        if rng.random() < 0.3:
            parts = ["\n".join(parts)]
        code += [*accidents(6), *draft, *setting(expression, 0), *parts[:-1]]
        code += [*accidents(2), parts[-1]]
    return [*code, *accidents(4)], wrong


@pytest.fixture(scope="module")
def in_jupyter(toy_solutions, tmp_path_factory):
    """Run cells in a real kernel, in an empty folder, and return all that they print."""
    keys = tmp_path_factory.mktemp("public")
    public = build_key(load_checks(toy_solutions, "01_toy"), seed=None)
    (keys / "01_toy.json").write_text(public.to_json(), encoding="utf-8")
    manager, client = start_new_kernel(kernel_name="python3", startup_timeout=300)

    def run(code):
        printed = []
        reset = f"""import os, pathlib, sys, course_lib.classroom.checking.key as key
key.PUBLIC_KEYS = pathlib.Path({str(keys)!r})
os.chdir({str(tmp_path_factory.mktemp("notebook"))!r})
sys.path_importer_cache.clear()
get_ipython().compile.reset_compiler_flags()
%reset -f"""
        for cell in [reset, *code]:
            client.execute_interactive(
                cell,
                output_hook=lambda message: printed.append(message["content"].get("text", "")),
                stop_on_error=False,
                timeout=300,
            )
        return "".join(printed)

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_generated_notebooks_get_the_marks_that_a_real_kernel_promises(in_jupyter, grade):
    promised = states = 0
    for seed in range(NOTEBOOKS):
        code, wrong = generate(random.Random(seed))
        printed, result = in_jupyter(code), grade(code)
        passed = set(re.findall(r"✓ (\w+): correct", printed))
        assert passed <= result.passed <= ALL - wrong, (seed, code)
        seen = re.search(r"Got: +('\[.*\]')", printed)
        if seen:
            assert result.by_name["peak"].got == seen[1], (seed, code)
        promised, states = promised + len(passed), states + bool(seen)
    assert promised > 2 * NOTEBOOKS and states > NOTEBOOKS / 2


def without_checks(code):
    return [cell for cell in code if not cell.startswith("check(")]


def with_checks_last(code):
    return without_checks(code) + [cell for cell in code if cell.startswith("check(")]


def answered(name, body):
    return [function(name, body), f'check("{name}")']


@pytest.mark.parametrize("arrange", [list, without_checks, with_checks_last])
def test_later_cells_take_nothing_from_an_answer(grade, arrange):
    code = [
        "from __future__ import annotations\n" + toy.SETUP,
        "%%writefile helpers.py\ndef total(values): return sum(values)",
        "from helpers import total\ndef size(values: Unknown): return len(values)",
        *answered("centre", "return total(values) / size(values)"),
        "def helper(values): return (values - centre(values)) ** 2",
        *answered("spread", "return np.mean(helper(values))"),
        "def helper(values): return np.argmax(values)",
        *answered("peak", "return helper(values)"),
        "q = 1\np = %time 1 - q",
        function("is_rising", "return rises(values, by=p)"),
        "C = [5]",
        function("doubled", "return C[0] * values"),
        "C[0] = 2",
        'check("doubled")',
        "C[0] = 5",
        "from statistics import median as centre",
        "def rises(values, by): return bool(np.all(np.diff(values) > by))",  # all cells must run
    ]
    result = grade(arrange(code))
    assert (result.passed, result.remarks) == (ALL, [])


def test_which_of_several_versions_count(grade):
    right, wrong = (function("doubled", body) for body in ("return 2 * values", "return values"))
    check = 'check("doubled")'
    for code, earns in (
        ([right, check, wrong], True),
        ([wrong, check, right], True),
        ([wrong, check, right, wrong], True),
        ([right, wrong, check], False),
        ([right, wrong], False),
        ([f"{right}\ndoubled = doubled(3)"], True),
    ):
        assert ("doubled" in grade([toy.SETUP, *code]).passed) == earns, code


def test_a_fatal_answer_does_not_cost_those_checked_in_the_same_cell(grade):
    functions = [function(*pair) for pair in (BODIES | {"peak": "os._exit(1)"}).items()]
    checks = f"for name in {list(BODIES)}: check(name)"
    result = grade([toy.SETUP, "\n".join(["import os", *functions, checks, "np = None"])])
    assert (result.passed, result.by_name["peak"].status) == (ALL - {"peak"}, "crash")


def test_endless_checking_is_stopped(grade):
    result = grade([*cells(peak="return -1"), "while True: check('peak')"], seconds=0.4)
    assert result.passed == ALL - {"peak"}


def test_the_notebook_finds_its_data_files(confinement, toy_key, tmp_path):
    (tmp_path / "one.txt").write_text("1", encoding="utf-8")
    files = {"data/a.txt": tmp_path / "one.txt", "b.txt": b"1"}
    body = "return values * (int(open('data/a.txt').read()) + int(open('b.txt').read()))"
    submission = Submission(toy.notebook(doubled=body))
    assert Grader(confinement).grade(submission, toy_key, files).score == 5
    assert Grader(confinement).grade(submission, toy_key).score == 4
