from typing import Any

import numpy as np

from benchmarks.measurement import Trial
from tools.peers.adapters.hmmlearn import concatenate_sequences, create_model


def prepare_baum_welch(tables: list[Any], sequences: list[list[int]], iterations: int) -> Trial:
    arrays, (X, lengths) = list(map(np.array, tables)), concatenate_sequences(sequences)
    return Trial(
        lambda: create_model(arrays, n_iter=iterations, implementation="scaling").fit(X, lengths),
        lambda model: model.monitor_.history[-1],
    )
