"""gensim's vector files, queries and word2vec."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gensim.models import KeyedVectors, Word2Vec


def load_and_save_vectors(path: str) -> dict[str, Any]:
    """Return what gensim reads from path, and the files it writes with and without a header."""
    vectors, files = KeyedVectors.load_word2vec_format(path), []
    with TemporaryDirectory() as directory:
        for has_header in (True, False):
            output_path = Path(directory, "vectors.txt")
            vectors.save_word2vec_format(str(output_path), write_header=has_header)
            files.append(output_path.read_bytes().decode())
    return {"words": vectors.index_to_key, "matrix": vectors.vectors, "files": files}


def query_vectors(
    words: list[str], matrix: list[list[float]], analogy: list[str], pairs_path: str
) -> dict[str, Any]:
    """Return the 5 best answers to an analogy, and Spearman's correlation on rated pairs."""
    vectors = KeyedVectors(len(matrix[0]))
    vectors.add_vectors(words, matrix)
    return {
        "analogy": dict(vectors.most_similar(analogy[1:], analogy[:1], topn=5)),
        "spearman": vectors.evaluate_word_pairs(pairs_path)[1].statistic,
    }


def train_and_compute_cosines(
    lines: list[str], pairs: list[list[str]], dim: int, seeds: list[int]
) -> list[list[float]]:
    """Train skip-gram once for each seed, and return each model's cosines for the word pairs."""
    sentences, cosines = [line.split() for line in lines], []
    for seed in seeds:
        vectors = Word2Vec(sentences, vector_size=dim, sg=1, workers=1, seed=seed).wv
        cosines.append([round(float(vectors.similarity(a, b)), 3) for a, b in pairs])
    return cosines
