"""The website and its decks, in Chromium with the network blocked.

Building the site runs every lesson, so one test makes all the checks on one build.
"""

import io
from itertools import product
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import ipywidgets as widgets
import pypdf
import pytest

from lmcore.commands.handouts.website import write_website
from lmcore.explore import hmm
from lmcore.explore.kit import Explorer
from tools.lessons import LESSONS, run_lesson_cells

pytestmark = pytest.mark.browser
VITERBI_LESSON = "09_hmm_viterbi"


def wait_for_picture(page, expected):
    """Wait until the focused explorer shows exactly the HTML that the notebook's explorer has."""
    page.wait_for_function(
        """expected => document.activeElement.closest(".lm-recorded").lastElementChild.innerHTML
            === Object.assign(document.createElement("div"), { innerHTML: expected }).innerHTML""",
        arg=str(expected),
        polling=20,
    )


def locate_explorer(page, explorer):
    titles = page.locator(".lm-explorer-output > :first-child").all_text_contents()
    output = page.locator(".lm-explorer-output").nth(titles.index(explorer.title))
    return output.locator(".lm-recorded")


def find_slider(lesson):
    """Run `lesson` until an explorer has a slider that changes its picture. Return its frames."""
    slider_types = widgets.IntSlider | widgets.FloatSlider | widgets.SelectionSlider
    for explorer in run_lesson_cells(lesson):
        for name, control in explorer.controls.items() if isinstance(explorer, Explorer) else []:
            if not isinstance(control, slider_types) or name in explorer.slow:
                continue
            is_scale = isinstance(control, widgets.SelectionSlider)
            ends = (
                [control.options[0][1], control.options[-1][1]]
                if is_scale
                else [control.min, control.max]
            )
            pictures = {}
            for key, value in zip(["Home", "End"], ends):
                if control.value != value:
                    control.value = value
                    pictures[key] = explorer.picture
            if len(set(pictures.values())) == len(pictures) > 0:
                return explorer, name, pictures
    raise AssertionError(f"{lesson.name} has no slider.")


def check_viterbi_stepper(page):
    stepper = hmm.viterbi_on_janet()
    locator = locate_explorer(page, stepper)
    locator.locator("[data-move=First]").click()
    locator.locator("[data-move=Next]").focus()
    for step in range(1, stepper.controls["step"].max + 1):
        stepper.set(step=step)
        wait_for_picture(page, stepper.picture)
        page.keyboard.press("Enter")
    for name in stepper.presets:
        stepper.preset(name)
        locator.locator("[data-preset]", has_text=name).press("Space")
        wait_for_picture(page, stepper.picture)


def check_search(page, site):
    """Search from one lesson, and follow the glossary to the Viterbi lesson."""
    page.goto((site / "01_zipf.html").as_uri())
    page.locator(".search-button__button:visible").first.click()
    page.keyboard.type("backpointer")
    page.locator(f"#search-results a[href*='{VITERBI_LESSON}']").first.wait_for()
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html?*")
    page.locator("#search-results a[href*='glossary']").first.click()
    page.locator(f"article a[href*='{VITERBI_LESSON}.html#The-Viterbi']").first.click()
    page.wait_for_function("document.querySelector(':target')?.id === 'The-Viterbi-algorithm'")


def check_fallback_to_defaults(page, site):
    page.goto((site / f"{VITERBI_LESSON}.html").as_uri())
    explorer = page.locator(".lm-recorded:has([data-name=seed])").first
    first, second = (explorer.locator("input[type=range]").nth(index) for index in (0, 1))
    default = first.input_value()
    first.press("Home")
    second.press("Home")
    explorer.get_by_role("status").filter(has_text="Back to the default").wait_for()
    assert (first.input_value(), second.input_value()) == (default, "0")


def check_deck(page, site):
    page.goto((site / f"{VITERBI_LESSON}.slides.html").as_uri())
    locator = locate_explorer(page, hmm.viterbi_on_janet())
    index = locator.evaluate("element => Reveal.getIndices(element.closest('section')).h")
    page.evaluate("index => Reveal.slide(index)", index)
    check_viterbi_stepper(page)
    slider = locator.locator("input[type=range]")
    step = int(slider.input_value())
    slider.press("ArrowLeft")
    assert (int(slider.input_value()), page.evaluate("Reveal.getIndices().h")) == (step - 1, index)
    slider.press("PageDown")
    assert page.evaluate("Reveal.getIndices().h") == index + 1


def check_deck_pdf_and_notes(page, site):
    page.goto((site / f"{VITERBI_LESSON}.slides.html").as_uri())
    pdf = pypdf.PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True)))
    assert len(pdf.pages) == page.evaluate("Reveal.getTotalSlides()")
    assert "Hidden Markov models" in pdf.pages[0].extract_text()
    assert not any("Ask:" in pdf_page.extract_text() for pdf_page in pdf.pages)
    page.evaluate("Reveal.slide(Reveal.getSlides().findIndex(s => s.querySelector('.notes')))")
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    popup.value.locator(".speaker-controls-notes", has_text="Ask:").wait_for()
    popup.value.close()


def measure_first_view(page, path):
    """Return the URLs that opening `path` requests, and the total size of those files."""
    urls = set()

    def record_request(request):
        urls.add(request.url)

    page.on("request", record_request)
    page.goto(path.as_uri())
    page.remove_listener("request", record_request)
    paths = {url2pathname(urlsplit(url).path) for url in urls if url.startswith("file:")}
    return urls, sum(Path(path).stat().st_size for path in paths)


def test_write_website_responds_offline_as_the_notebooks_do(page, real, tmp_path):
    for name in ("time-machine", "brown"):
        real(name)
    messages = write_website(tmp_path, notes=True)[:-1]
    # Only the large language model may be absent.
    skipped_names = {m.partition(",")[0] for m in messages if "corpus or model is missing" in m}
    assert len(messages) == len(skipped_names) <= 1, messages
    sliders = {path: find_slider(path) for path in LESSONS if path.name not in skipped_names}

    failures = []
    page.set_default_timeout(30_000)
    page.context.set_offline(True)
    page.context.on("requestfailed", lambda request: failures.append(request.url))
    page.on("pageerror", lambda error: failures.append(error.message))
    for index, (width, theme) in enumerate(product([390, 1280], ["light", "dark"])):
        page.set_viewport_size({"width": width, "height": 720})
        page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        # Each lesson is used at both widths, and in both themes.
        for lesson, (explorer, name, pictures) in list(sliders.items())[index in (1, 2) :: 2]:
            urls, size = measure_first_view(page, tmp_path / f"{lesson.stem}.html")
            assert size < 1_000_000 and not any("_frames" in url for url in urls), lesson.name
            assert page.evaluate("document.documentElement.dataset.theme") == theme
            locator = locate_explorer(page, explorer)
            for key, picture in pictures.items():
                locator.locator(f"[data-name={name}] input").press(key)
                wait_for_picture(page, picture)
        check_search(page, tmp_path)
        check_viterbi_stepper(page)
        check_deck(page, tmp_path)
    check_fallback_to_defaults(page, tmp_path)
    check_deck_pdf_and_notes(page, tmp_path)

    page.set_viewport_size({"width": 375, "height": 667})
    for path in sorted(set(tmp_path.rglob("*.html")) - set(tmp_path.glob("_static/*"))):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, path.name
    assert failures == []
