"""Every slide and page of the real course, built from its saved outputs and opened from disk."""

import re
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

from course_lib.classroom.material import MATERIAL, lectures, references
from course_lib.classroom.publishing.cells import slide_type
from course_lib.classroom.publishing.site import publish
from tools.audit import audit_deck, audit_pages
from tools.browser import watched_page

LECTURES = lectures(MATERIAL)


@pytest.fixture(scope="module")
def site(toolchain, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    publish(folder, LECTURES, run=False)
    return folder


@pytest.fixture(scope="module")
def soups(site):
    files = [file for file in site.rglob("*.html") if "libraries" not in file.parts]
    return {file: BeautifulSoup(file.read_text("utf-8"), "html.parser") for file in files}


@pytest.mark.parametrize("lecture", LECTURES, ids=lambda path: path.stem)
def test_every_slide_is_fit_to_project(site, browser, lecture):
    found = audit_deck(browser, site / "slides" / f"{lecture.stem}.html")
    assert found.problems == []
    cells = nbformat.read(lecture, as_version=4).cells
    assert found.n_slides == sum(slide_type(cell) == "slide" for cell in cells)


def test_every_page_is_sound(site, soups, browser):
    pages = [file for file in soups if file.parent.name != "slides"]
    notebooks = [*LECTURES, *references(MATERIAL), *MATERIAL.glob("exercises/*.ipynb")]
    assert len(pages) == 1 + len(notebooks) + 4
    assert audit_pages(browser, *pages) == []


def test_every_link_leads_somewhere_in_the_site(site, soups):
    links = [
        (file, urlsplit(link["href"])) for file in soups for link in soups[file].select("a[href]")
    ]
    local = [(file, link) for file, link in links if link.path and not link.scheme]
    broken = [
        (file.name, link.path)
        for file, link in local
        if not (file.parent / unquote(link.path)).is_file()
    ]
    assert local and broken == []
    anchors = {file: {part["id"] for part in soup.select("[id]")} for file, soup in soups.items()}
    lost = [
        (file.name, link.geturl())
        for file, link in local
        if link.fragment
        and link.fragment not in anchors[(file.parent / unquote(link.path)).resolve()]
    ]
    assert lost == []


def test_no_line_of_a_solution_is_published(site, soups):
    def lines(path):
        cells = nbformat.read(path, as_version=4).cells
        return {line.strip() for cell in cells for line in cell.source.splitlines()}

    solutions = sorted(MATERIAL.glob("solutions/*.ipynb"))
    assert solutions
    for solution in solutions:
        secret = lines(solution) - lines(MATERIAL / "exercises" / solution.name)
        secret = {line for line in secret if len(line) > 40}
        shown = soups[site / "exercises" / f"{solution.stem}.html"].get_text()
        assert secret and [line for line in secret if line in shown] == []
        offered = lines(site / "exercises" / solution.name)
        assert offered == lines(MATERIAL / "exercises" / solution.name)
    files = {f.relative_to(site) for f in site.rglob("*") if f.suffix in (".ipynb", ".py", ".md")}
    notebooks = [*LECTURES, *references(MATERIAL), *MATERIAL.glob("exercises/*.ipynb")]
    assert files == {path.relative_to(MATERIAL) for path in notebooks}


def test_search_works_from_disk(site, browser):
    with watched_page(browser) as (page, problems):
        page.goto((site / "reference" / "datasets.html").as_uri())
        page.get_by_role("searchbox").fill("gini impurity")
        page.locator(".results a[href*='notebooks/01_cart']").first.click()
        page.wait_for_url(re.compile(r"01_cart\.html#.+"))
        assert "Gini" in page.locator(":target").inner_text()

        page.get_by_role("searchbox").fill("RandomForestClassifier")
        assert "reference/models.html" in page.locator(".results a").first.get_attribute("href")

        for query in ("Friedman’s", '"random forest"'):
            page.get_by_role("searchbox").fill(query)
            assert "/notebooks/" in page.locator(".results a").first.get_attribute("href")

        page.get_by_role("searchbox").fill("<img src=x> qqqq")
        assert page.locator(".results").inner_text() == "Nothing matches “<img src=x> qqqq”."
    assert problems == []
