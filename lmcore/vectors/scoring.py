"""Evaluate vectors on similarity ratings and analogies, and report vocabulary coverage.

Letter case is ignored: a test word stands for the first word of the vocabulary that matches it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from numbers import Real
from reprlib import repr as brief
from typing import Any

import numpy as np

from lmcore.errors import InputError, ShapeError
from lmcore.table import Table, Tabular
from lmcore.text.interning import validate_sentences, validate_tokens
from lmcore.text.normalization import fold_case

Questions = Mapping[str, Iterable[Sequence[str]]] | Iterable[Sequence[str]]


@dataclass(frozen=True)
class SimilarityScore(Tabular):
    """The result of `WordVectors.score_similarity`.

    Attributes
    ----------
    spearman : float
        Spearman's rank correlation between the cosines and the ratings.
    used, total : int
        The number of pairs in which both words have vectors, and the number of all pairs.
    """

    spearman: float
    used: int
    total: int

    def table(self) -> Table:
        return Table(["Spearman", "pairs used", "total"], [[self.spearman, self.used, self.total]])

    def __repr__(self) -> str:
        return f"Spearman {self.spearman:.2f} on {self.used:,} of {self.total:,} pairs"


@dataclass(frozen=True)
class AnalogyScore(Tabular):
    """The result of `WordVectors.score_analogies`.

    Attributes
    ----------
    right, tried, total : int
        The numbers of correct answers, of questions with no unknown word, and of all
        questions.
    sections : mapping of str to AnalogyScore
        The score of each named section.
    accuracy : float
        right / total, so a skipped question counts as incorrect.
    """

    right: int
    tried: int
    total: int
    sections: Mapping[str, AnalogyScore] = field(default_factory=dict)

    @property
    def accuracy(self) -> float:
        return self.right / max(self.total, 1)

    def table(self) -> Table:
        scores = [*self.sections.items(), ("all", self)]
        rows = [[name, s.right, s.tried, s.total - s.tried, s.total] for name, s in scores]
        return Table(["section", "right", "tried", "skipped", "total"], rows, "", [len(rows) - 1])

    def __repr__(self) -> str:
        return (
            f"{self.right:,} right of {self.total:,} analogies ({self.accuracy:.1%}): "
            f"{self.tried:,} tried, {self.total - self.tried:,} skipped for an unknown word"
        )


def score_similarity(vectors: Any, pairs: Iterable[Any]) -> SimilarityScore:
    rows, known_pairs = _index_rows_ignoring_case(vectors.words), []
    for pair in (pairs := list(pairs)):
        match pair:
            case [str(a), str(b), Real() as rating] if np.isfinite(float(rating)):
                a_rows, b_rows = rows.get(fold_case(a)), rows.get(fold_case(b))
                if a_rows and b_rows:
                    known_pairs.append((vectors.words[a_rows[0]], vectors.words[b_rows[0]], rating))
            case _:
                raise ShapeError(
                    f"pairs must contain triples like ('cat', 'dog', 7.5), not {brief(pair)}."
                )
    left, right, ratings = ([triple[i] for triple in known_pairs] for i in range(3))
    cosines = (vectors.unit(left) * vectors.unit(right)).sum(axis=1)
    if len(set(ratings)) < 2 or len(set(cosines)) < 2:
        raise InputError(
            f"The vectors cover {len(known_pairs)} of these {len(pairs)} pairs. A rank "
            "correlation needs two or more that differ in rating and in cosine."
        )
    spearman = np.corrcoef(_compute_ranks(cosines), _compute_ranks(ratings))[0, 1]
    return SimilarityScore(float(spearman), len(known_pairs), len(pairs))


def _compute_ranks(values: Any) -> np.ndarray:
    """Rank the values, with equal ranks for ties. This avoids the slow import of scipy.stats."""
    return np.sort(values).searchsorted(values) + np.sort(values).searchsorted(values, "right")


def score_analogies(vectors: Any, questions: Questions) -> AnalogyScore:
    sections = questions if isinstance(questions, Mapping) else {}
    rows, section_counts = _index_rows_ignoring_case(vectors.words), []
    find_rows = cache(lambda word: rows.get(fold_case(word), []))
    for section in map(validate_sentences, sections.values() or [questions]):
        if invalid_questions := [q for q in section if len(validate_tokens(q)) != 4]:
            raise ShapeError(
                f"questions contains {brief(invalid_questions[0])}. Each question must be four "
                "words, like ('a', 'as', 'b', 'bs')."
            )
        question_rows = [list(map(find_rows, q)) for q in section]
        tried = list(filter(all, question_rows))
        section_counts.append((sum(_check_answers(vectors, tried)), len(tried), len(section)))
    right, tried_count, total = map(sum, zip(*section_counts))
    if not total:
        raise InputError("questions is empty, so there are no analogy questions to score.")
    section_scores = {name: AnalogyScore(*counts) for name, counts in zip(sections, section_counts)}
    return AnalogyScore(right, tried_count, total, section_scores)


def _check_answers(vectors: Any, questions: list[list[list[int]]]) -> Iterator[bool]:
    """Yield whether d maximizes cos(x, b) - cos(x, a) + cos(x, c) over the other words x."""
    batch_size = 1 + 20_000_000 // len(vectors)  # bounds the memory used
    for start in range(0, len(questions), batch_size):
        batch = questions[start : start + batch_size]
        query_rows = list({rows[0] for question in batch for rows in question[:3]})
        cosines = dict(zip(query_rows, vectors.cosines([vectors.words[i] for i in query_rows])))
        for a, b, c, d in batch:
            scores = cosines[b[0]] - cosines[a[0]] + cosines[c[0]]
            scores[a + b + c] = -np.inf
            yield scores.argmax() in d and d not in (a, b, c)


def _index_rows_ignoring_case(words: list[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for i, word in enumerate(words):
        rows.setdefault(fold_case(word), []).append(i)
    return rows
