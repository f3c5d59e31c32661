"""Tag three ambiguous words with a two-state HMM, on which greedy decoding is suboptimal."""

from fractions import Fraction

import numpy as np

from lmcore.problems.formatting import format_answer, format_rounded, format_tokens
from lmcore.problems.problem import HARDER_PART_POINTS, Grid, Part, Problem
from lmcore.problems.stable_random import StableRandom
from lmcore.tagging import HMM, Trellis
from lmcore.tagging.trellis import EDGE

TAGS = ["N", "V"]
# Each word can be a noun or a verb. The tags are those of the natural reading.
SENTENCES = {
    "guards watch trains": "N V N",
    "cooks store fish": "N V N",
    "bears fear traps": "N V N",
    "train guards help": "N N V",
    "coach parties wait": "N N V",
    "paint marks show": "N N V",
    "book train trips": "V N N",
    "check water levels": "V N N",
    "help cook fish": "V V N",
    "help paint signs": "V V N",
}


def format_probability(log_p: float | np.ndarray) -> str:
    """Format exp(``log_p``), a product of up to six tenths, as an exact decimal."""
    return format_rounded(float(np.exp(log_p)), 6).rstrip("0").rstrip(".")


def format_joint_probability(trellis: Trellis, path: list[int]) -> str:
    transitions = enumerate(zip([EDGE, *path], path))
    factors = (
        f"({format_probability(trellis.A[i, j])} × {format_probability(trellis.B[t, j])})"
        for t, (i, j) in transitions
    )
    return f"{' × '.join(factors)} = {format_answer(format_probability(trellis.score(path)))}"


def build_trellis_grid(trellis: Trellis, is_viterbi: bool) -> Grid:
    """Return the Viterbi or the forward table, with the calculation in each cell."""
    table, A, B = trellis.v if is_viterbi else trellis.alpha, trellis.A, trellis.B
    rows = [[tag] for tag in TAGS]
    for t, j in np.ndindex(table.shape):
        products = [
            f"{format_probability(table[t - 1, i])} × {format_probability(A[i, j])}"
            for i in range(len(TAGS))
        ]
        incoming = f"max({', '.join(products)})" if is_viterbi else f"({' + '.join(products)})"
        start, emission, value = map(format_probability, [A[EDGE, j], B[t, j], table[t, j]])
        cell = f"{incoming if t else start} × {emission} = {format_answer(value)}"
        rows[j].append(
            cell + (f" from {format_answer(TAGS[trellis.back[t, j]])}" if is_viterbi and t else "")
        )
    return Grid(["tag", *(f"`{word}`" for word in trellis.words)], rows)


def generate_problem(rng: StableRandom) -> Problem | None:
    """Sample a problem, or return None to reject the sample."""
    sentence = rng.choice(list(SENTENCES))
    words = sentence.split()
    transition_tenths = [[n, 10 - n] for n in (rng.choice([2, 3, 4, 6, 7, 8]) for _ in range(3))]
    emission_tenths = [[rng.choice([1, 2, 3, 4]) for _ in words] for _ in TAGS]
    if max(map(sum, emission_tenths)) > 9:
        return None
    transitions = np.array(transition_tenths) / 10
    emissions = np.array([[*e, 10 - sum(e)] for e in emission_tenths]) / 10
    hmm = HMM(transitions[0], transitions[1:], emissions, states=TAGS, symbols=[*words, "other"])
    trellis = hmm.trellis(words)
    A, B, v, path, greedy = trellis.A, trellis.B, trellis.v, trellis.path, trellis.greedy()
    if trellis.best != SENTENCES[sentence].split() or greedy == path:
        return None
    greedy_scores = [A[i, :EDGE] + scores for i, scores in zip([EDGE, *greedy], B)]
    compared_pairs = [
        *greedy_scores,
        *v,
        *(column + A[:EDGE, j] for column in v[:-1] for j in range(2)),
    ]
    if any(format_probability(one) == format_probability(other) for one, other in compared_pairs):
        return None
    paths = [[*path] for path in np.ndindex(2, 2, 2)]
    sampled_path = rng.choice([other for other in paths if other not in (path, greedy)])
    best_tags, greedy_tags, sampled_tags = (
        " ".join(TAGS[j] for j in tags) for tags in (path, greedy, sampled_path)
    )
    error_index = next(t for t in range(3) if greedy[t] != path[t])
    transposed_A = A.copy()
    transposed_A[:EDGE, :EDGE] = A[:EDGE, :EDGE].T
    transposed = Trellis(words, TAGS, transposed_A, B)
    statement: list[str | Grid] = [
        f"A hidden Markov model tags the sentence {format_tokens(words)} with N (noun) and V "
        "(verb). The first table gives the transitions P(tag | previous tag), and the second the "
        "emissions P(word | tag). There is no end state. Use probabilities, not logarithms, and "
        "do not round.",
        Grid(["from ↓  to →", *TAGS], [[a, *row] for a, row in zip(["`<s>`", *TAGS], transitions)]),
        Grid(
            ["tag", *(f"`{word}`" for word in words), "other words"],
            [[tag, *row] for tag, row in zip(TAGS, emissions)],
        ),
    ]
    parts = [
        Part(
            1,
            f"Find the joint probability of the words and the tags {sampled_tags}: the product of "
            "a transition and an emission for each word.",
            [format_joint_probability(trellis, sampled_path)],
            answer_space_mm=20,
            answers={
                "the joint probability": Fraction(format_probability(trellis.score(sampled_path)))
            },
            mistakes={
                "you left out the first transition, from `<s>`.": [
                    np.exp(trellis.score(sampled_path) - A[EDGE, sampled_path[0]])
                ],
                "you left out the emissions.": [
                    np.exp(trellis.score(sampled_path) - B[range(3), sampled_path].sum())
                ],
            },
        ),
        Part(
            4,
            "Fill in the Viterbi trellis: v_{1}(j) = P(j | `<s>`) P(w_{1} | j), and "
            "v_{t}(j) = max_{i} [v_{t−1}(i) P(j | i)] P(w_{t} | j). After the first column, give "
            "each cell's backpointer too: the tag i that won.",
            answer_space_mm=55,
            quiz_question=(
                "The Viterbi recurrence is v_{1}(j) = P(j | `<s>`) P(w_{1} | j), and "
                "v_{t}(j) = max_{i} [v_{t−1}(i) P(j | i)] P(w_{t} | j). A cell's backpointer is "
                "the tag i that won."
            ),
            grid=build_trellis_grid(trellis, is_viterbi=True),
            answers={
                f"v_{{{t + 1}}}({TAGS[j]})": Fraction(format_probability(v[t, j]))
                for t in (1, 2)
                for j in range(2)
            },
            mistakes={
                "you added the two ways into a cell, but Viterbi takes the larger.": np.exp(
                    trellis.alpha[1:]
                )
                .ravel()
                .tolist(),
                "you did not multiply by the emission.": np.exp(v[1:] - B[1:]).ravel().tolist(),
                "you read the transitions by column, but the row is the previous tag.": np.exp(
                    transposed.v[1:]
                )
                .ravel()
                .tolist(),
            },
        ),
        Part(
            2,
            "Follow the backpointers. What are the best tags, and their joint probability with the "
            "words?",
            [
                f"The last column's larger cell is {TAGS[path[2]]}. It points back to "
                f"{TAGS[path[1]]}, which points back to {TAGS[path[0]]}. The tags are "
                f"{format_answer(best_tags)}, with probability "
                f"{format_joint_probability(trellis, path)}."
            ],
            answer_space_mm=18,
            answers={
                "the best tags": best_tags,
                "their joint probability": Fraction(format_probability(trellis.score(path))),
            },
            prerequisites=[2],
            mistakes={
                "you found the greedy path, and did not follow the backpointers.": [
                    None,
                    np.exp(trellis.score(greedy)),
                ],
                "you added the last column, but the best path ends in its larger cell.": [
                    None,
                    np.exp(v[-1]).sum(),
                ],
            },
        ),
        Part(
            2,
            "A greedy tagger goes from left to right. At each word it takes the tag with the "
            "highest P(tag | the tag it just chose) P(word | tag). Find its tags, and their joint "
            "probability.",
            [
                f"`{word}`: N has {format_probability(scores[0])} and V has "
                f"{format_probability(scores[1])}, so it takes {TAGS[j]}."
                for word, scores, j in zip(words, greedy_scores, greedy)
            ]
            + [
                f"The tags are {format_answer(greedy_tags)}, with probability "
                f"{format_joint_probability(trellis, greedy)}."
            ],
            answer_space_mm=42,
            answers={
                "the greedy tags": greedy_tags,
                "the greedy tags' joint probability": Fraction(
                    format_probability(trellis.score(greedy))
                ),
            },
            mistakes={
                "you found the best path, but the greedy tagger never revises a choice.": [
                    None,
                    np.exp(trellis.score(path)),
                ]
            },
        ),
        Part(
            2,
            "The forward algorithm fills in α_{t}(j) like v_{t}(j), with a sum in place of the "
            "max. Use it to find the probability of the words, over all tag sequences.",
            [
                f"P(words) = {' + '.join(map(format_probability, trellis.alpha[-1]))} = "
                f"{format_answer(format_probability(trellis.log_z))}"
            ],
            answer_space_mm=55,
            grid=build_trellis_grid(trellis, is_viterbi=False),
            answers={"the probability of the words": Fraction(format_probability(trellis.log_z))},
            prerequisites=[2],
            mistakes={
                "you took the larger cell of the last column, and not the sum.": [
                    np.exp(trellis.alpha[-1]).max()
                ],
                "you added the last column of the Viterbi trellis.": [np.exp(v[-1]).sum()],
                "you found the best path's probability, and not the sum over all paths.": [
                    np.exp(trellis.score(path))
                ],
            },
        ),
        Part(
            1,
            "Why can the greedy tagger miss the best tags, when Viterbi cannot?",
            [
                f"At `{words[error_index]}` it commits to {TAGS[greedy[error_index]]}, before it "
                f"sees that {TAGS[path[error_index]]} leads on to a better rest of the sentence. "
                "Viterbi keeps the best path into every tag, and chooses only at the end. What "
                "follows depends only on the current tag, so no path that it drops could have won."
            ],
            answer_space_mm=28,
        ),
    ]
    harder_part = _build_harder_part(trellis, paths)
    return Problem(
        "Hidden Markov models and Viterbi",
        str([transition_tenths, emission_tenths]),
        statement,
        parts,
        harder_part,
    )


def _build_harder_part(trellis: Trellis, paths: list[list[int]]) -> Part:
    best_paths = [max((path for path in paths if path[0] == j), key=trellis.score) for j in (0, 1)]
    noun_score, verb_score = (
        format_probability(trellis.score(path) - trellis.A[EDGE, path[0]]) for path in best_paths
    )
    threshold = Fraction(verb_score) / (Fraction(noun_score) + Fraction(verb_score))
    noun_tags, verb_tags = (" ".join(TAGS[j] for j in path) for path in best_paths)
    return Part(
        HARDER_PART_POINTS,
        "Let P(N | `<s>`) = x and P(V | `<s>`) = 1 − x, and leave the rest as it is. At what x "
        "does the best tag sequence that starts with N tie with the best that starts with V? Give "
        "a fraction.",
        [
            f"Leave out the first transition. The best sequence from N is then {noun_tags}, with "
            f"{noun_score}, and the best from V is {verb_tags}, with {verb_score}.",
            f"They tie when {noun_score} x = {verb_score} (1 − x), so x = "
            f"{format_answer(threshold)}.",
        ],
        answer_space_mm=50,
        answers={"x": threshold},
        mistakes={
            "you found P(V | `<s>`) at the tie.": [1 - threshold],
            "you gave the ratio x / (1 − x), and not x.": [threshold / (1 - threshold)],
        },
    )
