// Editing on a slide. Whatever was opened for it is closed again afterwards.
import { isCode, isTurn, slideCells } from "./slide.js";

export class Editing {
  #uncollapsed = new Set();

  constructor(notebook) {
    this.notebook = notebook;
  }

  // Never the text of a question, which would show the room its answer.
  begin({ hidden }) {
    const { notebook } = this;
    const shown = slideCells(notebook).filter((cell) => cell.hasClass("jp-deck-mod-visible"));
    const code = shown.filter(isCode);
    const isOnScreen = (each) => !each.inputHidden && each.node.querySelector(".jp-Cell-inputWrapper").offsetHeight;
    const text = shown.findLast(({ node }) => !node.querySelector("details"));
    const cell = hidden
      ? code.findLast((each) => !isOnScreen(each))
      : (code.find(isTurn) ?? code.findLast(isOnScreen) ?? code.at(-1) ?? text);
    if (!cell) return;
    if (cell.inputHidden) this.#uncollapsed.add(cell);
    notebook.activeCellIndex = notebook.widgets.indexOf(cell);
    cell.node.focus({ preventScroll: true }); // a notebook without the focus gives none to its editor
    notebook.mode = "edit";
  }

  tidy() {
    const { widgets, mode, activeCell } = this.notebook;
    for (const cell of widgets) {
      if (mode === "edit" && cell === activeCell) continue;
      if (cell.model.type === "markdown") cell.rendered = true;
      if (this.#uncollapsed.delete(cell)) cell.inputHidden = true;
    }
  }
}
