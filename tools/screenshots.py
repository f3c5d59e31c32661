"""Photograph a lesson in real JupyterLab, top to bottom: python -m tools.screenshots 01 OUT"""

import argparse
from pathlib import Path

from playwright.sync_api import Page

from tools.browser import iterate_slides, measure_overflow, open_lesson, run_all, set_theme
from tools.lessons import find_lesson


def capture_pages(page: Page, output_directory: Path, name: str) -> None:
    scroller = page.locator(".jp-NotebookPanel:visible .jp-WindowedPanel-outer")
    step = scroller.evaluate("e => e.clientHeight") - 60
    for i, top in enumerate(range(0, scroller.evaluate("e => e.scrollHeight") - step // 2, step)):
        scroller.evaluate("(e, top) => { e.scrollTop = top }", top)
        page.wait_for_timeout(400)
        scroller.screenshot(path=output_directory / f"{name}-{i:02}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("number")
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--unrun", action="store_true", help="show the stored still pictures")
    parser.add_argument("--slides", action="store_true", help="one picture a slide, at 1280x720")
    parser.add_argument("--width", type=int, default=1280, help="of the window, in pixels")
    options = parser.parse_args()
    lesson = find_lesson(options.number)
    with open_lesson(lesson, options.width, 720 if options.slides else 1900) as page:
        if options.dark:
            set_theme(page, "JupyterLab Dark")
        if not options.unrun:
            run_all(page)
        page.wait_for_timeout(1500)
        if not options.slides:
            return capture_pages(page, options.output_directory, options.number)
        for i in iterate_slides(page):
            page.screenshot(path=options.output_directory / f"{options.number}-slide-{i:02}.png")
            if extra := measure_overflow(page):
                print(f"Slide {i} of lesson {options.number} is {extra} pixels too big.")


if __name__ == "__main__":
    main()
