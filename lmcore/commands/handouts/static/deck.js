// Starts reveal.js, and scales each slide's content to fit.
"use strict";
{
  const WIDTH = 1280;
  const HEIGHT = 720;
  const MAX_PICTURE_ZOOM = 1.6;
  const root = document.documentElement;

  function setTheme(mode) {
    const isDark = mode === "dark" || (mode !== "light" && matchMedia("(prefers-color-scheme: dark)").matches);
    root.dataset.theme = isDark ? "dark" : "light";
  }

  // Return the largest zoom, up to `maxZoom`, at which `element` leaves its slide within bounds.
  function fitElement(element, slide, maxZoom) {
    const content = slide.firstElementChild;
    const scrollers = content.querySelectorAll(".lm-output, .lm-picture, pre, table, mjx-container[display]");
    const isOverflowing = () =>
      content.getBoundingClientRect().height > (slide.getBoundingClientRect().width / WIDTH) * (HEIGHT - 70) ||
      [...scrollers].some((scroller) => scroller.scrollWidth > scroller.clientWidth + 2);
    let zoom = maxZoom;
    for (element.style.zoom = zoom; zoom > 0.3 && isOverflowing(); element.style.zoom = zoom) zoom *= 0.95;
    return zoom;
  }

  function fitSlide(slide) {
    const picture = slide.querySelector(".lm-picture");
    slide.classList.add("lm-measuring");
    if (picture && slide.querySelectorAll(".lm-output, .lm-markdown").length === 1) {
      // A picture grows back only from small type, or it would change size at each step.
      const previousZoom = Number(picture.style.zoom) || MAX_PICTURE_ZOOM;
      fitElement(picture, slide, Math.max(previousZoom, 1));
    } else {
      fitElement(slide.firstElementChild, slide, 1);
    }
    slide.classList.remove("lm-measuring");
  }

  const slides = [...document.querySelectorAll(".slides > section")];
  for (const image of document.images) image.loading = "eager";
  setTheme(localStorage.getItem("mode"));
  Reveal.initialize({
    width: WIDTH,
    height: HEIGHT,
    margin: 0,
    maxScale: 6,
    center: false,
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    navigationMode: "linear",
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    pdfMaxPagesPerSlide: 1,
    plugins: window.RevealNotes ? [RevealNotes] : [],
  });
  addEventListener("load", () => slides.forEach(fitSlide));
  document.addEventListener("lm-frame", ({ target }) => fitSlide(target.closest(".slides section")));

  // An explorer keeps every key until Esc, except the page keys that a clicker sends.
  for (const explorer of document.querySelectorAll(".lm-recorded")) {
    explorer.dataset.preventSwipe = "";
    explorer.addEventListener("keydown", (event) => {
      const isPageKey = ["PageDown", "PageUp"].includes(event.key);
      if (isPageKey || event.key === "Escape") event.target.blur();
      if (isPageKey) event.preventDefault();
      else if (event.target !== explorer) event.stopPropagation();
    });
  }

  // The class turns off reveal.js's style sheet for paper, so that deck.css prints a slide a page.
  let screenTheme;
  addEventListener("beforeprint", () => {
    screenTheme = root.dataset.theme;
    setTheme("light");
    root.classList.add("print-pdf");
  });
  addEventListener("afterprint", () => {
    setTheme(screenTheme);
    root.classList.toggle("print-pdf", Reveal.isPrintView());
  });

  const commands = {
    "lm-print": () => print(),
    "lm-speaker": () => Reveal.getPlugin("notes").open(),
    "lm-theme"() {
      setTheme(root.dataset.theme === "dark" ? "light" : "dark");
      localStorage.setItem("mode", root.dataset.theme);
    },
  };
  document.querySelector(".lm-deck-links").addEventListener("click", ({ target }) => {
    commands[target.id]?.();
    target.blur();
  });
}
