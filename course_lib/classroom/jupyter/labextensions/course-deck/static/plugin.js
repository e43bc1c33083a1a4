// Additions to jupyterlab-deck. All but the sliders' act only while a notebook is being presented.
import { Editing } from "./editing.js";
import { fit, foldAnswers } from "./fit.js";
import { lightUp, onKey } from "./keys.js";
import { Place } from "./place.js";
import { Running } from "./running.js";
import { retireSliders } from "./sliders.js";
import { leaveHiddenCell, stopPlayersOffScreen } from "./steps.js";

export const plugin = ({ INotebookTracker, NotebookActions }) => ({
  id: "course-deck:plugin",
  autoStart: true,
  requires: [INotebookTracker],
  activate(app, tracker) {
    const href = new URL("deck.css", import.meta.url);
    document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href }));
    addEventListener("pointerdown", lightUp, true);
    tracker.widgetAdded.connect((_, panel) => enhance(panel, new Running(panel, NotebookActions)));
  },
});

function enhance(panel, running) {
  const notebook = panel.content;
  const [editing, place] = [new Editing(notebook), new Place(panel)];
  const presenting = () => panel.hasClass("jp-Deck") && panel.isVisible;

  let frame;
  let wasPresenting = false;
  function refresh() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => {
      if (panel.isDisposed) return;
      if (presenting()) {
        place.keep();
        leaveHiddenCell(notebook);
        editing.tidy();
        foldAnswers(notebook);
        stopPlayersOffScreen(notebook);
        running.showButton();
        fit(notebook);
        wasPresenting = true;
      } else if (wasPresenting && panel.isVisible) {
        editing.tidy();
        place.leave();
        wasPresenting = false;
      }
    });
  }
  const sizes = new ResizeObserver(refresh);
  sizes.observe(panel.node);
  sizes.observe(notebook.viewportNode);
  notebook.activeCellChanged.connect(refresh);
  notebook.stateChanged.connect(refresh);
  panel.context.ready.then(refresh);
  new MutationObserver(refresh).observe(panel.node, { attributeFilter: ["class"] });

  // JupyterLab shows the source on a double click, but does not count that as editing.
  // On the panel, so that this always comes after the notebook's own listener.
  panel.node.addEventListener("dblclick", () => {
    if (presenting() && notebook.activeCell.rendered === false) notebook.mode = "edit";
  });

  function kernelLost() {
    running.forget();
    retireSliders(notebook);
  }
  const { sessionContext } = panel;
  sessionContext.kernelChanged.connect(() => panel.isDisposed || kernelLost());
  sessionContext.statusChanged.connect((_, status) => /restarting|dead/.test(status) && kernelLost());

  // Caught on the way down, before JupyterLab, an editor or a slider can take the key.
  const listener = (event) => presenting() && onKey(event, notebook, running, editing);
  addEventListener("keydown", listener, true);
  panel.disposed.connect(() => {
    removeEventListener("keydown", listener, true);
    sizes.disconnect();
  });
}
