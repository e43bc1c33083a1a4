"""Notebooks that also run on Colab, which opens them from a public repository on GitHub."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from course_lib.classroom.compiling import compile_in_background
from course_lib.classroom.errors import CourseError
from course_lib.classroom.files import read_notebook
from course_lib.classroom.material import MATERIAL, exercises

TITLE = "# @title On Colab, run this first. Elsewhere it does nothing."
_ADDRESS = re.compile(
    r"(?:https://(?:www\.)?|git@)?github\.com[/:](\w[\w-]*/[\w.-]+?)(?:\.git|/tree/(\w[\w./-]*?))?/?",
    re.ASCII,
)
# Colab's own packages stay as they are: replacing one would need a restart.
_SET_UP = """{title}
import sys

if "google.colab" in sys.modules:
    !{{sys.executable}} -m pip install --quiet --no-deps {archive}
    from course_lib.classroom.releases.colab import get_ready

    get_ready()"""


@dataclass(frozen=True)
class Address:
    """Where the student copy is public."""

    repository: str
    branch: str

    @classmethod
    def parse(cls, url: str) -> "Address":
        if not (found := _ADDRESS.fullmatch(url.strip())):
            raise CourseError(
                f"Colab opens notebooks only from GitHub, and {url!r} is no repository there. Give "
                "https://github.com/OWNER/NAME, and add /tree/BRANCH unless the branch is main."
            )
        return cls(found[1], found[2] or "main")

    @property
    def archive(self) -> str:
        return f"https://github.com/{self.repository}/archive/refs/heads/{self.branch}.zip"

    def on_colab(self, name: str) -> str:
        place = f"{self.repository}/blob/{self.branch}/{quote(name)}"
        return f"https://colab.research.google.com/github/{place}"


def adapt_notebooks(copy: Path, address: Address) -> None:
    import nbformat

    names = [path.relative_to(copy).as_posix() for path in sorted(copy.glob("*/*.ipynb"))]
    for name in names:
        notebook = read_notebook(copy / name)
        adapt(notebook, name, address, names)
        nbformat.write(notebook, copy / name)


def adapt(notebook: Any, name: str, address: Address, names: list[str]) -> None:
    """Add the set-up cell, and fold what JupyterLab collapses. `names` are all the notebooks."""
    from nbformat.v4 import new_code_cell, new_markdown_cell

    if any(cell.source.startswith(TITLE) for cell in notebook.cells):
        return
    added = []
    if name.startswith("notebooks/"):
        labels = {name: "this notebook", f"exercises/{Path(name).name}": "its exercises"}
        labels.setdefault("notebooks/reference.ipynb", "the reference")
        listed = ", ".join(f"[{labels[n]}]({address.on_colab(n)})" for n in labels if n in names)
        text = f"Open on Colab: {listed}. There, other links between the notebooks do not work."
        added.append(new_markdown_cell(text, id="colab-links"))
    if any(cell.cell_type == "code" for cell in notebook.cells):
        source = _SET_UP.format(title=TITLE, archive=address.archive)
        metadata = {"jupyter": {"source_hidden": True}}
        added.append(new_code_cell(source, id="colab-set-up", metadata=metadata))
    for cell in added:
        cell.metadata["slideshow"] = {"slide_type": "skip"}
        if notebook.nbformat_minor < 5:  # cells had no ids
            del cell["id"]
    notebook.cells[1:1] = added
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.source = re.sub(r"\A# (?!@title)", "# @title ", cell.source)
            cell.metadata["cellView"] = "form"


def get_ready() -> None:
    """Colab has the notebook alone, so bring the exercises' data beside it."""
    for path in exercises(MATERIAL):
        copy = Path(path.relative_to(MATERIAL / "exercises"))
        if path.suffix != ".ipynb" and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    compile_in_background()
