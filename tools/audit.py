"""Go through a published deck or page in the browser, and say what is wrong with it."""

from dataclasses import dataclass, field
from pathlib import Path

from playwright.sync_api import Browser, Page

from tools.browser import PHONE, PROJECTORS, watched_page

_AUDIT = Path(__file__).with_name("audit.js").read_text(encoding="utf-8")
# Many slides in one call, so that the browser lays each out but need not paint it.
_AUDIT_SLIDES = (
    """async (indices) => {
    const audit = ("""
    + _AUDIT
    + """);
    const found = [];
    for (const index of indices) {
        const slide = Reveal.getSlides()[index];
        Reveal.slide(index, 0, slide.querySelectorAll(".fragment").length);
        slide.querySelectorAll("details").forEach((answer) => (answer.open = true));
        slide.getBoundingClientRect();  // layout is what asks for fonts
        if (document.fonts.status !== "loaded") await document.fonts.ready;
        const headline = slide.querySelector("h2").innerText.replace(/\\s+/g, " ");
        found.push([`slide ${index + 1} (${slide.id})`, headline, await audit(slide, true)]);
    }
    return found;
}"""
)
_IS_WHOLLY_ON_SCREEN = """() => {
    Reveal.layout();
    const { left, top, right, bottom } = Reveal.getCurrentSlide().getBoundingClientRect();
    return Math.min(left, top, innerWidth - right, innerHeight - bottom) > -2;
}"""
_NO_MOTION = "*, *::before, *::after { transition: none !important; }"


@dataclass
class Findings:
    problems: list[str] = field(default_factory=list)
    n_slides: int = 0
    pictures: list[tuple[str, bytes]] = field(default_factory=list)


def open_deck(page: Page, deck: Path, query: str = "") -> None:
    page.goto(deck.resolve().as_uri() + query)
    page.wait_for_function("window.Reveal?.isReady()")


def audit_deck(browser: Browser, deck: Path, *, pictures: bool = False) -> Findings:
    """Check every slide with all its fragments and answers showing.

    A deck is only scaled to fit another screen, so there one slide stands for all.
    """
    found = Findings()
    with watched_page(browser) as (page, errors):
        open_deck(page, deck)
        page.add_style_tag(content=_NO_MOTION)
        found.n_slides = page.evaluate("Reveal.getTotalSlides()")
        every = list(range(found.n_slides))
        for indices in [[index] for index in every] if pictures else [every]:
            for name, headline, problems in page.evaluate(_AUDIT_SLIDES, indices):
                found.problems += [f"{name} “{headline}”: {problem}" for problem in problems]
                if pictures:
                    found.pictures.append((name, page.screenshot(type="jpeg", quality=90)))
        for width, height in PROJECTORS[1:]:
            page.set_viewport_size({"width": width, "height": height})
            if not page.evaluate(_IS_WHOLLY_ON_SCREEN):
                found.problems.append(f"at {width}×{height}, the deck is cut off")
        found.problems += errors
    return found


def audit_pages(browser: Browser, *files: Path) -> list[str]:
    """They share a tab, since opening one takes as long as checking a page."""
    problems: list[str] = []
    with watched_page(browser) as (page, errors):
        for file in files:
            found = [*_audit_page(page, file), *errors]
            errors.clear()
            problems += [f"{file.parent.name}/{file.name}: {problem}" for problem in found]
    return problems


def _audit_page(page: Page, file: Path) -> list[str]:
    page.set_viewport_size({"width": PROJECTORS[0][0], "height": PROJECTORS[0][1]})
    page.goto(file.resolve().as_uri())
    problems = page.locator("main").evaluate(_AUDIT, False)
    page.evaluate("document.querySelectorAll('main details').forEach((d) => (d.open = true))")
    for width, height in (PROJECTORS[0], PHONE):
        page.set_viewport_size({"width": width, "height": height})
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            problems.append(f"the page is wider than a window of {width} px")
    return problems
