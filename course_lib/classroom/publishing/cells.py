"""Turn a notebook's cells and outputs into Quarto's Markdown."""

import base64
import hashlib
import html
import io
import json
import mimetypes
import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from nbformat import NotebookNode
from PIL import Image

from course_lib.classroom.errors import CourseError

# Code and maths come first, so that what only looks like a link inside them is passed over.
_LINK = re.compile(
    r"```.*?```|`[^`\n]+`|(?<!\\)\$\$.*?\$\$|(?<!\\)\$[^$\n]+\$"
    r"|(?P<image>!?)\[(?P<text>[^\[\]]*)\]\((?P<target>[^)\s#]+)(?P<rest>[^)]*)\)",
    re.DOTALL,
)


def without_colours(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def fenced(text: str, attributes: str) -> str:
    """A block that Quarto reads to its end whatever `text` holds."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{{{attributes}}}\n{text.rstrip()}\n{fence}"


def raw(markup: str) -> str:
    return fenced(markup, "=html")


def code(text: str) -> str:
    return fenced(text, ".python shortcodes=false")


def prose(text: str) -> str:
    """Markdown in Jupyter's dialect, which prose.lua reads in Quarto's place."""
    return fenced(text, ".prose shortcodes=false")


def div(attributes: str, *blocks: str) -> str:
    return "\n\n".join([f"::: {{{attributes}}}", *blocks, ":::"])


def slide_type(cell: NotebookNode) -> str | None:
    return cell.metadata.get("slideshow", {}).get("slide_type")


def is_listing(output: NotebookNode) -> bool:
    return 'class="course-source"' in output.get("data", {}).get("text/html", "")


@dataclass
class Converter:
    """Converts one notebook's cells, and saves their pictures in `figures`."""

    notebook: Path
    kind: str  # "notebooks" or "exercises", the folder that its links start from
    figures: Path
    published: Collection[str]  # such as "exercises/01_cart.ipynb"

    def markdown(self, cell: NotebookNode, text: str | None = None) -> str:
        """The cell, or `text` from it, with its links pointed at the site."""

        def relink(found: re.Match[str]) -> str:
            target = found["target"]
            if target is None or re.match(r"(?!attachment:)[a-z]+:", target):
                return found[0]
            if found["image"]:
                return f"![{found['text']}]({self._local_image(cell, unquote(target))})"
            inside = posixpath.normpath(f"{self.kind}/{unquote(target)}")
            if inside not in self.published:
                return found["text"]
            # From the site's top, since a lecture's deck lies in another folder than its page.
            page = quote(inside.removesuffix(".ipynb"))
            return f"[{found['text']}](../{page}.html{found['rest']})"

        return prose(_LINK.sub(relink, cell.source if text is None else text))

    def outputs(self, cell: NotebookNode) -> list[str]:
        shown = [out for out in cell.outputs if "slider_handles" not in out.get("metadata", {})]
        return [self._output(cell, output) for output in shown]

    def _output(self, cell: NotebookNode, output: NotebookNode) -> str:
        data = output.get("data", {})
        if is_listing(output):
            return div(".listing", code(data["text/plain"]))
        if "image/png" in data:
            return raw(self._figure(output))
        if "image/svg+xml" in data or "image/jpeg" in data:
            alt = html.escape(data.get("text/plain", ""))
            return raw(f'<div class="picture"><img src="{self._bundled(data)}" alt="{alt}"></div>')
        for kind in ("text/markdown", "text/latex"):
            if kind in data:
                return self.markdown(cell, data[kind])
        # A script, as in scikit-learn's diagrams, may need a kernel or the network.
        if "text/html" in data and "<script" not in data["text/html"]:
            markup = re.sub(r"<style scoped>.*?</style>", "", data["text/html"], flags=re.DOTALL)
            return raw(f'<div class="result">{markup}</div>')
        text = (
            output.get("text") or data.get("text/plain") or "\n".join(output.get("traceback", []))
        )
        return raw(f'<pre class="printed">{html.escape(without_colours(text).rstrip())}</pre>')

    def _figure(self, output: NotebookNode) -> str:
        png = base64.b64decode(output.data["image/png"])
        details = output.metadata.get("image/png", {})
        alt = html.escape(details.get("alt") or output.data.get("text/plain", ""))
        pixels_across, pixels_down = Image.open(io.BytesIO(png)).size
        width = details.get("width", pixels_across)
        height = round(width * pixels_down / pixels_across)
        picture = (
            f'<div class="picture" style="--height: {height}px"><img alt="{alt}" '
            f'src="{self._save(png, ".png")}" width="{width}" height="{height}"></div>'
        )
        slider = output.metadata.get("slider")
        return self._with_handles(picture, slider) if slider else picture

    def _with_handles(self, picture: str, slider: dict[str, Any]) -> str:
        frames = [
            {"src": self._save(base64.b64decode(frame["png"]), ".png"), "alt": frame["alt"]}
            for frame in slider.get("frames", [])
        ]
        handles = "".join(_handle(control, moves=bool(frames)) for control in slider["controls"])
        if frames and any("pause" in control for control in slider["controls"]):
            handles = f'<button type="button">Play</button>{handles}'
            picture += '<span class="fragment play-cue"></span>'
        return f'<div class="sliders" data-frames="{_attribute(frames)}">{handles}</div>{picture}'

    def _local_image(self, cell: NotebookNode, target: str) -> str:
        if attached := cell.get("attachments", {}).get(target.removeprefix("attachment:")):
            return self._bundled(attached)
        file = self.notebook.parent / target
        if not file.is_file():
            raise CourseError(f"{self.notebook.name} shows the image {target}, which is missing.")
        return self._save(file.read_bytes(), file.suffix)

    def _bundled(self, data: dict[str, str]) -> str:
        kind = next(kind for kind in data if kind.startswith("image/"))
        is_text = data[kind].lstrip().startswith("<")
        content = data[kind].encode() if is_text else base64.b64decode(data[kind])
        return self._save(content, mimetypes.guess_extension(kind) or "")

    def _save(self, content: bytes, suffix: str) -> str:
        """Named by content, so that a deck, its page and a slider's frames share one copy."""
        name = hashlib.sha256(content).hexdigest()[:16] + suffix
        self.figures.mkdir(exist_ok=True)
        (self.figures / name).write_bytes(content)
        return f"../{self.figures.name}/{name}"


def _handle(control: dict[str, Any], *, moves: bool) -> str:
    options, start = control["options"], control["start"]
    pause = f' data-pause="{_attribute(control["pause"])}"' if "pause" in control else ""
    return (
        f"<label>{html.escape(control['label'])}"
        f'<input type="range" min="0" max="{len(options) - 1}" autocomplete="off" value="{start}" '
        f'data-options="{_attribute(options)}"{pause if moves else " disabled"}>'
        f"<output>{html.escape(options[start])}</output></label>"
    )


def _attribute(value: Any) -> str:
    return html.escape(json.dumps(value))
