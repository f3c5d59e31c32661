"""The algorithms of the unigram tokenizer, on the lattice of each word.

Node i is the point just before symbol i. An arc (i, j, piece) says that this piece id matches
from node i to node j. A word's lattice lists its arcs in order of i, so the last ends the word.
"""

from collections.abc import Sequence
from math import exp, inf, log1p

from lmcore.jit import register_jitable

Lattice = Sequence[tuple[int, int, int]]
Numbers = Sequence[float]


@register_jitable
def viterbi(arcs: Lattice, log_p: Numbers) -> tuple[list[float], list[tuple[int, int, int]]]:
    """Return best[j], the highest log probability of a path to node j, and the best path's arcs."""
    n = arcs[-1][1]
    best, back = [0.0] + [-inf] * n, [(0, 0, 0)] * (n + 1)
    for i, j, piece in arcs:
        if best[i] + log_p[piece] > best[j]:
            best[j], back[j] = best[i] + log_p[piece], (i, j, piece)
    path = [back[n]]
    while path[-1][0] > 0:  # follow the backpointers
        path.append(back[path[-1][0]])
    return best, path[::-1]


@register_jitable
def log_add(x: float, y: float) -> float:
    """Compute ln(e^x + e^y) in log space, since a long word's probability underflows."""
    if x < y:
        x, y = y, x
    return x if y == -inf else x + log1p(exp(y - x))


@register_jitable
def expected_counts(
    lattices: Sequence[Lattice], word_counts: Numbers, log_p: Numbers
) -> tuple[list[float], float]:
    """E-step: return each piece's expected count over all paths of every word, and the loss."""
    counts, loss = [0.0] * len(log_p), 0.0
    for arcs, count in zip(lattices, word_counts):
        n = arcs[-1][1]
        alpha = [0.0] + [-inf] * n  # ln P of all the paths from the start to a node
        for i, j, piece in arcs:
            alpha[j] = log_add(alpha[j], alpha[i] + log_p[piece])
        beta = [-inf] * n + [0.0]  # and from a node to the end
        for i, j, piece in arcs[::-1]:
            beta[i] = log_add(beta[i], log_p[piece] + beta[j])
        for i, j, piece in arcs:  # the share of the word's probability that goes through an arc
            counts[piece] += count * exp(alpha[i] + log_p[piece] + beta[j] - alpha[n])
        loss -= count * alpha[n]
    return counts, loss


@register_jitable
def removal_costs(lattices: Sequence[Lattice], word_counts: Numbers, log_p: Numbers) -> list[float]:
    """Compute the rise in the best paths' loss without each piece, summed over its occurrences."""
    costs = [0.0] * len(log_p)
    for arcs, count in zip(lattices, word_counts):
        best, path = viterbi(arcs, log_p)
        n = len(best) - 1
        chosen = [-1] * n
        for i, _, piece in path:
            chosen[i] = piece
        best_suffix = [-inf] * n + [0.0]  # the best score from a node to the end
        best_alternative = [-inf] * n  # by symbol: the best score through another arc
        for i, j, piece in arcs[::-1]:
            suffix_score = log_p[piece] + best_suffix[j]
            best_suffix[i] = max(best_suffix[i], suffix_score)
            if chosen[i] != piece:
                for k in range(i, j):
                    if best[i] + suffix_score > best_alternative[k]:
                        best_alternative[k] = best[i] + suffix_score
        for i, _, piece in path:
            costs[piece] += count * round(best[i] + best_suffix[i] - best_alternative[i], 9)
    return costs


@register_jitable
def find_best_pieces(lattices: Sequence[Lattice], log_p: Numbers) -> list[list[int]]:
    """Return the piece ids on the best path of each lattice."""
    return [[piece for _, _, piece in viterbi(arcs, log_p)[1]] for arcs in lattices]
