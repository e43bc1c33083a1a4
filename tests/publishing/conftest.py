import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_lib.classroom.errors import CourseError
from course_lib.classroom.publishing.toolchain import Toolchain

SETUP = """import numpy as np
from course_lib import plots

SEED = 0
x = np.linspace(0, 6, 30)"""
SLIDER = """def draw(waves, height):
    figure, ax = plots.figure(alt=f'{waves} "waves" <{height:.1f}> high, on {len(x)} points')
    ax.plot(x, height * np.sin(waves * x))
    return figure

plots.slider(draw, waves=[1, 2, 3], height=[0.1, 0.2], start={"height": 0.2})"""
CLICKER = """## Clicker: which is larger?

- **A.** $\\sqrt p$
- **B.** $p$

<details><summary>Answer</summary>

**B.** Roots of zucchini are smaller.

</details>"""
AWKWARD_PROSE = """Prose for the speaker, with {{< meta lang >}} and @nobody:
- a list with no blank line before it, and $x_i$

## A heading in the notes

---
title: not front matter
---"""

GROWING = """# Draw the rounds

def draw_round(rounds):
    return plots.figure(alt=f"After {rounds} of {top}", width=4, height=2)[0]

label = {"rounds": "the number of rounds of boosting that have been added so far"}
plots.slider(draw_round, rounds=[1, 2, 3], start=3, play=True, labels=label)"""
WORDS = r"""Friedman's regularisation of a random forest needs neighbours, and a
[**Gini index**](reference.ipynb#Gini-index), and
$\mathrm{a\,formula\,that\,has\,no\,place\,to\,break\,and\,is\,much\,wider\,than\,any\,phone}$."""
ALGORITHM = """## An algorithm

<div class="algorithm" style="border-top: 2px solid; border-bottom: 2px solid">

**Algorithm 3.1** *Bagging*

---

1. For $b = 1, \\dots, B$:
   1. Draw a bootstrap sample.
   2. Fit a tree to it.
2. Average the trees.

</div>"""
SOLUTION = """<details><summary>Solution</summary>

```python
double = 2 * 21
```

Twice as much.

</details>"""
TURN = """# What the turn expects
from course_lib.classroom.lecture import Turn

Turn("double", 42, hint="Add.")"""


def cell(new, slide_type, source, **metadata):
    return new(source, metadata={"slideshow": {"slide_type": slide_type}, **metadata})


@pytest.fixture(scope="module")
def small_course(tmp_path_factory):
    """A course folder with two short lectures that use every convention, not yet run."""
    text, code = new_markdown_cell, new_code_cell
    cells = [
        cell(text, "slide", "# Waves & <i>more</i>\n\nWhy?"),
        cell(code, "skip", SETUP),
        cell(text, "slide", "## Sliders move"),
        cell(text, "notes", AWKWARD_PROSE),
        cell(code, "", SLIDER, tags=["hide-code"]),
        cell(text, "slide", "## Code runs"),
        cell(code, "", "print(len(x), '<script>```')"),
        cell(text, "fragment", "A later thought"),
        cell(text, "slide", CLICKER),
        cell(text, "slide", "## Now practise\n\n[The exercise](../exercises/02_bootstrap.ipynb)"),
        cell(code, "skip", "x = None", tags=["claims"], jupyter={"source_hidden": True}),
    ]
    moving = [
        cell(text, "slide", "# Things that move\n\nHow?"),
        cell(code, "skip", f"# Set up <b>\n{SETUP}", tags=["hide-code"]),
        cell(text, "slide", "## A hidden cell draws"),
        cell(code, "", "top = 3  # a forest at random, and Friedman's code"),
        cell(code, "skip", "top = 10 * top"),
        cell(code, "", GROWING, tags=["hide-code"], jupyter={"source_hidden": True}),
        cell(text, "slide", "## Short code stays large"),
        cell(code, "", f"print({'1 + ' * 17}1)"),
        cell(code, "", f"wide = {'1 + ' * 60}1", tags=["hide-code"]),
        cell(text, "slide", "# Class 2: words\n\nAgain"),
        cell(text, "slide", ALGORITHM),
        cell(text, "notes", WORDS + "\n\nMore prose." * 40),
        cell(text, "slide", "## Your turn: double it\n\nWhat is twice 21?"),
        cell(code, "skip", TURN, tags=["hide-code"], jupyter={"source_hidden": True}),
        cell(code, "", "%%turn double\ndouble = ..."),
        cell(text, "", SOLUTION),
        cell(text, "slide", CLICKER),
        cell(text, "notes", "More prose.\n\n" * 40),
    ]
    terms = [
        text("# Reference\n\nSee [the index](#Gini-index)." + "\n\nA line." * 60),
        text(
            "## Glossary\n\n### G\n\n#### Gini index\n\nHow impure a node is." + "\n\nA line." * 60
        ),
    ]
    folder = tmp_path_factory.mktemp("a course é")
    (folder / "notebooks").mkdir()
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    for name, content in {"02_bootstrap": cells, "20_moving": moving, "reference": terms}.items():
        notebook = new_notebook(cells=content, metadata={"kernelspec": kernel})
        nbformat.write(notebook, folder / "notebooks" / f"{name}.ipynb")
    return folder


@pytest.fixture(scope="session")
def toolchain():
    try:
        return Toolchain.find()
    except CourseError:
        pytest.skip("needs Quarto and KaTeX on PATH")


@pytest.fixture(scope="module")
def browser():
    # One for each module: Playwright's event loop would be in the way of other tests' kernels.
    playwright = pytest.importorskip("playwright.sync_api")
    from tools.browser import chromium, find_chromium

    playwright.expect.set_options(timeout=60_000)  # for a busy machine
    if not find_chromium():
        pytest.skip("needs Chromium on PATH")
    with chromium() as opened:
        yield opened
