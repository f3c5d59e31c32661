"""Each lesson in real JupyterLab: in a narrow window in both themes, and then as slides.

LMCORE_AXE names the file axe.min.js, from npm's axe-core, to check accessibility too.
"""

import os

import pytest

from tools.lessons import LESSONS

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)
def test_lesson_outputs_are_legible_and_slides_fit(browser, server, page, lesson):
    requests, faults = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 1024, "height": 720})
    server.open(page, lesson.name)
    assert page.locator(".jp-FileBrowser").is_visible()
    browser.run_all(page)
    assert page.locator(".lm-explorer").count() >= 3
    faults += browser.find_illegible_outputs(page)
    for theme in ["JupyterLab Dark", "JupyterLab Light"] if "LMCORE_AXE" in os.environ else []:
        browser.set_theme(page, theme)
        faults += browser.find_accessibility_faults(page, os.environ["LMCORE_AXE"])

    page.set_viewport_size({"width": 1280, "height": 720})
    for number in browser.iterate_slides(page):
        if extra := browser.measure_overflow(page):
            faults.append(f"Slide {number} is {extra} pixels too big.")
        for picture in page.locator(".jp-deck-mod-visible .lm-picture > div").all():
            if (zoom := picture.evaluate("picture => picture.currentCSSZoom")) < 0.9:
                faults.append(f"The picture on slide {number} shrinks to {zoom:.0%}.")
    browser.close_notebook(page)
    assert not faults
    local = ("http://127.0.0.1", "data:", "blob:")
    assert not [url for url in requests if not url.startswith(local)]
