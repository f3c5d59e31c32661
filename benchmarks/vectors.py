"""word2vec against gensim, and tf-idf against scikit-learn.

Every side starts from the same lower-cased, tokenized sentences, so no time includes tokenizing.

- word2vec: building the vocabulary and training skip-gram on one thread, with 100 dimensions,
  window 5, 5 negatives, min count 5, subsampling 1e-3 and rate 0.025. That is 5 epochs, or 1 on
  the large text. Quality is Spearman's correlation on WordSim-353, by the same code for both. It
  varies by about 0.01 from seed to seed on Brown. Compiling is not timed. On each side a
  second thread prepares the batches.
- tf-idf: numbering the words, counting, weighting and each document's length. A sentence is a
  document. scikit-learn's formulas differ a little, so quality is the size of the table.
- PPMI and SVD: counting contexts within 2 words, weighting, and 100 dimensions.
- loading: a file of random vectors for the text's words.
"""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
lazy from sklearn.feature_extraction.text import TfidfVectorizer

import lmcore as lm
from benchmarks import texts
from benchmarks.harness import Job, PeerTrial
from benchmarks.measurement import Trial
from lmcore.vectors import TfIdf, WordVectors, ppmi, svd, word_context
from lmcore.vectors.counts import index_words

_TEMPORARY_DIRECTORY = tempfile.TemporaryDirectory()
VECTOR_PATH = Path(_TEMPORARY_DIRECTORY.name) / "vectors.txt"


def _format_shape(matrix: Any) -> str:
    return f"{max(matrix.shape):,} × {min(matrix.shape):,}"


def prepare_tfidf(size: str) -> Trial:
    return Trial(
        partial(TfIdf().fit, texts.sentences(size)), lambda m: _format_shape(m.weights.matrix)
    )


def prepare_sklearn_tfidf(size: str) -> Trial:
    peer = TfidfVectorizer(analyzer=lambda tokens: tokens, sublinear_tf=True, smooth_idf=False)
    return Trial(partial(peer.fit_transform, texts.sentences(size)), _format_shape)


def _format_wordsim(vectors: WordVectors) -> str:
    score = vectors.score_similarity(lm.corpora.similarity_pairs("wordsim353"))
    return f"WordSim-353 {score.spearman:.3f} ({score.used} pairs)"


def _get_epoch_count(size: str) -> int:
    return 1 if size == "large" else 5


def prepare_word2vec(size: str) -> Trial:
    lm.Word2Vec(min_count=1, subsample=0).fit([["a", "b"]])  # compiles: a long job is run only once
    model = lm.Word2Vec(epochs=_get_epoch_count(size))
    return Trial(partial(model.fit, texts.sentences(size)), lambda m: _format_wordsim(m.vectors))


def prepare_gensim_word2vec(size: str) -> PeerTrial:
    return PeerTrial(
        "gensim.prepare_training",
        {"sentences": texts.sentences(size), "epochs": _get_epoch_count(size)},
        lambda words_and_matrix: _format_wordsim(WordVectors(*words_and_matrix)),
    )


def prepare_ppmi_svd(size: str) -> Trial:
    sentences = texts.sentences(size)
    return Trial(lambda: svd(ppmi(word_context(sentences, 2, 5), 0.75)), _format_wordsim)


def prepare_load(is_lmcore: bool, size: str) -> Trial | PeerTrial:
    words = index_words(texts.sentences(size), 5)[0].types
    matrix = np.random.default_rng(0).standard_normal((len(words), 100), np.float32)
    WordVectors(words, matrix).save(VECTOR_PATH)
    if not is_lmcore:
        return PeerTrial(
            "gensim.prepare_load", {"path": VECTOR_PATH}, lambda count: f"{count:,} words"
        )
    return Trial(
        partial(lm.load_vectors, str(VECTOR_PATH)), lambda vectors: f"{len(vectors):,} words"
    )


JOBS = [
    Job(
        "word2vec",
        {"lmcore": prepare_word2vec, "gensim": prepare_gensim_word2vec},
        ("medium", "large"),
    ),
    Job("tf-idf", {"lmcore": prepare_tfidf, "scikit-learn": prepare_sklearn_tfidf}, ("medium",)),
    Job("count contexts, PPMI and SVD", {"lmcore": prepare_ppmi_svd}, ("medium",)),
    Job(
        "load vectors",
        {"lmcore": partial(prepare_load, True), "gensim": partial(prepare_load, False)},
        ("medium",),
    ),
]
