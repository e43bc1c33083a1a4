"""A whole term through the commands, on each site.

`Truth` works out every mark from what each student was made to do, with none of the grader's code.
"""

import itertools
import math
import random
import re
import shutil
from decimal import Decimal
from fractions import Fraction

import nbformat
import pytest

from course_lib.classroom.grading.batch import grade_class
from course_lib.classroom.running.session import Grader
from tests.grading import toy
from tests.marking.markers import Marker, serving
from tests.term.conftest import table
from tests.term.sites import GERMAN, Canvas, Moodle, Person

SETS = {"01_toy": 1, "02_twice": 2, "03_thrice": 3}  # and each one's points for a code question
SITE_POINTS, WEIGHTS = (7, 100, 10), (1, 2, 3)
RUBRIC = "- 1 point: mentions signs.\\n- 1 point: mentions cancelling."
KINDS = [
    {},
    {"doubled": "return values"},
    {"peak": "return -1", "doubled": "return 3 * values"},
    dict.fromkeys(toy.ALL, "raise NotImplementedError"),
]
FIRST = "Ana Bo Cy Dana Émile Fatima Gus Hye-jin Iñigo Jo Kai 明"
LAST = "Núñez O'Neil Lee Ødegaard Müller Okafor Singh van_Dijk Zhang Smith-Ray"


def for_set(name, text):
    """The toy, with this set's name, functions and points."""
    text = text.replace("01_toy", name).replace("Exercise 01", f"Exercise {name[:2]}")
    text = text.replace("(1 point)", f"({SETS[name]} points)").replace(toy.RUBRIC, RUBRIC)
    return re.sub(rf"\b({'|'.join(toy.ALL)})\b", rf"\1_{name[:2]}", text)


def write_course(root):
    original = toy.write_solutions(root.with_name("toy"))
    files = {"docs/students.md": "# Students\n", "pyproject.toml": "", "course_lib/a.py": ""}
    for name in SETS:
        solution = (original / "01_toy.ipynb").read_text("utf-8")
        files[f"solutions/{name}.ipynb"] = for_set(name, solution)
        files[f"solutions/checks/{name}.py"] = for_set(name, toy.CHECKS)
        files[f"notebooks/{name}.ipynb"] = toy.notebook([("markdown", f"# {name}")]).decode()
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, "utf-8")


def edit(path, old, new):
    assert old in (text := path.read_text("utf-8"))
    path.write_text(text.replace(old, new), "utf-8")


class Truth:
    """For one set."""

    def __init__(self, name):
        self.name, self.line_points = name, [1, 1]
        self.work = {}  # each person's kind of code, rubric lines met, and hours late
        self.fixed, self.extra, self.excused, self.extension = {}, {}, set(), {}
        self.dropped, self.is_key_wrong = set(), False
        self.percent, self.is_per_day = 0, False

    @property
    def out_of(self):
        return SETS[self.name] * len(toy.ALL - self.dropped) + 2

    def share(self, person):
        if person in self.fixed or person not in self.work:
            return self.fixed.get(person, Fraction(0))
        kind, lines, hours = self.work[person]
        right = toy.ALL - set(KINDS[kind])
        if self.is_key_wrong:  # it rewards tripling
            right = right - {"doubled"} | ({"doubled"} if kind == 2 else set())
        points = SETS[self.name] * len(right - self.dropped) + self.extra.get(person, 0)
        points += sum(self.line_points[line - 1] for line in lines)
        days = max(0, math.ceil(hours / 24) - self.extension.get(person, 0))
        lost = Fraction(min(25, self.percent * (days if self.is_per_day else days > 0)), 100)
        return max(Fraction(0), Fraction(points) / self.out_of - lost)


def hundredths(fraction):
    return Decimal(math.floor(100 * fraction + Fraction(1, 2))) / 100


class Term:
    def __init__(self, desk, site, folder):
        self.desk, self.site, self.rng = desk, site, random.Random(0)
        self.root, self.marks = folder / "course", folder / "marks"
        self.copy, self.home = folder / "student-copy", folder / "home"
        self.tasks = {
            name: site.assign(f"Exercise {name[:2]}", points)
            for name, points in zip(SETS, SITE_POINTS, strict=True)
        }
        self.truths = {name: Truth(name) for name in SETS}
        write_course(self.root)

    def course(self, *arguments):
        self.desk.run(*arguments, "--solutions", self.root / "solutions")

    def decide(self, name, *arguments):
        self.desk.run("decide", self.marks / name, *arguments)

    def hand_in(self, name, person, kind=None, hours=0, content=None):
        kind = self.rng.randrange(len(KINDS)) if kind is None else kind
        lines = [1, 2] if content else [line for line in (1, 2) if self.rng.random() < 0.7]
        text = f"Essay {person.number} meets {lines}." if lines else ""
        content = content or for_set(name, toy.notebook(written=text, **KINDS[kind]).decode())
        self.truths[name].work[person] = kind, lines, hours
        self.site.hand_in(self.tasks[name], person, content, hours)

    def collect(self, name, people):
        for person in people:
            hours = self.rng.choice([3, 30, 100]) if self.rng.random() < 0.1 else 0
            if self.rng.random() < 0.95:
                self.hand_in(name, person, hours=hours)

    def grade(self, name):
        task = self.tasks[name]
        files = self.site.download(task), "--roster", self.site.roster(task)
        self.course("grade", *files, "--out", self.marks / name, "--unconfined", "--jobs", 1)

    def mark(self, folder, marker, share):
        with serving(folder) as address:
            marker = Marker(address, marker)
            (question,) = marker.questions()
            marked = {
                id for id, state in marker.look(question)["marks"].items() if state["seen"]["mark"]
            }
            for answer in marker.answers(question, share):
                if answer["id"] not in marked:
                    lines = re.findall(r"\d", answer["text"].partition("meets")[2])
                    marker.mark(question, answer["id"], ticks=list(map(int, lines)))

    def upload_and_check(self, name):
        task, truth = self.tasks[name], self.truths[name]
        self.site.take(task, self.marks / name)
        expected = {p: hundredths(truth.share(p) * task.points) for p in self.site.people}
        for person in truth.excused:
            expected[person] = "EX"
            if isinstance(self.site, Moodle):
                del expected[person]
        assert task.marks == expected
        told = truth.excused if isinstance(self.site, Moodle) else set()
        assert set(task.feedback) == set(truth.work) | told
        for person, (_, lines, _) in truth.work.items():
            essays = re.findall(r"Essay (\d+)", task.feedback[person])
            assert essays == [str(person.number)] * bool(lines)


@pytest.mark.parametrize("name", ["Canvas", "Moodle"])
def test_a_term_of_120_students(name, desk, tmp_path, monkeypatch):
    names = list(itertools.product(FIRST.split(), LAST.split()))
    names[-1] = names[0]  # namesakes
    people = [Person(number, *name) for number, name in enumerate(names, start=1)]
    site = Canvas(tmp_path, people) if name == "Canvas" else Moodle(tmp_path, people, GERMAN)
    term = Term(desk, site, tmp_path)
    (first, second, third), (one, two, three) = SETS, term.truths.values()
    late, extended, regraded, ill, on_paper, updater, *others = term.rng.sample(people, 120)
    runs, run = [], Grader.grade
    monkeypatch.setattr(Grader, "grade", lambda *args: runs.append(1) or run(*args))
    monkeypatch.setitem(grade_class.__kwdefaults__, "caches", lambda: None)

    # The first set: two markers, one of them at home; late work, an extension and a regrade.
    term.course("release", term.copy, "--through", "01")
    term.collect(first, [*others, on_paper, updater])
    term.hand_in(first, extended, kind=0, hours=30)
    term.hand_in(first, regraded, kind=1)
    term.grade(first)
    assert len(runs) == len(KINDS)
    shutil.copytree(term.marks / first, tmp_path / "taken-home")
    term.mark(term.marks / first, "First marker", (1, 2))
    term.mark(tmp_path / "taken-home", "Second marker", (2, 2))
    desk.run("mark", term.marks / first, "--merge", tmp_path / "taken-home")
    term.decide(first, "penalty", 15)
    term.decide(first, "waive", extended.email, "--reason", "An extension was agreed.")
    term.decide(first, "excuse", ill.email, "--reason", "Illness.")
    term.decide(first, "zero")
    one.percent, one.extension, one.excused = 15, {extended: 99}, {ill}
    term.upload_and_check(first)

    term.hand_in(first, late, kind=0, hours=100)
    term.grade(first)
    term.mark(term.marks / first, "First marker", (1, 1))
    regrade = "--question", 5, "--reason", "The question could be read that way."
    term.decide(first, "override", regraded.email, 0.5, *regrade)
    one.extra = {regraded: Fraction(1, 2)}
    term.upload_and_check(first)
    assert len(runs) == len(KINDS)
    assert "read that way" in term.tasks[first].feedback[regraded]
    assert "extension was agreed" in term.tasks[first].feedback[extended]

    # The second set goes out with a wrong solution, and is mended after the marks are posted.
    solution = term.root / "solutions" / f"{second}.ipynb"
    edit(solution, "2 * values", "3 * values")
    term.course("release", term.copy, "--through", "02")
    shutil.copytree(term.copy, term.home)
    homework = answer(term.home / "exercises" / f"{second}.ipynb", second, updater)
    term.collect(second, [*others, late, extended, regraded, ill])
    term.hand_in(second, updater, kind=0, content=homework.read_bytes())
    term.tasks[second].marks[on_paper] = Decimal("62.5")
    term.grade(second)
    for marker, share in (("First marker", (1, 2)), ("Second marker", (2, 2))):
        term.mark(term.marks / second, marker, share)
    term.decide(second, "zero")
    two.is_key_wrong, two.fixed = True, {on_paper: Fraction(625, 1000)}
    term.upload_and_check(second)

    public = f"course_lib/classroom/checking/public/{second}.json"
    edit(solution, "3 * values", "2 * values")
    edit(solution, "doubled_02 (2 points)", "doubled_02 (2 points)\\n\\nReturn twice each value.")
    term.course("release", term.copy, "--through", "03")
    assert (term.home / public).read_bytes() != (term.copy / public).read_bytes()
    desk.run("update", term.home, "--from", term.copy)
    assert (term.home / public).read_bytes() == (term.copy / public).read_bytes()
    assert "Return twice each value." in homework.read_text("utf-8")
    term.hand_in(second, updater, kind=0, content=homework.read_bytes())
    term.grade(second)
    two.is_key_wrong = False
    term.upload_and_check(second)

    # The third: a penalty by the day, a rubric that changes, and a question that is dropped.
    term.collect(third, [*others, late, regraded, ill, on_paper])
    term.hand_in(third, extended, kind=1, hours=30)
    homework = answer(term.home / "exercises" / f"{third}.ipynb", third, updater)
    term.hand_in(third, updater, kind=0, content=homework.read_bytes())
    term.grade(third)
    term.mark(term.marks / third, "Second marker", (1, 1))
    with serving(term.marks / third) as address:
        Marker(address, "First marker").set_points(f"{third} W1", line=2, points=0.5)
    term.decide(third, "penalty", 10, "--per-day", "--at-most", 25)
    for person, (_, _, hours) in three.work.items():
        if hours and name == "Canvas":  # its download does not say how late
            term.decide(third, "late", person.email, math.ceil(hours / 24))
    term.decide(third, "waive", extended.email, "--days", 1, "--reason", "One day more.")
    term.decide(third, "drop", "peak_03", "--reason", "It was not taught.")
    term.decide(third, "zero")
    three.percent, three.is_per_day, three.extension = 10, True, {extended: 1}
    three.dropped, three.line_points = {"peak"}, [1, Fraction(1, 2)]
    term.upload_and_check(third)
    assert len(runs) == 4 * len(KINDS) + 3  # the second set twice, and the updater's notebooks

    desk.run("term", *(term.marks / s for s in SETS), "--weights", *WEIGHTS, "--drop-lowest", 1)
    rows = table(term.marks / "term.csv")
    found = {row["logins"].split()[-1]: Decimal(row["percent"]) for row in rows}
    assert len(rows) == 120
    assert found == {person.email: term_total(person, term.truths.values()) for person in people}


def answer(path, name, person):
    """Fill in a blank exercise, rightly."""
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        for function, body in toy.BODIES.items():
            if cell.source.startswith(for_set(name, f"def {function}(")):
                cell.source = for_set(name, toy.function(function, body))
        if cell.source.startswith("**Answer W1.**"):
            cell.source = f"**Answer W1.**\n\nEssay {person.number} meets [1, 2]."
    nbformat.write(notebook, path)
    return path


def term_total(person, truths):
    weighed = zip(WEIGHTS, truths, strict=True)
    sets = [
        (weight, truth.share(person)) for weight, truth in weighed if person not in truth.excused
    ]
    choices = [sets[:n] + sets[n + 1 :] for n in range(len(sets))]
    means = [sum(w * share for w, share in kept) / sum(w for w, _ in kept) for kept in choices]
    return hundredths(100 * max(means))
