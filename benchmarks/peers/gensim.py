from functools import partial

from gensim.models import KeyedVectors, Word2Vec

from benchmarks.measurement import Trial


def prepare_training(sentences: list[list[str]], epochs: int) -> Trial:
    return Trial(
        partial(Word2Vec, sentences, sg=1, workers=1, epochs=epochs),
        lambda model: (model.wv.index_to_key, model.wv.vectors),
    )


def prepare_load(path: str) -> Trial:
    return Trial(partial(KeyedVectors.load_word2vec_format, path), len)
