"""`course publish`: every lecture as a deck and a page, with the exercises and the reference."""

import html
import re
import tempfile
from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError, DeadKernelError

from course_lib.classroom.errors import CourseError
from course_lib.classroom.publishing import destination, documents, reference, search
from course_lib.classroom.publishing.cells import Converter, raw, without_colours
from course_lib.classroom.publishing.execution import Runner
from course_lib.classroom.publishing.project import Project
from course_lib.classroom.publishing.sources import Source, gather
from course_lib.classroom.publishing.toolchain import Toolchain
from course_lib.classroom.releases.colab import Address, adapt
from course_lib.classroom.templating import templates_beside

_TEMPLATES = templates_beside(__file__)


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
    sources = gather(lectures)
    names = {source.name for source in sources}
    downloads = {source.name: _download(source, address, names) for source in sources}

    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch), tools)
        groups: dict[str, list[Page]] = {"Lectures": [], "Exercises": [], "Reference": []}
        for source in sources:
            convert = Converter(source.path, source.folder, project.figures, names)
            if source.group == "Lectures":
                if run:
                    _run(source)
                project.add_deck(
                    source.path.stem, source.title, documents.deck(source.notebook, convert)
                )
            groups[source.group].append(_page(source, convert, address))
        groups["Library"] = [
            Page(f"reference/{name}.html", title, text) for name, title, text in reference.pages()
        ]
        pages = [page for group in groups.values() for page in group]
        for page in [_front_page(groups["Lectures"]), *pages]:
            _add(project, page, groups)

        print("Rendering with Quarto", flush=True)
        site = project.render()
        search.write_index(site, [page.address for page in pages])
        for name, text in downloads.items():
            (site / name).write_text(text, encoding="utf-8")
        (site / ".nojekyll").touch()
        destination.install(site, folder)


def _download(source: Source, address: Address | None, names: set[str]) -> str:
    notebook = deepcopy(source.notebook)
    if address:
        adapt(notebook, source.name, address, sorted(names))
    return nbformat.writes(notebook) + "\n"


def _run(lecture: Source) -> None:
    name = lecture.path.name
    print(f"Running {name}", flush=True)
    try:
        Runner(lecture.notebook, lecture.path.parent).run(frames=True, sharp=True)
    except (CellExecutionError, DeadKernelError) as error:
        raise CourseError(f"{name} did not run.\n{without_colours(str(error))}") from error


def _page(source: Source, convert: Converter, address: Address | None) -> Page:
    return Page(
        address=source.name.removesuffix(".ipynb") + ".html",
        title=source.title,
        text=documents.page(source.notebook, convert),
        companions={}
        if source.group == "Reference"
        else _companions(source.path, convert.published),
        notebook=source.name,
        colab=address.on_colab(source.name) if address else None,
    )


def _front_page(lectures: list[Page]) -> Page:
    cards = _TEMPLATES.get_template("index.html").render(lectures=lectures, root="", here=None)
    return Page("index.html", "Tree ensembles", raw(cards))


def _companions(path: Path, published: Collection[str]) -> dict[str, str]:
    forms = {"Lecture": f"notebooks/{path.stem}.html", "Slides": f"slides/{path.stem}.html"}
    if f"exercises/{path.name}" in published:
        forms["Exercise"] = f"exercises/{path.stem}.html"
    return forms


def _add(project: Project, page: Page, groups: dict[str, list[Page]]) -> None:
    place = {"root": "../" * page.address.count("/"), "here": page.address}
    navigation = _TEMPLATES.get_template("navigation.html").render(groups=groups, **place)
    text = page.text
    if page.notebook:
        links = _TEMPLATES.get_template("companions.html")
        text = f"{raw(links.render(page=page, **place))}\n\n{text}"
    project.add_page(page.address, page.title, text, navigation)
