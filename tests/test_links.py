"""Every link in the README and the docs leads to a file, and to a heading that it has."""

import re
from pathlib import Path

from tools.reference import anchors as notebook_anchors

ROOT = Path(__file__).parents[1]
CODE_BLOCK = re.compile(r"(?ms)^ *(`{3,}).*?^ *\1$")
LOCAL_LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")


def prose(page):
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    if page.suffix == ".ipynb":
        return notebook_anchors(page)
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for name, anchor in LOCAL_LINK.findall(prose(page)):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{name}#{anchor}"


def test_the_docs_have_no_broken_links():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    assert [(page.name, link) for page in pages for link in broken_links(page)] == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# R's trees\n[a](#rs-trees) [b](page.md#gone) [c](gone.md)", encoding="utf-8")
    assert list(broken_links(page)) == ["page.md#gone", "gone.md#"]
