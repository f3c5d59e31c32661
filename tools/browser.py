"""Open a lesson in real JupyterLab, in the system's Chromium, on a scratch copy."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), ""
)
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
_PANEL = "jupyterapp.shell.currentWidget"


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for_port(port: int, server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise RuntimeError("The server did not start.")


@contextmanager
def open_browser(width: int = 1280, height: int = 720) -> Iterator[Page]:
    """A page in Chromium, or in the system's Firefox if LMCORE_BROWSER is "firefox"."""
    with sync_playwright() as playwright:
        if os.environ.get("LMCORE_BROWSER") == "firefox":
            program = playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
        else:
            program = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        page = program.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(120_000)
        yield page


@dataclass
class Server:
    """`lmcore lab`, running on a scratch copy of the course."""

    directory: Path
    port: int
    token: str

    def open(self, page: Page, name: str) -> None:
        """Show this notebook alone, not yet run."""
        address = f"http://127.0.0.1:{self.port}/lab/workspaces/{secrets.token_hex(4)}"
        page.goto(f"{address}/tree/{name}?token={self.token}")
        wait_for_kernel(page)


@contextmanager
def run_jupyterlab() -> Iterator[Server]:
    port, token = find_free_port(), secrets.token_hex()
    with tempfile.TemporaryDirectory() as home:
        isolated_variables = [
            "XDG_CONFIG_HOME",
            "JUPYTER_DATA_DIR",
            "JUPYTER_RUNTIME_DIR",
            "IPYTHONDIR",
        ]
        env = (
            os.environ
            | {name: f"{home}/{name}" for name in isolated_variables}
            | {"JUPYTER_TOKEN": token}
        )
        start = [sys.executable, "-m", "lmcore", "lab", f"{home}/course", "--no-browser"]
        start += [f"--port={port}", "--expose-app-in-browser", "--log-level=ERROR"]
        with subprocess.Popen(
            start, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            try:
                wait_for_port(port, process)
                yield Server(Path(home, "course"), port, token)
            finally:
                process.terminate()


@contextmanager
def open_lesson(lesson: Path, width: int = 1280, height: int = 720) -> Iterator[Page]:
    """A page with the lesson open, not yet run, as `lmcore lab` serves it."""
    with run_jupyterlab() as running_server, open_browser(width, height) as page:
        running_server.open(page, lesson.name)
        yield page


def wait_for_kernel(page: Page) -> None:
    page.wait_for_function(
        f"window.{_PANEL.replace('.', '?.')}?.sessionContext?.kernelDisplayStatus == 'idle'"
    )


def run_command(page: Page, name: str, **arguments: object) -> None:
    """Run one of JupyterLab's commands, and wait for it."""
    page.evaluate(
        "async ([n, a]) => { await jupyterapp.commands.execute(n, a) }", [name, arguments]
    )


def set_theme(page: Page, theme: str) -> None:
    run_command(page, "apputils:change-theme", theme=theme)
    page.locator(f"body[data-jp-theme-name='{theme}']").wait_for(state="attached")
    page.locator("#jupyterlab-splash").wait_for(state="detached")


def edit_cell(page: Page, cell: int, text: str) -> None:
    page.evaluate(f"text => {_PANEL}.model.cells.get({cell}).sharedModel.setSource(text)", text)


def close_notebook(page: Page) -> None:
    """End any slide show, save the notebook, and shut its kernel down."""
    run_command(page, "deck:stop")
    run_command(page, "docmanager:save")
    page.evaluate("() => jupyterapp.serviceManager.sessions.shutdownAll()")


def show_all(page: Page) -> None:
    """Keep every cell in the page, however far it is from view."""
    # JupyterLab draws cells when idle. A change of mode would leave the rest undrawn for good.
    page.wait_for_function(
        f"() => {{ const n = {_PANEL}.content; return n.notebookConfig.windowingMode == 'full' "
        "|| n.widgets.every(cell => !cell.isPlaceholder()) }"
    )
    page.evaluate(
        f"() => {{ const n = {_PANEL}.content; "
        "n.notebookConfig = {...n.notebookConfig, windowingMode: 'none'} }"
    )


def run_all(page: Page) -> None:
    show_all(page)
    run_command(page, "notebook:run-all-cells")
    wait_for_kernel(page)
    page.wait_for_function("!document.body.innerText.includes('Loading widget')")


def find_explorer(page: Page, title: str) -> Locator:
    """The first live explorer whose text includes ``title``, scrolled into view."""
    locator = page.locator(".lm-explorer", has_text=title).first
    locator.scroll_into_view_if_needed()
    return locator


def start_deck(page: Page, cell: int = 0) -> None:
    page.evaluate(f"() => {{ {_PANEL}.content.activeCellIndex = {cell} }}")
    run_command(page, "deck:start")
    page.locator(".jp-Deck .jp-deck-mod-visible").first.wait_for()


def wait_for_cell(page: Page, cell: int) -> None:
    page.wait_for_function(f"{_PANEL}.content.activeCellIndex == {cell}", timeout=30_000)


def get_cell_sources(page: Page) -> list[list[str]]:
    """Each cell's type and text, as they would be saved."""
    return page.evaluate(f"{_PANEL}.model.toJSON().cells.map(c => [c.cell_type, c.source])")


def wait_for_paint(page: Page) -> None:
    """Wait until the page has been laid out, and each explorer has fitted its picture."""
    page.evaluate(
        "async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame) }"
    )


def iterate_slides(page: Page, key: str = "PageDown") -> Iterator[int]:
    """Go through the deck as a clicker would, and stop on each slide once all of it is shown."""
    slide_types = page.evaluate(
        f"[...{_PANEL}.model.cells].map(cell => cell.getMetadata('slideshow').slide_type)"
    )
    visible_indices = [
        i for i, slide_type in enumerate(slide_types) if slide_type in ("slide", "fragment")
    ]
    start_deck(page)
    for cell, next_index in zip(visible_indices, [*visible_indices[1:], 0]):
        if cell:
            page.keyboard.press(key)
        wait_for_cell(page, cell)
        if slide_types[next_index] == "slide":
            wait_for_paint(page)
            yield slide_types[: cell + 1].count("slide")


def find_illegible_outputs(page: Page) -> list[str]:
    """What is cut off, broken across lines or shrunk too far in the notebook's outputs."""
    wait_for_paint(page)
    return page.evaluate(
        """() => [...document.querySelectorAll('.jp-OutputArea-output')].flatMap(output => {
            output.scrollIntoView();
            const faults = new Set(), edge = output.getBoundingClientRect().right + 2;
            const texts = document.createTreeWalker(output, NodeFilter.SHOW_TEXT);
            for (let text, range = new Range(); text = texts.nextNode(); ) {
                const parent = text.parentElement;
                if (parent.closest('pre, style, select, button, label')) continue;
                range.selectNode(text);
                if (range.getBoundingClientRect().right > edge) faults.add('is cut off');
                if (parent.currentCSSZoom < 0.65) faults.add('is too small');
                for (const number of text.data.matchAll(/\\d[\\d,.]*(e-)?\\d+%?/g)) {
                    range.setStart(text, number.index);
                    range.setEnd(text, number.index + number[0].length);
                    if (range.getClientRects().length > 1) faults.add('breaks a number');
                }
            }
            return [...faults].map(fault => `${output.innerText.trim().slice(0, 40)}: ${fault}`);
        })"""
    )


def find_accessibility_faults(page: Page, axe: str) -> list[str]:
    """What axe-core, given the path of its script, finds wrong with the explorers."""
    page.evaluate(Path(axe).read_text(encoding="utf-8") + ";null")
    return page.evaluate(
        """async () => (await axe.run('.lm-explorer', {resultTypes: ['violations']})).violations
            .flatMap(fault => fault.nodes.map(node => `${fault.id}: ${node.html.slice(0, 200)}`))"""
    )


def measure_overflow(page: Page) -> int:
    """By how many pixels the slide on show is too tall or too wide for the window."""
    return page.evaluate(
        """() => {
            const cells = [...document.querySelectorAll('.jp-Cell.jp-deck-mod-visible')];
            if (!cells.length) throw new Error('No slide is on show.');
            const boxes = cells.map(cell => cell.getBoundingClientRect());
            const tall = boxes.at(-1).bottom - Math.min(boxes[0].top, 0) - innerHeight;
            const scrollers = '.jp-OutputArea-output, .cm-scroller';
            const parts = cells.flatMap(cell => [...cell.querySelectorAll(scrollers)]);
            const wide = parts.map(part => part.scrollWidth - part.clientWidth - 2);
            return Math.ceil(Math.max(0, tall, ...wide));
        }"""
    )
