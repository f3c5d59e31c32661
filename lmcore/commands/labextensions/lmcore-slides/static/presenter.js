// The presenter window. It polls the deck's page, so either window can be reloaded.
const POLL_INTERVAL_MS = 200;
const select = (id) => document.getElementById(id);
const getDeck = () => window.opener?.lmcoreDeck;
const copiedStyles = new Map();
let startTime = Number(sessionStorage.lmcoreStartTime ??= Date.now());
let renderedState = null;

// Group the cell indices as jupyterlab-deck does. A notes cell belongs to the slide above it.
function groupSlides(notebook) {
  const slides = [];
  notebook.widgets.forEach((cell, index) => {
    const type = cell.model.getMetadata("slideshow")?.slide_type;
    if (type === "skip" || (type === "notes" && !slides.length)) return;
    if (["slide", "subslide"].includes(type) || !slides.length) slides.push({ cells: [], notes: [] });
    slides.at(-1)[type === "notes" ? "notes" : "cells"].push(index);
  });
  return slides;
}

// MathJax adds rules to its style sheet for each new glyph, so a sheet is copied again if it grows.
function copyStyles(sourceDocument) {
  const sheets = new Set(sourceDocument.styleSheets);
  for (const [sheet, copy] of copiedStyles) {
    if (sheets.has(sheet)) continue;
    copy.element.remove();
    copiedStyles.delete(sheet);
  }
  for (const sheet of sheets) {
    if (!copiedStyles.has(sheet)) {
      const element = document.createElement(sheet.href ? "link" : "style");
      if (sheet.href) Object.assign(element, { rel: "stylesheet", href: sheet.href, onload: fitPreviews });
      copiedStyles.set(sheet, { element: document.head.appendChild(element), ruleCount: 0 });
    }
    const copy = copiedStyles.get(sheet);
    if (!sheet.href && copy.ruleCount !== sheet.cssRules.length) {
      copy.element.textContent = [...sheet.cssRules].map((rule) => rule.cssText).join("\n");
      copy.ruleCount = sheet.cssRules.length;
    }
  }
}

// Copy a node that JupyterLab has rendered and sanitized, without its behaviour.
function copyNode(node) {
  const copy = document.importNode(node, true);
  copy.querySelectorAll("script, iframe, audio, video").forEach((element) => element.remove());
  for (const element of copy.querySelectorAll("*")) {
    for (const name of element.getAttributeNames()) {
      if (name.startsWith("on")) element.removeAttribute(name);
    }
  }
  const menus = node.querySelectorAll("select");
  copy.querySelectorAll("select").forEach((menu, index) => (menu.selectedIndex = menus[index].selectedIndex));
  return copy;
}

function copyCell(cell) {
  const container = document.createElement("div");
  const content = cell.node.querySelector(".jp-MarkdownOutput, .jp-OutputArea");
  if (!content || (cell.model.type === "code" && !content.querySelector(".lm-explorer, .highlight"))) {
    const source = container.appendChild(document.createElement("pre"));
    source.className = "source";
    source.textContent = cell.model.sharedModel.getSource();
  }
  if (content) container.append(copyNode(content));
  return container;
}

function renderPreview(id, notebook, slide, isRevealed) {
  select(id).replaceChildren();
  if (!slide) return;
  const content = select(id).appendChild(document.createElement("div"));
  for (const cell of slide.cells.map((index) => notebook.widgets[index])) {
    content.appendChild(copyCell(cell)).classList.toggle("unrevealed", !isRevealed(cell));
  }
}

function fitPreviews() {
  for (const content of document.querySelectorAll(".preview > div")) {
    const { clientWidth, clientHeight } = content.parentNode;
    content.style.zoom = 1;
    content.style.zoom = Math.min((clientWidth - 24) / content.scrollWidth, (clientHeight - 24) / content.scrollHeight);
  }
}

function renderSlides(notebook) {
  const slides = groupSlides(notebook);
  const index = Math.max(0, slides.findLastIndex(({ cells }) => cells[0] <= notebook.activeCellIndex));
  const position = `Slide ${index + 1} of ${slides.length}`;
  const scrollTop = select("position").value === position ? select("notes").scrollTop : 0;
  select("position").value = position;
  copyStyles(notebook.node.ownerDocument);
  renderPreview("current", notebook, slides[index], (cell) => cell.hasClass("jp-deck-mod-visible"));
  renderPreview("next", notebook, slides[index + 1], () => true);
  select("notes").replaceChildren(...(slides[index]?.notes ?? []).map((i) => copyCell(notebook.widgets[i])));
  select("notes").scrollTop = scrollTop;
  fitPreviews();
}

function refreshWindow() {
  const seconds = Math.floor((Date.now() - startTime) / 1000);
  select("elapsed").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  select("clock").textContent = new Date().toLocaleTimeString([], { timeStyle: "short" });
  const notebook = getDeck()?.getNotebook();
  document.querySelector("main").hidden = !notebook;
  if (!notebook) {
    select("position").value = "No deck is being presented. Start one in JupyterLab.";
    renderedState = null;
    return;
  }
  const state = [notebook.id, notebook.activeCellIndex, getDeck().revision].join();
  if (state !== renderedState) renderSlides(notebook);
  renderedState = state;
}

function moveDeck(command) {
  getDeck()?.executeMove(command).then(refreshWindow);
}

select("back").onclick = () => moveDeck("deck:back");
select("forward").onclick = () => moveDeck("deck:forward");
select("reset").onclick = () => (sessionStorage.lmcoreStartTime = startTime = Date.now());
// A clicked button does not take the focus, or the next Space would press it again.
document.querySelector("header").onmousedown = (event) => event.preventDefault();
addEventListener("keydown", (event) => {
  const pressesButton = event.key === " " && event.target.closest("button");
  const scrollsNotes = ["ArrowUp", "ArrowDown"].includes(event.key) && event.target === select("notes");
  if (pressesButton || scrollsNotes || event.ctrlKey || event.metaKey || event.altKey) return;
  const command = getDeck()?.getMoveCommand(event);
  if (command || event.key === "F5") event.preventDefault();
  if (command) moveDeck(command);
});
// A link would replace this page, so it opens in another tab.
select("notes").onclick = ({ target }) => target.closest("a")?.setAttribute("target", "_blank");
addEventListener("resize", fitPreviews);
setInterval(refreshWindow, POLL_INTERVAL_MS);
refreshWindow();
