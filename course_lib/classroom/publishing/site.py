"""`course publish`: every lecture as a deck and a page, with the exercises and the reference."""

import html
import re
import tempfile
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

from course_lib.classroom.files import read_notebook
from course_lib.classroom.material import MATERIAL
from course_lib.classroom.publishing import destination, documents, reference, search
from course_lib.classroom.publishing.cells import Converter, raw, without_colours
from course_lib.classroom.publishing.errors import PublishError
from course_lib.classroom.publishing.execution import Runner
from course_lib.classroom.publishing.project import TEMPLATES, Project
from course_lib.classroom.publishing.sources import blank_exercise, references_for
from course_lib.classroom.publishing.toolchain import Toolchain
from course_lib.classroom.releases.colab import Address, adapt


@dataclass
class Page:
    address: str
    title: str
    text: str
    companions: dict[str, str] = field(default_factory=dict)  # the lecture's other forms
    notebook: str | None = None  # to download
    colab: str | None = None

    @property
    def cover(self) -> dict[str, str] | None:
        """The picture that stands for the page: its first slider's, or else its first."""
        start = max(self.text.find('class="sliders"'), 0)
        found = re.search(r'<img alt="([^"]*)" src="\.\./([^"]+)"', self.text[start:])
        return {"alt": html.unescape(found[1]), "src": found[2]} if found else None


def publish(folder: Path, lectures: Sequence[Path], *, run: bool, url: str | None = None) -> None:
    """Build the site in `folder`. Without `run`, use saved outputs, so sliders do not move.

    `url` is the student copy's public address, from which Colab opens the notebooks.
    """
    address = Address.parse(url) if url else None
    tools = Toolchain.find()
    destination.check(folder)
    notebooks = {
        ("notebooks", path): read_notebook(path) for path in [*lectures, *references_for(lectures)]
    }
    for path in lectures:
        if exercise := blank_exercise(path.name):
            notebooks["exercises", MATERIAL / "exercises" / path.name] = exercise
    published = {f"{kind}/{path.name}" for kind, path in notebooks}
    downloads = {
        f"{kind}/{path.name}": _download(notebook, f"{kind}/{path.name}", address, published)
        for (kind, path), notebook in notebooks.items()
    }

    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch), tools)
        groups: dict[str, list[Page]] = {"Lectures": [], "Exercises": [], "Reference": []}
        for (kind, path), notebook in notebooks.items():
            convert = Converter(path, kind, project.figures, published)
            title = documents.title(notebook, otherwise=path.stem)
            group = "Exercises" if kind == "exercises" else "Reference"
            if kind == "notebooks" and path in lectures:
                group = "Lectures"
                if run:
                    _run(notebook, path)
                project.add_deck(path.stem, title, documents.deck(notebook, convert))
            companions = {} if group == "Reference" else _companions(path, published)
            text = documents.page(notebook, convert)
            name = f"{kind}/{path.name}"
            colab = address.on_colab(name) if address else None
            page = Page(f"{kind}/{path.stem}.html", title, text, companions, name, colab)
            groups[group].append(page)
        groups["Library"] = [
            Page(f"reference/{name}.html", title, text) for name, title, text in reference.pages()
        ]
        pages = [page for group in groups.values() for page in group]
        cards = TEMPLATES.get_template("index.html").render(lectures=groups["Lectures"], root="")
        for page in [Page("index.html", "Tree ensembles", raw(cards)), *pages]:
            _add(project, page, groups)

        print("Rendering with Quarto", flush=True)
        site = project.render()
        search.write_index(site, [page.address for page in pages])
        for name, text in downloads.items():
            (site / name).write_text(text, encoding="utf-8")
        (site / ".nojekyll").touch()
        destination.install(site, folder)


def _download(notebook: NotebookNode, name: str, address: Address | None, names: set[str]) -> str:
    notebook = deepcopy(notebook)
    if address:
        adapt(notebook, name, address, sorted(names))
    return nbformat.writes(notebook) + "\n"


def _run(notebook: NotebookNode, path: Path) -> None:
    print(f"Running {path.name}", flush=True)
    try:
        Runner(notebook, path.parent).run(frames=True, sharp=True)
    except (CellExecutionError, DeadKernelError) as error:
        raise PublishError(f"{path.name} did not run.\n{without_colours(str(error))}") from error


def _companions(path: Path, published: set[str]) -> dict[str, str]:
    forms = {"Lecture": f"notebooks/{path.stem}.html", "Slides": f"slides/{path.stem}.html"}
    if f"exercises/{path.name}" in published:
        forms["Exercise"] = f"exercises/{path.stem}.html"
    return forms


def _add(project: Project, page: Page, groups: dict[str, list[Page]]) -> None:
    place = {"root": "../" * page.address.count("/"), "here": page.address}
    navigation = TEMPLATES.get_template("navigation.html").render(groups=groups, **place)
    text = page.text
    if page.notebook:
        links = TEMPLATES.get_template("companions.html")
        text = f"{raw(links.render(page=page, **place))}\n\n{text}"
    project.add_page(page.address, page.title, text, navigation)
