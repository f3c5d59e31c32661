"""What the kit does for every explorer, in real JupyterLab, on one small notebook."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

pytestmark = pytest.mark.browser
OPENING = """%env LMCORE_PROGRESS=1
import time
import lmcore as lm
from lmcore.explore import kit, lesson_corpus, own_text
from lmcore.progress import track_progress
corpus = lesson_corpus("python-docs")"""
GAME = """kit.Explorer(
    "Game", lambda keys, n: f"[{keys}] {n}", keys=kit.textbox("Keys", "ab", append=True),
    n=kit.slider("Count", 1, 1, 9), actions={"Clear guesses": {"keys": ""}})"""
STEPPER = """def draw(steps, i):
    chart = kit.Chart("Squares", kit.Axis("x"), kit.Axis("y"), height=250)
    chart.line([1, 2], [1, 4444])
    return kit.stack(chart, *[kit.note("line {}.", n) for n in range(i + 1)])
kit.Stepper("Steps", lambda size: range(size), draw, size=kit.choice("Size", [9, 5]))"""
TRAINING = """def train(word, seconds):
    for _ in track_progress("Training", range(10 * seconds), delay=0):
        time.sleep(0.1)
    return f"{word} after {seconds}"
kit.Explorer("Slow", train, slow=["seconds"], run="Train", word=kit.textbox("Word", "a"),
             seconds=kit.choice("Seconds", [0, 1, 600]))"""
WIDE = """with track_progress("Reading", total=100, delay=0) as bar:
    bar.update(99)
row = ["a few words", *range(10**7, 10**7 + 7)]
kit.Explorer("Wide", lambda: lm.Table(list("abcdefgh"), [row]))"""
CELLS = [
    ("slide", "# First"),
    ("notes", "Ask"),
    ("skip", OPENING),
    ("slide", GAME),
    ("slide", STEPPER),
    ("slide", "# Last"),
    ("notes", "Ask again"),
    ("skip", TRAINING),
    ("skip", WIDE),
    ("skip", "size = len(corpus.text)"),
    ("skip", "print(size, 'in', corpus.title)"),
    ("skip", "own_text(lambda mine: mine.text[:20])"),
]


@pytest.fixture(scope="module")
def opened(browser, server, page):
    cells = [
        (new_markdown_cell if text[0] in "#A" else new_code_cell)(
            text, metadata={"slideshow": {"slide_type": kind}}
        )
        for kind, text in CELLS
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(new_notebook(cells=cells, metadata=kernel), server.directory / "kit.ipynb")
    server.open(page, "kit.ipynb")
    browser.run_all(page)
    return browser.get_cell_sources(page)


@pytest.fixture
def expect(browser, page, opened):
    """Playwright's assertions. No test may leave the notebook's cells changed."""
    from playwright.sync_api import expect

    yield expect
    browser.run_command(page, "deck:stop")
    assert browser.get_cell_sources(page) == opened


def press(box, label):
    box.get_by_role("button", name=label).click()


def test_explorer_keys_do_not_run_notebook_commands(browser, page, expect):
    steps = browser.find_explorer(page, "Steps")
    for part in ["button:text('Next')", "img", "[role=slider]", ".widget-play button >> nth=1"]:
        steps.locator(part).click()
        page.keyboard.type("mxbdd")
        expect(steps).to_be_visible()


def test_append_textbox_regains_focus(browser, page, expect):
    game = browser.find_explorer(page, "Game")
    press(game, "Clear guesses")
    expect(game).to_contain_text("[] 1")
    page.keyboard.type("mx")
    expect(game).to_contain_text("[mx] 1")
    for key in ["Tab", "Shift+Tab", "y"]:
        page.keyboard.press(key)
    expect(game).to_contain_text("[mxy] 1")


def test_control_s_in_a_text_box_saves_the_notebook(browser, server, page, expect):
    path = server.directory / "kit.ipynb"
    assert "Explorer: Game" not in path.read_text("utf-8")
    browser.find_explorer(page, "Game").get_by_role("textbox").press("ControlOrMeta+s")
    page.wait_for_function("!jupyterapp.shell.currentWidget.model.dirty", timeout=30_000)
    assert "Explorer: Game" in path.read_text("utf-8")


def test_reset_stops_play(browser, page, expect):
    steps = browser.find_explorer(page, "Steps")
    press(steps, "First")
    press(steps, "Play or pause")
    expect(steps).to_contain_text("line 2.")
    press(steps, "Reset")
    expect(steps).not_to_contain_text("line 1.")
    page.wait_for_timeout(2000)
    assert "line 1." not in steps.inner_text()


def test_explorer_runs_again_after_interrupt(browser, page, expect):
    slow = browser.find_explorer(page, "Slow")
    slow.locator("select").select_option(label="600")
    press(slow, "Train")
    expect(slow).to_contain_text("/6000")
    browser.run_command(page, "notebook:interrupt-kernel")
    expect(slow).to_contain_text("You stopped it.")
    expect(slow).not_to_contain_text("Training")
    slow.get_by_role("textbox").fill("b")
    expect(slow).to_contain_text("Press Train.")
    slow.locator("select").select_option(label="0")
    expect(slow).to_contain_text("b after 0")
    slow.locator("select").select_option(label="1")
    press(slow, "Train")
    expect(slow).to_contain_text("b after 1")
    expect(slow.locator(".jp-OutputArea-child")).to_have_count(0)


def test_progress_bar_closes_on_early_exit(page, expect):
    expect(page.locator(".jp-OutputArea .progress")).to_have_count(0)


def test_export_buttons_show_table_and_save_svg(browser, server, page, expect):
    steps = browser.find_explorer(page, "Steps")
    press(steps, "Numbers")
    expect(steps.get_by_role("cell", name="4,444")).to_be_visible()
    press(steps, "Save")
    expect(steps).to_contain_text("Steps.svg, Steps.csv")
    assert (server.directory / "Steps.svg").read_text().startswith("<svg")


def test_explorer_fits_narrow_window(browser, page, expect):
    page.set_viewport_size({"width": 1024, "height": 720})
    wide = browser.find_explorer(page, "Wide").locator(".lm-picture > div")
    expect(wide).not_to_have_css("zoom", "1")
    assert not browser.find_illegible_outputs(page)
    wide.evaluate("picture => { picture.parentNode.className = ''; picture.style.zoom = 1 }")
    assert "is cut off" in str(browser.find_illegible_outputs(page))
    expect(browser.find_explorer(page, "Slow").locator("select")).to_have_css("appearance", "auto")
    page.set_viewport_size({"width": 1280, "height": 720})


def test_deck_ignores_editing_keys(browser, page, expect):
    browser.start_deck(page, cell=6)
    browser.wait_for_cell(page, 5)
    last = page.locator(".jp-deck-mod-visible h1")
    last.dblclick()
    for key in ["ArrowDown", *"bxmydd1", "Enter", "z", "Control+z", "Shift+Enter", "F5", "Escape"]:
        page.keyboard.press(key)
    expect(last).to_contain_text("Last")
    for key, cell in [("ArrowUp", 4), ("ArrowLeft", 3), ("PageUp", 0), ("ArrowDown", 3), (" ", 4)]:
        page.keyboard.press(key)
        browser.wait_for_cell(page, cell)
    page.keyboard.press("Shift+Escape")
    expect(page.locator(".jp-Deck")).to_have_count(0)


def test_deck_advances_on_page_down_with_any_focus(browser, page, expect):
    browser.start_deck(page, cell=3)
    game = browser.find_explorer(page, "Game")
    game.get_by_role("slider").press("ArrowRight")
    game.get_by_role("textbox").fill("")
    page.keyboard.type("x b")
    expect(game).to_contain_text("[x b] 2")
    for cell, control in [(3, "[role=slider]"), (3, "input"), (3, "button"), (4, "select")]:
        browser.start_deck(page, cell)
        page.locator(f".jp-deck-mod-visible .lm-explorer {control}").first.focus()
        page.keyboard.press("PageDown")
        browser.wait_for_cell(page, cell + 1)
    expect(game).to_contain_text("[x b] 2")


def test_deck_scales_explorer_with_fixed_controls(browser, page, expect):
    browser.start_deck(page, cell=4)
    steps = browser.find_explorer(page, "Steps")
    press(steps, "First")
    expect(steps).not_to_contain_text("line 1.")
    page.wait_for_timeout(1500)  # the deck folds the side bars away a second after it starts
    assert steps.locator("img").bounding_box()["width"] > 0.85 * 1280
    position = steps.get_by_role("button", name="Next").bounding_box()
    for step in range(1, 9):
        page.mouse.click(position["x"] + 5, position["y"] + 5)
        expect(steps).to_contain_text(f"line {step}.")
    assert steps.get_by_role("button", name="Next").bounding_box() == position
    assert not browser.measure_overflow(page)


def test_run_all_shows_advice_after_invalid_path(browser, page, expect):
    mistyped = OPENING.replace("python-docs", "my esay.txt")
    browser.edit_cell(page, 2, mistyped)
    browser.run_all(page)
    browser.edit_cell(page, 2, OPENING)
    expect(page.locator(".jp-OutputArea", has_text="no such file")).to_have_count(3)
    expect(browser.find_explorer(page, "Your own text")).to_be_visible()


def test_explorer_captures_keys_after_button_removal(browser, page, expect):
    picker = browser.find_explorer(page, "Your own text")
    for label, status in [("Use this text", "now use this text"), ("usual texts", "texts again")]:
        press(picker, label)
        expect(picker).to_contain_text(status)
        page.wait_for_timeout(500)
        page.keyboard.type("mx")


def test_uploaded_text_persists_across_restart(browser, server, page, expect):
    text = "один два три, и ещё один. " * 20
    (text_path := server.directory.parent / "mine.txt").write_text(text, encoding="utf-16")
    picker = browser.find_explorer(page, "Your own text")
    picker.locator("select").first.select_option(label="An uploaded file")
    with page.expect_file_chooser() as chooser:
        press(picker, "Choose a file")
    expect(picker.locator(".lm-result").last).to_be_hidden()
    chooser.value.set_files(text_path)
    expect(picker.get_by_text("один два три")).to_be_visible()
    assert (server.directory / "mine.txt").read_bytes() == text_path.read_bytes()

    browser.close_notebook(page)
    server.open(page, "kit.ipynb")
    browser.show_all(page)
    outputs = page.locator(".jp-Cell-outputArea")
    expect(outputs.last).to_contain_text("один два три")
    chart = page.get_by_alt_text("Squares")
    assert chart.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    assert "model not found" not in page.inner_text("body")

    browser.run_all(page)
    expect(outputs.nth(-2)).to_contain_text("in mine.txt")
    expect(outputs.nth(-2)).to_contain_text("This ran on mine.txt.")
    notice = browser.find_explorer(page, "You chose a text")
    press(notice, "usual texts")
    expect(notice).to_contain_text("usual texts again")
    browser.run_all(page)
    expect(outputs.nth(-2)).not_to_contain_text("mine.txt")
