// A remote's start button sends F5 and Esc in turn, which would reload the deck and open its overview.
// These go by key code, which is all that the speaker's view passes on.
{
  const [SHIFT, ESC, F5] = [16, 27, 116];
  const menuAllows = Reveal.getConfig().keyboardCondition ?? (() => true);

  function keyboardCondition(event) {
    const isChord = event.ctrlKey || event.metaKey || event.altKey || event.keyCode === SHIFT;
    if (isChord || !(event.keyCode === F5 || Reveal.isPaused())) return menuAllows(event);
    event.preventDefault?.();
    Reveal.togglePause(false); // any key ends a black screen
    if (event.keyCode === F5 && !Reveal.isSpeakerNotes()) document.documentElement.requestFullscreen();
    return false;
  }
  Reveal.configure({ keyboardCondition });
  Reveal.addKeyBinding(ESC, () => {
    Reveal.toggleHelp(false);
    Reveal.toggleOverview(false);
  });
}

// reveal.js ignores keys while a slider has the focus.
for (const handle of document.querySelectorAll(".sliders input")) {
  handle.addEventListener("keydown", (event) => {
    if (["ArrowLeft", "ArrowRight", "Home", "End", "Tab"].includes(event.key)) return;
    event.preventDefault();
    handle.blur();
  });
}
