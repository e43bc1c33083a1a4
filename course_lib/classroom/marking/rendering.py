"""Markdown and formulas as HTML that can neither run a script nor fetch anything.

HTML that was typed is shown as typed. The sanitiser then passes only what the renderer should make.
"""

import re
from functools import cache
from html import escape
from typing import Any
from xml.etree.ElementTree import tostring

import mistune
import nh3
from latex2mathml.converter import convert_to_element

from course_lib.classroom.submissions.pictures import NAMED

MAX_FORMULA_CHARACTERS = 2000
# Jupyter's delimiters, and the two that chatbots and LaTeX use. "$5 and $10" is no formula.
FORMULA = (
    r"\$\$(?P<tex_display>[^$]+)\$\$"
    r"|\$(?P<tex_inline>(?:[^$\\]|\\.)+)\$(?!\d)"
    r"|\\{1,2}\((?P<tex_round>[^$]{1,2000}?)\\{1,2}\)"
    r"|\\{1,2}\[(?P<tex_square>[^$]{1,2000}?)\\{1,2}\]"
    r"|(?P<tex_block>\\begin\{(?P<tex_name>\w+\*?)\}[^$]{1,2000}?\\end\{(?P=tex_name)\})"
)
PRODUCT = r"(?<=[0-9a-z)])\*\*?(?=[0-9a-z(])"  # Markdown would show 2*3*4 as 234
PROSE = "p br hr em strong del code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 img"
TABLES = "table thead tbody tr th td"
MATH = (
    "math mrow mi mn mo mtext mspace mstyle msub msup msubsup mfrac msqrt mroot mover munder "
    "munderover mtable mtr mtd mpadded menclose"
)
MATH_ATTRIBUTES = (
    "display displaystyle mathvariant stretchy fence form accent movablelimits linethickness "
    "columnalign"
)


def _formula(tex: str, is_display: bool) -> str:
    """MathML, which browsers draw without a script. TeX that cannot be read is shown as typed."""
    if len(tex) <= MAX_FORMULA_CHARACTERS:
        try:
            # The converter knows only this name for aligned equations.
            aligned = re.sub(r"\{(aligned|eqnarray\*?)\}", "{align*}", tex)
            aligned = re.sub(r"(?<!\\)%", r"\\%", aligned)  # it would hide the rest of the line
            tree = convert_to_element(aligned, display="block" if is_display else "inline")
            # Its elements' text holds character references, and "<" as itself.
            return tostring(tree, encoding="unicode").replace("&amp;#x", "&#x")
        except Exception:  # its errors have no common base
            pass
    return f"<code>{escape(tex)}</code>"


def _parse_formula(_: Any, found: re.Match, state: Any) -> int:
    inline = found["tex_inline"] or found["tex_round"]
    tex = inline or found["tex_display"] or found["tex_square"] or found["tex_block"]
    state.append_token({"type": "inline_math" if inline else "block_math", "raw": tex})
    return found.end()


def _parse_product(_: Any, found: re.Match, state: Any) -> int:
    state.append_token({"type": "product", "raw": found[0]})
    return found.end()


class _Renderer(mistune.HTMLRenderer):
    def link(self, text: str, url: str, title: str | None = None) -> str:
        return text if text == escape(url) else f"{text} ({escape(url)})"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        if named := NAMED.fullmatch(url):
            return f'<img src="picture/{named[1]}" alt="A picture: see the notebook">'
        return f"<code>[A picture that cannot be shown: {escape(url[:200])}]</code>"

    def block_html(self, html: str) -> str:
        return f"<p>{escape(html)}</p>"

    def product(self, sign: str) -> str:
        return sign

    def inline_math(self, tex: str) -> str:
        return _formula(tex, is_display=False)

    def block_math(self, tex: str) -> str:
        return _formula(tex, is_display=True)


@cache
def _markdown() -> mistune.Markdown:
    plugins = ["table", "strikethrough", "math"]
    markdown = mistune.create_markdown(renderer=_Renderer(escape=True), plugins=plugins)
    markdown.inline.rules.remove("inline_math")
    markdown.inline.register("formula", FORMULA, _parse_formula, before="escape")
    markdown.inline.register("product", PRODUCT, _parse_product, before="emphasis")
    # "[1]: Breiman" would vanish, as the definition of a link.
    markdown.block.rules.remove("ref_link")
    return markdown


@cache
def _sanitiser() -> nh3.Cleaner:
    def own_pictures_only(tag: str, attribute: str, value: str) -> str | None:
        return value if attribute != "src" or re.fullmatch(r"picture/\w+", value) else None

    attributes = {tag: set(MATH_ATTRIBUTES.split()) for tag in MATH.split()}
    return nh3.Cleaner(
        tags=set(f"{PROSE} {TABLES} {MATH}".split()),
        attributes=attributes | {"img": {"src", "alt"}, "ol": {"start"}, "mspace": {"width"}},
        attribute_filter=own_pictures_only,
    )


def render(text: str) -> str:
    text = text.encode(errors="replace").decode()  # a notebook may hold half a character
    try:
        html = str(_markdown()(text))
    except RecursionError:
        html = f"<pre>{escape(text)}</pre>"
    return _sanitiser().clean(html)
