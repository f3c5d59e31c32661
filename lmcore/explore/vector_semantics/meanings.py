"""Explorers for lexical resources: WordNet, opinion words and similarity ratings."""

from typing import Any

from lmcore import corpora
from lmcore.errors import InputError
from lmcore.explore import kit
from lmcore.explore.kit import Explorer, explorer, note, stack
from lmcore.explore.vector_semantics.words import truncate_text
from lmcore.table import Table, number, truncate_cell
from lmcore.text.normalization import lower_case
from lmcore.text.tokenizers import standardize

PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adjective", "s": "adjective", "r": "adverb"}
PAGE_SIZE = 6


def _normalize_entry(text: str) -> str:
    """Normalize a word or phrase to the spelling of WordNet's entries."""
    return "_".join(lower_case(standardize(text)).replace("’", "'").split())


def _find_senses(wordnet: Any, word: str) -> list[Any]:
    if not word:
        raise InputError("Type a word in the box.")
    if not (synsets := list(dict.fromkeys(wordnet.synsets(word)))):
        raise InputError(
            f"WordNet has no entry for {truncate_text(word)!r}. "
            "It lists English nouns, verbs, adjectives and adverbs."
        )
    return synsets


def _get_lemma_names(sense: Any) -> list[str]:
    return [name.replace("_", " ") for name in sense.lemma_names()]


def _sort_senses(senses: list[Any]) -> list[Any]:
    """Sort by offset, because NLTK's order of linked senses varies between runs."""
    return sorted(senses, key=lambda sense: sense.offset())


@explorer
def senses(example: str = "mouse") -> Explorer:
    """A wordform's lemmas and senses, with the synonyms of each sense."""
    wordnet = corpora.wordnet()
    box, slider = kit.textbox("Wordform", "", wide=False), kit.slider("From sense", 1, 1, 1)

    def reset_slider(change: Any) -> None:
        """Set the slider's range to the new word's senses, and select the first."""
        count = len(set(wordnet.synsets(_normalize_entry(change.new))))
        slider.value, slider.max, slider.disabled = 1, max(count, 1), count < 2

    box.observe(reset_slider, "value")
    box.value = example

    def render_picture(word: str, first: int, define: bool) -> Any:
        word = _normalize_entry(word)
        synsets = _find_senses(wordnet, word)
        rows = []
        for i, sense in enumerate(synsets[first - 1 :][:PAGE_SIZE], first):
            forms = {word, wordnet.morphy(word, sense.pos().replace("s", "a"))}
            matching_lemmas = [name for name in sense.lemma_names() if name.lower() in forms]
            lemma = (matching_lemmas or sense.lemma_names())[0].replace("_", " ")
            synonyms = [name for name in _get_lemma_names(sense) if name != lemma][:3]
            hypernyms = _sort_senses(sense.hypernyms() + sense.instance_hypernyms())
            description = (
                truncate_cell(sense.definition(), 100)
                if define
                else hypernyms and _get_lemma_names(hypernyms[0])[0] or ""
            )
            rows.append(
                [i, lemma, PARTS_OF_SPEECH[sense.pos()], ", ".join(synonyms) or "–", description]
            )
        columns = ["sense", "lemma", "part of speech", "synonyms"]
        table = Table([*columns, "definition" if define else "is a kind of"], rows)
        sense_range = f"{first} to {first + len(rows) - 1}" if len(rows) > 1 else first
        paging_note = f" (showing {sense_range}; slide for others)" * (len(rows) < len(synsets))
        heading = "Senses of the wordform <i>{}</i> in WordNet: <b>{}</b>{}"
        return stack(
            note(heading, word.replace("_", " "), len(synsets), paging_note),
            kit.html('<div style="max-width:800px">{}</div>', table),
        )

    return Explorer(
        "One wordform, many senses",
        render_picture,
        word=box,
        first=slider,
        define=kit.toggle("Definitions"),
        presets={word: {"word": word} for word in ("mice", "bank", "break", "oxygen")},
    )


def _find_hypernym_path(sense: Any, ancestor: Any) -> list[Any]:
    """Find the shortest path from a sense to an ancestor. A sense can have several hypernyms."""
    upward_paths = [path[::-1] for path in sense.hypernym_paths() if ancestor in path]
    paths = [path[: path.index(ancestor) + 1] for path in upward_paths]
    return min(paths, key=lambda path: (len(path), [step.offset() for step in path]))


def _describe_distance(a: Any, b: Any) -> tuple[str, list[Any]]:
    """Describe the hypernym distance between two senses, and render their paths."""
    if a == b:
        return "their first senses are the same", []
    if (steps := a.shortest_path_distance(b)) is None:
        return "WordNet's “is a kind of” links do not join them", []
    ancestor = min(
        _sort_senses(a.common_hypernyms(b)),
        key=lambda s: len(_find_hypernym_path(a, s) + _find_hypernym_path(b, s)),
    )
    paths = _find_hypernym_path(a, ancestor), _find_hypernym_path(b, ancestor)
    pictures = [
        kit.join(
            [
                kit.chip(
                    _get_lemma_names(s)[0].replace(" ", "\xa0"),
                    kit.ORANGE if s == ancestor else colour,
                )
                for s in path
            ],
            kit.html('<span style="line-height:28px">→</span>'),
        )
        for path, colour in zip(paths, [kit.BLUE, kit.GREEN])
    ]
    distance_text = f"{steps} step{'s' * (steps > 1)} apart"
    return (
        f"their first senses are {distance_text}, and meet at “{_get_lemma_names(ancestor)[0]}”",
        pictures,
    )


def _describe_antonyms(a: str, left: list[Any], b: str, right: list[Any]) -> str:
    """Name the antonymous lemmas that best match a and b, since WordNet links lemmas."""
    pairs = [
        (lemma.name(), antonym.name())
        for sense in left
        for lemma in sense.lemmas()
        for antonym in lemma.antonyms()
        if antonym.synset() in right
    ]
    if not pairs:
        return "no"
    x, y = max(sorted(pairs), key=lambda pair: a.startswith(pair[0]) + b.startswith(pair[1]))
    return "yes" if (x, y) == (a, b) else f"yes, as “{x}” and “{y}”".replace("_", " ")


@explorer
def relations(example: tuple[str, str] = ("coffee", "cocoa")) -> Explorer:
    """The ways in which two words can belong together."""
    wordnet = corpora.wordnet()
    opinions = corpora.opinion_lexicon() if corpora.available("opinion-lexicon") else {}

    def get_connotation(word: str) -> str:
        return next((side for side in opinions if word in opinions[side]), "not listed")

    def render_picture(a: str, b: str) -> Any:
        a, b = _normalize_entry(a), _normalize_entry(b)
        left, right = _find_senses(wordnet, a), _find_senses(wordnet, b)
        shared_senses = [sense for sense in left if sense in right]
        topics = [{t for s in side for t in s.topic_domains()} for side in (left, right)]
        fields = sorted({_get_lemma_names(topic)[0] for topic in topics[0] & topics[1]})
        distance, paths = _describe_distance(left[0], right[0])
        connotations = f"{a}: {get_connotation(a)};  {b}: {get_connotation(b)}"
        rows = [
            [
                "Synonyms?",
                f"yes, in the sense {{{', '.join(_get_lemma_names(shared_senses[0])[:5])}}}"
                if shared_senses
                else "no",
            ],
            ["Antonyms?", _describe_antonyms(a, left, b, right)],
            ["How similar?", distance],
            ["In one field?", f"yes: {', '.join(fields)}" if fields else "none is recorded"],
            ["Connotation", connotations if opinions else "run: lmcore data fetch opinion-lexicon"],
        ]
        table = Table([f"{a} and {b}", "what WordNet and the opinion lexicon say"], rows)
        return kit.html('<div style="max-width:800px">{}</div>', stack(table, *paths))

    pairs = ["sofa couch", "coffee cup", "inning shortstop", "hot cold", "thrifty stingy"]
    return Explorer(
        "How two words are related",
        render_picture,
        a=kit.textbox("One word", example[0], wide=False),
        b=kit.textbox("Another", example[1], wide=False),
        presets={pair.replace(" ", ", "): dict(zip("ab", pair.split())) for pair in pairs},
    )


def ratings(*pairs: str) -> Any:
    """People's scores for pairs, such as "clothes closet", that both test sets hold."""
    try:
        datasets = [corpora.similarity_pairs(name) for name in ("simlex999", "wordsim353")]
    except InputError as error:
        return kit.message(str(error))
    scores = [{frozenset((a, b)): score for a, b, score in rated_pairs} for rated_pairs in datasets]
    rows = [
        [", ".join(pair.split()), *(number(s[frozenset(pair.split())], ".1f") for s in scores)]
        for pair in pairs
    ]
    return Table(["out of 10", "similar? (SimLex-999)", "related? (WordSim-353)"], rows)
