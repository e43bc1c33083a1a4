"""Time the marking page in Chromium, on a generated class of 120 with formulas and pictures.

uv run python -m benchmarks.marking
"""

import json
import random
import statistics
import tempfile
import time
from pathlib import Path

from course_lib.classroom.exercises.notebook import PLACEHOLDER
from course_lib.classroom.grading.batch import grade_class
from course_lib.classroom.marks_folder.outputs import rewrite
from tests.marking.markers import serving
from tests.marking.samples import png
from tools.browser import chromium, watched_page

ROOT = Path(__file__).parents[1]
STUDENTS = 120
SENTENCES = [
    "With only ten rows, the sample stands in poorly for the population.",
    r"The bootstrap's variance is $\frac{n-1}{n}\,s^2$, so the interval is **too narrow**.",
    r"More resamples only reduce noise of order $1/\sqrt{B}$.",
    "We need more rows, and not a larger `n_resamples`.",
    r"$$\mathrm{se}^2 = \frac{1}{B-1}\sum_{b=1}^{B} (\hat\theta^*_b - \bar\theta^*)^2$$",
]
# From a key's press until the server has stored the change and the page has drawn its reply.
PRESS = """key => new Promise(done => {
  const start = performance.now(), saved = document.getElementById("saved");
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  const check = () => saved.textContent.includes("Saved")
    ? done(document.body.offsetHeight && performance.now() - start) : setTimeout(check);
  setTimeout(check);
})"""


def write_class(folder: Path) -> None:
    rng, picture = random.Random(0), png(300)
    folder.mkdir()
    for number in range(STUDENTS):
        notebook = json.loads((ROOT / "exercises" / "02_bootstrap.ipynb").read_bytes())
        for cell in notebook["cells"]:
            if PLACEHOLDER in (text := "".join(cell["source"])):
                cell["source"] = text.replace(PLACEHOLDER, "\n\n".join(rng.sample(SENTENCES, 3)))
                if number % 6 == 0:
                    cell["source"] += "\n\n![a](attachment:a.png)"
                    cell["attachments"] = {"a.png": {"image/png": picture}}
        path = folder / f"student_{1000 + number}_{9000 + number}_work.ipynb"
        path.write_text(json.dumps(notebook), encoding="utf-8")


def measure(marks: Path) -> None:
    with chromium() as browser:
        started = time.perf_counter()
        with serving(marks) as address, watched_page(browser, address) as (page, problems):
            page.goto(address)
            page.wait_for_selector("#lines .tick")
            print(f"Start the server and show an answer: {time.perf_counter() - started:.1f} s")
            times = [[page.evaluate(PRESS, key) for key in ("1", "Enter")] for _ in range(STUDENTS)]
            assert not problems and len(list((marks / "marking").iterdir())) == STUDENTS
    for what, each in zip(("Save a tick", "Next answer"), zip(*times, strict=True), strict=True):
        print(f"{what}: median {statistics.median(each):.0f} ms, longest {max(each):.0f} ms")
    started = time.process_time()
    rewrite(marks)
    print(f"Write the gradebook and feedback: {time.process_time() - started:.1f} s of CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_class(Path(scratch, "class"))
        grade_class(Path(scratch, "class"), Path(scratch, "marks"), ROOT / "solutions")
        measure(Path(scratch, "marks"))
