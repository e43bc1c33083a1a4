"""A Quarto project in a scratch folder: documents go in, and a site comes out."""

import json
import shutil
from pathlib import Path
from typing import Any

from course_lib.classroom.publishing.toolchain import Toolchain

_HERE = Path(__file__).parent

_DECK = {
    "width": 1280,
    "height": 720,
    "margin": 0,
    "max-scale": 4,
    "display": "flex",
    "slide-level": 2,
    "slide-number": "c/t",
    "auto-stretch": False,
    "history": False,
    "pdf-max-pages-per-slide": 1,
    "include-in-header": "../_deck-head.html",
    "html-math-method": {"method": "katex", "url": "../assets/katex/"},
}
# Quarto's own site theme and search need a web server, so pages have a plain template.
_PAGE = {"minimal": True, "theme": "none", "toc": True, "toc-depth": 2, "section-divs": True}


class Project:
    def __init__(self, folder: Path, tools: Toolchain) -> None:
        self.folder, self.tools = folder, tools
        self.site = folder / "_site"
        self.figures = folder / "figures"
        shutil.copytree(_HERE / "quarto", folder, dirs_exist_ok=True)

    def add_deck(self, name: str, title: str, text: str) -> None:
        footer = {"footer": title}
        self._add(f"slides/{name}.html", title, text, {"format": {"revealjs": _DECK | footer}})

    def add_page(self, address: str, title: str, text: str, navigation: str) -> None:
        root = "../" if "/" in address else "./"
        options = {
            "template": f"{root}_page.html",
            "html-math-method": {"method": "katex", "url": f"{root}assets/katex/"},
            "include-before-body": {"text": navigation},
        }
        self._add(address, title, text, {"format": {"html": _PAGE | options}, "root": root})

    def _add(self, address: str, title: str, text: str, header: dict[str, Any]) -> None:
        file = (self.folder / address).with_suffix(".md")
        file.parent.mkdir(exist_ok=True)
        front = json.dumps({"pagetitle": title, **header}, ensure_ascii=False)
        file.write_text(f"---\n{front}\n---\n\n{text}\n", encoding="utf-8")

    def render(self) -> Path:
        """Run Quarto, and return the folder that holds the site."""
        self.tools.render(self.folder)
        if self.figures.is_dir():
            shutil.copytree(self.figures, self.site / "figures", dirs_exist_ok=True)
        shutil.copytree(_HERE / "assets", self.site / "assets", dirs_exist_ok=True)
        katex = self.site / "assets" / "katex"
        (katex / "fonts").mkdir(parents=True, exist_ok=True)
        for pattern in ("katex.min.*", "fonts/*.woff2"):
            for file in self.tools.katex.glob(pattern):
                shutil.copyfile(file, katex / file.relative_to(self.tools.katex))
        shutil.copyfile(self.tools.katex.parent / "LICENSE", katex / "LICENSE")
        return self.site
