"""Applications of language models: spelling correction and confusion sets."""

from collections.abc import Mapping
from functools import cache
from itertools import chain, combinations
from typing import Any

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Explorer, chip, explorer, stack
from lmcore.explore.phrases import parse_sentence
from lmcore.ngram import ConfusionTask, NgramModel, Speller, edit_table
from lmcore.progress import track_progress
from lmcore.table import Table, number, round_cell

HOMOPHONES = (
    "to two too, their there, no know, one won, for four, by buy, new knew, our hour, would wood, "
    "right write, here hear, see sea, whole hole, week weak, peace piece, meet meat, son sun"
)
HOMOPHONE_SETS = [group.split() for group in HOMOPHONES.split(",")]
TASKS = {"form/from": [["form", "from"]], "sound-alikes": HOMOPHONE_SETS}


@explorer
def speller(model: NgramModel, corpus: Corpus, example: str | None = None) -> Explorer:
    """A typed sentence corrected, and the candidates for its most doubtful word."""
    corrector = Speller(model)

    def render_picture(text: str, error_rate: float) -> Any:
        words = parse_sentence(text, corpus, max_length=20)
        corrector.error_rate = error_rate
        intended = corrector.correct(words)
        row = [
            chip(new, kit.GREY, "\xa0", 0.12)
            if new == old
            else chip(new, kit.GREEN, f"typed: {old}")
            for old, new in zip(words, intended)
        ]
        candidates_by_position = [
            corrector.candidates([*intended[:i], word, *intended[i + 1 :]], i)
            for i, word in enumerate(words)
        ]
        typed_posteriors = [
            next(c.posterior for c in ranking if c.edits == 0) for ranking in candidates_by_position
        ]
        candidates = candidates_by_position[
            position := typed_posteriors.index(min(typed_posteriors))
        ]
        listed_candidates = [c for rank, c in enumerate(candidates) if rank < 4 or c.edits == 0]
        rows = [
            [c.word, *(round_cell(x, 1) for x in (c.channel_bits, c.language_bits))]
            + [round_cell(c.channel_bits + c.language_bits, 1), number(c.posterior, ".1%")]
            for c in listed_candidates
        ]
        columns = ["meant", "channel bits", "language bits", "total", "probability"]
        caption = f"Candidates for “{words[position]}”, trained on {corpus.title}"
        unknown_note = kit.unknown_note(intended, model.vocabulary)
        corrected = kit.with_numbers(
            kit.chips(row), Table(["typed", "meant"], zip(words, intended))
        )
        return stack(corrected, unknown_note, Table(columns, rows, caption, [0]))

    def is_corrected(text: str) -> bool:
        words = parse_sentence(text, corpus)
        intended = corrector.correct(words)
        return intended != words and not model.vocabulary.unknown_rate(intended)

    default_text = "He came form the city."
    misspelled_sentences = map(_transpose_letters, kit.short_sentences(corpus.lowered))
    initial_text = kit.example(example, default_text, misspelled_sentences, is_corrected)
    presets = {
        "The other way": {"text": "It came in the from of a letter."},
        "Not a word": {"text": "She opened the dor."},
        "Same slip, new context": {"text": "We waited dor a while."},
    }
    return Explorer(
        "A noisy-channel speller",
        render_picture,
        text=kit.textbox("Typed", initial_text),
        error_rate=kit.scale("Chance of a slip", [0.0001, 0.001, 0.02, 0.1, 0.5], 0.02),
        presets={name: typed for name, typed in presets.items() if is_corrected(typed["text"])}
        | {"A careful typist": {"text": initial_text, "error_rate": 0.0001}},
    )


def _transpose_letters(text: str) -> str:
    word = max(text.split(), key=len)
    return text.replace(word, word[:1] + word[1:3][::-1] + word[3:], 1)


def _choose_confusion_sets(model: NgramModel, test: list[list[str]]) -> dict[str, list[list[str]]]:
    """Return the English confusion sets, or else pairs of frequent words one edit apart."""
    if all(len(ConfusionTask(test, sets).questions) >= 5 for sets in TASKS.values()):
        return TASKS
    pairs: list[list[str]] = []
    words = [word for word in model.vocabulary.tokens[:100] if word.isalpha() and len(word) > 1]
    for one, other in combinations(words, 2):
        if edit_table(one, other)[-1][-1] == 1 and {one, other}.isdisjoint(chain(*pairs)):
            pairs.append([one, other])
    if not pairs:
        raise InputError(
            "This needs frequent words that are spelt nearly alike. Use a longer text."
        )
    return {"/".join(pairs[0]): pairs[:1], "look-alikes": pairs}


@explorer
def rankings(
    models: Mapping[str, NgramModel],
    test: list[list[str]],
    corpus: Corpus,
    example: str | None = None,
) -> Explorer:
    """The same models ranked by perplexity, and by their mistakes on two tasks."""
    first_model = next(iter(models.values()))
    sets = _choose_confusion_sets(first_model, test)
    tasks = {label: ConfusionTask(test, groups) for label, groups in sets.items()}
    sets_by_word = {word: group for group in list(sets.values())[-1] for word in group}
    get_events = cache(lambda trie: trie.events(test))
    results: dict[str, list[Any]] = {
        label: [model.perplexity(get_events(model.trie)) if not model.smoothing.fault else None]
        + [task.mistakes(model) for task in tasks.values()]
        for label, model in track_progress("Testing", models.items())
    }

    def choose_spellings(model: NgramModel, words: list[str]) -> str:
        """Return the model's choice for each word that is in a confusion set, left to right."""
        positions = [i for i, word in enumerate(words) if word in sets_by_word]
        for i in positions:
            versions = (
                [*words[:i], alternative, *words[i + 1 :]] for alternative in sets_by_word[words[i]]
            )
            words = max(versions, key=model.sentence_logprob)
        return ", ".join(words[i] for i in positions)

    def render_picture(text: str, measure_index: int) -> Any:
        words = parse_sentence(text, corpus, max_length=12)
        ranked_labels = sorted(
            results,
            key=lambda label: (
                results[label][measure_index] is None,
                results[label][measure_index],
            ),
        )
        rows = [
            [label, number(results[label][0], ",.0f") if results[label][0] else "none"]
            + [*results[label][1:], choose_spellings(models[label], words)]
            for label in ranked_labels
        ]
        sizes = " and ".join(
            f"{len(t.questions):,} choices of {label}" for label, t in tasks.items()
        )
        caption = f"Test text of {corpus.title}. Mistakes in {sizes}."
        table = Table(["model", "perplexity", *tasks, "it chooses"], rows, caption, [0])
        hint = (
            None
            if sets_by_word.keys() & words
            else kit.aside(f"Use one of: {', '.join(sets_by_word)}.")
        )
        return stack(table, hint, kit.unknown_note(words, first_model.vocabulary))

    def has_confusable_word(text: str) -> bool:
        words = corpus.tokenize(text, lower=True)
        return bool(sets_by_word.keys() & words) and not first_model.vocabulary.unknown_rate(words)

    default_text = "I here that they one the piece"
    initial_text = kit.example(
        example, default_text, kit.short_sentences(corpus.lowered), has_confusable_word
    )
    measures = {label: i for i, label in enumerate(["perplexity", *tasks])}
    return Explorer(
        "Does lower perplexity do the job better?",
        render_picture,
        text=kit.textbox("Heard", initial_text),
        measure_index=kit.choice("Rank by", measures),
        presets={f"By {label}": {"measure_index": measures[label]} for label in tasks},
    )
