"""Run the loops of `sgns` over a corpus: compiled, in batches, on one thread or several."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from lmcore.errors import InputError
from lmcore.jit import jit
from lmcore.progress import track_progress
from lmcore.text.interning import Interned
from lmcore.vectors import sgns

SKIP_GRAM = jit(sgns.skip_gram, fastmath=True, error_model="numpy")
CBOW = jit(sgns.cbow, fastmath=True, error_model="numpy")
MAX_BATCH_PAIRS = 500_000  # small enough for an interrupt to take effect promptly
INITIAL_SCALE = 1.0  # of W; the word2vec program's smaller scale converges more slowly


def train(model: Any, corpus: Interned, counts: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """Yield W and the mean loss after each epoch, with the settings of the ``Word2Vec`` model."""
    rng, unigram_table = np.random.default_rng(model.seed), sgns.build_unigram_table(counts)
    W = (rng.random((len(counts), model.dim), np.float32) - 0.5) * float(
        INITIAL_SCALE / model.dim**0.5
    )
    C = np.zeros_like(W)
    keep_probabilities, is_cbow = (
        sgns.keep_probability(counts, model.subsample or 1),
        model.architecture == "cbow",
    )

    def prepare_batch(centres: np.ndarray, rng: np.random.Generator) -> tuple[Any, Any, int]:
        """Return the words and windows for these positions, and their number of updates."""
        # A random radius gives near context words more weight than distant ones.
        windows = sgns.compute_windows(
            centres, rng.integers(1, model.window + 1, len(centres)), offsets
        )
        first, last = windows[:, 1].min(), windows[:, 2].max()
        words = sgns.sample_noise_words(text[first:last], unigram_table, model.negatives, rng)
        context_counts = windows[:, 2] - windows[:, 1] - 1
        has_context = context_counts > 0
        update_count = np.sum(has_context if is_cbow else context_counts)
        return words, windows[has_context] - first, int(update_count)

    bar_format = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
    with track_progress("word2vec", total=100 * model.epochs, bar_format=bar_format) as bar:
        for epoch in range(model.epochs):
            text, offsets = _subsample_tokens(corpus, keep_probabilities, rng)
            # A short text gets short batches, so that the rate still falls in small steps.
            batch_size = min(
                MAX_BATCH_PAIRS // (2 * model.window * model.negatives), 1000 + len(text) // 100
            )
            centres = np.arange(len(text), dtype=np.int32)
            starts = rng.permutation(range(0, len(text), batch_size))
            batches = [centres[start : start + batch_size] for start in starts]
            epoch_progress = np.linspace(epoch, epoch + 1, len(batches), endpoint=False)
            jobs, update_count = [], 0
            with ThreadPoolExecutor(model.threads) as pool:  # they share W and C without locks
                prepared = map(prepare_batch, batches, rng.spawn(len(batches)))
                for i, (words, windows, batch_update_count) in enumerate(prepared):
                    rate = np.float32(model.rate * (1 - epoch_progress[i] / model.epochs))
                    jobs.append(
                        pool.submit(CBOW if is_cbow else SKIP_GRAM, W, C, words, windows, rate)
                    )
                    if i >= model.threads:  # prepare at most one batch in advance
                        jobs[i - model.threads].result()
                    update_count += batch_update_count
                    bar.update(100 * epoch + 100 * (i + 1) // len(batches) - bar.n)
            loss = sum(job.result() for job in jobs)
            if not update_count:
                raise InputError(
                    f"No two words were left in a sentence with min_count={model.min_count} and "
                    f"subsample={model.subsample}. Try subsample=0."
                )
            # A probability of 0.5 costs ln 2 for each word. NaN fails this comparison too.
            if not loss / update_count <= 2 * np.log(2) * (model.negatives + 1):
                raise InputError(f"Training diverged: rate={model.rate} is too high. Lower it.")
            bar.set_postfix_str(f"epoch {epoch + 1}: loss {loss / update_count:.3f}", refresh=False)
            yield W, loss / update_count


def _subsample_tokens(
    corpus: Interned, keep_probabilities: np.ndarray, rng: np.random.Generator
) -> tuple[Any, Any]:
    """Return the kept tokens, and the offset of each sentence among them."""
    probabilities = np.append(keep_probabilities, 0).astype(np.float32)  # index -1 is a rare word
    kept_indices = np.flatnonzero(
        rng.random(len(corpus.ids), np.float32) < probabilities[corpus.ids]
    )
    return corpus.ids[kept_indices], np.searchsorted(kept_indices, corpus.offsets)
