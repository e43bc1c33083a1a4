// Outside an editor, JupyterLab's shortcuts would add, move and delete cells, so few get through.
import { step } from "./steps.js";

const REMOTE_KEYS = { PageDown: 1, PageUp: -1 };
const STEP_KEYS = { ...REMOTE_KEYS, ArrowRight: 1, ArrowDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1 };
const SLIDER_KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End"];
const BLACK_KEYS = ["b", "B", "."];
const KERNEL_KEYS = ["i", "0"]; // twice: interrupt, restart
const BLACK = "course-black";

export const lightUp = () => document.body.classList.remove(BLACK);

export function onKey(event, notebook, running, editing) {
  const { key, target, shiftKey } = event;
  if (target.closest(".jp-Dialog, .lm-Menu, .lm-CommandPalette")) return;
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  const isTyping = target.closest("input, textarea, select, .cm-content, .widget-readout");
  const isPressable = target.closest("button, summary, a[href]");
  const take = (action) => {
    event.preventDefault();
    event.stopImmediatePropagation();
    action();
  };

  if (document.body.classList.contains(BLACK) && !isChord && key !== "Shift") return take(lightUp);
  if (key === "Enter" && (shiftKey || isChord)) return take(() => running.runSlide());
  if (key in REMOTE_KEYS && !isChord) return take(() => step(notebook, REMOTE_KEYS[key]));
  if (key === "F5" && !isChord) return take(() => {}); // a remote's start button, and a browser's reload
  if (isTyping) return;

  if (isChord) {
    const savesOrOpensPalette = key.toLowerCase() === (shiftKey ? "c" : "s");
    if (savesOrOpensPalette) return;
  } else if (BLACK_KEYS.includes(key)) {
    return take(() => document.body.classList.add(BLACK));
  } else if (KERNEL_KEYS.includes(key) && !notebook.node.contains(target)) {
    // JupyterLab hears these only from a cell, and a reload or the Run button takes the focus away.
    return take(() => {
      const { node } = notebook.activeCell;
      node.focus({ preventScroll: true });
      node.dispatchEvent(new KeyboardEvent("keydown", event));
    });
  } else if (KERNEL_KEYS.includes(key) || (target.role === "slider" && SLIDER_KEYS.includes(key))) {
    return;
  } else if (!(isPressable && ["Enter", " "].includes(key))) {
    if (key in STEP_KEYS) return take(() => step(notebook, shiftKey ? -1 : STEP_KEYS[key]));
    if (["Enter", "h", "H"].includes(key)) return take(() => editing.begin({ hidden: key !== "Enter" }));
  }
  event.stopImmediatePropagation(); // the browser still acts on it: F11, zoom, copy
}
