// Fit the slide to the screen: the figure takes the room left, and text grows or shrinks around it.
import { hasTag } from "./slide.js";

const SMALLEST_TEXT = 60; // per cent
const LARGEST_TEXT = 124;
const SMALLEST_FIGURE = 0.65;
const LARGEST_FIGURE = 1.4;
const USUAL_FIGURE_HEIGHT = 450; // pixels

// An answer that was opened must be folded again for the next class.
export function foldAnswers(notebook) {
  for (const answer of notebook.node.querySelectorAll(".jp-Cell:not(.jp-deck-mod-onscreen) .jp-MarkdownOutput details")) {
    answer.open = false;
  }
}

// An editor's own width and cursor lag behind a change of size, so its lines are measured instead.
function overflows({ node }) {
  const input = node.querySelector(".jp-Cell-inputWrapper");
  const lines = input?.offsetHeight ? [...input.querySelectorAll(".cm-line")].filter((line) => line.offsetHeight) : [];
  const text = new Range();
  const isCut = (line) => {
    text.selectNodeContents(line);
    return text.getBoundingClientRect().width > line.closest(".cm-scroller").clientWidth - 8;
  };
  const outputs = [...node.querySelectorAll(".jp-OutputArea-output, .jp-MarkdownOutput")];
  return lines.some(isCut) || outputs.some((output) => output.scrollWidth > output.clientWidth + 1);
}

export function fit(notebook) {
  const cells = notebook.widgets.filter((cell) => cell.hasClass("jp-deck-mod-onscreen"));
  for (const cell of cells) cell.toggleClass("course-hide-code", hasTag(cell, "hide-code"));

  const unit = Math.min(innerWidth / 1280, innerHeight / 720);
  const within = (selector) => cells.flatMap((cell) => [...cell.node.querySelectorAll(selector)]);
  const figures = within(".jp-OutputArea img");
  // Never zero: a figure that is still being drawn must take up room, or nothing would fit the slide again.
  const heights = figures.map((image) => image.naturalHeight || USUAL_FIGURE_HEIGHT);
  const natural = unit * (figures.length ? Math.max(...heights) : USUAL_FIGURE_HEIGHT);
  const set = (name, pixels) => cells.forEach((cell) => cell.node.style.setProperty(name, `${pixels}px`));
  const spare = () => innerHeight - 64 * unit - cells.reduce((sum, cell) => sum + cell.node.offsetHeight, 0);

  // Measured with its answers open, so that nothing moves when they are shown.
  const folded = within(".jp-MarkdownOutput details:not([open])");
  for (const answer of folded) answer.open = true;
  set("--course-figure", SMALLEST_FIGURE * natural);
  const figuresWant = figures.length * (LARGEST_FIGURE - SMALLEST_FIGURE) * natural;
  function shrinkUntil(isNarrowEnough, largest) {
    for (let percent = largest; percent >= SMALLEST_TEXT; percent -= 4) {
      set("--course-px", (unit * percent) / 100);
      for (const cell of cells) cell.toggleClass("course-grown", percent > 100);
      if (spare() >= (percent > 100 ? figuresWant : 0) && isNarrowEnough()) break;
    }
  }
  shrinkUntil(() => !cells.some(overflows), within("h1").length ? 100 : LARGEST_TEXT);
  // What is too wide even in the smallest text must scroll anyway, so it may as well be readable.
  if (cells.some(overflows)) shrinkUntil(() => true, 100);
  const grown = SMALLEST_FIGURE * natural + Math.max(spare(), 0) / (figures.length || 1);
  set("--course-figure", Math.floor(Math.min(grown, LARGEST_FIGURE * natural)));
  for (const answer of folded) answer.open = false;
}
