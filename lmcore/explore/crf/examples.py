"""The lesson's requirements of a corpus, and the initial sentences of its explorers."""

from collections.abc import Iterator

from lmcore.corpora import Corpus
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.tagging import Span, spans

CONTEXT_WORDS = 5  # how many words an example keeps on each side of its entity


def has_entities(corpus: Corpus) -> None:
    """Raise `InputError` unless there are BIO tags to train and to test on."""
    for split in ("train", "test"):
        sentences = corpus.tagged(split, "entities")
        if not any([spans([tag for _, tag in sentence]) for sentence in sentences]):
            raise InputError(f"Its {split} split has no entities. They need tags such as B-PER.")


def matches_language(corpus: Corpus, text: str) -> bool:
    """Return whether the training set has most of the lower-case words of `text`."""
    known = {word for s in corpus.tagged("train", "entities")[:1000] for word, _ in s}
    words = [word for word in corpus.tokenize(text) if word.islower()]
    return 2 * sum(word in known for word in words) > len(words)


def _iterate_mentions(corpus: Corpus) -> Iterator[tuple[list[str], Span]]:
    """Yield entities in context. Those in complete, short, alphabetic sentences come first."""
    mentions = []
    for sentence in corpus.tagged("train", "entities")[:1000]:
        words = [word for word, _ in sentence]
        for entity_type, start, end in spans([tag for _, tag in sentence]):
            context_start, end = max(start - CONTEXT_WORDS, 0), min(end, start + CONTEXT_WORDS)
            context = words[context_start : end + CONTEXT_WORDS]
            symbol_count = sum(not word.isalpha() for word in context[:-1])
            sort_key = len(context) < 5, symbol_count, len(context) < len(words), start == 0
            mentions.append(
                (sort_key, context, Span(entity_type, start - context_start, end - context_start))
            )
    for _, context, span in sorted(mentions, key=lambda mention: mention[0]):
        yield context, span


def select_sentence(corpus: Corpus, example: str | None, default_text: str) -> str:
    candidates = (" ".join(words) for words, _ in _iterate_mentions(corpus))
    return kit.example(
        example,
        default_text,
        candidates,
        lambda text: text != default_text or matches_language(corpus, text),
    )


def select_cloze_templates(corpus: Corpus) -> tuple[str, str]:
    """Return two sentences, each with an entity replaced by _, of different types if possible."""
    by_type: dict[str, list[str]] = {}
    for words, (entity_type, start, end) in _iterate_mentions(corpus):
        if "_" not in "".join(words[:start]):
            by_type.setdefault(entity_type, []).append(
                " ".join([*words[:start], "_", *words[end:]])
            )
    by_frequency = sorted(by_type.values(), key=len, reverse=True)
    choices = [texts[index] for index in (0, -1) for texts in by_frequency] + ["_", "_"]
    return choices[0], choices[1]
