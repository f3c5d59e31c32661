"""hmmlearn's categorical HMM. ``tables`` holds the start, transition and emission probabilities."""

from typing import Any

import numpy as np
from hmmlearn.hmm import CategoricalHMM


def create_model(tables: list[Any], **options: Any) -> CategoricalHMM:
    model = CategoricalHMM(len(tables[0]), init_params="", **options)
    model.startprob_, model.transmat_, model.emissionprob_ = map(np.asarray, tables)
    return model


def concatenate_sequences(sequences: list[list[int]]) -> tuple[np.ndarray, list[int]]:
    return np.concatenate(sequences)[:, None], list(map(len, sequences))


def score_sequences(tables: list[Any], sequences: list[list[int]]) -> dict[str, Any]:
    model, columns = create_model(tables), [np.array(symbols)[:, None] for symbols in sequences]
    return {
        "log_probability": model.score(*concatenate_sequences(sequences)),
        "viterbi_scores": [model.decode(column)[0] for column in columns],
        "posteriors": [model.predict_proba(column) for column in columns],
    }


def predict_states(tables: list[Any], sequences: list[list[int]]) -> np.ndarray:
    return create_model(tables).predict(*concatenate_sequences(sequences))


def fit_tables(tables: list[Any], sequences: list[list[int]], iterations: int) -> dict[str, Any]:
    model = create_model(tables, n_iter=iterations, tol=0).fit(*concatenate_sequences(sequences))
    return {
        "start": model.startprob_,
        "transitions": model.transmat_,
        "emissions": model.emissionprob_,
    }
