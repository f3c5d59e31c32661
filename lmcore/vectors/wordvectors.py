"""One class for word vectors, sparse or dense: lookup, neighbours, analogies and projection."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lmcore.checks import validate_int
from lmcore.errors import InputError, ShapeError
from lmcore.files import PathLike, resolve_file_path
from lmcore.table import Table
from lmcore.text.frequencies import find_top_indices
from lmcore.text.interning import validate_tokens
from lmcore.text.labels import align_by_index
from lmcore.vectors import formats, scoring
from lmcore.vectors.similarity import cosine, length, to_dense, to_float_array

MAX_PROJECTED = 2000


class UnknownWord(InputError):
    """Raised for a word or column that is not in the matrix. It suggests similar spellings.

    Examples
    --------
    >>> from lmcore.vectors import WordVectors
    >>> WordVectors(["queen"], [[1]])["quen"]
    Traceback (most recent call last):
    lmcore.vectors.wordvectors.UnknownWord: There is no vector for 'quen'. Did you mean 'queen'?
    """


class WordVectors:
    """A sparse or dense matrix with one row for each word.

    ``vectors[word]`` returns a read-only vector, and ``vectors[word] = new`` replaces it.

    Parameters
    ----------
    words : iterable of str
        The distinct words, in row order.
    matrix : array_like or sparse array
        The vectors. The matrix is copied and made read-only.
    columns : iterable of str, optional
        The names of the dimensions.

    Attributes
    ----------
    words, columns : list of str
        The names of the rows and columns.
    dim : int
        The number of dimensions.

    Raises
    ------
    InputError
        If the shapes do not match, a word is repeated, or an entry is not finite.

    Examples
    --------
    >>> import lmcore as lm
    >>> vectors = lm.WordVectors(["tea", "milk"], [[3, 4], [4, 3]], ["hot", "cup"])
    >>> vectors["tea"].tolist()
    [3.0, 4.0]
    """

    def __init__(self, words: Iterable[str], matrix: Any, columns: Iterable[str] = ()) -> None:
        self.words, self.columns = validate_tokens(words), validate_tokens(columns)
        if hasattr(words, "iloc") and hasattr(matrix, "iloc") and set(matrix.index) != set(words):
            matrix = align_by_index(words, matrix, "words", "matrix").reset_index(drop=True)
        self._set_matrix(matrix)
        if (shape := (len(self.words), len(self.columns) or self.dim)) != self.matrix.shape:
            raise ShapeError(
                f"words and columns need a matrix of shape {shape}, not {self.matrix.shape}."
            )
        if not self.words or not self.dim:
            raise InputError(f"matrix has shape {shape}, but needs at least one row and column.")
        self._rows = dict(zip(self.words, range(len(self.words))))
        if len(self._rows) < len(self.words):
            duplicate = Counter(self.words).most_common(1)[0][0]
            raise InputError(f"words repeats {duplicate!r}. A word cannot have two rows.")

    def _set_matrix(self, matrix: Any) -> None:
        if sparse.issparse(matrix):
            matrix = sparse.csr_array(matrix, copy=True)
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
            cells = matrix.data = to_float_array(matrix.data, ())
        else:
            cells = matrix = to_float_array(matrix, self.words, self.columns)
        cells.flags.writeable = False  # an in-place edit would invalidate _inverse_lengths
        self._matrix, self.dim = matrix, matrix.shape[1]
        vars(self).pop("_inverse_lengths", None)

    @property
    def matrix(self) -> Any:
        """The read-only matrix, as a NumPy array or a SciPy CSR array."""
        return self._matrix

    @cached_property
    def _inverse_lengths(self) -> np.ndarray:
        lengths = np.sqrt((self.matrix**2).sum(axis=1))
        return 1 / np.where(lengths, lengths, 1)

    def unit(self, words: Iterable[str]) -> Any:
        """Scale the words' vectors to length 1, so that their dot products are cosines.

        Parameters
        ----------
        words : iterable of str
            The words to look up.

        Returns
        -------
        ndarray or sparse array
            A row for each word. A zero vector stays zero.

        Raises
        ------
        UnknownWord
            If a word has no vector.

        Examples
        --------
        >>> import lmcore as lm
        >>> vectors = lm.WordVectors(["tea", "milk"], [[3, 4], [4, 3]], ["hot", "cup"])
        >>> vectors.unit(["tea"]).round(2).tolist()
        [[0.6, 0.8]]
        """
        rows = [self.get_row_index(word) for word in validate_tokens(words)]
        return sparse.diags_array(self._inverse_lengths[rows]) @ self.matrix[rows]

    def cosines(self, words: Iterable[str]) -> np.ndarray:
        """Compute the cosines between some words and the whole vocabulary.

        Parameters
        ----------
        words : iterable of str
            The words to look up.

        Returns
        -------
        ndarray
            A row for each of `words`, and a column for each word of the vocabulary.

        Raises
        ------
        UnknownWord
            If a word has no vector.

        Examples
        --------
        >>> import lmcore as lm
        >>> vectors = lm.WordVectors(["tea", "milk"], [[3, 4], [4, 3]], ["hot", "cup"])
        >>> vectors.cosines(["tea"]).round(2).tolist()
        [[1.0, 0.96]]
        """
        products = to_dense(self.matrix @ self.unit(words).T).T
        return np.multiply(products, self._inverse_lengths, order="C")

    def get_row_index(self, word: str) -> int:
        """Return the word's row index, or raise `UnknownWord`."""
        if not isinstance(word, str):
            raise ShapeError(f"Expected a word, like 'king', but got {brief(word)}.")
        if word not in self._rows:
            suggestion = _suggest_spellings(word, self.words)
            raise UnknownWord(f"There is no vector for {brief(word)}.{suggestion}")
        return self._rows[word]

    def get_column_index(self, name: str) -> int:
        """Return the named column's index, or raise `UnknownWord`."""
        if (name := str(name)) not in self.columns:
            raise UnknownWord(
                f"There is no column {brief(name)}.{_suggest_spellings(name, self.columns)}"
            )
        return self.columns.index(name)

    def similarity(self, a: str, b: str) -> float:
        """Compute the cosine between two words' vectors.

        Parameters
        ----------
        a, b : str
            The two words.

        Returns
        -------
        float
            The cosine, or 0 if either vector is all zeros.

        Raises
        ------
        UnknownWord
            If a word has no vector.

        Examples
        --------
        >>> import lmcore as lm
        >>> vectors = lm.WordVectors(["tea", "milk"], [[3, 4], [4, 3]], ["hot", "cup"])
        >>> vectors.similarity("tea", "milk")
        0.96
        """
        return cosine(self[a], self[b])

    def shared(self, a: str, b: str, n: int = 5) -> list[tuple[str, float]]:
        """Find the dimensions that contribute most to two words' cosine.

        Parameters
        ----------
        a, b : str
            The two words.
        n : int, default 5
            The maximum number of results.

        Returns
        -------
        list of (str, float)
            Each dimension's name and its positive contribution, largest first.

        Raises
        ------
        UnknownWord
            If a word has no vector.

        Examples
        --------
        >>> import lmcore as lm
        >>> vectors = lm.WordVectors(["tea", "milk"], [[3, 4], [4, 3]], ["hot", "cup"])
        >>> [(name, round(part, 2)) for name, part in vectors.shared("tea", "tea")]
        [('cup', 0.64), ('hot', 0.36)]
        """
        contributions = to_dense(self.unit([a, b])).prod(axis=0)
        top = [
            j
            for j in find_top_indices(contributions, validate_int("n", n, 1))
            if contributions[j] > 0
        ]
        return [
            (self.columns[j] if self.columns else str(j + 1), float(contributions[j])) for j in top
        ]

    def most_similar(self, word: str | ArrayLike, n: int = 10) -> list[tuple[str, float]]:
        """Find the nearest neighbours by cosine.

        Parameters
        ----------
        word : str or array_like
            A word, which is excluded from the results, or a vector.
        n : int, default 10
            The maximum number of results.

        Returns
        -------
        list of (str, float)
            Words and cosines, highest first. Ties keep vocabulary order. A zero vector has no
            neighbours.

        Raises
        ------
        UnknownWord
            If a word has no vector.

        Examples
        --------
        >>> import lmcore as lm
        >>> vectors = lm.WordVectors(["tea", "milk"], [[3, 4], [4, 3]], ["hot", "cup"])
        >>> vectors.most_similar("tea")[0][0]
        'milk'
        """
        if isinstance(word, str):
            return self._find_nearest(self[word], n, {word})
        return self._find_nearest(self._validate_vector(word), n, set())

    def analogy(
        self, a: str, b: str, c: str, n: int = 1, exclude: bool = True
    ) -> list[tuple[str, float]]:
        """Solve "`a` is to `b` as `c` is to what?" by the cosine with b - a + c.

        Parameters
        ----------
        a, b, c : str
            The three words. Their vectors are first scaled to length 1.
        n : int, default 1
            The maximum number of results.
        exclude : bool, default True
            Whether to exclude `a`, `b` and `c` from the results.

        Returns
        -------
        list of (str, float)
            Words and cosines, highest first.

        Raises
        ------
        UnknownWord
            If a word has no vector.

        Examples
        --------
        >>> import lmcore as lm
        >>> rows = [[1, 0, 1], [0, 1, 1], [1, 0, -1], [0, 1, -1]]
        >>> vectors = lm.WordVectors(["man", "woman", "king", "queen"], rows)
        >>> vectors.analogy("man", "king", "woman")[0][0]
        'queen'
        """
        va, vb, vc = to_dense(self.unit([a, b, c]))
        return self._find_nearest(vb - va + vc, n, {a, b, c} if exclude else set())

    def _find_nearest(self, v: np.ndarray, n: int, excluded: set[str]) -> list[tuple[str, float]]:
        n = validate_int("n", n, 1)
        if not v.any():
            return []  # a zero vector has cosine 0 with every word
        cosines = self.matrix @ (v / length(v)).astype(self.matrix.dtype) * self._inverse_lengths
        top = find_top_indices(cosines, n + len(excluded))
        neighbours = zip([self.words[i] for i in top], cosines[top].clip(-1, 1).tolist())
        return [pair for pair in neighbours if pair[0] not in excluded][:n]

    def project(self, words: Iterable[str]) -> np.ndarray:
        """Project the words' unit vectors onto their first two principal components.

        Parameters
        ----------
        words : iterable of str
            From 2 to 2,000 words.

        Returns
        -------
        ndarray
            An (x, y) row for each word.

        Raises
        ------
        InputError
            If there are too few or too many words, or one has no vector.

        Examples
        --------
        >>> import lmcore as lm
        >>> vectors = lm.WordVectors(["tea", "milk"], [[3, 4], [4, 3]], ["hot", "cup"])
        >>> vectors.project(["tea", "milk"]).shape
        (2, 2)
        """
        unit = self.unit(words)
        validate_int("The number of words on a map", unit.shape[0], 2, MAX_PROJECTED)
        cosines = to_dense(unit @ unit.T).astype(float)
        centred = cosines - cosines.mean(axis=0) - cosines.mean(axis=1)[:, None] + cosines.mean()
        variances, directions = np.linalg.eigh(centred)
        points = directions[:, [-1, -2]] * np.sqrt(variances[[-1, -2]].clip(min=0))
        return points * np.where(points[0] > 0, -1, 1)  # makes the first point non-positive

    def score_similarity(self, pairs: Iterable[Sequence[Any]]) -> scoring.SimilarityScore:
        """Correlate the cosines of word pairs with ratings, ignoring letter case.

        Parameters
        ----------
        pairs : iterable of (str, str, float)
            Rated pairs, as from ``lm.corpora.similarity_pairs``. A pair with an unknown word is
            skipped.

        Returns
        -------
        SimilarityScore
            Spearman's correlation, and the number of pairs used.

        Raises
        ------
        InputError
            If a pair is malformed, or the usable pairs do not vary in rating and cosine.

        Examples
        --------
        >>> import lmcore as lm
        >>> rows = [[1, 0, 1], [0, 1, 1], [1, 0, -1], [0, 1, -1]]
        >>> vectors = lm.WordVectors(["man", "woman", "king", "queen"], rows)
        >>> vectors.score_similarity([("king", "queen", 9), ("man", "queen", 2)])
        Spearman 1.00 on 2 of 2 pairs
        """
        return scoring.score_similarity(self, pairs)

    def score_analogies(self, questions: scoring.Questions) -> scoring.AnalogyScore:
        """Count the analogy questions that are answered correctly, ignoring letter case.

        Parameters
        ----------
        questions : iterable of (str, str, str, str), or a mapping of names to them
            Each is (a, b, c, answer), as from ``lm.corpora.analogies``. A question with an
            unknown word is skipped.

        Returns
        -------
        AnalogyScore
            The counts, in total and for each named section.

        Raises
        ------
        InputError
            If there are no questions, or one is not four words.

        Examples
        --------
        >>> import lmcore as lm
        >>> rows = [[1, 0, 1], [0, 1, 1], [1, 0, -1], [0, 1, -1]]
        >>> vectors = lm.WordVectors(["man", "woman", "king", "queen"], rows)
        >>> vectors.score_analogies([("man", "woman", "king", "queen")]).accuracy
        1.0
        """
        return scoring.score_analogies(self, questions)

    def table(self, words: Iterable[str], columns: Iterable[str] = (), caption: str = "") -> Table:
        """Tabulate part of the matrix.

        Parameters
        ----------
        words : iterable of str
            The words to look up.
        columns : iterable of str, optional
            The columns to include. The default is the first ten.
        caption : str, optional
            The table's caption.

        Returns
        -------
        Table
            A row for each word.

        Raises
        ------
        UnknownWord
            If a word or column is not in the matrix.

        Examples
        --------
        >>> import lmcore as lm
        >>> vectors = lm.WordVectors(["tea", "milk"], [[3, 4], [4, 3]], ["hot", "cup"])
        >>> vectors.table(["tea"], ["cup"]).rows
        [['tea', 4.0]]
        """
        column_indices = [self.get_column_index(name) for name in validate_tokens(columns)] or list(
            range(self.dim)[:10]
        )
        names = [self.columns[j] if self.columns else j + 1 for j in column_indices]
        rows = [[word, *self[word][column_indices].tolist()] for word in validate_tokens(words)]
        return Table(["", *names], rows, caption)

    def transposed(self) -> WordVectors:
        """Exchange the rows and columns, for example to treat documents as vectors.

        Returns
        -------
        WordVectors
            A row for each column.

        Raises
        ------
        InputError
            If the columns have no names.

        Examples
        --------
        >>> import lmcore as lm
        >>> vectors = lm.WordVectors(["tea", "milk"], [[3, 4], [4, 3]], ["hot", "cup"])
        >>> vectors.transposed().words
        ['hot', 'cup']
        """
        if not self.columns:
            raise InputError("columns is empty. Name the dimensions in order to transpose.")
        return WordVectors(self.columns, self.matrix.T, self.words)

    def save(self, path: PathLike) -> None:
        """Write the vectors in the word2vec text format.

        Parameters
        ----------
        path : str or Path
            The output file. It is compressed with gzip if its name ends in .gz.

        Raises
        ------
        InputError
            If a word contains a space, tab or line end, there are over 10,000 dimensions, or
            `path` names another compression format.

        Examples
        --------
        >>> import lmcore as lm
        >>> vectors = lm.WordVectors(["tea", "milk"], [[3, 4], [4, 3]], ["hot", "cup"])
        >>> vectors.save("vectors.txt")
        >>> lm.load_vectors("vectors.txt").words
        ['tea', 'milk']
        """
        formats.write_vectors(path, self.words, self.matrix)

    def _validate_vector(self, values: ArrayLike) -> np.ndarray:
        if len(vector := to_float_array(values, self.columns)) != self.dim:
            raise ShapeError(f"Expected a vector of {self.dim} numbers, but got {len(vector)}.")
        return vector

    def __getitem__(self, word: str) -> np.ndarray:
        vector = to_dense(self.matrix[[self.get_row_index(word)]])[0]
        vector.flags.writeable = False  # an edit to this copy would be silently lost
        return vector

    def __setitem__(self, word: str, vector: ArrayLike) -> None:
        matrix = self.matrix.tolil() if sparse.issparse(self.matrix) else self.matrix.copy()
        matrix[[self.get_row_index(word)]] = self._validate_vector(vector)
        self._set_matrix(matrix)

    def __contains__(self, word: object) -> bool:
        return word in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        storage = "dense"
        if sparse.issparse(self.matrix):
            storage = (
                f"sparse ({self.matrix.nnz / len(self) / self.dim:.2%} of the cells are not 0)"
            )
        return f"WordVectors: {len(self):,} words × {self.dim:,} dimensions, {storage}"


def load_vectors(path: PathLike, limit: int | None = None) -> WordVectors:
    """Read vectors in the text format of word2vec, fastText or GloVe.

    Parameters
    ----------
    path : str or Path
        The file, which may be compressed with gzip.
    limit : int, optional
        The maximum number of rows to read.

    Returns
    -------
    WordVectors
        Dense vectors in single precision.

    Raises
    ------
    InputError
        If the file is missing, malformed or over a size limit.

    Examples
    --------
    >>> import lmcore as lm
    >>> vectors = lm.WordVectors(["tea", "milk"], [[3, 4], [4, 3]], ["hot", "cup"])
    >>> vectors.save("vectors.txt")
    >>> lm.load_vectors("vectors.txt", limit=1).words
    ['tea']
    """
    limit = None if limit is None else validate_int("limit", limit, 1)
    return WordVectors(*formats.read_vectors(resolve_file_path(path), limit))


def _suggest_spellings(word: str, vocabulary: list[str]) -> str:
    folded = word.casefold()
    # Compare only words with the same first letter or suffix: the whole vocabulary takes seconds.
    similar_words = [
        w for w in vocabulary if w[:1].casefold() == folded[:1] or w[-2:] == folded[-2:]
    ]
    word_by_folded = {w.casefold(): w for w in reversed(similar_words)}
    suggestions = [
        repr(word_by_folded[match])
        for match in get_close_matches(folded[:60], word_by_folded, 3, 0.7)
    ]
    return f" Did you mean {' or '.join(suggestions)}?" if suggestions else ""
