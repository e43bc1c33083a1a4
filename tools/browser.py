"""Headless Chromium, with a record of everything that went wrong in a page."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, Route, sync_playwright

PROJECTORS = ((1280, 720), (1024, 768))
PHONE = (375, 667)


def find_chromium() -> str | None:
    # The shell is the same engine without the browser's own window, and saves a third of the CPU.
    names = ("chromium-headless-shell", "chromium", "google-chrome", "chromium-browser")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    if not (path := find_chromium()):
        raise SystemExit("Cannot find Chromium on PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


@contextmanager
def watched_page(browser: Browser, server: str = "file://") -> Iterator[tuple[Page, list[str]]]:
    """A page, and a list that gathers its errors and its requests to anywhere but `server`.

    Those requests are never sent.
    """
    width, height = PROJECTORS[0]
    context = browser.new_context(viewport={"width": width, "height": height})
    problems: list[str] = []

    def refuse(route: Route) -> None:
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    context.route(lambda url: not url.startswith((server, "data:", "blob:")), refuse)
    page = context.new_page()
    page.on("pageerror", lambda error: problems.append(f"script error: {error.message}"))
    page.on(
        "console",
        lambda said: (
            problems.append(f"error: {said.text} ({said.location.get('url')})")
            if said.type == "error"
            else None
        ),
    )
    try:
        yield page, problems
    finally:
        context.close()
