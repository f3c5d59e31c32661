"""The numbers and claims in the prose of the lesson on subwords."""

import html
import random
import re
from collections import Counter

import numpy as np
import pytest

import lmcore as lm
from lmcore.exercises import bpe as exercises
from lmcore.explore import bpe
from lmcore.explore.bpe.comparing import _count_tokens_by_size, compute_encoding_costs
from lmcore.explore.bpe.shared import HUGS, TEXTBOOK
from lmcore.explore.bpe.unigram import TOY
from lmcore.subword import lattice
from lmcore.subword.piece_trie import PieceTrie
from tools.prose import Prose

prose = Prose("06")


@pytest.fixture(scope="module")
def splits(real):
    return bpe.hold_out(real("time-machine").text)


@pytest.fixture(scope="module")
def tokenizers(splits):
    return [learner(2000).fit(splits[0]) for learner in (lm.BPE, lm.WordPiece, lm.Unigram)]


def render_text(explorer, preset=""):
    explorer.preset(preset)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", explorer.picture)).split())


def extract_figures(pattern, text):
    return [float(actual.replace(",", "")) for actual in re.search(pattern, text).groups()]


def test_prose_matches_word_and_character_counts(splits):
    assert "unfriendly" not in "".join(splits).lower() and "é" not in splits[0]
    explorer = bpe.units(*splits, "")
    words, oov, letters = extract_figures(
        r"(\S+) (\d+) characters \d+ (\S+) 0", render_text(explorer)
    )
    prose.says("leave {} of the {} held-out tokens out of vocabulary", oov, words)
    prose.says("vocabulary, which is {}", oov / words)
    prose.says(
        "leave {} of new text unknown, and characters make it {} times",
        oov / words,
        letters / words,
    )
    prose.says("where we had {}", oov)
    assert letters / words > prose.figures("need over {} times as many")[0]
    assert "It ␣was <unk> . ␣It ␣was <unk> ." in render_text(explorer, "Two opposite reviews")


def test_prose_matches_small_examples():
    steps = lm.BPE(259).fit("banana").steps
    assert [(step.token, step.tied) for step in steps] == [("an", 1), ("ban", 1), ("banan", 1)]
    steps = lm.BPE(None, "characters").fit(TEXTBOOK).steps
    prose.says("e r and r </w> tie at {}", steps[0].count)
    prose.says("one token, at merge {}", 1 + [step.token for step in steps].index("newer</w>"))
    explorer = bpe.learning()
    assert "C ( e r ) = 9 , so add er . It ties with r </w>" in render_text(explorer)
    prose.says(
        "a a counts {} times",
        *extract_figures(r"C \( a a \) = (\d)", render_text(explorer, "Overlaps")),
    )
    assert "Merge 7: C ( new er</w> ) = 6" in render_text(explorer, "A whole word")
    gains = [p.score for p in lm.WordPiece(None, "characters").fit("ab ab ab xy").snapshot(0).pairs]
    prose.says(r"3 \ln(8/3) = {}, and beats x y, with 1 \ln 8 = {}", *gains)
    model = lm.WordPiece(None, "characters", "ratio").fit(HUGS)
    counts = {(pair.left, pair.right): pair.count for pair in model.snapshot(0).pairs}
    prose.says("##u ##g, which occurs {} times", counts["##u", "##g"])
    prose.says(
        f"takes {model.steps[0].left} {model.steps[0].right}, which occurs {{}} times",
        model.steps[0].count,
    )


def test_prose_matches_em_and_removal_costs():
    weights = np.exp([-3, -6, -8])
    prose.says("their sum | {} | {} | {} |", *weights / weights.sum())
    ids = {piece: i for i, piece in enumerate(TOY)}
    arcs = PieceTrie(list(TOY)).find_arcs(["abc"]).tolist()
    counts, _ = lattice.expected_counts([arcs], [1], [*TOY.values()])
    bc, total = counts[ids["bc"]], sum(counts)
    prose.says("bc gets {}, and a, which is in two cuts, gets {}.", bc, counts[ids["a"]])
    prose.says("All five add up to {}.", total)
    prose.says("of bc is {} / {} = {}", bc, total, bc / total)
    costs = lm.Unigram.from_scores(TOY).removal_costs({"abc": 10})
    prose.says(
        "= {} nats. Without ab the best cut does not change, so it costs {}",
        costs["bc"],
        costs["ab"],
    )


def test_prose_matches_segmentations(tokenizers):
    merged, _, pruned = tokenizers
    assert " ".join(merged.tokenize(" unfriendly travellers Travellers machines")) == (
        "␣un f riend ly ␣t raveller s ␣Traveller s ␣machin es"
    )
    prose.says(f"cuts unfriendly into {' '.join(merged.tokenize(' unfriendly'))},")
    prose.says("is {} bytes and {} merges", 256, len(merged.merges))
    assert " ".join(pruned.tokenize(" darkened machines")) == "␣dark en ed ␣machine s"
    arcs = pruned.lattice(" darkened")
    assert sum(arc.chosen for arc in arcs) < sum(arc.best for arc in arcs) / 2
    assert " ".join(pruned.tokenize(" meandered")) == "␣me and er ed"
    log_p = {arc.token: arc.log_p for arc in pruned.lattice(" meandered")}
    longer, shorter = (
        sum(map(log_p.get, cut.split())) for cut in ("␣me and er ed", "␣mean de red")
    )
    assert longer > shorter + 1  # enough to show in the picture's rounded figures
    assert "␣Traveller" in merged.vocabulary and "␣traveller" not in merged.vocabulary


def test_prose_matches_compression(splits, tokenizers):
    train, held_out = splits
    largest = lm.BPE(8000).fit(train)
    rates = [len(held_out) / len(m.encode(held_out)) for m in (largest.truncated(1000), largest)]
    prose.says(
        "1,000 gives {} characters per token, and eight times that size gives only {}", *rates
    )
    assert max(step.count for step in largest.steps[4000 - 256 :]) == 2
    prose.says("never takes fewer than {} tokens", len(largest.tokenize(" smartphone")))
    sizes = [256, 257, 1000, 8000]
    assert _count_tokens_by_size(largest, held_out, sizes) == {
        size: len(largest.truncated(size).encode(held_out)) for size in sizes
    }
    for tokenizer in tokenizers:
        rate = len(held_out) / len(tokenizer.encode(held_out))
        assert rate == pytest.approx(prose.figures("all three give about {} char")[0], rel=0.03)
    prose.says("BPE gives about {} characters", len(held_out) / len(tokenizers[0].encode(held_out)))
    assert len(lm.WordPiece(2000, score="ratio").fit(train).encode(held_out)) > len(held_out) / 1.2


def test_prose_matches_first_wordpiece_merges(splits):
    steps = lm.WordPiece(200, "characters", "ratio").fit(splits[0]).steps
    assert "[1898]" in [step.token for step in steps[:5]]
    assert "[1898]" in splits[0].splitlines()[0]


def test_prose_matches_pruning(tokenizers):
    explorer = bpe.pruning(tokenizers[2], "")
    last = render_text(explorer)
    assert re.search(r"drop 3 .*\bun 0.0", render_text(explorer, "The first round"))
    assert "hug pug pun b u n hug s" in last and re.search(r"keep 3 hug \S+ pun \S+ pug", last)
    assert re.search(r"keep \S+ ␣the \S+ ␣of", render_text(explorer, "The corpus"))


def test_prose_matches_language_token_counts(real, tokenizers):
    real("udhr")
    explorer = bpe.languages(tokenizers[0], "")

    def costs(preset):
        rows = re.findall(r"(\w+) ([\d,]+) \(×([\d.]+)\)", render_text(explorer, preset))
        return {name: (int(count.replace(",", "")), float(ratio)) for name, count, ratio in rows}

    alone, shared = costs(""), costs("Hindi, shared merges")
    prose.says(
        "Spanish needs {} times the tokens of English, Russian {} times, and Hindi {} times",
        *(alone[name][1] for name in ("Spanish", "Russian", "Hindi")),
    )
    prose.says("none needs more than {} times", max(ratio for _, ratio in shared.values()))
    assert shared["English"][0] / alone["English"][0] == pytest.approx(1.2, abs=0.02)


def test_prose_matches_bits_per_character(splits):
    actual, size = compute_encoding_costs(*splits), len(splits[1])
    letters, _, subwords, words = actual.values()
    rate = {k: {n: (x + b.spelling) / size for n, x in b.bits.items()} for k, b in actual.items()}
    assert max(rate, key=lambda unit: rate[unit][3]) == "characters"
    assert min(actual.values(), key=lambda cost: cost.bits[3] / cost.tokens) is letters
    assert min(rate, key=lambda unit: rate[unit][3]) == "words"
    prose.says("That makes {} held-out words unknown", words.unknown)
    prose.says(
        "{} words, the word model seems to win by a mile, with {}. Its honest figure is {}",
        *(words.unknown, words.bits[3] / size, rate["words"][3]),
    )
    assert rate["BPE, 2,000"][3] == pytest.approx(rate["characters"][5], abs=0.02)
    assert letters.tokens / subwords.tokens == pytest.approx(3, abs=0.1)
    low, high = prose.figures("All four end between {} and {}")
    assert all(low < by_order[6] < high for by_order in rate.values())
    assert min(rate, key=lambda unit: rate[unit][6]) == "characters"


def test_exercise_solutions_agree_with_package():
    rng = random.Random(0)
    for _ in range(30):
        words = ["".join(rng.choices("abc", k=rng.randint(2, 9))) for _ in range(6)]
        model = lm.BPE(None).fit(Counter(words[:5]))
        before, after = model.snapshot(0), model.snapshot(1)
        counts = {(pair.left, pair.right): pair.count for pair in before.pairs}
        assert exercises.count_pairs.solution(before.words) == counts
        merged = [(exercises.merge.solution(w, model.merges[0]), n) for w, n in before.words]
        assert merged == after.words
        assert exercises.encode.solution(words[5], model.merges) == model.tokenize(words[5])
        loss = lm.Unigram.from_scores(TOY).loss(words[5])
        assert exercises.best_score.solution(words[5], TOY) == -loss
