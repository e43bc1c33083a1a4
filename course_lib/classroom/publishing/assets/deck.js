// Each folded answer has a cue, an invisible fragment, and is open while that is shown. So a step
// forward opens it, a step back closes it, and the speaker's view and the room agree.
for (const slide of document.querySelectorAll(".slide-body")) {
  const cues = slide.querySelectorAll(".answer-cue");
  slide.querySelectorAll("details").forEach((answer, index) => {
    const cue = cues[index];
    if (!cue) return;
    const follow = () => (answer.open = !Reveal.isPrintView() && cue.matches(".present .visible"));
    for (const event of ["ready", "fragmentshown", "fragmenthidden", "slidechanged"]) Reveal.on(event, follow);
    answer.querySelector("summary")?.addEventListener("click", (event) => {
      event.preventDefault();
      event.currentTarget.blur();
      Reveal.navigateFragment(cue.dataset.fragmentIndex - answer.open);
    });
  });
}

// A slider that can play has a cue too.
for (const sliders of SLIDERS.filter(({ button }) => button)) {
  const cue = sliders.group.nextElementSibling.nextElementSibling;
  const onCue = (action) => (event) => sliders.keepsTime && event.fragments.includes(cue) && action();
  Reveal.on("fragmentshown", onCue(() => cue.matches(".current-fragment") && sliders.play({ restart: true })));
  Reveal.on("fragmenthidden", onCue(() => sliders.pause()));
  Reveal.on("slidechanged", () => sliders.keepsTime && sliders.pause());
  sliders.button.addEventListener("click", () => sliders.button.blur());
}

// Where no picture needs the room, code, tables, questions and algorithms grow for the back row.
function grow(slide) {
  const body = slide.querySelector(".slide-body:has(pre, table, details, .algorithm):not(:has(.picture))");
  if (!body) return;
  const fits = () => {
    const height = [...body.children].reduce((sum, block) => sum + block.offsetHeight + 26, 0);
    const isNarrow = (block) => block.scrollWidth <= block.clientWidth;
    const lines = [...body.querySelectorAll("pre code, pre.printed")];
    return height <= body.clientHeight && [body, ...lines].every(isNarrow);
  };
  // Measured with its answers open, so that nothing moves when they are shown.
  const folded = body.querySelectorAll("details:not([open])");
  for (const answer of folded) answer.open = true;
  body.classList.add("measuring");
  for (let percent = 140; percent >= 100; percent -= 5) {
    body.style.setProperty("--grow", percent / 100);
    if (fits()) break;
  }
  body.classList.remove("measuring");
  for (const answer of folded) answer.open = false;
}
const growShown = () => document.querySelectorAll("section.present, .pdf-page > section").forEach(grow);
for (const event of ["ready", "slidechanged", "pdf-ready"]) Reveal.on(event, growShown);
document.fonts.addEventListener("loadingdone", growShown);
growShown(); // reveal.js may have been ready before this script came

// The speaker's window lacks KaTeX's styles, so there a formula is left to the browser's MathML.
document.addEventListener("DOMContentLoaded", () => {
  for (const twin of document.querySelectorAll("aside.notes .katex-html")) twin.remove();
});
