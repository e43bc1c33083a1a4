"""The Markdown pages of a student copy."""

import re
from pathlib import Path

from course_lib.classroom.files import read_notebook
from course_lib.classroom.material import lectures, references
from course_lib.classroom.releases.colab import Address
from course_lib.classroom.releases.contents import STUDENTS_PAGE

_LOCAL_TARGET = r"\]\((?!\w+:|#)"
_LINK = re.compile(rf"(?<!!)\[([^\]]+){_LOCAL_TARGET}([^)#\s]+)[^)]*\)")


def write_readme(draft: Path, address: Address | None) -> None:
    """The students' page and the lectures. The repository's README speaks to its owner."""

    def link(label: str, name: str) -> str:
        on_colab = f" ([Colab]({address.on_colab(name)}))" if address else ""
        return f"[{label}]({name}){on_colab}" if (draft / name).exists() else ""

    page = re.sub(_LOCAL_TARGET, "](docs/", _read(draft / STUDENTS_PAGE).partition("\n")[2])
    lines = ["# Tree ensembles", page, "## The lectures", "", "| Lecture | Exercise |", "|---|---|"]
    for lecture in lectures(draft):
        exercise = link(lecture.stem, f"exercises/{lecture.name}")
        lines.append(f"| {link(_title(lecture), f'notebooks/{lecture.name}')} | {exercise} |")
    for path in references(draft):
        reference = link("the reference", f"notebooks/{path.name}")
        lines += ["", f"Terms and algorithms are in {reference}."]
    _write(draft / "README.md", "\n".join([*lines, ""]))


def unlink_what_is_missing(draft: Path) -> None:
    """Turn links to the instructor's files into plain words."""
    for page in draft.rglob("*.md"):
        text = _read(page)
        for link in _LINK.finditer(text):
            if not (page.parent / link[2]).exists():
                text = text.replace(link[0], link[1])
        _write(page, text)


def _title(lecture: Path) -> str:
    texts = (c.source for c in read_notebook(lecture).cells if c.cell_type == "markdown")
    heading = next(texts, "").partition("\n")[0].lstrip("# ")
    return heading.replace("|", r"\|") or lecture.stem


# An instructor's page in another encoding passes through unchanged.
def _read(page: Path) -> str:
    return page.read_text("utf-8", "surrogateescape")


def _write(page: Path, text: str) -> None:
    page.write_text(text, "utf-8", "surrogateescape", newline="\n")
