"""One notebook as two documents: a deck for the room, and a page to read."""

import html
import re
from dataclasses import dataclass, field

from nbformat import NotebookNode

from course_lib.classroom.lecture_cells import defines_turn, turn_name
from course_lib.classroom.publishing.cells import Converter, code, div, is_listing, raw, slide_type

_HEADLINE = re.compile(r"\s*(#{1,6}) +(.*)")
_ANSWER_CUE = '<span class="fragment answer-cue"></span>'
NAVY, CREAM = "#12304A", "#FFF8EA"


@dataclass
class Slide:
    opening: str
    steps: list[list[str]] = field(default_factory=lambda: [[]])  # a list of blocks for each click
    notes: list[str] = field(default_factory=list)

    def text(self) -> str:
        first, *later = self.steps
        body = div(".slide-body", *first, *(div(".fragment", *step) for step in later))
        notes = [div(".notes", *self.notes)] if self.notes else []
        return "\n\n".join([self.opening, body, *notes])


def deck(notebook: NotebookNode, convert: Converter) -> str:
    slides: list[Slide] = []
    for number, cell in enumerate(notebook.cells):
        kind = slide_type(cell)
        if kind == "skip" or cell.cell_type == "raw":
            continue
        text = cell.source
        if kind in ("slide", "subslide") or not slides:
            headline = _HEADLINE.match(text) if cell.cell_type == "markdown" else None
            slides.append(Slide(_opening(number, headline, text)))
            text = text[headline.end() :] if headline else text
        slide = slides[-1]
        if kind == "fragment":
            slide.steps.append([])
        blocks = slide.notes if kind == "notes" else slide.steps[-1]
        if cell.cell_type == "code":
            blocks += _projected(cell, convert)
        elif text.strip():
            blocks.append(convert.markdown(cell, text))
            if kind != "notes":
                blocks += [raw(_ANSWER_CUE)] * text.count("<details")
    return "\n\n".join(slide.text() for slide in slides)


def _opening(number: int, headline: re.Match[str] | None, text: str) -> str:
    look = ""
    if headline and headline[1] == "#":
        look = f' .opening background-color="{NAVY}"'
    elif "<details" in text or (headline and headline[2].startswith("Your turn")):
        look = f' .clicker background-color="{CREAM}"'
    return f"## {headline[2] if headline else ''} {{#cell-{number}{look}}}"


def _projected(cell: NotebookNode, convert: Converter) -> list[str]:
    if turn_name(cell):
        return [_turn(cell)]
    is_shown = not _is_folded(cell) and not any(is_listing(output) for output in cell.outputs)
    return [*([code(cell.source)] if is_shown else []), *convert.outputs(cell)]


def _turn(cell: NotebookNode) -> str:
    """The code with its blanks. Its first line and its feedback mean nothing without a kernel."""
    hint = "<p>Work it out here, or fill in the blanks in the notebook to have them checked.</p>"
    return div(".turn", code(cell.source.partition("\n")[2]), raw(hint))


def _is_folded(cell: NotebookNode) -> bool:
    is_collapsed = cell.metadata.get("jupyter", {}).get("source_hidden")
    return bool(is_collapsed) or "hide-code" in cell.metadata.get("tags", [])


def page(notebook: NotebookNode, convert: Converter) -> str:
    blocks = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            blocks.append(convert.markdown(cell))
        elif cell.cell_type != "code" or not cell.source.strip() or defines_turn(cell):
            continue
        elif turn_name(cell):
            blocks.append(_turn(cell))
        else:
            source = code(cell.source)
            blocks.append(folded(_summary(cell), source) if _is_folded(cell) else source)
            blocks += convert.outputs(cell)
    return "\n\n".join(blocks)


def _summary(cell: NotebookNode) -> str:
    """What a folded cell does: its opening comment, which is also what JupyterLab shows of it."""
    if comment := re.match(r"# *(\S.*)", cell.source):
        return f"Code: {comment[1]}"
    return "The claims, checked" if "claims" in cell.metadata.get("tags", []) else "Code"


def folded(summary: str, block: str) -> str:
    opening = raw(f'<details class="code"><summary>{html.escape(summary)}</summary>')
    return "\n\n".join([opening, block, raw("</details>")])
