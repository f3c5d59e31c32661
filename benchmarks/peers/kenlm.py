from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measurement import Trial
from tools.peers.adapters.kenlm import Sentences, load_model, run_lmplz, write_sentences


def _prepare_scoring(test: Sentences) -> Callable[[Any], float]:
    lines, token_count = list(map(" ".join, test)), sum(map(len, test)) + len(test)
    return lambda model: 10 ** (-sum(map(model.score, lines)) / token_count)


def prepare_save(
    train: Sentences, test: Sentences, arpa_path: str, order: int, sort_memory: str
) -> Trial:
    write_sentences(train, text_path := Path(arpa_path).with_name("train.txt"))
    run = partial(run_lmplz, text_path, Path(arpa_path), order, sort_memory)
    compute_perplexity = _prepare_scoring(test)
    return Trial(run, lambda _: compute_perplexity(load_model(arpa_path)))


def prepare_fit(**arguments: Any) -> Trial:
    save = prepare_save(**arguments)
    return Trial(lambda: save.quality(save.run()), float)


def prepare_load(test: Sentences, arpa_path: str) -> Trial:
    return Trial(partial(load_model, arpa_path), _prepare_scoring(test))
