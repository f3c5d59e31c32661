// While a notebook is presented as slides, keys navigate the deck and cannot edit the notebook.
(() => {
  const CLICKER_COMMANDS = { PageDown: "deck:forward", PageUp: "deck:back" };
  const KEY_COMMANDS = {
    ArrowRight: "deck:forward", ArrowDown: "deck:forward", " ": "deck:forward",
    ArrowLeft: "deck:back", ArrowUp: "deck:back", ...CLICKER_COMMANDS,
  };
  const INPUT_SELECTOR = "textarea, select, input:not([type=checkbox]), [role=slider], [contenteditable=true]";
  const TABLE_SELECTOR = ".jp-OutputArea-output:has(table):not(:has(pre, .lm-explorer))";
  const PRESENTER_URL = new URL("presenter.html", document.currentScript.src);

  function getMoveCommand(event) {
    return event.key === " " && event.shiftKey ? "deck:back" : KEY_COMMANDS[event.key];
  }

  function cancelEvent(event) {
    event.stopImmediatePropagation();
    event.preventDefault();
  }

  // If the active cell is a speaker note or is skipped, the deck is blank and cannot navigate.
  function activateVisibleCell(notebook) {
    const getSlideType = (index) => notebook.widgets[index].model.getMetadata("slideshow")?.slide_type;
    let index = notebook.activeCellIndex;
    while (index > 0 && ["notes", "skip"].includes(getSlideType(index))) index -= 1;
    notebook.activeCellIndex = index;
  }

  // Enlarge the tables on the current slide, from 15 px to at most 22 px at 1280x720, while it fits.
  function fitTables(notebook) {
    const cells = [...notebook.node.querySelectorAll(".jp-deck-mod-onscreen")];
    const outputs = cells.flatMap((cell) => [...cell.querySelectorAll(TABLE_SELECTOR)]);
    if (!outputs.length) return;
    const screenScale = Math.max(1, Math.min(innerWidth / 1280, innerHeight / 720));
    for (let fontSize = 22; fontSize >= 15; fontSize -= 1) {
      notebook.node.style.setProperty("--lm-table-zoom", (screenScale * fontSize) / 15);
      const height = cells.at(-1).getBoundingClientRect().bottom - cells[0].getBoundingClientRect().top;
      const isTooWide = outputs.some((output) => output.scrollWidth > output.clientWidth + 1);
      if (height <= innerHeight - 40 && !isTooWide) break;
    }
  }

  function activate(app) {
    const getNotebook = () => {
      const panel = app.shell.currentWidget;
      return document.body.dataset.jpDeckMode && panel?.model?.cells ? panel.content : null;
    };
    // The interface of presenter.js. `revision` increases whenever the notebook's DOM changes.
    const deck = (window.lmcoreDeck = {
      getNotebook,
      getMoveCommand,
      executeMove: async (command) => getNotebook() && app.commands.execute(command),
      revision: 0,
    });

    let presenterWindow = null;
    function openPresenterWindow() {
      if (!presenterWindow || presenterWindow.closed) {
        presenterWindow = open(PRESENTER_URL, "lmcore-presenter", "popup,width=1200,height=750");
      }
      presenterWindow?.focus();
      presenterButton.textContent = presenterWindow ? "Presenter window" : "Allow pop-ups for the presenter window";
      presenterButton.blur(); // Otherwise Space would press it again, and not advance the slide.
    }
    const presenterButton = document.body.appendChild(document.createElement("button"));
    Object.assign(presenterButton, {
      className: "lm-presenter-button",
      textContent: "Presenter window",
      title: "Show the notes, the next slide and a clock (S)",
      onclick: openPresenterWindow,
    });

    const interceptEvents = (type, handleEvent) => addEventListener(type, (event) => {
      if (getNotebook() && !event.target.closest?.(".jp-Dialog")) handleEvent(event, event.target);
    }, true);
    interceptEvents("keydown", (event, target) => {
      const { key } = event;
      const isTyping = target.closest(".jp-OutputArea") && target.closest(INPUT_SELECTOR);
      const pressesControl = [" ", "Enter"].includes(key) && target.closest("button, a, [type=checkbox]");
      const isBrowserShortcut = event.ctrlKey || event.metaKey || ["Tab", "F11", "F12"].includes(key);
      if (key === "Escape") {
        cancelEvent(event);
        event.shiftKey ? app.commands.execute("deck:stop") : target.blur();
      } else if (!CLICKER_COMMANDS[key] && key !== "F5" && (pressesControl || isTyping)) {
        target.dataset.lmSuppressShortcuts = "true"; // The control gets the key, and JupyterLab does not.
      } else if (isBrowserShortcut) {
        event.stopImmediatePropagation();
      } else {
        cancelEvent(event); // This includes F5, which a clicker's "start" button sends.
        if (key.toLowerCase() === "s") openPresenterWindow();
        else if (getMoveCommand(event)) deck.executeMove(getMoveCommand(event));
      }
    });
    for (const type of ["dblclick", "contextmenu", "beforeinput", "paste", "cut", "drop"]) {
      interceptEvents(type, (event, target) => {
        if (!target.closest?.(".jp-OutputArea :is(input, textarea, .widget-readout)")) cancelEvent(event);
      });
    }

    let frameRequest = 0;
    function scheduleLayout() {
      deck.revision += 1;
      cancelAnimationFrame(frameRequest);
      frameRequest = requestAnimationFrame(() => getNotebook() && fitTables(getNotebook()));
    }
    function handleActiveCellChange(notebook) {
      queueMicrotask(() => getNotebook() === notebook && activateVisibleCell(notebook));
      scheduleLayout();
    }
    const contentObserver = new MutationObserver(scheduleLayout);
    const sizeObserver = new ResizeObserver(scheduleLayout);
    new MutationObserver(() => {
      contentObserver.disconnect();
      sizeObserver.disconnect();
      const notebook = getNotebook();
      if (!notebook) return;
      notebook.mode = "command";
      notebook.deselectAll();
      notebook.widgets.filter((cell) => cell.model.type === "markdown").forEach((cell) => (cell.rendered = true));
      activateVisibleCell(notebook);
      notebook.activeCellChanged.connect(handleActiveCellChange);
      contentObserver.observe(notebook.node, { childList: true, subtree: true });
      sizeObserver.observe(notebook.node);
      sizeObserver.observe(notebook.parent.node);
    }).observe(document.body, { attributeFilter: ["data-jp-deck-mode"] });
  }

  // This implements the module federation interface of a prebuilt extension, so it needs no bundler.
  const plugin = { id: "lmcore-slides:keys", autoStart: true, activate };
  (window._JUPYTERLAB ??= {})["lmcore-slides"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
