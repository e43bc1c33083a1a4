"""The site's search index. It is a script, since a page on disk may not fetch a file."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from bs4 import BeautifulSoup


def write_index(site: Path, pages: Iterable[str]) -> None:
    entries = [entry for page in pages for entry in _sections(site, page)]
    script = f"window.COURSE_SECTIONS = {json.dumps(entries)};\n"
    (site / "assets" / "search-index.js").write_text(script, encoding="utf-8")


def _sections(site: Path, page: str) -> Iterator[dict[str, str]]:
    soup = BeautifulSoup((site / page).read_text(encoding="utf-8"), "html.parser")
    title = soup.select("title")[0].get_text()
    # A search result should neither give away a clicker's answer nor show TeX.
    for unwanted in soup.select("main details, main .sliders"):
        unwanted.extract()
    for formula in soup.select("main .math"):
        formula.replace_with("…")
    # Innermost first, so that each section keeps only its own text.
    found = []
    for section in reversed(soup.select("main section[class*=level]")):
        heading = section.extract().select("h1, h2, h3, h4, h5, h6")[0].extract()
        code = [block.extract().get_text() for block in section.select("pre:not(.docstring)")]
        found.append(
            {
                "url": f"{page}#{section.get('id', '')}",
                "page": title,
                "heading": " ".join(heading.get_text().split()),
                "text": " ".join(section.get_text().split()),
                "code": " ".join(" ".join(code).split()),
            }
        )
    yield from reversed(found)
