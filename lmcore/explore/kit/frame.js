// Runs once an explorer is on the page, with `this` inside it.
const box = this.closest(".lm-explorer");
if (!box || box.hasAttribute("tabindex")) return;

// No key but Save is a notebook command in here, even after a click on a picture or a slider.
box.tabIndex = -1;
box.addEventListener("keydown", (event) => event.stopPropagation());
// JupyterLab ignores shortcuts from a widget's text box, so Save is dispatched again from outside.
box.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.key.toLowerCase() !== "s") return;
  event.preventDefault();
  event.stopPropagation();
  document.body.dispatchEvent(new KeyboardEvent("keydown", event));
}, true);
box.addEventListener("pointerup", () => {
  if (!box.contains(document.activeElement)) box.focus({ preventScroll: true });
}, true);

// A box that is typed at the end gets the focus back, and Tab does not select its text.
const appended = () => box.querySelector(".lm-append input");
function resume(input) {
  input?.focus();
  input?.setSelectionRange(input.value.length, input.value.length);
}
let tabbing = false;
for (const type of ["keydown", "keyup"]) {
  window.addEventListener(type, ({ key }) => (tabbing = key === "Tab" && type === "keydown"), true);
}
box.addEventListener("focusin", ({ target }) => tabbing && target === appended() && resume(target));
box.addEventListener("click", ({ target }) => {
  if (target.closest("button")) resume(appended());
  // The kernel never hears of a file that is too big to send, so the last result goes now.
  if (target.closest(".widget-upload")) box.toggleAttribute("data-waiting", true);
});

// The picture shrinks to fit a narrow window, and grows to fill a slide. On a slide it never
// grows back, or it would change size at each step.
let fitted = {};
function fit() {
  const picture = box.querySelector(":scope > .lm-picture > .widget-html-content");
  const slide = box.closest(".jp-Deck .jp-deck-mod-onscreen");
  const room = picture?.parentNode.getBoundingClientRect();
  if (!room?.width) return void (fitted = {});
  const first = slide?.parentNode.querySelector(".jp-deck-mod-onscreen").getBoundingClientRect();
  const across = room.width - (slide ? 16 : 0); // the deck's arrows are in the corner
  const zoomFor = (width) => {
    picture.style.cssText = slide ? `flex: none; width: fit-content; max-width: ${width}px` : "";
    const tallest = slide ? (innerHeight - (room.top - first.top) - 44) / picture.scrollHeight : 1;
    const spare = picture.scrollWidth > picture.clientWidth ? 0.99 : 1;
    return Math.min((spare * across) / picture.scrollWidth, tallest, slide ? innerWidth / 720 : 1);
  };
  const space = [room.width, innerHeight, Boolean(slide)].join();
  if (!slide || fitted.space !== space) {
    const width = (slide ? [820, 1000, 1240] : [0]).reduce((a, b) => (zoomFor(b) > 1.05 * zoomFor(a) ? b : a));
    fitted = { space, width, zoom: Infinity };
  }
  const zoom = Math.max(0.5, zoomFor(fitted.width));
  // Only a picture that had to shrink to small type grows back.
  fitted.zoom = Math.min(zoom, Math.max(fitted.zoom, 1.1));
  picture.style.zoom = fitted.zoom;
}

// ipywidgets leaves these without names for a screen reader.
function name() {
  for (const handle of box.querySelectorAll("[role=slider]:not([aria-label])")) {
    handle.ariaLabel = handle.closest(".widget-slider")?.querySelector("label").textContent;
  }
  box.querySelectorAll(".widget-play button").forEach((button, i) => {
    button.ariaLabel = button.title = ["Play or pause", "Stop", "Repeat"][i % 3];
  });
}

new ResizeObserver(() => requestAnimationFrame(fit)).observe(box);
const cell = box.closest(".jp-Cell");
if (cell) new MutationObserver(fit).observe(cell, { attributeFilter: ["class"] });
new MutationObserver((changes) => {
  if (changes.some(({ target }) => target.closest?.(".lm-result"))) box.removeAttribute("data-waiting");
  name();
  fit();
}).observe(box, { childList: true, subtree: true });
name();
