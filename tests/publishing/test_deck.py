"""How a published lecture behaves, on a small one that is run for its sliders' frames."""

import contextlib
import re

import nbformat
import pytest
from playwright.sync_api import expect

from course_lib.classroom.cli import main
from tools.audit import audit_deck, audit_pages, open_deck
from tools.browser import PHONE, watched_page

NAME = "02_bootstrap"
# reveal.js tells the speaker's view of the room's step up to 0.2 s late, and until then takes a
# step back for no change. A test clicks faster than that, so it has to wait for the message.
NOTE_THE_ROOMS_STEP = """() => addEventListener("message", ({ data }) => {
    const { method, args } = typeof data === "string" ? JSON.parse(data) : {};
    if (method === "setState") document.body.dataset.roomsStep = args[0].indexf;
})"""


@pytest.fixture(scope="module")
def site(toolchain, small_course, tmp_path_factory):
    (small_course / "exercises").mkdir()
    answered = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("my_own_answer = 42")])
    nbformat.write(answered, small_course / "exercises" / f"{NAME}.ipynb")
    folder = tmp_path_factory.mktemp("built") / "site"
    with contextlib.chdir(small_course):
        options = ["--lecture", "2", "--lecture", "20", "--url", "https://github.com/uni/trees"]
        assert main(["publish", str(folder), *options]) == 0
    return folder.rename(folder.with_name("USB stick #1"))


@pytest.fixture
def page(site, browser):
    with watched_page(browser) as (page, problems):
        open_deck(page, site / "slides" / f"{NAME}.html")
        yield page
    assert problems == []


def press(page, key, times=1):
    for _ in range(times):
        page.keyboard.press(key)


@pytest.mark.parametrize("form", ["slides", "notebooks"])
def test_each_slider_changes_the_picture_and_its_alt_text(site, page, form):
    page.goto((site / form / f"{NAME}.html").as_uri() + "#cell-2")
    picture = page.locator(".picture img")
    expect(picture).to_have_attribute("alt", '1 "waves" <0.2> high, on 30 points')
    seen = {picture.screenshot()}
    for label, key, alt in [
        ("waves", "End", '3 "waves" <0.2> high, on 30 points'),
        ("height", "ArrowLeft", '3 "waves" <0.1> high, on 30 points'),
    ]:
        page.get_by_role("slider", name=label).press(key)
        expect(picture).to_have_attribute("alt", alt)
        picture.evaluate("image => image.decode()")
        seen.add(picture.screenshot())
    assert len(seen) == 3
    assert page.locator(".sliders output").all_inner_texts() == ["3", "0.1"]


def test_a_remote_works_after_a_slider_was_moved(page):
    press(page, "PageDown")
    page.get_by_role("slider", name="waves").press("ArrowRight")
    press(page, "PageDown")
    expect(page.locator(".present h2")).to_have_text("Code runs")
    assert page.locator(".sliders output").first.text_content() == "2"


def test_a_remotes_other_buttons_keep_the_slide_on_screen(page):
    page.evaluate("addEventListener('keydown', (event) => (window.taken = event.defaultPrevented))")
    press(page, "PageDown")
    for start in ("F5", "Shift+F5"):
        press(page, start)
        assert page.evaluate("taken")  # or the browser would reload
    page.wait_for_function("document.fullscreenElement")
    press(page, "Escape")
    assert not page.evaluate("Reveal.isOverview()")
    for wake in (".", "PageDown"):
        press(page, ".")
        assert page.evaluate("Reveal.isPaused()")
        press(page, wake)
        assert not page.evaluate("Reveal.isPaused()")
    expect(page.locator(".present h2")).to_have_text("Sliders move")
    press(page, "o")
    assert page.evaluate("Reveal.isOverview()")
    press(page, "Escape")
    assert not page.evaluate("Reveal.isOverview()")


def test_a_short_turn_is_large_and_stays_still_when_its_solution_opens(site, page):
    open_deck(page, site / "slides" / "20_moving.html", "#/cell-12")
    page.evaluate("document.fonts.ready")
    blank = page.locator(".turn pre")
    assert blank.evaluate("code => parseFloat(getComputedStyle(code).fontSize)") >= 26
    before = blank.bounding_box()
    press(page, "PageDown")
    expect(page.locator(".present details p").last).to_be_in_viewport(ratio=1)
    assert blank.bounding_box() == before


def test_a_formula_keeps_its_punctuation(site):
    assert r"B\text{:}" in (site / "slides" / "20_moving.html").read_text("utf-8")


def test_prose_becomes_notes_and_stays_as_typed(page):
    press(page, "PageDown")
    assert page.evaluate("Reveal.getTotalSlides()") == 5
    notes = page.evaluate("Reveal.getSlideNotes()")
    assert "{{&lt; meta lang &gt;}} and @nobody" in notes and "<li>a list" in notes
    assert "<math" in notes and "katex-html" not in notes
    shown = page.locator("section.present").inner_text()
    assert "Prose" not in shown and "def draw" not in shown
    assert "SEED" not in page.content()


def test_output_stays_text_and_a_fragment_waits(page):
    press(page, "PageDown", 2)
    expect(page.locator(".present .printed")).to_have_text("30 <script>```")
    expect(page.locator(".present .fragment p")).to_be_hidden()
    press(page, "PageDown")
    expect(page.locator(".present .fragment p")).to_be_visible()


def test_an_answer_is_hidden_until_asked_for(site, page):
    answer = page.locator("details p")
    press(page, "PageDown", 4)
    expect(page.locator(".present h2")).to_contain_text("Clicker")
    expect(answer).to_be_hidden()
    assert "zucchini" not in page.locator(".aria-status").text_content()
    press(page, "PageDown")
    expect(answer).to_be_visible()
    press(page, "PageUp")
    expect(answer).to_be_hidden()
    page.get_by_text("Answer", exact=True).click()
    expect(answer).to_be_visible()
    assert "zucchini" not in (site / "assets" / "search-index.js").read_text("utf-8")


def test_the_exercise_is_linked_and_blank_whatever_the_working_copy_holds(page):
    page.evaluate("Reveal.slide(4)")
    page.get_by_role("link", name="The exercise").click()
    expect(page.locator("main")).to_contain_text("NotImplementedError")
    assert "my_own_answer" not in page.content()


def test_a_deck_prints_one_page_for_each_slide(site, page):
    open_deck(page, site / "slides" / f"{NAME}.html", "?print-pdf")
    expect(page.locator(".pdf-page")).to_have_count(5)
    assert page.locator(".picture img").bounding_box()["height"] > 400
    expect(page.locator("details p")).to_be_hidden()
    pdf = page.pdf(prefer_css_page_size=True, print_background=True)
    assert len(re.findall(rb"/Type\s*/Page\b", pdf)) == 5
    assert b"/Subtype /Image" in pdf


def test_a_slider_plays_at_a_step_forward_and_by_its_button(site, page):
    page.clock.install(time=0)
    open_deck(page, site / "slides" / "20_moving.html")
    page.clock.pause_at(3600)
    picture = page.locator(".picture img")
    press(page, "PageDown")
    expect(picture).to_have_attribute("alt", "After 3 of 30")
    press(page, "PageDown")
    for n in (1, 2, 3, 3):
        assert picture.get_attribute("alt") == f"After {n} of 30"
        page.clock.run_for(900)
    press(page, "PageDown")
    expect(page.locator(".present h2")).to_have_text("Short code stays large")

    page.goto((site / "notebooks" / "20_moving.html").as_uri())
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(900)
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(5000)
    assert picture.get_attribute("alt") == "After 2 of 30"


def test_the_room_follows_the_speakers_view(site, page):
    open_deck(page, site / "slides" / "20_moving.html", "#/cell-2")
    with page.expect_popup() as opened:
        press(page, "s")
    speaker = opened.value.frame_locator("#current-slide iframe")
    room_picture, preview = page.locator(".picture img"), speaker.locator(".picture img")
    speaker.locator("section.present").get_by_role("slider").press("ArrowLeft")
    expect(room_picture).to_have_attribute("alt", "After 2 of 30")
    page.get_by_role("slider").press("Home")
    expect(preview).to_have_attribute("alt", "After 1 of 30")
    speaker.get_by_role("button", name="Play").click()
    for picture in (room_picture, preview):
        expect(picture).to_have_attribute("alt", "After 3 of 30")

    page.evaluate("Reveal.slide(Reveal.getTotalSlides() - 1)")
    answer = page.get_by_text("Roots of zucchini").first
    summary = speaker.locator("section.present").get_by_text("Answer", exact=True)
    summary.evaluate(NOTE_THE_ROOMS_STEP)
    summary.click()
    expect(answer).to_be_visible()
    expect(speaker.locator("body")).to_have_attribute("data-rooms-step", "0")
    summary.click()
    expect(answer).to_be_hidden()


@pytest.mark.parametrize("form", ["slides", "notebooks"])
def test_a_turn_shows_its_blanks_and_folds_its_solution(site, page, form):
    page.goto((site / form / "20_moving.html").as_uri() + "#/cell-12")
    expect(page.locator(".turn pre")).to_have_text("double = ...")
    assert not re.search("%%turn|course-turn|What the turn expects", page.content())
    solution = page.locator("details pre", has_text="2 * 21")
    expect(solution).to_be_hidden()
    page.get_by_text("Solution", exact=True).click()
    expect(solution).to_be_visible()


def test_a_page_folds_what_only_draws_or_prepares_and_links_to_the_reference(site, page):
    page.goto((site / "notebooks" / "20_moving.html").as_uri())
    summaries = page.locator("details.code summary").all_inner_texts()
    assert summaries == ["Code: Set up <b>", "Code: Draw the rounds", "Code"]
    expect(page.locator("pre", has_text="def draw_round")).to_be_hidden()
    expect(page.locator("pre", has_text="top = 3")).to_be_visible()
    expect(page.locator(".picture img")).to_be_visible()

    page.get_by_role("link", name="Gini index").click()
    expect(page.locator(":target h4")).to_have_text("Gini index")
    page.goto((site / "notebooks" / "reference.html").as_uri())
    page.get_by_role("link", name="the index").click()
    expect(page.locator(":target h4")).to_be_in_viewport()
    assert not (site / "slides" / "reference.html").exists()


def test_a_page_fits_a_phone(site, page, browser):
    file = site / "notebooks" / "20_moving.html"
    assert audit_pages(browser, file) == []
    page.set_viewport_size(dict(zip(("width", "height"), PHONE, strict=True)))
    page.goto(file.as_uri())
    assert page.locator(".sliders label").evaluate("l => l.scrollWidth <= l.clientWidth")
    page.get_by_text("On this page").click()
    page.get_by_role("link", name="An algorithm").click()
    expect(page.get_by_role("heading", name="An algorithm")).to_be_in_viewport()


def test_a_deck_on_a_phone_has_its_pictures_and_answers(site, page):
    page.set_viewport_size(dict(zip(("width", "height"), PHONE, strict=True)))
    open_deck(page, site / "slides" / "20_moving.html")
    press(page, "PageDown")
    expect(page.locator(".picture img")).to_be_in_viewport(ratio=1)
    assert page.locator(".picture img").bounding_box()["height"] > 50
    open_deck(page, site / "slides" / f"{NAME}.html")
    press(page, "PageDown", 4)
    page.get_by_text("Answer", exact=True).click()
    expect(page.locator("details p")).to_be_in_viewport()


def test_search_finds_prose_first_however_it_is_typed(site, page):
    page.goto((site / "notebooks" / "20_moving.html").as_uri())
    marks = {
        "Friedman’s": "Friedman",
        "regularization": "regularisation",
        "neighbors?": "neighbour",
        '"of a random forest needs"': "of a random forest need",
        "“random forest” regularisation": "random forest",
        "forest needs random": "forest",
    }
    for query, mark in marks.items():
        page.get_by_role("searchbox").fill(query)
        hits = page.locator(".results a[href*='20_moving']")
        assert hits.first.locator("b").inner_text() == "An algorithm", query
        assert hits.first.locator("mark").inner_text() == mark
    page.get_by_role("searchbox").fill('"forest random needs" (a+[')
    expect(page.locator(".results")).to_contain_text("Nothing matches")
    for in_pieces in ("forest-random regularisation", "friedman ran dom"):
        page.get_by_role("searchbox").fill(in_pieces)
        expect(page.locator(".results a[href*='20_moving']")).to_have_count(0)
    page.get_by_role("searchbox").fill("gini index")
    assert "reference.html#gini-index" in page.locator(".results a").first.get_attribute("href")


def test_the_audit_sees_each_kind_of_fault(site, browser):
    deck = site / "slides" / f"{NAME}.html"
    for sound in (deck, deck.with_stem("20_moving")):
        assert audit_deck(browser, sound).problems == []
    faults = {
        "too tall": "<p>line</p>" * 20,
        "too wide": f"<table><tr><td>{'w' * 200}</td></tr></table>",
        "raw TeX": r"<p>\frac{1}{2}</p>",
        "not typeset": r'<span class="math inline">\nonsense{x}</span>',
        "no alt text": '<img src="../assets/icon.svg">',
        "wraps": f"<pre class='printed'>{'word ' * 40}</pre>",
        "script error": "<script>missing()</script>",
        "outside request": '<img alt="x" src="http://127.0.0.1:9/stopped-before-it-is-sent.png">',
    }
    text = deck.read_text("utf-8").replace("A later thought", "".join(faults.values()))
    text = text.replace('<div class="sliders"', "<p>line</p>" * 8 + '<div class="sliders"')
    text = text.replace("<p>Why?</p>", "")
    spoilt = deck.with_name("spoilt.html")
    spoilt.write_text(text, "utf-8")
    report = "\n".join(audit_deck(browser, spoilt).problems)
    assert [kind for kind in [*faults, "squeezed", "nothing is under"] if kind not in report] == []


@pytest.mark.parametrize("kind", ["notebooks", "exercises"])
def test_a_page_offers_its_notebook_and_opens_it_on_colab(site, kind):
    page = (site / kind / f"{NAME}.html").read_text("utf-8")
    assert f"colab.research.google.com/github/uni/trees/blob/main/{kind}/{NAME}.ipynb" in page
    assert f'href="../{kind}/{NAME}.ipynb" download' in page
    offered = (site / kind / f"{NAME}.ipynb").read_text("utf-8")
    assert "uni/trees/archive" in offered and "my_own_answer" not in offered
