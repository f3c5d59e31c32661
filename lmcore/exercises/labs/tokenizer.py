"""The checks for the lab that builds a byte-level BPE tokenizer."""

import warnings
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise, zip_longest
from random import Random
from typing import Any

import lmcore as lm
from lmcore.exercises.engine.formatting import format_value
from lmcore.exercises.engine.task import Case
from lmcore.exercises.labs import Lab, NotYet, StepTimeoutError, agree
from lmcore.subword import SmallVocabulary, merging
from lmcore.subword.alphabet import BYTES, Alphabet

check = Lab("time-machine", "python-docs")

Pair = tuple[bytes, bytes]
Words = list[tuple[list[bytes], int]]
SPELLING = Alphabet(characters=False)
EDGE_CASE_TEXTS = [
    "",
    " a",
    "a  b",
    "a\r\n\tb ",
    "It's x²",
    "किताब",
    "中文",
    "👩‍👩‍👧",
    "\0",
    "<s>",
    "a\ud83d",
]
BANANA = [(b"a", b"n"), (b"b", b"an")]


def sample_text(rng: Random, size: int) -> str:
    return "".join(rng.choices(["a", "a", "b", "b", "ab", "c", " ", " a", "é", "\n"], k=4 * size))


def sample_tokens(rng: Random, size: int) -> list[bytes]:
    return rng.choices([b"a", b"a", b"b", b"b", b"ab", b"ba"], k=rng.randint(1, size + 1))


def sample_words(rng: Random, size: int) -> Case:
    return ([(sample_tokens(rng, size), rng.randint(1, 9)) for _ in range(size)],)


def sample_excerpt(rng: Random, size: int) -> str:
    start = rng.randrange(len(check.corpus.text) - size)
    return check.corpus.text[start : start + size]


def train_bpe(source: Any, vocab_size: int) -> Any:
    with warnings.catch_warnings(action="ignore", category=SmallVocabulary):
        return lm.BPE(vocab_size).fit(source)


train_bpe_cached = lru_cache(8)(train_bpe)


def list_merges(model: Any) -> list[Pair]:
    piece = dict(zip(model.vocabulary, model.pieces))
    return [(piece[a], piece[b]) for a, b in model.merges]


def create_tokenizer(merges: list[Pair], first: int = 0) -> Any:
    """A tokenizer with the tokens of all these merges, which makes those from rank ``first`` on."""
    tokens = BYTES + [(a + b).decode("latin-1") for a, b in merges]
    ids = {SPELLING.to_bytes(token): i for i, token in enumerate(tokens)}
    loaded = [(ids[a], ids[b], ids[a + b]) for a, b in merges[first:]]
    return lm.BPE(None)._replace_state(SPELLING, tokens, _loaded_merges=loaded)


def build_pair_counts(words: Words) -> tuple[merging.Counts, dict[Pair, int]]:
    """The package's counts of these words, and its number for each pair of tokens."""
    tokens = sorted({token for word, _ in words for token in word})
    ids = {token: i for i, token in enumerate(tokens)}
    rows = [[ids[token] for token in word] for word, _ in words]
    C = merging.count_pairs(rows, [count for _, count in words], len(tokens))
    return C, {(tokens[a], tokens[b]): p for (a, b), p in C.pair_ids.items() if p}


@check.step(
    points=1,
    cases=[("a",), ("ab",), ("né",), (" 🙂",), ("a\ud83d",)],
    hints=["Encode the word, loop over the result, and wrap each number n as bytes([n])."],
    place="token {}",
)
def spell(word: str) -> list[bytes]:
    return [SPELLING.to_bytes(symbol) for symbol in SPELLING.spell(word)]


spell.random_cases(lambda rng, size: ("".join(rng.choices("ab éж中🙂", k=size)),))
spell.mistake("those are numbers. Turn each back into a token, with bytes([n]).")(
    lambda actual, expected, _: list(actual) == list(b"".join(expected))
)
spell.mistake("bytes(n) is n zero bytes. It needs a list: bytes([n]).")(
    lambda actual, expected, _: actual == [bytes(n) for n in b"".join(expected)]
)
spell.mistake("you made a token of each character, but one character can be several bytes.")(
    lambda actual, expected, word: (
        b"".join(actual) == b"".join(expected) and len(actual) == len(word)
    )
)
spell.mistake('pass "surrogatepass" as the second argument of encode.')(
    lambda actual, *_: isinstance(actual, UnicodeEncodeError)
)


@check.step(
    points=1,
    cases=[("ab",), ("ab b b",), ("b a a, A's",), ("é  é\n",)],
    hints=["A Counter keeps its keys in the order that it met them. Count first, and then spell."],
    place=lambda i, *_: f"word {i}",
)
def count_words(text: str) -> Words:
    return [(spell(word), count) for word, count in SPELLING.count([text]).items()]


count_words.random_cases(lambda rng, size: (sample_text(rng, size),))
count_words.corpus_case(lambda rng: (sample_excerpt(rng, 5000),))
count_words.mistake("the words are right, but not in order of first appearance.")(
    lambda actual, expected, _: agree(sorted(actual), sorted(expected))
)
count_words.mistake("str.split throws the white space away. Use WORD.findall.")(
    lambda actual, _, text: agree(actual, [(spell(w), n) for w, n in Counter(text.split()).items()])
)


@check.step(
    points=1,
    cases=[(count_words(text),) for text in ["ab", "ab b b", "aaa", "abab ab ab"]],
    hints=["zip(tokens, tokens[1:]) gives each token with the one after it."],
    place="the pair {}",
)
def count_pairs(words: Words, max_bytes: int | None = None) -> Counter[Pair]:
    C, numbers = build_pair_counts(words)
    allowed = (pair for pair in numbers if max_bytes is None or len(b"".join(pair)) <= max_bytes)
    return Counter({pair: C.pair_counts[numbers[pair]] for pair in allowed})


count_pairs.random_cases(sample_words)
count_pairs.corpus_case(lambda rng: (count_words(sample_excerpt(rng, 5000)),))
count_pairs.mistake("you added 1 for each pair. Add the number of times that its word occurs.")(
    lambda actual, _, words: agree(actual, count_pairs([(tokens, 1) for tokens, _ in words]))
)
count_pairs.mistake("you replaced a pair's count when you met it again. Add to it.")(
    lambda actual, _, words: agree(actual, {pair: n for w, n in words for pair in zip(w, w[1:])})
)

short_pairs = count_pairs.revise(
    2,
    cases=[([([b"ab", b"c", b"d"], 5)], max_bytes) for max_bytes in (2, 3)],
    hints=["A pair's merged token has len(a + b) bytes."],
)
short_pairs.random_cases(lambda rng, size: (*sample_words(rng, size), rng.randint(2, 3)))
short_pairs.mistake("max_bytes has no effect. Leave out a pair that is longer when joined.")(
    lambda actual, _, words, __: agree(actual, count_pairs(words))
)
short_pairs.mistake("a pair of exactly max_bytes bytes is counted.")(
    lambda actual, _, words, max_bytes: agree(actual, count_pairs(words, max_bytes - 1))
)


@check.step(
    points=2,
    cases=[
        (spell("ab"), (b"a", b"b")),
        (spell("abc"), (b"a", b"b")),
        (spell("aaa"), (b"a", b"a")),
        (spell("banana"), (b"a", b"n")),
        ([b"a", b"bc", b"ab", b"c"], (b"ab", b"c")),
    ],
    hints=["Walk along with an index. If the pair starts there, move on by 2, and otherwise by 1."],
    place="token {}",
)
def merge(tokens: list[bytes], pair: Pair, skip: Collection[int] = ()) -> list[bytes]:
    merge_ids: Any = merging.merge  # it is written for ids, but only compares them
    cuts = [0, *sorted(index + 1 for index in skip), len(tokens)]
    segments = (list(tokens[start:end]) for start, end in pairwise(cuts) if start < end)
    return [token for segment in segments for token in merge_ids(segment, *pair, b"".join(pair))]


merge.random_cases(lambda rng, size: (sample_tokens(rng, size), (*sample_tokens(rng, 0), b"b")))
merge.mistake("the last token is lost. It starts no pair, but it is still part of the word.")(
    lambda actual, expected, *_: actual == expected[:-1]
)
merge.mistake("you used the pair's second token again. After a merge, move on by two.")(
    lambda actual, _, tokens, __: (
        len(actual) == len(tokens) and b"".join(actual) != b"".join(tokens)
    )
)
merge.mistake("you compared joined bytes, but a bc is not the pair ab c. Compare each token.")(
    lambda actual, expected, *_: (
        b"".join(actual) == b"".join(expected) and len(actual) < len(expected)
    )
)

dropout = merge.revise(
    2,
    cases=[
        (spell("abab"), (b"a", b"b"), {0}),
        (spell("abab"), (b"a", b"b"), {2}),
        (spell("aaa"), (b"a", b"a"), {0}),
    ],
    hints=["At an index in skip, act as if the pair were not there, and move on by 1."],
)
dropout.random_cases(
    lambda rng, size: (
        rng.choices([b"a", b"a", b"b"], k=2 * size),
        (b"a", rng.choice([b"a", b"b"])),
        set(rng.sample(range(2 * size), size)),
    )
)
dropout.mistake("skip has no effect. A pair that starts at one of its indices stays apart.")(
    lambda actual, _, tokens, pair, __: agree(actual, merge(tokens, pair))
)

LEARNING = [("ab", 257), ("banana", 258), ("cd ab ab", 257), ("aaaaa bc bc bc", 259), ("abc", 300)]


def sample_learning_case(rng: Random, size: int) -> Case:
    return sample_text(rng, 2 * size), 256 + rng.randint(1, 3 * size)


def find_first_different_merge(
    actual: Any, expected: list[Pair], text: str, size: int
) -> tuple[int, int, int]:
    """The first merge that differs, and what lmcore then counted for each side's pair."""
    k = next(k for k, (a, b) in enumerate(zip_longest(actual, expected)) if not agree(a, b))
    model = train_bpe_cached(text, size)
    piece = dict(zip(model.vocabulary, model.pieces))
    counts = {(piece[p.left], piece[p.right]): p.count for p in model.snapshot(k).pairs}
    actual_count, expected_count = (
        counts.get((side[k][0], side[k][1]), 0) if side[k:] else 0 for side in (actual, expected)
    )
    return k, actual_count, expected_count


def compare_merges(actual: Any, expected: list[Pair], text: str, size: int) -> str:
    if agree(actual, expected):
        return ""
    k, actual_count, expected_count = find_first_different_merge(actual, expected, text, size)
    if k == min(len(actual), len(expected)):
        return (
            f"The first {k:,} merges agree, but yours has {len(actual):,}, not {len(expected):,}."
        )
    return (
        f"First difference, at merge {k + 1:,}: yours is {format_value(actual[k])}, "
        f"whose count is then {actual_count:,}, and lmcore's is {format_value(expected[k])}, "
        f"whose count is {expected_count:,}."
    )


def is_tie(*failure: Any) -> bool:
    _, actual_count, expected_count = find_first_different_merge(*failure)
    return actual_count == expected_count > 0


@check.step(
    points=4,
    cases=LEARNING,
    hints=[
        "Call count_words once. In the loop, call count_pairs, and build a new word list.",
        "A dict keeps its keys in the order first met, and max gives the first of equals. So "
        "max(pairs, key=pairs.get) settles ties rightly, if count_pairs reads the words in order.",
    ],
)
def learn(text: str, vocab_size: int) -> list[Pair]:
    return list_merges(train_bpe_cached(text, vocab_size))


learn.random_cases(sample_learning_case)
learn.corpus_case(lambda rng: (sample_excerpt(rng, 3000), 356))
learn.compare(compare_merges)
learn.mistake("vocab_size includes the 256 bytes, so there are vocab_size - 256 merges.")(
    lambda actual, expected, *_: (
        len(actual) > len(expected) and agree(actual[: len(expected)], expected)
    )
)
learn.mistake("stop when no pair is left.")(
    lambda actual, *_: isinstance(actual, ValueError | IndexError)
)
learn.mistake("the same pair wins again. merge gives a new list, so keep the merged words.")(
    lambda actual, *_: len(set(actual)) < len(actual)
)
learn.mistake("that is a tie. It goes to the pair met first, not the least or the last.")(is_tie)


@check.step(
    points=1,
    cases=[([],), (BANANA,)],
    hints=["Start from bytes([n]) for each n below 256, and add a + b for each merge."],
    place="id {}",
    each_size=1,
)
def make_vocabulary(merges: list[Pair]) -> list[bytes]:
    return list(create_tokenizer(merges).pieces)


make_vocabulary.random_cases(lambda rng, size: (learn(*sample_learning_case(rng, size)),))
make_vocabulary.mistake("all 256 bytes come first, whether or not the text has them.")(
    lambda actual, expected, _: isinstance(actual, list) and len(actual) < len(expected)
)
make_vocabulary.mistake("a merge's token is its two parts joined, a + b, and not the pair.")(
    lambda actual, *_: isinstance(actual[-1], tuple)
)


@check.step(
    points=4,
    cases=[
        ("a", []),
        ("band an", BANANA),
        ("abc", [(b"b", b"c"), (b"a", b"b")]),
        ("a b", [(b"a", b" ")]),
        ("é🙂", BANANA),
    ],
    hints=[
        "Build two dicts before the loop: from a pair to its rank, and from a token to its id.",
        "List the word's pairs that have a rank. If there are none, the word is done. Otherwise "
        "merge min(those, key=rank.get).",
        "Words repeat, so you can keep each word's ids in a dict.",
    ],
    place="token {}",
    seconds=2,
)
def encode(text: str, merges: list[Pair]) -> list[int]:
    return create_tokenizer(merges).encode(text)


def _encode_unsplit(text: str, merges: list[Pair]) -> list[int]:
    """The ids, had the text not been split."""
    model = create_tokenizer(merges)
    symbols, joins = model.trace(text)
    return [model.vocabulary.index(token) for token in (joins[-1].tokens if joins else symbols)]


encode.random_cases(
    lambda rng, size: (sample_text(rng, size), learn(*sample_learning_case(rng, size)))
)
encode.corpus_case(
    lambda rng: (sample_excerpt(rng, 30_000), learn(check.corpus.text[:60_000], 2000))
)
encode.mistake("it is right, but slow. Look up the word's own pairs, and try no other merge.")(
    lambda actual, *_: isinstance(actual, StepTimeoutError)
)
encode.mistake("those are the tokens. Return their ids.")(
    lambda actual, *_: isinstance(actual[0], bytes)
)
encode.mistake("a token crosses the edge of a word. Split the text with WORD first.")(
    lambda actual, _, *case: actual == _encode_unsplit(*case)
)
encode.mistake("the first merge is never made. Its rank is 0, which `if` takes for False.")(
    lambda actual, _, text, merges: actual == create_tokenizer(merges, first=1).encode(text)
)
encode.mistake(
    "the text is all there, but cut differently. Make the merge of lowest rank, and not the "
    "leftmost, and go on until none fits."
)(lambda actual, _, text, merges: create_tokenizer(merges).decode(actual) == text)


@check.step(
    points=2,
    cases=[([97], []), ([257, 100, 32, 256], BANANA), ([110, 195, 169], []), ([110, 195], [])]
    + [(encode(text, BANANA), BANANA) for text in EDGE_CASE_TEXTS],
    hints=['b"".join(...) joins tokens. Decode once, after that.'],
)
def decode(ids: list[int], merges: list[Pair]) -> str:
    return create_tokenizer(merges).decode(ids)


@decode.random_cases
def _(rng: Random, size: int) -> Case:
    merges = learn(*sample_learning_case(rng, size))
    return encode(sample_text(rng, size), merges) + rng.choice([[], [], [0xE2, 0x82]]), merges


decode.mistake('try "surrogatepass" first, so that every string comes back as it went in.')(
    lambda actual, expected, *_: "\ud83d" in expected
)
decode.mistake("you decoded each token alone, which breaks a character. Join the bytes first.")(
    lambda actual, _, ids, merges: actual == "".join(decode([i], merges) for i in ids)
)
decode.mistake('these ids stop in mid-character. Catch the error, and decode with "replace".')(
    lambda actual, expected, *_: isinstance(actual, UnicodeDecodeError) and "\ufffd" in expected
)


@check.step(
    points=1,
    cases=[(count_words(text),) for text in ["ab", "ab ab b", "abab aa aa"]],
    hints=["enumerate(words) gives each index. A defaultdict(set) makes a set for each new pair."],
    place=lambda pair, *word: (
        f"the pair {format_value(pair)}" + "".join(f", word {w}" for w in word)
    ),
)
def find_holders(words: Words) -> dict[Pair, set[int]]:
    C, numbers = build_pair_counts(words)
    word_at = [w for w, (word, _) in enumerate(words) for _ in range(len(word) + 1)]
    return {pair: {word_at[i] for i in C.positions[p]} for pair, p in numbers.items()}


find_holders.random_cases(sample_words)
find_holders.corpus_case(lambda rng: (count_words(sample_excerpt(rng, 5000)),))
find_holders.mistake("each value is a set, so that a word is in it only once.")(
    lambda actual, *_: any(isinstance(holders, list) for holders in actual.values())
)
find_holders.mistake("each pair has only its last word. Add to the set that is there.")(
    lambda actual, expected, _: agree(
        actual, {pair: {max(words)} for pair, words in expected.items()}
    )
)


@check.step(
    points=5,
    cases=LEARNING,
    hints=[
        "Loop over a copy of the chosen pair's set, since the loop changes the set itself.",
        "Delete a pair when its count reaches 0. Then you can tell when none is left.",
        "A word can hold a pair twice. set.discard does not mind being asked twice; remove does.",
        "top = max(counts.values()). The earliest word is the least min(holders[pair]) over the "
        "pairs with that count. Go along that word to the first pair with that count.",
    ],
    seconds=5,
)
def learn_quickly(text: str, vocab_size: int) -> list[Pair]:
    return learn(text, vocab_size)


learn_quickly.random_cases(sample_learning_case)
learn_quickly.corpus_case(lambda rng: (sample_excerpt(rng, 100_000), 2000))
learn_quickly.compare(compare_merges)
learn_quickly.mistake("it is too slow. Visit only the words that hold the chosen pair.")(
    lambda actual, *_: isinstance(actual, StepTimeoutError)
)
learn_quickly.mistake("a set changed while you looped over it. Loop over a copy: list(...).")(
    lambda actual, *_: isinstance(actual, RuntimeError)
)
learn_quickly.mistake("that is a tie. Find the earliest word with a top pair, then its leftmost.")(
    is_tie
)
learn_quickly.mistake(
    "your counts have drifted from the words. Take all of a word's old pairs out, and put all its "
    "new ones in, each as often as the word occurs. A pair whose count is 0 is gone."
)(
    lambda actual, *rest: (
        isinstance(actual, list) and find_first_different_merge(actual, *rest)[0] > 0
    )
)


@check.done_when(points=3, seconds=60)
def _(work: Any, rng: Random | None) -> str:
    text = sample_excerpt(rng, 50_000) if rng else check.corpus.text
    train, held_out = text[: len(text) * 9 // 10], text[len(text) * 9 // 10 :]
    merges = work.learn_quickly(train, 2000)
    if error := compare_merges(merges, learn(train, 2000), train, 2000):
        raise NotYet(error)
    rng = rng or Random(0)
    noise = "".join(chr(rng.randrange(rng.choice([0x80, 0x800, 0x110000]))) for _ in range(500))
    for string in [*EDGE_CASE_TEXTS, noise, held_out]:
        ids = work.encode(string, merges)
        if (back := work.decode(ids, merges)) != string:
            raise NotYet(f"{format_value(string)} came back as {format_value(back)}.")
    if not agree(ids, train_bpe_cached(train, 2000).encode(held_out)):
        raise NotYet("The held-out text comes back, but its ids are not lmcore's.")
    return (
        f"On {check.corpus.title}, all {len(merges):,} merges are lmcore's, and every string came "
        f"back. The held-out text has {len(held_out) / len(ids):.2f} characters per token."
    )


check.by_hand(
    "experiment",
    4,
    "1 for a question and a prediction stated before the result. 1 for changing one thing, with "
    "any compression measured on text that was not learned from. 1 for a plot with labelled axes. "
    "1 for a conclusion that the plot supports.",
)
check.by_hand(
    "answer-1",
    2,
    "1: every pair that a merge creates contains the new token. 1: a merge that uses that token "
    "was learned after the token was made, so it has a higher rank. The ranks made only rise, and "
    "the merges that are skipped would have changed nothing.",
)
check.by_hand(
    "answer-2",
    2,
    "1 for an example: with the merge a n, the ids [97, 110] decode to 'an', which encodes as "
    "[256]; ids that stop in mid-character will do too. 1: one text has many id sequences, but the "
    "model was trained on only one, so it may act oddly on the others (as when a prompt ends in "
    "mid-word), and the probability of a text is more than that of its usual ids.",
)
check.by_hand(
    "answer-3",
    2,
    "1 for two of: phrases (' of the'), words with punctuation ('dog.', 'dog,'), words with the "
    "space after them, fragments across a gap ('e t'). 1: it becomes as slow as the first learner "
    "or slower. No word repeats, and the one word holds every pair, so each merge recounts all.",
)
