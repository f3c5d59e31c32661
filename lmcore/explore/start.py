"""Explorers for the start page, and the check of a student's set-up."""

import math
from functools import partial
from typing import Any

import ipywidgets as widgets

from lmcore.corpora import CATALOGUE, Corpus, available
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Explorer, chip, chips, explorer, html, note, stack
from lmcore.explore.kit.frame import Live
from lmcore.ngram import MLE, NgramModel
from lmcore.table import Cell, Html, Table
from lmcore.text import BOS, EOS, UNK

_ENDING = "(end of sentence)"


def _tokenize_entry(corpus: Corpus, text: str, max_length: int = 400) -> list[str]:
    return kit.entered(corpus.tokenize(text, lower=True), max_length, "words")


def _is_in_vocabulary(model: NgramModel, corpus: Corpus, text: str) -> bool:
    return all(word in model.vocabulary for word in _tokenize_entry(corpus, text))


@explorer
def next_word(corpus: Corpus, example: str | None = None) -> Explorer:
    """The words that followed the last one typed."""
    model = NgramModel(2, MLE()).fit(corpus.lowered)

    def render_picture(text: str) -> Any:
        if (last := _tokenize_entry(corpus, text)[-1]) not in model.vocabulary or last in (
            UNK,
            EOS,
        ):
            raise InputError(f"“{last}” is not in {corpus.title}, so counting has nothing to say.")
        top_words = model.distribution([last]).top(8)
        return kit.bars(
            [_ENDING if word == EOS else word for word, _ in top_words],
            [p for _, p in top_words],
            ("next word", "share of the times"),
            f"What most often follows “{last}” in {corpus.title}",
            show="{:.1%}".format,
        )

    is_known = partial(_is_in_vocabulary, model, corpus)
    openings = (text.rsplit(" ", 2)[0] for text in kit.short_sentences(corpus.lowered))
    preset_texts = [*filter(is_known, ["and then I", "it was very"]), "my laptop"]
    return Explorer(
        "What comes next?",
        render_picture,
        text=kit.textbox("Type here", kit.example(example, "I have no time", openings, is_known)),
        presets={text: {"text": text} for text in preset_texts},
    )


@explorer
def writer(corpus: Corpus) -> Explorer:
    """Sentences drawn a word at a time, with a shorter or longer memory."""
    trigrams = NgramModel(3, MLE()).fit(corpus.lowered)
    models = [trigrams.with_smoothing(MLE(), order) for order in (1, 2, 3)]

    def render_picture(memory: int, seed: int) -> Any:
        sentences = (models[memory].generate(seed=4 * seed + i, max_tokens=15) for i in range(4))
        lines = [
            Cell(html("{}{}", " ".join(words), " …" * (len(words) == 15)), " ".join(words))
            for words in sentences
        ]
        return Table([f"Four sentences, learned from {corpus.title}"], [[line] for line in lines])

    return Explorer(
        "Let it write",
        render_picture,
        memory=kit.slider("Words remembered", 1, 0, 2),
        seed=kit.slider("Roll of the dice", 1, 1, 50),
        presets={"No memory": {"memory": 0}, "Two words": {"memory": 2}},
    )


@explorer
def judge(corpus: Corpus, example: tuple[str, str] | None = None) -> Explorer:
    """Which of two sentences the model finds more probable. ``example`` is the two to open on."""
    model = NgramModel(2).fit(corpus.lowered)

    def render_picture(a: str, b: str) -> Any:
        rows, log_probabilities = [], []
        sentences = {"A": _tokenize_entry(corpus, a, 60), "B": _tokenize_entry(corpus, b, 60)}
        if {BOS, EOS} & {*sentences["A"], *sentences["B"]}:
            raise InputError("Leave out <s> and </s>. The model marks a sentence's ends itself.")
        for name, words in sentences.items():
            steps = zip([BOS, *words], [*words, EOS])
            probabilities = [(word, model.prob(word, [previous])) for previous, word in steps]
            log_probabilities.append(sum(math.log10(p) for _, p in probabilities))
            word_chips = [
                chip(
                    "(end)" if word == EOS else word,
                    kit.BLUE,
                    Cell(f"1 in {1 / p:,.0f}", p),
                    0.6 * p**0.25,
                )
                for word, p in probabilities
            ]
            rows.append(html("<b>{}</b>{}", name, chips(word_chips, ("word", "chance"))))
        log_ratio = abs(log_probabilities[0] - log_probabilities[1])
        ratio_text = (
            f"{10**log_ratio:,.{int(log_ratio < 1)}f}" if log_ratio < 9 else "over a billion"
        )
        verdict = note(
            "By the counts in {}, <b>{} is {} times as probable</b> as {}.",
            corpus.title,
            *(
                ("A", ratio_text, "B")
                if log_probabilities[0] >= log_probabilities[1]
                else ("B", ratio_text, "A")
            ),
        )
        unknown = kit.unknown_note(sentences["A"] + sentences["B"], model.vocabulary)
        return stack(*rows, verdict, unknown)

    def is_known(pair: tuple[str, str]) -> bool:
        return _is_in_vocabulary(model, corpus, " ".join(pair))

    default = ("I could see the sun", "I could sea the sun")
    reversed_pairs = ((s, " ".join(s.split()[::-1])) for s in kit.short_sentences(corpus.lowered))
    a, b = kit.example(example, default, reversed_pairs, is_known)
    presets = {
        "Word order": {"a": "the night was very dark", "b": "dark the very was night"},
        "Fool it": {"a": "my parrot dislikes jazz", "b": "it was a moment I had the time"},
    }
    return Explorer(
        "Which sounds right?",
        render_picture,
        a=kit.textbox("A", a),
        b=kit.textbox("B", b),
        presets={
            name: pair
            for name, pair in presets.items()
            if _is_in_vocabulary(model, corpus, pair["b"])
        },
    )


class _SetupReport(Live):
    """What is true of one computer, and so is left out of the saved notebook."""

    def still(self) -> Html:
        return kit.aside("Run the cell to see which corpora are on this computer.")


def check_setup() -> Live:
    """Which corpora are on this computer, and how to get the others."""
    return _SetupReport("Are the corpora here?", [widgets.HTML(render_corpora_report())])


def render_corpora_report() -> Html:
    missing = [name for name in CATALOGUE if not available(name)]
    if not missing:
        return kit.message(f"✓ All {len(CATALOGUE)} corpora and word lists are here.", kit.GREEN)
    advice = html(
        "<b>Not on this computer yet:</b> {}.\n"
        "Each lesson downloads what it needs. To get them all now, run "
        "<code>!lmcore data fetch</code> in a new cell.\n"
        "If downloads are blocked, ask your instructor for the data folder, and set "
        "<code>LMCORE_DATA</code> to its path before you start JupyterLab. Until then, the "
        "lessons run on a small built-in text.",
        ", ".join(missing),
    )
    return kit.message(advice)


def check_widgets() -> Explorer:
    """A slider whose every move goes to Python and back."""

    def render_picture(position: int) -> Any:
        if position:
            return kit.message(f"✓ The controls work: Python saw {position}.", kit.GREEN)
        return kit.message("Move the slider. This box should turn green.", kit.GREY)

    return Explorer(
        "Do the controls work?", render_picture, position=kit.slider("Move me", 0, 0, 10)
    )
