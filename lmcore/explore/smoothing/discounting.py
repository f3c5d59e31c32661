"""Zero counts, and the probability mass that discounting moves to them."""

from typing import Any

import numpy as np

from lmcore.corpora import Corpus
from lmcore.corpora.corpus import TaggedCorpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Axis, Chart, Explorer, chip, explorer, note, stack
from lmcore.explore.phrases import NGRAM_NAMES, parse_phrase, parse_sentence
from lmcore.ngram import MLE, AddK, NgramCounts, NgramModel, katz
from lmcore.ngram.trie import UNK_ID, UNSEEN
from lmcore.table import Html, Table, number
from lmcore.text import EOS, UNK
from lmcore.text.interning import intern_tokens

Sentences = list[list[str]]
K_VALUES = [0.00001, 0.00003, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0]
CATEGORY_COLOURS = {"seen": kit.BLUE, "unseen n-gram": kit.ORANGE, "OOV word": kit.RED}


def _create_k_slider(value: float) -> Any:
    return kit.scale("k", {f"{k:f}".rstrip("0").rstrip("."): k for k in K_VALUES}, value)


def _list_orders(counts: NgramCounts) -> dict[str, int]:
    return {NGRAM_NAMES[n]: n for n in (2, 3) if n <= counts.order}


def _render_mass_bar(label: str, seen_mass: float) -> Html:
    segment_template = (
        '<span style="display:inline-block;height:18px;width:{:.0f}px;background:{}"></span>'
    )
    return kit.html(
        '<span style="display:inline-block;width:70px">{}</span>{}{} {:.1%} seen, {:.1%} unseen',
        label,
        kit.html(segment_template, 300 * seen_mass, kit.BLUE),
        kit.html(segment_template, 300 * (1 - seen_mass), kit.ORANGE),
        *(seen_mass, abs(1 - seen_mass)),
    )


@explorer
def zeros(train: Sentences, dev: Sentences, corpus: Corpus, example: str | None = None) -> Explorer:
    """Why each token of a sentence gets probability 0, and how common each cause is."""
    interned_text = intern_tokens(train)
    counts = {
        use_unk: NgramCounts(interned_text, 3, min_count=1 + use_unk) for use_unk in (False, True)
    }
    held_out = {use_unk: counts[use_unk].events(dev) for use_unk in counts}

    def classify_tokens(events: Any, order: int) -> np.ndarray:
        """Return the index in CATEGORY_COLOURS of each token's category."""
        impossible = NgramModel(order, MLE()).fit(events.trie).token_probs(events) == 0
        never_seen = events.trie[1].count[events.word] == 0
        return impossible.astype(int) + never_seen

    def render_picture(text: str, order: int, use_unk: bool) -> Any:
        words, colours = parse_sentence(text, corpus), list(CATEGORY_COLOURS.values())
        events = counts[use_unk].events([words])
        row = [
            chip(
                word,
                colours[category],
                ["seen", "unseen", "OOV"][category]
                + (f", as {UNK}" if use_unk and w == UNK_ID else ""),
            )
            for word, w, category in zip([*words, EOS], events.word, classify_tokens(events, order))
        ]
        shares = np.bincount(classify_tokens(held_out[use_unk], order), minlength=3) / len(
            held_out[use_unk].word
        )
        columns = (
            f"{NGRAM_NAMES[order]} that ends at the token",
            f"share in {corpus.title}, held out",
        )
        table = kit.bars(
            list(CATEGORY_COLOURS), list(shares), columns, "", colours, 1, show="{:.1%}".format
        )
        return stack(kit.chips(row, ("token", "n-gram")), table)

    def is_suitable(text: str) -> bool:
        categories = classify_tokens(
            counts[False].events([parse_sentence(text, corpus)]), 3
        ).tolist()
        return categories.count(0) > 1 and categories.count(1) > 0 and categories.count(2) <= 1

    default_text = "The old man opened his laptop and smiled at the door."

    return Explorer(
        "Two kinds of zero",
        render_picture,
        text=kit.textbox(
            "Sentence", kit.example(example, default_text, kit.short_sentences(dev), is_suitable)
        ),
        order=kit.slider("Order n", 3, 1, 3),
        use_unk=kit.toggle("Train with rare words as <unk>"),
        presets={
            "Unigram": {"order": 1},
            "Bigram": {"order": 2},
            "Trigram with <unk>": {"order": 3, "use_unk": True},
        },
    )


@explorer
def add_k(counts: NgramCounts, corpus: Corpus, example: str | None = None) -> Explorer:
    """The words after one history, before and after adding k."""
    unsmoothed, name = NgramModel(2, MLE()).fit(counts), corpus.title

    def render_picture(text: str, k: float) -> Any:
        *earlier, last = parse_phrase(text, corpus)
        history = [last if last in counts.vocabulary else UNK]
        model = unsmoothed.with_smoothing(AddK(k))
        mle_probs, add_k_probs = unsmoothed.distribution(history), model.distribution(history)
        if not (top := mle_probs.top(4)):
            raise InputError(f"Nothing follows “{last}” in {name}. Try a common one.")
        is_seen, total = mle_probs.p > 0, counts.count(history)
        rows: list[list[Any]] = [
            [word, counts.count([*history, word]), p, add_k_probs[word], add_k_probs[word] * total]
            for word, p in top
        ]
        if (unseen_count := counts.V - int(is_seen.sum())) > 0:
            p_unseen = float(add_k_probs.p[~is_seen].max())
            rows.append([f"each of {unseen_count:,} unseen", 0, 0, p_unseen, p_unseen * total])
        columns = [f"after “{history[0]}” in {name}", "count", "MLE", "add-k", "adjusted count"]
        step = model.explain(top[0][0], history).steps[0]
        return stack(
            _render_mass_bar("MLE", 1),
            _render_mass_bar("add-k", add_k_probs.p[is_seen].sum()),
            Table(columns, rows),
            kit.formula("{} = {}", step.name, step.formula),
            kit.unknown_note([last], counts.vocabulary),
            kit.aside("A bigram model sees only the last word.") if earlier else None,
        )

    def is_frequent(word: str, min_count: int = 1) -> bool:
        return word in counts.vocabulary and counts.count([word]) >= min_count

    words = [word for word in counts.vocabulary if word.isalpha()]
    initial_text = kit.example(
        example, "want", kit.content_words(words), lambda word: is_frequent(word, 20)
    )
    presets = {
        "Common history": words[:1],
        "Rare history": ["los"] if is_frequent("los") else words[-1:],
    }

    return Explorer(
        "Watch the probability move",
        render_picture,
        text=kit.textbox("History", initial_text, wide=False),
        k=_create_k_slider(1.0),
        presets={label: {"text": word} for label, group in presets.items() for word in group},
        keep=["k"],
        actions={"Add one": {"k": 1.0}, "Add 0.0001": {"k": 0.0001}},
    )


@explorer
def choose_k(counts: NgramCounts, train: Sentences, dev: Sentences, name: str) -> Explorer:
    """The average log probability against k, on training text and on held-out text."""
    texts = {"training text": counts.events(train[::8]), "development text": counts.events(dev)}
    scores = {
        (n, label): [-NgramModel(n, AddK(k)).fit(counts).cross_entropy(events) for k in K_VALUES]
        for n in _list_orders(counts).values()
        for label, events in texts.items()
    }

    def render_picture(k: float, order: int) -> Any:
        axes = Axis("k", log=True), Axis("average log₂ probability")
        chart, k_index = Chart(f"Add-k {NGRAM_NAMES[order]}s on {name}", *axes), K_VALUES.index(k)
        for label, colour in zip(texts, [kit.BLUE, kit.ORANGE]):
            chart.line(K_VALUES, scores[order, label], label, colour)
            chart.mark_point(k, scores[order, label][k_index], colour)
        train_score, dev_score = (scores[order, label][k_index] for label in texts)
        gap = max(scores[order, "development text"]) - dev_score
        comparison = f"The best k there scores {gap:.2f} higher." if gap else "This is the best k."
        summary = "The average is {:.2f} on training text, and <b>{:.2f}</b> on development. {}"
        sampling_note = kit.aside("The training curve is measured on every eighth sentence.")
        return stack(chart, note(summary, train_score, dev_score, comparison), sampling_note)

    def build_best_preset(order: int, label: str) -> dict[str, Any]:
        return {"order": order, "k": K_VALUES[int(np.argmax(scores[order, label]))]}

    return Explorer(
        "Choosing k",
        render_picture,
        k=_create_k_slider(1.0),
        order=kit.choice("Model", _list_orders(counts)),
        presets={
            "Best on training text": build_best_preset(2, "training text"),
            "Best on development text": build_best_preset(2, "development text"),
            "Best trigram": build_best_preset(min(counts.order, 3), "development text"),
        },
    )


@explorer
def good_turing(counts: NgramCounts, dev: Sentences, name: str) -> Explorer:
    """What Good-Turing expects of the n-grams seen r times, and what they do in held-out text."""
    events, max_count = counts.events(dev), 30
    scale = int(counts[1].total[0]) / len(events.word)
    N, dev_counts = {}, {}
    for n in _list_orders(counts).values():
        N[n] = counts[n].count_of_counts
        train_counts = counts[n].count[events.rows[n - 1][1][events.max_order >= n]]
        dev_counts[n] = np.bincount(train_counts, minlength=max_count + 1)
    if not all(N[n][1] and dev_counts[n].any() for n in N):
        raise InputError(
            f"Good-Turing needs some n-grams that occur just once, and {name} has none."
        )

    def render_picture(r: int, n: int) -> Any:
        r_values = np.flatnonzero(N[n][: max(r, 9) + 1]).tolist()
        expected = {x: katz.good_turing(N[n], x) for x in r_values}
        measured = {x: scale * dev_counts[n][x] / N[n][x] for x in r_values}
        axes = Axis("count in the training text, r"), Axis("count lost, r − r*")
        chart = Chart(f"What a count is worth in new text: {name}", *axes, height=290)
        chart.rule(y=0)
        for values, label, colour in [
            (expected, "Good-Turing's forecast", kit.BLUE),
            (measured, "measured on development text", kit.ORANGE),
        ]:
            discounts = [x - adjusted_count for x, adjusted_count in values.items()]
            chart.line(r_values, discounts, label, colour)
            chart.points(r_values, discounts, colour=colour, series=None)
        chart.band(r - 0.3, r + 0.3, kit.BLUE)
        unseen_note = kit.html(
            "Unseen {}s: forecast N<sub>1</sub> / N = <b>{:.1%}</b> of new tokens, "
            "measured <b>{:.1%}</b>.",
            *(
                NGRAM_NAMES[n],
                N[n][1] / counts[n].count.sum(),
                dev_counts[n][0] / dev_counts[n].sum(),
            ),
        )
        if r not in expected:
            return stack(
                chart, kit.formula("None was seen exactly {} times.<br>{}", r, unseen_note)
            )
        formula_view = kit.formula(
            "r* = {} × {} = <b>{:.2f}</b>, measured <b>{:.2f}</b>.<br>{}",
            *(r + 1, kit.fraction(N[n][r + 1], N[n][r]), expected[r], measured[r], unseen_note),
        )
        return stack(chart, formula_view)

    return Explorer(
        "Good-Turing, put to the test",
        render_picture,
        r=kit.slider("Count r", 5, 1, max_count),
        n=kit.choice("N-grams", _list_orders(counts)),
        presets={"Seen once": {"r": 1}, "Large counts": {"r": max_count}},
        keep=["n"],
    )


def holding_out(corpus: Corpus) -> Table:
    """Good-Turing's forecast of unseen bigrams, against two ways of choosing the held-out text."""
    sentences = corpus.lowered
    indices = np.arange(len(sentences))
    unit_ids_by_split = {"every tenth sentence": indices}
    if isinstance(corpus, TaggedCorpus) and len(sizes := corpus.count_sentences()) >= 10:
        unit_ids_by_split["every tenth document"] = np.arange(len(sizes)).repeat(sizes)
    else:
        unit_ids_by_split["one long stretch"] = indices * 10 // len(sentences)
    rows = []
    for split_name, unit_ids in unit_ids_by_split.items():
        counts = NgramCounts([s for s, unit in zip(sentences, unit_ids) if unit % 10 < 8], 2)
        held_out = [s for s, unit in zip(sentences, unit_ids) if unit % 10 == 8]
        _, bigrams = counts.events(held_out).rows[1]
        shares = counts[2].count_of_counts[1] / counts[2].count.sum(), np.mean(bigrams == UNSEEN)
        rows.append([split_name, *(number(share, ".1%") for share in shares)])
    caption = f"The share of held-out bigram tokens that are unseen: {corpus.title}"
    return Table(["held out", "forecast, N₁ / N", "measured"], rows, caption)
