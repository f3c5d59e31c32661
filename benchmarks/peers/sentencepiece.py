from functools import partial
from typing import Any

from sentencepiece import SentencePieceProcessor

from benchmarks.measurement import Trial
from tools.peers.adapters.sentencepiece import train_model


def prepare_training(lines: list[str], test: str, **options: Any) -> Trial:
    return Trial(
        partial(train_model, lines, max_sentence_length=1 << 16, **options),
        lambda model: len(SentencePieceProcessor(model_proto=model).encode(test)),
    )
