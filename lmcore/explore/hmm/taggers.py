"""Taggers trained on a corpus: the baseline, unknown words, errors, and a user's text."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain
from math import prod
from typing import Any

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.hmm.pictures import (
    create_english_presets,
    get_window,
    iterate_short_sentences,
    render_tagged_words,
    tokenize_input,
)
from lmcore.explore.kit import Explorer, explorer, html, note, stack
from lmcore.table import Html, Table, number
from lmcore.tagging import Evaluation, HMMTagger, Tagger
from lmcore.tagging.batches import TaggedSentence

Tagged = list[TaggedSentence]
MAX_TAGS = 12  # in the confusion matrix
MAX_CHARACTERS = 100_000  # of a user's text


def three_sets(corpus: Corpus) -> tuple[Any, Any, Any]:
    """Return the train, dev and test splits. A missing dev is every tenth training sentence."""
    train, test = corpus.tagged("train"), corpus.tagged("test")
    try:
        return train, corpus.tagged("dev"), test
    except InputError:
        if len(train) < 10:
            raise
        return [s for i, s in enumerate(train) if i % 10], train[::10], test


@explorer
def ambiguity(
    baseline: Tagger, counts: Mapping[str, Counter[str]], corpus: Corpus, example: str | None = None
) -> Explorer:
    """Show each typed word's tag counts in training, and the baseline's prediction."""

    def render_column(word: str, tag: str) -> Html:
        tag_counts = counts.get(word, Counter())
        bar = '<div style="white-space:nowrap;padding:1px 4px;'
        bar += 'background:linear-gradient(90deg,{} {:.0%},transparent 0)">{} {}</div>'
        lines = [
            html(bar, kit.tint(kit.colour_of(other), 0.5), n / tag_counts.total(), other, n)
            for other, n in tag_counts.most_common(5)
        ]
        remainder = f"and {len(tag_counts) - 5} more" if len(tag_counts) > 5 else None
        return stack(render_tagged_words([word], [tag]), kit.join(lines) or "never seen", remainder)

    def count_paths(words: list[str]) -> int:
        return prod(len(counts.get(word, "?")) for word in words)

    def render(text: str) -> Any:
        words = tokenize_input(corpus, text, 16)
        explanation = note(
            "Under each word are the baseline's tag, then the word's counts in {}. "
            "Those tags can be combined in <b>{}</b> way{}.",
            *(corpus.title, count_paths(words), "s" * (count_paths(words) > 1)),
        )
        rows = [[w, *pair] for w in words for pair in counts.get(w, Counter()).most_common()]
        picture = stack(kit.beside(*map(render_column, words, baseline.tag(words))), explanation)
        return kit.with_numbers(picture, Table(["word", "tag", "count"], rows))

    def is_suitable(text: str) -> bool:
        words = tokenize_input(corpus, text, 16)
        return all(word in counts for word in words) and count_paths(words) > 1

    text = kit.example(example, "We watch the play.", iterate_short_sentences(corpus), is_suitable)
    preset_texts = {
        "Janet": "Janet will back the bill.",
        "Still water": "The still water runs deep.",
        "New words": "She googled it twice.",
    }
    return Explorer(
        "One word, several tags",
        render,
        text=kit.textbox("Sentence", text),
        presets=create_english_presets(baseline, preset_texts),
    )


@explorer
def new_words(tagger: HMMTagger, corpus: Corpus, example: str | None = None) -> Explorer:
    """Show P(tag | word) at each backoff level of the suffix model."""
    level_labels = {
        "shape": "same shape",
        "in any case": "the word, any case",
        "itself": "the word itself",
    }

    def render(text: str) -> Any:
        if len(words := corpus.tokenize(kit.entered(text, 60))) != 1:
            raise InputError(f"Type one word. {corpus.title} would cut that into {len(words)}.")
        table = tagger.guess(word := words[0])
        names = level_labels | {f"last {n}": f"and ends in -{word[-n:]}" for n in range(1, 10)}
        clues = [f"{names.get(clue, clue)} ({examples:,})" for clue, examples, *_ in table.rows]
        values = [row[2:] for row in table.rows]
        caption = f"{table.caption} for the likeliest tags, learned from {corpus.title}"
        corner = "clue (training examples)"
        return kit.heatmap(clues, table.columns[2:], values, caption, corner, "{:.2f}".format)

    def is_suitable(word: str) -> bool:
        return word not in tagger.words and len(tagger.guess(word).rows) > 3

    presets = create_english_presets(
        tagger, {w: w for w in ("snarkily", "snarkish", "Snarkish", "2,718")}
    )
    unseen = (w for w in chain(*corpus.sentences) if w not in tagger.words and w.isalpha())
    default_word = "googled" if presets else next(unseen, "googled")
    return Explorer(
        "Guessing the tag of a new word",
        render,
        text=kit.textbox(
            "Word", kit.example(example, default_word, unseen, is_suitable), wide=False
        ),
        presets=presets,
    )


def accuracies(results: Mapping[str, Evaluation]) -> Table:
    """Tabulate each tagger's accuracy on known, unknown and all words."""
    rows = [
        [name, *(number(x, ".1%") for x in (r.known, r.unknown, r.accuracy))]
        for name, r in results.items()
    ]
    return Table(["tagger", "known words", "unknown words", "all"], rows)


@explorer
def mistakes(result: Evaluation, name: str) -> Explorer:
    """Show the confusion matrix, and example sentences for any of its cells."""
    tag_counts = Counter(chain.from_iterable(result.gold))
    tags = sorted(tag for tag, _ in tag_counts.most_common(MAX_TAGS))
    errors = Counter({(a, b): result.confusion[a, b] for a in tags for b in tags if a != b})
    if not (errors := +errors):
        raise InputError(f"The tagger made no mistakes with the commonest tags of {name}.")
    values = [[errors[gold_tag, predicted_tag] for predicted_tag in tags] for gold_tag in tags]
    options = {f"{a} tagged as {b} ({n:,})": f"{a}\t{b}" for (a, b), n in errors.most_common()}
    caption = f"Mistakes on {name}: a row for each gold tag, a column for each guess"
    if len(tag_counts) > MAX_TAGS:
        caption += f" (the commonest {MAX_TAGS} of {len(tag_counts)} tags)"

    def render(pair: str, example: int) -> Any:
        gold_tag, predicted_tag = pair.split("\t")
        matrix = kit.heatmap(
            *(tags, tags, values, caption),
            show=lambda n: f"{n:,}" if n else "·",
            marked=[(tags.index(gold_tag), tags.index(predicted_tag))],
        )
        if not example:
            hint = note("Move <b>Example</b> to read the sentences in the framed cell.")
            return stack(matrix, hint)
        positions = result.examples(gold_tag, predicted_tag)
        s, i = positions[k := (example - 1) % len(positions)]
        window_slice = get_window(len(result.gold[s]), i, 11)
        sentence = render_tagged_words(
            result.sentences[s][window_slice],
            result.predicted[s][window_slice],
            [i - window_slice.start],
        )
        example_note = note(
            "Example {} of {}, with the words around it. The framed word should be <b>{}</b>.",
            *(k + 1, len(positions), gold_tag),
        )
        return stack(matrix, sentence, example_note)

    return Explorer(
        "The confusion matrix",
        render,
        pair=kit.choice("Cell", options),
        example=kit.slider("Example", 0, 0, max(errors.values())),
        actions=lambda example, **_: {
            "Show me one": {"example": example % max(errors.values()) + 1}
        },
    )


@explorer
def tag_text(tagger: Tagger, trained_on: Corpus, corpus: Corpus) -> Explorer:
    """Tag a user's text, three sentences at a time, and frame the uncertain tags."""
    if not (sentences := trained_on.split(corpus.text[:MAX_CHARACTERS])):
        raise InputError(f"There are no words in {corpus.title}.")
    is_truncated = len(corpus.text) > MAX_CHARACTERS
    truncation_note = (
        kit.aside(f"Only the first {MAX_CHARACTERS:,} characters are on offer.")
        if is_truncated
        else None
    )

    def render(first: int, min_probability: float) -> Any:
        lines = []
        for words in sentences[first - 1 : first + 2]:
            tags, marginals = tagger.tag(words), tagger.marginals(words)
            uncertain = {i for i, tag in enumerate(tags) if marginals[i][tag] < min_probability}
            lines.append(render_tagged_words(words, tags, uncertain))
        key = note(
            "Trained on {}. A frame marks a tag whose marginal probability is below {:.0%}.",
            *(trained_on.title, min_probability),
        )
        return stack(*lines, key, truncation_note)

    return Explorer(
        f"Parts of speech in {corpus.title}",
        render,
        first=kit.slider("Start at sentence", 1, 1, len(sentences)),
        min_probability=kit.slider("Doubt below", 0.9, 0, 1, 0.05),
        actions={"Only real doubts": {"min_probability": 0.6}},
    )
