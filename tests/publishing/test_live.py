"""Presenting in JupyterLab, as `course start` sets it up."""

import io
import re
import shutil

import nbformat
import pytest
from PIL import Image
from playwright.sync_api import expect

from course_lib.classroom.publishing.cells import slide_type
from course_lib.classroom.publishing.execution import Runner
from tools import hygiene
from tools.browser import watched_page
from tools.lab import audit_live, present, run_lecture
from tools.server import course_server

RECORD_PICTURES = """() => {
    window.pictures = new Set();
    const shown = () => document.querySelector(".jp-deck-mod-visible img");
    const first = shown();
    new MutationObserver(() => shown() && shown() !== first && pictures.add(shown().alt))
        .observe(document.body, { childList: true, subtree: true });
}"""
LOSE_FOCUS = "document.activeElement.blur()"  # as after a reload, or a press of the Run button
WOULD_RELOAD = """(cell) => cell.dispatchEvent(
    new KeyboardEvent("keydown", { key: "F5", bubbles: true, cancelable: true }))"""


@pytest.fixture(scope="module")
def lab(small_course, tmp_path_factory):
    notebooks = small_course / "notebooks"
    for lecture in (notebooks / "02_bootstrap.ipynb", notebooks / "20_moving.ipynb"):
        notebook = nbformat.read(lecture, as_version=4)
        Runner(notebook, notebooks).run(frames=False)
        hygiene.clean(notebook)
        nbformat.write(notebook, lecture)
    shutil.copyfile(notebooks / "02_bootstrap.ipynb", notebooks / "unrun.ipynb")
    shutil.copyfile(notebooks / "20_moving.ipynb", notebooks / "keys.ipynb")
    with course_server(small_course, tmp_path_factory.mktemp("home")) as address:
        yield address


def is_saving(request):
    return request.method == "PUT" and "/api/contents/" in request.url


def save(page):
    with page.expect_response(lambda response: is_saving(response.request)):
        page.keyboard.press("ControlOrMeta+s")


def go_to(page, headline, key="PageDown"):
    """Press `key` until `headline` is on screen."""
    shown = page.locator(".jp-Deck .jp-deck-mod-visible :is(h1, h2)")
    for _ in range(20):
        if headline in shown.inner_text():
            return
        page.keyboard.press(key)
    raise AssertionError(f"No slide is headed {headline!r}")


def test_a_lecture_can_be_taught_with_a_remote(lab, browser, small_course):
    with watched_page(browser, lab[0]) as (page, problems):
        present(page, *lab, "02_bootstrap.ipynb")
        slide = page.locator(".jp-Deck .jp-deck-mod-visible")
        headline, picture = slide.locator("h2"), slide.locator("img")
        answer = page.locator("p", has_text="Roots of zucchini")

        # Before anything has run: large text, no notes, and the saved picture.
        page.keyboard.press("PageDown")
        expect(headline).to_contain_text("Sliders move")
        assert headline.evaluate("h => parseFloat(getComputedStyle(h).fontSize)") >= 32
        expect(page.locator("p", has_text="Prose for the speaker")).to_be_hidden()
        expect(picture).to_have_attribute("alt", '1 "waves" <0.2> high, on 30 points')
        expect(picture).to_be_in_viewport(ratio=1)
        before = picture.get_attribute("src")

        # The lecture's last cell sets x to None, which the slider must not notice.
        page.get_by_role("button", name="Run the lecture").click()
        expect(page.locator(".jp-Deck .course-run")).to_be_hidden()
        slide.get_by_role("slider").first.press("ArrowRight")
        expect(picture).to_have_attribute("alt", '2 "waves" <0.2> high, on 30 points')
        assert picture.get_attribute("src") != before
        expect(picture).to_be_in_viewport(ratio=1)

        # Every click changes something, even from a slider.
        page.keyboard.press("PageDown")
        expect(headline).to_contain_text("Code runs")
        expect(slide.locator("p", has_text="A later thought")).to_have_count(0)
        page.keyboard.press("PageDown")
        expect(slide.locator("p", has_text="A later thought")).to_be_visible()
        page.keyboard.press("PageDown")
        expect(headline).to_contain_text("Clicker")
        expect(answer).to_be_hidden()
        page.keyboard.press("PageDown")
        expect(answer).to_be_visible()
        page.keyboard.press("PageUp")
        page.keyboard.press("PageUp")
        expect(headline).to_contain_text("Code runs")

        save(page)
    assert problems == []
    saved = (small_course / "notebooks" / "02_bootstrap.ipynb").read_text("utf-8")
    assert r"2 \"waves\"" in saved and hygiene.WIDGET not in saved
    assert "Shown at waves = 2, height = 0.2." in saved


def test_an_edited_cell_runs_after_the_hidden_set_up_and_stays_on_screen(lab, browser):
    with watched_page(browser, lab[0]) as (page, problems):
        present(page, *lab, "unrun.ipynb")
        slide = page.locator(".jp-Deck .jp-deck-mod-visible")
        page.keyboard.press("PageDown")
        page.keyboard.press("PageDown")
        slide.locator(".cm-content:visible").click()
        page.keyboard.press("End")
        page.keyboard.type("; 1000 + x.size")
        page.keyboard.press("Shift+Enter")
        expect(slide.locator(".jp-OutputArea")).to_contain_text("1030")
        expect(slide.locator("h2")).to_contain_text("Code runs")

        # The slide is fitted to the printed line before the figure comes.
        slow = "print(1, flush=True)\nimport time\ntime.sleep(0.5)\nplots.figure(alt='Late')[0]"
        page.keyboard.press("Enter")
        expect(slide.locator(".cm-focused")).to_be_visible()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(slow)
        page.keyboard.press("Shift+Enter")
        expect(slide.get_by_alt_text("Late")).to_be_visible()

        # Neither a line that can never fit, nor a long traceback or print, shrinks the text.
        for code, shown in [
            ("print('wide' * 99)\nraise ValueError('long\\n' * 99)", "Traceback"),
            ("print('wide' * 99, 'tall\\n' * 99)", "tall"),
        ]:
            page.keyboard.press("Enter")
            expect(slide.locator(".cm-focused")).to_be_visible()
            page.keyboard.press("ControlOrMeta+a")
            page.keyboard.insert_text(code)
            page.keyboard.press("Shift+Enter")
            expect(slide.locator("pre", has_text=shown)).to_be_visible()
            page.wait_for_timeout(200)  # for the fit
            expect(slide.locator(".cm-line:visible").first).to_have_css("font-size", "19px")
    assert problems == []


def test_a_lecture_that_has_run_plays_redraws_and_checks_a_turn(lab, browser, small_course):
    with watched_page(browser, lab[0]) as (page, problems):
        present(page, *lab, "20_moving.ipynb")
        page.set_viewport_size({"width": 1024, "height": 768})  # as on going to full screen
        expect(page.locator("#jp-main-content-panel")).to_have_css("height", "768px")
        expect(page.locator(".jp-Deck .course-run")).to_be_in_viewport(ratio=1)
        slide = page.locator(".jp-Deck .jp-deck-mod-visible")
        picture, handle = slide.locator("img"), slide.get_by_role("slider")
        run_lecture(page)

        go_to(page, "A hidden cell draws")
        expect(handle).to_have_css("background-color", "rgb(0, 104, 163)")
        assert handle.bounding_box()["width"] >= 24
        page.evaluate(RECORD_PICTURES)
        page.keyboard.press("PageDown")
        page.wait_for_function("pictures.size === 3")
        assert page.evaluate("[...pictures]") == [f"After {n} of 30" for n in (1, 2, 3)]
        expect(slide.get_by_role("button", name="Play")).to_be_visible()

        # The two cells that prepare and draw the figure are hidden.
        slide.locator(".cm-line:visible").first.click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type("top = 7")
        page.keyboard.press("Shift+Enter")
        expect(picture).to_have_attribute("alt", "After 3 of 70")

        go_to(page, "Short code stays large")
        code = slide.locator(".cm-line:visible").first
        page.wait_for_timeout(300)  # for a second fit, which must not shrink it
        assert code.evaluate("line => parseFloat(getComputedStyle(line).fontSize)") >= 15
        expect(code).to_be_in_viewport(ratio=1)

        go_to(page, "Your turn")
        expect(code).to_have_css("font-size", re.compile(r"^(18|19|2\d)\b"))
        for attempt, verdict in [("1 / 0", "raised"), ("41", "wrong"), ("42", "right")]:
            page.keyboard.press("Enter")
            expect(slide.locator(".cm-focused")).to_be_visible()
            page.keyboard.press("ControlOrMeta+End")
            page.keyboard.press("Shift+Home")
            page.keyboard.type(f"double = {attempt}")
            page.keyboard.press("Shift+Enter")
            expect(slide.locator(f".course-turn-{verdict}")).to_be_in_viewport(ratio=1)
        expect(slide.locator("details p")).to_be_hidden()
        page.keyboard.press("PageDown")
        expect(slide.locator("details p")).to_be_in_viewport(ratio=1)

        go_to(page, "A hidden cell draws", key="PageUp")
        handle.press("Home")
        expect(picture).to_have_attribute("alt", "After 1 of 70")
        page.evaluate(LOSE_FOCUS)
        page.keyboard.press("0")
        page.keyboard.press("0")
        page.locator(".jp-Dialog .jp-mod-accept").click()
        expect(page.locator(".course-slider")).to_have_count(0)
        expect(page.get_by_text("so far = 1. Run the notebook for the slider.")).to_be_visible()
        expect(page.get_by_role("button", name="Run the lecture")).to_be_visible()
    assert problems == []


def test_no_key_changes_the_notebook_and_the_place_is_kept(lab, browser, small_course):
    file = small_course / "notebooks" / "keys.ipynb"

    def cells():
        saved = nbformat.read(file, as_version=4).cells
        return [(c.cell_type, c.source, c.metadata, len(c.get("outputs", []))) for c in saved]

    def is_black():
        return Image.open(io.BytesIO(page.screenshot())).convert("L").getextrema() == (0, 0)

    before = cells()
    with watched_page(browser, lab[0]) as (page, problems):
        present(page, *lab, file.name)
        slide = page.locator(".jp-Deck .jp-deck-mod-visible")
        go_to(page, "A hidden cell draws")
        page.keyboard.press("b")
        assert is_black()
        page.keyboard.press("PageDown")
        assert not is_black()
        assert not slide.first.evaluate(WOULD_RELOAD)
        for key in [*"amyrxcvddz123", "Shift+M", "Shift+Z", "Control+Shift+ArrowUp", "Delete"]:
            page.keyboard.press(key)
        page.keyboard.press("Enter")
        expect(slide.locator(".cm-focused")).to_contain_text("top = 3")
        page.keyboard.press("Escape")
        expect(slide.locator(".cm-focused")).to_have_count(0)
        page.evaluate(LOSE_FOCUS)
        page.keyboard.press("h")
        expect(slide.get_by_text("Draw the rounds").first).to_be_in_viewport()
        page.keyboard.press("Escape")
        expect(slide.locator(".cm-line:visible")).to_have_count(1)

        go_to(page, "An algorithm")
        page.keyboard.press("Enter")
        expect(slide.locator(".cm-focused")).to_be_visible()
        page.keyboard.press("Escape")
        expect(slide.locator(".algorithm")).to_be_visible()

        go_to(page, "Clicker")
        page.keyboard.press("Enter")
        expect(slide.locator(".cm-editor:visible")).to_have_count(0)
        slide.locator("h2").dblclick()
        expect(slide.locator(".cm-focused")).to_be_visible()
        page.keyboard.press("Escape")
        expect(slide.locator("h2")).to_be_visible()
        expect(slide.locator("p", has_text="zucchini")).to_be_hidden()
        save(page)
        assert cells() == before

        page.reload()
        expect(slide.locator("h2")).to_contain_text("Clicker")
        slide.locator("h2").dblclick()
        expect(slide.locator(".cm-focused")).to_be_visible()
        page.keyboard.press("Escape")
        page.locator(".jp-Deck-Remote .jp-deck-mod-stop").click()
        expect(page.locator(".jp-Deck")).to_have_count(0)
        page.wait_for_timeout(1600)  # until the layout has settled
        expect(page.locator("h2", has_text="Clicker")).to_be_in_viewport()

        page.get_by_role("link", name="Gini index").click()
        expect(page.locator("h4", has_text="Gini index")).to_be_in_viewport()
    assert problems == []


def test_no_slide_of_a_real_lecture_is_cut_off(lab, browser, small_course):
    found = audit_live(browser, lab, "01_cart.ipynb")
    assert found.problems == []
    cells = nbformat.read(small_course / "notebooks" / "01_cart.ipynb", as_version=4).cells
    assert found.n_slides == sum(slide_type(cell) == "slide" for cell in cells)
