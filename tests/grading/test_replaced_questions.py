"""A copy with a question that has since been replaced keeps its marks."""

import nbformat
import pytest

from course_lib.classroom.checking import checker
from course_lib.classroom.checking.key import Key
from course_lib.classroom.decisions.deciding import choose_question
from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.build import build_key, load_checks
from course_lib.classroom.exercises.generate import PUBLIC_FOLDER, regenerate
from course_lib.classroom.running.session import Grader
from course_lib.classroom.submissions.submission import Submission
from tests.grading import toy
from tools.mutants.trial import Trial

BLANK = "raise NotImplementedError"
TRIPLED = toy.function("tripled", "### BEGIN SOLUTION\nreturn 3 * values\n### END SOLUTION")


def replace_doubled(folder, tags=("replaced",), replaced_by="tripled"):
    solutions = toy.write_solutions(folder / "solutions")
    notebook = nbformat.read(solutions / "01_toy.ipynb", as_version=4)
    place = [cell.source for cell in notebook.cells].index('check("doubled")')
    notebook.cells[place - 1].metadata.tags = list(tags)
    notebook.cells[place].source = 'check("tripled")'
    notebook.cells.insert(place, nbformat.from_dict(notebook.cells[place] | {"source": TRIPLED}))
    nbformat.write(notebook, solutions / "01_toy.ipynb")
    cases = toy.CHECKS[toy.CHECKS.index("def doubled") :]
    earlier = f"@checks.question(replaced_by={replaced_by!r})\n{cases}"
    text = toy.CHECKS.replace("def doubled", "def tripled") + earlier
    (solutions / "checks" / "01_toy.py").write_text(text, encoding="utf-8")
    return load_checks(solutions, "01_toy")


def test_only_an_older_copy_gets_the_earlier_question(tmp_path):
    checks = replace_doubled(tmp_path)
    regenerate(checks)
    assert "def doubled" not in (tmp_path / "exercises/01_toy.ipynb").read_text(encoding="utf-8")
    key = Key.read(tmp_path / PUBLIC_FOLDER / "01_toy.json")
    copies = [{"doubled"}, {"doubled", "tripled"}, {"tripled"}, set()]
    asked = [key.for_copy(defined).questions[-1].name for defined in copies]
    assert asked == ["doubled", "tripled", "tripled", "tripled"]
    assert key.for_copy({"doubled"}).points == key.points == 5
    report = Trial(checks, "doubled").run([1], {}, 0)
    assert report.n_mutants and not report.faults


@pytest.mark.parametrize(
    ("body", "score"), [("return values + values", 5), ("return 3 * values", 4)]
)
def test_an_older_copy_is_graded_on_what_it_was_asked(tmp_path, confinement, body, score):
    key = build_key(replace_doubled(tmp_path), 1)
    submission = Submission(toy.notebook(doubled=body))
    assert Grader(confinement).grade(submission, key).score == score
    assert submission.answered(key) == 5


@pytest.mark.parametrize(
    ("old", "new", "asked"),
    [
        ("return 2 * values", BLANK, "doubled"),
        (BLANK, "return 3 * values", "tripled"),
        ("return 0", "return 3 * values", "tripled"),
    ],
)
def test_an_updated_copy_keeps_the_marks_of_either_question(tmp_path, confinement, old, new, asked):
    key = build_key(replace_doubled(tmp_path), 1)
    submission = Submission(toy.notebook(doubled=old, tripled=new))
    result = Grader(confinement).grade(submission, key)
    assert (result.score, result.verdicts[-1].question) == (5, asked)


def test_an_updated_copy_can_check_both_questions(tmp_path, monkeypatch, capsys):
    key = build_key(replace_doubled(tmp_path), None)
    monkeypatch.setattr(checker, "public_key", lambda name: key)
    code = [toy.SETUP, toy.function("doubled", "return 2 * values"), toy.function("tripled", BLANK)]
    exec("\n".join([*code, 'check("doubled"), check("tripled")']), {})
    shown = capsys.readouterr().out
    assert "doubled: correct" in shown and "tripled: not answered yet" in shown


def test_a_replacement_can_be_replaced_in_its_turn(tmp_path):
    replace_doubled(tmp_path)
    solutions = tmp_path / "solutions"
    notebook = nbformat.read(solutions / "01_toy.ipynb", as_version=4)
    oldest = toy.function("negated", "return -values")
    notebook.cells.append(nbformat.v4.new_code_cell(oldest, metadata={"tags": ["replaced"]}))
    nbformat.write(notebook, solutions / "01_toy.ipynb")
    cases = toy.CHECKS[toy.CHECKS.index("def doubled") :].replace("doubled", "negated")
    with (solutions / "checks" / "01_toy.py").open("a", encoding="utf-8") as file:
        file.write(f"@checks.question(replaced_by='doubled')\n{cases}")
    key = build_key(load_checks(solutions, "01_toy"), 1)
    names = ["negated", "doubled", "tripled"]
    for place, name in enumerate(names):
        for copy in (key.for_copy({name}), key.for_copy(names, answered=names[: place + 1])):
            assert (copy.questions[-1].name, copy.points) == (name, 5)
        assert choose_question(key, name) == "tripled"


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ({"tags": ()}, "needs the tag"),
        ({"replaced_by": "trebled"}, "replaced by"),
        ({"replaced_by": "doubled"}, "replaced by"),
    ],
)
def test_a_slip_in_replacing_is_named(tmp_path, slip, message):
    with pytest.raises(CourseError, match=message):
        regenerate(replace_doubled(tmp_path, **slip))
