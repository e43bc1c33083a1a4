"""The marking page, in Chromium."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.grading import toy
from tests.marking.markers import Marker, serving
from tests.marking.samples import CLASS, QUESTION
from tools.browser import watched_page


@pytest.fixture
def opened(browser, graded):
    @contextmanager
    def open_page(class_size=5):
        with serving(graded.out) as address, watched_page(browser, address) as (page, problems):
            page.requested, page.problems, page.address = [], problems, address
            page.on("request", lambda request: page.requested.append(request.url))
            page.goto(address)
            expect(page.locator("#place")).to_have_text(f"Answer 1 of {class_size}")
            yield page
            expect(page.locator("#saved")).to_have_text("✓ Saved")
            assert not problems

    return open_page


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def go_to(page, fruit):
    press(page, "k k k k")
    for _ in CLASS:
        if fruit in page.inner_text("#answer"):
            return
        press(page, "j")
    raise AssertionError(f"No answer is about {fruit}.")


def column(graded, name):
    return [row[name] for row in graded.table("gradebook.csv")]


def test_a_question_is_marked_from_the_keyboard(opened, graded):
    with opened() as page:
        order = []
        for keys in ("f c", "1 2 1 c", "0 u m", "2 x 1"):
            order.append("ABCD".index(page.inner_text("#answer")[0]))
            press(page, keys)
            if len(order) == 1:
                page.keyboard.type("Say why, in 1 line.\n")
                expect(page.locator("#bank")).to_contain_text("Say why, in 1 line.")
            elif len(order) == 2:
                page.keyboard.type("why")
                press(page, "ArrowDown Enter")
            elif len(order) == 3:
                page.keyboard.type("0,25\n")
            else:
                press(page, "Shift+Digit1")
            press(page, "Enter")
        expect(page.locator("#progress")).to_contain_text("All 5 are marked")
        expect(page.locator("#bank")).to_contain_text("×3")

        page.get_by_label("Points for line 1").fill("1")
        press(page, "Enter")
        expect(page.locator("#points")).to_have_value("1")
        page.get_by_text("Add a line").click()
        page.get_by_label("The new line").fill("No units")
        page.get_by_label("Its points").fill("-0.25")
        press(page, "Enter")
        expect(page.locator("#lines li")).to_have_count(3)
        press(page, "3")
        page.once("dialog", lambda dialog: dialog.accept("Give the reason."))
        page.get_by_role("button", name="edit").click()
        expect(page.locator("#bank")).to_have_text(re.compile("Give the reason.×3edit$"))
        page.reload()
        expect(page.locator("#points")).to_have_value("0.75")
    marks = column(graded, "written_score")
    assert [marks[place] for place in order] == ["1.5", "0.5", "0.25", "0.75"]
    pages = [graded.page(f"feedback/{list(CLASS)[place]}.html") for place in order]
    assert [page.count("Give the reason.") for page in pages] == [1, 1, 0, 1]


def test_answers_are_drawn_without_names_scripts_or_fetches(opened):
    with opened() as page:
        go_to(page, "Apples")
        assert page.locator("#answer msqrt").bounding_box()["width"] > 15
        expect(page.locator("#answer strong")).to_have_text("so")
        expect(page.locator("#lines msup")).to_be_visible()
        go_to(page, "Bananas")
        expect(page.locator("#answer img")).to_have_js_property("naturalWidth", 30)
        go_to(page, "Cherries")
        expect(page.locator("#answer")).to_contain_text("<script>document.title = 'ran'</script>")
        press(page, "s")
        expect(page.locator("#answer pre")).to_contain_text("![a](fetched)")
        assert page.title() == "Marking out"
        assert not [url for url in page.requested if "fetched" in url or "api/class" in url]
        marker = Marker(page.address, "")
        sent = str([marker.get(view, QUESTION) for view in ("folder", "answers", "marks")])
        assert not re.search("Ana|N[úu][ñn]ez|Bo Li|Okafor|Haddad|Moreau", sent)


def test_another_markers_work_is_never_undone_and_a_change_outlasts_a_broken_link(opened, graded):
    with opened() as page:
        page.fill("#marker", "Kim")
        press(page, "Enter")
        go_to(page, "Dates")
        Marker(page.address, "Lee").mark(QUESTION, page.url.split("=")[-1], [1, 2], comment="Fine.")
        expect(page.locator("#notice")).to_contain_text("Another marker")
        press(page, "1")
        expect(page.locator("#notice")).to_contain_text("Kim: 1.5 (line 1)")
        page.get_by_role("button", name="Lee: 2 (lines 1, 2)").click()
        expect(page.locator("#points")).to_have_value("2")

        go_to(page, "Apples")
        page.route("**/api/change", lambda route: route.abort())
        press(page, "2")
        expect(page.locator("#saved")).to_have_text("Not saved")
        page.unroute("**/api/change")
        expect(page.locator("#points")).to_have_value("0.5")
        page.problems[:] = [text for text in page.problems if "ERR_FAILED" not in text]

        shares = []
        for share in (1, 2):
            page.select_option("#share", f"{share}/2")
            shares.append(len(Marker(page.address, "").answers(QUESTION, (share, 2))))
            mine = page.locator("#strip button:not(.others):not(:last-child)")
            expect(mine).to_have_count(shares[-1])
        assert sum(shares) == 4
    assert column(graded, "written_score") == ["0.5", "", "", "2", "0"]
    assert "Fine." in graded.page("feedback/Di Haddad.html")


def test_a_mark_is_overridden_and_a_student_excused(opened, graded):
    with opened() as page:
        page.click("#to-overrides")
        expect(page.locator("#students tr")).to_have_count(5)
        for name, what, points in (("nunez", "W1. Why squares", "1,5"), ("li", "Excuse", "")):
            page.fill("#search", name)
            press(page, "Enter")
            page.get_by_label("What to decide").press_sequentially(what[:2])
            if points:
                page.get_by_label("The new mark").fill(points)
            page.get_by_label("Reason").fill(f"<i>Agreed</i> with {name}.")
            press(page, "Enter")
            expect(page.locator("#decisions")).to_contain_text(f"<i>Agreed</i> with {name}.")
        expect(page.locator("#student h1")).to_have_text("Bo Li: excused")
        page.get_by_role("button", name="Undo").click()
        expect(page.locator("#student h1")).to_have_text("Bo Li: – / 7")
        page.fill("#search", "ana")
        press(page, "Enter")
        page.get_by_role("button", name="W1. Why squares").click()
        expect(page.locator("#answer")).to_contain_text("Apples")
        expect(page.locator("#verdict")).to_contain_text("An override counts in its place")
    assert column(graded, "total")[:2] == ["6.5", ""]
    assert "&lt;i&gt;Agreed" in graded.page("feedback/Ana Núñez.html")


def test_code_that_failed_for_no_known_reason_is_reviewed_beside_the_solution(opened, graded):
    slip = [
        *toy.cells(doubled="return scale(values)  # <b>twice</b>", is_rising="return True"),
        "FACTOR = 3\ndef scale(values):\n    return FACTOR * values\nvalues = 'unrelated'",
    ]
    others = {"centre": "return np.median(values)", "peak": "raise NotImplementedError"}
    graded.source = graded.out.parent / "late"
    graded.add({"Fay.ipynb": toy.notebook(slip)})
    graded.add({"Gus.ipynb": toy.notebook(doubled="return values *", **others)})
    graded.grade()
    assert "for no known reason: 3." in graded.summary
    assert "3 code answers got under half marks" in graded.page("report.html")
    with opened(class_size=7) as page:
        page.click("#to-overrides")
        choices = ["All students", "1 to review in 4. is_rising", "2 to review in 5. doubled"]
        expect(page.locator("#review option")).to_have_text(choices)
        page.select_option("#review", label=choices[1])
        expect(page.locator("#code pre").first).to_contain_text("return True")
        press(page, "0 Tab")
        page.keyboard.type("One slip.\n")
        expect(page.locator("#students tr")).to_have_count(2)
        theirs, ours = page.locator("#code pre").first, page.locator("#code pre").last
        expect(theirs).to_have_text(
            re.compile(r"def doubled.*<b>twice</b>.*3\s+def.*\* values$", re.S)
        )
        expect(ours).to_have_text("def doubled(values): return 2 * values")
        expect(page.locator("#code dl")).to_contain_text("Expected")
        press(page, "0 . 5 Tab")
        page.keyboard.type("One slip.\n")
        expect(page.locator("#student h1")).to_contain_text("Gus")
        expect(theirs).to_contain_text("return values *")
        expect(page.locator("#reasons option")).to_have_text(["One slip."])
        expect(page.locator("#review option").last).to_have_text("1 to review in 5. doubled")
        page.get_by_role("button", name="1. centre").click()
        expect(page.locator("#code")).to_contain_text("The median")
    assert "is set to 0.5 of 1, in place of 0. Reason: One slip." in graded.page(
        "feedback/Fay.html"
    )
    assert "1 code answer got under half marks" in graded.page("report.html")
