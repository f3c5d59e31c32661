import csv
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest

import lmcore as lm
from lmcore.explore import kit
from lmcore.table import number

UNSAFE_TEXT = "<script>x()</script> $a$ \\(b\\) {0} \"' \x00"


def parse_svg(picture):
    address = re.search(r'src="data:image/svg\+xml,([^"]*)"', picture._repr_html_())[1]
    return ElementTree.fromstring(unquote(address))


def press(explorer, label):
    buttons = (b for row in explorer.widget.children for b in getattr(row, "children", []))
    next(b for b in buttons if getattr(b, "description", "") == label).click()


def test_preset_resets_controls_and_action_does_not():
    explorer = kit.Explorer(
        "Sum",
        lambda a, b: a + b,
        a=kit.slider("a", 1, 0, 9),
        b=kit.slider("b", 1, 0, 9),
        presets={"Five": {"a": 4}},
        actions=lambda a, b: {f"Past {a}": {"a": a + 1}},
    )
    explorer.controls["b"].value = 7
    press(explorer, "Past 1")
    assert explorer.picture == "9"
    press(explorer, "Five")
    assert explorer.picture == "5"
    press(explorer, "Reset")
    assert explorer.picture == "2"


def test_explorer_defers_slow_controls_until_run():
    controls = {"a": kit.slider("a", 1, 0, 9), "b": kit.slider("b", 1, 0, 9)}
    explorer = kit.Explorer("Ratio", lambda a, b: a // b, slow=["b"], run="Train", **controls)
    controls["b"].value, controls["a"].value = 2, 8
    assert "Press Train." in explorer.picture
    controls["b"].value = 1
    assert explorer.picture == "8"
    controls["b"].value = 2
    press(explorer, "Train")
    assert explorer.picture == "4"
    with pytest.raises(ZeroDivisionError):
        explorer.set(b=0)
    assert "ZeroDivisionError" in explorer.picture


def test_explorer_hides_the_previous_picture_during_slow_work():
    pictures = []

    def render_picture(epochs):
        if epochs > 1:
            pictures.append(explorer.picture)
        return epochs

    explorer = kit.Explorer(
        "Train", render_picture, slow=["epochs"], epochs=kit.slider("Epochs", 1, 1, 9)
    )
    explorer.set(epochs=2)
    assert "Running…" in pictures[0] and explorer.picture == "2"


def test_explorer_shows_input_errors_and_raises_others():
    def render_picture(text):
        if not text:
            raise lm.InputError("Type something.")
        return int(text)

    explorer = kit.Explorer("Number", render_picture, text=kit.textbox("Text", "1"))
    explorer.controls["text"].value = ""
    assert "Type something." in explorer.picture
    explorer.controls["text"].value = "1" * 3000
    assert "2,000 characters" in explorer.picture
    with pytest.raises(ValueError, match="invalid literal"):
        explorer.controls["text"].value = "<x>"
    assert "ValueError" in explorer.picture and "return int(text)" in explorer.picture
    assert "<x>" not in explorer.picture
    explorer.controls["text"].value = "2"
    assert explorer.picture == "2"


def test_stepper_caches_steps_and_clamps_index():
    calls = []

    def record(text):
        calls.append(text)
        return text

    box, presets = kit.textbox("Text", "abc"), {"Long": {"text": "uvwxyz", "step": 5}}
    stepper = kit.Stepper("Letters", record, lambda s, i: s[i], start=1, text=box, presets=presets)
    observed = [stepper.picture]
    for label in ["Next", "Next", "Back", "First", "Back", "Last", "Long", "Reset"]:
        press(stepper, label)
        observed.append(stepper.picture)
    assert "".join(observed) == "bccbaacyb"
    assert calls == ["abc", "uvwxyz", "abc"]
    press(stepper, "Last")
    box.value = "abcde"
    assert stepper.picture == "e"


def test_pictures_escape_user_text():
    pictures = [
        kit.note("{}", UNSAFE_TEXT),
        kit.formula("{:>5}", UNSAFE_TEXT),
        kit.chips([UNSAFE_TEXT]),
        kit.bars([UNSAFE_TEXT], [1], (UNSAFE_TEXT, UNSAFE_TEXT), UNSAFE_TEXT),
        kit.heatmap([UNSAFE_TEXT], [UNSAFE_TEXT], [[1]], UNSAFE_TEXT, UNSAFE_TEXT),
        kit.Explorer("Echo", lambda text: text, text=kit.textbox("Text", UNSAFE_TEXT)).still(),
    ]
    for picture in pictures:
        page = picture._repr_html_()
        assert "&lt;script&gt;" in page
        assert not re.search(r"<script|\$a\$|\\\(b", page)
    chart = kit.Chart(UNSAFE_TEXT, kit.Axis(UNSAFE_TEXT), kit.Axis(UNSAFE_TEXT))
    chart.points([0], [0], UNSAFE_TEXT, names=[UNSAFE_TEXT])
    assert "<script" not in chart._repr_html_()
    texts = [text.text for text in parse_svg(chart).findall(".//{*}text")]
    assert texts.count(UNSAFE_TEXT.replace("\x00", "�")) >= 4


def test_chart_renders_power_law_as_straight_line():
    chart = kit.Chart("Law", kit.Axis("x", log=True), kit.Axis("y", log=True))
    chart.line([1, 10, 100, 500, 700], [1000, 100, 10, 0, np.inf])
    points = parse_svg(chart).find(".//{*}polyline").get("points")
    steps = np.diff([[float(v) for v in point.split(",")] for point in points.split()], axis=0)
    assert len(steps) == 2
    assert steps[0] == pytest.approx(steps[1], abs=0.2)
    assert (steps > 0).all()


def test_source_shows_a_function_that_drivers_compile():
    from numba.extending import register_jitable

    @register_jitable
    def double(x):
        return 2 * x

    assert "return 2 * x" in re.sub("<.*?>", "", kit.source(double))


@pytest.mark.parametrize(
    ("values", "log", "labels"),
    [
        ([0, 0.93], False, "0 0.2 0.4 0.6 0.8"),
        ([-30, 45], False, "-20 0 20 40"),
        ([1, 3000], True, "1 10 100 1,000"),
        ([3, 60], True, "5 10 20 50"),
        ([210, 390], True, "250 300 350"),
        ([1e-24, 1], True, "10⁻²⁴ 10⁻²⁰ 10⁻¹⁶ 10⁻¹² 10⁻⁸ 10⁻⁴ 10⁰"),
    ],
)
def test_chart_uses_round_tick_values(values, log, labels):
    chart = kit.Chart("", kit.Axis(""), kit.Axis("", log=log))
    chart.line([0, 1], values)
    ticks = [
        t.text for t in parse_svg(chart).findall(".//{*}text") if t.get("text-anchor") == "end"
    ]
    assert ticks == labels.split()


def test_preset_preserves_text_and_kept_controls():
    explorer = kit.Explorer(
        "Echo",
        lambda text, which, n, raw: f"{text} {which} {n} {raw}",
        text=kit.textbox("Text", "a"),
        which=kit.choice("Which", [1, 2]),
        n=kit.slider("n", 1, 0, 9),
        raw=kit.toggle("Raw"),
        keep=["which"],
        presets={"Raw counts": {"raw": True}},
    )
    explorer.set(text="mine", which=2, n=5)
    press(explorer, "Raw counts")
    assert explorer.picture == "mine 2 1 True"
    press(explorer, "Reset")
    assert explorer.picture == "a 1 1 False"


def test_step_preset_preserves_other_controls():
    presets = {"The answer": {"step": 99}}
    n = kit.slider("n", 3, 1, 9)
    stepper = kit.Stepper("Count", lambda n: range(n), lambda s, i: s[i], n=n, presets=presets)
    n.value = 7
    press(stepper, "The answer")
    assert stepper.picture == "6"


def test_explorer_applies_resets():
    explorer = kit.Explorer(
        "Game",
        lambda keys, puzzle: f"{puzzle}:{keys}",
        keys=kit.textbox("Keys", "ab"),
        puzzle=kit.choice("Puzzle", [1, 2, 3]),
        resets={"puzzle": {"keys": ""}},
        actions={"Third": {"puzzle": 3}},
    )
    explorer.controls["puzzle"].value = 2
    assert explorer.picture == "2:"
    explorer.controls["keys"].value = "x"
    press(explorer, "Third")
    assert explorer.picture == "3:"
    press(explorer, "Reset")
    assert explorer.picture == "1:ab"


def test_explorer_waits_for_run_after_interrupt():
    runs = []

    def render_picture(word, epochs):
        runs.append(epochs)
        if runs == [1, 9]:
            raise KeyboardInterrupt
        return f"{word}{epochs}"

    controls = {"word": kit.textbox("Word", "a"), "epochs": kit.slider("Epochs", 1, 1, 9)}
    explorer = kit.Explorer("Train", render_picture, slow=["epochs"], run="Train", **controls)
    explorer.set(epochs=9)
    assert "stopped" in explorer.picture
    controls["word"].value = "b"
    assert "Press Train." in explorer.picture and runs == [1, 9]
    press(explorer, "Train")
    assert explorer.picture == "b9"


def test_numbers_and_save_export_each_picture_type(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chart = kit.Chart("Law", kit.Axis("rank"), kit.Axis("count"))
    chart.line(np.array([1, 2]), [8, 1 / 3], "novel")
    chart.points([5], [6], names=["the"])
    picture = kit.stack(
        kit.beside(chart, kit.bars(["=1+1"], [2 / 3], ("word", "p"))),
        kit.heatmap(["a<"], ["b"], [[0.125]], corner="row"),
        kit.chips([kit.chip("é", below=number(1 / 7, ".1f"))], ("word", "bits")),
    )
    explorer = kit.Explorer("A law?", lambda: picture)
    assert [table.to_pandas().to_dict("list") for table in kit.numbers(explorer)] == [
        {"series": ["novel", "novel", "the"], "rank": [1, 2, 5], "count": [8, 1 / 3, 6]},
        {"word": ["=1+1"], "p": [2 / 3]},
        {"row": ["a<"], "b": [0.125]},
        {"word": ["é"], "bits": [1 / 7]},
    ]
    (tmp_path / "A law.svg").write_text("older")
    press(explorer, "Save")
    assert (tmp_path / "A law.svg").read_text() == "older"
    assert ElementTree.parse("A law (2).svg").find(".//{*}polyline") is not None
    rows = csv.reader((tmp_path / "A law (2).csv").read_text("utf-8-sig").splitlines())
    assert list(rows) == [["word", "p"], ["'=1+1", str(2 / 3)]]


def test_example_prefers_given_then_default_then_corpus():
    sentences = [s.split() for s in ["3 + 4 = 7", "sí", "el gato come pan", "el gato come ya"]]

    def opening(given, usual):
        return kit.example(given, usual, kit.short_sentences(sentences), lambda s: "gato" in s)

    assert opening("mine", "un gato") == "mine"
    assert opening(None, "un gato") == "un gato"
    assert opening(None, "the cat") == "el gato come pan"
    assert next(kit.content_words(["<s>", "de", ",", "la", "ciudad", "calle"])) == "ciudad"


def test_unknown_note_lists_unknown_words():
    assert kit.unknown_note(["<s>", "a"], {"a"}) is None
    assert "scored as &lt;unk&gt;: “z”." in kit.unknown_note(["z", "a", "z"], {"a"})
