"""Pictures pasted into an answer. Jupyter attaches them to the cell; Colab puts them in its text.

Each is renamed after its content, so an answer's text changes whenever one of its pictures does.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/svg+xml")
MAX_PICTURE_CHARACTERS = 28_000_000  # in one notebook: 20 MB, in base64
NAMED = re.compile(r"attachment:([0-9a-f]{16})\b")
PICTURE = re.compile(
    r"""!\[[^\[\]\n]*\]\(<?(?P<link>(?:attachment|data):(?:[^()\n">]++|\([^()\n]*\))*+)>?"""
    r"""(?: *"[^"\n]*")?\)"""
    r"""|<img\b(?>[^<>]*?\bsrc=["'])(?P<tag>(?:attachment|data):[^"'<>]*)["'][^<>]*>"""
)
INLINE = re.compile(r"data:([\w/+]+);base64,(.*)", re.S)


@dataclass(frozen=True)
class Picture:
    type: str
    base64: str

    @property
    def name(self) -> str:
        return hashlib.sha256(self.base64.encode(errors="replace")).hexdigest()[:16]


def attached(cell: dict[str, Any]) -> dict[str, Picture]:
    """A cell's pictures, by the names that its text knows them by. Damaged ones are left out."""
    try:
        return {
            name: Picture(kind, "".join("".join(bundle[kind]).split()))
            for name, bundle in cell.get("attachments", {}).items()
            for kind in TYPES
            if kind in bundle
        }
    except (TypeError, AttributeError):
        return {}


def _address(found: re.Match) -> str:
    return (found["link"] or found["tag"]).strip()


def _attachment(address: str, attachments: dict[str, Picture]) -> Picture | None:
    name = address.removeprefix("attachment:")
    return attachments.get(name) or attachments.get(unquote(name))


def with_pictures_inline(cell: dict[str, Any]) -> str:
    """A cell's text, with its pictures inside it. So they go wherever their lines go."""

    def inline(found: re.Match) -> str:
        if picture := _attachment(address := _address(found), attached(cell)):
            return found[0].replace(address, f"data:{picture.type};base64,{picture.base64}")
        return found[0]

    return PICTURE.sub(inline, "".join(cell["source"]))


def name_pictures(
    text: str, attachments: dict[str, Picture], given: Sequence[str] = ()
) -> tuple[str, list[Picture]]:
    """The text with a short name for each picture that is not `given`, and those pictures."""
    pictures = []

    def rename(found: re.Match) -> str:
        address = _address(found)
        picture = _attachment(address, attachments)
        inline = INLINE.match(address)
        if inline and inline[1] in TYPES and not any(address in cell for cell in given):
            picture = Picture(inline[1], inline[2])
        if picture is None:
            return found[0]
        pictures.append(picture)
        return f"![picture](attachment:{picture.name})"

    return PICTURE.sub(rename, text), pictures


def in_words(text: str) -> str:
    """For a page that draws no pictures, where a bare address would look like a lost one."""
    return re.sub(rf"!\[picture\]\({NAMED.pattern}\)", "[A picture, shown to the marker]", text)


def without_pictures(text: str) -> str:
    """Also without one that was cut off, with the rest of a long answer."""
    return re.split(r"(?:!\[[^\]]*\]\(|<img [^>]*)data:image/", PICTURE.sub("", text))[0]
