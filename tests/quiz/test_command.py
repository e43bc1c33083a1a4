"""`course quiz`: choosing questions, an instructor's own, and each format read back."""

import re
import shlex
import zipfile
from collections import Counter
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from course_lib.classroom.cli import main
from course_lib.classroom.quiz.bank import choose, read_bank
from course_lib.classroom.quiz.writing import num
from tests.quiz import solvers
from tools.browser import chromium, find_chromium, watched_page

ROOT = Path(__file__).parents[2]
BANK = {entry.name: entry for entry in read_bank(ROOT / "solutions" / "quiz")}
START = "from course_lib.classroom.quiz.questions import Bank, Worked\nbank = Bank()\n"


def quiz(*arguments):
    return main(["quiz", "--solutions", str(ROOT / "solutions"), *map(str, arguments)])


def soup(html):
    return BeautifulSoup(html, "html.parser")


def page(folder, name):
    return soup((folder / name).read_text(encoding="utf-8"))


def as_read(element):
    """A question's HTML as the plain text that the solvers read."""
    for formula in element.select("math, img"):
        formula.replace_with("$…$")
    for tag, mark in (("code", "`"), ("strong", "**")):
        for found in element.select(tag):
            found.replace_with(f"{mark}{found.text}{mark}")
    lines = []
    for block in element.select("p, li, tr"):
        if block.name == "tr":
            lines.append(f"| {' | '.join(cell.text for cell in block.select('th, td'))} |")
        else:
            lines.append(f"- {block.contents[0]}" if block.name == "li" else block.text)
    return re.sub(r"\\\(.*?\\\)", "$…$", "\n".join(lines))


def solved(name, element):
    solve = getattr(solvers, BANK[name].question.name)
    return solve(solvers.Sheet(as_read(element)), lambda x: x)


def letters(text):
    """Enough of a text to know it by, in Markdown or in any of its renderings."""
    return re.sub(r"\$.*?\$|\\\(.*?\\\)|\W|_", "", text)


def options(name):
    found = BANK[name].question.options
    return {(letters(o.text), letters(o.why), o.is_right) for o in found}


def words(html):
    return letters(as_read(soup(str(html))))


def qti(folder):
    with zipfile.ZipFile(folder / "canvas.zip") as archive:
        manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
        files = [file.get("href") for file in manifest.findall(".//{*}file")]
        return [ElementTree.fromstring(archive.read(file)) for file in files]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quiz")
    assert quiz("--questions", len(BANK), "--variants", 2, "--seed", 5, "--out", folder) == 0
    return folder


def test_the_key_answers_the_printed_exam(whole):
    exam, key = page(whole, "exams/exam-2.html"), page(whole, "keys/key-2.html")
    strip = [
        Decimal(b.text.replace("−", "-")) if b.text[-1].isdigit() else b.text
        for b in key.select(".answers b")
    ]
    for name, asked, explained, answer in zip(
        BANK, exam.select(".question"), key.select(".question"), strip, strict=True
    ):
        assert asked.select_one(".text") == explained.select_one(".text")
        if BANK[name].kind == "by-hand":
            half = 0.5001 * 10 ** answer.as_tuple().exponent
            assert solved(name, asked.select_one(".text")) == pytest.approx(float(answer), abs=half)
        else:
            (circled,) = (o for o in asked.select(".option") if o.span.text == answer)
            assert words(circled.div) == letters(BANK[name].question.options[0].text)


def test_an_exam_holds_no_answer_seed_or_unread_markup(whole):
    for name in ("exams/exam-1.html", "exams/all.html"):
        exam = page(whole, name).body
        assert not exam.select(".why, .working, .right, .answers, merror")
        assert not re.search(r"--seed|\d\d\.[a-z]+_|[$\\*`|]", exam.text)
    assert not re.search(r"[$\\*`|]", page(whole, "keys/key-1.html").body.text)


def test_canvas_gets_groups_whose_ranges_hold_the_answers(whole):
    assessment, settings = qti(whole)
    groups = assessment.findall(".//{*}section/{*}section")
    assert len(groups) == len(BANK) / 2
    for group in groups:
        assert group.findtext(".//{*}selection_number") == "1"
        assert float(group.findtext(".//{*}points_per_item")) == 2
        assert len(group.findall("{*}item")) == 2
        for item in group.findall("{*}item"):
            text = soup(item.findtext("{*}presentation/{*}material/{*}mattext"))
            assert all(img["src"].startswith("/equation_images/") for img in text.select("img"))
            low, high = (float(item.findtext(f".//{{*}}{end}")) for end in ("vargte", "varlte"))
            assert low <= round(solved(item.get("title").split()[0], text), 8) <= high < low + 0.21
    choices = assessment.findall("{*}assessment/{*}section/{*}item")
    assert len(choices) == len(BANK) / 2
    for item in choices:
        (scoring,) = item.findall(".//{*}setvar/..")
        feedback = {
            f.get("ident"): f.findtext(".//{*}mattext") for f in item.findall("{*}itemfeedback")
        }
        assert options(item.get("title")) == {
            (
                words(label.findtext(".//{*}mattext")),
                words(feedback[f"{label.get('ident')}_fb"]),
                label.get("ident") == scoring.findtext(".//{*}varequal"),
            )
            for label in item.findall(".//{*}response_label")
        }
    assert settings.findtext("{*}hide_results") == "always"
    assert float(settings.findtext("{*}points_possible")) == 1.5 * len(BANK)


def test_moodle_gets_a_category_of_variants_for_each_question(whole):
    counts = Counter()
    for question in ElementTree.parse(whole / "moodle.xml").getroot():
        if question.get("type") == "category":
            category = question.findtext("category/text").removeprefix(
                "$course$/top/Tree ensembles quiz/"
            )
            continue
        counts[category] += 1
        name, answers = question.findtext("name/text").split()[0], question.findall("answer")
        if question.get("type") == "multichoice":
            assert options(name) == {
                (
                    words(a.findtext("text")),
                    words(a.findtext("feedback/text")),
                    a.get("fraction") == "100",
                )
                for a in answers
            }
            continue
        assert (question.get("type"), category) == ("numerical", name)
        truth = solved(name, soup(question.findtext("questiontext/text")))
        first = next(
            a
            for a in answers
            if abs(float(a.findtext("text")) - truth) <= float(a.findtext("tolerance")) + 1e-9
        )
        assert [a for a in answers if a.get("fraction") != "0"] == [first]
    assert counts.pop("Multiple choice") == len(counts) == len(BANK) / 2
    assert set(counts.values()) == {2}


@pytest.mark.skipif(not find_chromium(), reason="needs Chromium")
def test_the_pages_fit_the_paper_and_fetch_nothing(whole):
    with chromium() as browser, watched_page(browser) as (tab, problems):
        tab.emulate_media(media="print")
        tab.set_viewport_size({"width": 657, "height": 927})  # inside A4's and Letter's margins
        for name in ("exams/exam-1.html", "keys/key-1.html"):
            tab.goto((whole / name).as_uri())
            assert tab.evaluate("document.documentElement.scrollWidth") <= 657
            heights = tab.locator(".question").evaluate_all("all => all.map(q => q.offsetHeight)")
            assert len(heights) == len(BANK) and max(heights) < 927
    assert problems == []


def test_the_keys_command_repeats_the_exam_and_neighbours_differ(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    arguments = ["1", "05-06", "--questions=6", "--exclude=01.best_stump", "--include=05.oob_vote"]
    assert quiz(*arguments, "--versions=4", "--variants=1", "--out", first) == 0
    command = shlex.split(page(first, "keys/key-1.html").code.text)[2:]
    assert quiz(*command, "--versions=5", "--variants=1", "--out", second) == 0
    strips = []
    for version in range(1, 5):
        name = f"exams/exam-{version}.html"
        assert (first / name).read_bytes() == (second / name).read_bytes(), command
        strips.append(
            [b.text for b in page(first, f"keys/key-{version}.html").select(".answers b")]
        )
    for one, next_one in zip(strips, strips[1:], strict=False):
        assert all(a != b for a, b in zip(one, next_one, strict=True)), command
    assert len(page(second, "exams/all.html").select("article")) == 5


@pytest.mark.parametrize("count", [1, 2, 7, 10, 13, 26, 40])
def test_questions_are_spread_over_lectures_and_kinds(count):
    for seed in range(10):
        chosen = choose(list(BANK.values()), seed, count)
        assert len(set(chosen)) == count
        assert abs(2 * sum(entry.kind == "choice" for entry in chosen) - count) <= 1
        shares = Counter({entry.lecture: 0 for entry in BANK.values()})
        shares.update(entry.lecture for entry in chosen)
        assert max(shares.values()) - min(shares.values()) <= 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["99"], "no lecture '99'"),
        (["05-02"], "no lecture '05-02'"),
        (["03", "--questions=11"], "only 10 such"),
        (["03", "--kind=choice", "--questions=6"], "only 5 such"),
        (["03", "--include=01.best_stump"], "no question '01.best_stump'"),
        (["01", "--include=01.best_stump", "--exclude=01.best_stump"], "both"),
    ],
)
def test_a_bad_choice_is_named_and_nothing_is_written(tmp_path, capsys, arguments, message):
    assert quiz(*arguments, "--out", tmp_path / "out") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.fixture
def own(tmp_path):
    """Run the command on a course whose bank is one file."""
    solutions = tmp_path / "solutions"
    for folder in ("checks", "quiz"):
        (solutions / folder).mkdir(parents=True)
    for name in ("03_set.ipynb", "checks/03_set.py"):
        (solutions / name).touch()

    def run(source, *arguments, name="03_mine.py", out="out"):
        (solutions / "quiz" / name).write_text(source, encoding="utf-8")
        return quiz("--solutions", solutions, "--out", tmp_path / out, *arguments)

    return run


def test_the_manuals_example_runs_and_its_keys_are_kept(own, tmp_path, capsys):
    manual = (ROOT / "docs" / "quizzes.md").read_text(encoding="utf-8")
    example = re.search(r"```python\n(.*?)```", manual, re.S)[1]
    assert own(example) == 0
    key = (tmp_path / "out/keys/key-1.html").read_bytes()
    assert b"03.mean_of_three" in key and b"03.parallel_trees" in key
    assert own(example) == 2 and "not empty" in capsys.readouterr().err
    assert (tmp_path / "out/keys/key-1.html").read_bytes() == key
    for handed_out in ("docs", "notebooks", "course_lib", "exercises"):
        assert own(example, out=f"{handed_out}/midterm") == 2
        assert not (tmp_path / handed_out).exists()
    (tmp_path / "student-copy").mkdir()
    (tmp_path / "student-copy/.edition.json").write_bytes(b"{}")
    assert own(example, out="student-copy/exams/midterm") == 2
    assert "keys must not go there" in capsys.readouterr().err.splitlines()[-1]


def test_an_instructors_text_stays_text_in_every_format(own, tmp_path):
    ask = "Is <b>x</b> & \\$5 or \\$6 `a*b` less?\n\nGROUP\n\n```python\nx = 1 % 2\n```"
    source = f"{START}bank.choice('q', {ask!r}, ('Yes', '$x<y$'), {{'No': 'Not so'}})"
    assert own(source, "--title", "A/B <i> & $x$") == 0
    out = tmp_path / "out"
    moodle, (canvas, settings) = ElementTree.parse(out / "moodle.xml"), qti(out)
    exam = page(out, "exams/exam-1.html")
    for shown in (
        exam.select_one(".text"),
        soup(moodle.findtext(".//questiontext/text")),
        soup(canvas.findtext(".//{*}mattext")),
    ):
        assert " ".join(shown.text.split()) == "Is <b>x</b> & $5 or $6 a*b less? GROUP x = 1 % 2"
    assert exam.title.text == settings.findtext("{*}title") == "A/B <i> & $x$"
    assert "/A//B " in moodle.findtext(".//category/text")


def test_a_question_with_few_numbers_fills_every_version_and_repeats_no_variant(own, tmp_path):
    source = f"{START}@bank.by_hand\ndef q(draw):\n    x = draw.number(1, 3)\n"
    assert (
        own(f"{source}    return Worked(f'Twice {{x}}?', 2 * x, ['Double it.'])", "--versions=7")
        == 0
    )
    assert len(page(tmp_path / "out", "exams/all.html").select(".question")) == 7
    assert len(qti(tmp_path / "out")[0].findall(".//{*}item")) == 3


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            "bank.choice('q', 'Q?', ('a', 'b'), {'All of the above': 'c'})",
            "line 3: ValueError: options are shuffled",
        ),
        ("bank.choice('q', 'Q?', ('a', 'b'), {'c': 'See option A.'})", "options are shuffled"),
        ("bank.choice('q', 'Q?', ('a', 'b'), {'a': 'c'})", "all different"),
        ("bank.choice('q', 'Q?', ('a', 'b'), ['c'])", "write right="),
        ("bank.choice('q', '![](a.png)', ('a', 'b'), {'c': 'd'})", "03.q: ValueError: the picture"),
        ("bank.choice('q', 'Q?', ('a', 'b'), {'c': 'd'})\n" * 2, "second question called 03.q"),
        ("bank.choice(", "SyntaxError"),
        ("", "and then a question"),
        ("@bank.by_hand\ndef q(draw):\n    return 1 / 0", "line 5, 03.q: ZeroDivisionError"),
        ("@bank.by_hand\ndef q(draw):\n    draw.require(False)", "none of 5000 draws"),
        (
            "@bank.by_hand\ndef q(draw):\n    return Worked('Q?', 1, ['s'], {'Slip': 1.004})",
            "'Slip' would be marked right",
        ),
        (
            "@bank.by_hand\ndef q(draw):\n    return Worked('Q?', 1.5, ['s'], decimals=0)",
            "needs more decimals",
        ),
    ],
)
def test_a_faulty_question_is_located_and_nothing_is_written(
    own, tmp_path, capsys, source, message
):
    assert own(START + source) == 2
    error = capsys.readouterr().err
    assert "03_mine.py" in error and message in error
    assert not (tmp_path / "out").exists()


def test_a_file_without_a_lecture_is_not_passed_over(own, capsys):
    assert own(START, name="mine.py") == 2
    assert "as in 03_mine.py" in capsys.readouterr().err


def test_numbers_are_written_as_on_paper():
    assert [num(x, 2) for x in (0.125, -0.125, 100, 1.005, -0.001)] == [
        "0.13",
        "−0.13",
        "100",
        "1.01",
        "0",
    ]
